"""Moves that end the game at once, which a player must not overlook when the result is in sight.

A tree's proofs are not the shortest ones, and a move that it has not refuted may lose sooner than
one that it has. So agents check their final choice here. Self-play does not, and pays nothing.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.engine import Engine, step
from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import (
    CHANCE,
    DRAWN,
    MOVER,
    OUTCOME,
    WON,
    Ints,
    copy_state,
    verdict,
)
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.proofs import is_open
from pencilzero.mcts.tree import NONE, UNPROVED, Forest, Record, edges_of, visits_of

Scratch = tuple[Ints, NDArray[np.int32]]
"""A state and a list of legal actions for a move, and the same for the reply to it."""


def loses_at_once(state: State, move: str) -> bool:
    """Whether a move ends the game in a loss, or lets another seat win with the very next move."""
    return _is_fatal(state.game.engine, state.array.copy(), state.action_of(move))


@kernel
def correct_choices(
    engine: Engine, forest: Forest, options: SearchOptions, actions: NDArray[np.int64]
) -> None:
    """Change each tree's chosen action if it misses a win at once, or needlessly loses at once.

    A tree that has proved no move to win or lose keeps its choice, and so does a puzzle's. Where
    returns are graded, the size of a result counts, and not how soon it comes.
    """
    scratch = _new_scratch(engine, forest.states.shape[1])
    for index in range(len(actions) if engine.seats > 1 and not forest.is_graded else 0):
        root = forest.trees[index].root
        if options.proofs and _has_a_result_in_sight(forest, forest.nodes[root]):
            actions[index] = _corrected(engine, forest, root, actions[index], scratch)


@kernel
def _is_fatal(engine: Engine, state: Ints, action: int) -> bool:
    return _loses(engine, state, action, _new_scratch(engine, len(state)))


@kernel
def _new_scratch(engine: Engine, state_size: int) -> Scratch:
    return np.empty((2, state_size), np.int16), np.empty((2, engine.action_count), np.int32)


@lean
def _has_a_result_in_sight(forest: Forest, node: Record) -> bool:
    for edge in edges_of(node):
        if not is_open(forest, edge):
            return True
    return node.proof != UNPROVED


@lean
def _corrected(engine: Engine, forest: Forest, root: int, chosen: int, scratch: Scratch) -> int:
    node, state = forest.nodes[root], forest.states[root]
    for edge in edges_of(node):
        if _wins(engine, state, forest.edges[edge].action, scratch):
            return chosen if _wins(engine, state, chosen, scratch) else forest.edges[edge].action
    if not _loses(engine, state, chosen, scratch):
        return chosen
    # The most visited of the moves that are not refuted, or else the longest resistance.
    best_rank: tuple[Any, ...] = NONE, 0, 0.0
    for edge in edges_of(node):
        action, child = forest.edges[edge].action, forest.edges[edge].child
        is_hopeful = is_open(forest, edge)
        merit = visits_of(forest, edge) if is_hopeful else forest.nodes[child].proof_length
        rank = int(is_hopeful), np.int64(merit), np.float64(forest.edges[edge].prior)
        if rank > best_rank and not _loses(engine, state, action, scratch):
            chosen, best_rank = action, rank
    return chosen


@lean
def _wins(engine: Engine, state: Ints, action: int, scratch: Scratch) -> bool:
    after, legal = scratch[0][1], scratch[1][1]
    copy_state(state, after)
    step(engine, after, action, legal)
    return verdict(after[OUTCOME]) == WON + state[MOVER]


@lean
def _loses(engine: Engine, state: Ints, action: int, scratch: Scratch) -> bool:
    after, replies = scratch[0][0], scratch[1][0]
    copy_state(state, after)
    count = step(engine, after, action, replies)
    if count == 0:
        return verdict(after[OUTCOME]) not in (DRAWN, WON + state[MOVER])
    for index in range(count if after[MOVER] != state[MOVER] and after[MOVER] != CHANCE else 0):
        if _wins(engine, after, replies[index], scratch):
            return True
    return False
