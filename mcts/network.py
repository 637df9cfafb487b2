"""Evaluate leaves with a network that is called from Python, a batch at a time."""

import time
from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from pencilzero.base.errors import UserError, wrong_type
from pencilzero.envs.core.game import Game
from pencilzero.mcts.batch import absorb, gather
from pencilzero.mcts.search import Evaluator, Search
from pencilzero.mcts.simulation import Floats

Outputs = tuple[Floats, Floats]
"""The [batch, actions] logits, and the [batch, seats] values counted from the mover."""


class NetworkEvaluator(Evaluator):
    """A network as a function from a batch of observations to `Outputs`. Threads may share one."""

    is_batched = True

    @abstractmethod
    def __call__(self, observations: Floats) -> Outputs: ...

    def simulate(self, search: Search) -> None:
        game, batch = search.game, search.batch
        parts = search.forest, search.options, search.cache, batch
        if size := gather(game.engine, *parts, search.active):
            began = time.perf_counter()
            outputs = self(batch.observations[:size].reshape(size, *game.encoding.shape))
            search.network_seconds += time.perf_counter() - began
            search.evaluations += size
            absorb(*parts, *_checked(outputs, game, size))


class FunctionEvaluator(NetworkEvaluator):
    """Makes an evaluator of any function from observations to `Outputs`."""

    def __init__(self, function: Callable[[Floats], Outputs]) -> None:
        self._function = function

    def __call__(self, observations: Floats) -> Outputs:
        return self._function(observations)


def _checked(outputs: Any, game: Game, rows: int) -> Outputs:
    """Refuse arrays of the wrong shapes, which the kernel would read out of bounds."""
    try:
        logits, values = (np.require(part, np.float32, ["C", "A", "W", "E"]) for part in outputs)
    except (TypeError, ValueError):
        raise wrong_type("a network's answer", "two arrays: logits and values", outputs) from None
    wanted = (rows, len(game.actions)), (rows, game.seats)
    if (logits.shape, values.shape) != wanted:
        raise UserError(
            f"the network gives logits of shape {logits.shape} and values of shape {values.shape}; "
            f"{rows} positions of {game.name} need {wanted[0]} and {wanted[1]}"
        )
    return logits, values
