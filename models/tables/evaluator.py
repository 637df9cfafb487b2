"""A table network's weights, wired to one board and ready to evaluate. It needs no torch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import Planes
from pencilzero.models.tables.forward import Activations, Floats, forward, new_activations
from pencilzero.models.tables.weights import Weights, packed, require_fit
from pencilzero.models.tables.wiring import Wiring, wiring_of


class TableNetwork:
    """A copy of the weights that it is given. Threads may share one."""

    def __init__(self, wiring: Wiring, arrays: Mapping[str, np.ndarray]) -> None:
        self.wiring, (_, self.weights) = wiring, packed(arrays)

    def __call__(self, observations: Floats) -> tuple[Floats, Floats]:
        """As any evaluator. A search does not call this, but runs `evaluate` in its own kernel."""
        found, rows = new_activations(self.wiring, self.weights), len(observations)
        planes = np.array(observations, np.float32).reshape(rows, len(self.weights.planes), -1)
        logits, values = (np.empty((rows, len(x)), np.float32) for x in (found.logits, found.wins))
        _evaluate_all(self.wiring, self.weights, planes, found, logits, values)
        return logits, values

    def __reduce__(self) -> tuple[Any, ...]:
        return TableNetwork, (self.wiring, self.weights._asdict())


def checked_network(game: Game, arrays: Mapping[str, np.ndarray]) -> TableNetwork:
    """For weights that come from a file or from the user."""
    require_fit(game, arrays)
    return TableNetwork(wiring_of(game), arrays)


@lean
def evaluate(wiring: Wiring, weights: Weights, planes: Planes, found: Activations) -> None:
    """`forward`, with `found.wins` turned into returns as `Predictor` does."""
    forward(wiring, weights, planes, found)
    wins, seats = found.wins, len(found.wins)
    to_shares(wins)
    for seat in range(seats):
        wins[seat] = 2 * wins[0] - 1 if seats == 1 else (seats * wins[seat] - 1) / (seats - 1)


@lean
def to_shares(wins: Floats) -> None:
    """From logits to each seat's share of the win, in place. A puzzle's one seat plays zero."""
    highest = np.float32(0) if len(wins) == 1 else wins[0]
    for seat in range(len(wins)):
        highest = max(highest, wins[seat])
    total = np.exp(-highest) if len(wins) == 1 else np.float32(0)
    for seat in range(len(wins)):
        wins[seat] = np.exp(wins[seat] - highest)
        total += wins[seat]
    for seat in range(len(wins)):
        wins[seat] /= total


@kernel
def _evaluate_all(
    wiring: Wiring,
    weights: Weights,
    planes: Floats,
    found: Activations,
    logits: Floats,
    values: Floats,
) -> None:
    for index in range(len(planes)):
        evaluate(wiring, weights, planes[index], found)
        for action in range(len(found.logits)):
            logits[index, action] = found.logits[action]
        for seat in range(len(found.wins)):
            values[index, seat] = found.wins[seat]
