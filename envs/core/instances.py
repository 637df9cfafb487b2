"""Games whose position holds the instance too, so that one agent can learn any map or start."""

from abc import abstractmethod
from typing import Any

import numpy as np

from pencilzero.envs.core.layout import Ints, Table
from pencilzero.envs.core.options import option
from pencilzero.envs.core.rules import Rules

OPTION = "instances"
RANDOM, FIXED = CHOICES = "random", "fixed"


class AnyInstance(Rules):
    """The form of a game that `instances=random` selects: `class AnyNim(AnyInstance, Nim)`.

    Its other options only set how large an instance may be. Its actions keep the order that they
    have in each smaller game, which is how moves are translated. The registry lists these classes.
    """

    instances: str = option(RANDOM, "a fresh one for each game", changes="rules", choices=CHOICES)

    @abstractmethod
    def generate(self, rng: np.random.Generator, difficulty: float) -> Ints:
        """Return a random start. The difficulty is for puzzles, and changes nothing here."""

    def board_plan(self) -> None:
        """Return no plan, since the board changes from game to game."""

    @abstractmethod
    def reach(self) -> str:
        """Return which instances it has room for, in words, such as "up to 12 dots"."""

    @abstractmethod
    def holds(self, rules: Any) -> bool:
        """Return whether it has room for the instance of these other rules of the same game."""

    @abstractmethod
    def embed(self, rules: Any, state: Ints) -> Ints:
        """Return a state of other rules that it `holds` as the same position of its own."""


def padded(state: Table, size: int, filler: int = 0) -> Any:
    """Return an array lengthened to `size` with `filler`."""
    return np.pad(state, (0, size - len(state)), constant_values=filler)
