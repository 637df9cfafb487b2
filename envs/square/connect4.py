"""Connect 4."""

import itertools
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    BoardPlan,
    Encoding,
    Ending,
    Hooks,
    Ints,
    Label,
    Mask,
    Patch,
    Picture,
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
    option,
    squash,
    win,
)
from pencilzero.envs.geometry.grid import KING, Grid
from pencilzero.envs.geometry.lines import longest_run, runs_of, struck_through, windows
from pencilzero.envs.geometry.stones import (
    BLACK,
    EMPTY,
    WHITE,
    draw_stones,
    encode_stones,
    fill,
    grid_plan,
    opposite,
    stone_of,
)

(BOARD,) = fields(1)
LINE = 4
PLANES = (
    "own stones",
    "opponent's stones",
    "lowest empty cell of each column",
    "empty cells that complete an own line",
    "empty cells that complete an opponent's line",
    "seat 0 is to move",
    "all ones",
)
_, _, LANDING, OWN_THREATS, THEIR_THREATS, FIRST_SEAT, ONES = range(len(PLANES))


class Tables(NamedTuple):
    cols: int
    king: Table
    windows: Table
    worth: Table  # by a window's cells, read as a number in base 3


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    top_row = len(state) - t.cols
    for col in range(t.cols):
        mask[col] = state[top_row + col] == EMPTY


@compiled
def apply(state: Ints, t: Tables, col: int) -> None:
    board, stone = state[BOARD:], stone_of(state[MOVER])
    cell = col
    while board[cell] != EMPTY:
        cell += t.cols
    board[cell] = stone
    if longest_run(board, t.king, cell, stone) >= LINE:
        win(state, state[MOVER])
    end_turn(state)


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    board, own = state[BOARD:], stone_of(state[MOVER])
    encode_stones(board, own, planes)
    for cell in range(len(board)):
        is_supported = cell < t.cols or board[cell - t.cols] != EMPTY
        planes[LANDING, cell] = is_supported & (board[cell] == EMPTY)
    for window in t.windows:
        lead = 0
        for index in range(LINE):
            stone = board[window[index]]
            lead += int(stone == own) - int(stone == opposite(own))
        if abs(lead) == LINE - 1:  # only three of one colour and an empty cell add up to that
            for cell in window:
                if board[cell] == EMPTY:
                    planes[OWN_THREATS if lead > 0 else THEIR_THREATS, cell] = 1.0
    fill(planes[FIRST_SEAT], state[MOVER] == 0)
    fill(planes[ONES], 1.0)


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    """Open lines. Minimax spends most of its time here, so each window is one look-up."""
    board, lead = state[BOARD:], 0
    for window in range(len(t.windows)):
        pattern = 0
        for index in range(LINE):  # an unsigned index spares a check for negative ones
            pattern = 3 * pattern + board[np.uint32(t.windows[window, index])]
        lead += t.worth[np.uint32(pattern)]
    return squash((lead if seat == 0 else -lead) / 64)


def window_worth(held: tuple[int, ...]) -> int:
    """For Black. A window counts for a colour that can still fill it, fourfold for each stone."""
    black, white = held.count(BLACK), held.count(WHITE)
    return 0 if black and white else 4**black // 4 - 4**white // 4


class Connect4(Rules, name="connect4"):
    """Make a line of four or more of your stones, in any direction.

    Take turns to drop a stone into a column that is not full. A full board is a draw.
    """

    rows: int = option(6, "rows of the board", within=(3, 16))
    cols: int = option(7, "columns of the board", within=(3, 16))

    hooks = Hooks(legal, apply, encode, heuristic)
    samples = ({"rows": 4, "cols": 4}, {"rows": 3, "cols": 11})
    title = "Connect 4"
    notation = (
        "A move is a column, from `1`. With up to nine columns, moves may be run together: `4453`."
    )
    inventor = "Howard Wexler and Ned Strongin"
    click_hint = "Choose a column to drop your stone into."
    illegal = "that column is full"

    @property
    def grid(self) -> Grid:
        return Grid(self.rows, self.cols)

    def tables(self) -> Tables:
        patterns = itertools.product((EMPTY, BLACK, WHITE), repeat=LINE)
        worth = np.array([window_worth(held) for held in patterns])
        return Tables(self.cols, self.grid.neighbours(KING), windows(self.grid, LINE), worth)

    def setup(self) -> Ints:
        return blank(BOARD + self.grid.cells)

    def actions(self) -> list[str]:
        return [str(col + 1) for col in range(self.cols)]

    def longest(self) -> int:
        return self.grid.cells

    def when_stuck(self) -> Stuck:
        return Stuck.DRAWS

    def encoding(self) -> Encoding:
        cells = range(self.grid.cells)
        columns = [[(0, cell) for cell in cells[col :: self.cols]] for col in range(self.cols)]
        return Encoding(PLANES, self.grid.shape, columns, focus=PLANES[LANDING])

    def symmetries(self) -> list[Symmetry]:
        return [Symmetry(np.arange(self.cols)[::-1], {BOARD: self.grid.mirror()})]

    def split_moves(self, text: str) -> list[str]:
        moves = super().split_moves(text)
        return list("".join(moves)) if self.cols <= 9 else moves

    def draw(self, state: Ints) -> Picture:
        grid = self.grid
        picture = Picture([Patch(grid.outline(cell)) for cell in range(grid.cells)])
        for col, move in enumerate(self.actions()):
            column = box(grid.point(col, (self.rows - 1) / 2), height=self.rows)
            empty = [cell for cell in range(col, grid.cells, self.cols) if not state[BOARD + cell]]
            picture.add(*(Patch(grid.outline(cell), ink=None, target=move) for cell in empty[:1]))
            picture.add(Patch(column, ink=None, target=move))
            picture.add(Label(grid.point(col, -0.85), move, 0.32, ink="faint"))
        picture.add(*draw_stones(grid, state[BOARD:]))
        return picture

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        if winner is None:
            return Ending("The board is full, and nobody has four in a line.")
        lines = struck_through(self.grid, runs_of(self.grid, state[BOARD:], LINE))
        return Ending(f"{self.seat_names[winner]} has four in a line.", lines)

    def board_plan(self) -> BoardPlan:
        return grid_plan(self.grid, BOARD)

    def settle_position(self, state: Ints) -> None:
        board = state[BOARD:]
        for below in np.flatnonzero((board[self.cols :] != EMPTY) & (board[: -self.cols] == EMPTY)):
            raise UserError(f"a stone floats over an empty cell in column {below % self.cols + 1}")
        winners = [board[run[0]] - BLACK for run in runs_of(self.grid, board, LINE)]
        end_if_won(state, winners, "four in a line")
