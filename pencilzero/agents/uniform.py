"""The agent `random`."""

from collections.abc import Sequence

import numpy as np

from pencilzero.agents.base import Agent, Analysis
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, State


class RandomAgent(Agent):
    """Plays a uniform legal move."""

    def __init__(self, game: Game, seed: int = 0) -> None:
        super().__init__(game, seed)
        self._rng = np.random.default_rng(seed)

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        rngs = [self._rng] * len(states) if seeds is None else map(np.random.default_rng, seeds)
        return [int(rng.choice(state.legal_actions)) for state, rng in zip(states, rngs)]

    def _analyze(self, state: State) -> Analysis:
        raise UserError("the agent `random` has no opinion to show; name one that searches")
