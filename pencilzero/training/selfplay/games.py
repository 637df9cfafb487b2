"""Self-play: search, record, move; and at a game's end, turn its values into targets."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import ONGOING, Ints, payoff
from pencilzero.mcts.batch import Evaluate
from pencilzero.mcts.options import SearchSettings
from pencilzero.mcts.results import Found, Trees
from pencilzero.mcts.search import CACHE_MB, Search, nodes_for, seed_thread
from pencilzero.mcts.simulation import Floats
from pencilzero.mcts.tree import OVERLONG, bytes_per_node
from pencilzero.training.selfplay.openings import Openings
from pencilzero.training.settings import SelfPlaySettings
from pencilzero.training.targets import Positions, bytes_per_position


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

    def __init__(
        self,
        game: Game,
        search: SearchSettings,
        settings: SelfPlaySettings,
        rng: np.random.Generator,
    ) -> None:
        assert settings.games and search.simulations, "the settings are resolved"
        self.game, self._settings, self._rng = game, settings, rng
        self._simulations, self._reuse = search.simulations, search.reuse
        count, cache_mb = settings.games, CACHE_MB if search.cache else 0
        self._search = Search(game, search.options(), count, _nodes_per_tree(search), cache_mb)
        self._openings = Openings(game, settings, rng)
        self._records = Positions.blank(game, count, game.longest)
        self._is_proved = np.zeros((count, game.longest), np.bool_)
        self._lengths = np.zeros(count, np.int64)
        seed_thread(int(rng.integers(2**32)))
        starts = np.stack([self._openings.draw() for _ in range(count)])
        self._search.start(starts, search.simulations)

    def play(self, network: Evaluate, rounds: int) -> GameBatch:
        """Play on for some rounds of the search. Each game moves as soon as its search ends."""
        search, games, finals, began = self._search, [], [], time.perf_counter()
        search.simulations = search.evaluations = 0
        search.network_seconds = 0.0
        seed_thread(int(self._rng.integers(2**32)))
        for _ in range(rounds):
            search.simulate(network)
            if len(trees := search.finished()) == 0:
                continue
            found = search.results(trees)
            self._record(trees, found)
            outcomes = search.play(trees, search.moves_to_play(found, self._rng), self._reuse)
            for row in np.flatnonzero(outcomes != ONGOING).tolist():
                games.append(self._finish(trees[row], int(outcomes[row])))
                finals.append(search.position(trees[row]))
                start = self._openings.draw()[None]
                search.start(start, self._simulations, trees[row : row + 1])
        seconds = time.perf_counter() - began
        return GameBatch(
            games, finals, search.simulations, search.evaluations, seconds, search.network_seconds
        )

    def _record(self, trees: Trees, found: Found) -> None:
        moves = self._lengths[trees]
        if moves.max() == self.game.longest:
            raise UserError(OVERLONG)
        self._records.put((trees, moves), Positions.of(found))
        self._is_proved[trees, moves] = found.is_proved
        self._lengths[trees] += 1

    def _finish(self, tree: int, outcome: int) -> Positions:
        moves = tree, slice(self._lengths[tree])
        game, self._lengths[tree] = self._records.take(moves), 0
        to_td_targets(game.values, self._is_proved[moves], outcome, self._settings.td_lambda)
        self._openings.remember(game.states)
        return game


@kernel
def to_td_targets(
    values: Floats, is_proved: NDArray[np.bool_], outcome: int, td_lambda: float
) -> None:
    """Turn a game's [moves, seats] search values into TD(lambda) targets, from its end back.

    A target is `td_lambda` of the next one, and the rest is the search's value. A proved value is
    taken as it is, so that a later blunder does not spoil it.
    """
    moves, seats = values.shape
    for seat in range(seats):
        target = payoff(outcome, seat, seats)
        for move in range(moves - 1, -1, -1):
            trust = 0.0 if is_proved[move] else td_lambda
            values[move, seat] = target = trust * target + (1 - trust) * values[move, seat]


def warm_up(
    game: Game, search: SearchSettings, settings: SelfPlaySettings, network: Evaluate
) -> None:
    """Compile every kernel of self-play, with one move of one game."""
    briefly = replace(search, simulations=1), replace(settings, games=1)
    SelfPlay(game, *briefly, np.random.default_rng(0)).play(network, rounds=2)
    to_td_targets(Positions.blank(game, 0).values, np.zeros(0, np.bool_), ONGOING, 0.0)


def bytes_per_game(game: Game, search: SearchSettings) -> tuple[int, int]:
    """What each game in progress may need: for its tree, and for its record and observations."""
    observations = 4 * search.leaves * len(game.encoding.planes) * game.encoding.place_count
    record = game.longest * bytes_per_position(game)
    return _nodes_per_tree(search) * bytes_per_node(game), record + observations


def _nodes_per_tree(search: SearchSettings) -> int:
    return nodes_for(search.simulations or 0, search.reuse)
