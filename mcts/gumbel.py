"""Gumbel search (Danihelka et al. 2022), which improves the policy with few simulations.

The improved policy is softmax(log P + sigma(Q)), where an unvisited move's Q is completed from
the node's own estimate and its visited moves.
"""

import math
from typing import NamedTuple

import numpy as np

from pencilzero.base.compiler import lean
from pencilzero.mcts import puct
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.proofs import has_open_move, is_open
from pencilzero.mcts.tree import (
    NONE,
    UNPROVED,
    Forest,
    Record,
    Records,
    edges_of,
    mean_value,
    visits_of,
)

_VISIT_OFFSET = 50


class Completion(NamedTuple):
    unvisited: float  # the Q of a move with no visits
    highest: float  # the highest Q, taken off before exp so that it cannot overflow
    scale: float  # sigma(Q) = scale * Q
    likeliest_fresh: int  # the edge with the highest prior among those with no child, or NONE
    fresh_prior: float  # the sum of their priors


@lean
def prepare(forest: Forest, options: SearchOptions, root: Record, candidates: Records) -> None:
    """Give each move of the root its log prior plus Gumbel noise."""
    for offset, edge in enumerate(edges_of(root)):
        variate = np.random.exponential() if options.noisy else 1.0
        candidates[offset].logit = math.log(forest.edges[edge].prior / variate)


@lean
def select(forest: Forest, options: SearchOptions, index: int, node: int) -> int:
    tree = forest.trees[index]
    if node == tree.root:
        return _select_by_halving(forest, options, tree, forest.candidates[index])
    edge = _select_by_lag(forest, options, forest.nodes[node])
    child = forest.edges[edge].child
    # The paper's rule grows greedy, and would repeat a proved draw for ever. PUCT looks on.
    if options.proofs and child != NONE and forest.nodes[child].proof != UNPROVED:
        return puct.select(forest, options, forest.nodes[node])
    return edge


@lean
def choose(forest: Forest, options: SearchOptions, root: Record, candidates: Records) -> int:
    """Return the best of the moves that halving has kept to the end."""
    return _best_candidate(forest, options, root, candidates, np.iinfo(np.int32).max)


@lean
def target(forest: Forest, options: SearchOptions, root: Record) -> None:
    completion = _complete(forest, options, root)
    for offset, edge in enumerate(edges_of(root)):
        forest.shares[offset] = _weight(forest, root, edge, completion)


@lean
def visits_due(considered: int, budget: int, turn: int) -> int:
    """Return the visits so far of the move that this turn of sequential halving goes to.

    Each phase spends an equal share of the budget evenly, then drops the worse half.
    """
    if considered == 1:
        return turn
    phases, visits = math.ceil(math.log2(considered)), 0
    while True:
        rounds = max(1, budget // (phases * considered))
        if turn < rounds * considered:
            return visits + turn // considered
        turn -= rounds * considered
        visits += rounds
        considered = max(2, considered // 2)


@lean
def _select_by_halving(
    forest: Forest, options: SearchOptions, tree: Record, candidates: Records
) -> int:
    """Select at the root, by halving. A turn that only a refuted move could take is skipped."""
    root = forest.nodes[tree.root]
    considered = min(options.considered, root.edge_count)
    while True:
        due = visits_due(considered, tree.budget, tree.simulations + tree.skipped)
        edge = _best_candidate(forest, options, root, candidates, due)
        if edge != NONE:
            return edge
        tree.skipped += 1


@lean
def _best_candidate(
    forest: Forest, options: SearchOptions, root: Record, candidates: Records, most_visits: int
) -> int:
    """Pick by noise, P and Q among the open moves with the most visits up to that many."""
    completion, any_open = _complete(forest, options, root), has_open_move(forest, root)
    best, best_visits, best_score = NONE, 0, -math.inf
    for offset, edge in enumerate(edges_of(root)):
        visits = candidates[offset].visits
        if not best_visits <= visits <= most_visits:
            continue
        score = candidates[offset].logit + _advantage(forest, root, edge, completion)
        is_better = visits > best_visits or score > best_score
        if is_better and (is_open(forest, edge) or not any_open):
            best, best_visits, best_score = edge, visits, score
    return best


@lean
def _select_by_lag(forest: Forest, options: SearchOptions, node: Record) -> int:
    """Select below the root: the move whose visits lag furthest behind the improved policy."""
    completion = _complete(forest, options, node)
    if node.visits + node.pending == 1:
        return completion.likeliest_fresh
    total = completion.fresh_prior * math.exp(_sigma(completion, completion.unvisited))
    for offset, edge in enumerate(edges_of(node)):
        # Moves with no child share one Q, so only the likeliest of them can be chosen.
        if forest.edges[edge].child != NONE or edge == completion.likeliest_fresh:
            forest.shares[offset] = _weight(forest, node, edge, completion)
            total += forest.shares[offset] if edge != completion.likeliest_fresh else 0.0

    best, best_score = NONE, -math.inf
    for offset, edge in enumerate(edges_of(node)):
        child = forest.edges[edge].child
        if child == NONE and edge != completion.likeliest_fresh:
            continue
        score = forest.shares[offset] / total
        if child != NONE:
            visits = forest.nodes[child].visits + forest.nodes[child].pending
            score -= visits / (node.visits + node.pending)
        if not is_open(forest, edge):
            score -= puct.REFUTED_PENALTY
        if score > best_score:
            best, best_score = edge, score
    return best


@lean
def _complete(forest: Forest, options: SearchOptions, node: Record) -> Completion:
    visits = most = 0
    prior = weighted = fresh_prior = 0.0
    highest, fresh, likeliest = -1.0, NONE, np.float32(0)
    for index in edges_of(node):
        edge = forest.edges[index]
        if edge.child == NONE:
            fresh_prior += edge.prior
            if edge.prior > likeliest:
                fresh, likeliest = index, edge.prior
        elif forest.nodes[edge.child].visits > 0:
            count = forest.nodes[edge.child].visits
            visits, most = visits + count, max(most, count)
            value = mean_value(forest.nodes[edge.child], node.mover)
            prior += edge.prior
            weighted += edge.prior * value
            highest = max(highest, value)
    mixed = (node.estimate + visits * weighted / prior) / (1 + visits) if visits else node.estimate
    scale = options.value_scale * (_VISIT_OFFSET + most)
    return Completion(mixed, max(highest, mixed), scale, fresh, fresh_prior)


@lean
def _sigma(completion: Completion, value: float) -> float:
    """Return the paper's sigma(Q), less a constant. The floor keeps its exp above zero."""
    return max(completion.scale * (value - completion.highest), -600.0)


@lean
def _advantage(forest: Forest, node: Record, edge: int, completion: Completion) -> float:
    if visits_of(forest, edge) == 0:
        return _sigma(completion, completion.unvisited)
    return _sigma(completion, mean_value(forest.nodes[forest.edges[edge].child], node.mover))


@lean
def _weight(forest: Forest, node: Record, edge: int, completion: Completion) -> float:
    """Return a move's share of the improved policy, before normalising."""
    return forest.edges[edge].prior * math.exp(_advantage(forest, node, edge, completion))
