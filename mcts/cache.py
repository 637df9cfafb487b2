"""The network's answers for recent positions, which games reach again and again."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import lean
from pencilzero.envs.core.game import Game
from pencilzero.mcts import atomics
from pencilzero.mcts.tree import Forest, Record

_BUSY = np.uint64(1)
"""The key of a slot that a thread is writing."""


class Cache(NamedTuple):
    """A table of answers with one slot for each hash, which the newest takes. It may be empty."""

    keys: NDArray[np.uint64]  # zero marks an empty slot
    answers: NDArray[np.float32]  # [slots, seats + actions]: values, then the legal moves' priors

    def clear(self) -> None:
        self.keys[:] = 0


def make_cache(game: Game, megabytes: float) -> Cache:
    width = game.seats + len(game.actions)
    slots = int(megabytes * 2**20) // (8 + 4 * width)
    return Cache(np.zeros(slots, np.uint64), np.zeros((slots, width), np.float32))


@lean
def recall(cache: Cache, key: np.uint64, forest: Forest, node: Record) -> bool:
    """If the position is known, give the node its priors and the forest its values."""
    if len(cache.keys) == 0:
        return False
    slot, seats = key % np.uint64(len(cache.keys)), len(forest.values)
    if atomics.read(cache.keys, slot) != key:
        return False
    for seat in range(seats):
        forest.values[seat] = cache.answers[slot, seat]
    for offset in range(node.edge_count):
        forest.edges[node.first_edge + offset].prior = cache.answers[slot, seats + offset]
    # If another thread has taken the slot meanwhile, the answer may be a mixture.
    return atomics.replace(forest.is_shared, cache.keys, slot, key, key)


@lean
def remember(cache: Cache, key: np.uint64, forest: Forest, node: Record) -> None:
    """Store a node's priors and the forest's values, for `recall` to find."""
    if len(cache.keys) == 0:
        return
    slot, seats = key % np.uint64(len(cache.keys)), len(forest.values)
    old = cache.keys[slot]
    if old == _BUSY or not atomics.replace(forest.is_shared, cache.keys, slot, old, _BUSY):
        return
    for seat in range(seats):
        cache.answers[slot, seat] = forest.values[seat]
    for offset in range(node.edge_count):
        cache.answers[slot, seats + offset] = forest.edges[node.first_edge + offset].prior
    atomics.replace(forest.is_shared, cache.keys, slot, _BUSY, key)
