"""Any of OpenSpiel's turn-based games of perfect information, as a `PythonGame`."""

import functools
import importlib
import math
import threading
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray

from pencilzero.envs.bridges.openspiel_loading import load
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.plain.game import PythonGame

LONGEST: Final = 2000
"""A game ends after this many moves and rolls, with the returns that it has reached."""


class OpenSpiel(PythonGame, name="openspiel"):
    """One of OpenSpiel's games, named by its game string, such as `hex(board_size=5)`."""

    __slots__ = "_facts", "_left", "state", "to_move"
    state: Any
    """The position, as a `pyspiel.State`. It must not be changed."""

    notation = "Moves have OpenSpiel's names."
    option_help = {"game": "OpenSpiel's name for the game, with any parameters"}

    def __init__(self, game: str = "tic_tac_toe") -> None:
        facts = _facts_of(game)
        self._hold(facts, facts.game.new_initial_state(), facts.longest)

    @property
    def title(self) -> str:
        return self._facts.game.get_type().long_name

    @property
    def seats(self) -> int:
        return self._facts.game.num_players()

    @property
    def actions(self) -> range:
        return range(self._facts.game.num_distinct_actions())

    @property
    def outcomes(self) -> range:
        return range(self._facts.game.max_chance_outcomes())

    @property
    def longest(self) -> int:
        return self._facts.longest

    @property
    def graded(self) -> bool:
        """Whether OpenSpiel counts points, and not only wins."""
        return (self._facts.even, self._facts.reach) != (0, 1)

    @property
    def scores(self) -> list[float] | None:
        return self.state.returns() if self.graded else None

    @property
    def returns(self) -> list[float]:
        """OpenSpiel's returns, scaled so that an even result is 0 and the furthest is 1 or -1."""
        even, reach = self._facts.even, self._facts.reach
        return [min(max((value - even) / reach, -1), 1) for value in self.state.returns()]

    def legal_moves(self) -> list[int]:
        return self.state.legal_actions() if self._left else []

    def chances(self) -> dict[int, float]:
        return dict(self.state.chance_outcomes())

    def play(self, move: int) -> Self:
        after = object.__new__(type(self))
        after._hold(self._facts, self.state.child(move), self._left - 1)
        return after

    def observation(self) -> NDArray[np.float32]:
        return self._facts.observe(self.state, self.to_move)

    def name_of(self, move: int) -> str:
        return self.state.action_to_string(move)

    def __str__(self) -> str:
        return str(self.state).rstrip()

    def _hold(self, facts: "_Facts", state: Any, left: int) -> None:
        self._facts, self.state, self._left = facts, state, left
        self.to_move = CHANCE if state.is_chance_node() else max(state.current_player(), 0)


class _Facts:
    """What all the positions of one game share."""

    def __init__(self, text: str) -> None:
        self.game = game = load(text)
        self.longest = min(game.max_move_number(), LONGEST)
        low, high, seats = game.min_utility(), game.max_utility(), game.num_players()
        self.even = (low + high) / 2 if seats == 1 else game.utility_sum() / seats
        self.reach = max(high - self.even, self.even - low)
        # An observer fills an array, where `observation_tensor` builds a list 50 times as slowly.
        observers = importlib.import_module("open_spiel.python.observation")
        self._observer, self._lock = observers.make_observation(game), threading.Lock()
        self._tensor = self._observer.tensor.reshape(_layout(game.observation_tensor_shape()))

    def observe(self, state: Any, seat: int) -> NDArray[np.float32]:
        with self._lock:
            self._observer.set_from(state, seat)
            return self._tensor.copy()


_facts_of = functools.lru_cache(maxsize=64)(_Facts)


def _layout(shape: list[int]) -> list[int]:
    """Tell a grid from a few long rows, which are either square boards or no boards at all."""
    if len(shape) != 2 or shape[1] < 4 * shape[0]:
        return shape
    side = math.isqrt(shape[1])
    return [shape[0], side, side] if side**2 == shape[1] else [-1]
