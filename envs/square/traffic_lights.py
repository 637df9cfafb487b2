"""Traffic Lights."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit

(BOARD,) = kit.fields(1)
LINE = 3
LIGHTS: tuple[kit.Ink, ...] = "green", "yellow", "red"  # a cell holds its number of advances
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
    king: kit.Table
    windows: kit.Table


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for cell in range(len(mask)):
        mask[cell] = state[BOARD + cell] < RED


@kit.compiled
def apply(state: kit.Ints, t: Tables, cell: int) -> None:
    board = state[BOARD:]
    board[cell] += 1
    if kit.longest_run(board, t.king, cell, board[cell]) >= LINE:
        kit.win(state, state[kit.MOVER])
    kit.end_turn(state)


@kit.compiled
def judge_moves(board: kit.Ints, t: Tables) -> kit.Ints:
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


@kit.compiled
def safe_replies(board: kit.Ints, t: Tables, cell: int) -> int:
    advanced = board.copy()
    advanced[cell] += 1
    return kit.count_of(judge_moves(advanced, t), SAFE)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board = state[BOARD:]
    verdicts = judge_moves(board, t)
    for cell, verdict in enumerate(verdicts):
        planes[board[cell], cell] = 1.0
        if verdict != FINAL:
            planes[VERDICTS + verdict, cell] = 1.0
        if verdict == SAFE:
            left = safe_replies(board, t, cell)
            planes[LEAVES_FEW, cell], planes[LEAVES_EVEN, cell] = 1 / (1 + left), left % 2 == 0
    kit.fill(planes[ODD_SAFE], kit.count_of(verdicts, SAFE) % 2)
    kit.fill(planes[FIRST_SEAT], state[kit.MOVER] == 0)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """A line to complete; failing that, who gets the last of the safe moves now on offer."""
    verdicts = judge_moves(state[BOARD:], t)
    safe, winning = kit.count_of(verdicts, SAFE), kit.count_of(verdicts, WINNING)
    score = 20.0 if winning else -10.0 if safe == 0 else (1 if safe % 2 else -1) / safe
    return kit.squash(score if seat == state[kit.MOVER] else -score)


class TrafficLights(kit.GridGame, name="traffic_lights"):
    """Make a line of three lights of one colour.

    On your turn, advance one cell by one step: from empty to green, from green to yellow, or
    from yellow to red. Red is final. The lights belong to nobody: whoever makes three adjacent
    ones of the same colour in a row, column or diagonal wins.
    """

    rows: int = kit.option(3, "rows of the board", within=(1, 12))
    cols: int = kit.option(4, "columns of the board", within=(3, 12))

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    planes = PLANES
    samples = ({"rows": 3, "cols": 3}, {"rows": 1, "cols": 5})
    inventor = "Alan Parr"
    seat_names = "First", "Second"
    click_hint = "Choose a cell to advance: empty to green, green to yellow, yellow to red."
    illegal = "that light is already red"

    def tables(self) -> Tables:
        return Tables(self.grid.neighbours(kit.KING), kit.windows(self.grid, LINE))

    def longest(self) -> int:
        return RED * self.grid.cells

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        runs = kit.runs_of(self.grid, state[BOARD:], LINE)
        light = LIGHTS[state[BOARD + runs[0][0]] - 1]
        lines = [replace(line, ink="black") for line in kit.struck_through(self.grid, runs)]
        name = self.seat_names[winner or 0]
        return kit.Ending(f"{name} has made a line of three {light} lights.", lines)

    def board_plan(self) -> kit.BoardPlan:
        lights = (kit.Mark(n, light, light[0].upper(), light) for n, light in enumerate(LIGHTS, 1))
        marks = kit.Mark(0, "empty", "."), *lights
        return kit.grid_plan(self.grid, BOARD, marks, mover=lambda s: int(s[BOARD:].sum()) % 2)

    def settle_position(self, state: kit.Ints) -> None:
        runs = kit.runs_of(self.grid, state[BOARD:], LINE)
        kit.end_if_won(state, [1 - state[kit.MOVER] for _ in runs], "a line")

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture = self.grid.sheet()
        for cell, steps in enumerate(state[BOARD:].tolist()):
            if steps:
                # The initial is for those who cannot tell red from green.
                centre, light = self.grid.centre(cell), LIGHTS[steps - 1]
                picture.add(kit.Disc(centre, fill=light), kit.Label(centre, light[0].upper(), 0.3))
        return picture
