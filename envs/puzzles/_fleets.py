"""Naval Battle's ships: where they can lie, and fleets laid out at random."""

import functools
from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.puzzles._puzzle import NONE, below

OPEN, WATER, SHIP, GIVEN, GIVEN_MIDDLE = range(5)
"""A given cell is one that the puzzle shows to hold a ship, until that ship is placed."""
LONGEST_SHIP = 8
_ATTEMPTS = 2000


class Berths(NamedTuple):
    """Every place for a ship: the longest first, and those of one length in reading order."""

    head: kit.Table  # the top or left cell
    stride: kit.Table  # from one of its cells to the next
    length: kit.Table
    span: kit.Table  # [lengths, 2]: the first berth of each length, and the one after its last
    king: kit.Table

    def cells(self, berth: int) -> list[int]:
        return (self.head[berth] + self.stride[berth] * np.arange(self.length[berth])).tolist()


@functools.cache
def berths_of(size: int, fleet: tuple[int, ...]) -> Berths:
    grid = kit.Grid(size, size)
    places: list[tuple[int, int, int]] = []
    span = np.zeros((LONGEST_SHIP + 1, 2), int)
    for length in sorted(set(fleet), reverse=True):
        first = len(places)
        for head in grid.flip().tolist():
            col, row = grid.coordinates(head)
            if col + length <= size:
                places.append((head, 1, length))
            if 1 < length <= row + 1:
                places.append((head, -size, length))
        span[length] = first, len(places)
    heads, strides, lengths = np.array(places).T.copy()
    return Berths(heads, strides, lengths, span, grid.neighbours(kit.KING))


def usual_fleet(size: int) -> tuple[int, ...]:
    """The deck's fleet, or one that crowds a smaller grid about as much."""
    smaller = {4: (2, 1, 1), 5: (3, 2, 1), 6: (3, 2, 2, 1), 7: (3, 2, 2, 1, 1, 1)}
    smaller |= {8: (4, 3, 2, 2, 1, 1, 1), 9: (4, 3, 3, 2, 2, 1, 1, 1)}
    return smaller.get(size, (4, 3, 3, 2, 2, 2, 1, 1, 1, 1))


def random_layout(size: int, fleet: tuple[int, ...], rng: np.random.Generator) -> list[int]:
    """A berth for each ship, in rising order."""
    berths, lengths = berths_of(size, fleet), np.array(fleet)
    for _ in range(_ATTEMPTS):
        if NONE not in (layout := _scatter(berths, lengths, rng)):
            return sorted(layout.tolist())
    raise kit.UserError(f"fleet: found no room for {list(fleet)} on a grid of size {size}")


@kit.compiled
def is_open(board: kit.Ints, berths: Berths, berth: int) -> bool:
    blocked = False
    for part in range(berths.length[berth]):
        blocked |= board[berths.head[berth] + part * berths.stride[berth]] != OPEN
    return not blocked


@kit.compiled
def given_covered(board: kit.Ints, berths: Berths, berth: int) -> int:
    """How many given cells a ship here would cover, or NONE if it cannot lie here."""
    head, stride, length = berths.head[berth], berths.stride[berth], berths.length[berth]
    covered = 0
    for part in range(length):
        cell = head + part * stride
        is_end = part == 0 or part == length - 1
        if board[cell] == WATER or board[cell] == SHIP or (is_end and board[cell] == GIVEN_MIDDLE):
            return NONE
        covered += board[cell] >= GIVEN
        for direction in range(berths.king.shape[1]):
            beside = berths.king[cell, direction]
            is_own = (beside == cell - stride and part > 0) or (
                beside == cell + stride and part < length - 1
            )
            if beside != kit.OFF_BOARD and board[beside] >= GIVEN and not is_own:
                return NONE
    return covered


@kit.compiled
def moor(board: kit.Ints, berths: Berths, berth: int) -> None:
    """Put a ship on the board, with water all round it."""
    for part in range(berths.length[berth]):
        cell = berths.head[berth] + part * berths.stride[berth]
        board[cell] = SHIP
        for direction in range(berths.king.shape[1]):
            beside = berths.king[cell, direction]
            if beside != kit.OFF_BOARD and board[beside] == OPEN:
                board[beside] = WATER


@kit.kernel
def _scatter(berths: Berths, fleet: kit.Table, rng: np.random.Generator) -> kit.Table:
    """Give each ship in turn one of its open berths, or NONE if it has none."""
    board, layout = np.zeros(len(berths.king), np.int16), np.full(len(fleet), NONE)
    for ship, length in enumerate(fleet):
        seen = 0
        for berth in range(berths.span[length, 0], berths.span[length, 1]):
            if is_open(board, berths, berth):
                seen += 1
                if below(rng, seen) == 0:
                    layout[ship] = berth
        if seen:
            moor(board, berths, layout[ship])
    return layout
