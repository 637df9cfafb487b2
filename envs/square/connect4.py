"""Connect 4."""

import itertools
from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit

(BOARD,) = kit.fields(1)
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
    king: kit.Table
    windows: kit.Table
    worth: kit.Table  # by a window's cells, read as a number in base 3


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    top_row = len(state) - t.cols
    for col in range(t.cols):
        mask[col] = state[top_row + col] == kit.EMPTY


@kit.compiled
def landing(board: kit.Ints, t: Tables, col: int) -> int:
    cell = col
    while board[cell] != kit.EMPTY:
        cell += t.cols
    return cell


@kit.compiled
def apply(state: kit.Ints, t: Tables, col: int) -> None:
    board, stone = state[BOARD:], kit.stone_of(state[kit.MOVER])
    cell = landing(board, t, col)
    board[cell] = stone
    if kit.longest_run(board, t.king, cell, stone) >= LINE:
        kit.win(state, state[kit.MOVER])
    kit.end_turn(state)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board, own = state[BOARD:], kit.stone_of(state[kit.MOVER])
    kit.encode_stones(board, own, planes)
    for cell in range(len(board)):
        is_supported = cell < t.cols or board[cell - t.cols] != kit.EMPTY
        planes[LANDING, cell] = is_supported & (board[cell] == kit.EMPTY)
    for window in t.windows:
        lead = 0
        for index in range(LINE):
            stone = board[window[index]]
            lead += int(stone == own) - int(stone == kit.opposite(own))
        if abs(lead) == LINE - 1:  # only three of one colour and an empty cell add up to that
            for cell in window:
                if board[cell] == kit.EMPTY:
                    planes[OWN_THREATS if lead > 0 else THEIR_THREATS, cell] = 1.0
    kit.fill(planes[FIRST_SEAT], state[kit.MOVER] == 0)
    kit.fill(planes[ONES], 1.0)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """Open lines. Minimax spends most of its time here, so each window is one look-up."""
    board, lead = state[BOARD:], 0
    for window in range(len(t.windows)):
        pattern = 0
        for index in range(LINE):  # an unsigned index spares a check for negative ones
            pattern = 3 * pattern + board[np.uint32(t.windows[window, index])]
        lead += t.worth[np.uint32(pattern)]
    return kit.squash((lead if seat == 0 else -lead) / 64)


@kit.compiled
def narrow(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    """Keep a win, or else a block, or else the moves that do not lift the opponent to a win."""
    board, own = state[BOARD:], kit.stone_of(state[kit.MOVER])
    theirs, block, last = kit.opposite(own), -1, 0
    for col in range(t.cols):
        if not mask[col]:
            continue
        cell, last = landing(board, t, col), col
        if kit.longest_run(board, t.king, cell, own) >= LINE:
            kit.keep_only(mask, col)
            return
        if kit.longest_run(board, t.king, cell, theirs) >= LINE:
            block = col
        elif cell + t.cols < len(board):
            mask[col] = kit.longest_run(board, t.king, cell + t.cols, theirs) < LINE
    if block >= 0 or not mask.any():
        kit.keep_only(mask, block if block >= 0 else last)


def window_worth(held: tuple[int, ...]) -> int:
    """For Black. A window counts for a colour that can still fill it, fourfold for each stone."""
    black, white = held.count(kit.BLACK), held.count(kit.WHITE)
    return 0 if black and white else 4**black // 4 - 4**white // 4


class Connect4(kit.GridGame, name="connect4"):
    """Make a line of four or more of your stones, in any direction.

    Take turns to drop a stone into a column that is not full. A full board is a draw.
    """

    rows: int = kit.option(6, "rows of the board", within=(3, 16))
    cols: int = kit.option(7, "columns of the board", within=(3, 16))

    other_names = "Four in a Row", "Four in a Line"
    hooks = kit.Hooks(legal, apply, encode, heuristic, narrow=narrow)
    samples = ({"rows": 4, "cols": 4}, {"rows": 3, "cols": 11})
    title = "Connect 4"
    notation = (
        "A move is a column, from `1`. With up to nine columns, moves may be run together: `4453`."
    )
    inventor = "Howard Wexler and Ned Strongin"
    click_hint = "Choose a column to drop your stone into."
    illegal = "that column is full"

    def tables(self) -> Tables:
        patterns = itertools.product((kit.EMPTY, kit.BLACK, kit.WHITE), repeat=LINE)
        worth = np.array([window_worth(held) for held in patterns])
        king = self.grid.neighbours(kit.KING)
        return Tables(self.cols, king, kit.windows(self.grid, LINE), worth)

    def actions(self) -> list[str]:
        return [str(col + 1) for col in range(self.cols)]

    def when_stuck(self) -> kit.Stuck:
        return kit.Stuck.DRAWS

    def encoding(self) -> kit.Encoding:
        cells = range(self.grid.cells)
        columns = [[(0, cell) for cell in cells[col :: self.cols]] for col in range(self.cols)]
        return kit.Encoding(PLANES, self.grid.shape, columns, focus=PLANES[LANDING])

    def symmetries(self) -> list[kit.Symmetry]:
        return [kit.Symmetry(np.arange(self.cols)[::-1], {BOARD: self.grid.mirror()})]

    def split_moves(self, text: str) -> list[str]:
        moves = super().split_moves(text)
        return list("".join(moves)) if self.cols <= 9 else moves

    def draw(self, state: kit.Ints) -> kit.Picture:
        grid = self.grid
        picture = kit.Picture([kit.Patch(grid.outline(cell)) for cell in range(grid.cells)])
        for col, move in enumerate(self.actions()):
            column = kit.box(grid.point(col, (self.rows - 1) / 2), height=self.rows)
            empty = [cell for cell in range(col, grid.cells, self.cols) if not state[BOARD + cell]]
            picture.add(*(kit.Patch(grid.outline(c), ink=None, target=move) for c in empty[:1]))
            picture.add(kit.Patch(column, ink=None, target=move))
            picture.add(kit.Label(grid.point(col, -0.85), move, 0.32, ink="faint"))
        picture.add(*kit.draw_stones(grid, state[BOARD:]))
        return picture

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        if winner is None:
            return kit.Ending("The board is full, and nobody has four in a line.")
        lines = kit.struck_through(self.grid, kit.runs_of(self.grid, state[BOARD:], LINE))
        return kit.Ending(f"{self.seat_names[winner]} has four in a line.", lines)

    def settle_position(self, state: kit.Ints) -> None:
        board = state[BOARD:]
        floats = (board[self.cols :] != kit.EMPTY) & (board[: -self.cols] == kit.EMPTY)
        for col in np.flatnonzero(floats) % self.cols:
            raise kit.UserError(f"a stone floats over an empty cell in column {col + 1}")
        winners = [board[run[0]] - kit.BLACK for run in kit.runs_of(self.grid, board, LINE)]
        kit.end_if_won(state, winners, "four in a line")
