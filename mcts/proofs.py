"""Exact results in the tree (MCTS-Solver, Winands et al. 2008), for any number of seats.

A proved node has each seat's exact return in `forest.exact`. With dice, that is an expectation.
"""

from pencilzero.base.compiler import lean
from pencilzero.envs.core.layout import CHANCE
from pencilzero.mcts import atomics
from pencilzero.mcts.tree import (
    NONE,
    PROVED,
    REFUTED,
    UNPROVED,
    Forest,
    Record,
    edges_of,
    is_proved,
)

_ROUNDING = 1e-6
"""Returns that differ by no more than this are equal. Odds are kept in single precision."""


@lean
def try_to_prove(forest: Forest, index: int) -> None:
    """Look at a node again, now that one of its children is proved."""
    if forest.nodes[index].mover == CHANCE:
        _prove_roll(forest, index)
    else:
        _prove_choice(forest, index)


@lean
def copy_proof(forest: Forest, source: int, index: int) -> None:
    """Prove a node by another of the same position."""
    node = forest.nodes[index]
    if _claims(forest, node):
        for seat in range(len(forest.values)):
            forest.exact[index, seat] = forest.exact[source, seat]
        node.proof_length += forest.nodes[source].proof_length
        atomics.replace(forest.is_shared, node, "proof", UNPROVED, PROVED)


@lean
def proved_edge(forest: Forest, node: Record) -> int:
    """Return the best proved move. Of equals, it is the quickest win or the longest resistance."""
    best, best_rank = NONE, (-2.0, 0)
    for edge in edges_of(node):
        index = forest.edges[edge].child
        if index != NONE and is_proved(forest.nodes[index]):
            value, length = forest.exact[index, node.mover], forest.nodes[index].proof_length
            rank = value, -length if value > 0 else +length
            if rank > best_rank:
                best, best_rank = edge, rank
    return best


@lean
def is_open(forest: Forest, edge: int) -> bool:
    """Whether a move is not refuted: not proved to be hopeless, or worse than another."""
    child = forest.edges[edge].child
    return child == NONE or forest.nodes[child].proof != REFUTED


@lean
def has_open_move(forest: Forest, node: Record) -> bool:
    for edge in edges_of(node):  # noqa: SIM110 (Numba takes no generator expression)
        if is_open(forest, edge):
            return True
    return False


@lean
def _prove_choice(forest: Forest, index: int) -> None:
    """Refute what moves can be, and prove the node if one returns 1, or if all are proved.

    A seat that cannot do better may still decide what the others get. So all its best moves must
    then have the same returns.
    """
    node = forest.nodes[index]
    chosen = forest.edges[proved_edge(forest, node)].child
    best, is_settled = forest.exact[chosen, node.mover], True
    for edge in edges_of(node):
        child = forest.edges[edge].child
        if child == NONE or not is_proved(forest.nodes[child]):
            is_settled = False
            continue
        value = forest.exact[child, node.mover]
        is_worse = best - value > _ROUNDING
        if is_worse or value <= _hopeless(forest):
            forest.nodes[child].proof = REFUTED
        for seat in range(0 if is_worse else len(forest.values)):
            is_settled &= abs(forest.exact[child, seat] - forest.exact[chosen, seat]) <= _ROUNDING
    if (is_settled or best >= 1) and _claims(forest, node):
        for seat in range(len(forest.values)):
            forest.exact[index, seat] = forest.exact[chosen, seat]
        node.proof_length += forest.nodes[chosen].proof_length + 1
        atomics.replace(forest.is_shared, node, "proof", UNPROVED, PROVED)


@lean
def _prove_roll(forest: Forest, index: int) -> None:
    """Prove a chance node if all its outcomes are."""
    node, longest, weights = forest.nodes[index], 0, 0.0
    for edge in edges_of(node):
        child = forest.edges[edge].child
        if child == NONE or not is_proved(forest.nodes[child]):
            return
        longest = max(longest, forest.nodes[child].proof_length)
        weights += forest.edges[edge].prior
    if not _claims(forest, node):
        return
    for seat in range(len(forest.values)):
        weighted = 0.0
        for edge in edges_of(node):
            weighted += forest.edges[edge].prior * forest.exact[forest.edges[edge].child, seat]
        forest.exact[index, seat] = weighted / weights  # so a sure win is exactly 1
    node.proof_length += longest + 1
    atomics.replace(forest.is_shared, node, "proof", UNPROVED, PROVED)


@lean
def _claims(forest: Forest, node: Record) -> bool:
    """Take the right to write a node's proof, unless another thread has."""
    return atomics.replace(forest.is_shared, node, "is_claimed", 0, 1)


@lean
def _hopeless(forest: Forest) -> float:
    """Return the most that a move may be worth for any unproved one to be a better try."""
    seats = len(forest.values)
    if forest.is_graded or (seats == 1 and forest.has_chance):
        return -1.0
    return 0.0 if seats == 1 else -1.0 / (seats - 1)  # a failed puzzle's best credit, or a loss
