"""The transposition table: bounds on the scores of positions that have been searched."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.layout import Ints, Table, mix
from pencilzero.envs.core.symmetry import SymmetryTables

BUCKET = 4
"""A key may sit in any of this many neighbouring slots."""
_MOST_WORK = 64

Entries = NDArray[np.void]


class Hasher(NamedTuple):
    """A key is a random linear form of the state.

    Permuting the form's weights hashes a symmetric image without building it.
    """

    weights: NDArray[np.uint64]  # [symmetries, state size]
    pointers: Table
    targets: Table


def entry_type(score: type[np.number]) -> np.dtype[np.void]:
    """Return the layout of a slot whose bounds are numbers of this type."""
    fields = [
        ("key", np.uint64),  # zero in an empty slot
        ("lower", score),
        ("upper", score),
        ("depth", np.int16),
        ("hint", np.uint16),  # the best action, which is only ever tried first, never trusted
        ("guessed", np.bool_),  # whether the bounds rest on the heuristic
        ("work", np.uint8),  # log2 of the nodes that it took
        ("era", np.uint8),  # which search stored it
    ]
    return np.dtype(fields, align=True)


def make_hasher(symmetries: SymmetryTables) -> Hasher:
    size = len(symmetries.entries[0])
    weights = np.random.PCG64(0).random_raw(size)
    return Hasher(weights[symmetries.entries], symmetries.pointers, symmetries.targets)


def make_entries(most: int, entry: np.dtype[np.void]) -> Entries:
    """An empty table of at most that many slots, in whole buckets."""
    return np.zeros(max(most // BUCKET, 1) * BUCKET, entry)


@lean
def key_of(hasher: Hasher, state: Ints, salt: int) -> np.uint64:
    """A key that all of a state's images share. It is never zero."""
    least = ~np.uint64(0)
    for symmetry in range(len(hasher.weights)):
        weights, total = hasher.weights[symmetry], np.uint64(salt)
        for index in range(len(state)):
            total += np.uint64(state[index]) * weights[index]
        for row in range(len(hasher.pointers)):
            pointer = hasher.pointers[row]
            if state[pointer] >= 0:
                shift = hasher.targets[symmetry, row, state[pointer]] - state[pointer]
                total += np.uint64(shift) * weights[pointer]
        least = min(least, total)
    return max(mix(least), np.uint64(1))


@lean
def slot_for(entries: Entries, key: np.uint64, era: int) -> Any:
    """The entry that holds `key`; failing that, the one to give up for it.

    That is an empty one, or else the cheapest to search again, those of past eras first.
    """
    buckets = np.uint64(len(entries) // BUCKET)
    first: Any = BUCKET * np.int64(((key >> np.uint64(32)) * buckets) >> np.uint64(32))
    victim, least = first, 2 * _MOST_WORK
    for slot in range(first, first + BUCKET):
        entry = entries[slot]
        if entry.key == key or entry.key == 0:
            return entry
        worth = entry.work + _MOST_WORK * (entry.era == era)
        if worth < least:
            victim, least = slot, worth
    return entries[victim]


@lean
def take_bound(entry: Any, frame: Any) -> bool:
    """Take a frame's score from its entry, if the bounds there are enough for its window."""
    if entry.lower >= frame.beta or entry.lower == entry.upper:
        frame.score = entry.lower
    elif entry.upper <= frame.floor:
        frame.score = entry.upper
    else:
        return False
    frame.guessed = entry.guessed
    return True


@kernel
def move_entries(old: Entries, new: Entries) -> None:
    for slot in range(len(old)):
        source = old[slot]
        if source.key != 0:
            target = slot_for(new, source.key, source.era)
            target.key, target.lower, target.upper = source.key, source.lower, source.upper
            target.depth, target.hint, target.guessed = source.depth, source.hint, source.guessed
            target.work, target.era = source.work, source.era
