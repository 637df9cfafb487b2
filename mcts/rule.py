"""The selection rule in use. A rule is a module with these four functions."""

import numpy as np

from pencilzero.base.compiler import lean
from pencilzero.envs.core.layout import hash_state
from pencilzero.mcts import gumbel, puct
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.tree import Forest, Record


@lean
def prepare(forest: Forest, options: SearchOptions, index: int) -> None:
    """Draw the noise of tree `index`, once for each search, when its root has its priors."""
    tree, candidates = forest.trees[index], forest.candidates[index]
    if tree.prepared:
        return
    tree.prepared = True
    root = forest.nodes[tree.root]
    for offset in range(root.edge_count):
        candidates[offset].visits = 0
    if forest.has_chance:  # Without noise, a search depends only on its position.
        tree.shuffle = hash_state(forest.states[tree.root])
        tree.shuffle ^= np.uint64(np.random.random() * 2.0**53 if options.noisy else 0.0)
    if options.gumbel:
        gumbel.prepare(forest, options, root, candidates)
    else:
        puct.prepare(forest, options, root, candidates)


@lean
def select(forest: Forest, options: SearchOptions, index: int, node: int) -> int:
    """Return the edge that a simulation follows from a node."""
    if options.gumbel:
        return gumbel.select(forest, options, index, node)
    return puct.select(forest, options, forest.nodes[node])


@lean
def choose(forest: Forest, options: SearchOptions, index: int) -> int:
    """Return the edge to play from a root that is not proved."""
    root = forest.nodes[forest.trees[index].root]
    if options.gumbel:
        return gumbel.choose(forest, options, root, forest.candidates[index])
    return puct.choose(forest, options, root)


@lean
def target(forest: Forest, options: SearchOptions, root: Record) -> None:
    """Write the improved policy to `forest.shares`, by edge of the root, in any scale."""
    if options.gumbel:
        gumbel.target(forest, options, root)
    else:
        puct.target(forest, root)
