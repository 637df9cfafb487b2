"""A match between two checkpoints of a run, which tells what the time between them has gained."""

import contextlib
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from pencilzero.agents.base import Agent
from pencilzero.arena.matches import play_match
from pencilzero.arena.openings import derive_seed
from pencilzero.arena.ratings import rank
from pencilzero.arena.records import FEWEST_FOR_A_VERDICT, LoggedGame, credit
from pencilzero.envs.core.game import Game
from pencilzero.reports import intervals
from pencilzero.reports.intervals import Estimate
from pencilzero.training.bookkeeping.pairings import OnTheClock, OutOfTime

_MOST_OPENINGS = 250
"""Enough for an interval of about 30 Elo to either side."""
_MOST_AT_ONCE = 32


class Duel(NamedTuple):
    gain: Estimate
    """How far the newer checkpoint is ahead: in Elo or, in a puzzle, in points of solve rate."""
    superiority: float
    """The likelihood that it is the stronger."""
    is_shutout: bool
    """Whether one side took every point, so that the games give only a bound."""


def play_duel(
    game: Game, new_agents: Callable[[], dict[str, Agent]], deadline: float, threads: int
) -> list[LoggedGame]:
    """Play until the deadline, or until the result is clear enough. Each thread gets new agents."""

    def play(thread: int) -> list[LoggedGame]:
        agents = {name: OnTheClock(agent, deadline, 256) for name, agent in new_agents().items()}
        games: list[LoggedGame] = []
        played, openings, began = 0, 1, time.perf_counter()
        with contextlib.suppress(OutOfTime):  # A match that runs over is dropped whole.
            while openings > 0:
                games += play_match(game, agents, openings, derive_seed([*agents, thread, played]))
                played, now = played + openings, time.perf_counter()
                affordable = int((deadline - now) / 2 * played / (now - began))
                openings = min(affordable, _MOST_AT_ONCE, _MOST_OPENINGS // threads - played)
        return games

    threads = threads if game.rules.is_compiled else 1  # More would only wait for Python's lock.
    with ThreadPoolExecutor(threads) as pool:
        return [logged for games in pool.map(play, range(threads)) for logged in games]


def duel_of(games: list[LoggedGame], newer: str, older: str) -> Duel | None:
    """Sum up the games between two checkpoints, or return None if they are too few to tell."""
    if not games:
        return None
    ranking = rank(games, older)
    rating, superiority = ranking[newer], ranking.superiority(newer, older)
    if rating.distinct_games < FEWEST_FOR_A_VERDICT:
        return None
    if rating.elo is not None:
        return Duel(Estimate(rating.elo, rating.low, rating.high), superiority, bool(rating.bound))
    solved = {(g["seats"][0], g["seed"], g["opening"]): credit(g) for g in games}
    gaps = [100.0 * (own - solved[older, *key[1:]]) for key, own in solved.items() if newer in key]
    return Duel(intervals.mean(gaps), superiority, False)
