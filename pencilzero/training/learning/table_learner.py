"""Learn a table network in compiled code, one position at a time, which keeps it in the cache."""

import math

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.game import Game
from pencilzero.models.family import Arrays
from pencilzero.models.tables.backward import (
    ActivationGradients,
    backward,
    new_activation_gradients,
)
from pencilzero.models.tables.evaluator import TableEvaluator, to_shares
from pencilzero.models.tables.forward import (
    Activations,
    Floats,
    forward,
    new_activations,
    orientation,
)
from pencilzero.models.tables.weights import MATRICES, Weights, packed, shapes_of, zero_weights
from pencilzero.models.tables.wiring import Wiring, wiring_of
from pencilzero.training.learning.learner import Learner, LearnerState, Losses, Sample
from pencilzero.training.learning.table_optimiser import TableOptimiser
from pencilzero.training.plan import LearningPlan
from pencilzero.training.targets import Examples

_LEAST_SHARE = 1e-30


class TableLearner(Learner):
    backend = "compiled"

    def __init__(self, game: Game, state: LearnerState, plan: LearningPlan, steps: int = 0) -> None:
        super().__init__(plan, steps)
        shapes = shapes_of(game, len(state["network"]["taps"]))
        self._rows, self._weights = packed(state["network"])
        self._average_rows, self._average = packed(state["average"])
        self._gradient_rows, self.gradient = zero_weights(shapes)
        _, self._transposed = zero_weights(shapes)
        self._optimiser = TableOptimiser(shapes, plan.weight_decay)
        if "optimiser" in state:
            self._optimiser.restore(state["optimiser"])
        self.move_to(game)

    def warm_up(self, sample: Sample) -> None:
        TableLearner(self._game, self.state(), self._learning).step(self._game, sample(), 0.0)

    def evaluator(self, game: Game, sample: Sample) -> TableEvaluator:
        return TableEvaluator(self._parts_for(game)[0], self._average._asdict())

    def weights_and_graph(self, game: Game) -> tuple[Arrays, bytes]:
        return self._average._asdict(), b""

    def move_to(self, game: Game) -> None:
        self._game = game
        self._parts: dict[Game, tuple[Wiring, Activations, ActivationGradients]] = {}

    def state(self) -> LearnerState:
        return {
            "network": self._weights._asdict(),
            "average": self._average._asdict(),
            "optimiser": self._optimiser.arrays(),
        }

    def _parts_for(self, game: Game) -> tuple[Wiring, Activations, ActivationGradients]:
        if game not in self._parts:
            activations = new_activations(wiring := wiring_of(game), self._weights)
            self._parts[game] = wiring, activations, new_activation_gradients(activations)
        return self._parts[game]

    def _find_gradient(self, game: Game, examples: Examples) -> Losses:
        for name in MATRICES:
            getattr(self._transposed, name)[:] = getattr(self._weights, name).mT
        planes = examples.observations.reshape(*examples.observations.shape[:2], -1)
        wiring, activations, upstream = self._parts_for(game)
        parts = wiring, self._weights, self._transposed, activations, upstream
        return Losses(*_add_gradient(*parts, examples._replace(observations=planes), self.gradient))

    def _update(self, rate: float, share_of_average: float) -> float:
        return self._optimiser.step(
            self._rows, self._gradient_rows, rate, self._average_rows, share_of_average
        )


@kernel
def _add_gradient(
    wiring: Wiring,
    weights: Weights,
    transposed: Weights,
    activations: Activations,
    upstream: ActivationGradients,
    examples: Examples,
    gradient: Weights,
) -> tuple[float, float]:
    """Add the gradient of the mean loss, and return its two parts."""
    return _add_each(wiring, weights, transposed, activations, upstream, examples, gradient)


@lean
def _add_each(
    wiring: Wiring,
    weights: Weights,
    transposed: Weights,
    activations: Activations,
    upstream: ActivationGradients,
    examples: Examples,
    gradient: Weights,
) -> tuple[float, float]:
    policy, value, share = 0.0, 0.0, np.float32(1 / len(examples.legal))
    for row in range(len(examples.legal)):
        planes, legal = examples.observations[row], examples.legal[row]
        forward(wiring, weights, planes, activations)
        policy += _policy_loss(
            activations.logits, legal, examples.policies[row], share, upstream.logits
        )
        value += _value_loss(activations.wins, examples.values[row], share, upstream.wins)
        backward(
            wiring,
            weights,
            transposed,
            orientation(wiring, planes),
            activations,
            upstream,
            gradient,
        )
    return policy / len(examples.legal), value / len(examples.legal)


@lean
def _policy_loss(
    logits: Floats, legal: NDArray[np.bool_], target: Floats, share: np.float32, upstream: Floats
) -> float:
    highest, total, mass, expected = np.float32(-np.inf), np.float32(0), np.float32(0), 0.0
    for action in range(len(logits)):
        highest = max(highest, logits[action]) if legal[action] else highest
    for action in range(len(logits)):
        upstream[action] = np.exp(logits[action] - highest) if legal[action] else 0
        total += upstream[action]
        mass += target[action]
        expected += target[action] * (logits[action] - highest)
    for action in range(len(logits)):
        upstream[action] = share * (upstream[action] * mass / total - target[action])
    return float(mass * math.log(total) - expected)


@lean
def _value_loss(wins: Floats, returns: Floats, share: np.float32, upstream: Floats) -> float:
    seats, loss = len(wins), 0.0
    to_shares(wins)
    for seat in range(seats):
        wanted = (returns[0] + 1) / 2 if seats == 1 else (returns[seat] * (seats - 1) + 1) / seats
        upstream[seat] = share * (wins[seat] - wanted)
        loss -= wanted * math.log(wins[seat] + _LEAST_SHARE)
        if seats == 1:
            loss -= (1 - wanted) * math.log(1 - wins[0] + _LEAST_SHARE)
    return loss
