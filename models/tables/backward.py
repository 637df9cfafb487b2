"""The compiled backward pass of a table network: `forward`, step by step from its end."""

from typing import NamedTuple

from pencilzero.base.compiler import lean
from pencilzero.models.tables.forward import (
    Activations,
    Floats,
    add_product,
    focus_total,
    heard,
    sum_of,
    times,
)
from pencilzero.models.tables.rows import Row, Rows, filled, new_rows, put, row, where_positive
from pencilzero.models.tables.weights import FOCUS, LEAK, MEAN, PEAK, Weights
from pencilzero.models.tables.wiring import Indices, Wiring


class Slopes(NamedTuple):
    """The loss's derivatives by the activations of the same names, one layer at a time."""

    logits: Floats
    wins: Floats
    hidden: Rows  # [cells + 1]
    stream: Rows  # [cells + 1]: off the board, zero


def new_slopes(found: Activations) -> Slopes:
    rows = found.hidden.shape[1]
    return Slopes(found.logits.copy(), found.wins.copy(), new_rows(rows), new_rows(rows))


@lean
def backward(
    wiring: Wiring,
    weights: Weights,
    transposed: Weights,
    side: int,
    found: Activations,
    slopes: Slopes,
    gradient: Weights,
) -> None:
    """Add one position's share to `gradient`, given the slopes of its logits and wins.

    `side` is the position's `orientation`. Only the matrices of `transposed` are read.
    """
    for cell in range(len(slopes.hidden)):
        put(slopes.hidden, cell, filled(0))
        put(slopes.stream, cell, filled(0))
    _unscore(wiring, weights, wiring.spot_actions[side], found, slopes, gradient)
    _unsummarise(transposed, found, slopes, gradient)
    for layer in range(len(weights.taps), -1, -1):
        if layer < len(weights.taps):
            _unhear(wiring, weights.taps[layer], found.hidden[layer], slopes, gradient.taps[layer])
        _unmix(transposed, layer, found, slopes, gradient)
    add_product(gradient.planes, found.inputs, slopes.stream)
    for cell in range(len(wiring.zones)):
        slope = row(slopes.stream, cell)
        _add(gradient.zones, wiring.zones[cell], slope)
        for pattern in range(len(wiring.patterns)):
            _add(gradient.patterns, found.looked_up[pattern, wiring.squares[cell]], slope)


@lean
def _add(rows: Rows, index: int, value: Row) -> None:
    put(rows, index, row(rows, index) + value)


@lean
def _unactivate(output: Row, slope: Row) -> Row:
    return LEAK * slope + where_positive(output, (1 - LEAK) * slope)


@lean
def _add_outer(matrix: Rows, vector: Floats, value: Row) -> None:
    for index in range(len(vector)):
        _add(matrix, index, vector[index] * value)


@lean
def _unscore(
    wiring: Wiring,
    weights: Weights,
    actions: Indices,
    found: Activations,
    slopes: Slopes,
    gradient: Weights,
) -> None:
    hidden, summary = found.hidden[len(weights.taps)], len(wiring.zones)
    for spot in range(len(actions)):
        cell, layer = wiring.spot_cells[spot], wiring.spot_layers[spot]
        slope = slopes.logits[actions[spot]] * found.focus[cell]
        if slope != 0:
            _add(slopes.hidden, cell, slope * row(weights.policy, layer))
            _add(gradient.policy, layer, slope * row(hidden, cell))
    for seat in range(len(slopes.wins)):
        _add(slopes.hidden, summary, slopes.wins[seat] * row(weights.value, seat))
        _add(gradient.value, seat, slopes.wins[seat] * row(hidden, summary))


@lean
def _unsummarise(
    transposed: Weights, found: Activations, slopes: Slopes, gradient: Weights
) -> None:
    last, cells = len(gradient.taps), len(slopes.hidden) - 1
    hidden, peak = found.hidden[last], row(found.pools, PEAK)
    slope = _unactivate(row(hidden, cells), row(slopes.hidden, cells))
    put(slopes.hidden, cells, slope)
    _add(gradient.biases, last + 1, slope)
    for pool in range(len(found.pools)):
        _add_outer(gradient.summary[pool], found.pools[pool], slope)

    ties = filled(0)  # Cells that share the peak share its slope.
    for cell in range(cells):
        ties += 1 - where_positive(peak - row(hidden, cell), 1)
    by_mean = times(slopes.hidden[cells], transposed.summary[MEAN]) * (1 / cells)
    by_peak = times(slopes.hidden[cells], transposed.summary[PEAK]) / ties
    by_focus = times(slopes.hidden[cells], transposed.summary[FOCUS]) * (1 / focus_total(found))
    for cell in range(cells):
        at_peak = by_peak - where_positive(peak - row(hidden, cell), by_peak)
        _add(slopes.hidden, cell, by_mean + at_peak + found.focus[cell] * by_focus)


@lean
def _unhear(wiring: Wiring, taps: Rows, hidden: Rows, slopes: Slopes, gradient: Rows) -> None:
    for tap in range(len(taps)):
        result = row(gradient, tap)
        for cell in range(len(wiring.neighbours)):
            result += row(slopes.stream, cell) * row(hidden, wiring.neighbours[cell, tap])
        put(gradient, tap, result)
    for cell in range(len(wiring.neighbours)):
        put(slopes.hidden, cell, heard(slopes.stream, wiring.neighbours[cell, ::-1], taps))


@lean
def _unmix(
    transposed: Weights, layer: int, found: Activations, slopes: Slopes, gradient: Weights
) -> None:
    stream, hidden, cells = found.stream[layer], found.hidden[layer], len(slopes.hidden) - 1
    for cell in range(cells):
        put(slopes.hidden, cell, _unactivate(row(hidden, cell), row(slopes.hidden, cell)))
    shared = sum_of(slopes.hidden, cells)
    put(slopes.hidden, cells, shared)
    _add(gradient.biases, layer, shared)
    _add_outer(gradient.broadcast[layer], found.means[layer], shared)
    add_product(gradient.mixing[layer], stream.T, slopes.hidden)
    by_mean = times(slopes.hidden[cells], transposed.broadcast[layer]) * (1 / cells)
    for cell in range(cells):
        _add(slopes.stream, cell, by_mean)
    add_product(slopes.stream, slopes.hidden[:cells], transposed.mixing[layer])
