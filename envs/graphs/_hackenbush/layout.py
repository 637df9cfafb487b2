"""Lay out any Hackenbush picture so that it stands on the ground.

Each node stands as high as it is far from the ground, on a tree of shortest paths whose edges
never cross. The other edges bow, so that none hides another or runs through a node.
Points are complex numbers here, with the imaginary part upwards.
"""

import cmath
import functools
import itertools
import math
from collections import Counter

from pencilzero.envs import kit
from pencilzero.envs.graphs._curves import bezier
from pencilzero.envs.graphs._hackenbush.file import GROUND, Edge, heights_of

_STOREY = 1.8
_SPACING = 1.9
_PETAL = 1.5
_MOST_SIBLINGS_TO_ORDER = 12

Children = dict[int, list[int]]


@functools.lru_cache(maxsize=16)
def lay_out(edges: tuple[Edge, ...]) -> list[list[kit.Point]]:
    """Each edge's line in the picture."""
    heights = heights_of(edges)
    xs = _untangled(_tree(edges, heights), edges)
    places = {node: complex(xs[node], _STOREY * height) for node, height in heights.items()}
    pairs = [tuple(sorted(edge[:2])) for edge in edges]
    totals, seen = Counter(pairs), Counter[tuple[int, ...]]()
    lines: dict[int, list[complex]] = {}
    for number, pair in enumerate(pairs):
        low, high = pair
        rank, spread = seen[pair], seen[pair] - (totals[pair] - 1) / 2
        seen[pair] += 1
        if high == GROUND:
            left = max(xs.values()) + _SPACING * (rank + 0.8)
            lines[number] = [left, left + 1.6j, left + 1 + 1.6j, left + 1]
        elif low == GROUND:
            foot = xs[high] + spread * 1.6 * _SPACING / (totals[pair] + 1)
            lines[number] = [foot, places[high]]
        elif low != high:
            lines[number] = _bow(places[low], places[high], spread, totals[pair])
    for number, (node, _) in enumerate(pairs):
        if number not in lines:
            lines[number] = _petal(places[node], list(lines.values()), totals[node, node])
    return [bezier([(z.real, -z.imag) for z in lines[n]]) for n in range(len(edges))]


def _tree(edges: tuple[Edge, ...], heights: dict[int, int]) -> Children:
    children: Children = {node: [] for node in heights}
    placed = {GROUND}
    for node in heights:
        for start, end, _ in edges:
            if node in (start, end) and (other := start + end - node) not in placed:
                placed.add(other)
                children[node].append(other)
    return children


def _positions(children: Children) -> dict[int, float]:
    """Leaves side by side, and every other node midway below its children."""
    xs: dict[int, float] = {}
    leaves = itertools.count()

    def place(node: int) -> float:
        above = [place(child) for child in children[node]]
        xs[node] = (above[0] + above[-1]) / 2 if above else _SPACING * next(leaves)
        return xs[node]

    place(GROUND)
    return xs


def _untangled(children: Children, edges: tuple[Edge, ...]) -> dict[int, float]:
    """Positions, once no exchange of two branches makes the edges shorter."""

    def width() -> float:
        xs = _positions(children)
        return sum((xs[a] - xs[b]) ** 2 for a, b, _ in edges if GROUND not in (a, b))

    best, before = width(), math.inf
    while best < before:
        before = best
        for siblings in children.values():
            for i, j in itertools.combinations(range(len(siblings))[:_MOST_SIBLINGS_TO_ORDER], 2):
                siblings[i], siblings[j] = siblings[j], siblings[i]
                if (tried := width()) < best:
                    best = tried
                else:
                    siblings[i], siblings[j] = siblings[j], siblings[i]
    return _positions(children)


def _bow(start: complex, end: complex, spread: float, parallel: int) -> list[complex]:
    """One of some parallel edges. A long level edge arches over the nodes between its ends."""
    middle = (start + end) / 2
    if start.imag == end.imag and abs(end - start) > 1.2 * _SPACING:
        arch = _STOREY * (1 + spread / parallel)
        return [start, middle + arch * 1j, end]
    sideways = 1j * (end - start) / abs(end - start)
    return [start, middle + sideways * spread * 3 / (parallel + 0.5), end]


def _petal(node: complex, lines: list[list[complex]], petals: int) -> list[complex]:
    """A loop, in the direction that is clearest of the other lines at its node."""
    taken = [line[1] - node for line in lines if line[0] == node]
    taken += [line[-2] - node for line in lines if line[-1] == node]
    taken += [line[1] + line[2] - 2 * node for line in lines if line[0] == line[-1] == node]
    directions = (cmath.rect(1, math.pi / 2 + math.tau * step / 48) for step in range(48))
    clearest = max(directions, key=lambda way: min(abs(cmath.phase(z / way)) for z in taken))
    half_width = cmath.rect(1, min(0.75, 2 / petals))
    reach = _PETAL * clearest
    return [node, node + reach * half_width, node + reach / half_width, node]
