"""Compare ways of training by games between their runs, with the runs as the sample.

Two seeds of one setting often differ by more than two settings do. More games make each run's
strength surer, but only more runs say how much of a lead is the luck of the seed.
"""

import math
import random
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from pencilzero.arena.entrants import enter, require_playable
from pencilzero.arena.likelihood import Likelihood
from pencilzero.arena.log import LOG, GameLog
from pencilzero.arena.openings import Book
from pencilzero.arena.ratings import ELO, Ranking, rank
from pencilzero.arena.records import LoggedGame, distinct, sets_of
from pencilzero.arena.schedule import Schedule
from pencilzero.arena.workers import Crew
from pencilzero.base.machine import usable_cores
from pencilzero.envs.core.game import Game
from pencilzero.reports import intervals
from pencilzero.reports.intervals import Estimate

_MOST_PAIRINGS = 2016
"""Those of 64 agents with two seats. With more seats there are far more, and a sample will do."""

Runs = Sequence[str]


class Standing(NamedTuple):
    """A setting's mean strength minus the leader's: in Elo, or in a puzzle as a solve rate."""

    setting: str
    runs: int
    over_games: Estimate
    """The interval for these very runs, which says nothing about other seeds."""
    over_seeds: Estimate | None
    """The interval for the setting. It is None if this or the leader has only one run."""
    is_bound: bool
    """Whether a shutout parts its runs or the leader's from others, so the gap is unsure."""


def play_runs(game: Game, agents: Mapping[str, str], games: int) -> list[LoggedGame]:
    """Play a round robin in which each of the named agents has about `games` games.

    Each pairing has openings of its own. An opening that suited one setting would otherwise move
    all its runs alike, and their spread would not show it.
    """
    with tempfile.TemporaryDirectory(prefix="pencilzero-") as scratch:
        entrants, log = enter(agents, Path(scratch)), GameLog(Path(scratch, LOG))
        require_playable(game, entrants)
        schedule = Schedule(game, Book(), entrants, None, log)
        if len(schedule.pairings) > _MOST_PAIRINGS:
            schedule.pairings = random.Random(0).sample(schedule.pairings, _MOST_PAIRINGS)
        pairings_each = sum(map(len, schedule.pairings)) / len(entrants)
        openings = math.ceil(games / pairings_each / schedule.set_size)
        with closing(Crew(usable_cores(), 0)) as crew:
            schedule.play_up_to(openings * schedule.set_size, crew)
        return log.records


def pooled_standings(records: Sequence[LoggedGame], runs: Mapping[str, Runs]) -> list[Standing]:
    """Rank settings, best first, given the names under which each one's runs played."""
    ranking = rank(records)
    strength = {r.agent: r.score if r.elo is None else r.elo for r in ranking.ratings}
    values = {setting: [strength[run] for run in own] for setting, own in runs.items()}
    order = sorted(runs, key=lambda setting: -fmean(values[setting]))
    leader, gap = order[0], _gap_by_games(records, ranking)
    level = Estimate(0.0, 0.0, 0.0)
    standings = [Standing(leader, len(runs[leader]), level, None, False)]
    for setting in order[1:]:
        by_games, by_seeds = gap(runs[setting], runs[leader]), None
        if min(len(runs[setting]), len(runs[leader])) > 1:
            # A few seeds may agree by chance, more closely than the games can measure.
            _, low, high = intervals.difference_of_means(values[setting], values[leader])
            by_seeds = Estimate(by_games.value, min(low, by_games.low), max(high, by_games.high))
        is_bound = any(ranking[run].bound for run in [*runs[setting], *runs[leader]])
        standings.append(Standing(setting, len(runs[setting]), by_games, by_seeds, is_bound))
    return standings


def _gap_by_games(
    records: Sequence[LoggedGame], ranking: Ranking
) -> Callable[[Runs, Runs], Estimate]:
    """Return a function for the mean strength of some runs minus that of others."""
    if ranking.anchor is None:

        def solved(runs: Runs) -> Estimate:
            # The runs try the same instances, so each instance counts only once.
            instances = min(ranking[run].distinct_games for run in runs)
            return intervals.share(fmean(ranking[run].score for run in runs) * instances, instances)

        return lambda first, second: intervals.difference(solved(first), solved(second))
    model = Likelihood(sets_of(distinct(records)), ranking.anchor)

    def gap(*sides: Runs) -> Estimate:
        first, second = (np.mean([model.strength[run] for run in runs], axis=0) for runs in sides)
        return Estimate(*(value * ELO for value in model.estimate(first - second)))

    return gap
