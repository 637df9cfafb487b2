"""Search with no network: a leaf's value is the result of one random game."""

import numpy as np

from pencilzero.base.compiler import kernel, lean
from pencilzero.base.errors import UserError
from pencilzero.envs.core.engine import (
    OVERLONG,
    Engine,
    final_returns,
    list_legal,
    random_action,
    step,
)
from pencilzero.envs.core.layout import CHANCE, MOVER, Ints, Mask, Odds, copy_state
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.search import Evaluator, Search
from pencilzero.mcts.simulation import back_up, descend, is_finished
from pencilzero.mcts.tree import NONE, UNPROVED, Forest, edges_of

# With no priors to go by, try every move once and explore widely, as UCT does.
ROLLOUT_OPTIONS = SearchOptions(c_puct=4.0, first_play_penalty=-2.0)
_ROLLOUTS_A_ROUND = 32


class Rollouts(Evaluator):
    """Values a leaf by one random game, and gives all its moves the same prior."""

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def simulate(self, search: Search) -> None:
        seed = int(self._rng.integers(2**32))
        parts, most = (search.forest, search.options), _ROLLOUTS_A_ROUND * search.round_length
        _simulate_all(search.game.engine, *parts, search.active, most, seed)


@kernel
def _simulate_all(
    engine: Engine, forest: Forest, options: SearchOptions, trees: int, most: int, seed: int
) -> None:
    """Make up to `most` simulations in each of the first `trees`."""
    np.random.seed(seed)
    state = forest.states[0].copy()
    for index in range(trees):
        for _ in range(most):
            if not is_finished(forest, forest.trees[index]):
                _simulate(engine, forest, options, index, state)


@lean
def play_randomly(engine: Engine, state: Ints, legal: Mask, odds: Odds, moves: int) -> None:
    """Play that many uniform moves in place, or until the game ends, and roll all dice on the way.

    `legal` and `odds` are scratch.
    """
    count = list_legal(engine, state, legal)
    for _ in range(engine.longest + 1):
        is_roll = state[MOVER] == CHANCE
        if count == 0 or (moves == 0 and not is_roll):
            return
        moves -= not is_roll
        action = random_action(engine, state, legal, count, odds, np.random.random())
        count = step(engine, state, action, legal)
    raise UserError(OVERLONG)


@lean
def _simulate(
    engine: Engine, forest: Forest, options: SearchOptions, index: int, state: Ints
) -> None:
    leaf = descend(engine, forest, options, index, False)
    if leaf == NONE:
        return
    node = forest.nodes[leaf]
    if node.proof == UNPROVED:
        for edge in edges_of(node):
            # The jitter breaks ties, which would all go to the first action.
            forest.edges[edge].prior = (1 + 0.01 * (np.random.random() - 0.5)) / node.edge_count
        copy_state(forest.states[leaf], state)
        play_randomly(engine, state, forest.legal, forest.shares, engine.longest + 1)
        final_returns(engine, state, forest.values)
    back_up(forest, options, leaf)
