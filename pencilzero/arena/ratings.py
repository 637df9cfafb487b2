"""From the records of games to a ranking: Elo ratings, or solve rates in a puzzle."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pencilzero.arena import tallies
from pencilzero.arena.likelihood import Floats, Likelihood
from pencilzero.arena.records import (
    LoggedGame,
    credit,
    distinct,
    failed_agent,
    grouped,
    sets_of,
    shares,
)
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
    measure: str = "Elo"
    """What the ratings are of, as a heading. With one seat, it is "Solved" or a graded "Score"."""

    def __getitem__(self, agent: str) -> Rating:
        return {rating.agent: rating for rating in self.ratings}[agent]


def rank(records: Sequence[LoggedGame], anchor: str | None = None) -> Ranking:
    """Ratings or solve rates, as suits the game."""
    if not records:
        raise UserError("there are no games to rate")
    return solve_rates(records) if len(records[0]["seats"]) == 1 else fit_ratings(records, anchor)


def rank_without_failures(records: Sequence[LoggedGame], anchor: str | None) -> dict[str, Rating]:
    """Ratings from the games in which no agent failed, for those whom they link to the anchor."""
    sound = [record for record in records if failed_agent(record) is None]
    if anchor is not None:
        linked = _reach(tallies.points_taken(sound), anchor)
        sound = [record for record in sound if record["seats"][0] in linked]
    return {rating.agent: rating for rating in rank(sound, anchor).ratings} if sound else {}


def fit_ratings(records: Sequence[LoggedGame], anchor: str | None = None) -> Ranking:
    """One joint fit, in which the anchor has 0 Elo."""
    scores = tallies.means(each for r in records for each in zip(r["seats"], shares(r)))
    taken = tallies.points_taken(records)
    evidence = distinct(records)
    if anchor is None and records[0].get("shared_opening"):
        anchor = _runner_up(evidence, taken)
    elif anchor is None:  # A log from before openings were shared keeps the figures that it had.
        # As few agents as can be should be parted from the anchor by a shutout.
        anchor = min(scores, key=lambda a: (len(_bounds(taken, a)), a != "random", scores[a], a))
    if anchor not in scores:
        raise unknown("anchor", anchor, scores)
    bounds = _bounds(taken, anchor)
    model = Likelihood(sets_of(evidence), anchor)
    games, counted = _games_by_agent(records), _games_by_agent(evidence)

    def in_elo(contrast: Floats) -> Estimate:
        return Estimate(*(value * ELO for value in model.estimate(contrast)))

    def rating(agent: str) -> Rating:
        elo, low, high = in_elo(model.strength[agent])
        return Rating(
            agent, elo, low, high, games[agent], scores[agent], bounds.get(agent), counted[agent]
        )

    @functools.cache
    def superiority(first: str, second: str) -> float:
        if first > second:
            return 1 - superiority(second, first)
        return model.chance_positive(model.strength[first] - model.strength[second])

    ratings = sorted(map(rating, sorted(scores)), key=lambda rating: -(rating.elo or 0))
    first_seat = in_elo(model.advantage[0] - model.advantage[1:].mean(axis=0))
    return Ranking(ratings, superiority, _failures(records), anchor, first_seat)


def solve_rates(records: Sequence[LoggedGame]) -> Ranking:
    """The share of a puzzle's instances that each agent solved, or its mean graded `credit`."""
    solved: dict[str, dict[tuple[int, int], float]] = defaultdict(dict)
    games = _games_by_agent(records)
    for record in distinct(records):
        solved[record["seats"][0]][record["seed"], record["opening"]] = credit(record)

    def rating(agent: str) -> Rating:
        counted = len(solved[agent])
        rate = intervals.share(sum(solved[agent].values()), counted)
        return Rating(agent, None, rate.low, rate.high, games[agent], rate.value, None, counted)

    def superiority(first: str, second: str) -> float:
        """McNemar's test: only the instances that just one of them solved tell them apart."""
        shared = solved[first].keys() & solved[second].keys()
        gaps = [solved[first][instance] - solved[second][instance] for instance in shared]
        return intervals.NORMAL.cdf(sum(gaps) / math.sqrt(sum(gap**2 for gap in gaps) or 1))

    ratings = sorted(map(rating, sorted(solved)), key=lambda rating: -rating.score)
    measure = "Score" if records[0].get("graded") else "Solved"
    return Ranking(ratings, superiority, _failures(records), measure=measure)


def _runner_up(evidence: Sequence[LoggedGame], taken: Mapping[tuple[str, str], float]) -> str:
    """Choose the default anchor: the second strongest agent, whose neighbours are the leaders.

    One that shutouts part from all the others is passed over, since it would give only bounds. So
    is one that met fewer opponents than another did, as all but the hub of a gauntlet have.
    """
    anyone = evidence[0]["seats"][0]
    _bounds(taken, anyone)  # It refuses agents whom no games link.
    model = Likelihood(sets_of(evidence), anyone)
    strengths = {name: round(float(axis @ model.best), 6) for name, axis in model.strength.items()}
    leader, *others = sorted(strengths, key=lambda name: (-strengths[name], name))
    met = Counter(agent for agent, other in taken if agent != other)
    return min([*others, leader], key=lambda a: (len(_bounds(taken, a)) == len(others), -met[a]))


def _failures(records: Iterable[LoggedGame]) -> Counter[str]:
    return Counter(agent for agent in map(failed_agent, records) if agent is not None)


def _games_by_agent(records: Iterable[LoggedGame]) -> Counter[str]:
    return Counter(agent for record in records for agent in set(record["seats"]))


def _bounds(taken: Mapping[tuple[str, str], float], anchor: str) -> dict[str, Bound]:
    """A rating is finite without the prior only if points flow both to and from the anchor."""
    agents, flows = {agent for agent, _ in taken}, [pair for pair in taken if taken[pair] > 1e-9]
    for agent in sorted(agents - _reach(taken, anchor)):
        raise UserError(f"no chain of games links {agent} to {anchor}; play more games")
    capped, floored = _reach(flows, anchor), _reach([(b, a) for a, b in flows], anchor)
    return {
        agent: "lower" if agent in floored else "upper" if agent in capped else "loose"
        for agent in agents - (capped & floored)
    }


def _reach(edges: Iterable[tuple[str, str]], start: str) -> set[str]:
    links, reached, frontier = grouped(edges), {start}, {start}
    while frontier := {other for agent in frontier for other in links.get(agent, ())} - reached:
        reached |= frontier
    return reached
