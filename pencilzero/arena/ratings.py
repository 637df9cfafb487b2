"""From the records of games to a ranking: Elo ratings, or solve rates in a puzzle."""

import functools
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from pencilzero.arena import tallies
from pencilzero.arena.likelihood import Likelihood
from pencilzero.arena.records import LoggedGame, distinct, failed_agent, sets_of, shares
from pencilzero.base.errors import UserError, unknown
from pencilzero.reports import intervals
from pencilzero.reports.intervals import Estimate

ELO = 400 / math.log(10)
"""Elo points in one natural unit of odds."""

Bound = Literal["lower", "upper", "loose"]


@dataclass(frozen=True)
class Rating:
    """An agent's result. In a puzzle `elo` is None, and the interval is that of `score`."""

    agent: str
    elo: float | None
    low: float
    high: float
    games: int
    score: float
    """Its mean share of the point, over the seats that it filled; in a puzzle, its solve rate."""
    bound: Bound | None = None
    """Set where a shutout parts it from the anchor, so that only the prior keeps `elo` finite.

    The games then give only a "lower" or an "upper" bound, or neither ("loose").
    """
    distinct_games: int = 0
    """Those of its games that differ. Only they count for `elo`, a solve rate and the interval."""


@dataclass(frozen=True)
class Ranking:
    """Every agent's rating, best first. `ranking[name]` is one of them."""

    ratings: list[Rating]
    superiority: Callable[[str, str], float] = field(compare=False, repr=False)
    """The likelihood that the first of two agents is the stronger."""
    failures: Counter[str]
    """For each agent, the games that it forfeited other than by resigning. They count as lost."""
    anchor: str | None = None
    first_seat: Estimate | None = None
    """What the first seat is worth in Elo, against the mean of the others."""

    def __getitem__(self, agent: str) -> Rating:
        return self._by_name[agent]

    @functools.cached_property
    def _by_name(self) -> dict[str, Rating]:
        return {rating.agent: rating for rating in self.ratings}


def rank(records: Sequence[LoggedGame], anchor: str | None = None) -> Ranking:
    """Ratings or solve rates, as suits the game."""
    if not records:
        raise UserError("there are no games to rate")
    return solve_rates(records) if len(records[0]["seats"]) == 1 else fit_ratings(records, anchor)


def rank_without_failures(records: Sequence[LoggedGame], anchor: str | None) -> dict[str, Rating]:
    """Ratings from the games in which no agent failed, for those whom they link to the anchor."""
    sound = [record for record in records if failed_agent(record) is None]
    if anchor is not None:
        linked = _reach(_Links(sound).met, anchor)
        sound = [record for record in sound if record["seats"][0] in linked]
    return {rating.agent: rating for rating in rank(sound, anchor).ratings} if sound else {}


def fit_ratings(records: Sequence[LoggedGame], anchor: str | None = None) -> Ranking:
    """One joint fit, in which the anchor has 0 Elo."""
    scores, links = _scores(records), _Links(records)
    if anchor is None:
        # As few agents as can be should be parted from the anchor by a shutout.
        anchor = min(scores, key=lambda a: (len(links.bounds(a)), a != "random", scores[a], a))
    if anchor not in scores:
        raise unknown("anchor", anchor, scores)
    bounds = links.bounds(anchor)
    evidence = distinct(records)
    model = Likelihood(sets_of(evidence), anchor)
    games, counted = _games_by_agent(records), _games_by_agent(evidence)

    def rating(agent: str) -> Rating:
        elo, low, high = _in_elo(model.estimate(model.strength[agent]))
        return Rating(
            agent, elo, low, high, games[agent], scores[agent], bounds.get(agent), counted[agent]
        )

    @functools.cache
    def superiority(first: str, second: str) -> float:
        if first > second:
            return 1 - superiority(second, first)
        return model.chance_positive(model.strength[first] - model.strength[second])

    ratings = sorted(map(rating, sorted(scores)), key=lambda rating: -(rating.elo or 0))
    first_seat = model.estimate(model.advantage[0] - model.advantage[1:].mean(axis=0))
    return Ranking(ratings, superiority, tallies.failures(records), anchor, _in_elo(first_seat))


def solve_rates(records: Sequence[LoggedGame]) -> Ranking:
    """The share of a puzzle's instances that each agent solved."""
    solved: dict[str, dict[tuple[int, int], bool]] = defaultdict(dict)
    games = _games_by_agent(records)
    for record in distinct(records):
        solved[record["seats"][0]][record["seed"], record["opening"]] = record["returns"][0] >= 1

    def rating(agent: str) -> Rating:
        counted = len(solved[agent])
        rate = intervals.share(sum(solved[agent].values()), counted)
        return Rating(agent, None, rate.low, rate.high, games[agent], rate.value, None, counted)

    def superiority(first: str, second: str) -> float:
        """McNemar's test: only the instances that just one of them solved tell them apart."""
        shared = solved[first].keys() & solved[second].keys()
        gaps = [solved[first][instance] - solved[second][instance] for instance in shared]
        return intervals.NORMAL.cdf(sum(gaps) / math.sqrt(sum(map(abs, gaps)) or 1))

    ratings = sorted(map(rating, sorted(solved)), key=lambda rating: -rating.score)
    return Ranking(ratings, superiority, tallies.failures(records))


def _in_elo(estimate: Estimate) -> Estimate:
    return Estimate(*(value * ELO for value in estimate))


def _games_by_agent(records: Iterable[LoggedGame]) -> Counter[str]:
    return Counter(agent for record in records for agent in set(record["seats"]))


def _scores(records: Iterable[LoggedGame]) -> dict[str, float]:
    earned = defaultdict(list)
    for record in records:
        for agent, share in zip(record["seats"], shares(record)):
            earned[agent].append(share)
    return {agent: fmean(earned[agent]) for agent in earned}


class _Links:
    """Who met whom, and who took points from whom."""

    def __init__(self, records: Iterable[LoggedGame]) -> None:
        self.met: dict[str, set[str]] = defaultdict(set)
        self.took_from: dict[str, set[str]] = defaultdict(set)
        self.gave_to: dict[str, set[str]] = defaultdict(set)
        for record in records:
            seated = zip(record["seats"], shares(record))
            for (agent, share), (other, _) in itertools.permutations(seated, 2):
                self.met[agent].add(other)
                if share > 1e-9:
                    self.took_from[agent].add(other)
                    self.gave_to[other].add(agent)

    def bounds(self, anchor: str) -> dict[str, Bound]:
        """A rating is finite without the prior only if points flow both to and from the anchor."""
        for agent in sorted(self.met.keys() - _reach(self.met, anchor)):
            raise UserError(f"no chain of games links {agent} to {anchor}; play more games")
        capped, floored = _reach(self.took_from, anchor), _reach(self.gave_to, anchor)
        return {
            agent: "lower" if agent in floored else "upper" if agent in capped else "loose"
            for agent in self.met.keys() - (capped & floored)
        }


def _reach(links: Mapping[str, set[str]], start: str) -> set[str]:
    reached, frontier = {start}, {start}
    while frontier := {other for agent in frontier for other in links.get(agent, ())} - reached:
        reached |= frontier
    return reached
