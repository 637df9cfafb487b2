"""The search, as agents and self-play use it: many trees side by side.

1. `start` gives trees their positions.
2. `run` searches them all to the end; or `simulate` does one round.
3. `results` gives each one's move, improved policy and value.

Self-play moves each tree on as soon as it can, with `finished_trees` and `play_moves`.
"""

import copy
import math
import time
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.base.errors import UserError
from pencilzero.envs.core.engine import OVERLONG, Engine, list_legal, random_action, step
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import CHANCE, MOVER, Ints, copy_state
from pencilzero.mcts.batch import make_batch
from pencilzero.mcts.cache import make_cache
from pencilzero.mcts.chance import add_luck
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.results import SearchResults, Trees, conclude
from pencilzero.mcts.simulation import is_finished
from pencilzero.mcts.tree import (
    NONE,
    Forest,
    Record,
    edge_with,
    find,
    make_forest,
    plant,
    reroot,
    with_own_scratch,
)

CACHE_MB = 16


class Evaluator(ABC):
    """Gives a search the priors and the value of each new leaf: a network, or random games."""

    is_batched = False
    """Whether it is much quicker with many leaves at a time."""

    @abstractmethod
    def simulate(self, search: "Search") -> None:
        """Make one round of simulations in the active trees, brief enough to keep a deadline."""

    def new_workspace(self, search: "Search") -> Any:
        """Allocate what `simulate` finds in `search.workspace`, as threads share an evaluator."""
        return None


class Search:
    """Runs up to `trees` searches, each of at most `nodes` nodes. One thread owns it.

    If it `is_shared`, it has one tree, which other threads may search through `for_another_thread`.
    """

    def __init__(
        self,
        game: Game,
        options: SearchOptions,
        trees: int,
        nodes: int,
        cache_mb: float = 0,
        is_shared: bool = False,
    ) -> None:
        self.game, self.options = game, options
        self.forest = make_forest(game, trees, nodes, is_shared, options.transpositions)
        self.forest.trees["narrows"] = options.narrows and game.rules.hooks.narrow is not None
        self._nodes = nodes
        self.simulations = self.evaluations = 0
        self.network_seconds = 0.0
        """The time spent in networks outside the kernel."""
        self.cache = make_cache(game, cache_mb)
        self.batch = make_batch(game, trees * options.leaves)
        self.active = 0
        """How many of the trees are in use."""
        self.round_length = 1
        """How many times the usual work a round of `simulate` may do."""
        self.workspace: Any = None
        self._evaluator: Evaluator | None = None

    def for_another_thread(self) -> "Search":
        """Return a search of the same tree with the same cache, and with scratch of its own."""
        other = copy.copy(self)
        other.forest = with_own_scratch(self.forest)
        other.batch = make_batch(self.game, self.options.leaves)
        other.workspace = other._evaluator = None
        return other

    def start(self, states: Ints, simulations: int, reuse: bool = False) -> None:
        """Begin a search of each row of `states`, in place of all others.

        With `reuse`, a tree that already holds its new state keeps what is below it.
        """
        if len(states) > len(self.forest.trees) or simulations >= self._nodes:
            raise ValueError("the search is larger than its trees were made for")
        if self.game.has_chance and CHANCE in states[:, MOVER]:
            raise ValueError("a search begins where a seat is to move, and not chance")
        self.active = len(states)
        _start(self.game.engine, self.forest, states, simulations, reuse)

    def run(self, evaluator: Evaluator, deadline: float = math.inf) -> None:
        """Simulate until all searches are finished, or until `time.perf_counter()` says so."""
        while len(finished_trees(self.forest, self.active)) < self.active:
            self.simulate(evaluator)
            if time.perf_counter() >= deadline:
                break

    def simulate(self, evaluator: Evaluator) -> None:
        """Make one round of simulations. A new evaluator empties the cache."""
        if evaluator is not self._evaluator:
            if self._evaluator is not None:
                self.cache.clear()
            self._evaluator, self.workspace = evaluator, evaluator.new_workspace(self)
        self.simulations -= int(self.forest.trees["simulations"].sum())
        evaluator.simulate(self)
        self.simulations += int(self.forest.trees["simulations"].sum())

    def results(self) -> SearchResults:
        return conclude(self.forest, self.options, np.arange(self.active))


def nodes_for(simulations: int, reuse: bool) -> int:
    """Return how many nodes a tree needs to play move after move."""
    return (4 if reuse else 1) * simulations + 2


@kernel
def seed_thread(seed: int) -> None:
    """Seed the noise of searches on this thread. Compiled code has a generator for each."""
    np.random.seed(seed)


@kernel
def _start(engine: Engine, forest: Forest, states: Ints, simulations: int, reuse: bool) -> None:
    for row in range(len(states)):
        tree = forest.trees[row]
        found = find(forest, tree, states[row]) if reuse else NONE
        if found == NONE:
            plant(engine, forest, tree, states[row], simulations)
        else:
            reroot(engine, forest, tree, found, simulations)


@kernel
def finished_trees(forest: Forest, trees: int) -> Trees:
    """List those of the first `trees` whose search is finished."""
    found, count = np.empty(trees, np.int64), 0
    for index in range(trees):
        found[count] = index
        count += is_finished(forest, forest.trees[index])
    return found[:count]


@kernel
def play_moves(
    engine: Engine, forest: Forest, trees: Trees, actions: NDArray[np.int64], reuse: bool
) -> NDArray[np.float32]:
    """Make a move in each of these trees, with the rolls and forced moves after it, and search on.

    With `reuse`, what is known below the move is kept. Returns the luck of the rolls, as
    [trees, seats]: how much more each seat can expect after them than before.
    """
    luck = np.zeros((len(trees), engine.seats), np.float32)
    for row, index in enumerate(trees):
        tree = forest.trees[index]
        node = _follow(engine, forest, tree, actions[row], luck[row])
        if reuse and node != tree.root:
            reroot(engine, forest, tree, node, tree.budget)
        else:
            plant(engine, forest, tree, forest.states[node], tree.budget)
    return luck


@lean
def _follow(
    engine: Engine, forest: Forest, tree: Record, action: int, luck: NDArray[np.float32]
) -> int:
    """Return the node of the next choice. If the tree has none, the root takes that state."""
    node, legal = tree.root, forest.legal
    edge = edge_with(forest, forest.nodes[node], action)
    while edge != NONE and forest.edges[edge].child != NONE:
        if forest.nodes[forest.edges[edge].child].skips_a_choice:
            break  # The network must learn that choice too, as it may have to play without search.
        node = forest.edges[edge].child
        if forest.nodes[node].mover != CHANCE:
            return node
        state = forest.states[node]
        count = list_legal(engine, state, legal)
        action = random_action(engine, state, legal, count, forest.shares, np.random.random())
        edge = edge_with(forest, forest.nodes[node], action)
        add_luck(forest, forest.nodes[node], edge, luck)
    state = forest.states[tree.root]
    copy_state(forest.states[node], state)
    for _ in range(engine.longest + 1):
        count = step(engine, state, action, legal)
        if count == 1:
            action = legal[0]
        elif state[MOVER] == CHANCE:
            action = random_action(engine, state, legal, count, forest.shares, np.random.random())
        else:
            return tree.root
    raise UserError(OVERLONG)
