"""Draw a map: as regions where it is planar, and as a graph where it is not."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.graphs._curves import bezier, circle
from pencilzero.envs.graphs._maps import portugal
from pencilzero.envs.graphs._maps.names import hyphenated
from pencilzero.envs.graphs._maps.notation import Map

_LETTER_WIDTH = 0.5
_LETTER_SIZES = 0.2, 0.36


def draw_map(layout: Map, is_portugal: bool, fills: Sequence[kit.Ink]) -> kit.Picture:
    outlines, scenery = _shapes(layout, is_portugal)
    regions = (
        kit.Patch(outline, fill=fill, target=hyphenated(name))
        for name, outline, fill in zip(layout.names, outlines, fills)
    )
    return kit.Picture([*scenery, *regions, *_labels(layout, is_portugal)])


@functools.lru_cache(maxsize=16)
def _labels(layout: Map, is_portugal: bool) -> list[kit.Label]:
    outlines, _ = _shapes(layout, is_portugal)
    return [label for pair in zip(layout.names, outlines) for label in _lettering(*pair)]


@functools.lru_cache(maxsize=16)
def _shapes(layout: Map, is_portugal: bool) -> tuple[list[list[kit.Point]], list[kit.Shape]]:
    """Return each region's outline, and the lakes or the roads that lie between them."""
    if is_portugal:
        return [portugal.outline(hyphenated(name)) for name in layout.names], []
    from pencilzero.envs.graphs._maps.regions import survey  # NetworkX and SciPy are slow to load

    count = len(layout.names)
    if land := survey(count, layout.borders):
        return land.regions, [kit.Patch(lake, ink=None, fill="faint") for lake in land.lakes]
    towns = circle((0, 0), max(2.5, 0.4 * count), count)
    roads: list[kit.Shape] = [kit.Stroke(_road(towns[a], towns[b])) for a, b in layout.borders]
    return [circle(town, 0.7, 24) for town in towns], roads


def _road(start: kit.Point, end: kit.Point) -> list[kit.Point]:
    """It bends towards the middle of the ring of towns, to pass clear of those between."""
    return bezier([start, ((start[0] + end[0]) / 5, (start[1] + end[1]) / 5), end])


def _lettering(name: str, outline: list[kit.Point]) -> list[kit.Label]:
    """A name, a word to a line, where its region has most room."""
    (x, y), room = _roomiest(outline)
    words = name.split()
    fitting = 2.2 * room / math.hypot(_LETTER_WIDTH * max(map(len, words)), len(words))
    size = float(np.clip(fitting, *_LETTER_SIZES))
    return [
        kit.Label((x, y + size * (row - (len(words) - 1) / 2)), word, size, target=hyphenated(name))
        for row, word in enumerate(words)
    ]


def _roomiest(outline: list[kit.Point]) -> tuple[kit.Point, float]:
    """The point inside a polygon that is farthest from its sides, roughly, and how far."""
    start = np.array([complex(*corner) for corner in outline])
    stop = np.roll(start, -1)
    points = ((start[:, None] + start[None, ::2]) / 2).reshape(-1, 1)
    points = points[:: 1 + len(points) // 600]
    along = np.clip(((points - start) / (stop - start)).real, 0, 1)
    room = np.abs(start + along * (stop - start) - points).min(axis=1)
    winding = np.angle((stop - points) * np.conj(start - points)).sum(axis=1)
    best = np.argmax(np.where(np.abs(winding) > np.pi, room, 0))
    return (float(points[best, 0].real), float(points[best, 0].imag)), float(room[best])
