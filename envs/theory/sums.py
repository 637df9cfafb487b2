"""Solve a position that falls apart into independent parts, in a game that the last move wins.

Small parts are replaced by their values, and those are added up. Only the large parts are
searched, beside that one value, and they are split again after every move.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from pencilzero.envs.theory.values import LEFT, SIDES, Value, Values

_BYTES_AN_ENTRY = 250


class OutOfEffort(Exception):
    pass


class Parts(ABC):
    """How a game that the last move wins falls apart into parts that do not affect each other.

    A position is a set of pieces, held as the bits of a number, and a side is 0 or 1.
    `Placements` implements this for games in which moves only ever close other moves.
    """

    small: int
    """The most pieces in a part whose value is worked out."""
    cost: int
    """A position here takes about as long as so many of the compiled search."""

    @abstractmethod
    def read(self, state: np.ndarray) -> tuple[int, int] | None:
        """Return the position and the side to move, or None while its parts are not independent."""

    @abstractmethod
    def split(self, position: int) -> list[int]:
        """Return the independent parts of a position."""

    @abstractmethod
    def options(self, position: int, side: int) -> list[int]:
        """Return the positions that a side can move to, the most promising first."""

    def spare_moves(self, position: int, side: int) -> int | None:
        """Return the moves that a side is sure of, less the most that the other gets, if known."""
        return None

    def value(self, part: int, sums: "Sums") -> Value | None:
        """Return Conway's value of one part, or None if it is too large to work out."""
        if part.bit_count() > self.small:
            return None
        return sums.values.make(
            *([sums.fold(self, after)[1] for after in self.options(part, side)] for side in SIDES)
        )


class Sums:
    """Solves positions by their parts. It keeps what it finds, even when its effort runs out."""

    def __init__(self, parts: Parts, megabytes: float) -> None:
        self.parts, self._most_entries = parts, megabytes * 2**20 / _BYTES_AN_ENTRY
        self.nodes, self._until, self._deadline = 0, 0, 0.0
        self._forget()

    def mover_wins(self, state: np.ndarray, nodes: int, deadline: float) -> bool | None:
        """None if that takes more positions or more time, or the state does not fall apart."""
        if len(self._wins) + len(self._values) + len(self.values) > self._most_entries:
            self._forget()
        if (found := self.parts.read(state)) is None:
            return None
        self._until, self._deadline = self.nodes + nodes, deadline
        try:
            return self._is_won(found[0], self.values.zero, found[1])
        except (OutOfEffort, RecursionError):
            return None

    def value_of(self, state: np.ndarray, deadline: float) -> Value | None:
        """The whole position's value, if all its parts are small or simple."""
        if (found := self.parts.read(state)) is None:
            return None
        nodes = int(self._most_entries) * self.parts.cost
        self._until, self._deadline = self.nodes + nodes, deadline
        try:
            large, value = self.fold(self.parts, found[0])
        except (OutOfEffort, RecursionError):
            return None
        return None if large else value

    def fold(self, parts: Parts, position: int) -> tuple[int, Value]:
        """The large parts together, and the sum of the others."""
        large, rest = 0, self.values.zero
        for part in parts.split(position):
            if (parts, part) not in self._values:
                self.spend()
                self._values[parts, part] = parts.value(part, self)
            if (value := self._values[parts, part]) is None:
                large |= part
            else:
                rest = self.values.add(rest, value)
        return large, rest

    def _is_won(self, position: int, beside: Value, side: int) -> bool:
        """Whether `side`, moving first, wins the sum of a position and a value."""
        key = position, beside, side
        if (known := self._wins.get(key)) is None:
            self.spend()
            if (known := self._by_counting(*key)) is None:
                large, rest = self.fold(self.parts, position)
                known = self._by_search(large, self.values.add(beside, rest), side)
            self._wins[key] = known
        return known

    def _by_counting(self, position: int, beside: Value, side: int) -> bool | None:
        for counted in side, 1 - side:
            if (spare := self.parts.spare_moves(position, counted)) is not None:
                worst = self.values.number(spare if counted == LEFT else -spare)
                if self.values.wins(self.values.add(beside, worst), side) == (counted == side):
                    return counted == side
        return None

    def _by_search(self, large: int, beside: Value, side: int) -> bool:
        if not large:
            return self.values.wins(beside, side)
        if (known := self._wins.get((large, beside, side))) is None:
            moves = [(after, beside) for after in self.parts.options(large, side)]
            moves += [(large, option) for option in beside.options[side]]
            known = any(self._wins.get((*move, 1 - side)) is False for move in moves)
            known = known or not all(self._is_won(*move, 1 - side) for move in moves)
            self._wins[large, beside, side] = known
        return known

    def spend(self) -> None:
        self.nodes += self.parts.cost
        if self.nodes > self._until or time.perf_counter() > self._deadline:
            raise OutOfEffort

    def _forget(self) -> None:
        self.values = Values(self.spend)
        self._values: dict[tuple[Parts, int], Value | None] = {}
        self._wins: dict[tuple[int, Value, int], bool] = {}


def pieces_of(position: int) -> Iterator[int]:
    while position:
        yield (lowest := position & -position).bit_length() - 1
        position ^= lowest


def position_of(pieces: Iterable[int]) -> int:
    return sum(1 << int(piece) for piece in set(pieces))


def connected_parts(position: int, neighbours: list[int]) -> list[int]:
    """`neighbours` has, for each piece, those that it is joined to."""
    parts = []
    while position:
        part = frontier = position & -position
        while frontier:
            lowest = frontier & -frontier
            new = neighbours[lowest.bit_length() - 1] & position & ~part
            part, frontier = part | new, frontier ^ lowest | new
        parts.append(part)
        position ^= part
    return parts
