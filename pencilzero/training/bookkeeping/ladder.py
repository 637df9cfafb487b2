"""Rate a run's checkpoints as it goes, in the time allowed."""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pencilzero.agents.base import Agent
from pencilzero.agents.loading import agent
from pencilzero.agents.networks import trained_agent
from pencilzero.arena.matches import play_match
from pencilzero.arena.openings import derive_seed
from pencilzero.arena.ratings import Ranking, Rating, rank
from pencilzero.arena.records import LoggedGame
from pencilzero.envs.core.game import Game
from pencilzero.models.adapt import adapt
from pencilzero.models.checkpoint import checkpoint_path, read_checkpoint
from pencilzero.training.bookkeeping.pairings import OnTheClock, OutOfTime, Pairing, matches

ANCHOR = "minimax:2"
"""The agent with 0 Elo. A trained network never loses to `random`, which would give only bounds."""
_BASELINES = "random", ANCHOR, "minimax:4", "minimax:6"
"""Each baseline meets the next, from the same openings in every run, so that runs share a scale."""
_PUZZLES = 8, 24, 48, 80, 120
"""The puzzles in each match. A small one comes first, in case time is short."""


class Ladder:
    """Every rating game of a run. One joint fit covers them all, so ratings do not drift."""

    def __init__(self, game: Game, folder: Path, simulations: int, saved: dict[str, Any]) -> None:
        self._game, self._folder, self._simulations = game, folder, simulations
        self._records: list[LoggedGame] = saved.get("records", [])
        self._rated: list[int] = saved.get("rated", [])
        self.seconds: float = saved.get("seconds", 0.0)
        self.least_elo: float | None = saved.get("least_elo")
        """The low end of the latest rating's interval."""

    def saved(self) -> dict[str, Any]:
        games = {"records": self._records, "rated": self._rated}
        return games | {"seconds": self.seconds, "least_elo": self.least_elo}

    def ranking(self) -> Ranking | None:
        return rank(self._records, ANCHOR) if self._records else None

    def order(self) -> list[str]:
        """List the agents for the final table: networks by their steps, then the baselines."""
        return [*map(name_of, self._rated), *_BASELINES]

    def warm_up(self, step: int) -> None:
        """Compile what rating needs, so that it does not happen on the run's clock."""
        state = self._game.generate(0, 0.0)
        self._network(step).choose(state)
        if self._game.seats > 1:
            agent("minimax:1", self._game).choose(state)

    def rate(self, step: int, seconds: float) -> Rating | None:
        """Play a checkpoint against the ladder, and rate it if any match ends in time."""
        began, played = time.perf_counter(), len(self._records)
        try:
            if step not in self._rated:
                for records in self._matches(step, began + seconds):
                    self._records += map(_in_brief, records)
        except OutOfTime:
            pass  # the match under way is dropped whole, or short games would count for more
        self.seconds += time.perf_counter() - began
        if len(self._records) == played:
            return None
        self._rated.append(step)
        rating = rank(self._records, ANCHOR)[name_of(step)]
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
            baseline: OnTheClock(agent(baseline, game), deadline, 1) for baseline in _BASELINES
        }
        for before in [s for s in self._rated if checkpoint_path(self._folder, s).exists()][-1:]:
            agents[name_of(before)] = OnTheClock(self._network(before), deadline, 256)
        # The anchor comes first, so that all later games are linked to it.
        opponents = sorted(agents, key=lambda opponent: opponent != ANCHOR)
        pairings = [Pairing((name, opponent), step + 1, []) for opponent in opponents]
        pairings += [Pairing(pair, 0, self._records) for pair in itertools.pairwise(_BASELINES)]
        shallower = dict(zip(_BASELINES[2:], _BASELINES[1:]))
        yield from matches(game, pairings, agents | {name: network}, shallower, deadline)

    def _network(self, step: int) -> Agent:
        path = checkpoint_path(self._folder, step)
        return trained_agent(adapt(read_checkpoint(path), self._game), self._simulations)


def _in_brief(record: LoggedGame) -> LoggedGame:
    """Replace a record's moves by their hash, which is enough to know a repeated game by."""
    return {**record, "moves": [f"{derive_seed(record['moves']):x}"]}


def name_of(step: int) -> str:
    return f"step {step}"
