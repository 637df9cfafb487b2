"""Play seeded random games, and note the observations before and after each move."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any, Final, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.errors import UserError

_POSITIONS: Final = 3000
_LEAST_POSITIONS: Final = 300
_ENTRIES: Final = 2_000_000
"""A game with a large observation is given fewer positions, so that they hold about this many."""
_PLIES: Final = 300
_SAMPLES: Final = 8
"""A move that a seat has made less often than this is also tried where the game takes another."""
_TRIES: Final = 3


class Position(Protocol):
    """The members of a `PythonGame` that a survey uses."""

    @property
    def to_move(self) -> int: ...

    def legal_moves(self) -> Sequence[Any]: ...

    def play(self, move: Any) -> "Position": ...

    def observation(self) -> Any: ...


class Survey(NamedTuple):
    """The positions that were met, and the moves between them. None of them ends a game."""

    observations: NDArray[np.float32]  # [positions, *shape]
    movers: NDArray[np.int64]  # [positions]
    before: NDArray[np.int64]  # [moves]: a position's number
    actions: NDArray[np.int64]  # [moves]
    after: NDArray[np.int64]  # [moves]: the next position in which a seat is to move


def survey(start: Position, actions: Sequence[Any], seats: int) -> Survey:
    """Survey a game. Raises UserError if no seat ever moves, or if observations differ in shape."""
    surveyor = _Surveyor(actions, seats)
    for _ in range(_POSITIONS):
        if surveyor.left <= 0:
            break
        surveyor.play_a_game(start)
    if not surveyor.observations:
        raise UserError("the game is over before any seat has a move")
    moves = np.array(surveyor.moves, np.int64).reshape(-1, 3)
    return Survey(np.stack(surveyor.observations), np.array(surveyor.movers, np.int64), *moves.T)


class _Stop(NamedTuple):
    position: Position
    legal: list[Any]
    number: int


class _Surveyor:
    def __init__(self, actions: Sequence[Any], seats: int) -> None:
        self.observations: list[NDArray[np.float32]] = []
        self.movers: list[int] = []
        self.moves: list[tuple[int, int, int]] = []
        self.left = _POSITIONS
        self._numbers, self._seats = {move: n for n, move in enumerate(actions)}, range(seats)
        self._made = [Counter[Any]() for _ in self._seats]
        self._lot = random.Random(0).random  # the one method whose results Python keeps fixed

    def play_a_game(self, start: Position) -> None:
        stop = self._next_stop(start)
        for _ in range(_PLIES):
            if stop is None or self.left <= 0:
                return
            self.left -= 1
            made = self._made[stop.position.to_move]
            rare = [move for move in stop.legal if made[move] < _SAMPLES]
            for move in sorted(rare, key=lambda move: (made[move], self._lot()))[:_TRIES]:
                self._make(stop, move)
            stop = self._make(stop, self._any(stop.legal))

    def _make(self, stop: _Stop, move: Any) -> _Stop | None:
        self._made[stop.position.to_move][move] += 1
        if after := self._next_stop(stop.position.play(move)):
            self.moves.append((stop.number, self._numbers[move], after.number))
        return after

    def _next_stop(self, position: Position) -> _Stop | None:
        """Roll any dice, and note the position that follows, unless the game is over."""
        for _ in range(_PLIES):
            if not (legal := list(position.legal_moves())):
                return None
            if position.to_move in self._seats:
                return self._noted(position, legal)
            position = position.play(self._any(sorted(legal)))
        return None

    def _noted(self, position: Position, legal: list[Any]) -> _Stop:
        for move in legal:
            if move not in self._numbers:
                raise UserError(f"legal_moves() gives {move!r}, which is not in actions")
        observation = np.array(position.observation(), np.float32)
        if not self.observations:
            fitting = _ENTRIES // max(observation.size, 1)
            self.left = min(max(fitting, _LEAST_POSITIONS), _POSITIONS)
        elif observation.shape != (first := self.observations[0].shape):
            raise UserError(f"observation() has the shape {first}, and later {observation.shape}")
        self.observations.append(observation)
        self.movers.append(position.to_move)
        return _Stop(position, sorted(legal, key=self._numbers.__getitem__), len(self.movers) - 1)

    def _any(self, moves: Sequence[Any]) -> Any:
        return moves[int(self._lot() * len(moves))]
