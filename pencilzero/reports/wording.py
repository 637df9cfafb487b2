"""Figures and rankings in words, the same in a terminal and on a page."""

import itertools
import json

from pencilzero.arena.ratings import Ranking, Rating
from pencilzero.arena.records import FEWEST_FOR_A_VERDICT
from pencilzero.arena.sprt import Sprt, Verdict
from pencilzero.reports.intervals import Estimate

Rows = list[list[str]]
"""A table whose first row is its headings."""


def elo(value: float) -> str:
    return f"{round(value):+d}" if round(value) else "0"


def as_typed(value: object) -> str:
    """A setting's value, as a command line has it."""
    return (
        value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=str)
    )


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def elo_range(estimate: Estimate) -> str:
    return f"{elo(estimate.value)} Elo ({elo(estimate.low)} to {elo(estimate.high)})"


def percent_range(estimate: Estimate) -> str:
    return f"{estimate.value:.0%} ({100 * estimate.low:.0f}-{100 * estimate.high:.0f})"


def likelihood(chance: float) -> str:
    """Never 0% or 100%, which no number of games can show."""
    return ">99.9%" if chance > 0.999 else "<0.1%" if chance < 0.001 else f"{chance:.1%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def superiority(ranking: Ranking, first: str, second: str) -> str:
    if min(ranking[name].distinct_games for name in (first, second)) < FEWEST_FOR_A_VERDICT:
        return "too few"
    return likelihood(ranking.superiority(first, second))


def ranking_rows(ranking: Ranking) -> Rows:
    """The distinct games have a column only where some game was repeated."""
    names = [rating.agent for rating in ranking.ratings]
    leads = [superiority(ranking, *pair) for pair in itertools.pairwise(names)]
    has_repeats = any(rating.distinct_games < rating.games for rating in ranking.ratings)
    rows = []
    for r, lead in zip(ranking.ratings, [*leads, ""]):
        counts = {"Games" if ranking.anchor is not None else "Puzzles": f"{r.games:,}"}
        if has_repeats:
            counts["Distinct"] = f"{r.distinct_games:,}"
        value, interval = rated(r, ranking.anchor)
        if ranking.anchor is None:
            cells = {"Solved": value, "95% interval": interval, **counts}
        else:
            cells = {"Elo": value, "95% interval": interval, **counts, "Score": f"{r.score:.1%}"}
        rows.append({"Agent": r.agent, **cells, "Above next": lead})
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def standings_rows(ranking: Ranking, order: list[str]) -> Rows:
    """For agents that met unlike opponents. They stand in `order`, so the rows claim no rank."""
    ratings = sorted(ranking.ratings, key=lambda rating: order.index(rating.agent))
    known = [r.agent for r in ratings if r.distinct_games >= FEWEST_FOR_A_VERDICT]
    leads = [
        pair for pair in itertools.permutations(known, 2) if ranking.superiority(*pair) > 0.975
    ]
    value, games = ("Elo", "Games") if ranking.anchor else ("Solved", "Puzzles")
    rows = [["Agent", value, "95% interval", games, "Rank"]]
    for r in ratings:
        best = 1 + sum(behind == r.agent for _, behind in leads)
        worst = len(ratings) - sum(ahead == r.agent for ahead, _ in leads)
        figures = rated(r, ranking.anchor) if r.agent in known else ("-", "too few games")
        places = str(best) if best == worst else f"{best} to {worst}"
        rows.append([r.agent, *figures, f"{r.distinct_games:,}", places])
    return rows


def rated(rating: Rating, anchor: str | None) -> tuple[str, str]:
    """An agent's Elo or solve rate, and the interval of that."""
    if rating.elo is None:
        return f"{rating.score:.1%}", f"{rating.low:.1%} to {rating.high:.1%}"
    interval = "anchor" if rating.agent == anchor else interval_of(rating)
    return elo(rating.elo) + ("*" if rating.bound else ""), interval


def interval_of(rating: Rating) -> str:
    match rating.bound:
        case "lower":
            return f"at least {elo(rating.low)}"
        case "upper":
            return f"at most {elo(rating.high)}"
        case "loose":
            return "no bound"
    return f"{elo(rating.low)} to {elo(rating.high)}"


def bound_note(ranking: Ranking) -> str | None:
    if not any(rating.bound for rating in ranking.ratings):
        return None
    return (
        f"* A sweep parts this agent from the anchor, {ranking.anchor}, so the games give only a "
        "bound. An agent of a strength in between would link them."
    )


def verdict_in_words(test: Sprt, verdict: Verdict, first: str, second: str, gave_up: bool) -> str:
    remedy = (
        "further games only repeated earlier ones, or ended in a failure"
        if gave_up
        else "raise games to go on"
    )
    finding = {
        True: f"{first} is stronger than {second} by more than {test.elo0:g} Elo",
        False: f"{first} is not stronger than {second} by as much as {test.elo1:g} Elo",
        None: f"undecided; {remedy}",
    }[verdict.stronger]
    lower, upper = test.limits
    return (
        f"SPRT after {count(verdict.sets, 'distinct opening')}: {finding} (log-likelihood ratio "
        f"{verdict.log_ratio:.2f}, limits {lower:.2f} and {upper:.2f})."
    )
