"""Search and the solver take a move to have one result, so chance would make them wrong."""

import itertools
import random

import numpy as np

from pencilzero.envs.checking.diagnosis import quote
from pencilzero.envs.checking.playouts import Broken, Visit
from pencilzero.envs.checking.references import references
from pencilzero.envs.checking.refusals import DETERMINISM
from pencilzero.envs.core.game import Game, State

_CHANCE = {id(f) for module in (np.random, random) for f in vars(module).values() if callable(f)}


def deterministic(game: Game, visits: list[Visit]) -> None:
    """The rules are deterministic: a move always has the same result."""
    hooks = game.rules.hooks
    drawn = [use for use in references([hooks.legal, hooks.apply]) if id(use.value) in _CHANCE]
    # A hook that seeds the generator from its state may well be deterministic.
    if drawn and not any(use.value in (np.random.seed, random.seed) for use in drawn):
        raise Broken(f"{quote(drawn[0].place)}: this draws a random number, but {DETERMINISM}")
    for before, after in itertools.pairwise(visits):
        if after.moves:
            again = State(game, before.state.array, before.action)
            if again != after.state or again.legal_moves() != after.state.legal_moves():
                raise Broken(f"apply or legal gives two results {before.with_move}: {DETERMINISM}")
