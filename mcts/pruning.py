"""Cut a tree down to its most visited part, so that a search can go on in the same memory.

A node keeps all its children or none. So the statistics that guide the search where it spends
most of its time stay exact, and a node that loses its children keeps its own value and priors.
"""

import numpy as np

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.engine import Engine
from pencilzero.envs.core.layout import CHANCE, Ints, Mask
from pencilzero.mcts.proofs import proved_edge
from pencilzero.mcts.transpositions import list_positions, renumber_twins
from pencilzero.mcts.tree import NONE, UNPROVED, Forest, Record, compact, find, plant

_RANKS = 64
"""Nodes are ranked by the logarithm of their parents' visits, in steps of half a doubling."""


@kernel
def move_to(engine: Engine, forest: Forest, state: Ints, most: int) -> None:
    """Make `state` the root of the first tree, and keep about `most` of the nodes below it."""
    tree = forest.trees[0]
    top = find(forest, tree, state)
    if top == NONE or _has_lost_its_proof(forest, top):
        plant(engine, forest, tree, state, 0)
        list_positions(forest, tree)
    elif top != tree.root:
        _prune(forest, tree, top, most, np.zeros(_RANKS + 1, np.int32))


@kernel
def prune(forest: Forest, most: int) -> None:
    """Keep at most so many nodes of the first tree, or else only the root and its moves."""
    _prune(forest, forest.trees[0], forest.trees[0].root, most, np.zeros(_RANKS + 1, np.int32))


@lean
def _has_lost_its_proof(forest: Forest, index: int) -> bool:
    """Whether a node is proved, but lacks the move that proves it: that was pruned, or a twin's."""
    node = forest.nodes[index]
    if node.proof == UNPROVED:
        return False
    edge = proved_edge(forest, node)
    best = -np.inf if edge == NONE else forest.exact[forest.edges[edge].child, node.mover]
    return best < forest.exact[index, node.mover]


@lean
def _prune(forest: Forest, tree: Record, top: int, most: int, counts: Mask) -> None:
    _rank_subtree(forest, tree, top, counts)
    least, kept = _RANKS, counts[_RANKS]
    while least > 0 and kept + counts[least - 1] <= most:
        least -= 1
        kept += counts[least]
    new = tree.root
    for old in range(top, tree.next_node):
        is_kept = forest.new_index[old] >= least
        forest.new_index[old] = new if is_kept else NONE
        new += is_kept
    renumber_twins(forest, tree, top)
    compact(forest, tree, top, kept)
    list_positions(forest, tree)
    tree.is_full = False


@lean
def _rank_subtree(forest: Forest, tree: Record, top: int, counts: Mask) -> None:
    """Write the rank of each node under `top` to `new_index`, and count the nodes of each rank.

    No node outranks its parent. Outcomes have the rank of their chance node, which takes its value
    from them.
    """
    ranks = forest.new_index
    ranks[top], counts[_RANKS] = _RANKS, 1
    for index in range(top + 1, tree.next_node):
        above = forest.nodes[index].parent
        if above < top or ranks[above] == NONE:
            ranks[index] = NONE
            continue
        parent, rank = forest.nodes[above], np.int64(ranks[above])
        if above != top and parent.mover != CHANCE:
            rank = min(rank, int(2 * np.log2(np.float32(parent.visits + 1))))  # type: ignore[arg-type]
        ranks[index] = rank
        counts[rank] += 1
