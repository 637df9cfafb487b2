"""Slimetrail."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit

STONE, TRAIL = kit.fields(2)  # the trail includes the cell that the stone stands on
UNREACHED = -1
INKS: tuple[kit.Ink, kit.Ink] = "blue", "red"
PLANES = (
    "the stone",
    "cells next to the stone",
    "cells that the stone can still reach",
    "mover's goal",
    "opponent's goal",
    "nearness to the mover's goal, by free cells",
    "nearness to the opponent's goal, by free cells",
    "the number of cells within reach is odd",
    "all ones",
)
HERE, NEXT, IN_REACH, OWN_GOAL, THEIR_GOAL, NEAR_OWN, NEAR_THEIRS, ODD, ONES = range(len(PLANES))


class Tables(NamedTuple):
    king: kit.Table
    goals: kit.Table  # [seats]


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for cell in t.king[state[STONE]]:
        if cell != kit.OFF_BOARD:
            mask[cell] = not state[TRAIL + cell]


@kit.compiled
def apply(state: kit.Ints, t: Tables, cell: int) -> None:
    state[STONE] = cell
    state[TRAIL + cell] = 1
    for seat, goal in enumerate(t.goals):
        if cell == goal:
            kit.win(state, seat)
    kit.end_turn(state)


@kit.compiled
def distances(state: kit.Ints, t: Tables, source: int) -> kit.Ints:
    """The steps from `source` to each cell off the trail, or UNREACHED."""
    steps = np.full(len(t.king), UNREACHED, np.int16)
    queue = np.empty(len(t.king), np.int16)
    queue[0], steps[source] = source, 0
    done, size = 0, 1
    while done < size:
        for direction in range(t.king.shape[1]):
            cell = t.king[queue[done], direction]
            if cell != kit.OFF_BOARD and steps[cell] == UNREACHED and not state[TRAIL + cell]:
                steps[cell] = steps[queue[done]] + 1
                queue[size] = cell
                size += 1
        done += 1
    return steps


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    """Only what the stone can still reach is shown, since nothing else matters."""
    steps, in_reach = distances(state, t, state[STONE]), 0
    for cell in range(len(steps)):
        planes[HERE, cell] = steps[cell] == 0
        planes[NEXT, cell] = steps[cell] == 1
        planes[IN_REACH, cell] = steps[cell] > 0
        in_reach += steps[cell] > 0
    for side in range(2):
        goal = t.goals[(state[kit.MOVER] + side) % 2]
        if steps[goal] > 0:
            planes[OWN_GOAL + side, goal] = 1.0
            for cell, away in enumerate(distances(state, t, goal)):
                if away != UNREACHED:
                    planes[NEAR_OWN + side, cell] = 4 / (4 + away)
    kit.fill(planes[ODD], in_reach % 2)
    kit.fill(planes[ONES], 1.0)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """How much nearer the stone is to this seat's goal. A goal that is cut off counts as far."""
    steps = distances(state, t, state[STONE])
    if steps[t.goals[state[kit.MOVER]]] == 1:
        return 0.95 if seat == state[kit.MOVER] else -0.95
    own, theirs = steps[t.goals[seat]], steps[t.goals[1 - seat]]
    far = len(steps) // 2
    lead = (far if theirs == UNREACHED else theirs) - (far if own == UNREACHED else own)
    return kit.squash(lead / 8)


class Slimetrail(kit.GridGame, name="slimetrail"):
    """Bring the stone to your corner, or leave your opponent without a move.

    Both players move the same stone, one step in any of eight directions, to a cell that it has
    never stood on. When it reaches `a1` Blue wins, and when it reaches the opposite corner Red
    wins, whoever moved it there. A player who cannot move loses.
    """

    size: int = kit.option(7, "cells along a side", within=(4, 26))
    start: str | None = kit.option(
        None,
        "the stone's first cell; by default just north-east of the middle (e5 on size 7)",
        changes="instance",
    )

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    board = TRAIL
    samples = ({"size": 4}, {"size": 5, "start": "b4"})
    notation = "A move is the cell that the stone steps to: `d4`."
    inventor = "Bill Taylor"
    seat_names = "Blue", "Red"
    click_hint = "Choose a marked cell to move the white stone to."

    def __post_init__(self) -> None:
        first, *between, last = self.grid.names()
        if self.start is not None and self.start.lower() not in between:
            raise kit.UserError(
                f"start must be a cell between the goals {first} and {last}, not {self.start!r}"
            )

    @property
    def goals(self) -> tuple[int, int]:
        return 0, self.grid.cells - 1

    def tables(self) -> Tables:
        return Tables(self.grid.neighbours(kit.KING), np.array(self.goals))

    def setup(self) -> kit.Ints:
        state, past_middle = super().setup(), (self.size + 1) // 2
        if self.start is None:
            state[STONE] = self.grid.cell(past_middle, past_middle)
        else:
            state[STONE] = self.grid.names().index(self.start.lower())
        state[TRAIL + state[STONE]] = 1
        return state

    def longest(self) -> int:
        return self.grid.cells - 2

    def when_stuck(self) -> kit.Stuck:
        return kit.Stuck.LOSES

    def encoding(self) -> kit.Encoding:
        spots = kit.one_per_place(self.grid.cells)
        return kit.Encoding(PLANES, self.grid.shape, spots, focus=PLANES[NEXT])

    def symmetries(self) -> list[kit.Symmetry]:
        cells = self.grid.transpose()
        return [kit.Symmetry(cells, {TRAIL: cells}, {STONE: cells})]

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        if state[TRAIL + action]:
            return "the stone has already stood there"
        return f"that cell is not next to the stone, on {self.grid.name(state[STONE])}"

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        stone, names = kit.pointing_at([self.grid.centre(int(state[STONE]))]), self.seat_names
        if state[STONE] in self.goals:
            return kit.Ending(f"The stone has reached {names[winner or 0]}'s corner.", stone)
        return kit.Ending(f"{names[state[kit.MOVER]]} has no free cell to move to.", stone)

    def board_plan(self) -> kit.BoardPlan:
        marks = kit.Mark(0, "empty", "."), kit.Mark(1, "trail", "X", "black")
        cells = [kit.Mark(n, name) for n, name in enumerate(self.grid.names())]
        stone = kit.Place("stone", STONE, cells)
        return kit.grid_plan(
            self.grid, TRAIL, marks, notes=[stone], mover=lambda s: int(s[TRAIL:].sum() - 1) % 2
        )

    def settle_position(self, state: kit.Ints) -> None:
        state[TRAIL + state[STONE]] = 1
        winners = [seat for seat, goal in enumerate(self.goals) if goal == state[STONE]]
        kit.end_if_won(state, winners, "won")

    def draw(self, state: kit.Ints) -> kit.Picture:
        grid, picture = self.grid, self.grid.sheet()
        for goal, ink, name in zip(self.goals, INKS, self.seat_names):
            picture.add(kit.Patch(kit.box(grid.centre(goal), 0.84, 0.84), ink=None, fill=ink))
            picture.add(kit.Label(grid.centre(goal), name[0], ink="paper"))
        for cell in np.flatnonzero(state[TRAIL:]).tolist():
            fill: kit.Ink = "white" if cell == state[STONE] else "black"
            picture.add(kit.Disc(grid.centre(cell), fill=fill))
        return picture
