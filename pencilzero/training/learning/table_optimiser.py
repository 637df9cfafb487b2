"""The optimiser of a table network, compiled: Muon for its matrices, and Adam for the rest.

Most rows of the pattern tables are not met in a batch. Those are left alone, moments and all.
"""

import math

import numpy as np

from pencilzero.base.compiler import kernel, lean
from pencilzero.models.family import Arrays
from pencilzero.models.tables.forward import add_product
from pencilzero.models.tables.rows import WIDTH, Rows, filled, new_rows, over_root, put, row, total
from pencilzero.models.tables.weights import MATRICES, Shapes, zero_weights
from pencilzero.training.learning.learner import ADAM_BETAS, ADAM_SHARE, MOMENTUM, NEWTON_SCHULZ

_TINY = 1e-18
"""Keeps moments from becoming denormal numbers, which are slow, and divisors above zero."""


class TableOptimiser:
    def __init__(self, shapes: Shapes, weight_decay: float) -> None:
        (means, _), (squares, _) = zero_weights(shapes), zero_weights(shapes)
        self._state: Arrays = {
            "means": means,
            "squares": squares,
            "steps": np.zeros(len(means), np.int32),
        }
        self._matrices = sum(shapes[name][0] for name in MATRICES)
        self._weight_decay, self._scratch = weight_decay, new_rows(4, WIDTH)

    def step(self, rows: Rows, gradient: Rows, rate: float, average: Rows, share: float) -> float:
        """Update the rows and their running average. Return the gradient's norm, and clear it."""
        means, squares, steps = self._state.values()
        dense = self._matrices * WIDTH
        matrices, gradients, momenta = (
            part[:dense].reshape(-1, WIDTH, WIDTH) for part in (rows, gradient, means)
        )
        squared = _muon(matrices, gradients, momenta, rate, self._weight_decay, self._scratch)
        squared += _adam(rows, gradient, means, squares, steps, dense, rate * ADAM_SHARE)
        _follow(average, rows, share)
        return math.sqrt(squared)

    def arrays(self) -> Arrays:
        return self._state

    def restore(self, arrays: Arrays) -> None:
        for name, array in self._state.items():
            array[:] = arrays[name]


@kernel
def _muon(
    matrices: Rows, gradients: Rows, momenta: Rows, rate: float, decay: float, scratch: Rows
) -> float:
    """Step each matrix, and return the squared norm of their gradients."""
    update, squared = scratch[0], 0.0
    for index in range(len(matrices)):
        matrix, gradient, momentum = matrices[index], gradients[index], momenta[index]
        for i in range(WIDTH):
            squared += total(row(gradient, i) * row(gradient, i))
            grad = (1 - MOMENTUM) * row(gradient, i) + _TINY
            put(momentum, i, MOMENTUM * row(momentum, i) + grad)
            put(update, i, MOMENTUM * row(momentum, i) + grad)
            put(gradient, i, filled(0))
        _orthogonalise(update, scratch[1], scratch[2], scratch[3])
        for i in range(WIDTH):
            put(matrix, i, (1 - rate * decay) * row(matrix, i) - rate * row(update, i))
    return squared


@lean
def _orthogonalise(x: Rows, before: Rows, gram: Rows, polynomial: Rows) -> None:
    """Push the singular values of `x` towards one. The other three are scratch."""
    squares = 0.0
    for i in range(WIDTH):
        squares += total(row(x, i) * row(x, i))
    for i in range(WIDTH):
        put(x, i, row(x, i) * (1 / (math.sqrt(squares) + 1e-12)))
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(5):
        for i in range(WIDTH):
            put(gram, i, filled(0))
        add_product(gram, x.T, x)
        for i in range(WIDTH):
            put(polynomial, i, cubic / quintic * row(gram, i))
            put(before, i, quintic * row(x, i))
            put(x, i, linear * row(x, i))
        add_product(polynomial, gram, gram)
        add_product(x, before, polynomial)


@kernel
def _adam(
    rows: Rows,
    gradient: Rows,
    means: Rows,
    squares: Rows,
    steps: np.ndarray,
    start: int,
    rate: float,
) -> float:
    """Step the rows from `start` on, and return the squared norm of their gradient."""
    first, second = ADAM_BETAS
    squared = 0.0
    for i in range(start, len(rows)):
        grad = row(gradient, i)
        own = total(grad * grad)
        if own == 0:
            continue
        squared += own
        steps[i] += 1
        put(means, i, first * row(means, i) + (1 - first) * grad + _TINY)
        put(squares, i, second * row(squares, i) + (1 - second) * grad * grad + _TINY)
        unbiased = rate * math.sqrt(1 - second ** steps[i]) / (1 - first ** steps[i])
        put(rows, i, row(rows, i) - unbiased * over_root(row(means, i), row(squares, i)))
        put(gradient, i, filled(0))
    return squared


@kernel
def _follow(average: Rows, rows: Rows, share: float) -> None:
    for i in range(len(rows)):
        put(average, i, row(average, i) + share * (row(rows, i) - row(average, i)))
