"""Slimetrail."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    BoardPlan,
    Disc,
    Encoding,
    Ending,
    Hooks,
    Ink,
    Ints,
    Label,
    Mark,
    Mask,
    Patch,
    Picture,
    Place,
    Planes,
    Rules,
    Stuck,
    Symmetry,
    Table,
    UserError,
    blank,
    box,
    compiled,
    end_if_won,
    end_turn,
    fields,
    one_per_place,
    option,
    pointing_at,
    squash,
    win,
)
from pencilzero.envs.geometry.grid import KING, OFF_BOARD, Grid
from pencilzero.envs.geometry.stones import fill, grid_plan

STONE, TRAIL = fields(2)  # the trail includes the cell that the stone stands on
UNREACHED = -1
INKS: tuple[Ink, Ink] = "blue", "red"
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
    king: Table
    goals: Table  # [seats]


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    for cell in t.king[state[STONE]]:
        if cell != OFF_BOARD:
            mask[cell] = not state[TRAIL + cell]


@compiled
def apply(state: Ints, t: Tables, cell: int) -> None:
    state[STONE] = cell
    state[TRAIL + cell] = 1
    for seat, goal in enumerate(t.goals):
        if cell == goal:
            win(state, seat)
    end_turn(state)


@compiled
def distances(state: Ints, t: Tables, source: int) -> Ints:
    """The steps from `source` to each cell off the trail, or UNREACHED."""
    steps = np.full(len(t.king), UNREACHED, np.int16)
    queue = np.empty(len(t.king), np.int16)
    queue[0], steps[source] = source, 0
    done, size = 0, 1
    while done < size:
        for direction in range(t.king.shape[1]):
            cell = t.king[queue[done], direction]
            if cell != OFF_BOARD and steps[cell] == UNREACHED and not state[TRAIL + cell]:
                steps[cell] = steps[queue[done]] + 1
                queue[size] = cell
                size += 1
        done += 1
    return steps


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    """Only what the stone can still reach is shown, since nothing else matters."""
    steps, in_reach = distances(state, t, state[STONE]), 0
    for cell in range(len(steps)):
        planes[HERE, cell] = steps[cell] == 0
        planes[NEXT, cell] = steps[cell] == 1
        planes[IN_REACH, cell] = steps[cell] > 0
        in_reach += steps[cell] > 0
    for side in range(2):
        goal = t.goals[(state[MOVER] + side) % 2]
        if steps[goal] > 0:
            planes[OWN_GOAL + side, goal] = 1.0
            for cell, away in enumerate(distances(state, t, goal)):
                if away != UNREACHED:
                    planes[NEAR_OWN + side, cell] = 4 / (4 + away)
    fill(planes[ODD], in_reach % 2)
    fill(planes[ONES], 1.0)


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    """How much nearer the stone is to this seat's goal. A goal that is cut off counts as far."""
    steps = distances(state, t, state[STONE])
    if steps[t.goals[state[MOVER]]] == 1:
        return 0.95 if seat == state[MOVER] else -0.95
    own, theirs = steps[t.goals[seat]], steps[t.goals[1 - seat]]
    far = len(steps) // 2
    return squash(
        ((far if theirs == UNREACHED else theirs) - (far if own == UNREACHED else own)) / 8
    )


class Slimetrail(Rules, name="slimetrail"):
    """Bring the stone to your corner, or leave your opponent without a move.

    Both players move the same stone, one step in any of eight directions, to a cell that it has
    never stood on. When it reaches `a1` Blue wins, and when it reaches the opposite corner Red
    wins, whoever moved it there. A player who cannot move loses.
    """

    size: int = option(7, "cells along a side", within=(4, 26))
    start: str | None = option(
        None,
        "the stone's first cell; by default just north-east of the middle (e5 on size 7)",
        changes="instance",
    )

    hooks = Hooks(legal, apply, encode, heuristic)
    samples = ({"size": 4}, {"size": 5, "start": "b4"})
    notation = "A move is the cell that the stone steps to: `d4`."
    inventor = "Bill Taylor"
    seat_names = "Blue", "Red"
    click_hint = "Choose a marked cell to move the white stone to."

    def __post_init__(self) -> None:
        first, *between, last = self.grid.names()
        if self.start is not None and self.start.lower() not in between:
            raise UserError(
                f"start must be a cell between the goals {first} and {last}, not {self.start!r}"
            )

    @property
    def grid(self) -> Grid:
        return Grid(self.size, self.size)

    @property
    def goals(self) -> tuple[int, int]:
        return 0, self.grid.cells - 1

    def tables(self) -> Tables:
        return Tables(self.grid.neighbours(KING), np.array(self.goals))

    def setup(self) -> Ints:
        state, past_middle = blank(TRAIL + self.grid.cells), (self.size + 1) // 2
        if self.start is None:
            state[STONE] = self.grid.cell(past_middle, past_middle)
        else:
            state[STONE] = self.grid.names().index(self.start.lower())
        state[TRAIL + state[STONE]] = 1
        return state

    def actions(self) -> list[str]:
        return self.grid.names()

    def longest(self) -> int:
        return self.grid.cells - 2

    def when_stuck(self) -> Stuck:
        return Stuck.LOSES

    def encoding(self) -> Encoding:
        return Encoding(PLANES, self.grid.shape, one_per_place(self.grid.cells), focus=PLANES[NEXT])

    def symmetries(self) -> list[Symmetry]:
        cells = self.grid.transpose()
        return [Symmetry(cells, {TRAIL: cells}, {STONE: cells})]

    def why_illegal(self, state: Ints, action: int) -> str:
        if state[TRAIL + action]:
            return "the stone has already stood there"
        return f"that cell is not next to the stone, on {self.grid.name(state[STONE])}"

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        stone = pointing_at([self.grid.centre(int(state[STONE]))])
        if state[STONE] in self.goals:
            return Ending(f"The stone has reached {self.seat_names[winner or 0]}'s corner.", stone)
        return Ending(f"{self.seat_names[state[MOVER]]} has no free cell to move to.", stone)

    def board_plan(self) -> BoardPlan:
        marks = Mark(0, "empty", "."), Mark(1, "trail", "X", "black")
        stone = Place("stone", STONE, [Mark(n, name) for n, name in enumerate(self.grid.names())])
        return grid_plan(
            self.grid, TRAIL, marks, notes=[stone], mover=lambda s: int(s[TRAIL:].sum() - 1) % 2
        )

    def settle_position(self, state: Ints) -> None:
        state[TRAIL + state[STONE]] = 1
        winners = [seat for seat, goal in enumerate(self.goals) if goal == state[STONE]]
        end_if_won(state, winners, "won")

    def draw(self, state: Ints) -> Picture:
        grid, picture = self.grid, self.grid.sheet()
        for goal, ink, name in zip(self.goals, INKS, self.seat_names):
            picture.add(Patch(box(grid.centre(goal), 0.84, 0.84), ink=None, fill=ink))
            picture.add(Label(grid.centre(goal), name[0], ink="paper"))
        for cell in np.flatnonzero(state[TRAIL:]).tolist():
            picture.add(Disc(grid.centre(cell), fill="white" if cell == state[STONE] else "black"))
        return picture
