"""Hackenbush with its picture in the position: the standing edges, and then their `Graph`."""

from typing import Any, NamedTuple

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.envs import kit
from pencilzero.envs.core.instances import AnyInstance, padded
from pencilzero.envs.graphs import hackenbush
from pencilzero.envs.graphs._hackenbush.drawing import draw_edges
from pencilzero.envs.graphs._hackenbush.file import COLOURS, GROUND, Colour, Edge
from pencilzero.envs.graphs._hackenbush.layout import lay_out
from pencilzero.envs.graphs._hackenbush.support import ANY_COLOUR, Graph, climb, graph_of, lower_end
from pencilzero.envs.graphs.hackenbush import PLANES, STANDING, Hackenbush

LINK_KINDS = "stands on", "carries", "is beside"
STANDS_ON, CARRIES, BESIDE = range(len(LINK_KINDS))
LINKS = len(PLANES)
_USUAL_EDGES = 20
_KINDS: tuple[tuple[Colour, ...], ...] = ("green",), ("blue", "red"), COLOURS
_MOST_CYCLES = 0.4
"""The share of edges that may join two nodes which are already there."""


class Tables(NamedTuple):
    edges: int
    misere: int


@kit.compiled
def fixed(state: kit.Ints, t: Tables) -> tuple[kit.Ints, hackenbush.Tables]:
    """The position and the tables, as the game on one picture has them."""
    n, rest = t.edges, state[STANDING + t.edges :]
    ends, first = rest[: 2 * n].reshape((n, 2)), rest[3 * n : 4 * n + 2]
    graph = Graph(ends, rest[2 * n : 3 * n], first, rest[4 * n + 2 :])
    return state[: STANDING + n], hackenbush.Tables(graph, t.misere)


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    position, tables = fixed(state, t)
    hackenbush.legal(position, tables, mask)


@kit.compiled
def apply(state: kit.Ints, t: Tables, erased: int) -> None:
    position, tables = fixed(state, t)
    hackenbush.apply(position, tables, erased)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    position, tables = fixed(state, t)
    hackenbush.encode(position, tables, planes)
    standing, graph = position[STANDING:], tables.graph
    forest = climb(standing, graph, ANY_COLOUR)
    for node in range(GROUND + 1, len(graph.first) - 1):
        meeting = graph.incident[graph.first[node] : graph.first[node + 1]]
        for a in meeting:
            for b in meeting:
                if a != b and standing[a] and standing[b]:
                    a_rises = lower_end(graph, forest, a) == node
                    b_rises = lower_end(graph, forest, b) == node
                    kind = BESIDE if a_rises == b_rises else STANDS_ON if a_rises else CARRIES
                    planes[LINKS + kind * t.edges + a, b] = 1.0


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    position, tables = fixed(state, t)
    return hackenbush.heuristic(position, tables, seat)


class AnyPicture(AnyInstance, Hackenbush):
    hooks = kit.Hooks(legal, apply, encode, heuristic)

    @cached_property
    def room(self) -> int:
        return max(_USUAL_EDGES, len(self.all_edges))

    def reach(self) -> str:
        return f"pictures of up to {self.room} edges"

    def holds(self, rules: Any) -> bool:
        return len(rules.all_edges) <= self.room

    def embed(self, rules: Any, state: kit.Ints) -> kit.Ints:
        edges = rules._edges(state) if isinstance(rules, AnyPicture) else rules.all_edges
        return self._state(state[: STANDING + len(edges)], edges)

    def generate(self, rng: np.random.Generator, difficulty: float) -> kit.Ints:
        """Green, blue and red, or of all three. Each edge starts at a node that is there."""
        count = int(rng.integers(self.room // 3, self.room + 1))
        colours, cycles = _KINDS[rng.integers(len(_KINDS))], rng.uniform(0, _MOST_CYCLES)
        edges, nodes = [], 1
        for start, end, closing, colour in rng.random((count, 4)).tolist():
            is_new = closing >= cycles
            ends = int(start * nodes), nodes if is_new else int(end * nodes)
            edges.append(Edge(*ends, colours[int(colour * len(colours))]))
            nodes += is_new
        position = kit.blank(STANDING + count)
        position[STANDING:] = True
        return self._state(position, tuple(edges[n] for n in rng.permutation(count)))

    def tables(self) -> Any:
        return Tables(self.room, self.misere)

    def setup(self) -> kit.Ints:
        return self._state(super().setup(), self.all_edges)

    def actions(self) -> list[str]:
        return [str(edge + 1) for edge in range(self.room)]

    def encoding(self) -> kit.Encoding:
        """The network must be shown the picture, which on one picture it learns by heart."""
        links = [f"edge {n + 1} {kind} it" for kind in LINK_KINDS for n in range(self.room)]
        spots = kit.one_per_place(self.room)
        return kit.Encoding([*PLANES, *links], (self.room,), spots, link_kinds=len(LINK_KINDS))

    def theory(self) -> None:
        """Return no theory, since the parts are those of one picture."""

    def remaining_edges(self, state: kit.Ints) -> dict[int, Edge]:
        return {n: edge for n, edge in enumerate(self._edges(state)) if state[STANDING + n]}

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        return "that edge is gone, or is not yours to erase"

    def draw(self, state: kit.Ints) -> kit.Picture:
        edges = self._edges(state)
        return draw_edges(edges, lay_out(edges), list(self.remaining_edges(state)))

    def _edges(self, state: kit.Ints) -> tuple[Edge, ...]:
        """With a fallen loop on the ground for each that the picture lacks."""
        rest = state[STANDING + self.room :].tolist()
        ends, colours = rest[: 2 * self.room], rest[2 * self.room : 3 * self.room]
        return tuple(Edge(a, b, COLOURS[c]) for a, b, c in zip(ends[::2], ends[1::2], colours))

    def _state(self, position: kit.Ints, edges: tuple[Edge, ...]) -> kit.Ints:
        graph = graph_of(edges + (Edge(GROUND, GROUND, "green"),) * (self.room - len(edges)))
        first = padded(graph.first, self.room + 2, filler=2 * self.room)
        parts = graph.ends.ravel(), graph.colours, first, graph.incident
        return np.concatenate([padded(position, STANDING + self.room), *parts]).astype(np.int16)
