"""Agents that search a tree: with a network, or with random games."""

from collections.abc import Callable, Sequence

import numpy as np

from pencilzero.agents.base import Analysis, ControlledAgent
from pencilzero.agents.resources import ONE_CORE, Resources
from pencilzero.agents.thinking import Control
from pencilzero.base.errors import UserError
from pencilzero.base.machine import available_memory, require_memory
from pencilzero.envs.core.game import Game, State
from pencilzero.mcts.endings import correct_choices
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.report import line, report
from pencilzero.mcts.rollout import ROLLOUT_OPTIONS, Rollouts
from pencilzero.mcts.search import CACHE_MB, Evaluator, Search, finished_trees
from pencilzero.mcts.team import Team
from pencilzero.mcts.tree import bytes_per_node, most_nodes

_MEGABYTES, _MEGABYTES_FOR_LONG = 256, 1024
_CACHES_SHARE = 1 / 16
_MOST_TREES = 128
_LEAVES = 8
_LONG_SEARCH = 1000
_LINES = 10


def playing_options(game: Game) -> SearchOptions:
    """Return the search's options for playing to win.

    They soften the policy, which training makes so sharp that a search would miss refutations.
    """
    options = SearchOptions(narrows=game.rules.hooks.narrow is not None)
    return options._replace(temperature=2.0, caution=1.0) if game.seats > 1 else options


class SearchingAgent(ControlledAgent):
    """An agent that grows a search tree until its simulations or its time are spent.

    Only a timed agent keeps its tree from one move to the next, and only one with no count of
    simulations uses several threads.
    """

    def __init__(
        self,
        game: Game,
        seed: int,
        simulations: int | None,
        seconds: float | None,
        resources: Resources,
        options: SearchOptions,
        evaluator_for_seed: Callable[[int], Evaluator],
        most_trees: int = 1,
        has_cache: bool = False,
    ) -> None:
        super().__init__(game, seed)
        self.timed, self.seconds = seconds is not None, seconds
        self._evaluator = evaluator_for_seed
        self._simulations, self._rng = simulations, np.random.default_rng(seed)
        self._team: Team | None = None
        if seconds is None:
            nodes = (simulations or 0) + 1
            trees = max(1, min(most_trees, most_nodes(game, _MEGABYTES) // nodes))
            require_memory({"the agent's simulations": nodes * bytes_per_node(game)})
            self._search = Search(game, options, trees, nodes, CACHE_MB * has_cache)
            return
        self._team = _team_for(game, options, simulations, seconds, resources, has_cache)
        self._search = self._team.search
        if not (start := game.initial().after_chance(np.random.default_rng(0))).is_over:
            self._team.run(start.array.copy(), self._evaluator(0), warm_up := Control(None), 1)
            self._team.prune(warm_up)  # All kernels are loaded now, off the clock.
            self._analysis(start, warm_up)

    def _think(
        self, states: Sequence[State], control: Control, seed: int | None = None
    ) -> list[int]:
        """Search the states side by side, and give the action for each."""
        search, arrays = self._search, np.stack([state.array for state in states])
        evaluator = self._evaluator(int(self._rng.integers(2**32)) if seed is None else seed)

        def look() -> None:
            if control.wants_news():
                control.tell(self._analysis(states[0], control))

        if self._team:
            self._team.run(arrays[0], evaluator, control, self._simulations, look)
            return self._choices()
        search.start(arrays, self._simulations or 0)
        while len(finished_trees(search.forest, search.active)) < search.active:
            search.simulate(evaluator)
            if control.is_over():
                break
            look()
        return self._choices()

    def _choices(self) -> list[int]:
        search, actions = self._search, self._search.results().actions
        correct_choices(self.game.engine, search.forest, search.options, actions)
        return actions.tolist()

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        actions = [int(state.legal_actions[0]) for state in states]
        with_a_choice = [i for i, state in enumerate(states) if len(state.legal_actions) > 1]
        trees = len(self._search.forest.trees)
        for first in range(0, len(with_a_choice), trees):
            group = with_a_choice[first : first + trees]
            chosen = [states[i] for i in group]
            seed = None if seeds is None else seeds[group[0]]
            for index, action in zip(group, self._think(chosen, Control(self.seconds), seed)):
                actions[index] = action
        return actions

    def _choose_until(self, state: State, control: Control) -> str:
        actions = state.legal_actions
        return state.name_of(actions[0] if len(actions) == 1 else self._think([state], control)[0])

    def _analyze_until(self, state: State, control: Control) -> Analysis:
        self._think([state], control)
        return self._analysis(state, control)

    def _analysis(self, state: State, control: Control) -> Analysis:
        (action,) = self._choices()
        found, seat = report(self._search, action=action), state.to_move
        ranked = sorted(found.moves, key=lambda m: (m.action != action, -m.visits, -m.prior))
        moves = {state.name_of(move.action): move for move in ranked}
        values = {name: move.values[seat] for name, move in moves.items() if move.values}
        lines = [_named(state, line(self._search, move.action)) for move in ranked[:_LINES]]
        dropped = dict.fromkeys((move for move in state.legal_moves() if move not in moves), 0)
        return Analysis(
            priors={name: move.prior for name, move in moves.items()} | dropped,
            visits={name: move.visits for name, move in moves.items()} | dropped,
            values=values,
            value=found.values,
            line=lines[0],
            proved={name: values[name] for name, move in moves.items() if move.is_proved},
            is_proved=found.is_proved,
            lines={each[0]: each for each in lines},
            simulations=int(self._search.forest.trees[0]["simulations"]),
            seconds=control.elapsed,
        )


def _named(state: State, actions: list[int]) -> list[str]:
    names = []
    for action in actions:
        names.append(state.name_of(action))
        state = State(state.game, state.array, action)
    return names


def _team_for(
    game: Game,
    options: SearchOptions,
    simulations: int | None,
    seconds: float,
    resources: Resources,
    has_cache: bool,
) -> Team:
    """Make the search of an agent on the clock. It touches its memory only as its tree grows."""
    threads = 1 if simulations else resources.threads_for(game)
    usual = _MEGABYTES_FOR_LONG if seconds > 1 or threads > 1 else _MEGABYTES
    megabytes = resources.megabytes or min(usual, available_memory() / 2**21)
    require_memory({"megabytes": int(megabytes * 2**20)})
    cache_mb = has_cache * _CACHES_SHARE * megabytes
    nodes = most_nodes(game, megabytes - cache_mb)
    if nodes < 2:
        raise UserError(f"a search of {game.name} needs more memory; raise megabytes")
    return Team(game, options, nodes, cache_mb, threads)


class NetworkAgent(SearchingAgent):
    """An agent whose PUCT search is guided by a network. It draws no random numbers."""

    def __init__(
        self,
        game: Game,
        evaluator: Evaluator,
        simulations: int | None = None,
        seconds: float | None = None,
        resources: Resources = ONE_CORE,
    ) -> None:
        # Several leaves at a time cost a little strength a simulation, and save much time.
        is_long = seconds is not None or (simulations or 0) > _LONG_SEARCH
        is_batched = is_long and evaluator.is_batched
        options = playing_options(game)._replace(leaves=_LEAVES if is_batched else 1)
        options = options._replace(narrows=options.narrows and simulations != 0)
        if seconds is not None and not (evaluator.is_batched or game.has_chance):
            options = options._replace(transpositions=True)
        # With several leaves, a cache hit changes their order: moves would depend on the past.
        has_cache = not is_batched or seconds is not None
        super().__init__(
            game,
            0,
            simulations,
            seconds,
            resources,
            options,
            lambda _: evaluator,
            _MOST_TREES,
            has_cache,
        )


class RolloutAgent(SearchingAgent):
    """The agent `rollout:N`, whose search judges a position by playing it out at random."""

    def __init__(
        self,
        game: Game,
        seed: int,
        simulations: int | None = None,
        seconds: float | None = None,
        resources: Resources = ONE_CORE,
    ) -> None:
        super().__init__(game, seed, simulations, seconds, resources, ROLLOUT_OPTIONS, Rollouts)
