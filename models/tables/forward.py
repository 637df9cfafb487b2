"""The compiled forward pass of a table network, one position at a time. It mirrors `module`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import lean
from pencilzero.envs.core.layout import Planes
from pencilzero.models.tables.rows import Row, Rows, filled, larger, new_rows, put, row, total
from pencilzero.models.tables.weights import FOCUS, LEAK, MEAN, PEAK, POOLS, Weights
from pencilzero.models.tables.wiring import (
    NO_PLANE,
    OUTSIDE,
    PATTERN_ROWS,
    SYMBOLS,
    Indices,
    Wiring,
)

Floats = NDArray[np.float32]


class Activations(NamedTuple):
    """What one pass computes, all of which the backward pass needs. One thread owns them."""

    inputs: Floats  # [planes, cells]
    symbols: NDArray[np.uint16]  # by square of the framed grid
    looked_up: NDArray[np.uint16]  # [patterns, squares]: the row that each pattern selects
    focus: Floats  # [cells + 1]
    stream: Rows  # [layers, cells]: the residual stream that each layer reads
    means: Rows  # [layers]: its mean
    hidden: Rows  # [layers, cells + 1]: off the board, zero; but in the last layer, the summary
    pools: Rows  # [POOLS]
    logits: Floats  # [actions]
    wins: Floats  # [seats]: logits of who wins, counted from the mover


def new_activations(wiring: Wiring, weights: Weights) -> Activations:
    cells, layers = len(wiring.zones), len(weights.mixing)
    squares = int(wiring.squares.max()) + 1
    return Activations(
        np.zeros((len(weights.planes), cells), np.float32),
        np.full(squares + int(wiring.patterns.max()), OUTSIDE, np.uint16),
        np.zeros((len(wiring.patterns), squares), np.uint16),
        np.ones(cells + 1, np.float32),
        new_rows(layers, cells),
        new_rows(layers),
        new_rows(layers, cells + 1),
        new_rows(len(POOLS)),
        np.zeros(int(wiring.spot_actions.max()) + 1, np.float32),
        np.zeros(len(weights.value), np.float32),
    )


@lean
def forward(wiring: Wiring, weights: Weights, planes: Planes, activations: Activations) -> None:
    """Compute the policy's logits and those of who wins, and leave them in `activations`."""
    side, last = orientation(wiring, planes), len(weights.taps)
    _read(wiring, planes, wiring.places[side], activations)
    _look_up(wiring, weights, activations)
    for layer in range(last + 1):
        _mix(weights, layer, activations)
        if layer < last:
            _convolve(wiring, weights, layer, activations)
    _summarise(wiring, weights, activations)
    _score(wiring, weights, wiring.spot_actions[side], activations)


@lean
def orientation(wiring: Wiring, planes: Planes) -> int:
    """Return 1 if the network works on the reflected board, and 0 if not."""
    return int(wiring.reflecting_plane != NO_PLANE and planes[wiring.reflecting_plane, 0] > 0.5)


@lean
def add_product(out: Rows, left: Floats, right: Rows) -> None:
    """Compute `out += left @ right`."""
    for pair in range((len(left) + 1) // 2):
        i, j = _pair(pair, len(left))
        first, second = _two_products(left, i, j, right, row(out, i), row(out, j))
        put(out, i, first)
        put(out, j, second)


@lean
def _activate(sums: Row) -> Row:
    return larger(sums, LEAK * sums)


@lean
def _pair(number: int, rows: int) -> tuple[np.uint64, np.uint64]:
    return np.uint64(2 * number), np.uint64(min(2 * number + 1, rows - 1))


@lean
def _two_products(
    left: Floats, i: np.uint64, j: np.uint64, right: Rows, first: Row, second: Row
) -> tuple[Row, Row]:
    """Add rows i and j of `left @ right` to two rows. One alone would leave multipliers idle."""
    for k in range(left.shape[1]):
        factor = row(right, k)
        first += left[i, k] * factor
        second += left[j, k] * factor
    return first, second


@lean
def times(vector: Floats, matrix: Rows) -> Row:
    """Return `vector @ matrix`."""
    even = odd = filled(0)
    for pair in range(len(matrix) // 2):
        even += vector[2 * pair] * row(matrix, 2 * pair)
        odd += vector[2 * pair + 1] * row(matrix, 2 * pair + 1)
    return even + odd


@lean
def sum_of(rows: Rows, count: int) -> Row:
    result = filled(0)
    for index in range(count):
        result += row(rows, index)
    return result


@lean
def focus_total(activations: Activations) -> np.float32:
    result = np.float32(0)
    for cell in range(len(activations.focus) - 1):
        result += activations.focus[cell]
    return max(result, np.float32(1))


@lean
def _read(wiring: Wiring, planes: Planes, places: Indices, activations: Activations) -> None:
    for plane in range(len(planes)):
        source, target = planes[plane], activations.inputs[plane]
        for cell in range(len(places)):
            target[cell] = source[places[cell]]
    first, second = activations.inputs[0], activations.inputs[min(1, len(planes) - 1)]
    for cell in range(len(places)):
        activations.symbols[wiring.frame + wiring.squares[cell]] = (first[cell] > 0.5) + 2 * (
            second[cell] > 0.5
        )
    if wiring.focus_plane != NO_PLANE:
        for cell in range(len(places)):
            activations.focus[cell] = activations.inputs[wiring.focus_plane, cell]


@lean
def _look_up(wiring: Wiring, weights: Weights, activations: Activations) -> None:
    stream, symbols = activations.stream[0], activations.symbols
    for pattern in range(len(wiring.patterns)):  # The compiler takes many squares at a time here.
        steps, rows = wiring.patterns[pattern], activations.looked_up[pattern]
        a, b, c, d = (
            symbols[steps[0] :],
            symbols[steps[1] :],
            symbols[steps[2] :],
            symbols[steps[3] :],
        )
        for square in range(len(rows)):
            code = ((a[square] * SYMBOLS + b[square]) * SYMBOLS + c[square]) * SYMBOLS + d[square]
            rows[square] = pattern * PATTERN_ROWS + code
    for cell in range(len(stream)):
        features = row(weights.zones, wiring.zones[cell])
        for pattern in range(len(wiring.patterns)):
            features += row(weights.patterns, activations.looked_up[pattern, wiring.squares[cell]])
        put(stream, cell, features)
    add_product(stream, activations.inputs.T, weights.planes)
    put(activations.means, 0, sum_of(stream, len(stream)) * (1 / len(stream)))


@lean
def _mix(weights: Weights, layer: int, activations: Activations) -> None:
    stream, hidden = activations.stream[layer], activations.hidden[layer]
    shared = row(weights.biases, layer) + times(activations.means[layer], weights.broadcast[layer])
    for pair in range((len(stream) + 1) // 2):
        i, j = _pair(pair, len(stream))
        first, second = _two_products(stream, i, j, weights.mixing[layer], shared, shared)
        put(hidden, i, _activate(first))
        put(hidden, j, _activate(second))


@lean
def _convolve(wiring: Wiring, weights: Weights, layer: int, activations: Activations) -> None:
    stream, following, hidden = (
        activations.stream[layer],
        activations.stream[layer + 1],
        activations.hidden[layer],
    )
    summed = filled(0)
    for cell in range(len(stream)):
        features = row(stream, cell) + convolve_at(
            hidden, wiring.neighbours[cell], weights.taps[layer]
        )
        put(following, cell, features)
        summed += features
    put(activations.means, layer + 1, summed * (1 / len(stream)))


@lean
def convolve_at(hidden: Rows, neighbours: Indices, taps: Rows) -> Row:
    """Return the depth-wise convolution at the cell that has these neighbours."""
    result = filled(0)
    for tap in range(len(neighbours)):
        result += row(taps, tap) * row(hidden, neighbours[tap])
    return result


@lean
def _summarise(wiring: Wiring, weights: Weights, activations: Activations) -> None:
    last, cells = len(weights.taps), len(wiring.zones)
    hidden = activations.hidden[last]
    peak, focused = row(hidden, 0), filled(0)
    for cell in range(cells):
        peak = larger(peak, row(hidden, cell))
        focused += activations.focus[cell] * row(hidden, cell)
    put(activations.pools, MEAN, sum_of(hidden, cells) * (1 / cells))
    put(activations.pools, PEAK, peak)
    put(activations.pools, FOCUS, focused * (1 / focus_total(activations)))
    summary = row(weights.biases, last + 1)
    for pool in range(len(activations.pools)):
        summary += times(activations.pools[pool], weights.summary[pool])
    put(hidden, cells, _activate(summary))


@lean
def _score(wiring: Wiring, weights: Weights, actions: Indices, activations: Activations) -> None:
    hidden = activations.hidden[len(weights.taps)]
    for action in range(len(activations.logits)):
        activations.logits[action] = 0
    for spot in range(len(actions)):
        cell = wiring.spot_cells[spot]
        if activations.focus[cell] != 0:
            score = total(row(hidden, cell) * row(weights.policy, wiring.spot_layers[spot]))
            activations.logits[actions[spot]] += activations.focus[cell] * score
    for seat in range(len(activations.wins)):
        activations.wins[seat] = total(row(hidden, len(hidden) - 1) * row(weights.value, seat))
