"""One simulation: down from the root to a leaf, which is expanded, and back up with its values."""

import math

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import lean
from pencilzero.envs.core.engine import Engine
from pencilzero.envs.core.layout import CHANCE
from pencilzero.mcts import chance, rule
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.proofs import try_to_prove
from pencilzero.mcts.tree import (
    LEAST_PRIOR,
    NONE,
    UNPROVED,
    Forest,
    Record,
    add_child,
    edges_of,
    take_back,
)

Floats = NDArray[np.float32]


@lean
def is_finished(forest: Forest, tree: Record) -> bool:
    """Whether the search has spent its budget or its room, or proved its root."""
    root = forest.nodes[tree.root]
    is_spent = tree.simulations >= tree.budget or tree.is_full
    return root.proof != UNPROVED or (is_spent and root.visits > 0)


@lean
def descend(engine: Engine, forest: Forest, options: SearchOptions, index: int) -> int:
    """Go down one tree to a new or a proved node, and mark the path as pending.

    Returns NONE, with nothing changed, if that node already waits for the network, or if the tree
    has no room for it.
    """
    tree = forest.trees[index]
    leaf, first_edge, first_new = tree.root, NONE, NONE
    if forest.nodes[leaf].visits > 0:
        rule.prepare(forest, options, index)
    shuffle = tree.shuffle
    while forest.nodes[leaf].proof == UNPROVED:
        if forest.nodes[leaf].mover == CHANCE:
            edge = chance.select(forest, options, forest.nodes[leaf], shuffle)
            shuffle = chance.reshuffled(shuffle, forest.edges[edge].action)
        elif forest.nodes[leaf].visits > 0:
            edge = rule.select(forest, options, index, leaf)
        else:
            break
        first_edge = edge if first_edge == NONE else first_edge
        child = forest.edges[edge].child
        if child != NONE:
            leaf = child
        elif tree.next_node < tree.node_limit:
            leaf = add_child(engine, forest, tree, leaf, edge)
            first_new = edge if first_new == NONE else first_new
        else:
            if first_new != NONE:
                take_back(forest, tree, first_new)
            tree.is_full = True
            return NONE
    if forest.nodes[leaf].visits == 0 and forest.nodes[leaf].pending > 0:
        return NONE
    if first_edge != NONE:
        forest.candidates[index, first_edge - forest.nodes[tree.root].first_edge].visits += 1
        tree.simulations += 1
    above = leaf
    while above != NONE:
        forest.nodes[above].pending += 1
        above = forest.nodes[above].parent
    return leaf


@lean
def expand(
    forest: Forest, options: SearchOptions, node: Record, logits: Floats, values: Floats
) -> None:
    """Give a leaf its priors, by a softmax over its legal moves, and `forest` its values."""
    highest, checksum = np.float32(-np.inf), 0.0
    scale, seats = np.float32(1 / options.temperature), len(forest.values)
    for edge in edges_of(node):
        highest = max(highest, logits[forest.edges[edge].action])
    for edge in edges_of(node):
        forest.edges[edge].prior = np.exp(scale * (logits[forest.edges[edge].action] - highest))
        checksum += forest.edges[edge].prior
    scale = np.float32(1 / checksum)
    for edge in edges_of(node):
        forest.edges[edge].prior = max(forest.edges[edge].prior * scale, np.float32(LEAST_PRIOR))
    for turn in range(seats):
        forest.values[(node.mover + turn) % seats] = values[turn]
        checksum += values[turn]
    if not math.isfinite(checksum):
        raise FloatingPointError("the network's output is not finite")


@lean
def back_up(forest: Forest, options: SearchOptions, leaf: int) -> None:
    """Add `forest.values` to a leaf and its ancestors. From a proved node, its exact values go up.

    Values are by seat, so nothing is negated, and a seat may move any number of times in a row.
    A chance node takes its outcomes' expectation, and passes up the change in its total.
    """
    values, seats = forest.values, len(forest.values)
    forest.nodes[leaf].estimate = values[forest.nodes[leaf].mover]
    index, below_is_proved = leaf, False
    while index != NONE:
        node = forest.nodes[index]
        node.visits += 1
        node.pending -= 1
        if options.proofs and below_is_proved and node.proof == UNPROVED:
            try_to_prove(forest, index)
        below_is_proved = node.proof != UNPROVED
        if node.mover == CHANCE and not below_is_proved:
            chance.expect(forest, node, values)
            for seat in range(seats):
                values[seat] = values[seat] * node.visits - node.total[seat]
        for seat in range(seats):
            if below_is_proved:
                values[seat] = forest.exact[index, seat]
                node.total[seat] = values[seat] * node.visits
            else:
                node.total[seat] += values[seat]
        index = node.parent
