"""PUCT, AlphaZero's rule (Silver et al. 2018): follow argmax Q + c P sqrt(N) / (1 + n)."""

import math

import numpy as np

from pencilzero.base.compiler import lean
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.proofs import is_open
from pencilzero.mcts.tree import (
    NONE,
    UNPROVED,
    Forest,
    Record,
    Records,
    edges_of,
    mean_value,
    value_of,
    visits_of,
)

REFUTED_PENALTY = 1e6
"""The penalty on the score of a move that is proved bad, which puts it after all others."""
_NOISE_CONCENTRATION = 10.0


@lean
def prepare(forest: Forest, options: SearchOptions, root: Record, candidates: Records) -> None:
    """Mix Dirichlet noise into the priors. The more moves there are, the spikier it is."""
    if not options.noisy:
        return
    total = 0.0
    for offset in range(root.edge_count):
        candidates[offset].noise = np.random.gamma(_NOISE_CONCENTRATION / root.edge_count, 1.0)
        total += candidates[offset].noise
    for offset in range(root.edge_count):
        edge = forest.edges[root.first_edge + offset]
        edge.prior += options.noise * (candidates[offset].noise / total - edge.prior)


@lean
def select(forest: Forest, options: SearchOptions, node: Record) -> int:
    """Select the edge to follow. A pending descent counts as a loss, to spread a batch."""
    exploration = options.c_puct * math.sqrt(node.visits + node.pending)
    best, best_score = NONE, -math.inf
    fresh, fresh_prior, tried_prior = NONE, -1.0, 0.0
    for index in edges_of(node):
        edge = forest.edges[index]
        if edge.child == NONE:
            if edge.prior > fresh_prior:
                fresh, fresh_prior = index, edge.prior
            continue
        child = forest.nodes[edge.child]
        visits = max(child.visits + child.pending, 1)  # Another thread may just have added it.
        score = (child.total[node.mover] - child.pending) / visits + exploration * edge.prior / (
            1 + visits
        )
        if not is_open(forest, index):
            score -= REFUTED_PENALTY
        if score > best_score:
            best, best_score = index, score
        tried_prior += edge.prior
    guess = mean_value(node, node.mover) - options.first_play_penalty * math.sqrt(tried_prior)
    return fresh if fresh != NONE and guess + exploration * fresh_prior > best_score else best


@lean
def choose(forest: Forest, options: SearchOptions, node: Record) -> int:
    """Choose the open move with the best visits or cautious value; ties go by value and prior."""
    best, best_rank = NONE, (-1, 0.0, 0.0, 0.0)
    for edge in edges_of(node):
        trust, value = -math.inf, 0.0
        if visits_of(forest, edge):
            child = forest.nodes[forest.edges[edge].child]
            value = value_of(forest, forest.edges[edge].child, node.mover)
            doubt = options.caution / math.sqrt(child.visits) if child.proof == UNPROVED else 0.0
            trust = value - doubt if options.caution else float(child.visits)
        prior = np.float64(forest.edges[edge].prior)
        rank = int(is_open(forest, edge)), trust, value, prior
        if rank > best_rank:
            best, best_rank = edge, rank
    return best


@lean
def target(forest: Forest, root: Record) -> None:
    """Make the visits the policy target. The prior counts only if all went to refuted moves."""
    for offset, edge in enumerate(edges_of(root)):
        forest.shares[offset] = visits_of(forest, edge) + 1e-6 * forest.edges[edge].prior
