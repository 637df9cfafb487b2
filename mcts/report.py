"""One search in detail, for people: each move's prior, visits and value, and the expected line."""

from typing import NamedTuple

import numpy as np

from pencilzero.base.compiler import kernel
from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.mcts import puct
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.proofs import proved_edge
from pencilzero.mcts.results import conclude
from pencilzero.mcts.search import Search
from pencilzero.mcts.tree import NONE, UNPROVED, Forest, visits_of


class MoveReport(NamedTuple):
    action: int
    prior: float  # the network's own, whatever the temperature
    visits: int
    values: tuple[float, ...] | None  # by seat, if it was visited
    is_proved: bool


class Report(NamedTuple):
    moves: list[MoveReport]
    values: tuple[float, ...]  # by seat: the best move's, or the root's own if it has no visits
    is_proved: bool
    line: list[int]


def report(search: Search, index: int = 0, action: int | None = None) -> Report:
    """Describe one tree. Its line begins with `action`, or else with the search's own choice."""
    nodes, edges = search.forest.nodes, search.forest.edges
    root, found = (
        nodes[search.forest.trees[index]["root"]],
        conclude(search.forest, search.options, np.array([index])),
    )

    def values(index: int) -> tuple[float, ...]:
        node = nodes[index]
        if node["proof"]:
            return tuple(search.forest.exact[index].tolist())
        return tuple((node["total"][: search.game.seats] / node["visits"]).tolist())

    moves = edges[root["first_edge"] : root["first_edge"] + root["edge_count"]]
    temperature = search.options.temperature
    total = float((moves["prior"].astype(float) ** temperature).sum())

    def move(edge: np.void) -> MoveReport:
        known = int(edge["action"]), float(edge["prior"]) ** temperature / total
        if edge["child"] == NONE:
            return MoveReport(*known, 0, None, False)
        child = nodes[edge["child"]]
        return MoveReport(*known, int(child["visits"]), values(edge["child"]), bool(child["proof"]))

    chosen = found.actions[0] if action is None else action
    best = int(root["first_edge"]) + moves["action"].tolist().index(chosen)
    line = edges[_principal_line(search.forest, search.options, best)]
    return Report(
        [move(edge) for edge in moves],
        move(line[0]).values or values(search.forest.trees[index]["root"]),
        bool(found.is_proved[0]),
        _with_forced_moves(State(search.game, found.states[0]), line["action"].tolist()),
    )


def _with_forced_moves(state: State, choices: list[int]) -> list[int]:
    """Return a line of the tree, with the moves that its edges pass over."""
    line = []
    for choice in choices:
        actions = [choice]
        while len(actions) == 1:
            line.append(actions[0])
            state = State(state.game, state.array, actions[0])
            actions = state.legal_actions.tolist()
    return line


@kernel
def _principal_line(forest: Forest, options: SearchOptions, first_edge: int) -> list[int]:
    line = [first_edge]
    while visits_of(forest, line[-1]) > 1:
        node = forest.nodes[forest.edges[line[-1]].child]
        if node.edge_count == 0 or node.mover == CHANCE:  # Nobody can expect a roll.
            break
        if node.proof == UNPROVED:
            line.append(puct.choose(forest, options, node))
        else:
            line.append(proved_edge(forest, node))
    return line
