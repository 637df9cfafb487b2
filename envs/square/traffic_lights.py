"""Traffic Lights."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    BoardPlan,
    Disc,
    Ending,
    Hooks,
    Ink,
    Ints,
    Label,
    Mark,
    Mask,
    Picture,
    Planes,
    Table,
    compiled,
    end_if_won,
    end_turn,
    option,
    squash,
    win,
)
from pencilzero.envs.geometry.grid import KING, Grid
from pencilzero.envs.geometry.lines import longest_run, runs_of, struck_through, windows
from pencilzero.envs.geometry.stones import fill, grid_plan
from pencilzero.envs.square._placement import BOARD, Placement

LINE = 3
LIGHTS: tuple[Ink, ...] = "green", "yellow", "red"  # a cell holds how often it has been advanced
RED = len(LIGHTS)
SAFE, RISKY, WINNING, FINAL = range(4)  # what advancing a cell does; a later one overrides
PLANES = (
    "empty",
    *LIGHTS,
    "safe moves",
    "moves that set up a line for the opponent",
    "moves that complete a line",
    "the number of safe moves is odd",
    "1 / (1 + the safe moves that a safe move leaves)",
    "safe moves that leave an even number of safe moves",
    "seat 0 is to move",
)
VERDICTS = 1 + RED
ODD_SAFE, LEAVES_FEW, LEAVES_EVEN, FIRST_SEAT = range(VERDICTS + FINAL, len(PLANES))


class Tables(NamedTuple):
    king: Table
    windows: Table


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    for cell in range(len(mask)):
        mask[cell] = state[BOARD + cell] < RED


@compiled
def apply(state: Ints, t: Tables, cell: int) -> None:
    board = state[BOARD:]
    board[cell] += 1
    if longest_run(board, t.king, cell, board[cell]) >= LINE:
        win(state, state[MOVER])
    end_turn(state)


@compiled
def judge_moves(board: Ints, t: Tables) -> Ints:
    """For each cell: SAFE, RISKY, WINNING or FINAL."""
    verdicts = np.empty(len(board), np.int16)
    for cell in range(len(board)):
        verdicts[cell] = FINAL if board[cell] == RED else SAFE
    for window in range(len(t.windows)):
        cells = t.windows[window]
        total = board[cells[0]] + board[cells[1]] + board[cells[2]]
        highest = max(board[cells[0]], board[cells[1]], board[cells[2]])
        for cell in cells:
            steps_short = LINE * max(highest, board[cell] + 1) - (total + 1)
            if steps_short <= 1:
                verdicts[cell] = max(verdicts[cell], WINNING if steps_short == 0 else RISKY)
    return verdicts


@compiled
def count_of(verdicts: Ints, kind: int) -> int:
    count = 0
    for verdict in verdicts:
        count += verdict == kind
    return count


@compiled
def safe_replies(board: Ints, t: Tables, cell: int) -> int:
    advanced = board.copy()
    advanced[cell] += 1
    return count_of(judge_moves(advanced, t), SAFE)


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    board = state[BOARD:]
    verdicts = judge_moves(board, t)
    for cell, verdict in enumerate(verdicts):
        planes[board[cell], cell] = 1.0
        if verdict != FINAL:
            planes[VERDICTS + verdict, cell] = 1.0
        if verdict == SAFE:
            left = safe_replies(board, t, cell)
            planes[LEAVES_FEW, cell], planes[LEAVES_EVEN, cell] = 1 / (1 + left), left % 2 == 0
    fill(planes[ODD_SAFE], count_of(verdicts, SAFE) % 2)
    fill(planes[FIRST_SEAT], state[MOVER] == 0)


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    """A line to complete; failing that, who gets the last of the safe moves now on offer."""
    verdicts = judge_moves(state[BOARD:], t)
    safe, winning = count_of(verdicts, SAFE), count_of(verdicts, WINNING)
    score = 20.0 if winning else -10.0 if safe == 0 else (1 if safe % 2 else -1) / safe
    return squash(score if seat == state[MOVER] else -score)


class TrafficLights(Placement, name="traffic_lights"):
    """Make a line of three lights of one colour.

    On your turn, advance one cell by one step: from empty to green, from green to yellow, or
    from yellow to red. Red is final. The lights belong to nobody: whoever makes three adjacent
    ones of the same colour in a row, column or diagonal wins.
    """

    rows: int = option(3, "rows of the board", within=(1, 12))
    cols: int = option(4, "columns of the board", within=(3, 12))

    hooks = Hooks(legal, apply, encode, heuristic)
    planes = PLANES
    samples = ({"rows": 3, "cols": 3}, {"rows": 1, "cols": 5})
    inventor = "Alan Parr"
    seat_names = "First", "Second"
    click_hint = "Choose a cell to advance: empty to green, green to yellow, yellow to red."
    illegal = "that light is already red"

    @property
    def grid(self) -> Grid:
        return Grid(self.rows, self.cols)

    def tables(self) -> Tables:
        return Tables(self.grid.neighbours(KING), windows(self.grid, LINE))

    def longest(self) -> int:
        return RED * self.grid.cells

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        runs = runs_of(self.grid, state[BOARD:], LINE)
        light = LIGHTS[state[BOARD + runs[0][0]] - 1]
        lines = [replace(line, ink="black") for line in struck_through(self.grid, runs)]
        return Ending(
            f"{self.seat_names[winner or 0]} has made a line of three {light} lights.", lines
        )

    def board_plan(self) -> BoardPlan:
        lights = (Mark(n, light, light[0].upper(), light) for n, light in enumerate(LIGHTS, 1))
        marks = Mark(0, "empty", "."), *lights
        return grid_plan(self.grid, BOARD, marks, mover=lambda state: int(state[BOARD:].sum()) % 2)

    def settle_position(self, state: Ints) -> None:
        runs = runs_of(self.grid, state[BOARD:], LINE)
        end_if_won(state, [1 - state[MOVER] for _ in runs], "a line")

    def draw(self, state: Ints) -> Picture:
        picture = self.grid.sheet()
        for cell, steps in enumerate(state[BOARD:].tolist()):
            if steps:
                # The initial is for those who cannot tell red from green.
                centre, light = self.grid.centre(cell), LIGHTS[steps - 1]
                picture.add(Disc(centre, fill=light), Label(centre, light[0].upper(), 0.3))
        return picture
