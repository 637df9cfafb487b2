"""Simulate with a network outside the kernel: gather a batch of leaves, and absorb its answers."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.base.errors import UserError, wrong_type
from pencilzero.envs.core.engine import Engine, observe
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import ONGOING, hash_state
from pencilzero.mcts.cache import Cache, recall, remember
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.simulation import Floats, back_up, descend, expand, is_finished
from pencilzero.mcts.tree import NONE, Forest

Evaluate = Callable[[Floats], tuple[Floats, Floats]]
"""Observations to [batch, actions] logits and [batch, seats] values, counted from the mover."""

_MOST_DESCENTS = 256
"""In one tree for one batch: a tree of cached and proved leaves must not hold up the rest."""


class Batch(NamedTuple):
    observations: Floats  # [rows, planes, places]
    leaves: NDArray[np.int64]
    keys: NDArray[np.uint64]


def make_batch(game: Game, rows: int) -> Batch:
    shape = rows, len(game.encoding.planes), game.encoding.place_count
    return Batch(np.zeros(shape, np.float32), np.zeros(rows, np.int64), np.zeros(rows, np.uint64))


def checked_answers(answers: Any, game: Game, rows: int) -> tuple[Floats, Floats]:
    """The kernel checks no bounds, so it may see only arrays of the right shapes."""
    try:
        logits, values = (np.require(part, np.float32, ["C", "A", "W", "E"]) for part in answers)
    except (TypeError, ValueError):
        raise wrong_type("a network's answer", "two arrays: logits and values", answers) from None
    wanted = (rows, len(game.actions)), (rows, game.seats)
    if (logits.shape, values.shape) != wanted:
        raise UserError(
            f"the network gives logits of shape {logits.shape} and values of shape {values.shape}; "
            f"{rows} positions of {game.name} need {wanted[0]} and {wanted[1]}"
        )
    return logits, values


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
    full = size + options.leaves
    for _ in range(_MOST_DESCENTS):
        if size == full or is_finished(forest, forest.trees[index]):
            break
        leaf = descend(engine, forest, options, index)
        if leaf == NONE:
            break
        node, key = forest.nodes[leaf], hash_state(forest.states[leaf])
        if node.proof != ONGOING or recall(cache, key, forest, node):
            back_up(forest, options, leaf)
        else:
            observe(engine, forest.states[leaf], batch.observations[size])
            batch.leaves[size], batch.keys[size] = leaf, key
            size += 1
    return size
