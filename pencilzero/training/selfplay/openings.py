"""Where games of self-play begin.

Random moves lead to positions that good play avoids, and that people reach all the time.
"""

import numpy as np

from pencilzero.base.compiler import kernel
from pencilzero.envs.core.engine import Engine
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import ONGOING, OUTCOME, Ints, copy_state
from pencilzero.mcts.rollout import play_randomly
from pencilzero.training.plan import SelfPlayPlan
from pencilzero.training.selfplay.archive import Archive

_TRIES = 8


class Openings:
    def __init__(self, game: Game, plan: SelfPlayPlan, rng: np.random.Generator) -> None:
        self._game, self._plan, self._rng = game, plan, rng
        self._start = game.initial().array.copy()
        self._archive = Archive()

    def remember(self, states: Ints) -> None:
        """Let later games branch off this one."""
        self._archive.add(states)

    def draw(self) -> Ints:
        """Draw a start that is not over. A generated puzzle may come solved."""
        while True:
            state = _after_random_moves(self._game.engine, *self._origin())
            if state[OUTCOME] == ONGOING:
                return state

    def _origin(self) -> tuple[Ints, int]:
        """Draw a position, and how many random moves to make from it."""
        rng = self._rng
        game, start = self._game, self._start
        if not game.has_difficulty and self._archive and rng.random() < self._plan.restarts:
            return self._archive.draw(rng), 1
        if game.has_random_starts:
            start = game.generate(rng, rng.random()).array.copy()
        return start, int(rng.integers(self._plan.opening_moves + 1))


@kernel
def _after_random_moves(engine: Engine, start: Ints, moves: int) -> Ints:
    """Make random moves from a start. If they end the game, try fewer, and in the end none."""
    state, legal = start.copy(), np.empty(engine.action_count, np.int32)
    for _ in range(_TRIES):
        play_randomly(engine, state, legal, moves)
        if state[OUTCOME] == ONGOING:
            break
        copy_state(start, state)
        moves -= moves // 2
    return state
