"""Gomoku."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    Disc,
    Ending,
    Hooks,
    Ints,
    Mask,
    Picture,
    Planes,
    Stuck,
    Table,
    UserError,
    compiled,
    end_if_won,
    end_turn,
    option,
    squash,
    win,
)
from pencilzero.envs.geometry.grid import KING, Grid
from pencilzero.envs.geometry.lines import (
    AXES,
    open_lines,
    run_length,
    runs_of,
    struck_through,
    windows,
)
from pencilzero.envs.geometry.stones import (
    BLACK,
    EMPTY,
    draw_stones,
    encode_stones,
    fill,
    mark_empty,
    opposite,
    stone_of,
)
from pencilzero.envs.notation.dialects import GO_LETTERS, Dialect
from pencilzero.envs.square._placement import BOARD, Placement, go_board

LINE = 5
PLANES = (
    "own stones",
    "opponent's stones",
    *(f"open runs of five through an empty cell with {n} own stones, halved" for n in (1, 2, 3)),
    "empty cells that complete an own five",
    *(
        f"open runs of five through an empty cell with {n} opposing stones, halved"
        for n in (1, 2, 3)
    ),
    "empty cells that complete an opponent's five",
    "seat 0 is to move",
    "all ones",
)
OWN_RUNS, OWN_FIVE, THEIR_RUNS, THEIR_FIVE, FIRST_SEAT, ONES = 2, 5, 6, 9, 10, 11


class Tables(NamedTuple):
    king: Table
    windows: Table
    worth: Table
    free_start: int
    longest_win: int


@compiled
def makes_five(board: Ints, t: Tables, cell: int, stone: int) -> bool:
    fives = 0
    for axis in range(AXES):
        fives += LINE <= run_length(board, t.king, cell, axis, stone) <= t.longest_win
    return fives > 0


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    board = state[BOARD:]
    centre = len(board) // 2
    if board[centre] == EMPTY and not t.free_start and not board.any():
        mask[centre] = 1
    else:
        mark_empty(board, mask)


@compiled
def apply(state: Ints, t: Tables, cell: int) -> None:
    board, stone = state[BOARD:], stone_of(state[MOVER])
    board[cell] = stone
    if makes_five(board, t, cell, stone):
        win(state, state[MOVER])
    end_turn(state)


@compiled
def encode_runs(board: Ints, t: Tables, stone: int, runs: Planes, fives: Planes) -> None:
    """Credit the empty cells of each run of five that holds only stones of this colour."""
    for window in range(len(t.windows)):
        held = blocked = 0
        for index in range(LINE):
            held += board[t.windows[window, index]] == stone
            blocked += board[t.windows[window, index]] == opposite(stone)
        if blocked or not held:
            continue
        for index in range(LINE):
            cell = t.windows[window, index]
            if board[cell] == EMPTY and held < LINE - 1:
                runs[held - 1, cell] += 0.5
            elif board[cell] == EMPTY:
                fives[cell] = makes_five(board, t, cell, stone)


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    board, own = state[BOARD:], stone_of(state[MOVER])
    encode_stones(board, own, planes)
    encode_runs(board, t, own, planes[OWN_RUNS:], planes[OWN_FIVE])
    encode_runs(board, t, opposite(own), planes[THEIR_RUNS:], planes[THEIR_FIVE])
    fill(planes[FIRST_SEAT], state[MOVER] == 0)
    fill(planes[ONES], 1.0)


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    return squash(open_lines(state[BOARD:], t.windows, t.worth, stone_of(seat)) / 128)


class Gomoku(Placement, name="gomoku"):
    """Make a line of exactly five of your stones, in any direction (in freestyle, five or more).

    Take turns to place a stone on an empty point. The first must go on the centre, unless
    `free_start` is set. A line of six or more is legal, and wins only with `rule=freestyle`. A full
    board is a draw.
    """

    size: int = option(9, "points along a side; odd, unless free_start is set", within=(5, 25))
    free_start: bool = option(False, "the first stone may go anywhere", changes="instance")
    # Long lines are rare, so an agent of one rule plays the other too, with a warning.
    rule: str = option(
        "standard",
        "standard needs exactly five in a line, and freestyle five or more",
        changes="instance",
        choices=("standard", "freestyle"),
    )

    hooks = Hooks(legal, apply, encode, heuristic)
    planes = PLANES
    samples = ({"size": 5}, {"size": 7}, {"size": 6, "free_start": True, "rule": "freestyle"})
    gtp = Dialect(BOARD, GO_LETTERS, sgf="4")
    inventor = "traditional"

    def __post_init__(self) -> None:
        if self.size % 2 == 0 and not self.free_start:
            raise UserError(
                f"size must be odd for a centre, unless free_start=true is set, not {self.size}"
            )

    @property
    def grid(self) -> Grid:
        return Grid(self.size, self.size)

    @property
    def longest_win(self) -> int:
        """The length of the longest line that wins."""
        return self.size if self.rule == "freestyle" else LINE

    def tables(self) -> Tables:
        # Five stones in a window of an unfinished game are part of a longer, worthless line.
        worth = np.array([0, 1, 5, 25, 100, 0])
        king, fives = self.grid.neighbours(KING), windows(self.grid, LINE)
        return Tables(king, fives, worth, self.free_start, self.longest_win)

    def when_stuck(self) -> Stuck:
        return Stuck.DRAWS

    def why_illegal(self, state: Ints, action: int) -> str:
        if state[BOARD + action] != EMPTY:
            return self.illegal
        centre = self.grid.name(self.grid.cells // 2)
        return f"the first stone must go on the centre, {centre} (free_start=true lifts this rule)"

    def click_help(self, state: Ints) -> str:
        is_free = self.free_start or state[BOARD:].any()
        return self.click_hint if is_free else "Choose the centre for the first stone."

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        if winner is None:
            five = "five" if self.rule == "freestyle" else "exactly five"
            return Ending(f"The board is full, and nobody has {five} in a line.")
        lines = struck_through(self.grid, runs_of(self.grid, state[BOARD:], LINE, self.longest_win))
        return Ending(f"{self.seat_names[winner]} has five in a line.", lines)

    def settle_position(self, state: Ints) -> None:
        runs = runs_of(self.grid, state[BOARD:], LINE, self.longest_win)
        end_if_won(state, [state[BOARD + run[0]] - BLACK for run in runs], "five in a line")

    def draw(self, state: Ints) -> Picture:
        picture = go_board(self.grid)
        if self.size % 2:
            picture.add(Disc(self.grid.centre(self.grid.cells // 2), 0.08, fill="pencil"))
        picture.add(*draw_stones(self.grid, state[BOARD:]))
        return picture
