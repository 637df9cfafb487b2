"""The optimiser of a table network, compiled: Muon for its matrices, and Adam for the rest.

Most rows of the pattern tables are not met in a batch. Those are left alone, moments and all.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.models.family import Arrays
from pencilzero.models.tables.forward import add_product
from pencilzero.models.tables.rows import Rows, filled, lanes, new_rows, over_root, put, row, total
from pencilzero.models.tables.weights import MATRICES, Shapes, named_parts, zero_weights
from pencilzero.training.learning.learner import ADAM_BETAS, ADAM_SHARE, MOMENTUM, NEWTON_SCHULZ

_TINY = 1e-18
"""Keeps moments from becoming denormal numbers, which are slow, and divisors above zero."""


class _Tensors(NamedTuple):
    """Each but `steps` has a row for each row of the weights. The matrices come first."""

    weights: Rows
    average: Rows
    transposed: Rows
    means: Rows
    squares: Rows
    steps: NDArray[np.int32]


class TableOptimiser:
    """Updates a network's rows, their running average, and its matrices' transposes, in place."""

    def __init__(self, shapes: Shapes, rows: Rows, average: Rows, weight_decay: float) -> None:
        transposed, self.transposed = zero_weights(shapes)
        """What the backward pass multiplies by. Only its matrices are filled in."""
        for name in MATRICES:
            getattr(self.transposed, name)[:] = getattr(named_parts(rows, shapes), name).mT
        moments = new_rows(*rows.shape), new_rows(*rows.shape), np.zeros(len(rows), np.int32)
        self._tensors = _Tensors(rows, average, transposed, *moments)
        self._matrices, self._decay = sum(shapes[name][0] for name in MATRICES), float(weight_decay)

    def step(
        self,
        gradients: Rows,
        members: NDArray[np.int64],
        rate: float,
        share_of_average: float,
        part: tuple[int, int] = (0, 1),
    ) -> float:
        """Step along the sum of `gradients[members]`, clear them, and return its squared norm.

        `part` is (which, of how many). Parts share no rows, so threads may take one each.
        """
        constants = self._matrices, float(rate), self._decay, share_of_average
        return _step(self._tensors, gradients, members, *constants, *part)

    def arrays(self) -> Arrays:
        return {name: getattr(self._tensors, name) for name in ("means", "squares", "steps")}

    def restore(self, arrays: Arrays) -> None:
        for name, array in arrays.items():
            self.arrays()[name][:] = array


@kernel
def _step(
    tensors: _Tensors,
    gradients: Rows,
    members: NDArray[np.int64],
    matrices: int,
    rate: float,
    decay: float,
    share_of_average: float,
    part: int,
    parts: int,
) -> float:
    gradient, squared, width = gradients[members[0]], 0.0, gradients.shape[-1]
    scratch = np.empty((4, width, width), np.float32)
    # Rows go to the parts a matrix's worth at a time, in turn.
    for block in range(part, -(-len(gradient) // width), parts):
        first, last = block * width, min((block + 1) * width, len(gradient))
        for member in members[1:]:
            _collect(gradient, gradients[member], first, last)
        if block < matrices:
            squared += _muon(tensors, gradient, first, rate, decay, scratch)
        else:
            squared += _adam(tensors, gradient, first, last, rate * ADAM_SHARE)
        _follow(tensors.average, tensors.weights, first, last, share_of_average)
    return squared


@lean
def _collect(gradient: Rows, other: Rows, first: int, last: int) -> None:
    """Move some rows of another shard's gradient into this one."""
    for lane in lanes(gradient):
        for i in range(first, last):
            put(gradient, i, lane, row(gradient, i, lane) + row(other, i, lane))
            put(other, i, lane, filled(0))


@lean
def _follow(average: Rows, weights: Rows, first: int, last: int, share: float) -> None:
    for lane in lanes(average):
        for i in range(first, last):
            mean = row(average, i, lane)
            put(average, i, lane, mean + share * (row(weights, i, lane) - mean))


@lean
def _squared_norm(rows: Rows, first: int, last: int) -> float:
    squares = filled(0)
    for lane in lanes(rows):
        for i in range(first, last):
            squares += row(rows, i, lane) * row(rows, i, lane)
    return total(squares)


@lean
def _scale(out: Rows, factor: float, rows: Rows) -> None:
    for lane in lanes(rows):
        for i in range(len(rows)):
            put(out, i, lane, factor * row(rows, i, lane))


@lean
def _muon(
    tensors: _Tensors, gradient: Rows, first: int, rate: float, decay: float, scratch: Rows
) -> float:
    """Step the matrix that begins at row `first`, and return the squared norm of its gradient."""
    weights, momentum, update = tensors.weights, tensors.means, scratch[0]
    squared = _squared_norm(gradient, first, first + len(update))
    for lane in lanes(weights):
        for i in range(first, first + len(update)):
            grad = (1 - MOMENTUM) * row(gradient, i, lane) + _TINY
            put(momentum, i, lane, MOMENTUM * row(momentum, i, lane) + grad)
            put(update, i - first, lane, MOMENTUM * row(momentum, i, lane) + grad)
            put(gradient, i, lane, filled(0))
    _orthogonalise(update, scratch[1], scratch[2], scratch[3])
    for i in range(len(update)):
        for lane in lanes(weights):
            decayed = (1 - rate * decay) * row(weights, first + i, lane)
            put(weights, first + i, lane, decayed - rate * row(update, i, lane))
        for j in range(len(update)):
            tensors.transposed[first + j, i] = weights[first + i, j]
    return squared


@lean
def _orthogonalise(x: Rows, before: Rows, gram: Rows, polynomial: Rows) -> None:
    """Push the singular values of `x` towards one. The other three are scratch."""
    _scale(x, 1 / (math.sqrt(_squared_norm(x, 0, len(x))) + 1e-12), x)
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(5):
        _scale(gram, 0.0, x)
        add_product(gram, x.T, x)
        _scale(polynomial, cubic / quintic, gram)
        _scale(before, quintic, x)
        _scale(x, linear, x)
        add_product(polynomial, gram, gram)
        add_product(x, before, polynomial)


@lean
def _adam(tensors: _Tensors, gradient: Rows, first: int, last: int, rate: float) -> float:
    """Step these rows, and return the squared norm of their gradient. Each counts its own steps."""
    weights, means, squares, steps = tensors.weights, tensors.means, tensors.squares, tensors.steps
    beta1, beta2 = ADAM_BETAS
    squared = 0.0
    for i in range(first, last):
        own = _squared_norm(gradient, i, i + 1)
        if own == 0:
            continue
        squared += own
        steps[i] += 1
        unbiased = rate * math.sqrt(1 - beta2 ** steps[i]) / (1 - beta1 ** steps[i])
        for lane in lanes(weights):
            grad = row(gradient, i, lane)
            mean = beta1 * row(means, i, lane) + (1 - beta1) * grad + _TINY
            square = beta2 * row(squares, i, lane) + (1 - beta2) * grad * grad + _TINY
            put(means, i, lane, mean)
            put(squares, i, lane, square)
            put(weights, i, lane, row(weights, i, lane) - unbiased * over_root(mean, square))
            put(gradient, i, lane, filled(0))
    return squared
