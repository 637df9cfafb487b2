"""What a search found: the move to play, a better policy to learn from, and a value."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import compiled, kernel, lean
from pencilzero.envs.core.layout import Ints, copy_state
from pencilzero.mcts import rule
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.proofs import has_open_move, is_open, proved_edge
from pencilzero.mcts.tree import (
    NONE,
    PROVED,
    UNPROVED,
    Forest,
    edge_with,
    edges_of,
    value_of,
    visits_of,
)

Trees = NDArray[np.int64]
"""Some of a forest's trees, by their indices."""


class SearchResults(NamedTuple):
    """The results of several searches, with a row for each."""

    states: Ints  # [rows, state size]: what was searched
    actions: NDArray[np.int64]  # [rows]
    policies: NDArray[np.float32]  # [rows, actions]: the improved policy
    values: NDArray[np.float32]  # [rows, seats], by seat: the best move's, or else the root's own
    is_proved: NDArray[np.bool_]  # [rows]: whether the value is exact


@kernel
def conclude(forest: Forest, options: SearchOptions, trees: Trees) -> SearchResults:
    rows = len(trees)
    results = SearchResults(
        np.empty((rows, forest.states.shape[1]), np.int16),
        np.empty(rows, np.int64),
        np.zeros((rows, len(forest.shares)), np.float32),
        np.empty((rows, len(forest.values)), np.float32),
        np.empty(rows, np.bool_),
    )
    for row in range(rows):
        _conclude(forest, options, trees[row], results, row)
    return results


@kernel
def moves_to_play(options: SearchOptions, results: SearchResults) -> NDArray[np.int64]:
    """Pick self-play's moves. A noisy PUCT samples from its visits, and Gumbel has sampled."""
    actions = results.actions.copy()
    for row in range(len(actions) if options.noisy and not options.gumbel else 0):
        left = np.random.random()
        for action, share in enumerate(results.policies[row]):
            if not results.is_proved[row] and 0 <= left < share:
                actions[row] = action
            left -= share
    return actions


@compiled
def discount_noise(
    forest: Forest,
    index: int,
    policy: NDArray[np.float32],
    action: int,
    values: NDArray[np.float32],
    luck: NDArray[np.float32],
) -> None:
    """Value a tree by its policy's favourite, and count it as luck that noise chose `action`."""
    root = forest.nodes[forest.trees[index].root]
    favourite = played = edge_with(forest, root, action)
    if root.proof != UNPROVED or not visits_of(forest, played):
        return
    for edge in edges_of(root):
        is_likelier = policy[forest.edges[edge].action] > policy[forest.edges[favourite].action]
        if is_likelier and visits_of(forest, edge):
            favourite = edge
    for seat in range(len(values)):
        values[seat] = value_of(forest, forest.edges[favourite].child, seat)
        luck[seat] += value_of(forest, forest.edges[played].child, seat) - values[seat]


@lean
def _conclude(
    forest: Forest, options: SearchOptions, index: int, results: SearchResults, row: int
) -> None:
    root = forest.nodes[forest.trees[index].root]
    if root.proof == UNPROVED:
        rule.prepare(forest, options, index)
        best = rule.choose(forest, options, index)
    else:
        best = proved_edge(forest, root)
    copy_state(forest.states[forest.trees[index].root], results.states[row])
    results.actions[row], results.is_proved[row] = forest.edges[best].action, root.proof != UNPROVED
    _improve_policy(forest, options, forest.trees[index].root, results.policies[row])
    judge = forest.edges[best].child if visits_of(forest, best) else forest.trees[index].root
    for seat in range(len(forest.values)):
        results.values[row, seat] = value_of(forest, judge, seat)


@lean
def _improve_policy(
    forest: Forest, options: SearchOptions, index: int, policy: NDArray[np.float32]
) -> None:
    """Write the rule's policy target, all of it for proved wins, and none for refuted moves."""
    root = forest.nodes[index]
    is_won = root.proof != UNPROVED and forest.exact[index, root.mover] >= 1
    rule.target(forest, options, root)
    any_open, total = has_open_move(forest, root), 0.0
    for offset, edge in enumerate(edges_of(root)):
        child = forest.edges[edge].child
        if is_won:
            forest.shares[offset] = child != NONE and forest.nodes[child].proof == PROVED
        elif any_open and not is_open(forest, edge):
            forest.shares[offset] = 0.0
        total += forest.shares[offset]
    for offset, edge in enumerate(edges_of(root)):
        policy[forest.edges[edge].action] = forest.shares[offset] / total
