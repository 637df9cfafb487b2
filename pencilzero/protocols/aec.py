"""Any game as a PettingZoo environment, in which agents act one after another."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from pencilzero.envs.core.game import Game, generator_of
from pencilzero.protocols.episodes import RENDER_MODES, Episodes


class GameEnv(Episodes, AECEnv):
    """A game in which seat n is `player_n`, and the rewards come at the end.

    An action is an index into `game.actions`. An illegal one raises ValueError. Dice are rolled
    from the seed of `reset`, and each agent's `info["rolls"]` has their latest outcomes.
    """

    def __init__(self, game: Game, difficulty: float | None, render_mode: str | None) -> None:
        super().__init__(game, difficulty, render_mode)
        self.metadata = {
            "name": f"pencilzero_{game.name}_v{game.rules.version}",
            "render_modes": RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(game.seats)]
        count = len(game.actions)
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._planes_space(), action_mask=spaces.Box(0, 1, (count,), np.int8)
            )
            for agent in self.possible_agents
        }
        self._rng = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = generator_of(seed)
        self._begin(self._rng)
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._settle()

    def observe(self, agent: str) -> dict[str, Any]:
        """Return the planes as the seat to move sees them, and a mask that is empty for others."""
        is_mover = agent == self.possible_agents[self.position.to_move]
        mask = self.position.legal_mask() & is_mover
        return {"observation": self._planes(), "action_mask": mask.astype(np.int8)}

    def step(self, action: Any) -> None:
        if self.position.is_over:
            self._was_dead_step(action)
        else:
            self._reach(self.position.play(self._move(action)), self._rng)
            self._settle()

    def close(self) -> None:
        """It holds nothing to release."""

    def _settle(self) -> None:
        position = self.position
        returns = position.returns if position.is_over else [0.0] * self.game.seats
        self.rewards = dict(zip(self.agents, returns))
        self.terminations = dict.fromkeys(self.agents, position.is_over)
        self.infos = {agent: self._dice_info() for agent in self.agents}
        self.agent_selection = self.agents[position.to_move]
        self._accumulate_rewards()
