"""The agent `py:module.Class`: a class of the user's, with `choose(state)`."""

import inspect

import numpy as np

from pencilzero.agents.base import Analysis, ForfeitError, SerialAgent
from pencilzero.base.errors import UserError
from pencilzero.base.user_code import import_named
from pencilzero.envs.core.game import Game, State


class PythonAgent(SerialAgent):
    """An agent that asks an object of the user's class. An illegal move forfeits the game."""

    timed = True
    """The user's object may remember its game, so it plays one at a time."""

    def __init__(self, game: Game, seed: int, name: str) -> None:
        super().__init__(game, seed)
        self._name, offered = f"py:{name}", {"game": game, "seed": seed}
        try:
            make = import_named(name)
            wanted = inspect.signature(make).parameters
            self._player = make(**{key: offered[key] for key in offered if key in wanted})
        except Exception as error:  # The user's code may raise anything.
            cause = " ".join(str(error).split())
            raise UserError(f"{self._name}: {type(error).__name__}: {cause}") from error
        if not callable(getattr(self._player, "choose", None)):
            raise UserError(f"{self._name} has no method choose(state)")
        self.gives_moves_only = not hasattr(self._player, "analyze")

    def close(self) -> None:
        if hasattr(self._player, "close"):
            self._player.close()

    def _move(self, state: State, rng: np.random.Generator) -> str:
        move = self._player.choose(state)
        try:
            state.play(move)
        except UserError as error:
            raise ForfeitError(f"{self._name}: {error}") from None
        return str(move)

    def _analyze(self, state: State) -> Analysis:
        return super()._analyze(state) if self.gives_moves_only else self._player.analyze(state)
