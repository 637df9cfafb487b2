"""Search given positions, many at once, from Python."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core.compiler import kernel
from pencilzero.envs.core.engine import Engine
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import ONGOING, Ints
from pencilzero.mcts.batch import Batch, Evaluate, absorb, gather, make_batch
from pencilzero.mcts.cache import Cache, make_cache
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.results import best_edge, principal_edge
from pencilzero.mcts.rollout import simulate_randomly
from pencilzero.mcts.simulation import is_finished
from pencilzero.mcts.tree import NONE, Forest, make_forest, plant, reroot, visits_of

_ROLLOUTS_A_CALL = 32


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


class Searcher:
    """Up to `trees` searches side by side, each of at most `nodes` nodes."""

    def __init__(
        self, game: Game, options: SearchOptions, trees: int, nodes: int, cache_mb: float = 0
    ) -> None:
        self.game, self.options = game, options
        self.forest = make_forest(game, trees, nodes)
        self.cache = make_cache(game, cache_mb)
        self.batch = make_batch(game, trees * options.leaves)
        self._active = 0

    def start(self, states: Sequence[State], simulations: int, reuse: bool = False) -> None:
        """With `reuse`, a tree that already holds its new state keeps what is below it."""
        room = self.forest.trees[0]["node_limit"]
        if len(states) > len(self.forest.trees) or simulations >= room:
            raise ValueError("the search is larger than this searcher was made for")
        arrays = np.stack([state.array for state in states])
        _start(self.game.engine, self.forest, arrays, simulations, reuse)
        self._active = len(states)

    def run(self, evaluate: Evaluate, deadline: float = math.inf) -> None:
        """Search with a network until all are finished, or until `time.perf_counter()` says so."""
        parts = self.forest, self.options, self.cache, self.batch
        observations = self.batch.observations.reshape(-1, *self.game.encoding.shape)
        while (size := _gather(self.game.engine, *parts, self._active)) != NONE:
            if size:
                absorb(*parts, *evaluate(observations[:size]))
            if time.perf_counter() >= deadline:
                break

    def run_rollouts(self, seed: int, deadline: float = math.inf) -> None:
        """Search the first tree with random games in place of a network."""
        rng = np.random.default_rng(seed)
        arguments = self.game.engine, self.forest, self.options
        while not simulate_randomly(*arguments, _ROLLOUTS_A_CALL, int(rng.integers(2**32))):
            if time.perf_counter() >= deadline:
                break

    def best_actions(self) -> list[int]:
        edges = _best_edges(self.forest, self.options, self._active)
        return self.forest.edges["action"][edges].tolist()

    def report(self, index: int = 0) -> Report:
        nodes, edges = self.forest.nodes, self.forest.edges
        place = self.forest.trees[index]["root"]
        root, start = nodes[place], State(self.game, self.forest.states[place])

        def values(node: np.void) -> tuple[float, ...]:
            return tuple((node["total"][: self.game.seats] / node["visits"]).tolist())

        moves = edges[root["first_edge"] : root["first_edge"] + root["edge_count"]]
        temperature = self.options.temperature
        total = float((moves["prior"].astype(float) ** temperature).sum())

        def move(edge: np.void) -> MoveReport:
            known = int(edge["action"]), float(edge["prior"]) ** temperature / total
            if edge["child"] == NONE:
                return MoveReport(*known, 0, None, False)
            child = nodes[edge["child"]]
            return MoveReport(*known, int(child["visits"]), values(child), bool(child["proof"]))

        line = edges[_principal_line(self.forest, self.options, index)]
        return Report(
            [move(edge) for edge in moves],
            move(line[0]).values or values(root),
            bool(root["proof"] != ONGOING),
            _with_forced_moves(start, line["action"].tolist()),
        )


def _with_forced_moves(state: State, choices: list[int]) -> list[int]:
    """A line of the tree, with the moves that its edges pass over."""
    line = []
    for choice in choices:
        actions = [choice]
        while len(actions) == 1:
            line.append(actions[0])
            state = State(state.game, state.array, actions[0])
            actions = state.legal_actions.tolist()
    return line


@kernel
def _start(engine: Engine, forest: Forest, states: Ints, simulations: int, reuse: bool) -> None:
    for index in range(len(states)):
        tree, found = forest.trees[index], NONE
        for node in range(tree.root, tree.next_node if reuse else tree.root):
            is_better = found == NONE or forest.nodes[node].visits > forest.nodes[found].visits
            if is_better and np.array_equal(forest.states[node], states[index]):
                found = node
        if found == NONE:
            plant(engine, forest, tree, states[index], simulations)
        else:
            reroot(engine, forest, tree, found, simulations)


@kernel
def _gather(
    engine: Engine, forest: Forest, options: SearchOptions, cache: Cache, batch: Batch, trees: int
) -> int:
    """The size of the next batch, or NONE when every search is finished."""
    size, all_finished = 0, True
    for index in range(trees):
        all_finished &= is_finished(forest, forest.trees[index])
        size = gather(engine, forest, options, cache, batch, index, size)
    return NONE if all_finished else size


@kernel
def _best_edges(forest: Forest, options: SearchOptions, trees: int) -> list[int]:
    return [best_edge(forest, options, index) for index in range(trees)]


@kernel
def _principal_line(forest: Forest, options: SearchOptions, index: int) -> list[int]:
    line = [best_edge(forest, options, index)]
    while visits_of(forest, line[-1]) > 1:
        node = forest.nodes[forest.edges[line[-1]].child]
        if node.edge_count == 0:
            break
        line.append(principal_edge(forest, options, node))
    return line
