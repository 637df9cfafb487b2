"""The search, as agents and self-play use it: many trees side by side.

1. `start` gives trees their positions.
2. `run` searches them all to the end; or `simulate` does one round, and `finished` says which are.
3. `results` gives each one's move, improved policy and value, and `play` makes a move in each.
"""

import math
import time

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel
from pencilzero.envs.core.engine import Engine
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import OUTCOME, Ints
from pencilzero.mcts.batch import Evaluate, absorb, checked_answers, gather, make_batch
from pencilzero.mcts.cache import make_cache
from pencilzero.mcts.inline import simulate_inline
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.results import Found, Trees, conclude
from pencilzero.mcts.rollout import Rollouts, simulate_randomly
from pencilzero.mcts.simulation import is_finished
from pencilzero.mcts.tree import NONE, Forest, add_child, edges_of, make_forest, plant, reroot
from pencilzero.models.tables.evaluator import TableNetwork
from pencilzero.models.tables.forward import new_activations

Evaluator = Evaluate | Rollouts

CACHE_MB = 16
_PLACES_A_ROUND = 2500
"""In one tree, with a table network: under a millisecond, so that a deadline is kept."""


class Search:
    """Up to `trees` searches, each of at most `nodes` nodes. One thread owns it."""

    def __init__(
        self, game: Game, options: SearchOptions, trees: int, nodes: int, cache_mb: float = 0
    ) -> None:
        self.game, self.options = game, options
        self.forest = make_forest(game, trees, nodes)
        self.simulations = self.evaluations = 0
        self.network_seconds = 0.0
        """The time spent in networks outside the kernel."""
        self._cache = make_cache(game, cache_mb)
        self._batch = make_batch(game, trees * options.leaves)
        self._evaluator: Evaluator | None = None
        self._active = 0

    def start(
        self, states: Ints, simulations: int, trees: Trees | None = None, reuse: bool = False
    ) -> None:
        """Begin a search of each row of `states`: in these `trees`, or in place of all others.

        With `reuse`, a tree that already holds its new state keeps what is below it.
        """
        room = self.forest.trees[0]["node_limit"]
        if len(states) > len(self.forest.trees) or simulations >= room:
            raise ValueError("the search is larger than its trees were made for")
        if trees is None:
            trees, self._active = np.arange(len(states)), len(states)
        _start(self.game.engine, self.forest, trees, states, simulations, reuse)

    def run(self, evaluator: Evaluator, deadline: float = math.inf) -> None:
        """Simulate until all searches are finished, or until `time.perf_counter()` says so."""
        while len(self.finished()) < self._active:
            self.simulate(evaluator)
            if time.perf_counter() >= deadline:
                break

    def simulate(self, evaluator: Evaluator) -> None:
        """One round: a batch of leaves, or a few simulations a tree where no batch is needed."""
        if evaluator is not self._evaluator:
            self._take_up(evaluator)
        engine, parts = self.game.engine, (self.forest, self.options, self._cache)
        self.simulations -= int(self.forest.trees["simulations"].sum())
        if isinstance(evaluator, Rollouts):
            simulate_randomly(engine, self.forest, self.options, self._active, evaluator.seed())
        elif isinstance(evaluator, TableNetwork):
            most = math.ceil(_PLACES_A_ROUND / self.game.encoding.place_count)
            self.evaluations += simulate_inline(engine, *parts, self._inline, self._active, most)
        elif size := gather(engine, *parts, self._batch, self._active):
            began = time.perf_counter()
            answers = evaluator(
                self._batch.observations[:size].reshape(size, *self.game.encoding.shape)
            )
            self.network_seconds += time.perf_counter() - began
            self.evaluations += size
            absorb(*parts, self._batch, *checked_answers(answers, self.game, size))
        self.simulations += int(self.forest.trees["simulations"].sum())

    def finished(self) -> Trees:
        return _finished(self.forest, self._active)

    def results(self, trees: Trees | None = None) -> Found:
        return conclude(
            self.forest, self.options, np.arange(self._active) if trees is None else trees
        )

    def moves_to_play(self, found: Found, rng: np.random.Generator) -> NDArray[np.int64]:
        """A noisy PUCT samples from its visits. Gumbel noise has done its own sampling."""
        if self.options.gumbel or not self.options.noisy:
            return found.actions
        races = found.policies / rng.exponential(size=found.policies.shape)
        return np.where(found.is_proved, found.actions, races.argmax(axis=1))

    def play(self, trees: Trees, actions: NDArray[np.int64], reuse: bool) -> Ints:
        """Make a move, and the forced ones after it, and begin to search what follows.

        Returns each game's outcome. With `reuse`, what is known below the move is kept.
        """
        return _play(self.game.engine, self.forest, trees, actions, reuse)

    def position(self, tree: int) -> Ints:
        """A copy of the state at a tree's root."""
        return self.forest.states[self.forest.trees[tree]["root"]].copy()

    def _take_up(self, evaluator: Evaluator) -> None:
        if self._evaluator is not None:
            self._cache.clear()
        self._evaluator = evaluator
        if isinstance(evaluator, TableNetwork):
            network = evaluator.wiring, evaluator.weights
            self._inline = *network, self._batch.observations[0], new_activations(*network)


def nodes_for(simulations: int, reuse: bool) -> int:
    """The room in a tree that plays move after move."""
    return (4 if reuse else 1) * simulations + 2


@kernel
def seed_thread(seed: int) -> None:
    """Seed the noise of searches on this thread. Compiled code has a generator for each."""
    np.random.seed(seed)


@kernel
def _start(
    engine: Engine, forest: Forest, trees: Trees, states: Ints, simulations: int, reuse: bool
) -> None:
    for row, index in enumerate(trees):
        tree, found = forest.trees[index], NONE
        for node in range(tree.root, tree.next_node if reuse else tree.root):
            is_better = found == NONE or forest.nodes[node].visits > forest.nodes[found].visits
            if is_better and np.array_equal(forest.states[node], states[row]):
                found = node
        if found == NONE:
            plant(engine, forest, tree, states[row], simulations)
        else:
            reroot(engine, forest, tree, found, simulations)


@kernel
def _finished(forest: Forest, trees: int) -> Trees:
    found, count = np.empty(trees, np.int64), 0
    for index in range(trees):
        found[count] = index
        count += is_finished(forest, forest.trees[index])
    return found[:count]


@kernel
def _play(
    engine: Engine, forest: Forest, trees: Trees, actions: NDArray[np.int64], reuse: bool
) -> Ints:
    outcomes = np.empty(len(trees), np.int16)
    for row, index in enumerate(trees):
        tree = forest.trees[index]
        for edge in edges_of(forest.nodes[tree.root]):
            if forest.edges[edge].action == actions[row]:
                break
        child = forest.edges[edge].child
        if reuse and child != NONE:
            reroot(engine, forest, tree, child, tree.budget)
        else:
            child = add_child(engine, forest, tree, tree.root, edge) if child == NONE else child
            plant(engine, forest, tree, forest.states[child], tree.budget)
        outcomes[row] = forest.states[tree.root, OUTCOME]
    return outcomes
