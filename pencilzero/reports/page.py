"""A report: one HTML file that needs no other, and runs no script."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from importlib import resources
from pathlib import Path

from pencilzero.arena import tallies
from pencilzero.arena.summary import Summary
from pencilzero.base.outputs import Output
from pencilzero.reports import charts, wording
from pencilzero.reports.wording import Rows

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header>
<p class="kicker">pencilzero {kind}</p>
<h1>{name} <small>{options}</small></h1>
<p>{headline}</p>
</header>
{sections}
</body>
</html>
"""
_START = re.compile(
    r'<!doctype html>\s<html lang="en">\s<head>\s.*?</head>\s'
    r'<body>\s<header>\s<p class="kicker">pencilzero (?P<kind>\w+)</p>',
    re.S,
)
"""How the pages of every release begin."""


def page_output(path: Path, kind: str) -> Output:
    """The file for a page from `whole_page`, which may replace only a page of the same kind."""

    def is_ours(file: Path) -> bool:
        start = _START.match(file.read_text("utf-8"))
        return start is not None and start["kind"] == kind

    return Output(path, f"the page of a {kind}", is_ours)


def report_page(summary: Summary) -> str:
    name, _, options = summary.title.partition("(")
    headline = f"{wording.count(len(summary.names), 'agent')}; {summary.headline()}."
    return whole_page("tournament", name, options.removesuffix(")"), headline, _sections(summary))


def whole_page(kind: str, name: str, options: str, headline: str, sections: Iterable[str]) -> str:
    return _PAGE.format(
        kind=kind,
        title=escape(f"{kind.capitalize()}: {name}{f'({options})' if options else ''}"),
        name=escape(name),
        options=escape(options),
        style=(resources.files("pencilzero.reports") / "report.css").read_text("utf-8"),
        headline=escape(headline),
        sections="\n".join(sections),
    )


def _sections(summary: Summary) -> Iterator[str]:
    ranking = summary.ranking
    scale = f"Elo above {ranking.anchor}" if ranking.anchor else "The share of instances solved"
    yield section(
        "Ratings" if ranking.anchor else "Solve rates",
        f"{scale}, with 95% intervals. “Above next” is the likelihood that an agent is "
        "stronger than the one below it.",
        charts.interval_chart(ranking.ratings),
        table(summary.ranking_rows()),
        *(f'<p class="note">{escape(note)}</p>' for note in summary.notes),
    )
    if runs := summary.curves():
        curves = {
            run: [(a.training["seconds"] / 60, ranking[a.name]) for a in agents if a.training]
            for run, agents in runs.items()
        }
        yield section("Learning curve", f"{scale}, by checkpoint.", charts.learning_chart(curves))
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
        * summary.has_pairing_likelihoods,
        table(summary.pairing_rows(), names=2 if summary.seats == 2 else 1),
    )
    yield section("Scores by seat", summary.seat_line() or "", table(summary.seat_rows()))


def section(title: str, introduction: str, *parts: str) -> str:
    start = f'<section>\n<h2>{escape(title)}</h2>\n<p class="about">{escape(introduction)}</p>'
    return "\n".join([start, *parts, "</section>"])


def table(rows: Rows, names: int = 1) -> str:
    def cells(row: list[str], tag: str) -> str:
        starts = [f'<{tag} class="name">'] * names + [f"<{tag}>"] * (len(row) - names)
        return "".join(f"{start}{escape(text)}</{tag}>" for start, text in zip(starts, row))

    return _wrapped([cells(rows[0], "th"), *(cells(row, "td") for row in rows[1:])], "figures")


def _crosstable(summary: Summary) -> str:
    scores, numbered = tallies.crosstable(summary.records), list(enumerate(summary.names, 1))

    def cell(agent: str, other: str) -> str:
        if (score := scores.get((agent, other))) is None:
            return '<td class="self"></td>' if agent == other else "<td></td>"
        side, depth = "ahead" if score >= 0.5 else "behind", abs(2 * score - 1)
        return f'<td class="{side}" style="--depth:{depth:.2f}">{score:.0%}</td>'

    rows = ["<th></th>" + "".join(f'<th title="{escape(name)}">{n}</th>' for n, name in numbered)]
    for number, agent in numbered:
        heading = f'<th class="name"><span>{number}</span> {escape(agent)}</th>'
        rows.append(heading + "".join(cell(agent, other) for other in summary.names))
    return _wrapped(rows, "cross")


def _wrapped(rows: list[str], kind: str) -> str:
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="scroll"><table class="{kind}">\n{body}\n</table></div>'
