"""Give a planar graph's nodes shapes that share a border exactly where it has an edge.

Each region is a ring of corners around a hub, and so is each lake, which keeps apart regions
that must not meet. Springs join each corner to its hub and to the next. With the coast moored
to a convex curve, springs of any stiffness come to rest without a crossing (Tutte's theorem),
so we are free to stiffen large regions until all are of much the same size.
"""

import itertools
import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

from pencilzero.envs import kit

Ring = list[Hashable]
Coordinates = NDArray[np.float64]

_REGION_AREA = 4.0
_LAKE_AREA = 1.5
_STRAIT = 0.8
_MOST_AT_A_POINT = 4
_SEA = 2.2
"""The area within the moorings, over that of the land."""
_SIDE_STIFFNESS = 0.4
_SHORTEST_COAST = 18
_ROUNDS = 40


class Land(NamedTuple):
    regions: list[list[kit.Point]]
    lakes: list[list[kit.Point]]


def survey(regions: int, borders: Sequence[tuple[int, int]]) -> Land | None:
    """The polygons of a map, or None if no flat map has these borders."""
    graph = nx.empty_graph(regions)
    graph.add_edges_from(borders)
    if not nx.is_planar(graph):
        return None
    islands = sorted(nx.connected_components(graph), key=len, reverse=True)
    shapes: dict[int, list[kit.Point]] = {}
    lakes: list[list[kit.Point]] = []
    width = 1.6 * math.sqrt(_REGION_AREA * regions)
    left = top = bottom = 0.0
    for members in islands:
        island, waters = _island(graph.subgraph(members))
        corners = np.concatenate(list(island.values()))
        across, down = np.ptp(corners, axis=0) + _STRAIT
        if left > 0 and left + across > width:
            left, top = 0.0, bottom
        shift = (left, top) - corners.min(axis=0)
        shapes |= {region: _weathered(shape + shift) for region, shape in island.items()}
        lakes += [_weathered(lake + shift) for lake in waters]
        left, bottom = left + across, max(bottom, top + down)
    return Land([shapes[region] for region in range(regions)], lakes)


def _island(graph: nx.Graph) -> tuple[dict[int, Coordinates], list[Coordinates]]:
    """The shapes of a connected graph's regions, and of its lakes."""
    if len(graph) == 1:
        return {region: _oval(12, _REGION_AREA) for region in graph}, []
    regions, lakes, coast = _rings(_embed(graph))
    areas = [_REGION_AREA] * len(regions) + [_LAKE_AREA] * len(lakes)
    shapes = _relax([*regions.values(), *lakes], np.array(areas), coast)
    return dict(zip(regions, shapes)), shapes[len(regions) :]


def _embed(graph: nx.Graph) -> nx.PlanarEmbedding:
    """An order for each region's neighbours that lets many regions reach the sea."""
    coastal = max(_faces(nx.check_planarity(graph)[1]), key=_distinct)
    with_sea = nx.Graph(graph)
    with_sea.add_edges_from(("sea", region) for region, _ in coastal)
    for region in sorted(set(graph) - set(with_sea["sea"]), key=graph.degree):
        with_sea.add_edge("sea", region)
        if not nx.is_planar(with_sea):
            with_sea.remove_edge("sea", region)
    embedding = nx.check_planarity(with_sea)[1]
    embedding.remove_node("sea")
    return embedding


def _faces(embedding: nx.PlanarEmbedding) -> list[list[tuple[int, int]]]:
    """Each face, as the directed edges that lead round it."""
    seen: set[tuple[int, int]] = set()
    walks = [embedding.traverse_face(*edge, seen) for edge in embedding.edges if edge not in seen]
    return [list(itertools.pairwise([*walk, walk[0]])) for walk in walks]


def _distinct(face: list[tuple[int, int]]) -> int:
    return len({region for region, _ in face})


def _rings(embedding: nx.PlanarEmbedding) -> tuple[dict[int, Ring], list[Ring], Ring]:
    """The corners of each region, of each lake, and of the coast. A border ends in a face."""
    faces = sorted(_faces(embedding), key=_distinct, reverse=True)
    end: dict[tuple[int, int], Hashable] = {}
    shore: dict[tuple[int, int], Ring] = {}
    waters: list[Ring] = []
    for number, face in enumerate(faces):
        is_water = number == 0 or len(face) > min(_MOST_AT_A_POINT, _distinct(face))
        for edge in face:
            end[edge] = ("end", edge) if is_water else ("junction", number)
            # A region with few neighbours needs a longer shore to be as large as the rest.
            least = max(1, _SHORTEST_COAST // len(face)) if number == 0 else 0
            length = max(least, 4 - embedding.out_degree(edge[0])) if is_water else 0
            shore[edge] = [("shore", edge, step) for step in range(length)]
        if is_water:
            waters.append([corner for edge in face for corner in (*shore[edge], end[edge])])
    regions: dict[int, Ring] = {}
    for region in embedding:
        ring: Ring = []
        for other in reversed(list(embedding.neighbors_cw_order(region))):
            middle = frozenset((region, other))
            ring += [*shore[region, other], end[region, other], middle, end[other, region]]
        regions[region] = list(dict.fromkeys(ring))
    return regions, waters[1:], waters[0]


def _relax(rings: list[Ring], areas: Coordinates, coast: Ring) -> list[Coordinates]:
    """Where each ring comes to rest, once it has nearly the area that it should."""
    numbers = {corner: n for n, corner in enumerate(dict.fromkeys(itertools.chain(coast, *rings)))}
    corners = [[numbers[corner] for corner in ring] for ring in rings]
    springs = [
        (index, corner, other)
        for index, ring in enumerate(corners)
        for corner, following in itertools.pairwise([*ring, ring[0]])
        for other in (following, len(numbers) + index)
    ]
    owner, start, stop = np.array(springs).T
    slack = np.where(stop < len(numbers), _SIDE_STIFFNESS, 1)
    size = len(numbers) + len(rings)
    moorings = sparse.eye_array(size, len(coast))
    tug = moorings @ _oval(len(coast), _SEA * areas.sum())
    stiffness = np.ones(len(rings))
    for _ in range(_ROUNDS):
        pull = sparse.csr_array((slack * stiffness[owner], (start, stop)), (size, size))
        balance = sparse.csgraph.laplacian(pull + pull.T) + moorings @ moorings.T
        places = spsolve(sparse.csr_array(balance), tug)
        excess = np.array([_area(places[ring]) for ring in corners]) / areas
        stiffness = np.clip(stiffness * np.clip(excess, 0.3, 3) ** 0.4, 1e-3, 1e3)
    return [places[ring] for ring in corners]


def _area(polygon: Coordinates) -> float:
    x, y = polygon.T
    return abs(float(x @ np.roll(y, -1) - y @ np.roll(x, -1))) / 2


def _oval(corners: int, area: float) -> Coordinates:
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    points = np.stack([1.2 * np.cos(angles), np.sin(angles)], axis=1)
    return points * math.sqrt(area / _area(points))


def _weathered(polygon: Coordinates) -> list[kit.Point]:
    """Bend the sheet a little, so that straight borders wander. Two shears tear nothing."""
    ahead = np.roll(polygon, -1, axis=0)
    thirds = np.stack([polygon, (2 * polygon + ahead) / 3, (polygon + 2 * ahead) / 3], axis=1)
    x, y = thirds.reshape(-1, 2).T
    x = x + 0.25 * np.sin(0.9 * y) + 0.05 * np.sin(3.7 * y)
    y = y + 0.25 * np.sin(0.8 * x + 1) + 0.05 * np.sin(3.1 * x)
    return list(zip(x.tolist(), y.tolist()))
