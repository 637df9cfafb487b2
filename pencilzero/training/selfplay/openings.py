"""Where games of self-play begin: near the start, or one move off a position of an earlier game.

Random moves lead to positions that good play avoids, and that people reach all the time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import compiled
from pencilzero.base.errors import UserError
from pencilzero.envs.core.engine import Engine
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import ONGOING, OUTCOME, Ints, copy_state, hash_state
from pencilzero.mcts.rollout import play_randomly
from pencilzero.training.plan import SelfPlayPlan

_CAPACITY = 16_384
_TRIES = 8
_MOST_TRIES = 10_000
"""Dice alone may end a game, before any seat has moved."""
_ADDED, _NEW = range(2)


class Archive(NamedTuple):
    """The latest distinct positions, in a ring.

    Good play keeps to a few lines. If positions were drawn as often as they occur, those lines
    would crowd out the rest of a small game.
    """

    states: Ints  # [capacity, state size]
    hashes: NDArray[np.uint64]  # [capacity]
    slots: NDArray[np.int32]  # By hash, where that position is in the ring. The newest takes it.
    counts: NDArray[np.int64]  # The positions ever added, and those that were new in the last game.


class Openings(NamedTuple):
    starts: Ints  # [games, state size]: where each tree's next fresh game begins
    is_used: NDArray[np.bool_]  # [games]: whether that start has been played
    archive: Archive
    most_moves: int
    restarts: float


def new_archive(state_size: int, capacity: int = _CAPACITY) -> Archive:
    states, hashes = np.zeros((capacity, state_size), np.int16), np.zeros(capacity, np.uint64)
    return Archive(states, hashes, np.zeros(16 * capacity, np.int32), np.zeros(2, np.int64))


def new_openings(game: Game, plan: SelfPlayPlan) -> Openings:
    starts, is_used = np.tile(game.initial().array, (plan.games, 1)), np.ones(plan.games, np.bool_)
    restarts = 0.0 if game.has_difficulty else float(plan.restarts)
    return Openings(starts, is_used, new_archive(game.state_size), plan.opening_moves, restarts)


def renew_starts(openings: Openings, game: Game, rng: np.random.Generator) -> None:
    """Generate a fresh instance for each start that has been played. One may come solved."""
    for tree in np.flatnonzero(openings.is_used):
        while (start := game.generate(rng, rng.random())).is_over:
            pass
        openings.starts[tree], openings.is_used[tree] = start.array, False


@compiled
def add_game(archive: Archive, states: Ints) -> None:
    """Keep the positions of one game that the archive does not hold yet."""
    archive.counts[_NEW] = 0
    for row in range(len(states)):
        key = hash_state(states[row])
        bucket = key % np.uint64(len(archive.slots))
        if archive.hashes[archive.slots[bucket]] != key:
            archive.slots[bucket] = slot = archive.counts[_ADDED] % len(archive.states)
            archive.hashes[slot] = key
            copy_state(states[row], archive.states[slot])
            archive.counts[_ADDED] += 1
            archive.counts[_NEW] += 1


@compiled
def draw_position(archive: Archive) -> Ints:
    """Draw a position that was new in the last game or, if none was, any."""
    added, capacity = archive.counts[_ADDED], len(archive.states)
    age = int(np.random.random() * min(archive.counts[_NEW] or added, capacity))
    return archive.states[(added - 1 - age) % capacity]


@compiled
def draw_opening(engine: Engine, openings: Openings, tree: int) -> Ints:
    """Draw the position where a tree's next game begins. A seat is to move there."""
    if openings.archive.counts[_ADDED] and np.random.random() < openings.restarts:
        origin, moves = draw_position(openings.archive), 1
    else:
        origin, moves = openings.starts[tree], int(np.random.random() * (openings.most_moves + 1))
        openings.is_used[tree] = True
    state, legal = origin.copy(), np.empty(engine.action_count, np.int32)
    odds = np.empty(engine.action_count)
    for tries in range(_MOST_TRIES):  # If the moves end the game, try fewer, and then none.
        play_randomly(engine, state, legal, odds, moves if tries < _TRIES else 0)
        if state[OUTCOME] == ONGOING:
            return state
        copy_state(origin, state)
        moves -= moves // 2
    raise UserError("this game is over before any seat has a move")
