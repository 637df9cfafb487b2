"""Chance nodes, where dice are next. An edge is an outcome, and its prior is its probability.

No network is asked about such a node: a simulation passes through it, to a seat's choice.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import lean
from pencilzero.envs.core.layout import mix
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.tree import NONE, UNPROVED, Forest, Record, edges_of, mean_value, visits_of

Values = NDArray[np.float64]


@lean
def select(forest: Forest, options: SearchOptions, node: Record, shuffle: np.uint64) -> int:
    """Return the outcome whose turn has come, so that visits keep in proportion to the odds.

    The first visit is a plain roll. After it, an outcome has its turns at the times (offset + 0,
    1, 2...) / probability, unless it is proved. `shuffle` decides that roll and the offsets.
    """
    if node.visits + node.pending == 0:
        left = _uniform(shuffle)
        for index in edges_of(node):
            left -= forest.edges[index].prior
            if left < 0:
                return index
    best, earliest = np.int64(node.first_edge), math.inf  # if a thread has just proved the last one
    for index in edges_of(node):
        edge = forest.edges[index]
        turn = _uniform(reshuffled(shuffle, edge.action))
        if edge.child != NONE:
            child = forest.nodes[edge.child]
            if options.proofs and child.proof != UNPROVED:
                continue
            turn += child.visits + child.pending
        if turn / edge.prior < earliest:
            best, earliest = index, turn / edge.prior  # type: ignore[assignment]
    return best  # type: ignore[return-value]


@lean
def reshuffled(shuffle: np.uint64, outcome: int) -> np.uint64:
    """Return the shuffle for the next roll, after this outcome.

    Only rolls change it. So rival moves meet the same dice, which makes their comparison fair,
    while the errors below different outcomes are independent, and average out.
    """
    return mix(mix(shuffle + np.uint64(outcome + 1)))


@lean
def expect(forest: Forest, node: Record, values: Values) -> None:
    """Write each seat's expectation over the outcomes that have been visited.

    Until all have, a rare outcome also stands for the rare ones that were passed over.
    """
    least_weight, weights = 0.0, 0.0
    for edge in edges_of(node):
        if visits_of(forest, edge) == 0:
            least_weight = 1 / node.visits
    for seat in range(len(values)):
        values[seat] = 0.0
    for edge in edges_of(node):
        if visits_of(forest, edge):
            child = forest.nodes[forest.edges[edge].child]
            weight = max(np.float64(forest.edges[edge].prior), least_weight)
            weights += weight
            for seat in range(len(values)):
                values[seat] += weight * mean_value(child, seat)
    for seat in range(len(values)):
        values[seat] /= weights


@lean
def add_luck(forest: Forest, node: Record, rolled: int, luck: NDArray[np.float32]) -> None:
    """Add to each seat's luck how much better the edge `rolled` is than the outcomes' average.

    Outcomes without visits count as average. So luck has a mean of zero, however wrong the
    search's values are, and taking it off a result adds no bias.
    """
    for seat in range(len(luck) if visits_of(forest, rolled) else 0):
        weighted = weights = 0.0
        for index in edges_of(node):
            edge = forest.edges[index]
            if visits_of(forest, index):
                weighted += edge.prior * mean_value(forest.nodes[edge.child], seat)
                weights += edge.prior
        met = forest.nodes[forest.edges[rolled].child]
        luck[seat] += mean_value(met, seat) - weighted / weights


@lean
def _uniform(bits: np.uint64) -> float:
    return (mix(bits) >> np.uint64(11)) / 2.0**53
