"""The compiled forward pass of a table network, one position at a time. It mirrors `module`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import lean
from pencilzero.envs.core.layout import Planes
from pencilzero.models.tables.rows import (
    Row,
    Rows,
    filled,
    lanes,
    larger,
    new_rows,
    put,
    row,
    total,
)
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
    cells, (layers, width, _) = len(wiring.zones), weights.mixing.shape
    squares = int(wiring.squares.max()) + 1
    return Activations(
        np.zeros((len(weights.planes), cells), np.float32),
        np.full(squares + int(wiring.patterns.max()), OUTSIDE, np.uint16),
        np.zeros((len(wiring.patterns), squares), np.uint16),
        np.ones(cells + 1, np.float32),
        new_rows(layers, cells, width),
        new_rows(layers, width),
        new_rows(layers, cells + 1, width),
        new_rows(len(POOLS), width),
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
        for lane in lanes(weights.biases):
            _mix(weights, layer, lane, activations)
            if layer < last:
                _convolve(wiring, weights, layer, lane, activations)
            else:
                _pool(lane, activations)
    _summarise(weights, activations)
    _score(wiring, weights, wiring.spot_actions[side], activations)


@lean
def orientation(wiring: Wiring, planes: Planes) -> int:
    """Return 1 if the network works on the reflected board, and 0 if not."""
    return int(wiring.reflecting_plane != NO_PLANE and planes[wiring.reflecting_plane, 0] > 0.5)


@lean
def add_product(out: Rows, left: Floats, right: Rows) -> None:
    """Compute `out += left @ right`."""
    for lane in lanes(out):
        for pair in range((len(left) + 1) // 2):
            i, j = _pair(pair, len(left))
            sums = _two_products(left, i, j, right, lane, row(out, i, lane), row(out, j, lane))
            put(out, i, lane, sums[0])
            put(out, j, lane, sums[1])


@lean
def _activate(sums: Row) -> Row:
    return larger(sums, LEAK * sums)


@lean
def _pair(number: int, rows: int) -> tuple[np.uint64, np.uint64]:
    return np.uint64(2 * number), np.uint64(min(2 * number + 1, rows - 1))


@lean
def _two_products(
    left: Floats, i: np.uint64, j: np.uint64, right: Rows, lane: int, first: Row, second: Row
) -> tuple[Row, Row]:
    """Add rows i and j of `left @ right` to two rows. One alone would leave multipliers idle."""
    for k in range(left.shape[1]):
        factor = row(right, k, lane)
        first += left[i, k] * factor
        second += left[j, k] * factor
    return first, second


@lean
def times(vector: Floats, matrix: Rows, lane: int) -> Row:
    """Return one lane of `vector @ matrix`."""
    even = odd = filled(0)
    for pair in range(len(matrix) // 2):
        even += vector[2 * pair] * row(matrix, 2 * pair, lane)
        odd += vector[2 * pair + 1] * row(matrix, 2 * pair + 1, lane)
    return even + odd


@lean
def sum_of(rows: Rows, count: int, lane: int) -> Row:
    result = filled(0)
    for index in range(count):
        result += row(rows, index, lane)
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
    first = activations.inputs[wiring.symbol_planes[0]]
    second = activations.inputs[wiring.symbol_planes[1]]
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
    for lane in lanes(stream):
        for cell in range(len(stream)):
            features, square = row(weights.zones, wiring.zones[cell], lane), wiring.squares[cell]
            for pattern in range(len(wiring.patterns)):
                features += row(weights.patterns, activations.looked_up[pattern, square], lane)
            put(stream, cell, lane, features)
    add_product(stream, activations.inputs.T, weights.planes)
    for lane in lanes(stream):
        put(activations.means, 0, lane, sum_of(stream, len(stream), lane) * (1 / len(stream)))


@lean
def _mix(weights: Weights, layer: int, lane: int, activations: Activations) -> None:
    stream, hidden = activations.stream[layer], activations.hidden[layer]
    shared = row(weights.biases, layer, lane) + times(
        activations.means[layer], weights.broadcast[layer], lane
    )
    for pair in range((len(stream) + 1) // 2):
        i, j = _pair(pair, len(stream))
        first, second = _two_products(stream, i, j, weights.mixing[layer], lane, shared, shared)
        put(hidden, i, lane, _activate(first))
        put(hidden, j, lane, _activate(second))


@lean
def _convolve(
    wiring: Wiring, weights: Weights, layer: int, lane: int, activations: Activations
) -> None:
    stream, following, hidden = (
        activations.stream[layer],
        activations.stream[layer + 1],
        activations.hidden[layer],
    )
    summed = filled(0)
    for cell in range(len(stream)):
        features = row(stream, cell, lane) + convolve_at(
            hidden, wiring.neighbours[cell], weights.taps[layer], lane
        )
        put(following, cell, lane, features)
        summed += features
    put(activations.means, layer + 1, lane, summed * (1 / len(stream)))


@lean
def convolve_at(hidden: Rows, neighbours: Indices, taps: Rows, lane: int) -> Row:
    """Return the depth-wise convolution at the cell that has these neighbours."""
    result = filled(0)
    for tap in range(len(neighbours)):
        result += row(taps, tap, lane) * row(hidden, neighbours[tap], lane)
    return result


@lean
def _pool(lane: int, activations: Activations) -> None:
    hidden, cells = activations.hidden[-1], len(activations.focus) - 1
    peak, focused = row(hidden, 0, lane), filled(0)
    for cell in range(cells):
        peak = larger(peak, row(hidden, cell, lane))
        focused += activations.focus[cell] * row(hidden, cell, lane)
    put(activations.pools, MEAN, lane, sum_of(hidden, cells, lane) * (1 / cells))
    put(activations.pools, PEAK, lane, peak)
    put(activations.pools, FOCUS, lane, focused * (1 / focus_total(activations)))


@lean
def _summarise(weights: Weights, activations: Activations) -> None:
    hidden = activations.hidden[-1]
    for lane in lanes(hidden):
        summary = row(weights.biases, len(weights.biases) - 1, lane)
        for pool in range(len(activations.pools)):
            summary += times(activations.pools[pool], weights.summary[pool], lane)
        put(hidden, len(hidden) - 1, lane, _activate(summary))


@lean
def _dot(left: Rows, i: int, right: Rows, j: int) -> np.float32:
    products = filled(0)
    for lane in lanes(left):
        products += row(left, i, lane) * row(right, j, lane)
    return total(products)


@lean
def _score(wiring: Wiring, weights: Weights, actions: Indices, activations: Activations) -> None:
    hidden = activations.hidden[len(weights.taps)]
    for action in range(len(activations.logits)):
        activations.logits[action] = 0
    for spot in range(len(actions)):
        cell = wiring.spot_cells[spot]
        if activations.focus[cell] != 0:
            score = _dot(hidden, cell, weights.policy, wiring.spot_layers[spot])
            activations.logits[actions[spot]] += activations.focus[cell] * score
    for seat in range(len(activations.wins)):
        activations.wins[seat] = _dot(hidden, len(hidden) - 1, weights.value, seat)
