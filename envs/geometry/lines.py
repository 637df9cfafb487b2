"""Stones in a row: across, up, and along both diagonals."""

import numpy as np

from pencilzero.base.compiler import compiled
from pencilzero.envs.core.layout import Ints, Table
from pencilzero.envs.core.picture import Stroke
from pencilzero.envs.geometry.grid import KING, OFF_BOARD, Grid
from pencilzero.envs.geometry.groups import groups_of
from pencilzero.envs.geometry.stones import EMPTY, opposite

AXES = 4
"""In a table of KING steps, directions `axis` and `axis + AXES` are opposite."""


def windows(grid: Grid, length: int) -> Table:
    """Return a table [windows, length] of every straight run of so many cells."""
    runs = (
        [grid.cell(col + k * dc, row + k * dr) for k in range(length)]
        for col, row in map(grid.coordinates, range(grid.cells))
        for dc, dr in ((1, 0), (0, 1), (1, 1), (1, -1))
    )
    return np.array([run for run in runs if OFF_BOARD not in run], int).reshape(-1, length)


def runs_of(grid: Grid, board: Ints, fewest: int, most: int | None = None) -> list[list[int]]:
    """Return the cells of each whole line of like marks that has such a length. Not for hooks."""
    steps = grid.neighbours(KING)
    runs = (
        run
        for mark in set(board.tolist()) - {EMPTY}
        for axis in range(AXES)
        for run in groups_of(board, steps[:, axis::AXES], mark)
    )
    return [sorted(run) for run in runs if fewest <= len(run) <= (most or len(run))]


def struck_through(grid: Grid, runs: list[list[int]]) -> list[Stroke]:
    """Return a red line through each of these runs of cells, for an `Ending`."""
    return [
        Stroke([grid.centre(run[0]), grid.centre(run[-1])], ink="red", weight=3) for run in runs
    ]


@compiled
def run_length(board: Ints, king: Table, cell: int, axis: int, stone: int) -> int:
    """Return the length of the line through `cell` along an axis, if `stone` stands there.

    `king` is `grid.neighbours(KING)`, and `axis` is from 0 to 3.
    """
    length = 1
    for direction in (axis, axis + AXES):
        ahead = king[cell, direction]
        while ahead != OFF_BOARD and board[ahead] == stone:
            length += 1
            ahead = king[ahead, direction]
    return length


@compiled
def longest_run(board: Ints, king: Table, cell: int, stone: int) -> int:
    """Return the length of the longest line through `cell`, if `stone` stands there."""
    longest = 0
    for axis in range(AXES):
        longest = max(longest, run_length(board, king, cell, axis, stone))
    return longest


@compiled
def open_lines(board: Ints, runs: Table, worth: Table, stone: int) -> int:
    """Return the worth of the windows that only `stone` can still fill, less the opponent's.

    `worth[n]` is for a window that holds n stones.
    """
    score = 0
    for window in range(len(runs)):
        own = other = 0
        for index in range(runs.shape[1]):
            held = board[runs[window, index]]
            own += held == stone
            other += held == opposite(stone)
        score += worth[own] * (other == 0) - worth[other] * (own == 0)
    return score
