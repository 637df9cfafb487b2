"""A self-play worker: it knows a game and a network, and nothing of who learns from it."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import Ints
from pencilzero.mcts.batch import Evaluate, absorb, make_batch
from pencilzero.mcts.cache import make_cache
from pencilzero.mcts.tree import bytes_per_node, make_forest
from pencilzero.training.archive import Archive
from pencilzero.training.config import Search, SelfPlay, bytes_per_position
from pencilzero.training.episodes import Plan, advance, begin, make_episodes, seed_thread

CACHE_MB = 32


class Positions(NamedTuple):
    """Positions with their targets, a row each."""

    states: Ints
    policies: NDArray[np.uint16]
    values: NDArray[np.float32]  # by seat


class Edition(NamedTuple):
    """The learner's weights at one moment. Editions are numbered from 0 at each start."""

    number: int
    evaluate: Evaluate


class Harvest(NamedTuple):
    """What a stretch of self-play produced, and what it cost."""

    games: list[Positions]
    editions: list[int]  # the one that each game began under
    simulations: int
    evaluations: int
    seconds: float
    network_seconds: float


def nodes_per_tree(search: Search) -> int:
    return (4 if search.reuse else 1) * search.simulations + 2


def bytes_per_game(game: Game, search: Search) -> tuple[int, int]:
    """What each game in progress may need: for its tree, and for its record and observations."""
    observations = 4 * search.leaves * len(game.encoding.planes) * game.encoding.place_count
    record = game.longest * bytes_per_position(game)
    return nodes_per_tree(search) * bytes_per_node(game), record + observations


class Worker:
    """Keeps many games going, and evaluates a leaf of each in one batch."""

    def __init__(
        self, game: Game, search: Search, selfplay: SelfPlay, rng: np.random.Generator
    ) -> None:
        assert selfplay.games is not None
        self._game, self._settings, self._rng = game, selfplay, rng
        self._options = search.options()
        self._plan = Plan(search.simulations, search.reuse, selfplay.lookahead)
        self._forest = make_forest(game, selfplay.games, nodes_per_tree(search))
        self._cache = make_cache(game, CACHE_MB if search.cache else 0)
        self._batch = make_batch(game, selfplay.games * search.leaves)
        self._episodes = make_episodes(game, selfplay.games)
        self._start = game.initial().array.copy()
        self._archive = Archive()
        self._edition = self._simulations = 0
        self._first_editions = [0] * selfplay.games

    def play(self, edition: Edition, batches: int) -> Harvest:
        """Play on for a number of batches."""
        began = time.perf_counter()
        if edition.number != self._edition:
            self._edition = edition.number
            self._cache.clear()
        seed_thread(int(self._rng.integers(2**32)))
        parts = self._forest, self._options, self._cache, self._batch
        observations = self._batch.observations.reshape(-1, *self._game.encoding.shape)
        games, editions = [], []
        evaluations, network_seconds = 0, 0.0
        for _ in range(batches):
            for game, first_edition in self._replace_finished_games():
                games.append(game)
                editions.append(first_edition)
            if size := advance(self._game.engine, *parts, self._episodes, self._plan):
                asked = time.perf_counter()
                logits, values = edition.evaluate(observations[:size])
                network_seconds += time.perf_counter() - asked
                absorb(*parts, logits, values)
                evaluations += size
        simulations = self._count_new_simulations()
        seconds = time.perf_counter() - began
        return Harvest(games, editions, simulations, evaluations, seconds, network_seconds)

    def warm_up(self, edition: Edition) -> None:
        """Compile the kernels, so that it does not happen on the run's clock."""
        self.play(edition, batches=1)

    def _count_new_simulations(self) -> int:
        """Searches under way count too, or long ones would be reported in bursts."""
        under_way = self._forest.trees["simulations"][~self._episodes.is_over].sum()
        before = self._simulations
        self._simulations = int(self._episodes.simulations.sum() + under_way)
        return self._simulations - before

    def _replace_finished_games(self) -> Iterator[tuple[Positions, int]]:
        episodes = self._episodes
        for index in np.flatnonzero(episodes.is_over).tolist():
            moves = index, slice(episodes.lengths[index])
            parts = episodes.states, episodes.policies, episodes.values
            game = Positions(*(part[moves].copy() for part in parts))  # type: ignore[arg-type]
            if len(game.states):
                self._archive.add(game.states)
                yield game, self._first_editions[index]
            self._first_editions[index] = self._edition
            begin(self._game.engine, self._forest, episodes, self._plan, index, *self._opening())

    def _opening(self) -> tuple[Ints, int]:
        """Where the next game starts, and how many random moves it begins with.

        Random moves lead to positions that good play avoids, and that people reach all the time.
        """
        rng = self._rng
        if self._game.has_generator:
            start = self._game.generate(rng, rng.random()).array.copy()
        elif self._archive and rng.random() < self._settings.restarts:
            return self._archive.draw(rng), 1
        else:
            start = self._start
        return start, int(rng.integers((self._settings.opening_moves or 0) + 1))
