"""A ranking as a table and in words, the same in a terminal and on a page."""

import itertools

from pencilzero.arena.ratings import Ranking, Rating
from pencilzero.arena.records import FEWEST_FOR_A_VERDICT
from pencilzero.reports.terminal import table_text
from pencilzero.reports.wording import Rows, count


def print_standings(ranking: Ranking, order: list[str]) -> None:
    print(table_text(standings_rows(ranking, order)))
    print("Rank is the range of places that the games allow.")
    if note := bound_note(ranking):
        print(note)
    for agent, games in ranking.failures.items():
        print(f"{agent} failed in {count(games, 'game')}, which these ratings count as lost.")


def elo(value: float) -> str:
    return f"{round(value):+d}" if round(value) else "0"


def standings_rows(ranking: Ranking, order: list[str]) -> Rows:
    """Tabulate agents that met unlike opponents, in `order`, each with its possible ranks."""
    ratings = sorted(ranking.ratings, key=lambda rating: order.index(rating.agent))
    known = [r.agent for r in ratings if r.distinct_games >= FEWEST_FOR_A_VERDICT]
    pairs = itertools.permutations(known, 2)
    leads = [pair for pair in pairs if ranking.superiority(*pair) > 0.975]
    games = "Games" if ranking.anchor else "Puzzles"
    rows = [["Agent", ranking.measure, "95% interval", games, "Rank"]]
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
    low, high = elo(rating.low), elo(rating.high)
    bounds = {"lower": f"at least {low}", "upper": f"at most {high}", "loose": "no bound"}
    if rating.bound:
        return f"{elo(rating.elo)}*", bounds[rating.bound]
    return elo(rating.elo), "anchor" if rating.agent == anchor else f"{low} to {high}"


def bound_note(ranking: Ranking) -> str | None:
    if not any(rating.bound for rating in ranking.ratings):
        return None
    return (
        f"* A shutout parts this agent from the anchor, {ranking.anchor}, so the games give only "
        "a bound. An agent of a strength in between would link them."
    )
