"""Let a position that a long search reaches in several ways be searched only once.

The first node of a position is the *twin* of all later ones. A later node keeps its own count of
visits, and takes its value and its proof from the twin. While the twin has more visits, a
simulation ends there without an evaluation. After that it goes on from the twin, and
`forest.trail` notes the jump for the way back.
"""

import numpy as np

from pencilzero.base.compiler import lean
from pencilzero.envs.core.layout import hash_state
from pencilzero.mcts import atomics
from pencilzero.mcts.tree import NONE, UNPROVED, Forest, Record, is_same


@lean
def twin_of(forest: Forest, index: int) -> int:
    """Return the earlier node that searches this one's position, or NONE."""
    return np.int64(atomics.read(forest.twins, index)) if forest.has_twins else NONE  # type: ignore[return-value]


@lean
def find_twin(forest: Forest, index: int) -> None:
    """Give a new node its twin and the twin's priors, or else list it for later ones to find."""
    slot = _slot_of(forest, index)
    other = atomics.read(forest.positions, slot)
    if other == NONE or not is_same(forest.states[other], forest.states[index]):
        atomics.replace(forest.is_shared, forest.positions, slot, other, index)
    elif other < index and atomics.read(forest.nodes[other], "visits") > 0:
        own, known = forest.nodes[index].first_edge, forest.nodes[other].first_edge
        for offset in range(forest.nodes[index].edge_count):  # for when the twin is pruned
            forest.edges[own + offset].prior = forest.edges[known + offset].prior
        atomics.replace(forest.is_shared, forest.twins, index, NONE, other)


@lean
def jumps(forest: Forest, index: int) -> bool:
    """Tell whether a descent goes on from a node's twin, and if so, note it in the trail."""
    node, twin, trail = forest.nodes[index], forest.nodes[forest.twins[index]], forest.trail
    is_behind = node.visits + node.pending < twin.visits
    if is_behind or twin.proof != UNPROVED or trail[0] + 1 == len(trail):
        return False
    trail[0] += 1
    trail[trail[0]] = index
    return True


@lean
def step_back(forest: Forest, index: int) -> int:
    """Return the node from which the last descent came to this one, or NONE from the root."""
    trail = forest.trail
    if forest.has_twins and trail[0] > 0 and forest.twins[trail[trail[0]]] == index:
        trail[0] -= 1
        return np.int64(trail[trail[0] + 1])  # type: ignore[return-value]
    return np.int64(forest.nodes[index].parent)  # type: ignore[return-value]


@lean
def renumber_twins(forest: Forest, tree: Record, top: int) -> None:
    """Move the twins as `compact` will move the nodes. A node that loses its twin stands alone."""
    for old in range(top, tree.next_node if forest.has_twins else top):
        new, twin = forest.new_index[old], forest.twins[old]
        if new != NONE:
            forest.twins[new] = forest.new_index[twin] if twin >= top else NONE


@lean
def list_positions(forest: Forest, tree: Record) -> None:
    """Fill the table of positions anew, after the tree has been planted or compacted."""
    for slot in range(len(forest.positions)):
        forest.positions[slot] = NONE
    for index in range(tree.next_node - 1, tree.root if forest.has_twins else tree.next_node, -1):
        if forest.twins[index] == NONE and forest.nodes[index].edge_count > 0:
            forest.positions[_slot_of(forest, index)] = index


@lean
def _slot_of(forest: Forest, index: int) -> int:
    return np.int64(hash_state(forest.states[index]) % np.uint64(len(forest.positions)))  # type: ignore[return-value]
