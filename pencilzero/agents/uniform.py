"""The agent `random`."""

import numpy as np

from pencilzero.agents.base import SerialAgent
from pencilzero.envs.core.game import State


class RandomAgent(SerialAgent):
    """An agent that plays each legal move with the same probability."""

    gives_moves_only = True

    def _move(self, state: State, rng: np.random.Generator) -> str:
        return state.name_of(rng.choice(state.legal_actions))
