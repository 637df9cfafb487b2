"""One simulation: down from the root to a leaf, which is expanded, and back up with its values.

Several threads may simulate in one tree, and none ever waits:

- Counts and totals are added atomically, and a pending descent steers others away as a loss would.
- A node is complete before its edge points to it, and has its priors before its first visit.
- Two threads that meet at one new leaf both evaluate it, and the slower one withdraws.
- A proof is written once, by the thread that has claimed it.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import lean
from pencilzero.envs.core.engine import Engine
from pencilzero.envs.core.layout import CHANCE
from pencilzero.mcts import atomics, chance, rule
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.proofs import copy_proof, try_to_prove
from pencilzero.mcts.transpositions import find_twin, jumps, step_back, twin_of
from pencilzero.mcts.tree import (
    LEAST_PRIOR,
    NONE,
    UNPROVED,
    Forest,
    Record,
    add_child,
    edges_of,
    is_proved,
    take_back,
    value_of,
)

Floats = NDArray[np.float32]


@lean
def is_finished(forest: Forest, tree: Record) -> bool:
    """Whether the search has spent its budget or its room, or proved its root."""
    root = forest.nodes[tree.root]
    is_spent = tree.simulations >= tree.budget or tree.is_full
    return root.proof != UNPROVED or (is_spent and root.visits > 0)


@lean
def descend(
    engine: Engine, forest: Forest, options: SearchOptions, index: int, has_leaves: bool
) -> int:
    """Go down one tree to a new or a proved node, or one with a twin, and mark the path as pending.

    Returns NONE, with nothing marked, if the tree has no room. So it does if that node already
    waits for the network, and the caller `has_leaves` that wait too: it may be one of them.
    """
    tree = forest.trees[index]
    leaf, first_edge, first_new = tree.root, NONE, NONE
    if forest.nodes[leaf].visits > 0:
        rule.prepare(forest, options, index)
    shuffle = tree.shuffle
    while forest.nodes[leaf].proof == UNPROVED:
        node, twin = forest.nodes[leaf], twin_of(forest, leaf)
        if twin != NONE:
            if not jumps(forest, leaf):
                break
            atomics.add(forest.is_shared, node, "pending", 1)
            leaf = twin
            continue
        if node.mover == CHANCE:
            edge = chance.select(forest, options, node, shuffle)
        elif atomics.read(node, "visits") > 0:
            edge = rule.select(forest, options, index, leaf)
        else:
            break
        child = np.int64(forest.edges[edge].child)
        if child == NONE:
            child = add_child(engine, forest, tree, leaf, edge)  # type: ignore[assignment]
            first_new = edge if first_new == NONE and child != NONE else first_new
            if forest.has_twins and child != NONE and forest.nodes[child].edge_count > 0:
                find_twin(forest, child)  # type: ignore[arg-type]
        if child != NONE:
            if node.mover == CHANCE:
                shuffle = chance.reshuffled(shuffle, forest.edges[edge].action)
            atomics.add(forest.is_shared, node, "pending", 1)
            leaf, first_edge = child, edge if first_edge == NONE else first_edge
        elif tree.is_full:
            _withdraw(forest, step_back(forest, leaf))
            if first_new != NONE and not forest.is_shared:
                take_back(forest, tree, first_new)
            return NONE
    node = forest.nodes[leaf]
    if has_leaves and node.visits == 0 and node.pending > 0:
        _withdraw(forest, node.parent)
        return NONE
    atomics.add(forest.is_shared, node, "pending", 1)
    if first_edge != NONE:
        forest.candidates[index, first_edge - forest.nodes[tree.root].first_edge].visits += 1
        atomics.add(forest.is_shared, tree, "simulations", 1)
    return leaf


@lean
def needs_evaluation(forest: Forest, leaf: int) -> bool:
    return forest.nodes[leaf].proof == UNPROVED and twin_of(forest, leaf) == NONE


@lean
def expand(
    forest: Forest, options: SearchOptions, node: Record, logits: Floats, values: Floats
) -> None:
    """Give a leaf its priors, by a softmax over its legal moves, and `forest` its values."""
    highest, checksum = np.float32(-np.inf), 0.0
    scale, seats = np.float32(1 / options.temperature), len(forest.values)
    for edge in edges_of(node):
        highest = max(highest, logits[forest.edges[edge].action])
    for offset, edge in enumerate(edges_of(node)):
        forest.shares[offset] = np.exp(scale * (logits[forest.edges[edge].action] - highest))
        checksum += forest.shares[offset]
    scale = np.float32(1 / checksum)
    for offset, edge in enumerate(edges_of(node)):  # Only once, as other threads may be reading.
        prior = np.float32(forest.shares[offset]) * scale
        forest.edges[edge].prior = max(prior, np.float32(LEAST_PRIOR))
    for turn in range(seats):
        forest.values[(node.mover + turn) % seats] = values[turn]
        checksum += values[turn]
    if not math.isfinite(checksum):
        raise FloatingPointError("the network's output is not finite")


@lean
def back_up(forest: Forest, options: SearchOptions, leaf: int) -> None:
    """Add `forest.values` to a leaf and its ancestors. From a proved node, its exact values go up.

    Values are by seat, so nothing is negated, and a seat may move any number of times in a row.
    A chance node takes its outcomes' expectation, and passes up the change in its total. So does
    a node that takes its twin's value.
    """
    values, seats = forest.values, len(forest.values)
    shared, node = forest.is_shared, forest.nodes[leaf]
    if node.parent != NONE and not needs_evaluation(forest, leaf):
        atomics.add(shared, node, "visits", 1)
    elif not atomics.replace(shared, node, "visits", 0, 1):
        _withdraw(forest, leaf)  # Only a shared tree comes here, and it is the only one.
        atomics.add(shared, forest.trees[0], "simulations", 0 if node.parent == NONE else -1)
        return
    node.estimate = values[node.mover]
    index, below_is_proved = leaf, False
    while index != NONE:
        node = forest.nodes[index]
        if index != leaf:
            atomics.add(shared, node, "visits", 1)
        atomics.add(shared, node, "pending", -1)
        twin = twin_of(forest, index)
        if options.proofs and below_is_proved and node.proof == UNPROVED and twin == NONE:
            try_to_prove(forest, index)
        if twin != NONE and is_proved(forest.nodes[twin]):
            copy_proof(forest, twin, index)
        below_is_proved = is_proved(node)
        for seat in range(seats if twin != NONE else 0):
            values[seat] = value_of(forest, twin, seat) * node.visits - node.total[seat]
        if node.mover == CHANCE and not below_is_proved:
            chance.expect(forest, node, values)
            for seat in range(seats):
                values[seat] = values[seat] * node.visits - node.total[seat]
        for seat in range(seats):
            if below_is_proved:
                values[seat] = forest.exact[index, seat]
                node.total[seat] = values[seat] * node.visits
            else:
                atomics.add(shared, node.total, seat, values[seat])
        index = step_back(forest, index)


@lean
def _withdraw(forest: Forest, index: int) -> None:
    """Take a descent's marks off a node and its ancestors."""
    while index != NONE:
        atomics.add(forest.is_shared, forest.nodes[index], "pending", -1)
        index = step_back(forest, index)
