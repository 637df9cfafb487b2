"""The agent `openspiel:1000`: OpenSpiel's own Monte Carlo tree search, in C++."""

import numpy as np

from pencilzero.agents.base import SerialAgent
from pencilzero.base.errors import UserError
from pencilzero.envs.bridges.openspiel_loading import import_pyspiel
from pencilzero.envs.bridges.openspiel_states import as_pyspiel
from pencilzero.envs.core.game import Game, State

# The defaults of OpenSpiel's own example, with one random game for each simulation.
_EXPLORATION = 2.0
_MEGABYTES = 1000
_UNLIMITED = 2**31 - 1


class OpenSpielAgent(SerialAgent):
    """UCT with random games, which backs up wins and losses that it has proved."""

    gives_moves_only = True

    def __init__(self, game: Game, seed: int, rollouts: int | None, seconds: float | None) -> None:
        super().__init__(game, seed)
        if game.name != "openspiel":
            raise UserError(f"OpenSpiel's bot plays only env=openspiel; in {game.name} try rollout")
        kind = as_pyspiel(game.initial()).get_game().get_type()
        if kind.reward_model.name != "TERMINAL":
            raise UserError(
                f"OpenSpiel's bot does not play {kind.short_name}, which pays rewards along the "
                "way; try rollout"
            )
        self._rollouts, self._seconds = rollouts or _UNLIMITED, seconds or -1.0
        self.timed = seconds is not None

    def _move(self, state: State, rng: np.random.Generator) -> str:
        pyspiel, theirs = import_pyspiel(), as_pyspiel(state)
        first, second = rng.integers(_UNLIMITED, size=2).tolist()
        bot = pyspiel.MCTSBot(
            theirs.get_game(),
            pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=first),
            uct_c=_EXPLORATION,
            max_simulations=max(self._rollouts, 2),  # The first only visits the root.
            max_memory_mb=_MEGABYTES,
            solve=True,
            seed=second,
            verbose=False,
            max_wall_clock_time=self._seconds,
        )
        return state.name_of(bot.step(theirs))
