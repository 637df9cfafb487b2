"""Gomoku's forcing moves, found on a mask of bits for each line of the board.

A *five* is an empty cell that would win. A *four* is a move that makes a five, and so must be
answered at once.
"""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit

NO_CELL = -1
_AXES = (1, 0), (0, 1), (1, 1), (1, -1)
_DEEPEST = 12
"""The most fours in a row that are tried."""
_MOST_TRIES = 100
_ROOM = 32
"""The fours of one position that are tried."""


class Lines(NamedTuple):
    """The rows, columns and diagonals of a board."""

    line_of: kit.Table  # [cells, axes]
    bit_of: kit.Table  # [cells, axes]: the cell's bit in that line's mask
    cell_at: kit.Table  # [lines, bits]
    whole: kit.Table  # [lines]: the mask of all its cells
    is_exact: int  # whether six in a line are no win


def lines_of(grid: kit.Grid, is_exact: bool) -> Lines:
    line_of, bit_of = np.zeros((2, grid.cells, len(_AXES)), np.int32)
    ahead, cell_at = grid.neighbours(_AXES), list[list[int]]()
    for axis in range(len(_AXES)):
        for cell in sorted(set(range(grid.cells)) - set(ahead[:, axis])):
            cells: list[int] = []
            while cell != kit.OFF_BOARD:
                line_of[cell, axis], bit_of[cell, axis] = len(cell_at), 1 << len(cells)
                cells.append(cell)
                cell = ahead[cell, axis]
            cell_at.append(cells)
    whole = np.array([2 ** len(cells) - 1 for cells in cell_at])
    padded = [cells + [NO_CELL] * (grid.cols - len(cells)) for cells in cell_at]
    return Lines(line_of, bit_of, np.array(padded), whole, is_exact)


@kit.compiled
def narrow(board: kit.Ints, lines: Lines, stone: int, mask: kit.Mask) -> None:
    """Keep a win, or else the block of a five, a win by fours, or the answers to an open three."""
    masks = np.zeros((2, len(lines.whole)), np.int64)
    own, theirs = masks[0], masks[1]
    for cell in range(len(board)):
        if board[cell] != kit.EMPTY:
            _toggle(lines, own if board[cell] == stone else theirs, cell)
    cells = np.empty((_DEEPEST, _ROOM), np.int32)
    if _list_cells(lines, own, theirs, 4, cells[0]) or _list_cells(lines, theirs, own, 4, cells[0]):
        kit.keep_only(mask, cells[0, 0])
        return
    first = _win_by_fours(lines, own, theirs, cells)
    if first != NO_CELL:
        kit.keep_only(mask, first)
    else:
        _keep_defences(lines, own, theirs, mask)


@kit.compiled
def _toggle(lines: Lines, stones: kit.Table, cell: int) -> None:
    for axis in range(len(_AXES)):
        stones[lines.line_of[cell, axis]] ^= lines.bit_of[cell, axis]


@kit.compiled
def _gaps(lines: Lines, line: int, own: int, theirs: int, held: int) -> int:
    """Return the empty cells of a line's runs of five that hold 3 or 4 own stones, and no other."""
    free = lines.whole[line] & ~theirs
    starts = free & free >> 1 & free >> 2 & free >> 3 & free >> 4
    if lines.is_exact:
        starts &= ~(own << 1 | own >> 5)
    ones = twos = fours = 0  # The digits of each run's count of stones, added for all runs at once.
    for shift in range(5):
        carry = ones & own >> shift
        ones, twos, fours = ones ^ own >> shift, twos ^ carry, fours | twos & carry
    starts &= fours if held == 4 else ones & twos
    return (starts | starts << 1 | starts << 2 | starts << 3 | starts << 4) & ~own


@kit.compiled
def _append(lines: Lines, line: int, bits: int, cells: kit.Mask, count: int) -> int:
    """Add the cells of these bits to the first `count` of `cells`, while there is room."""
    bit = 0
    while bits >> bit and count < len(cells):
        if bits >> bit & 1:
            cells[count] = lines.cell_at[line, bit]
            count += 1
        bit += 1
    return count


@kit.compiled
def _list_cells(lines: Lines, own: kit.Table, theirs: kit.Table, held: int, cells: kit.Mask) -> int:
    """List a colour's fives (`held` is 4) or its fours (3), and count them. Some come twice."""
    count = 0
    for line in range(len(own)):
        all_but_one = own[line] & own[line] - 1
        if all_but_one & all_but_one - 1:
            gaps = _gaps(lines, line, own[line], theirs[line], held)
            count = _append(lines, line, gaps, cells, count)
    return count


@kit.compiled
def _fives_after(
    lines: Lines, own: kit.Table, theirs: kit.Table, cell: int, fives: kit.Mask
) -> int:
    """List the fives in line with a cell, once it has an own stone, and count them."""
    count = 0
    for axis in range(len(_AXES)):
        line = lines.line_of[cell, axis]
        gaps = _gaps(lines, line, own[line] | lines.bit_of[cell, axis], theirs[line], 4)
        count = _append(lines, line, gaps, fives, count)
    return count


@kit.compiled
def _win_by_fours(lines: Lines, own: kit.Table, theirs: kit.Table, fours: kit.Table) -> int:
    """Return the first of a run of fours that ends in two fives, or NO_CELL if none is found.

    Neither colour may have a five. `fours` is room for those that are left to try at each depth.
    """
    own, theirs = own.copy(), theirs.copy()
    fives, path = np.empty(2, np.int32), np.empty((3, _DEEPEST), np.int32)
    left, played, answers = path[0], path[1], path[2]
    depth, is_new, left[0] = 0, True, _list_cells(lines, own, theirs, 3, fours[0])
    for _ in range(_MOST_TRIES):
        for four in fours[depth, : left[depth] * is_new]:
            if _fives_after(lines, own, theirs, four, fives) == 2:
                return played[0] if depth else four
        while left[depth] == 0:
            if depth == 0:
                return NO_CELL
            depth -= 1
            _toggle(lines, own, played[depth])
            _toggle(lines, theirs, answers[depth])
        left[depth] -= 1
        played[depth] = fours[depth, left[depth]]
        is_new = _fives_after(lines, own, theirs, played[depth], fives) > 0 and depth + 1 < _DEEPEST
        if is_new:
            answers[depth] = fives[0]
            _toggle(lines, own, played[depth])
            _toggle(lines, theirs, answers[depth])
            depth += 1
            # An answer that is itself a four must be blocked, and two of them cannot be.
            threats = _fives_after(lines, theirs, own, answers[depth - 1], fives)
            if threats:
                fours[depth, 0], left[depth] = fives[0], threats == 1
            else:
                left[depth] = _list_cells(lines, own, theirs, 3, fours[depth])
    return NO_CELL


@kit.compiled
def _keep_defences(lines: Lines, own: kit.Table, theirs: kit.Table, mask: kit.Mask) -> None:
    """Where the opponent could make two fives at once, keep what stops that, and own fours."""
    cells, fives = np.empty(len(_AXES) * len(mask), np.int32), np.empty(3, np.int32)
    threat = NO_CELL
    for four in cells[: _list_cells(lines, theirs, own, 3, cells)]:
        count = _fives_after(lines, theirs, own, four, fives)
        if count >= 2:
            threat = four
            first = fives[0] if count == 2 else four
            second = fives[1] if count == 2 else four
            for cell in range(len(mask)):
                mask[cell] &= (cell == four) | (cell == first) | (cell == second)
    if threat != NO_CELL:
        for four in cells[: _list_cells(lines, own, theirs, 3, cells)]:
            mask[four] = 1
        if not mask.any():
            mask[threat] = 1
