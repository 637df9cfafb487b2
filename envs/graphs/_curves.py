"""Curves, as lists of points."""

import math
from collections.abc import Sequence

from pencilzero.envs import kit


def circle(centre: kit.Point, radius: float, count: int) -> list[kit.Point]:
    """Evenly spaced points, clockwise from the top."""
    x, y = centre
    angles = (math.tau * step / count for step in range(count))
    return [(x + radius * math.sin(angle), y - radius * math.cos(angle)) for angle in angles]


def bezier(controls: Sequence[kit.Point], steps: int = 16) -> list[kit.Point]:
    """The curve from the first point to the last that is drawn towards those between."""
    degree = len(controls) - 1
    if degree == 1:
        return list(controls)

    def at(t: float) -> kit.Point:
        pulls = [math.comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1)]
        x, y = (sum(pull * value for pull, value in zip(pulls, axis)) for axis in zip(*controls))
        return x, y

    return [at(step / steps) for step in range(steps + 1)]
