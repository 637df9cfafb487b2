"""Rate a run's checkpoints as it goes, in the time allowed."""

import functools
import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pencilzero import zoo
from pencilzero.agents.base import Agent
from pencilzero.agents.loading import agent
from pencilzero.agents.networks import trained_agent
from pencilzero.arena.matches import play_match
from pencilzero.arena.openings import derive_seed
from pencilzero.arena.ratings import Ranking, Rating, rank
from pencilzero.arena.records import FEWEST_FOR_A_VERDICT, LoggedGame
from pencilzero.envs.core.game import Game
from pencilzero.models.adapt import Fit, adapt, fits_of
from pencilzero.models.checkpoint import checkpoint_path, read_checkpoint
from pencilzero.training.bookkeeping.duels import Duel, duel_of, play_duel
from pencilzero.training.bookkeeping.pairings import OnTheClock, OutOfTime, Pairing, matches

ANCHOR = "minimax:2"
"""The agent with 0 Elo. A trained network never loses to `random`, which would give only bounds."""
_MINIMAX = "minimax:4", "minimax:6"
_ROLLOUTS = "rollout:3", "rollout:10", "rollout:100", "rollout:1000"
"""The stronger baselines of a game with no heuristic, where minimax is nearly random."""
_PUZZLES = 8, 24, 48, 80, 120
"""The puzzles in each match. A small one comes first, in case time is short."""


class Ladder:
    """Every rating game of a run. One joint fit covers them all, so ratings do not drift."""

    def __init__(self, game: Game, folder: Path, simulations: int, saved: dict[str, Any]) -> None:
        self._game, self._folder, self._simulations = game, folder, simulations
        self._stronger = _MINIMAX if game.rules.hooks.heuristic else _ROLLOUTS
        self._baselines = "random", ANCHOR, *self._stronger
        """Each meets the next, from the same openings in every run, so that runs share a scale."""
        self._records: list[LoggedGame] = saved.get("records", [])
        self._rated: list[int] = saved.get("rated", [])
        self.seconds: float = saved.get("seconds", 0.0)
        self.least_elo: float | None = saved.get("least_elo")
        """The low end of the latest rating's interval."""

    @functools.cached_property
    def _zoo(self) -> list[Fit]:
        """The zoo's agent, if one has practised this very game."""
        fits = fits_of(zoo.agents_of(self._game.name), self._game)
        return [fit for fit in fits if not fit.warning][:1]

    def saved(self) -> dict[str, Any]:
        games = {"records": self._records, "rated": self._rated}
        return games | {"seconds": self.seconds, "least_elo": self.least_elo}

    def ranking(self) -> Ranking | None:
        return rank(self._records, ANCHOR) if self._records else None

    def order(self) -> list[str]:
        """List the agents for the final table: networks by their steps, then the baselines."""
        met = {name for record in self._records for name in record["seats"]}
        steps = sorted(int(name.split()[1]) for name in met if name.startswith("step "))
        return list(dict.fromkeys([*map(name_of, steps), zoo.NAME, *self._baselines, *sorted(met)]))

    def warm_up(self, step: int) -> None:
        """Compile what rating needs, so that it does not happen on the run's clock."""
        state = self._game.generate(0, 0.0).after_chance(np.random.default_rng(0))
        self._network(step).choose(state)
        if self._game.seats > 1:
            agent("minimax:1", self._game).choose(state)
            agent("rollout:1", self._game).choose(state)
        for fit in self._zoo:
            trained_agent(fit, 1).choose(state)

    def climb(self, step: int, seconds: float) -> None:
        """Play a checkpoint against the baselines, the zoo, its run's start and the last rated."""
        began, played = time.perf_counter(), len(self._records)
        try:
            if step not in self._rated:
                for records in self._matches(step, began + seconds):
                    self._records += map(_in_brief, records)
        except OutOfTime:
            pass  # the match under way is dropped whole, or short games would count for more
        self.seconds += time.perf_counter() - began
        self._rated += [step] * (len(self._records) > played)

    def duel(self, step: int, rival: int, seconds: float, threads: int) -> Duel | None:
        """Play a checkpoint against an earlier one, or return None if time is too short.

        A smaller network gets as many more simulations as it makes in the same time.
        """
        began, names = time.perf_counter(), (name_of(step), name_of(rival))
        own, other = self._fit(step), self._fit(rival)
        ratio = own.checkpoint.network.cost / other.checkpoint.network.cost
        counts = self._simulations, round(self._simulations * ratio)

        def new_agents() -> dict[str, Agent]:
            return dict(zip(names, map(trained_agent, (own, other), counts)))

        games = play_duel(self._game, new_agents, began + seconds, threads)
        self.seconds += time.perf_counter() - began
        # Ratings are at equal simulations, and need a chain of games that leads to the anchor.
        if step in self._rated and ratio == 1:
            self._records += map(_in_brief, games)
        return duel_of(games, *names)

    def rating_of(self, step: int) -> Rating | None:
        """Return a checkpoint's rating, unless it has too few games for the final table."""
        rating = rank(self._records, ANCHOR)[name_of(step)] if step in self._rated else None
        if rating is None or rating.distinct_games < FEWEST_FOR_A_VERDICT:
            return None
        self.least_elo = None if rating.elo is None else rating.low
        return rating

    def _matches(self, step: int, deadline: float) -> Iterator[list[LoggedGame]]:
        game = self._game
        name, network = name_of(step), OnTheClock(self._network(step), deadline, 256)
        if game.seats == 1:  # The same seeds give every checkpoint the same instances.
            for seed, puzzles in enumerate(_PUZZLES):
                yield play_match(game, {name: network}, puzzles, seed)
            return
        agents = {
            baseline: OnTheClock(agent(baseline, game), deadline, 1) for baseline in self._baselines
        }
        for before in {0, *sorted(self._rated)[-1:]} - {step}:
            if checkpoint_path(self._folder, before).exists():
                agents[name_of(before)] = OnTheClock(self._network(before), deadline, 256)
        for fit in self._zoo:
            agents[zoo.NAME] = OnTheClock(trained_agent(fit, self._simulations), deadline, 256)
        # The anchor comes first, so that all later games are linked to it.
        opponents = sorted(agents, key=lambda opponent: opponent != ANCHOR)
        pairings = [Pairing((name, opponent), step + 1, []) for opponent in opponents]
        pairings += [
            Pairing(pair, 0, self._records) for pair in itertools.pairwise(self._baselines)
        ]
        shallower = dict(zip(self._baselines[2:], self._baselines[1:]))
        yield from matches(game, pairings, agents | {name: network}, shallower, deadline)

    def _network(self, step: int) -> Agent:
        return trained_agent(self._fit(step), self._simulations)

    def _fit(self, step: int) -> Fit:
        return adapt(read_checkpoint(checkpoint_path(self._folder, step)), self._game)


def _in_brief(record: LoggedGame) -> LoggedGame:
    """Replace a record's moves by their hash, which is enough to know a repeated game by."""
    return {**record, "moves": [f"{derive_seed(record['moves']):x}"]}


def name_of(step: int) -> str:
    return f"step {step}"
