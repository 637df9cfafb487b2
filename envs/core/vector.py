"""Many games of one kind, stepped together in one compiled call."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pencilzero.base.compiler import kernel
from pencilzero.base.errors import UserError, wrong_type
from pencilzero.base.machine import require_memory
from pencilzero.envs.core import engine as rules
from pencilzero.envs.core.engine import Engine
from pencilzero.envs.core.game import ENDLESS_REMEDY, Game, State, generator_of, require_game
from pencilzero.envs.core.layout import MOVER, Ints, copy_state

Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

_NO_DICE = -1
_MOST_TRIES = 10_000
"""Dice alone may end a game, before any seat has moved. It is then begun again."""


class Observed(NamedTuple):
    """What the seat to move sees and may play in each game of a `VectorEnv`."""

    observations: Floats  # [games, *observation shape]
    legal: Flags  # [games, actions]
    to_move: Numbers  # [games]


class Stepped(NamedTuple):
    """The result of one move in each game of a `VectorEnv`."""

    returns: Floats  # [games, seats], by seat, and zero unless the game has just ended
    done: Flags  # [games]


class _Games(NamedTuple):
    """A row a game. A step makes new rows, so a refused or interrupted one changes nothing."""

    states: Ints
    legal: Flags
    moves: Numbers


class VectorEnv:
    """Many games of one kind. Each begins again when it ends, so it always has a move to make.

    The env rolls any dice itself, so it is always a seat that is to move.
    """

    def __init__(self, game: Game, games: int, seed: Any, difficulty: float | None) -> None:
        require_game(game)
        if not isinstance(games, int | np.integer) or games < 1:
            raise wrong_type("games", "a whole number from 1", games)
        row = 4 * game.state_size + 3 * len(game.actions) + 4 * int(np.prod(game.encoding.shape))
        require_memory({"games": int(games) * row})
        self.game, self._difficulty, self._rng = game, difficulty, generator_of(seed)
        self._initial = game.initial()
        self._games = _Games(
            np.empty((games, game.state_size), np.int16),
            np.empty((games, len(game.actions)), np.bool_),
            np.empty(games, np.int64),
        )
        self._begin(self._games, np.arange(games))

    def __len__(self) -> int:
        return len(self._games.states)

    def observe(self) -> Observed:
        """Return each game's observation, legal actions and seat to move, in new arrays."""
        games, encoding = self._games, self.game.encoding
        planes = np.empty((len(self), len(encoding.planes), encoding.place_count), np.float32)
        _observe(self.game.engine, games.states, planes)
        movers = games.states[:, MOVER].astype(np.int64)
        return Observed(planes.reshape(-1, *encoding.shape), games.legal.copy(), movers)

    def step(self, actions: ArrayLike) -> Stepped:
        """Play one action in each game, and return which games ended, with their returns.

        Raises ValueError if any action is illegal, and then no game has moved.
        """
        before = self._games
        checked = self._checked(actions, before)
        seed = int(self._rng.integers(2**32)) if self.game.has_chance else _NO_DICE
        games, stepped = _step(self.game.engine, before, checked, seed)
        self._begin(games, np.flatnonzero(stepped.done))
        if games.moves.max() >= self.game.longest:
            raise UserError(f"{self.game.name} goes on after its longest(); {ENDLESS_REMEDY}")
        self._games = games
        return stepped

    def states(self) -> list[State]:
        """Return the current position of each game."""
        return [State(self.game, row) for row in self._games.states]

    def _checked(self, actions: ArrayLike, games: _Games) -> Numbers:
        given = np.asarray(actions)
        if given.shape != (len(self),) or given.dtype.kind not in "iu":
            raise UserError(
                f"actions must be {len(self)} whole numbers, one a game, "
                f"not {given.dtype} of shape {given.shape}"
            )
        own = given.astype(np.int64)
        if (row := _first_illegal(games.legal, own)) < len(own):
            raise UserError(f"action {given[row]} is illegal in game {row}; no game has moved")
        return own

    def _begin(self, games: _Games, rows: Numbers) -> None:
        games.moves[rows] = 0
        are_alike = self._difficulty is None and not self.game.has_chance
        for chosen in [rows] if are_alike else rows:
            start = self._draw_start()
            games.states[chosen], games.legal[chosen] = start.array, start.legal_mask()

    def _draw_start(self) -> State:
        difficulty = self._difficulty
        start = self._initial if difficulty is None else self.game.generate(self._rng, difficulty)
        for _ in range(_MOST_TRIES if self.game.has_chance else 1):
            if not (rolled := start.after_chance(self._rng)).is_over:
                return rolled
        raise UserError(f"{self.game} is over before its first move")


def vector_env(
    game: Game, games: int, seed: Any = 0, *, difficulty: float | None = None
) -> VectorEnv:
    """Return a `VectorEnv` of `games` games, which one call steps all together.

    With a `difficulty` from 0 to 1, each start of a puzzle is a fresh instance, drawn from `seed`.
    So are the rolls of any dice. Raises ValueError if so many games do not fit in memory.
    """
    return VectorEnv(game, games, seed, difficulty)


def arrays_of(envs: VectorEnv) -> Ints:
    """Return the states as one array with a row for each game, for a search."""
    return envs._games.states


@kernel
def _first_illegal(legal: Flags, actions: Numbers) -> int:
    for row, action in enumerate(actions):
        if not (0 <= action < legal.shape[1] and legal[row, action]):
            return row
    return len(actions)


@kernel
def _step(engine: Engine, before: _Games, actions: Numbers, seed: int) -> tuple[_Games, Stepped]:
    if seed != _NO_DICE:
        np.random.seed(seed)
    odds, results = np.empty(engine.action_count), np.empty(engine.seats)
    states, legal = np.empty_like(before.states), np.zeros_like(before.legal)
    returns = np.zeros((len(actions), engine.seats), np.float32)
    done, listed = np.empty(len(actions), np.bool_), np.empty(engine.action_count, np.int32)
    for row, action in enumerate(actions):
        copy_state(before.states[row], states[row])
        count = rules.step(engine, states[row], action, listed)
        count = rules.roll_dice(engine, states[row], listed, count, odds)
        for index in range(count):
            legal[row, listed[index]] = True
        done[row] = count == 0
        if count == 0:
            rules.final_returns(engine, states[row], results)
            for seat in range(engine.seats):
                returns[row, seat] = results[seat]
    return _Games(states, legal, before.moves + 1), Stepped(returns, done)


@kernel
def _observe(engine: Engine, states: Ints, planes: Floats) -> None:
    for row in range(len(states)):
        rules.observe(engine, states[row], planes[row])
