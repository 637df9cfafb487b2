"""Sim."""

import itertools
from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.graphs._curves import circle

(LINES,) = kit.fields(1)
INKS: tuple[kit.Ink, ...] = "faint", "blue", "red"
MOST_PERMUTED = 6

PLANES = (
    "own lines",
    "opponent's lines",
    "empty and safe for the mover",
    "empty and safe for the opponent",
    "all ones",
)
_, _, OWN_SAFE, THEIR_SAFE, ONES, LINKS = range(len(PLANES) + 1)
# Two lines that meet are linked, by the kind of line that would close their triangle.
LINK_KINDS = "empty", "own", "opponent's"


class Tables(NamedTuple):
    triangles: kit.Table  # [lines, vertices - 2, 2]: the other two sides


@kit.compiled
def closes_triangle(lines: kit.Ints, t: Tables, line: int, colour: int) -> bool:
    closes = False
    for apex in range(t.triangles.shape[1]):
        a, b = t.triangles[line, apex, 0], t.triangles[line, apex, 1]
        closes |= (lines[a] == colour) & (lines[b] == colour)
    return closes


@kit.compiled
def is_safe(lines: kit.Ints, t: Tables, line: int, colour: int) -> bool:
    return lines[line] == kit.EMPTY and not closes_triangle(lines, t, line, colour)


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    kit.mark_empty(state[LINES:], mask)


@kit.compiled
def apply(state: kit.Ints, t: Tables, line: int) -> None:
    lines, colour = state[LINES:], kit.stone_of(state[kit.MOVER])
    lines[line] = colour
    if closes_triangle(lines, t, line, colour):
        kit.win(state, 1 - state[kit.MOVER])
    kit.end_turn(state)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    lines, own = state[LINES:], kit.stone_of(state[kit.MOVER])
    kit.encode_stones(lines, own, planes)
    for line in range(len(lines)):
        planes[OWN_SAFE, line] = is_safe(lines, t, line, own)
        planes[THEIR_SAFE, line] = is_safe(lines, t, line, kit.opposite(own))
        planes[ONES, line] = 1.0
        kind = 0 if lines[line] == kit.EMPTY else 1 + (lines[line] != own)
        links = planes[LINKS + kind * len(lines) :]
        for apex in range(t.triangles.shape[1]):
            a, b = t.triangles[line, apex, 0], t.triangles[line, apex, 1]
            links[a, b] = links[b, a] = 1.0


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """Whoever runs out of safe lines first loses."""
    lines, own = state[LINES:], kit.stone_of(seat)
    lead = 0
    for line in range(len(lines)):
        lead += is_safe(lines, t, line, own) - is_safe(lines, t, line, kit.opposite(own))
    return kit.squash(lead / 4)


class Sim(kit.Rules, name="sim"):
    """Do not complete a triangle of your own colour.

    Take turns to join two vertices that are not yet joined, in your colour. Only triangles whose
    corners are vertices count. A full board is a draw, which takes fewer than six vertices.
    """

    vertices: int = kit.option(6, "vertices of the board", within=(3, 12))

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = ({"vertices": 4}, {"vertices": 7})
    notation = "`1-4` joins two vertices. The smaller comes first."
    inventor = "Gustavus Simmons"
    seat_names = "Blue", "Red"
    click_hint = "Choose a faint line to give it your colour."
    illegal = "those vertices are already joined"

    def pairs(self) -> list[tuple[int, int]]:
        return list(itertools.combinations(range(self.vertices), 2))

    def line_between(self) -> kit.Table:
        """[vertices, vertices]: the number of the line that joins them."""
        numbers = np.zeros((self.vertices, self.vertices), int)
        numbers[np.triu_indices(self.vertices, 1)] = range(len(self.pairs()))
        return numbers + numbers.T

    def tables(self) -> Tables:
        line = self.line_between()
        sides = [np.delete(line[:, pair], pair, axis=0) for pair in self.pairs()]
        return Tables(np.array(sides))

    def setup(self) -> kit.Ints:
        return kit.blank(LINES + len(self.pairs()))

    def actions(self) -> list[str]:
        return [f"{a + 1}-{b + 1}" for a, b in self.pairs()]

    def longest(self) -> int:
        return len(self.pairs())

    def when_stuck(self) -> kit.Stuck:
        return kit.Stuck.DRAWS

    def encoding(self) -> kit.Encoding:
        count = len(self.pairs())
        links = [f"{kind} third side with {line}" for kind in LINK_KINDS for line in self.actions()]
        planes = [*PLANES, *links]
        return kit.Encoding(planes, (count,), kit.one_per_place(count), link_kinds=len(LINK_KINDS))

    def symmetries(self) -> list[kit.Symmetry]:
        """Every order of the vertices or, where those are too many, the polygon's symmetries."""
        ring = np.arange(self.vertices)
        if self.vertices <= MOST_PERMUTED:
            orders = [np.array(order) for order in itertools.permutations(ring)]
        else:
            orders = [np.roll(ring[::way], turn) for way in (1, -1) for turn in ring]
        line, (a, b) = self.line_between(), np.array(self.pairs()).T
        images = (line[order[a], order[b]] for order in orders[1:])
        return [kit.Symmetry(image, {LINES: image}) for image in images]

    def draw(self, state: kit.Ints) -> kit.Picture:
        corners, picture = self._corners(), kit.Picture()
        # Empty lines go first, so that they pass under the coloured ones.
        for colour, move, (a, b) in sorted(zip(state[LINES:], self.actions(), self.pairs())):
            ends, weight = [corners[a], corners[b]], 0.6 if colour == kit.EMPTY else 2.6
            picture.add(kit.Stroke(ends, ink=INKS[colour], weight=weight, target=move))
        for number, corner in enumerate(corners, 1):
            picture.add(kit.Disc(corner, 0.3, fill="white"), kit.Label(corner, str(number), 0.34))
        return picture

    def text(self, state: kit.Ints) -> str:
        """A table with a row and a column for each vertex."""
        marks = [".BR"[colour] for colour in state[LINES:]]
        line, numbers = self.line_between(), range(self.vertices)
        rows = [["", *(str(b + 1) for b in numbers)]]
        rows += [[str(a + 1), *(marks[line[a, b]] * (a != b) for b in numbers)] for a in numbers]
        return "\n".join("".join(f"{cell:>3}" for cell in row).rstrip() for row in rows)

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        if winner is None:
            return kit.Ending("Every line is drawn, and no triangle has one colour.")
        vertices = self._triangles(state)[1 - winner]
        named = "-".join(str(vertex + 1) for vertex in vertices)
        outline = kit.Patch([self._corners()[n] for n in vertices], ink=INKS[2 - winner], weight=6)
        return kit.Ending(
            f"{self.seat_names[1 - winner]} has completed the triangle {named}.", [outline]
        )

    def board_plan(self) -> kit.BoardPlan:
        corners, marks = self._corners(), kit.colours("blue", "red")
        places = [
            kit.Place(name, LINES + line, marks, kit.Stroke([corners[a], corners[b]]))
            for line, (name, (a, b)) in enumerate(zip(self.actions(), self.pairs()))
        ]
        return kit.BoardPlan(places, mover=lambda state: kit.by_turns(state[LINES:]))

    def settle_position(self, state: kit.Ints) -> None:
        kit.end_if_won(state, [1 - seat for seat in self._triangles(state)], "a triangle")

    def _corners(self) -> list[kit.Point]:
        return circle((0, 0), 2 + self.vertices / 4, self.vertices)

    def _triangles(self, state: kit.Ints) -> dict[int, tuple[int, int, int]]:
        """The vertices of a triangle of one colour, by its seat."""
        colour = state[LINES:][self.line_between()]
        return {
            int(colour[a, b]) - kit.BLACK: (a, b, c)
            for a, b, c in itertools.combinations(range(self.vertices), 3)
            if kit.EMPTY != colour[a, b] == colour[a, c] == colour[b, c]
        }
