"""Exact results in the tree (MCTS-Solver, Winands et al. 2008), for any number of seats."""

from pencilzero.base.compiler import lean
from pencilzero.envs.core.layout import DRAWN, ONGOING, WON, payoff
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.tree import NONE, Forest, Record, edges_of


@lean
def try_to_prove(forest: Forest, node: Record, seats: int) -> None:
    """Prove a node if its mover has a proved win, or if every move is proved.

    With three seats or more, a seat that cannot win may still pick the winner, so there the
    moves must all have the same outcome.
    """
    best = proved_edge(forest, node, seats)
    if best == NONE:
        return
    chosen = forest.nodes[forest.edges[best].child]
    if chosen.proof != WON + node.mover:
        for edge in edges_of(node):
            child = forest.edges[edge].child
            if child == NONE or forest.nodes[child].proof == ONGOING:
                return
            if seats > 2 and forest.nodes[child].proof != chosen.proof:
                return
    node.proof = chosen.proof
    node.proof_length += chosen.proof_length + 1


@lean
def proved_edge(forest: Forest, node: Record, seats: int) -> int:
    """Return the best proved move: the quickest win, or else the longest resistance."""
    best, best_rank = NONE, (-2.0, 0)
    for edge in edges_of(node):
        index = forest.edges[edge].child
        if index != NONE and forest.nodes[index].proof != ONGOING:
            child = forest.nodes[index]
            value = payoff(child.proof, node.mover, seats)
            rank = value, -child.proof_length if value > 0 else +child.proof_length
            if rank > best_rank:
                best, best_rank = edge, rank
    return best


@lean
def is_open(forest: Forest, options: SearchOptions, node: Record, edge: int) -> bool:
    """Whether a move is not refuted: not proved to lose, or to leave a puzzle unsolved."""
    child = forest.edges[edge].child
    if child == NONE or not options.proofs:
        return True
    proof = forest.nodes[child].proof
    return (proof == ONGOING) | (proof == DRAWN) | (proof == WON + node.mover)


@lean
def has_open_move(forest: Forest, options: SearchOptions, node: Record) -> bool:
    for edge in edges_of(node):  # noqa: SIM110 (Numba takes no generator expression)
        if is_open(forest, options, node, edge):
            return True
    return False
