"""The gradient of a table network's loss, a position at a time, which keeps it in the cache."""

import math

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.models.tables.backward import ActivationGradients, backward
from pencilzero.models.tables.evaluator import to_shares
from pencilzero.models.tables.forward import Activations, Floats, forward, orientation
from pencilzero.models.tables.weights import Weights
from pencilzero.models.tables.wiring import Wiring
from pencilzero.training.targets import Examples

_LEAST_SHARE = 1e-30

Workspace = tuple[Wiring, Activations, ActivationGradients]
"""A board's index tables, with one thread's room for a forward and a backward pass."""


@kernel
def add_gradient(
    weights: Weights,
    transposed: Weights,
    workspace: Workspace,
    examples: Examples,
    batch_size: int,
    gradient: Weights,
) -> tuple[float, float]:
    """Add these examples' part of a batch's mean gradient, and return their part of its losses."""
    return _add_each(weights, transposed, workspace, examples, batch_size, gradient)


@lean
def _add_each(
    weights: Weights,
    transposed: Weights,
    workspace: Workspace,
    examples: Examples,
    batch_size: int,
    gradient: Weights,
) -> tuple[float, float]:
    wiring, activations, upstream = workspace
    policy, value, share = 0.0, 0.0, np.float32(1 / batch_size)
    for row in range(len(examples.legal)):
        planes, legal, target = (
            examples.observations[row],
            examples.legal[row],
            examples.policies[row],
        )
        forward(wiring, weights, planes, activations)
        policy += _policy_loss(activations.logits, legal, target, share, upstream.logits)
        value += _value_loss(activations.wins, examples.values[row], share, upstream.wins)
        side = orientation(wiring, planes)
        backward(wiring, weights, transposed, side, activations, upstream, gradient)
    return policy / batch_size, value / batch_size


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
