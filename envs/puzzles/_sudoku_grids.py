"""Sudoku grids: their units, the digits that a cell may take, and fresh puzzles.

Digits count from 0, and a set of them is a bit mask. A unit is a row, a column or a box.
"""

import functools
import math

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.puzzles._puzzle import NONE, below

UNIT_KINDS = "row", "column", "box"
CLUES = {4: ((11, 13), (4, 5)), 9: ((60, 64), (24, 28))}
"""By size, the fewest and most clues of the easiest puzzles, and of the hardest."""


@functools.cache
def units_of(size: int) -> kit.Table:
    """[cells, kinds]: the three units that each cell is in."""
    side = math.isqrt(size)
    row, col = np.divmod(np.arange(size * size), size)
    return np.stack([row, size + col, 2 * size + row // side * side + col // side], axis=1)


@kit.compiled
def digits_used(board: kit.Ints, units: kit.Table) -> kit.Table:
    """The set of digits in each unit."""
    used = np.zeros(units[-1, -1] + 1, np.int64)
    for cell in range(len(units)):
        if board[cell] != NONE:
            _toggle(used, units, cell, board[cell])
    return used


@kit.compiled
def candidates(used: kit.Table, units: kit.Table, cell: int) -> int:
    """The set of digits that none of a cell's units holds."""
    every = (1 << len(used) // len(UNIT_KINDS)) - 1
    return every & ~(used[units[cell, 0]] | used[units[cell, 1]] | used[units[cell, 2]])


@kit.compiled
def count(digits: int) -> int:
    """The size of a set of up to 16 digits, by adding its bits in ever wider groups."""
    digits -= digits >> 1 & 0x5555
    digits = (digits & 0x3333) + (digits >> 2 & 0x3333)
    digits = (digits + (digits >> 4)) & 0x0F0F
    return (digits + (digits >> 8)) & 0x1F


@kit.compiled
def count_places(board: kit.Ints, units: kit.Table, used: kit.Table) -> kit.Table:
    """[units, digits]: how many empty cells of the unit the digit fits."""
    places = np.zeros((len(used), len(used) // len(UNIT_KINDS)), np.int64)
    for cell in range(len(units)):
        fitting = candidates(used, units, cell) if board[cell] == NONE else 0
        for kind in range(len(UNIT_KINDS)):
            for digit in range(places.shape[1]):
                places[units[cell, kind], digit] += fitting >> digit & 1
    return places


@kit.compiled
def fewest_places(places: kit.Table, units: kit.Table, cell: int, digit: int) -> int:
    """Those of a digit, in the unit of the cell where it has the fewest."""
    row, column, box = units[cell, 0], units[cell, 1], units[cell, 2]
    return min(places[row, digit], places[column, digit], places[box, digit])


def fresh_puzzle(size: int, rng: np.random.Generator, difficulty: float) -> kit.Ints:
    """A board with exactly one solution, and fewer clues the higher the difficulty."""
    easiest, hardest = np.array(CLUES[size])
    fewest, most = np.rint(easiest + difficulty * (hardest - easiest))
    while True:
        wanted = int(rng.integers(fewest, most + 1))
        board = _dig(units_of(size), rng.permutation(size * size), wanted, rng)
        if np.count_nonzero(board != NONE) <= most:
            return board


@kit.kernel
def _dig(units: kit.Table, order: kit.Table, wanted: int, rng: np.random.Generator) -> kit.Ints:
    """Fill a board at random, then erase clues in `order` for as long as it keeps one solution."""
    board, trial = np.full(len(units), NONE, np.int16), np.empty(len(units), np.int16)
    _complete(board, units, order[0], 0, rng)
    clues = len(units)
    for cell in order:
        if clues == wanted:
            break
        for other in range(len(board)):
            trial[other] = NONE if other == cell else board[other]
        if not _complete(trial, units, cell, 1 << board[cell], rng):
            board[cell] = NONE
            clues -= 1
    return board


@kit.compiled
def _complete(
    board: kit.Ints, units: kit.Table, first: int, banned: int, rng: np.random.Generator
) -> bool:
    """Fill the board by backtracking, if that can be done with no `banned` digit in `first`."""
    used = digits_used(board, units)
    cells, untried = np.empty(len(units), np.int64), np.empty(len(units), np.int64)
    cells[0], untried[0] = first, candidates(used, units, first) & ~banned
    empty = 1
    for cell in range(len(units)):
        if board[cell] == NONE and cell != first:
            cells[empty] = cell
            empty += 1
    depth = 0
    while 0 <= depth < empty:
        cell = cells[depth]
        if board[cell] != NONE:
            _toggle(used, units, cell, board[cell])
            board[cell] = NONE
        if untried[depth] == 0:
            depth -= 1
            continue
        board[cell] = _any_of(untried[depth], rng)
        untried[depth] ^= 1 << board[cell]
        _toggle(used, units, cell, board[cell])
        depth += 1
        if depth < empty:
            best = _tightest(used, units, cells, depth, empty)
            cells[depth], cells[best] = cells[best], cells[depth]
            untried[depth] = candidates(used, units, cells[depth])
    return depth == empty


@kit.compiled
def _tightest(used: kit.Table, units: kit.Table, cells: kit.Table, start: int, stop: int) -> int:
    """The index, from `start` to `stop`, of a cell with one candidate or else the fewest."""
    best, fewest = start, len(used)
    for index in range(start, stop):
        choices = count(candidates(used, units, cells[index]))
        if choices <= 1:
            return index
        if choices < fewest:
            best, fewest = index, choices
    return best


@kit.compiled
def _any_of(digits: int, rng: np.random.Generator) -> int:
    if count(digits) > 1:
        for _ in range(below(rng, count(digits))):
            digits &= digits - 1
    return count((digits & -digits) - 1)


@kit.compiled
def _toggle(used: kit.Table, units: kit.Table, cell: int, digit: int) -> None:
    for kind in range(len(UNIT_KINDS)):
        used[units[cell, kind]] ^= 1 << digit
