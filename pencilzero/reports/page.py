"""A report: one HTML file that needs no other, and runs no script."""

import re
from collections.abc import Iterable
from html import escape
from importlib import resources
from pathlib import Path

from pencilzero.base.outputs import Output
from pencilzero.reports.wording import Rows

REPORT = "report.html"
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


def whole_page(kind: str, title: str, headline: str, sections: Iterable[str]) -> str:
    """Put sections on a page. Options in brackets at the end of the title are set in small type."""
    name, _, options = title.partition("(") if title.endswith(")") else (title, "", "")
    return _PAGE.format(
        kind=kind,
        title=escape(f"{kind.capitalize()}: {title.removesuffix('()')}"),
        name=escape(name),
        options=escape(options.removesuffix(")")),
        style=style_sheet("chart") + style_sheet("report"),
        headline=escape(headline),
        sections="\n".join(sections),
    )


def style_sheet(name: str) -> str:
    return (resources.files("pencilzero.reports") / f"{name}.css").read_text("utf-8")


def section(title: str, introduction: str, *parts: str) -> str:
    start = f'<section>\n<h2>{escape(title)}</h2>\n<p class="about">{escape(introduction)}</p>'
    return "\n".join([start, *parts, "</section>"])


def note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def table(rows: Rows, names: int = 1) -> str:
    """Make an HTML table whose first `names` columns are text, and the others figures."""

    def cells(row: list[str], tag: str) -> str:
        starts = [f'<{tag} class="name">'] * names + [f"<{tag}>"] * (len(row) - names)
        return "".join(f"{start}{escape(text)}</{tag}>" for start, text in zip(starts, row))

    return table_of_cells(
        [cells(rows[0], "th"), *(cells(row, "td") for row in rows[1:])], "figures"
    )


def table_of_cells(rows: list[str], kind: str) -> str:
    """Make a table of the CSS class `kind`, from rows whose cells are HTML already."""
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="scroll"><table class="{kind}">\n{body}\n</table></div>'
