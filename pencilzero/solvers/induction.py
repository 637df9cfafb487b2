"""Backward induction for three or four seats, where each plays for its own expected return.

A seat may not care which of its best moves it makes, while the others do. So a position has a
range of returns, over all ways to break such ties, and it has a value only if that is one point.
"""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.solvers.errors import ENDLESS, TooLarge, Undefined, Unsolvable

_TOLERANCE = 1e-10
_BYTES_AN_ENTRY = 300  # beside the state's own

Range = NDArray[np.float64]
"""The least and the most that each seat may get, as [2, seats]."""


class _Frame(NamedTuple):
    state: State
    children: list[State]
    waiting: Iterator[State]


class Induction:
    """Solves positions by visiting all that can follow them, and remembers each."""

    def __init__(self, game: Game, megabytes: float) -> None:
        self.nodes = 0
        self.has_repeated = False
        self._game, self._megabytes = game, megabytes
        self._most = megabytes * 2**20 / (_BYTES_AN_ENTRY + 2 * game.state_size)
        self._known: dict[bytes, Range] = {}

    def run(self, state: State, deadline: float, until: int) -> tuple[float, ...] | None:
        """Return each seat's expected return, or None if the deadline or `until` comes first.

        Raises Undefined if it may depend on how a seat breaks a tie.
        """
        line: dict[bytes, _Frame] = {}
        self._open(state, line)
        while line:
            if self.nodes >= until or time.perf_counter() >= deadline:
                return None
            frame = next(reversed(line.values()))
            if child := next(frame.waiting, None):
                self._open(child, line)
            else:
                ranges = np.array([self._known[child.array.tobytes()] for child in frame.children])
                self._known[line.popitem()[0]] = _range_of(frame.state, ranges)
        least, most = self._known[state.array.tobytes()]
        if (most - least).max() > _TOLERANCE:
            raise Undefined(
                f"the result of this position of {self._game} may depend on how a seat chooses "
                "between moves that are the same to it, but not to the others"
            )
        return tuple(least.tolist())

    def _open(self, state: State, line: dict[bytes, _Frame]) -> None:
        """Put a position at the end of the line that is being searched, unless it is known."""
        key, game = state.array.tobytes(), self._game
        if key in self._known:
            return
        if key in line:
            raise Unsolvable(ENDLESS)
        if len(self._known) > self._most:
            raise TooLarge(f"this position of {game} is too large for {self._megabytes:g} MB")
        if state.is_over:
            self._known[key] = np.array([state.returns] * 2)
            return
        if game.rules.tie_counter is not None and not self.has_repeated:
            self.has_repeated = any(self._repeats(state, frame.state) for frame in line.values())
        children = [State(game, state.array, action) for action in state.legal_actions]
        self.nodes += len(children)
        line[key] = _Frame(state, children, iter(children))

    def _repeats(self, state: State, earlier: State) -> bool:
        changed = np.flatnonzero(state.array != earlier.array).tolist()
        return changed == [self._game.rules.tie_counter]


def _range_of(state: State, children: NDArray[np.float64]) -> Range:
    """Return a position's range, given those after its moves as [moves, 2, seats]."""
    if state.to_move == CHANCE:
        return np.average(children, axis=0, weights=list(state.chances().values()))
    assured = children[:, 0, state.to_move].max()
    candidates = children[children[:, 1, state.to_move] >= assured - _TOLERANCE]
    least, most = candidates[:, 0].min(axis=0), candidates[:, 1].max(axis=0)
    least[state.to_move] = assured
    return np.array([least, most])
