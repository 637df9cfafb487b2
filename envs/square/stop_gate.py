"""Stop-Gate: Domineering, in which the first player chooses a direction."""

from typing import NamedTuple

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.base.compiler import lean
from pencilzero.envs import kit
from pencilzero.envs.geometry.segments import ACROSS, UP

# The mover's direction; then for each cell, EMPTY or COVERED + the direction of its domino.
DIRECTION, BOARD = kit.fields(2)
UNDECIDED, COVERED = -1, 1
BLOCKED = 3
"""A cell that a diagram covers without a domino."""
FIRST_DIRECTION = {"any": UNDECIDED, "vertical": UP, "horizontal": ACROSS}
INKS: tuple[kit.Ink, kit.Ink] = "blue", "red"
PLANES = (
    "empty cells",
    "lower or left cells of the mover's dominoes that fit",
    "lower or left cells of the mover's dominoes that the opponent cannot spoil",
    "lower or left cells of the opponent's dominoes that fit",
    "lower or left cells of the opponent's dominoes that the mover cannot spoil",
    "mover's lead in dominoes that fit side by side, in quarters",
    "mover's lead in those that cannot be spoiled, in quarters",
    "the mover plays across",
    "the directions are undecided",
    "all ones",
)
OPEN, OWN, _, THEIRS, _, LEAD, SAFE_LEAD, PLAYS_ACROSS, FREE_CHOICE, ONES = range(len(PLANES))


class Tables(NamedTuple):
    misere: int
    direction: kit.Table  # [dominoes]
    first: kit.Table  # [dominoes]: the lower or left cell
    second: kit.Table
    flanks: kit.Table  # [directions, cells, 2]: the neighbours to either side of that direction
    by_line: kit.Table  # [dominoes]: in order along each row, then along each column


@lean
def fits(board: kit.Ints, t: Tables, domino: int) -> bool:
    return board[t.first[domino]] == kit.EMPTY and board[t.second[domino]] == kit.EMPTY


@lean
def is_safe(board: kit.Ints, t: Tables, domino: int) -> bool:
    """Whether no domino of the other direction can cover a cell of this one."""
    flanks = t.flanks[t.direction[domino]]
    return not (
        kit.count_beside(board, flanks, t.first[domino], kit.EMPTY)
        or kit.count_beside(board, flanks, t.second[domino], kit.EMPTY)
    )


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    board = state[BOARD:]
    barred = UNDECIDED if state[DIRECTION] == UNDECIDED else 1 - state[DIRECTION]
    for domino in range(len(mask)):
        mask[domino] = t.direction[domino] != barred and fits(board, t, domino)


@kit.compiled
def apply(state: kit.Ints, t: Tables, domino: int) -> None:
    state[BOARD + t.first[domino]] = state[BOARD + t.second[domino]] = COVERED + t.direction[domino]
    state[DIRECTION] = 1 - t.direction[domino]
    kit.end_turn(state)


@lean
def leads(board: kit.Ints, t: Tables, direction: int) -> tuple[int, int]:
    """How many more dominoes fit side by side in this direction, and how many more safe ones."""
    lead = safe_lead = 0
    last = last_safe = -2  # the last one counted, as a place in `by_line`
    for index, domino in enumerate(t.by_line):
        if fits(board, t, domino):
            sign = 1 if t.direction[domino] == direction else -1
            overlaps = index > 0 and t.second[t.by_line[index - 1]] == t.first[domino]
            if not (overlaps and last == index - 1):
                lead, last = lead + sign, index
            if not (overlaps and last_safe == index - 1) and is_safe(board, t, domino):
                safe_lead, last_safe = safe_lead + sign, index
    return lead, safe_lead


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board, direction = state[BOARD:], ACROSS if state[DIRECTION] == ACROSS else UP
    for cell in range(len(board)):
        planes[OPEN, cell] = board[cell] == kit.EMPTY
    for domino, cell in enumerate(t.first):
        if fits(board, t, domino):
            plane = OWN if t.direction[domino] == direction else THEIRS
            planes[plane, cell] = 1.0
            planes[plane + 1, cell] = is_safe(board, t, domino)
    lead, safe_lead = leads(board, t, direction)
    kit.fill(planes[LEAD], min(max(lead / 4, -8.0), 8.0))
    kit.fill(planes[SAFE_LEAD], min(max(safe_lead / 4, -8.0), 8.0))
    kit.fill(planes[PLAYS_ACROSS], direction == ACROSS)
    kit.fill(planes[FREE_CHOICE], state[DIRECTION] == UNDECIDED)
    kit.fill(planes[ONES], 1.0)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    if state[DIRECTION] == UNDECIDED:
        return 0.0
    lead, safe_lead = leads(state[BOARD:], t, state[DIRECTION])
    wants_moves = (seat == state[kit.MOVER]) != bool(t.misere)
    return kit.squash((lead + safe_lead) / (6 if wants_moves else -6))


class StopGate(kit.GridGame, kit.LastMoveWins, name="stop_gate"):
    """Place the last domino.

    Take turns to cover two adjacent empty cells. Blue's first domino fixes Blue's direction,
    vertical or horizontal, for the whole game, and Red has the other.
    """

    rows: int = kit.option(8, "rows of the board", within=(2, 26))
    cols: int = kit.option(8, "columns of the board", within=(2, 26))
    first: str = kit.option(
        "any", "Blue's direction", changes="instance", choices=tuple(FIRST_DIRECTION)
    )

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    board = BOARD
    samples = (
        {"rows": 4, "cols": 4},
        {"rows": 3, "cols": 5, "first": "horizontal", "misere": True},
    )
    title = "Stop-Gate"
    notation = "A move is the two cells, the lower or left one first: `a1-a2`, `a1-b1`."
    inventor = "Göran Andersson"
    seat_names = "Blue", "Red"

    @cached_property
    def dominoes(self) -> kit.Segments:
        return kit.Segments(self.grid)

    def tables(self) -> Tables:
        pairs = self.dominoes
        flanks = [self.grid.neighbours(steps) for steps in ([(0, 1), (0, -1)], [(1, 0), (-1, 0)])]
        line = np.where(pairs.direction == UP, 1 + pairs.first % self.cols, 0)
        by_line = np.argsort(line, kind="stable")
        return Tables(
            self.misere, pairs.direction, pairs.first, pairs.second, np.array(flanks), by_line
        )

    def setup(self) -> kit.Ints:
        state = super().setup()
        state[DIRECTION] = FIRST_DIRECTION[self.first]
        return state

    def actions(self) -> list[str]:
        return self.dominoes.names()

    def longest(self) -> int:
        return self.grid.cells // 2

    def encoding(self) -> kit.Encoding:
        reflection = None
        if self.rows == self.cols:
            transposed = self.dominoes.images(self.grid.transpose())
            reflection = kit.Reflection(PLANES[PLAYS_ACROSS], "transpose", transposed)
        return kit.Encoding(PLANES, self.grid.shape, self.dominoes.spots(), reflection=reflection)

    def symmetries(self) -> list[kit.Symmetry]:
        upright = self.grid.mirror(), self.grid.flip(), self.grid.half_turn()
        return [kit.Symmetry(self.dominoes.images(cells), {BOARD: cells}) for cells in upright]

    def theory(self) -> kit.Theory:
        """Return the board's independent parts. A side is a direction."""
        pairs, cells = self.dominoes, self.grid.members()
        covering = [np.flatnonzero((pairs.first == c) | (pairs.second == c)) for c in cells]

        def fitting(state: kit.Ints) -> tuple[kit.Table, int] | None:
            is_empty = state[BOARD:] == kit.EMPTY
            dominoes = np.flatnonzero(is_empty[pairs.first] & is_empty[pairs.second])
            return None if state[DIRECTION] == UNDECIDED else (dominoes, state[DIRECTION])

        closes = [[*covering[first], *covering[second]] for first, second in pairs.ends]
        return kit.Placements(closes, fitting, sides=pairs.direction)

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        if state[DIRECTION] in (UNDECIDED, self.dominoes.direction[action]):
            return "one of those cells is covered"
        return f"your dominoes are {_way(state[DIRECTION])}"

    def click_help(self, state: kit.Ints) -> str:
        if state[DIRECTION] == UNDECIDED:
            return "Choose the line between two cells to cover them. That fixes your direction."
        return f"Choose the line between two cells, for a {_way(state[DIRECTION])} domino on them."

    def board_plan(self) -> kit.BoardPlan:
        blue = ACROSS if self.first == "horizontal" else UP
        marks = (
            kit.Mark(kit.EMPTY, "empty", "."),
            kit.Mark(BLOCKED, "covered", "#", "faint"),
            kit.Mark(COVERED + blue, _way(blue), "X", INKS[0]),
            kit.Mark(COVERED + 1 - blue, _way(1 - blue), "O", INKS[1]),
        )
        ways = [kit.Mark(direction, name) for name, direction in FIRST_DIRECTION.items()]
        notes = [kit.Place("direction", DIRECTION, ways)] if self.first == "any" else []
        return kit.grid_plan(self.grid, BOARD, marks, notes=notes, mover=None)

    def settle_position(self, state: kit.Ints) -> None:
        if self.first != "any":
            state[DIRECTION] ^= state[kit.MOVER]

    def draw(self, state: kit.Ints) -> kit.Picture:
        grid, dominoes, direction = self.grid, self.dominoes, state[DIRECTION]
        picture = kit.Picture([kit.Patch(grid.outline(c)) for c in grid.members()])
        picture.add(*grid.labels())
        blue = UP if direction == UNDECIDED else direction ^ state[kit.MOVER]
        if direction != UNDECIDED:
            picture.caption = f"Blue is {_way(blue)}, Red {_way(1 - blue)}."
        undrawn = state[BOARD:].copy()
        for domino, move in enumerate(self.actions()):
            way, middle = dominoes.direction[domino], dominoes.middle(domino)
            cells = list(dominoes.ends[domino])
            if all(undrawn[cells] == COVERED + way):
                undrawn[cells] = kit.EMPTY
                size = (0.76, 1.76) if way == UP else (1.76, 0.76)
                picture.add(kit.Patch(kit.box(middle, *size), fill=INKS[int(way != blue)]))
            area = kit.box(middle) if way == direction else dominoes.diamond(domino)
            picture.add(kit.Patch(area, ink=None, target=move))
        for cell in np.flatnonzero(undrawn).tolist():
            held = undrawn[cell]
            ink = "pencil" if held == BLOCKED else INKS[int(held != COVERED + blue)]
            picture.add(kit.Patch(kit.box(grid.centre(cell), 0.76, 0.76), fill=ink))
        return picture


def _way(direction: int) -> str:
    return "vertical" if direction == UP else "horizontal"
