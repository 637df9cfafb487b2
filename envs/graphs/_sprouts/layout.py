"""From the topology of a Sprouts position to smooth curves that do not cross.

A planar drawing on a grid gives a first, angular answer. It is then relaxed, its long segments
are split, and its bends are rounded; none of these steps can make a crossing.
"""

import cmath
import math
from collections.abc import Hashable
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from pencilzero.envs.graphs._sprouts.reading import Reading
from pencilzero.envs.graphs._sprouts.relax import Lengths, Points, relax
from pencilzero.envs.graphs._sprouts.sheet import NONE, SLOTS, UNDECIDED

Chains = dict[int, list[int]]
"""The points along each line, from the spot that has its lower slot. A spot is its own point."""

STAGES = (4.0, 300), (1.8, 150), (1.3, 150)  # the longest segment, and the steps of relaxing
BULK = 4.0, 2.0, 2.0, 1.0  # how strongly a spot repels, by its number of lines
MARGIN = 0.35, 0.35, 0.66, 0.12  # and how much must be left clear for its number and marks


class Layout(NamedTuple):
    """Each point is x + iy."""

    spots: list[complex]
    lines: dict[int, list[complex]]
    """For each line end, the line as it runs from there."""


def lay_out(sheet: Reading) -> Layout:
    chains, count = {}, len(sheet.spots)
    for end, far_end in enumerate(sheet.across):
        if end < far_end:
            chains[end] = [end // SLOTS, count, count + 1, far_end // SLOTS]
            count += 2
    if not chains:
        ring = [-cmath.rect(0.4 + 0.2 * count, math.tau * spot / count) for spot in sheet.spots]
        return Layout(ring, {})
    points = _on_grid(sheet, chains, count)
    for longest, steps in STAGES:
        points = _split(points, chains, longest)
        room = _settle(sheet, points, chains, steps)
    zoom = _zoom(sheet, points, room)
    points, room = zoom * _turned_wide(points), zoom * room
    lines = {end: _rounded(chain, points, room) for end, chain in chains.items()}
    lines |= {sheet.across[end]: line[::-1] for end, line in lines.items()}
    return Layout(points[: len(sheet.spots)].tolist(), lines)


def heading(sheet: Reading, layout: Layout, corner: int) -> complex:
    """The direction from a spot into the middle of one of its corners."""
    ends = sheet.ends(corner // SLOTS)
    one, other = (
        layout.lines[end][1] - layout.lines[end][0]
        for end in (corner, ends[(corner % SLOTS + 1) % len(ends)])
    )
    gap = cmath.phase(other / one) % math.tau if len(ends) > 1 else math.tau
    return cmath.rect(1, cmath.phase(one) + gap / 2)


def _beside(sheet: Reading, chains: Chains, end: int) -> int:
    """The first point along the line from an end."""
    return chains[end][1] if end in chains else chains[sheet.across[end]][-2]


def _on_grid(sheet: Reading, chains: Chains, count: int) -> Points:
    """A drawing in straight segments, with every component in its right region."""
    import networkx as nx  # slow to import, and only pictures need it

    # A hub in each region, tied to each of its boundaries, makes one graph with one embedding.
    regions = sheet.regions()
    regions[sheet.region[0]] += regions.pop(UNDECIDED, [])
    around: dict[Hashable, list[Hashable]] = {}
    hubs: dict[int, Hashable] = {}
    for region, walks in regions.items():
        if len(walks) > 1:
            around["hub", region] = [walk[0] // SLOTS for walk in walks]
            hubs |= {walk[0]: ("hub", region) for walk in walks}
    for corner in sheet.corners:
        neighbours = around.setdefault(corner // SLOTS, [])
        neighbours += [_beside(sheet, chains, corner)] if sheet.across[corner] != NONE else []
        neighbours += [hubs[corner]] if corner in hubs else []
    for first, one, other, last in chains.values():
        around[one], around[other] = [first, other], [one, last]

    embedding = nx.PlanarEmbedding()
    embedding.add_nodes_from(around)
    embedding.set_data(around)
    grid = nx.combinatorial_embedding_to_pos(embedding)
    # The grid is twice as wide as high, and lists neighbours clockwise: mirror it and square it.
    points = np.array([complex(-grid[point][0] / 2, grid[point][1]) for point in range(count)])
    return points * (2 / math.sqrt(len(grid)))


def _split(points: Points, chains: Chains, longest: float) -> Points:
    """Add points to the chains, so that no segment is longer than this."""
    grown = points.tolist()
    for end, chain in chains.items():
        chains[end] = chain[:1]
        for one, other in pairwise(chain):
            along = grown[other] - grown[one]
            parts = math.ceil(abs(along) / longest)
            chains[end] += [*range(len(grown), len(grown) + parts - 1), other]
            grown += [grown[one] + along * part / parts for part in range(1, parts)]
    return np.array(grown)


def _settle(sheet: Reading, points: Points, chains: Chains, steps: int) -> Lengths:
    segments = [pair for chain in chains.values() for pair in pairwise(chain)]
    bends = [bend for chain in chains.values() for bend in zip(chain, chain[1:], chain[2:])]
    bulk = np.ones(len(points))
    for spot in sheet.spots:
        beside = [_beside(sheet, chains, end) for end in sheet.ends(spot)]
        bulk[spot] = BULK[len(beside)]
        if not beside:
            segments.append((spot, spot))
        bends += [(one, spot, other) for one, other in combinations(beside, 2)]
    triples = np.array(bends, np.int64).reshape(-1, 3)
    return relax(points, np.array(segments, np.int64), triples, bulk, steps)


def _zoom(sheet: Reading, points: Points, room: Lengths) -> float:
    """Deep nests squeeze what is inside them: how far to enlarge it all, so that marks fit."""
    margin = [MARGIN[len(sheet.ends(spot))] for spot in sheet.spots]
    from_lines = [margin[spot] / room[spot] for spot in sheet.spots]
    from_spots = [
        (margin[one] + margin[other]) / abs(points[one] - points[other])
        for one, other in combinations(sheet.spots, 2)
    ]
    return max(1.0, *from_lines, *from_spots)


def _turned_wide(points: Points) -> Points:
    """Turn the drawing so that its long axis lies level."""
    centred = points - points.mean()
    return centred * cmath.rect(1, -cmath.phase((centred**2).sum()) / 2)


def _rounded(chain: list[int], points: Points, room: Lengths) -> list[complex]:
    """Replace each bend by a parabola, within a disc so small that nothing else can enter it."""
    line = [points[chain[0]]]
    for before, point, after in zip(chain, chain[1:], chain[2:]):
        middle = points[point]
        arms = [points[end] - middle for end in (before, after)]
        back, forth = (arm * 0.49 * min(1, room[point] / abs(arm)) for arm in arms)
        line += [middle + (1 - t) ** 2 * back + t**2 * forth for t in np.linspace(0, 1, 6).tolist()]
    return [complex(point) for point in (*line, points[chain[-1]])]
