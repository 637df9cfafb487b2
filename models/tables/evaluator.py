"""Evaluate with a table network. A search runs it inside its kernel, and so needs no batch."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.engine import Engine, observe
from pencilzero.envs.core.layout import Planes, hash_state
from pencilzero.mcts.cache import Cache, recall, remember
from pencilzero.mcts.network import Floats, NetworkEvaluator, Outputs
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.search import Search
from pencilzero.mcts.simulation import back_up, descend, expand, is_finished, needs_evaluation
from pencilzero.mcts.tree import NONE, Forest
from pencilzero.models.tables.forward import Activations, forward, new_activations
from pencilzero.models.tables.weights import Weights, packed
from pencilzero.models.tables.wiring import Wiring

Workspace = tuple[Wiring, Weights, Planes, Activations]
"""A table network, with room for its input and its work."""
_PLACES_A_ROUND = 2500
"""The work of a round in one tree. It takes under a millisecond, so that a deadline is kept."""


class TableEvaluator(NetworkEvaluator):
    """Holds a copy of a table network's weights, wired to one board."""

    is_batched = False

    def __init__(self, wiring: Wiring, arrays: Mapping[str, np.ndarray]) -> None:
        self.wiring, (_, self.weights) = wiring, packed(arrays)

    def __call__(self, observations: Floats) -> Outputs:
        activations, rows = new_activations(self.wiring, self.weights), len(observations)
        planes = np.array(observations, np.float32).reshape(rows, len(self.weights.planes), -1)
        logits, values = (
            np.empty((rows, len(x)), np.float32) for x in (activations.logits, activations.wins)
        )
        _evaluate_all(self.wiring, self.weights, planes, activations, logits, values)
        return logits, values

    def new_workspace(self, search: Search) -> Workspace:
        network = self.wiring, self.weights
        return *network, search.batch.observations[0], new_activations(*network)

    def simulate(self, search: Search) -> None:
        most = math.ceil(search.round_length * _PLACES_A_ROUND / search.game.encoding.place_count)
        parts = search.forest, search.options, search.cache, search.workspace
        search.evaluations += _simulate_all(search.game.engine, *parts, search.active, most)

    def __reduce__(self) -> tuple[Any, ...]:
        return TableEvaluator, (self.wiring, self.weights._asdict())


@lean
def evaluate(wiring: Wiring, weights: Weights, planes: Planes, activations: Activations) -> None:
    """Run the forward pass, and turn the logits of who wins into returns, in place."""
    forward(wiring, weights, planes, activations)
    wins, seats = activations.wins, len(activations.wins)
    to_shares(wins)
    for seat in range(seats):
        wins[seat] = 2 * wins[0] - 1 if seats == 1 else (seats * wins[seat] - 1) / (seats - 1)


@lean
def to_shares(wins: Floats) -> None:
    """Turn logits into each seat's share of the win, in place: a softmax, or for one a sigmoid."""
    highest = np.float32(0) if len(wins) == 1 else wins[0]
    for seat in range(len(wins)):
        highest = max(highest, wins[seat])
    total = np.exp(-highest) if len(wins) == 1 else np.float32(0)
    for seat in range(len(wins)):
        wins[seat] = np.exp(wins[seat] - highest)
        total += wins[seat]
    for seat in range(len(wins)):
        wins[seat] /= total


@kernel
def _evaluate_all(
    wiring: Wiring,
    weights: Weights,
    planes: Floats,
    activations: Activations,
    logits: Floats,
    values: Floats,
) -> None:
    for index in range(len(planes)):
        evaluate(wiring, weights, planes[index], activations)
        for action in range(len(activations.logits)):
            logits[index, action] = activations.logits[action]
        for seat in range(len(activations.wins)):
            values[index, seat] = activations.wins[seat]


@kernel
def _simulate_all(
    engine: Engine,
    forest: Forest,
    options: SearchOptions,
    cache: Cache,
    workspace: Workspace,
    trees: int,
    most: int,
) -> int:
    """Make up to `most` simulations in each of the first `trees`. Returns the evaluations."""
    evaluations = 0
    for index in range(trees):
        evaluations += _simulate(engine, forest, options, cache, workspace, index, most)
    return evaluations


@lean
def _simulate(
    engine: Engine,
    forest: Forest,
    options: SearchOptions,
    cache: Cache,
    workspace: Workspace,
    index: int,
    most: int,
) -> int:
    (wiring, weights, planes, activations), evaluations = workspace, 0
    for _ in range(most):
        if is_finished(forest, forest.trees[index]):
            break
        leaf = descend(engine, forest, options, index, False)
        if leaf == NONE:
            break
        node, key = forest.nodes[leaf], hash_state(forest.states[leaf])
        if needs_evaluation(forest, leaf) and not recall(cache, key, forest, node):
            observe(engine, forest.states[leaf], planes)
            evaluate(wiring, weights, planes, activations)
            expand(forest, options, node, activations.logits, activations.wins)
            remember(cache, key, forest, node)
            evaluations += 1
        back_up(forest, options, leaf)
    return evaluations
