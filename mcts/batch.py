"""The kernels around a batch: gather the leaves to evaluate, and absorb the network's answers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.engine import Engine, observe
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import hash_state
from pencilzero.mcts.cache import Cache, recall, remember
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.simulation import Floats, back_up, descend, expand, is_finished
from pencilzero.mcts.tree import NONE, UNPROVED, Forest

_MOST_DESCENTS = 256
"""The most descents in one tree for one batch, so that cached leaves do not hold up the rest."""


class Batch(NamedTuple):
    observations: Floats  # [rows, planes, places]
    leaves: NDArray[np.int64]
    keys: NDArray[np.uint64]


def make_batch(game: Game, rows: int) -> Batch:
    shape = rows, len(game.encoding.planes), game.encoding.place_count
    return Batch(np.zeros(shape, np.float32), np.zeros(rows, np.int64), np.zeros(rows, np.uint64))


@kernel
def gather(
    engine: Engine, forest: Forest, options: SearchOptions, cache: Cache, batch: Batch, trees: int
) -> int:
    """Simulate in the first `trees` until enough leaves of each wait. Returns the batch's size."""
    size = 0
    for index in range(trees):
        size = _gather_from(engine, forest, options, cache, batch, index, size)
    return size


@kernel
def absorb(
    forest: Forest,
    options: SearchOptions,
    cache: Cache,
    batch: Batch,
    logits: Floats,
    values: Floats,
) -> None:
    """Expand the waiting leaves with the network's answers, and back them up."""
    for row in range(len(logits)):
        node = forest.nodes[batch.leaves[row]]
        expand(forest, options, node, logits[row], values[row])
        remember(cache, batch.keys[row], forest, node)
        back_up(forest, options, batch.leaves[row])


@lean
def _gather_from(
    engine: Engine,
    forest: Forest,
    options: SearchOptions,
    cache: Cache,
    batch: Batch,
    index: int,
    size: int,
) -> int:
    first, full = size, size + options.leaves
    for _ in range(_MOST_DESCENTS):
        if size == full or is_finished(forest, forest.trees[index]):
            break
        leaf = descend(engine, forest, options, index, size > first)
        if leaf == NONE:
            break
        node, key = forest.nodes[leaf], hash_state(forest.states[leaf])
        if node.proof != UNPROVED or recall(cache, key, forest, node):
            back_up(forest, options, leaf)
        else:
            observe(engine, forest.states[leaf], batch.observations[size])
            batch.leaves[size], batch.keys[size] = leaf, key
            size += 1
    return size
