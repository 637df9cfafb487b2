"""Learn a table network in compiled code, one position at a time, which keeps it in the cache."""

import math

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.game import Game
from pencilzero.models.checkpoint import Arrays
from pencilzero.models.tables.backward import Slopes, backward, new_slopes
from pencilzero.models.tables.evaluator import TableNetwork, to_shares
from pencilzero.models.tables.forward import (
    Activations,
    Floats,
    forward,
    new_activations,
    orientation,
)
from pencilzero.models.tables.weights import MATRICES, Weights, packed, shapes_of, zero_weights
from pencilzero.models.tables.wiring import Wiring, wiring_of
from pencilzero.training.learning.learner import Learner, Losses, Sample
from pencilzero.training.learning.table_optimiser import TableOptimiser
from pencilzero.training.settings import Learning
from pencilzero.training.targets import Examples

_LEAST_SHARE = 1e-30


class TableLearner(Learner):
    backend = "compiled"

    def __init__(self, game: Game, weights: Arrays, settings: Learning, steps: int = 0) -> None:
        super().__init__(settings, steps)
        shapes = shapes_of(game, len(weights["taps"]))
        self._rows, self._weights = packed(weights)
        self._average_rows, self._average = packed(weights)
        self._gradient_rows, self.gradient = zero_weights(shapes)
        _, self._transposed = zero_weights(shapes)
        self._optimiser = TableOptimiser(shapes, settings.weight_decay)
        self.move_to(game)

    def warm_up(self, sample: Sample) -> None:
        TableLearner(self._game, self._weights._asdict(), self._settings).step(
            self._game, sample(), 0.0
        )

    def network(self, game: Game, sample: Sample) -> TableNetwork:
        return TableNetwork(self._parts_for(game)[0], self._average._asdict())

    def checkpoint(self, game: Game) -> tuple[bytes, Arrays]:
        return b"", self._average._asdict()

    def move_to(self, game: Game) -> None:
        self._game = game
        self._parts: dict[Game, tuple[Wiring, Activations, Slopes]] = {}

    def arrays(self) -> dict[str, Arrays]:
        return {
            "network": self._weights._asdict(),
            "average": self._average._asdict(),
            "optimiser": self._optimiser.arrays(),
        }

    def restore(self, arrays: dict[str, Arrays]) -> None:
        self._rows[:], _ = packed(arrays["network"])
        self._average_rows[:], _ = packed(arrays["average"])
        self._optimiser.restore(arrays["optimiser"])

    def _parts_for(self, game: Game) -> tuple[Wiring, Activations, Slopes]:
        if game not in self._parts:
            found = new_activations(wiring := wiring_of(game), self._weights)
            self._parts[game] = wiring, found, new_slopes(found)
        return self._parts[game]

    def _find_gradient(self, game: Game, examples: Examples) -> Losses:
        for name in MATRICES:
            getattr(self._transposed, name)[:] = getattr(self._weights, name).mT
        planes = examples.observations.reshape(*examples.observations.shape[:2], -1)
        wiring, found, slopes = self._parts_for(game)
        parts = wiring, self._weights, self._transposed, found, slopes
        return Losses(*_add_gradient(*parts, examples._replace(observations=planes), self.gradient))

    def _gradient_norm(self) -> float:
        return math.sqrt(np.square(self._gradient_rows).sum())

    def _update(self, rate: float, share_of_average: float) -> None:
        self._optimiser.step(
            self._rows, self._gradient_rows, rate, self._average_rows, share_of_average
        )


@kernel
def _add_gradient(
    wiring: Wiring,
    weights: Weights,
    transposed: Weights,
    found: Activations,
    slopes: Slopes,
    examples: Examples,
    gradient: Weights,
) -> tuple[float, float]:
    """Add the gradient of the mean loss, and return its two parts."""
    return _add_each(wiring, weights, transposed, found, slopes, examples, gradient)


@lean
def _add_each(
    wiring: Wiring,
    weights: Weights,
    transposed: Weights,
    found: Activations,
    slopes: Slopes,
    examples: Examples,
    gradient: Weights,
) -> tuple[float, float]:
    policy, value, share = 0.0, 0.0, np.float32(1 / len(examples.legal))
    for row in range(len(examples.legal)):
        planes, legal = examples.observations[row], examples.legal[row]
        forward(wiring, weights, planes, found)
        policy += _policy_loss(found.logits, legal, examples.policies[row], share, slopes.logits)
        value += _value_loss(found.wins, examples.values[row], share, slopes.wins)
        backward(wiring, weights, transposed, orientation(wiring, planes), found, slopes, gradient)
    return policy / len(examples.legal), value / len(examples.legal)


@lean
def _policy_loss(
    logits: Floats, legal: NDArray[np.bool_], target: Floats, share: np.float32, slopes: Floats
) -> float:
    highest, total, mass, expected = np.float32(-np.inf), np.float32(0), np.float32(0), 0.0
    for action in range(len(logits)):
        highest = max(highest, logits[action]) if legal[action] else highest
    for action in range(len(logits)):
        slopes[action] = np.exp(logits[action] - highest) if legal[action] else 0
        total += slopes[action]
        mass += target[action]
        expected += target[action] * (logits[action] - highest)
    for action in range(len(logits)):
        slopes[action] = share * (slopes[action] * mass / total - target[action])
    return float(mass * math.log(total) - expected)


@lean
def _value_loss(wins: Floats, returns: Floats, share: np.float32, slopes: Floats) -> float:
    seats, loss = len(wins), 0.0
    to_shares(wins)
    for seat in range(seats):
        wanted = (returns[0] + 1) / 2 if seats == 1 else (returns[seat] * (seats - 1) + 1) / seats
        slopes[seat] = share * (wins[seat] - wanted)
        loss -= wanted * math.log(wins[seat] + _LEAST_SHARE)
        if seats == 1:
            loss -= (1 - wanted) * math.log(1 - wins[0] + _LEAST_SHARE)
    return loss
