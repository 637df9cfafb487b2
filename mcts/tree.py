"""Many search trees in a few preallocated arrays.

Each tree owns a fixed range of the nodes and of the edges. Its root is its first node, and a
parent always comes before its children. Only legal actions have edges.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import lean
from pencilzero.base.errors import UserError
from pencilzero.envs.core.engine import (
    OVERLONG,
    Engine,
    final_returns,
    list_legal,
    list_narrowed,
    step,
    weigh,
)
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import CHANCE, MAX_SEATS, MOVER, Ints, Mask, copy_state
from pencilzero.mcts import atomics

NONE = -1
UNPROVED, PROVED, REFUTED = range(3)
"""What is known of a node. A refuted one is proved too, and its parent's mover should avoid it."""
LEAST_PRIOR = 1e-20
_SPARE_NODES = 32
"""What a tree has besides, with dice, so that a long run of rolls fits even in a small one."""
_PADDING = 32
_MOST_POSITIONS = 2**20
_BYTES_FOR_TWINS = 8
_SAMPLED_GAMES, _SAMPLED_MOVES = 4, 200

NODE = np.dtype(
    [
        ("total", np.float64, MAX_SEATS),  # the sum of the values backed up, by seat
        ("visits", np.int32),  # the node's own evaluation is the first
        ("pending", np.int32),  # descents through here that still wait for the network
        ("parent", np.int32),
        ("first_edge", np.int32),
        ("edge_count", np.int32),
        ("estimate", np.float32),  # the network's value for the mover
        ("mover", np.int8),  # a seat, or CHANCE
        ("skips_a_choice", np.bool_),  # whether `narrow` made a move for a seat on the way here
        ("proof", np.int8),
        ("is_claimed", np.int8),  # whether a thread has begun to write its proof
        ("proof_length", np.int32),  # the moves to the proved end, with forced ones before it
    ],
    align=True,
)
EDGE = np.dtype([("action", np.int32), ("child", np.int32), ("prior", np.float32)], align=True)
TREE = np.dtype(
    [
        ("root", np.int64),
        ("next_node", np.int64),
        ("node_limit", np.int64),
        ("next_edge", np.int64),
        ("budget", np.int64),  # the simulations that this search may make
        ("simulations", np.int64),  # those that it has begun
        ("skipped", np.int64),  # Gumbel: the turns of halving that no open move could take
        ("shuffle", np.uint64),  # decides the order in which outcomes of dice are visited
        ("is_full", np.bool_),  # whether chance nodes have left no room for a simulation
        ("prepared", np.bool_),  # whether the root has had its noise
        ("narrows", np.bool_),  # whether only the moves that the hook `narrow` leaves get edges
    ],
    align=True,
)
CANDIDATE = np.dtype(
    [
        ("logit", np.float64),  # Gumbel's, with its noise
        ("noise", np.float32),  # PUCT's
        ("visits", np.int32),
    ],
    align=True,
)
"""What a search keeps for each edge of its root. Visits inherited with the tree do not count."""

Records = NDArray[Any]
Record = Any


class Forest(NamedTuple):
    trees: Records
    nodes: Records
    edges: Records
    states: Ints  # [nodes, state size]
    exact: NDArray[np.float64]  # [nodes, seats]: a proved node's returns
    candidates: Records  # [trees, actions]
    twins: Mask  # by node, as `transpositions.py` explains
    positions: Mask  # nodes, by the hashes of their states
    trail: Mask  # scratch: how many jumps to twins a descent has made, and from where
    new_index: Mask  # scratch, by node
    legal: Mask  # scratch, by action
    shares: NDArray[np.float64]  # scratch, by edge of one node
    values: NDArray[np.float64]  # scratch, by seat: what is being backed up
    nodes_a_leaf: int
    has_chance: int
    is_graded: int
    is_shared: int  # whether several threads grow the trees, each with scratch of its own
    has_twins: int  # whether transpositions are shared, which needs one tree and one leaf at a time


@functools.lru_cache(maxsize=64)
def nodes_a_leaf(game: Game) -> int:
    """Return the room that a simulation needs: for its leaf, and the chance nodes on its way.

    How many rolls lie between two choices is counted in a few random games.
    """
    if not game.has_chance:
        return 1
    rng, rolls, choices = np.random.default_rng(0), 0, 0
    for _ in range(_SAMPLED_GAMES):
        state = game.initial()
        for _ in range(_SAMPLED_MOVES):
            if state.is_over:
                break
            if len(state.legal_actions) > 1:
                rolls += state.to_move == CHANCE
                choices += state.to_move != CHANCE
            state = state.play(state.random_move(rng))
    return 1 + max(math.ceil(1.25 * rolls / max(choices, 1)), 1)


def bytes_per_node(game: Game) -> int:
    """Return the most memory that a node takes, with its share of the chance nodes.

    Pages for illegal actions are never touched.
    """
    own = NODE.itemsize + 4 + 8 * game.seats + 2 * game.state_size
    return nodes_a_leaf(game) * (own + EDGE.itemsize * len(game.actions))


def make_forest(
    game: Game, trees: int, nodes_each: int, is_shared: bool = False, has_twins: bool = False
) -> Forest:
    """Make trees with room for `nodes_each` nodes, and for the chance nodes between them."""
    nodes_each = nodes_each * nodes_a_leaf(game) + _SPARE_NODES * game.has_chance
    actions, nodes = len(game.actions), trees * nodes_each
    if nodes * actions >= 2**31:
        raise UserError("the search trees would have over 2^31 edges; lower the simulations")
    forest = Forest(
        np.zeros(trees, TREE),
        np.zeros(nodes, NODE),
        np.zeros(nodes * actions, EDGE),
        np.zeros((nodes, game.state_size), np.int16),
        np.zeros((nodes, game.seats)),
        np.zeros((trees, actions), CANDIDATE),
        np.zeros(nodes if has_twins else 1, np.int32),
        np.zeros(min(nodes, _MOST_POSITIONS) if has_twins else 1, np.int32),
        np.zeros(min(game.longest, nodes) + 1 if has_twins else 1, np.int32),
        np.zeros(nodes, np.int32),
        np.zeros(actions, np.int32),
        np.zeros(actions),
        np.zeros(game.seats),
        nodes_a_leaf(game),
        int(game.has_chance),
        int(game.is_graded),
        int(is_shared),
        int(has_twins),
    )
    forest.trees["root"] = forest.trees["next_node"] = np.arange(trees) * nodes_each
    forest.trees["node_limit"] = forest.trees["root"] + nodes_each
    return forest


def most_nodes(game: Game, megabytes: float) -> int:
    """Return the largest `nodes_each` of a single tree that fits in so much memory."""
    by_edges = (2**31 // len(game.actions) - 1 - _SPARE_NODES) // nodes_a_leaf(game)
    each = bytes_per_node(game) + _BYTES_FOR_TWINS
    return min(int(megabytes * 2**20) // each - _SPARE_NODES, by_edges)


def with_own_scratch(forest: Forest) -> Forest:
    """Return the same trees for another thread. Its scratch shares no line of the cache."""

    def apart(array: NDArray[Any]) -> NDArray[Any]:
        return np.zeros(len(array) + 2 * _PADDING, array.dtype)[_PADDING:-_PADDING]

    return forest._replace(
        legal=apart(forest.legal),
        shares=apart(forest.shares),
        values=apart(forest.values),
        trail=apart(forest.trail),
    )


@lean
def mean_value(node: Record, seat: int) -> float:
    return node.total[seat] / node.visits


@lean
def value_of(forest: Forest, index: int, seat: int) -> float:
    """Return a visited node's exact return if it is proved, and otherwise its mean value."""
    node = forest.nodes[index]
    return forest.exact[index, seat] if is_proved(node) else mean_value(node, seat)


@lean
def is_proved(node: Record) -> bool:
    """Whether a node is proved. If so, its exact returns may be read, whoever wrote them."""
    return atomics.read(node, "proof") != UNPROVED


@lean
def edges_of(node: Record) -> range:
    first = max(
        node.first_edge, 0
    )  # With this, the compiler drops its checks for negative indices.
    return range(first, first + node.edge_count)


@lean
def visits_of(forest: Forest, edge: int) -> int:
    child = forest.edges[edge].child
    return 0 if child == NONE else forest.nodes[child].visits


@lean
def edge_with(forest: Forest, node: Record, action: int) -> int:
    """Return the edge of a node that has this action, or NONE."""
    for edge in edges_of(node):
        if forest.edges[edge].action == action:
            return edge
    return NONE


@lean
def find(forest: Forest, tree: Record, state: Ints) -> int:
    """Return the most visited node of a tree that has this state, or NONE."""
    found, most = NONE, 0
    for index in range(tree.root, tree.next_node):
        if forest.nodes[index].visits > most and is_same(forest.states[index], state):
            found, most = index, np.int64(forest.nodes[index].visits)  # type: ignore[assignment]
    return found


@lean
def worth_trying(engine: Engine, forest: Forest, tree: Record, state: Ints, count: int) -> int:
    """Narrow the `count` actions in `forest.legal`, if the tree does that, and count those left."""
    if tree.narrows and count > 1 and state[MOVER] != CHANCE:
        return list_narrowed(engine, state, forest.legal)
    return count


@lean
def plant(engine: Engine, forest: Forest, tree: Record, state: Ints, budget: int) -> None:
    """Begin a search of `state` with an empty tree."""
    tree.next_node, tree.next_edge = tree.root + 1, tree.root * engine.action_count
    copy_state(state, forest.states[tree.root])
    legal_count = list_legal(engine, forest.states[tree.root], forest.legal)
    count = worth_trying(engine, forest, tree, forest.states[tree.root], legal_count)
    _add_node(engine, forest, tree, tree.root, NONE, count)
    _begin(tree, budget)


@lean
def add_child(engine: Engine, forest: Forest, tree: Record, parent: int, edge: int) -> int:
    """Play a move, and all forced moves after it: only a choice needs the network.

    Returns the new node, or NONE if the tree is full, or if another thread has been quicker.
    """
    child = atomics.add(forest.is_shared, tree, "next_node", 1)
    if child >= tree.node_limit:
        atomics.add(forest.is_shared, tree, "next_node", -1)
        tree.is_full = True
        return NONE
    state = forest.states[child]
    copy_state(forest.states[parent], state)
    action, forced, skips_a_choice = forest.edges[edge].action, 0, False
    while True:
        legal_count = step(engine, state, action, forest.legal)
        count = worth_trying(engine, forest, tree, state, legal_count)
        if count != 1:
            break
        action, forced = forest.legal[0], forced + 1
        skips_a_choice |= legal_count > 1
        if forced > engine.longest:
            raise UserError(OVERLONG)
    _add_node(engine, forest, tree, child, parent, count)
    forest.nodes[child].proof_length, forest.nodes[child].skips_a_choice = forced, skips_a_choice
    if atomics.replace(forest.is_shared, forest.edges[edge], "child", NONE, child):
        return child
    forest.nodes[child].parent = NONE  # So the next compaction drops it.
    return NONE


@lean
def take_back(forest: Forest, tree: Record, edge: int) -> None:
    """Remove the child of an edge, with all nodes that were added after it."""
    child = forest.edges[edge].child
    tree.next_node, tree.next_edge = child, forest.nodes[child].first_edge
    forest.edges[edge].child = NONE


@lean
def reroot(engine: Engine, forest: Forest, tree: Record, node: int, budget: int) -> None:
    """Begin a search of one of the tree's nodes, and keep what is known below it.

    A subtree that would leave no room for the budget is dropped.
    """
    kept = _number_subtree(forest, tree, node)
    if tree.root + kept + budget * forest.nodes_a_leaf >= tree.node_limit:
        plant(engine, forest, tree, forest.states[node], budget)
        return
    compact(forest, tree, node, kept)
    _begin(tree, budget)


@lean
def compact(forest: Forest, tree: Record, top: int, kept: int) -> None:
    """Move `top` to the root, and the other nodes that are kept to their `new_index`."""
    tree.next_edge = tree.root * len(forest.legal)
    for old in range(top, tree.next_node):
        if forest.new_index[old] != NONE:
            _move_node(forest, tree, old)
    forest.nodes[tree.root].parent = NONE
    tree.next_node = tree.root + kept


@lean
def _begin(tree: Record, budget: int) -> None:
    tree.budget, tree.simulations, tree.skipped, tree.prepared = budget, 0, 0, False
    tree.is_full = False


@lean
def _add_node(
    engine: Engine, forest: Forest, tree: Record, index: int, parent: int, legal_count: int
) -> None:
    """Make a node of the state that is in its place, with the actions in `forest.legal`."""
    first_edge = _take_edges(forest, tree, index, legal_count)
    node, state = forest.nodes[index], forest.states[index]
    node.parent, node.first_edge, node.edge_count = parent, first_edge, legal_count
    node.mover, node.proof = state[MOVER], UNPROVED if legal_count else PROVED
    node.visits = node.pending = node.proof_length = node.is_claimed = 0
    if forest.has_twins:
        forest.twins[index] = NONE
    for seat in range(MAX_SEATS):
        node.total[seat] = 0.0
    for offset in range(legal_count):
        edge = forest.edges[first_edge + offset]
        edge.action, edge.child = forest.legal[offset], NONE
    if legal_count == 0:
        final_returns(engine, state, forest.exact[index])
    elif node.mover == CHANCE:
        weigh(engine, state, forest.legal, legal_count, forest.shares)
        for offset in range(legal_count):
            forest.edges[first_edge + offset].prior = max(forest.shares[offset], LEAST_PRIOR)


@lean
def _take_edges(forest: Forest, tree: Record, node: int, count: int) -> int:
    """Return where a node's edges go. They must lie in the order of the nodes.

    Threads finish their nodes in any order, so in a shared tree each has a fixed place for them.
    """
    if forest.is_shared:
        return node * len(forest.legal)
    tree.next_edge += count
    return tree.next_edge - count


@lean
def is_same(state: Ints, other: Ints) -> bool:
    for index in range(len(state)):  # noqa: SIM110 (Numba takes no generator expression)
        if state[index] != other[index]:
            return False
    return True


@lean
def _number_subtree(forest: Forest, tree: Record, top: int) -> int:
    """Give each node under `top` its index in the compacted tree, and count them."""
    forest.new_index[top], kept = tree.root, 1
    for old in range(top + 1, tree.next_node):
        parent = forest.nodes[old].parent
        is_kept = parent >= top and forest.new_index[parent] != NONE
        forest.new_index[old] = tree.root + kept if is_kept else NONE
        kept += is_kept
    return kept


@lean
def _move_node(forest: Forest, tree: Record, old: int) -> None:
    """Move a node and its edges to their new places. All move down, so none is overwritten."""
    new = forest.new_index[old]
    copy_state(forest.states[old], forest.states[new])
    forest.nodes[new] = forest.nodes[old]
    node = forest.nodes[new]
    first_edge = _take_edges(forest, tree, new, node.edge_count)
    for seat in range(0 if node.proof == UNPROVED else len(forest.values)):
        forest.exact[new, seat] = forest.exact[old, seat]
    for offset, edge in enumerate(edges_of(node)):
        forest.edges[first_edge + offset] = forest.edges[edge]
        moved = forest.edges[first_edge + offset]
        if moved.child != NONE:
            moved.child = forest.new_index[moved.child]
    node.first_edge = first_edge
    if node.parent != NONE:
        node.parent = forest.new_index[node.parent]
