"""A record as one SVG sheet of diagrams."""

import math
import re
import textwrap
from html import escape
from itertools import pairwise
from pathlib import Path

from pencilzero.envs.notation import teaching
from pencilzero.records.record import Record
from pencilzero.reports.svg import FONT, INKS, state_svg

_START = re.compile(
    r'<svg xmlns="[^"]+" viewBox="[\d ]+" width="\d+" height="\d+" font-family="[^"]+">'
    r'<desc>[^<]*</desc><rect width="100%" height="100%" '
)
"""How the sheets of every release begin."""
MOST_DIAGRAMS = 24
_ACROSS, _WIDTH, _GAP, _LINE, _LETTERS = 4, 280, 24, 18, 38


def to_sheet(record: Record) -> str:
    """A diagram for each move or, in a long game, for every few, above those moves."""
    count = len(record.moves)
    stride = max(1, math.ceil(count / MOST_DIAGRAMS))
    spans = list(pairwise([*range(0, count, stride), count])) or [(0, 0)]
    result = record.status().partition(". ")[0].removesuffix(".")
    parts = [_line(_GAP, 1.5 * _GAP, f"{record.game.rules.title}. {result}.", 22)]
    top = 2.5 * _GAP
    for first in range(0, len(spans), _ACROSS):
        row = [
            _diagram(record, _GAP + column * (_WIDTH + _GAP), top, *span)
            for column, span in enumerate(spans[first : first + _ACROSS])
        ]
        parts += [diagram for diagram, _ in row]
        top = max(bottom for _, bottom in row) + _GAP
    width = _GAP + max(2, min(len(spans), _ACROSS)) * (_WIDTH + _GAP)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {top:.0f}" '
        f'width="{width}" height="{top:.0f}" font-family="{FONT}">'
        f"<desc>{escape(' '.join(record.moves))}</desc>"
        f'<rect width="100%" height="100%" fill="{INKS["paper"]}"/>{"".join(parts)}</svg>\n'
    )


def is_sheet(file: Path) -> bool:
    return bool(_START.match(file.read_text("utf-8")))


def _diagram(record: Record, x: float, y: float, after: int, until: int) -> tuple[str, float]:
    """The position after move `until` with its caption, and where they end on the sheet."""
    state = record.states[until]
    drawing = state_svg(state, teaching.illustrated(state))
    size = re.search(r'width="(\d+)" height="(\d+)"', drawing)
    assert size is not None
    height = min(_WIDTH * int(size[2]) / int(size[1]), 1.5 * _WIDTH)
    placed = f'x="{x}" y="{y:.0f}" width="{_WIDTH}" height="{height:.0f}"'
    moves = "  ".join(f"{n + 1}.\xa0{record.moves[n]}" for n in range(after, until))
    lines = textwrap.wrap(moves, _LETTERS, break_on_hyphens=False)
    caption = (_line(x, y + height + _LINE * n, line, 14) for n, line in enumerate(lines, 1))
    diagram = drawing.replace(size[0], placed, 1) + "".join(caption)
    return diagram, y + height + _LINE * len(lines)


def _line(x: float, y: float, text: str, size: int) -> str:
    style = f'font-size="{size}" fill="{INKS["pencil"]}"'
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'
