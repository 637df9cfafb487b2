"""What the PettingZoo and Gymnasium environments share."""

import numbers
import operator
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from pencilzero.base.errors import UserError, unknown, wrong_type
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.reports.board_text import board_text, plain_console

RENDER_MODES = ["ansi", "human"]


class Episodes:
    """A game that is played again and again. `position` is its current `State`.

    It rolls the dice itself, so a seat is to move until the game is over. `rolls` has the outcomes
    since the last action.
    """

    def __init__(self, game: Game, difficulty: float | None, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise unknown("render_mode", str(render_mode), RENDER_MODES)
        if not isinstance(difficulty, numbers.Real | None):
            raise wrong_type("difficulty", "a number from 0 to 1", difficulty)
        if difficulty is not None and not game.has_random_starts:
            raise UserError(f"difficulty is for puzzles; {game.name} has only one start")
        self.game, self.render_mode = game, render_mode
        self._difficulty = difficulty
        self.position: State = game.initial()
        self.rolls: list[str] = []

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        text = board_text(self.position)
        if self.rolls:
            text.append(f"\nRolled: {' '.join(self.rolls)}.")
        return text.plain if self.render_mode == "ansi" else plain_console().print(text)

    def _planes(self) -> NDArray[np.float32]:
        """Return the observation, or zeros once the game is over and has none."""
        if self.position.is_over:
            return np.zeros(self.game.encoding.shape, np.float32)
        return self.position.observation()

    def _planes_space(self) -> spaces.Space[Any]:
        largest = float(np.finfo(np.float32).max)  # games promise no range, only finite numbers
        return spaces.Box(-largest, largest, self.game.encoding.shape, np.float32)

    def _begin(self, rng: np.random.Generator) -> None:
        game, difficulty = self.game, self._difficulty
        self._reach(game.initial() if difficulty is None else game.generate(rng, difficulty), rng)

    def _dice_info(self) -> dict[str, Any]:
        return {"rolls": list(self.rolls)} if self.game.has_chance else {}

    def _move(self, action: Any) -> str:
        try:
            number = operator.index(action)
        except TypeError:
            raise wrong_type("an action", "an index into env.game.actions", action) from None
        if not 0 <= number < len(self.game.actions):
            raise UserError(f"an action is from 0 to {len(self.game.actions) - 1}, not {action}")
        return self.position.name_of(number)

    def _reach(self, position: State, rng: np.random.Generator) -> None:
        self.rolls = []
        while position.to_move == CHANCE:
            self.rolls.append(position.roll(rng))
            position = position.play(self.rolls[-1])
        self.position = position
        if self.render_mode == "human":
            self.render()
