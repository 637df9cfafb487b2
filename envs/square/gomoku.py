"""Gomoku."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.geometry.lines import AXES
from pencilzero.envs.notation.dialects import GO_LETTERS, Dialect
from pencilzero.envs.square import _five_threats

(BOARD,) = kit.fields(1)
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
OWN_RUNS, THEIR_RUNS, FIRST_SEAT, ONES = 2, 6, 10, 11


class Tables(NamedTuple):
    king: kit.Table
    windows: kit.Table
    worth: kit.Table
    free_start: int
    longest_win: int
    lines: _five_threats.Lines


@kit.compiled
def makes_five(board: kit.Ints, t: Tables, cell: int, stone: int) -> bool:
    fives = 0
    for axis in range(AXES):
        fives += LINE <= kit.run_length(board, t.king, cell, axis, stone) <= t.longest_win
    return fives > 0


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    board = state[BOARD:]
    centre = len(board) // 2
    if board[centre] == kit.EMPTY and not t.free_start and not board.any():
        mask[centre] = 1
    else:
        kit.mark_empty(board, mask)


@kit.compiled
def apply(state: kit.Ints, t: Tables, cell: int) -> None:
    board, stone = state[BOARD:], kit.stone_of(state[kit.MOVER])
    board[cell] = stone
    if makes_five(board, t, cell, stone):
        kit.win(state, state[kit.MOVER])
    kit.end_turn(state)


@kit.compiled
def encode_runs(board: kit.Ints, t: Tables, own: int, planes: kit.Planes) -> None:
    """Credit the empty cells of each run of five that holds stones of only one colour."""
    for window in range(len(t.windows)):
        colours = total = 0
        for index in range(LINE):  # an unsigned index spares a check for negative ones
            stone = board[np.uint32(t.windows[window, index])]
            colours, total = colours | stone, total + stone
        if colours != kit.BLACK and colours != kit.WHITE:
            continue
        held = total if colours == kit.BLACK else total // kit.WHITE
        plane = (OWN_RUNS if colours == own else THEIR_RUNS) + held - 1
        for index in range(LINE):
            cell = np.uint32(t.windows[window, index])
            if held < LINE - 1:
                planes[plane, cell] += 0.5 * (board[cell] == kit.EMPTY)
            elif board[cell] == kit.EMPTY:
                planes[plane, cell] = makes_five(board, t, int(cell), colours)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board, own = state[BOARD:], kit.stone_of(state[kit.MOVER])
    kit.encode_stones(board, own, planes)
    encode_runs(board, t, own, planes)
    kit.fill(planes[FIRST_SEAT], state[kit.MOVER] == 0)
    kit.fill(planes[ONES], 1.0)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    return kit.squash(kit.open_lines(state[BOARD:], t.windows, t.worth, kit.stone_of(seat)) / 128)


@kit.compiled
def narrow(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    _five_threats.narrow(state[BOARD:], t.lines, kit.stone_of(state[kit.MOVER]), mask)


class Gomoku(kit.GridGame, name="gomoku"):
    """Make a line of exactly five of your stones, in any direction (in freestyle, five or more).

    Take turns to place a stone on an empty point. The first must go on the centre, unless
    `free_start` is set. A line of six or more is legal, and wins only with `rule=freestyle`. A full
    board is a draw.
    """

    size: int = kit.option(9, "points along a side; odd, unless free_start is set", within=(5, 25))
    free_start: bool = kit.option(False, "the first stone may go anywhere", changes="instance")
    # Long lines are rare, so an agent of one rule plays the other too, with a warning.
    rule: str = kit.option(
        "standard",
        "standard needs exactly five in a line, and freestyle five or more",
        changes="instance",
        choices=("standard", "freestyle"),
    )

    other_names = "Five in a Row", "Gobang"
    hooks = kit.Hooks(legal, apply, encode, heuristic, narrow=narrow)
    planes = PLANES
    samples = ({"size": 5}, {"size": 7}, {"size": 6, "free_start": True, "rule": "freestyle"})
    gtp = Dialect(BOARD, GO_LETTERS, sgf="4")
    click_hint = "Choose an empty point for your stone."
    inventor = "traditional"

    def __post_init__(self) -> None:
        if self.size % 2 == 0 and not self.free_start:
            raise kit.UserError(
                f"size must be odd for a centre, unless free_start=true is set, not {self.size}"
            )

    @property
    def longest_win(self) -> int:
        """The length of the longest line that wins."""
        return self.size if self.rule == "freestyle" else LINE

    def tables(self) -> Tables:
        # Five stones in a window of an unfinished game are part of a longer, worthless line.
        worth = np.array([0, 1, 5, 25, 100, 0])
        king, fives = self.grid.neighbours(kit.KING), kit.windows(self.grid, LINE)
        lines = _five_threats.lines_of(self.grid, is_exact=self.rule == "standard")
        return Tables(king, fives, worth, self.free_start, self.longest_win, lines)

    def when_stuck(self) -> kit.Stuck:
        return kit.Stuck.DRAWS

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        if state[BOARD + action] != kit.EMPTY:
            return self.illegal
        centre = self.grid.name(self.grid.cells // 2)
        return f"the first stone must go on the centre, {centre} (free_start=true lifts this rule)"

    def click_help(self, state: kit.Ints) -> str:
        is_free = self.free_start or state[BOARD:].any()
        return self.click_hint if is_free else "Choose the centre for the first stone."

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        if winner is None:
            five = "five" if self.rule == "freestyle" else "exactly five"
            return kit.Ending(f"The board is full, and nobody has {five} in a line.")
        lines = kit.struck_through(
            self.grid, kit.runs_of(self.grid, state[BOARD:], LINE, self.longest_win)
        )
        return kit.Ending(f"{self.seat_names[winner]} has five in a line.", lines)

    def settle_position(self, state: kit.Ints) -> None:
        runs = kit.runs_of(self.grid, state[BOARD:], LINE, self.longest_win)
        kit.end_if_won(state, [state[BOARD + run[0]] - kit.BLACK for run in runs], "five in a line")

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture = kit.go_board(self.grid)
        if self.size % 2:
            picture.add(kit.Disc(self.grid.centre(self.grid.cells // 2), 0.08, fill="pencil"))
        picture.add(*kit.draw_stones(self.grid, state[BOARD:]))
        return picture
