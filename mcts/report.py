"""One search in detail, for people: each move's prior, visits and value, and the expected line."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.engine import Engine, step
from pencilzero.envs.core.layout import CHANCE
from pencilzero.mcts import puct
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.proofs import proved_edge
from pencilzero.mcts.results import conclude
from pencilzero.mcts.search import Search
from pencilzero.mcts.transpositions import twin_of
from pencilzero.mcts.tree import (
    NONE,
    Forest,
    edge_with,
    edges_of,
    is_proved,
    value_of,
    visits_of,
    worth_trying,
)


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
    found = conclude(search.forest, search.options, np.array([index]))
    actions, priors, visits, values, proved = _moves(search.forest, index)
    priors **= search.options.temperature
    *by_move, own = map(tuple, values.clip(-1, 1).tolist())
    seen = [each if count else None for each, count in zip(by_move, visits)]
    columns = actions.tolist(), (priors / priors.sum()).tolist(), visits.tolist(), seen
    moves = list(map(MoveReport, *columns, proved.tolist()))
    chosen = int(found.actions[0]) if action is None else action
    best = moves[columns[0].index(chosen)]
    return Report(moves, best.values or own, bool(found.is_proved[0]), line(search, chosen, index))


def line(search: Search, action: int, index: int = 0) -> list[int]:
    """Return a move at a tree's root, and the play expected after it, with any forced moves."""
    return _line(search.game.engine, search.forest, search.options, index, action).tolist()


@kernel
def _moves(forest: Forest, index: int) -> tuple[NDArray[np.float64], ...]:
    """Return the fields of each root move's report. A last row of values is the root's own."""
    root = forest.trees[index].root
    count, seats = forest.nodes[root].edge_count, len(forest.values)
    actions, priors, visits = np.empty(count, np.int64), np.empty(count), np.empty(count, np.int64)
    values, proved = np.zeros((count + 1, seats)), np.zeros(count, np.bool_)
    for row, edge in enumerate(edges_of(forest.nodes[root])):
        actions[row], priors[row] = forest.edges[edge].action, forest.edges[edge].prior
        visits[row] = visits_of(forest, edge)
        if visits[row]:
            proved[row] = is_proved(forest.nodes[forest.edges[edge].child])
            for seat in range(seats):
                values[row, seat] = value_of(forest, forest.edges[edge].child, seat)
    for seat in range(seats):
        values[count, seat] = value_of(forest, root, seat)
    return actions, priors, visits, values, proved


@kernel
def _line(
    engine: Engine, forest: Forest, options: SearchOptions, index: int, action: int
) -> NDArray[np.int64]:
    root = forest.trees[index].root
    state, actions, length = forest.states[root].copy(), np.empty(engine.longest + 1, np.int64), 0
    edge = edge_with(forest, forest.nodes[root], action)
    while edge != NONE:
        action, legal_count = forest.edges[edge].action, 1
        while legal_count == 1 and length < len(actions):
            actions[length], length = action, length + 1
            legal_count = step(engine, state, action, forest.legal)
            legal_count = worth_trying(engine, forest, forest.trees[index], state, legal_count)
            action = forest.legal[0]
        edge = _expected_after(forest, options, edge)
    return actions[:length]


@lean
def _expected_after(forest: Forest, options: SearchOptions, edge: int) -> int:
    """Return the edge that should follow this one, or NONE. Nobody can expect a roll."""
    if visits_of(forest, edge) <= 1:
        return NONE
    child = np.int64(forest.edges[edge].child)
    twin = twin_of(forest, child)  # type: ignore[arg-type]
    node = forest.nodes[child if twin == NONE else twin]
    if node.mover == CHANCE:
        return NONE
    return proved_edge(forest, node) if is_proved(node) else puct.choose(forest, options, node)
