"""The compiled backward pass of a table network: `forward`, step by step from its end."""

from typing import NamedTuple

from pencilzero.base.compiler import lean
from pencilzero.models.tables.forward import (
    Activations,
    Floats,
    add_product,
    convolve_at,
    focus_total,
    sum_of,
    times,
)
from pencilzero.models.tables.rows import (
    Row,
    Rows,
    filled,
    lanes,
    new_rows,
    put,
    row,
    where_positive,
)
from pencilzero.models.tables.weights import FOCUS, LEAK, MEAN, PEAK, Weights
from pencilzero.models.tables.wiring import Indices, Wiring


class ActivationGradients(NamedTuple):
    """The loss's gradients with respect to the activations of these names, a layer at a time."""

    logits: Floats
    wins: Floats
    hidden: Rows  # [cells + 1]
    stream: Rows  # [cells + 1]: off the board, zero


def new_activation_gradients(activations: Activations) -> ActivationGradients:
    hidden, stream = (new_rows(*activations.hidden.shape[1:]) for _ in range(2))
    return ActivationGradients(activations.logits.copy(), activations.wins.copy(), hidden, stream)


@lean
def backward(
    wiring: Wiring,
    weights: Weights,
    transposed: Weights,
    side: int,
    activations: Activations,
    upstream: ActivationGradients,
    gradient: Weights,
) -> None:
    """Add one position's share to `gradient`, given the gradients of its outputs in `upstream`.

    `side` is the position's `orientation`. Only the matrices of `transposed` are read.
    """
    actions, last, each_lane = wiring.spot_actions[side], len(weights.taps), lanes(weights.biases)
    for lane in each_lane:
        for cell in range(len(upstream.hidden)):
            put(upstream.hidden, cell, lane, filled(0))
            put(upstream.stream, cell, lane, filled(0))
        _score_backward(wiring, weights, actions, lane, activations, upstream, gradient)
        _summarise_backward(lane, activations, upstream, gradient)
    for lane in each_lane:
        _pool_backward(transposed, lane, activations, upstream)
    for layer in range(last, -1, -1):
        for lane in each_lane:
            if layer < last:
                taps, hidden = weights.taps[layer], activations.hidden[layer]
                _convolve_backward(wiring, taps, hidden, lane, upstream, gradient.taps[layer])
            _shared_backward(layer, lane, activations, upstream, gradient)
        _mix_backward(transposed, layer, activations, upstream, gradient)
    add_product(gradient.planes, activations.inputs, upstream.stream)
    for lane in each_lane:
        for cell in range(len(wiring.zones)):
            grad, square = row(upstream.stream, cell, lane), wiring.squares[cell]
            _add(gradient.zones, wiring.zones[cell], lane, grad)
            for pattern in range(len(wiring.patterns)):
                _add(gradient.patterns, activations.looked_up[pattern, square], lane, grad)


@lean
def _add(rows: Rows, index: int, lane: int, value: Row) -> None:
    put(rows, index, lane, row(rows, index, lane) + value)


@lean
def _activate_backward(output: Row, grad: Row) -> Row:
    return LEAK * grad + where_positive(output, (1 - LEAK) * grad)


@lean
def _add_outer(matrix: Rows, vector: Floats, lane: int, value: Row) -> None:
    for index in range(len(vector)):
        _add(matrix, index, lane, vector[index] * value)


@lean
def _score_backward(
    wiring: Wiring,
    weights: Weights,
    actions: Indices,
    lane: int,
    activations: Activations,
    upstream: ActivationGradients,
    gradient: Weights,
) -> None:
    hidden, summary = activations.hidden[len(weights.taps)], len(wiring.zones)
    for spot in range(len(actions)):
        cell, layer = wiring.spot_cells[spot], wiring.spot_layers[spot]
        grad = upstream.logits[actions[spot]] * activations.focus[cell]
        if grad != 0:
            _add(upstream.hidden, cell, lane, grad * row(weights.policy, layer, lane))
            _add(gradient.policy, layer, lane, grad * row(hidden, cell, lane))
    for seat in range(len(upstream.wins)):
        _add(upstream.hidden, summary, lane, upstream.wins[seat] * row(weights.value, seat, lane))
        _add(gradient.value, seat, lane, upstream.wins[seat] * row(hidden, summary, lane))


@lean
def _summarise_backward(
    lane: int, activations: Activations, upstream: ActivationGradients, gradient: Weights
) -> None:
    last, cells = len(gradient.taps), len(upstream.hidden) - 1
    hidden = activations.hidden[last]
    grad = _activate_backward(row(hidden, cells, lane), row(upstream.hidden, cells, lane))
    put(upstream.hidden, cells, lane, grad)
    _add(gradient.biases, last + 1, lane, grad)
    for pool in range(len(activations.pools)):
        _add_outer(gradient.summary[pool], activations.pools[pool], lane, grad)


@lean
def _pool_backward(
    transposed: Weights, lane: int, activations: Activations, upstream: ActivationGradients
) -> None:
    hidden, cells = activations.hidden[-1], len(upstream.hidden) - 1
    peak = row(activations.pools, PEAK, lane)
    ties = filled(0)  # Cells that share the peak share its gradient.
    for cell in range(cells):
        ties += 1 - where_positive(peak - row(hidden, cell, lane), 1)
    by_mean = times(upstream.hidden[cells], transposed.summary[MEAN], lane) * (1 / cells)
    by_peak = times(upstream.hidden[cells], transposed.summary[PEAK], lane) / ties
    by_focus = times(upstream.hidden[cells], transposed.summary[FOCUS], lane) * (
        1 / focus_total(activations)
    )
    for cell in range(cells):
        at_peak = by_peak - where_positive(peak - row(hidden, cell, lane), by_peak)
        _add(upstream.hidden, cell, lane, by_mean + at_peak + activations.focus[cell] * by_focus)


@lean
def _convolve_backward(
    wiring: Wiring,
    taps: Rows,
    hidden: Rows,
    lane: int,
    upstream: ActivationGradients,
    gradient: Rows,
) -> None:
    for tap in range(len(taps)):
        result = row(gradient, tap, lane)
        for cell in range(len(wiring.neighbours)):
            result += row(upstream.stream, cell, lane) * row(
                hidden, wiring.neighbours[cell, tap], lane
            )
        put(gradient, tap, lane, result)
    for cell in range(len(wiring.neighbours)):
        put(
            upstream.hidden,
            cell,
            lane,
            convolve_at(upstream.stream, wiring.neighbours[cell, ::-1], taps, lane),
        )


@lean
def _shared_backward(
    layer: int,
    lane: int,
    activations: Activations,
    upstream: ActivationGradients,
    gradient: Weights,
) -> None:
    """Go back through a layer's ReLU, and to the part of its sums that all cells share."""
    hidden, cells = activations.hidden[layer], len(upstream.hidden) - 1
    for cell in range(cells):
        grad = _activate_backward(row(hidden, cell, lane), row(upstream.hidden, cell, lane))
        put(upstream.hidden, cell, lane, grad)
    shared = sum_of(upstream.hidden, cells, lane)
    put(upstream.hidden, cells, lane, shared)
    _add(gradient.biases, layer, lane, shared)
    _add_outer(gradient.broadcast[layer], activations.means[layer], lane, shared)


@lean
def _mix_backward(
    transposed: Weights,
    layer: int,
    activations: Activations,
    upstream: ActivationGradients,
    gradient: Weights,
) -> None:
    cells = len(upstream.hidden) - 1
    add_product(gradient.mixing[layer], activations.stream[layer].T, upstream.hidden)
    for lane in lanes(upstream.stream):
        by_mean = times(upstream.hidden[cells], transposed.broadcast[layer], lane) * (1 / cells)
        for cell in range(cells):
            _add(upstream.stream, cell, lane, by_mean)
    add_product(upstream.stream, upstream.hidden[:cells], transposed.mixing[layer])
