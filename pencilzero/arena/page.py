"""A tournament's `report.html`, and its charts."""

import math
from collections.abc import Iterator
from html import escape

from pencilzero.arena import standings, tallies
from pencilzero.arena.ratings import Rating
from pencilzero.arena.summary import Summary
from pencilzero.reports import charts
from pencilzero.reports.intervals import Estimate
from pencilzero.reports.page import note, section, table, table_of_cells, whole_page
from pencilzero.reports.wording import count

RATINGS_CHART, CURVE_CHART = "ratings.svg", "learning-curve.svg"


def report_page(summary: Summary) -> str:
    headline = f"{count(len(summary.names), 'agent')}; {summary.headline()}."
    return whole_page("tournament", summary.title, headline, _sections(summary))


def chart_files(summary: Summary) -> dict[str, str]:
    """Return each of the page's charts as an SVG file, by the file's name."""
    caption = f"{_scale(summary)}, with 95% intervals"
    return {name: charts.chart_file(chart, caption) for name, chart in _charts(summary).items()}


def _scale(summary: Summary) -> str:
    anchor = summary.ranking.anchor
    alone = "The share of instances solved"
    if summary.is_graded:
        alone = "The mean return, from 0% for -1 to 100% for 1"
    return f"Elo above {anchor}" if anchor else alone


def _charts(summary: Summary) -> dict[str, str]:
    ranking, runs = summary.ranking, summary.curves()
    extent, figure = ((), standings.elo) if ranking.anchor else ((0, 1), "{:.0%}".format)
    bars = {rating.agent: _estimate(rating) for rating in ranking.ratings}
    description = "Each agent's result with its 95% interval"
    drawn = {RATINGS_CHART: charts.interval_chart(bars, description, extent, figure)}
    curves = {
        run: [(a.training.seconds / 60, bars[a.name]) for a in agents if a.training]
        for run, agents in runs.items()
    }

    def dot(run: str, index: int, x: float, y: float) -> str:
        name = runs[run][index].name
        hint = f"{name}: {figure(bars[name].value)}"
        return charts.large_dot(x, y, hint, bool(ranking[name].bound))

    if curves:
        x = "minutes of training"
        description = f"Strength against {x}"
        drawn[CURVE_CHART] = charts.curve_chart(curves, x, description, extent, figure, dot)
    return drawn


def _sections(summary: Summary) -> Iterator[str]:
    scale, drawn = _scale(summary), _charts(summary)
    yield section(
        "Ratings" if summary.ranking.anchor or summary.is_graded else "Solve rates",
        f"{scale}, with 95% intervals. “Above next” is the likelihood that an agent is "
        "stronger than the one below it.",
        drawn[RATINGS_CHART],
        table(summary.ranking_rows()),
        *map(note, summary.notes),
    )
    if CURVE_CHART in drawn:
        yield section("Learning curve", f"{scale}, by checkpoint.", drawn[CURVE_CHART])
    if summary.seats == 1:
        yield section("Returns", "With partial credit.", table(summary.seat_rows()))
        return
    yield section(
        "Crosstable", "The row's share of the points against the column.", _crosstable(summary)
    )
    yield section(
        "Pairings",
        "Each opening is played from every seat. It is split if the result goes with the seat, "
        "whoever sits there."
        + " LOS is the likelihood of superiority, by the joint fit."
        * summary.has_los,
        table(summary.pairing_rows(), summary.name_columns),
    )
    yield section("Scores by seat", summary.seat_line(), table(summary.seat_rows()))


def _estimate(rating: Rating) -> Estimate:
    """Return the Elo or the solve rate, without the ends that only the prior holds."""
    low = -math.inf if rating.bound in ("upper", "loose") else rating.low
    high = math.inf if rating.bound in ("lower", "loose") else rating.high
    return Estimate(rating.score if rating.elo is None else rating.elo, low, high)


def _crosstable(summary: Summary) -> str:
    taken, numbered = tallies.points_taken(summary.records), list(enumerate(summary.names, 1))

    def cell(agent: str, other: str) -> str:
        total = taken.get((agent, other), 0) + taken.get((other, agent), 0)
        if agent == other or not total:
            return '<td class="self"></td>' if agent == other else "<td></td>"
        score = taken[agent, other] / total
        side, depth = "ahead" if score >= 0.5 else "behind", abs(2 * score - 1)
        return f'<td class="{side}" style="--depth:{depth:.2f}">{score:.0%}</td>'

    rows = ["<th></th>" + "".join(f'<th title="{escape(name)}">{n}</th>' for n, name in numbered)]
    for number, agent in numbered:
        heading = f'<th class="name"><span>{number}</span> {escape(agent)}</th>'
        rows.append(heading + "".join(cell(agent, other) for other in summary.names))
    return table_of_cells(rows, "cross")
