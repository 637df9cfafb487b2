"""`pz.search`, which offers the search of self-play to a training loop of the user's own."""

import weakref
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.agents.loading import checked_simulations
from pencilzero.agents.networks import evaluator_of_network
from pencilzero.base.errors import UserError, unknown, wrong_type
from pencilzero.base.machine import require_memory
from pencilzero.envs.core.game import Game, State, generator_of
from pencilzero.envs.core.layout import CHANCE, MOVER, Ints
from pencilzero.envs.core.vector import VectorEnv, arrays_of
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.mcts.options import ALGORITHMS, SearchOptions
from pencilzero.mcts.results import moves_to_play
from pencilzero.mcts.search import CACHE_MB, Search, nodes_for, seed_thread
from pencilzero.mcts.tree import bytes_per_node


class Searched(NamedTuple):
    """The result of `pz.search`: a move to play and two training targets for each game."""

    actions: NDArray[np.int64]  # [games]
    policies: NDArray[np.float32]  # [games, actions]: the improved policy
    values: NDArray[np.float32]  # [games, seats], counted from the mover


class _Kept(NamedTuple):
    """A search, and the network whose answers its trees and its cache hold."""

    search: Search
    simulations: int
    weights: tuple[Any, Hashable]
    evaluate: NetworkEvaluator


_kept: "weakref.WeakKeyDictionary[VectorEnv, _Kept]" = weakref.WeakKeyDictionary()


def search(
    states: VectorEnv | Iterable[State],
    network: Any,
    simulations: int = 32,
    *,
    algorithm: str = "gumbel",
    seed: Any = None,
    explore: bool = True,
    weights_version: Hashable = None,
) -> Searched:
    """Search many positions as one batch, and return their actions, policies and values.

    `states` is a vector env, or a list of one game's states with a seat to move. `network` is a
    torch module, or a function from an array of observations to `[batch, actions]` logits and
    `[batch, seats]` returns, counted from the mover. Each position gets `simulations` simulations
    of the `algorithm`, which is "gumbel" or "puct".

    `explore` adds the noise of self-play, drawn from `seed`. A vector env keeps its trees and the
    network's answers between calls for as long as a given `weights_version` stays the same.

    Raises ValueError for a bad argument or a search that would not fit in memory, and
    FloatingPointError if the network's answer is not finite.
    """
    game, arrays = _positions(states)
    if not callable(network):
        raise wrong_type("network", "a torch module or a function", network)
    budget = checked_simulations(simulations, 1)
    if algorithm not in ALGORITHMS:
        raise unknown("algorithm", str(algorithm), ALGORITHMS)
    rng = generator_of(seed)
    options = SearchOptions(gumbel=algorithm == "gumbel", noisy=bool(explore))

    keeper = states if isinstance(states, VectorEnv) and weights_version is not None else None
    # It is taken out while in use, so that neither a second thread nor a failure can spoil it.
    kept = None if keeper is None else _kept.pop(keeper, None)
    weights = network, weights_version
    if kept and (kept.search.options, kept.simulations) == (options, budget):
        trees, reuse = kept.search, kept.weights == weights
    else:
        nodes, games = nodes_for(budget, reuse=keeper is not None), len(arrays)
        needed = games * nodes * bytes_per_node(game)
        require_memory({"simulations, or the number of games": needed})
        trees, reuse = Search(game, options, games, nodes, 0 if keeper is None else CACHE_MB), False
    # A new evaluator is what makes a search empty its cache.
    evaluate = kept.evaluate if kept and reuse else evaluator_of_network(network, game)

    seed_thread(int(rng.integers(2**32)))
    trees.start(arrays, budget, reuse=reuse)
    trees.run(evaluate)
    found = trees.results()
    actions = moves_to_play(options, found)
    if keeper is not None:
        _kept[keeper] = _Kept(trees, budget, weights, evaluate)
    from_mover = (arrays[:, MOVER, None] + np.arange(game.seats)) % game.seats
    return Searched(actions, found.policies, np.take_along_axis(found.values, from_mover, axis=1))


def _positions(states: VectorEnv | Iterable[State]) -> tuple[Game, Ints]:
    if isinstance(states, VectorEnv):
        return states.game, arrays_of(states)
    listed = list(states) if isinstance(states, Iterable) else []
    if not listed or not all(isinstance(state, State) for state in listed):
        raise wrong_type("states", "a vector env, or a list of one or more states", states)
    game = listed[0].game
    for index, state in enumerate(listed):
        if state.game is not game and state.game != game:
            raise UserError(f"state {index} is of {state.game}, but the first is of {game}")
        if state.is_over:
            raise UserError(f"state {index} is over, so it has no move to search")
        if state.to_move == CHANCE:
            raise UserError(f"dice are next in state {index}; roll them with after_chance(rng)")
    return game, np.stack([state.array for state in listed])
