"""Simulate with a table network inside the kernel, so that a search needs no batch."""

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.engine import Engine, observe
from pencilzero.envs.core.layout import ONGOING, Planes, hash_state
from pencilzero.mcts.cache import Cache, recall, remember
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.simulation import back_up, descend, expand, is_finished
from pencilzero.mcts.tree import Forest
from pencilzero.models.tables.evaluator import evaluate
from pencilzero.models.tables.forward import Activations
from pencilzero.models.tables.weights import Weights
from pencilzero.models.tables.wiring import Wiring

Network = tuple[Wiring, Weights, Planes, Activations]
"""A table network, with room for its input and its work."""


@kernel
def simulate_inline(
    engine: Engine,
    forest: Forest,
    options: SearchOptions,
    cache: Cache,
    network: Network,
    trees: int,
    most: int,
) -> int:
    """Make up to `most` simulations in each of the first `trees`. Returns the evaluations."""
    evaluations = 0
    for index in range(trees):
        evaluations += _simulate(engine, forest, options, cache, network, index, most)
    return evaluations


@lean
def _simulate(
    engine: Engine,
    forest: Forest,
    options: SearchOptions,
    cache: Cache,
    network: Network,
    index: int,
    most: int,
) -> int:
    (wiring, weights, planes, found), evaluations = network, 0
    for _ in range(most):
        if is_finished(forest, forest.trees[index]):
            break
        leaf = descend(engine, forest, options, index)
        node, key = forest.nodes[leaf], hash_state(forest.states[leaf])
        if node.proof == ONGOING and not recall(cache, key, forest, node):
            observe(engine, forest.states[leaf], planes)
            evaluate(wiring, weights, planes, found)
            expand(forest, options, node, found.logits, found.wins)
            remember(cache, key, forest, node)
            evaluations += 1
        back_up(forest, options, leaf)
    return evaluations
