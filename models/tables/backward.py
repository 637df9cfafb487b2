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
from pencilzero.models.tables.rows import Row, Rows, filled, new_rows, put, row, where_positive
from pencilzero.models.tables.weights import FOCUS, LEAK, MEAN, PEAK, Weights
from pencilzero.models.tables.wiring import Indices, Wiring


class ActivationGradients(NamedTuple):
    """The loss's gradients with respect to the activations of these names, a layer at a time."""

    logits: Floats
    wins: Floats
    hidden: Rows  # [cells + 1]
    stream: Rows  # [cells + 1]: off the board, zero


def new_activation_gradients(activations: Activations) -> ActivationGradients:
    rows = activations.hidden.shape[1]
    return ActivationGradients(
        activations.logits.copy(), activations.wins.copy(), new_rows(rows), new_rows(rows)
    )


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
    for cell in range(len(upstream.hidden)):
        put(upstream.hidden, cell, filled(0))
        put(upstream.stream, cell, filled(0))
    _score_backward(wiring, weights, wiring.spot_actions[side], activations, upstream, gradient)
    _summarise_backward(transposed, activations, upstream, gradient)
    for layer in range(len(weights.taps), -1, -1):
        if layer < len(weights.taps):
            _convolve_backward(
                wiring,
                weights.taps[layer],
                activations.hidden[layer],
                upstream,
                gradient.taps[layer],
            )
        _mix_backward(transposed, layer, activations, upstream, gradient)
    add_product(gradient.planes, activations.inputs, upstream.stream)
    for cell in range(len(wiring.zones)):
        grad = row(upstream.stream, cell)
        _add(gradient.zones, wiring.zones[cell], grad)
        for pattern in range(len(wiring.patterns)):
            _add(gradient.patterns, activations.looked_up[pattern, wiring.squares[cell]], grad)


@lean
def _add(rows: Rows, index: int, value: Row) -> None:
    put(rows, index, row(rows, index) + value)


@lean
def _activate_backward(output: Row, grad: Row) -> Row:
    return LEAK * grad + where_positive(output, (1 - LEAK) * grad)


@lean
def _add_outer(matrix: Rows, vector: Floats, value: Row) -> None:
    for index in range(len(vector)):
        _add(matrix, index, vector[index] * value)


@lean
def _score_backward(
    wiring: Wiring,
    weights: Weights,
    actions: Indices,
    activations: Activations,
    upstream: ActivationGradients,
    gradient: Weights,
) -> None:
    hidden, summary = activations.hidden[len(weights.taps)], len(wiring.zones)
    for spot in range(len(actions)):
        cell, layer = wiring.spot_cells[spot], wiring.spot_layers[spot]
        grad = upstream.logits[actions[spot]] * activations.focus[cell]
        if grad != 0:
            _add(upstream.hidden, cell, grad * row(weights.policy, layer))
            _add(gradient.policy, layer, grad * row(hidden, cell))
    for seat in range(len(upstream.wins)):
        _add(upstream.hidden, summary, upstream.wins[seat] * row(weights.value, seat))
        _add(gradient.value, seat, upstream.wins[seat] * row(hidden, summary))


@lean
def _summarise_backward(
    transposed: Weights, activations: Activations, upstream: ActivationGradients, gradient: Weights
) -> None:
    last, cells = len(gradient.taps), len(upstream.hidden) - 1
    hidden, peak = activations.hidden[last], row(activations.pools, PEAK)
    grad = _activate_backward(row(hidden, cells), row(upstream.hidden, cells))
    put(upstream.hidden, cells, grad)
    _add(gradient.biases, last + 1, grad)
    for pool in range(len(activations.pools)):
        _add_outer(gradient.summary[pool], activations.pools[pool], grad)

    ties = filled(0)  # Cells that share the peak share its gradient.
    for cell in range(cells):
        ties += 1 - where_positive(peak - row(hidden, cell), 1)
    by_mean = times(upstream.hidden[cells], transposed.summary[MEAN]) * (1 / cells)
    by_peak = times(upstream.hidden[cells], transposed.summary[PEAK]) / ties
    by_focus = times(upstream.hidden[cells], transposed.summary[FOCUS]) * (
        1 / focus_total(activations)
    )
    for cell in range(cells):
        at_peak = by_peak - where_positive(peak - row(hidden, cell), by_peak)
        _add(upstream.hidden, cell, by_mean + at_peak + activations.focus[cell] * by_focus)


@lean
def _convolve_backward(
    wiring: Wiring, taps: Rows, hidden: Rows, upstream: ActivationGradients, gradient: Rows
) -> None:
    for tap in range(len(taps)):
        result = row(gradient, tap)
        for cell in range(len(wiring.neighbours)):
            result += row(upstream.stream, cell) * row(hidden, wiring.neighbours[cell, tap])
        put(gradient, tap, result)
    for cell in range(len(wiring.neighbours)):
        put(
            upstream.hidden, cell, convolve_at(upstream.stream, wiring.neighbours[cell, ::-1], taps)
        )


@lean
def _mix_backward(
    transposed: Weights,
    layer: int,
    activations: Activations,
    upstream: ActivationGradients,
    gradient: Weights,
) -> None:
    stream, hidden, cells = (
        activations.stream[layer],
        activations.hidden[layer],
        len(upstream.hidden) - 1,
    )
    for cell in range(cells):
        put(
            upstream.hidden, cell, _activate_backward(row(hidden, cell), row(upstream.hidden, cell))
        )
    shared = sum_of(upstream.hidden, cells)
    put(upstream.hidden, cells, shared)
    _add(gradient.biases, layer, shared)
    _add_outer(gradient.broadcast[layer], activations.means[layer], shared)
    add_product(gradient.mixing[layer], stream.T, upstream.hidden)
    by_mean = times(upstream.hidden[cells], transposed.broadcast[layer]) * (1 / cells)
    for cell in range(cells):
        _add(upstream.stream, cell, by_mean)
    add_product(upstream.stream, upstream.hidden[:cells], transposed.mixing[layer])
