"""Self-play: search, record, move; and at a game's end, turn its values into targets."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import ONGOING, Ints
from pencilzero.mcts.results import SearchResults, Trees
from pencilzero.mcts.search import CACHE_MB, Evaluator, Search, nodes_for, seed_thread
from pencilzero.mcts.tree import OVERLONG, bytes_per_node
from pencilzero.training.plan import SelfPlayPlan
from pencilzero.training.selfplay.openings import Openings
from pencilzero.training.targets import Positions, bytes_per_position, to_td_targets


class GameBatch(NamedTuple):
    """What a stretch of self-play produced, and what it cost."""

    games: list[Positions]
    finals: list[Ints]
    """The state in which each game ended."""
    simulations: int
    evaluations: int
    seconds: float
    network_seconds: float


class SelfPlay:
    """Keeps many games going, a tree each. It knows nothing of who learns from them."""

    def __init__(self, game: Game, plan: SelfPlayPlan, rng: np.random.Generator) -> None:
        self.game, self._plan, self._rng = game, plan, rng
        count, nodes = plan.games, nodes_for(plan.simulations, plan.reuse)
        self._search = Search(game, plan.search, count, nodes, CACHE_MB if plan.cache else 0)
        self._openings = Openings(game, plan, rng)
        self._records = Positions.blank(game, count, game.longest)
        self._is_proved = np.zeros((count, game.longest), np.bool_)
        self._lengths = np.zeros(count, np.int64)
        seed_thread(int(rng.integers(2**32)))
        starts = np.stack([self._openings.draw() for _ in range(count)])
        self._search.start(starts, plan.simulations)

    def play(self, evaluator: Evaluator, rounds: int) -> GameBatch:
        """Play on for some rounds of the search. Each game moves as soon as its search ends."""
        search, games, finals, began = self._search, [], [], time.perf_counter()
        search.simulations = search.evaluations = 0
        search.network_seconds = 0.0
        seed_thread(int(self._rng.integers(2**32)))
        for _ in range(rounds):
            search.simulate(evaluator)
            if len(trees := search.finished()) == 0:
                continue
            results = search.results(trees)
            self._record(trees, results)
            outcomes = search.play(
                trees, search.moves_to_play(results, self._rng), self._plan.reuse
            )
            for row in np.flatnonzero(outcomes != ONGOING).tolist():
                games.append(self._finish(trees[row], int(outcomes[row])))
                finals.append(search.position(trees[row]))
                start = self._openings.draw()[None]
                search.start(start, self._plan.simulations, trees[row : row + 1])
        seconds = time.perf_counter() - began
        return GameBatch(
            games, finals, search.simulations, search.evaluations, seconds, search.network_seconds
        )

    def _record(self, trees: Trees, results: SearchResults) -> None:
        moves = self._lengths[trees]
        if moves.max() == self.game.longest:
            raise UserError(OVERLONG)
        self._records.put((trees, moves), Positions.of(results))
        self._is_proved[trees, moves] = results.is_proved
        self._lengths[trees] += 1

    def _finish(self, tree: int, outcome: int) -> Positions:
        moves = tree, slice(self._lengths[tree])
        game, self._lengths[tree] = self._records.take(moves), 0
        to_td_targets(game.values, self._is_proved[moves], outcome, self._plan.td_lambda)
        self._openings.remember(game.states)
        return game


def warm_up(game: Game, plan: SelfPlayPlan, evaluator: Evaluator) -> None:
    """Compile every kernel of self-play, with one move of one game."""
    briefly = replace(plan, simulations=1, games=1)
    SelfPlay(game, briefly, np.random.default_rng(0)).play(evaluator, rounds=2)
    to_td_targets(Positions.blank(game, 0).values, np.zeros(0, np.bool_), ONGOING, 0.0)


def bytes_per_game(game: Game, plan: SelfPlayPlan) -> tuple[int, int]:
    """Estimate what a game in progress needs: for its tree, and for its record and observations."""
    observations = 4 * plan.search.leaves * len(game.encoding.planes) * game.encoding.place_count
    record = game.longest * bytes_per_position(game)
    return nodes_for(plan.simulations, plan.reuse) * bytes_per_node(game), record + observations
