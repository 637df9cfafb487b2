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
    """`class AnyNim(AnyInstance, Nim)` is what `instances=random` makes of Nim.

    Its other options only set how large an instance may be. Its actions keep the order that they
    have in each smaller game, which is how moves are translated.
    """

    instances: str = option(RANDOM, "a fresh one for each game", changes="rules", choices=CHOICES)

    @abstractmethod
    def generate(self, rng: np.random.Generator, difficulty: float) -> Ints:
        """A random start. Difficulty is for puzzles, and changes nothing here."""

    def board_plan(self) -> None:
        """Its board changes from game to game."""

    @abstractmethod
    def reach(self) -> str:
        """The instances that it holds, in words."""

    @abstractmethod
    def holds(self, rules: Any) -> bool:
        """Whether it has room for this other form of its game."""

    @abstractmethod
    def embed(self, rules: Any, state: Ints) -> Ints:
        """The same position, from a form of the game that it holds."""


def padded(state: Table, size: int, filler: int = 0) -> Any:
    return np.pad(state, (0, size - len(state)), constant_values=filler)
