"""Groups: stones of one colour that are joined through their neighbours."""

from collections.abc import Iterator

import numpy as np

from pencilzero.base.compiler import compiled
from pencilzero.envs.core.layout import Ints, Table
from pencilzero.envs.geometry.grid import OFF_BOARD
from pencilzero.envs.geometry.stones import EMPTY

NO_GROUP = -1


def groups_of(board: Ints, neighbours: Table, stone: int) -> Iterator[list[int]]:
    """Yield the cells of each connected group of one colour. This is for Python, not for hooks."""
    left = set(np.flatnonzero(board == stone).tolist())
    while left:
        group = [left.pop()]
        for cell in group:
            joined = left.intersection(neighbours[cell].tolist())
            group += joined
            left -= joined
        yield group


@compiled
def flood(board: Ints, neighbours: Table, start: int, members: Table) -> int:
    """List the group of the stone on `start` in `members`, and return its size."""
    stone = board[start]
    # Stones are lifted as they are found, and put back after: that needs no table of marks.
    board[start], members[0] = EMPTY, start
    done, size = 0, 1
    while done < size:
        for direction in range(neighbours.shape[1]):
            cell = neighbours[members[done], direction]
            if cell != OFF_BOARD and board[cell] == stone:
                board[cell], members[size] = EMPTY, cell
                size += 1
        done += 1
    for index in range(size):
        board[members[index]] = stone
    return size


@compiled
def label_groups(board: Ints, neighbours: Table) -> tuple[Table, Table]:
    """Return each cell's group or NO_GROUP, and each group's size. A group is its first cell."""
    cells, board = len(board), board.copy()  # hooks that only read must not lift stones
    scratch = np.empty((3, cells), np.int32)
    labels, sizes, members = scratch[0], scratch[1], scratch[2]
    for cell in range(cells):
        labels[cell], sizes[cell] = NO_GROUP, 0
    for cell in range(cells):
        if board[cell] != EMPTY and labels[cell] == NO_GROUP:
            sizes[cell] = flood(board, neighbours, cell, members)
            for index in range(sizes[cell]):
                labels[members[index]] = cell
    return labels, sizes
