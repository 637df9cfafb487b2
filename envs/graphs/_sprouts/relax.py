"""Let a drawing of straight segments settle like elastic, without ever making two of them cross.

Points repel the segments near them, and in one step no point moves more than a third of the way
to a collision. This is the idea of Bertault's force-directed algorithm PrEd.
"""

import numpy as np
from numpy.typing import NDArray

from pencilzero.envs import kit

Points = NDArray[np.complex128]
"""Each is x + iy."""
Lengths = NDArray[np.float64]

REACH = 1.5  # beyond this distance nothing repels
REPULSION = 1.0
TENSION = 1.1
STIFFNESS = 0.6
GRAVITY = 0.015
MOMENTUM = 0.85
FIRST_STRIDE, LAST_STRIDE = 0.3, 0.005


@kit.kernel
def relax(
    points: Points, segments: kit.Table, bends: kit.Table, bulk: Lengths, steps: int
) -> Lengths:
    """Move the points in place, and return each one's distance to the nearest foreign segment.

    `segments` has pairs of points; a lone point is a pair with itself. `bends` has triples that
    would rather lie straight. `bulk` is how strongly each point repels.
    """
    count = len(points)
    force, speed = np.zeros(count, np.complex128), np.zeros(count, np.complex128)
    room = np.zeros(count, np.float64)
    for step in range(steps):
        _pull(points, segments, bends, force)
        _repel(points, segments, bulk, force, room)
        stride = FIRST_STRIDE * (LAST_STRIDE / FIRST_STRIDE) ** ((step / steps) ** 2)
        for point in range(count):
            speed[point] = MOMENTUM * speed[point] + 0.05 * force[point]
            limit = min(stride, room[point] / 3)
            if abs(speed[point]) > limit:
                speed[point] *= limit / abs(speed[point])
            points[point] += speed[point]
    _repel(points, segments, bulk, force, room)
    return room


@kit.compiled
def _pull(points: Points, segments: kit.Table, bends: kit.Table, force: Points) -> None:
    centre = points.sum() / len(points)
    for point in range(len(points)):
        force[point] = GRAVITY * (centre - points[point])
    for one, other in segments:
        pull = TENSION * (points[other] - points[one])
        force[one] += pull
        force[other] -= pull
    for before, middle, after in bends:
        pull = STIFFNESS * (points[before] + points[after] - 2 * points[middle])
        force[middle] += 2 * pull
        force[before] -= pull
        force[after] -= pull


@kit.compiled
def _repel(
    points: Points, segments: kit.Table, bulk: Lengths, force: Points, room: Lengths
) -> None:
    """Push points and segments apart, and measure the room that each point has to move in."""
    for point in range(len(points)):
        room[point] = REACH
    for one, other in segments:
        along = points[other] - points[one]
        scale = 0.0 if one == other else 1 / _dot(along, along)
        for point in range(len(points)):
            offset = points[point] - points[one]
            share = min(max(_dot(offset, along) * scale, 0.0), 1.0)
            away = offset - share * along
            if _dot(away, away) >= REACH**2 or point in (one, other):
                continue
            distance = np.sqrt(_dot(away, away))
            strength = REPULSION * bulk[point] * (1 / distance - 1 / REACH)
            push = away * (strength / distance)
            force[point] += push
            force[one] -= (1 - share) * push
            force[other] -= share * push
            room[point] = min(room[point], distance)
            room[one] = min(room[one], distance)
            room[other] = min(room[other], distance)


@kit.compiled
def _dot(one: complex, other: complex) -> float:
    return one.real * other.real + one.imag * other.imag
