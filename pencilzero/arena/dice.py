"""The dice of a game that is played out, in a tournament, in the terminal or on the page."""

import functools
import random
import statistics
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE

_SAMPLED_GAMES = 9


class Dice(NamedTuple):
    """A seeded series of rolls, which does not depend on the moves that are made between them.

    Each roll turns one uniform number into an outcome. So two games with the same dice get the
    same first roll, second roll and so on, wherever the odds are the same in both.
    """

    seed: int
    seen: tuple[str, ...] = ()
    """Rolls that a player has seen, perhaps before an undo. They fall again wherever they can."""

    def roll(self, state: State, earlier_rolls: int) -> str:
        """Return the outcome where dice are next, after so many rolls in this game."""
        for seen in self.seen[earlier_rolls : earlier_rolls + 1]:
            if seen in state.legal_moves():
                return seen
        return state.roll(random.Random(f"{self.seed} {earlier_rolls}").random())


@functools.lru_cache(maxsize=64)
def dice_vary(game: Game, ways: int) -> bool:
    """Return whether the dice alone make a typical game one of so many, with no random moves."""
    rng = np.random.default_rng(0)

    def is_rare() -> bool:
        state, probability = game.initial(), 1.0
        while not state.is_over and probability > 1 / ways:
            move = state.random_move(rng)
            probability *= state.chances()[move] if state.to_move == CHANCE else 1
            state = state.play(move)
        return probability <= 1 / ways

    return game.has_chance and statistics.mode(is_rare() for _ in range(_SAMPLED_GAMES))
