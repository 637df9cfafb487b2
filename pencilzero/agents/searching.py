"""Agents that search a tree: with a network, or with random games."""

from collections.abc import Callable, Sequence

import numpy as np

from pencilzero.agents.base import Analysis, ControlledAgent
from pencilzero.agents.resources import ONE_CORE, Resources
from pencilzero.agents.thinking import Control
from pencilzero.base.machine import require_memory
from pencilzero.envs.core.game import Game, State
from pencilzero.mcts.endings import correct_choices
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.report import report
from pencilzero.mcts.rollout import ROLLOUT_OPTIONS, Rollouts
from pencilzero.mcts.search import CACHE_MB, Evaluator, Search, finished_trees
from pencilzero.mcts.tree import bytes_per_node

_FOREST_BYTES = 256 * 2**20
_MOST_TREES = 128
_LEAVES = 8
_LONG_SEARCH = 1000
_LINES = 10


def playing_options(game: Game) -> SearchOptions:
    """Return the search's options for playing to win.

    They soften the policy, which training makes so sharp that a search would miss refutations.
    """
    return SearchOptions(temperature=2.0, caution=1.0) if game.seats > 1 else SearchOptions()


class SearchingAgent(ControlledAgent):
    """An agent that grows a search tree until its simulations or its time are spent.

    Only a timed agent keeps its tree from one move to the next.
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
        cache_mb: float = 0,
    ) -> None:
        super().__init__(game, seed)
        self.timed, self.seconds = seconds is not None, seconds
        self._evaluator = evaluator_for_seed
        room = _FOREST_BYTES // bytes_per_node(game)
        if seconds is None:
            self._simulations = simulations or 0
            nodes = self._simulations + 1
            self._trees = max(1, min(most_trees, room // nodes))
        else:
            megabytes = resources.megabytes or (1024 if seconds > 1 else 256)
            cache_mb = min(cache_mb, megabytes / 8)
            room = int((megabytes - cache_mb) * 2**20) // bytes_per_node(game)
            self._simulations = min(room // 2, simulations or room)
            self._trees, nodes = 1, 2 * self._simulations
        require_memory({"the agent's simulations": nodes * bytes_per_node(game)})
        self._search = Search(game, options, self._trees, nodes, cache_mb)
        self._rng = np.random.default_rng(seed)
        start = game.initial().after_chance(np.random.default_rng(0))
        if self.timed and not start.is_over:  # load the kernels now, off the clock
            self._search.start(np.stack([start.array]), 1)
            self._search.run(self._evaluator(0))
            self._choices()

    def _think(
        self, states: Sequence[State], control: Control, seed: int | None = None
    ) -> list[int]:
        """Search the states side by side, and give the action for each."""
        search, arrays = self._search, np.stack([state.array for state in states])
        search.start(arrays, self._simulations, reuse=self.timed)
        evaluator = self._evaluator(int(self._rng.integers(2**32)) if seed is None else seed)
        while len(finished_trees(search.forest, search.active)) < search.active:
            search.simulate(evaluator)
            if not control.goes_on():
                break
            if control.wants_news():
                control.tell(self._analysis(states[0], control))
        return self._choices()

    def _choices(self) -> list[int]:
        search, actions = self._search, self._search.results().actions
        correct_choices(self.game.engine, search.forest, search.options, actions)
        return actions.tolist()

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        actions = [int(state.legal_actions[0]) for state in states]
        with_a_choice = [i for i, state in enumerate(states) if len(state.legal_actions) > 1]
        for first in range(0, len(with_a_choice), self._trees):
            group = with_a_choice[first : first + self._trees]
            chosen = [states[i] for i in group]
            seed = None if seeds is None else seeds[group[0]]
            for index, action in zip(group, self._think(chosen, Control(self.seconds), seed)):
                actions[index] = action
        return actions

    def _choose_until(self, state: State, control: Control) -> str:
        return self.game.actions[self._think([state], control)[0]]

    def _analyze_until(self, state: State, control: Control) -> Analysis:
        self._think([state], control)
        return self._analysis(state, control)

    def _analysis(self, state: State, control: Control) -> Analysis:
        (action,) = self._choices()
        found, names, seat = report(self._search, action=action), self.game.actions, state.to_move
        moves = sorted(found.moves, key=lambda m: (m.action != found.line[0], -m.visits, -m.prior))
        values = {names[move.action]: move.values[seat] for move in moves if move.values}
        return Analysis(
            priors={names[move.action]: move.prior for move in moves},
            visits={names[move.action]: move.visits for move in moves},
            values=values,
            value=found.values,
            line=[names[action] for action in found.line],
            proved={names[m.action]: values[names[m.action]] for m in moves if m.is_proved},
            is_proved=found.is_proved,
            lines={
                names[m.action]: [names[a] for a in report(self._search, action=m.action).line]
                for m in moves[:_LINES]
            },
            simulations=int(self._search.forest.trees[0]["simulations"]),
            seconds=control.elapsed,
        )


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
        # With several leaves, a cache hit changes their order: moves would depend on the past.
        cache_mb = 0 if is_batched and seconds is None else CACHE_MB
        super().__init__(
            game,
            0,
            simulations,
            seconds,
            resources,
            options,
            lambda _: evaluator,
            _MOST_TREES,
            cache_mb,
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
