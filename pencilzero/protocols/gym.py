"""A puzzle as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, generator_of
from pencilzero.protocols.episodes import RENDER_MODES, Episodes

Planes = NDArray[np.float32]


class PuzzleEnv(Episodes, gymnasium.Env[Planes, np.int64]):
    """A puzzle whose reward comes at the end. An action is an index into `game.actions`.

    Gymnasium lets an agent try any action, so an illegal one ends the episode, with the worst
    reward and the reason in `info["illegal"]`. Dice are rolled from the seed of `reset`, and
    `info["rolls"]` has their latest outcomes. If the first ones end the game, any action collects
    its reward.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}

    def __init__(self, game: Game, difficulty: float | None, render_mode: str | None) -> None:
        if game.seats != 1:
            raise UserError(f"{game.name} has {game.seats} seats and is no puzzle; use aec_env")
        super().__init__(game, difficulty, render_mode)
        self.observation_space = self._planes_space()
        self.action_space = gymnasium.spaces.Discrete(len(game.actions))
        self._is_decided_by_dice = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Planes, dict[str, Any]]:
        generator_of(seed)  # It refuses a bad seed more clearly than Gymnasium does.
        super().reset(seed=seed)
        self._begin(self.np_random)
        self._is_decided_by_dice = self.position.is_over
        return self._planes(), self._info()

    def step(self, action: np.int64) -> tuple[Planes, float, bool, bool, dict[str, Any]]:
        move = self._move(action)
        try:
            after = self.position if self._is_decided_by_dice else self.position.play(move)
        except UserError as error:
            if self.position.legal_mask()[action]:  # The game is at fault: it outlasts its limit.
                raise
            return self._planes(), -1.0, True, False, self._info(illegal=str(error))
        self._reach(after, self.np_random)
        is_over, self._is_decided_by_dice = self.position.is_over, False
        reward = self.position.returns[0] if is_over else 0.0
        return self._planes(), reward, is_over, False, self._info()

    def action_masks(self) -> NDArray[np.bool_]:
        """Return the mask of legal actions. Maskable policies look for a method of this name."""
        return self.position.legal_mask()

    def _info(self, **more: str) -> dict[str, Any]:
        return {"action_mask": self.action_masks().astype(np.int8), **self._dice_info(), **more}
