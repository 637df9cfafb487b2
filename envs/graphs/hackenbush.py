"""Hackenbush: Unrestrained, Restrained and Hotchpotch."""

import math
from typing import Any, NamedTuple

from pencilzero.base.caching import cached_property
from pencilzero.envs import kit
from pencilzero.envs.graphs._hackenbush import file, support
from pencilzero.envs.graphs._hackenbush.drawing import draw_edges
from pencilzero.envs.graphs._hackenbush.file import COLOURS, GROUND, MOST_EDGES, Edge, check_picture
from pencilzero.envs.graphs._hackenbush.layout import lay_out
from pencilzero.envs.graphs._hackenbush.scenes import PICTURES, curves_of
from pencilzero.envs.graphs._hackenbush.support import ADRIFT, ANY_COLOUR, Graph
from pencilzero.envs.graphs._hackenbush.theory import Bush, green_value

(STANDING,) = kit.fields(1)
DEFAULT_PICTURE = "green"
GREEN = COLOURS.index("green")

PLANES = (
    "own edges",
    "opponent's edges",
    "green edges",
    "touches the ground",
    "is a loop",
    "lies on a cycle",
    "log(1 + height above the ground)",
    "log(1 + edges that fall with it)",
)
OWN, THEIRS, SHARED, GROUNDED, LOOP, CYCLE, HEIGHT, LOAD = range(len(PLANES))


class Tables(NamedTuple):
    graph: Graph
    misere: int


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for edge in range(len(mask)):
        mask[edge] = state[STANDING + edge] != 0 and t.graph.colours[edge] != 1 - state[kit.MOVER]


@kit.compiled
def apply(state: kit.Ints, t: Tables, erased: int) -> None:
    standing = state[STANDING:]
    standing[erased] = False
    height = support.climb(standing, t.graph, ANY_COLOUR).height
    for edge in range(len(standing)):
        if height[t.graph.ends[edge, 0]] == ADRIFT:
            standing[edge] = False
    kit.end_turn(state)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    standing, graph = state[STANDING:], t.graph
    count = len(standing)
    forest = support.climb(standing, graph, ANY_COLOUR)
    on_cycle = support.find_cycles(standing, graph, forest)
    for edge in range(count):
        if not standing[edge]:
            continue
        colour, node = graph.colours[edge], support.lower_end(graph, forest, edge)
        planes[SHARED if colour == GREEN else OWN + (colour != state[kit.MOVER]), edge] = 1.0
        planes[GROUNDED, edge] = node == GROUND
        planes[LOOP, edge] = graph.ends[edge, 0] == graph.ends[edge, 1]
        planes[CYCLE, edge] = on_cycle[edge]
        planes[HEIGHT, edge] = math.log1p(forest.height[node])
        while node != GROUND:
            stem = forest.stem[node]
            if not on_cycle[stem]:
                planes[LOAD, stem] += 1.0
            node = support.across(graph, stem, node)
    for edge in range(count):
        planes[LOAD, edge] = math.log1p(planes[LOAD, edge])


@kit.compiled
def reserve(standing: kit.Ints, graph: Graph, seat: int) -> float:
    """A seat's edges. Those that the opponent can bring down count for less."""
    height = support.climb(standing, graph, seat).height
    moves = 0.0
    for edge in range(len(standing)):
        if standing[edge] and graph.colours[edge] == seat:
            moves += 0.25 if height[graph.ends[edge, 0]] == ADRIFT else 1.0
    return moves


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    lead = reserve(state[STANDING:], t.graph, seat) - reserve(state[STANDING:], t.graph, 1 - seat)
    return kit.squash(-lead if t.misere else lead)


class Hackenbush(kit.LastMoveWins, name="hackenbush"):
    """Be the last to erase an edge of the picture.

    On your turn, erase one edge. All that loses its connection to the ground goes with it.
    Anyone may erase a green edge, but only Blue a blue one and only Red a red one.

    With green alone the game is Unrestrained Hackenbush, with blue and red it is Restrained,
    and with all three it is Hotchpotch.
    """

    picture: str = kit.file_option(
        DEFAULT_PICTURE, f"a picture of up to {MOST_EDGES} edges", PICTURES, importer=check_picture
    )
    edges: tuple[Any, ...] | None = kit.option(
        None, "a picture as a list, such as [[0,1],[1,2,blue]]; 0 is the ground", changes="instance"
    )

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = (
        {"edges": [[0, 1], [0, 2], [1, 2], [2, 3], [2, 3], [3, 3], [0, 0]]},
        {"picture": "blue_red"},
        {"picture": "hotchpotch", "misere": True},
    )
    notation = "A move is the edge's number in the picture's list, from `1`."
    house_rules = (
        "The built-in pictures are our own. Technicolor Hackenbush is named in Conway's circle, "
        "but we have no rules for it, and so do not offer it."
    )
    inventor = "John Conway"
    seat_names = "Blue", "Red"
    click_hint = "Choose a marked edge to erase it, with all that hangs on it."

    @cached_property
    def all_edges(self) -> tuple[Edge, ...]:
        if self.edges is None:
            return file.read_picture(PICTURES.get(self.picture, self.picture))
        if self.picture != DEFAULT_PICTURE:
            raise kit.UserError("give either picture or edges, not both")
        return file.read_edge_list(self.edges)

    def remaining_edges(self, state: kit.Ints) -> dict[int, Edge]:
        """The edges that still stand, by action."""
        return {n: edge for n, edge in enumerate(self.all_edges) if state[STANDING + n]}

    def tables(self) -> Tables:
        return Tables(support.graph_of(self.all_edges), self.misere)

    def setup(self) -> kit.Ints:
        state = kit.blank(STANDING + len(self.all_edges))
        state[STANDING:] = True
        return state

    def actions(self) -> list[str]:
        return [str(n + 1) for n in range(len(self.all_edges))]

    def longest(self) -> int:
        return len(self.actions())

    def encoding(self) -> kit.Encoding:
        """Dense layers: values turn on parities, which messages along the edges learn poorly."""
        return kit.Encoding(PLANES, (len(self.all_edges),))

    def theory(self) -> kit.Theory | None:
        if any(edge.colour != "green" for edge in self.all_edges):
            return Bush(self.all_edges)
        name = "the colon and fusion principles"
        return kit.Formula(name, lambda state: green_value(self.remaining_edges(state).values()))

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        if not state[STANDING + action]:
            return "that edge is already gone"
        return f"that edge is {self.all_edges[action].colour}, so it is not yours to erase"

    def draw(self, state: kit.Ints) -> kit.Picture:
        return draw_edges(self.all_edges, self._curves(), list(self.remaining_edges(state)))

    def board_plan(self) -> kit.BoardPlan | None:
        places = []
        for n, (edge, curve) in enumerate(zip(self.all_edges, self._curves())):
            marks = kit.Mark(1, "standing", ink=edge.colour), kit.Mark(0, "erased")
            places.append(kit.Place(str(n + 1), STANDING + n, marks, kit.Stroke(curve)))
        return kit.BoardPlan(places)

    def settle_position(self, state: kit.Ints) -> None:
        edges = self.remaining_edges(state)
        held = file.heights_of(list(edges.values()))
        if adrift := [n for n, edge in edges.items() if edge.start not in held]:
            raise kit.UserError(f"edge {adrift[0] + 1} has lost its connection to the ground")

    def text(self, state: kit.Ints) -> str:
        def name(node: int) -> str:
            return "ground" if node == GROUND else f"n{node}"

        rows = [
            f"{n + 1:>3}  {edge.colour:<5}  {name(edge.start)} - {name(edge.end)}"
            for n, edge in self.remaining_edges(state).items()
        ]
        return "\n".join(rows) or "No edge is left."

    def _curves(self) -> list[list[kit.Point]]:
        is_built_in = self.edges is None and self.picture in PICTURES
        return curves_of(self.picture) if is_built_in else lay_out(self.all_edges)
