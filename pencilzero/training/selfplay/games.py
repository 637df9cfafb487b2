"""Self-play: search, record, move; and at a game's end, turn its values into targets.

A round is two kernels, one that simulates and one that moves, so it hardly holds Python's lock.
"""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import compiled, kernel
from pencilzero.base.errors import UserError
from pencilzero.envs.core.engine import OVERLONG, Engine, final_returns
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import MOVER, ONGOING, OUTCOME, Ints, copy_state, verdict
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.results import Trees, conclude, discount_noise, moves_to_play
from pencilzero.mcts.search import (
    CACHE_MB,
    Evaluator,
    Search,
    finished_trees,
    nodes_for,
    play_moves,
    seed_thread,
)
from pencilzero.mcts.tree import Forest, bytes_per_node, plant
from pencilzero.training.plan import SelfPlayPlan
from pencilzero.training.selfplay.openings import (
    Openings,
    add_game,
    draw_opening,
    new_openings,
    renew_starts,
)
from pencilzero.training.targets import Positions, bytes_per_position, record, to_td_targets

Counts = NDArray[np.int64]


class Games(NamedTuple):
    """Games that have ended, one after another."""

    positions: Positions
    lengths: Counts  # [games]: how many of the positions each has
    finals: Ints  # [games, state size]: the state in which each ended

    @staticmethod
    def joined(parts: Iterable["Games"]) -> "Games":
        positions, lengths, finals = zip(*parts, strict=True)
        return Games(Positions.joined(positions), np.concatenate(lengths), np.concatenate(finals))

    def verdicts(self) -> list[int]:
        """Return how each game ended, without its margin."""
        return [verdict(outcome) for outcome in self.finals[:, OUTCOME].tolist()]

    def with_finals(self) -> Positions:
        """Return the positions, each with the end of its game."""
        return self.positions._replace(finals=self.finals.repeat(self.lengths, axis=0))


class GameBatch(NamedTuple):
    """What a stretch of self-play produced, and what it cost."""

    games: Games
    simulations: int
    evaluations: int
    seconds: float
    network_seconds: float


class _InProgress(NamedTuple):
    """The games under way. Game g has the `longest` rows of `records` from row g x `longest` on."""

    records: Positions
    is_proved: NDArray[np.bool_]  # by row
    luck: NDArray[np.float32]  # [rows, seats]: that of each move's noise, and the rolls after it
    lengths: Counts  # by game
    openings: Openings
    reuse: bool
    td_lambda: float


class SelfPlay:
    """Keeps many games going, a tree each. It knows nothing of who learns from them."""

    def __init__(self, game: Game, plan: SelfPlayPlan, rng: np.random.Generator) -> None:
        self.game, self._rng, rows = game, rng, plan.games * game.longest
        nodes = nodes_for(plan.simulations, plan.reuse)
        self._search = Search(game, plan.search, plan.games, nodes, CACHE_MB if plan.cache else 0)
        self._games = _InProgress(
            Positions.blank(game, rows),
            np.zeros(rows, np.bool_),
            np.zeros((rows, game.seats), np.float32),
            np.zeros(plan.games, np.int64),
            new_openings(game, plan),
            plan.reuse,
            float(plan.td_lambda),
        )
        seed_thread(int(rng.integers(2**32)))
        self._renew_starts()
        self._search.start(_first_openings(game.engine, self._games.openings), plan.simulations)

    def play(self, evaluator: Evaluator, rounds: int) -> GameBatch:
        """Play on for some rounds of the search. Each game moves as soon as its search ends."""
        search, ended, began = self._search, [], time.perf_counter()
        search.simulations = search.evaluations = 0
        search.network_seconds = 0.0
        seed_thread(int(self._rng.integers(2**32)))
        for _ in range(rounds):
            search.simulate(evaluator)
            self._renew_starts()
            rows, lengths, finals = _move(
                self.game.engine, search.forest, search.options, self._games
            )
            ended.append(Games(self._games.records.take(rows), lengths, finals))
        games, seconds = Games.joined(ended), time.perf_counter() - began
        return GameBatch(
            games, search.simulations, search.evaluations, seconds, search.network_seconds
        )

    def _renew_starts(self) -> None:
        if self.game.has_random_starts:
            renew_starts(self._games.openings, self.game, self._rng)


def warm_up(game: Game, plan: SelfPlayPlan, evaluator: Evaluator) -> None:
    """Compile every kernel of self-play, with one move of one game."""
    briefly = replace(plan, simulations=1, games=1)
    SelfPlay(game, briefly, np.random.default_rng(0)).play(evaluator, rounds=2)


def bytes_per_game(game: Game, plan: SelfPlayPlan) -> tuple[int, int]:
    """Estimate what a game in progress needs: for its tree, and for its record and observations."""
    observations = 4 * plan.search.leaves * len(game.encoding.planes) * game.encoding.place_count
    records = game.longest * bytes_per_position(game)
    return nodes_for(plan.simulations, plan.reuse) * bytes_per_node(game), records + observations


@kernel
def _first_openings(engine: Engine, openings: Openings) -> Ints:
    states = openings.starts.copy()
    for tree in range(len(states)):
        copy_state(draw_opening(engine, openings, tree), states[tree])
    return states


@kernel
def _move(
    engine: Engine, forest: Forest, options: SearchOptions, games: _InProgress
) -> tuple[Counts, Counts, Ints]:
    """Record and play the move of each finished search, and replace the games that this ends.

    Returns the rows of those games in `games.records`, their lengths and their final states.
    """
    trees = finished_trees(forest, len(games.lengths))
    _record_and_play(engine, forest, options, games, trees)

    rows, lengths = np.empty(len(trees) * engine.longest, np.int64), np.empty(len(trees), np.int64)
    finals, row_count, game_count = np.empty((len(trees), forest.states.shape[1]), np.int16), 0, 0
    for index in trees:
        tree = forest.trees[index]
        if forest.states[tree.root, OUTCOME] == ONGOING:
            continue
        first, length = index * engine.longest, games.lengths[index]
        own = slice(first, first + length)
        final_returns(engine, forest.states[tree.root], forest.values)
        values, is_proved = games.records.values[own], games.is_proved[own]
        to_td_targets(values, is_proved, games.luck[own], forest.values, games.td_lambda)
        add_game(games.openings.archive, games.records.states[own])
        for move in range(length):
            rows[row_count + move] = first + move
        copy_state(forest.states[tree.root], finals[game_count])
        lengths[game_count], games.lengths[index] = length, 0
        row_count, game_count = row_count + length, game_count + 1
        plant(engine, forest, tree, draw_opening(engine, games.openings, index), tree.budget)
    return rows[:row_count], lengths[:game_count], finals[:game_count]


@compiled
def _record_and_play(
    engine: Engine, forest: Forest, options: SearchOptions, games: _InProgress, trees: Trees
) -> None:
    results, records = conclude(forest, options, trees), games.records
    actions = moves_to_play(options, results)
    for row, index in enumerate(trees):
        if games.lengths[index] == engine.longest:
            raise UserError(OVERLONG)
        at = index * engine.longest + games.lengths[index]
        record(results, row, records, at)
        games.is_proved[at] = results.is_proved[row]
        for seat in range(engine.seats):
            games.luck[at, seat] = 0
        is_mid_turn = (
            engine.seats > 1
            and games.lengths[index] > 0
            and records.states[at, MOVER] == records.states[at - 1, MOVER]
        )
        if is_mid_turn:  # Each move risks noise, so a long turn would look worse than it is.
            policy, values = results.policies[row], records.values[at]
            discount_noise(forest, index, policy, actions[row], values, games.luck[at])
    luck = play_moves(engine, forest, trees, actions, games.reuse)
    for row, index in enumerate(trees):
        for seat in range(engine.seats):
            games.luck[index * engine.longest + games.lengths[index], seat] += luck[row, seat]
        games.lengths[index] += 1
