"""Charts of estimates with their intervals, as SVG.

An end of an interval may be infinite, where the evidence gives no bound.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from pencilzero.base.outputs import Output
from pencilzero.reports import wording
from pencilzero.reports.intervals import Estimate
from pencilzero.reports.page import style_sheet

WIDTH = 880
_ROW = 32
_CAPTION = 40
_LETTER = 8.4
_LONGEST_LABEL = 32
_COLOURS = 5
_FILE_START = '<svg xmlns="http://www.w3.org/2000/svg" class="pencilzero-chart" '
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Axis(NamedTuple):
    """Maps a range of values, widened to round numbers, onto a range of pixels."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def over(cls, values: Sequence[float], start: float, end: float) -> "Axis":
        low, high = min(values), max(values)
        span = high - low or 1
        unit = 10 ** math.floor(math.log10(span / 8))
        step = next(unit * factor for factor in (1, 2, 5, 10) if span / (unit * factor) <= 8)
        first, last = math.floor(low / step), math.ceil(high / step - 1e-9)
        return cls([step * n for n in range(first, max(last, first + 1) + 1)], start, end)

    def __call__(self, value: float) -> float:
        along = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + along * (self.end - self.start), 1)


def interval_chart(
    bars: Mapping[str, Estimate],
    description: str,
    extent: Sequence[float] = (),
    figure: Callable[[float], str] = wording.figure,
) -> str:
    """Draw a dot and a bar for each name. A side that has no bound ends in an arrow."""
    labels = list(map(_shortened, bars))
    bottom = _ROW * len(bars) + 8
    ends = extent or [end for bar in bars.values() for end in _finite(bar)]
    x = Axis.over(ends, max(map(len, labels)) * _LETTER + 28, WIDTH - 28)
    shapes = []
    for tick in x.ticks:
        shapes.append(_line("zero" if tick == 0 else "grid", x(tick), 0, x(tick), bottom))
        shapes.append(_text("tick middle", x(tick), bottom + 16, figure(tick)))
    for row, (label, (name, bar)) in enumerate(zip(labels, bars.items())):
        y = _ROW * row + 20
        middle, low, high = (x(end) for end in _finite(bar))
        shapes.append(_text("end", x.start - 20, y, label))
        shapes.append(_line("bar", low, y, high, y))
        if math.isinf(bar.high):
            shapes.append(f'<path class="open" d="M{high} {y}h24m-6 -5l6 5l-6 5"/>')
        if math.isinf(bar.low):
            shapes.append(f'<path class="open" d="M{low} {y}h-16m6 -5l-6 5l6 5"/>')
        shapes.append(large_dot(middle, y, f"{name}: {figure(bar.value)}", _finite(bar) != bar))
    return _svg(shapes, bottom + 30, description)


def curve_chart(
    curves: Mapping[str, Sequence[tuple[float, Estimate]]],
    x_label: str,
    description: str,
    extent: Sequence[float] = (),
    figure: Callable[[float], str] = wording.figure,
    dot: Callable[[str, int, float, float], str] | None = None,
) -> str:
    """Each curve in a band of its intervals. `dot` draws a curve's point, given its index."""
    curves = {name: [(at, _finite(e)) for at, e in curve] for name, curve in curves.items()}
    points = [point for curve in curves.values() for point in curve]
    top, bottom = 22 * len(curves) + 14, 22 * len(curves) + 310
    x = Axis.over([0, *(at for at, _ in points)], 64, WIDTH - 28)
    y = Axis.over(extent or [end for _, found in points for end in found], bottom, top)
    shapes = [_text("tick middle", (x.start + x.end) / 2, bottom + 40, x_label)]
    shapes += [_text("tick middle", x(tick), bottom + 18, wording.figure(tick)) for tick in x.ticks]
    for tick in y.ticks:
        shapes.append(_line("zero" if tick == 0 else "grid", x.start, y(tick), x.end, y(tick)))
        shapes.append(_text("tick end", x.start - 10, y(tick), figure(tick)))
    for number, (name, curve) in enumerate(curves.items()):
        middle, lows, highs = ([f"{x(at)},{y(e[part])}" for at, e in curve] for part in range(3))
        shapes += [
            f'<g class="series{number % _COLOURS}">',
            _line("curve", x.start, 22 * number + 10, x.start + 22, 22 * number + 10),
            _text("", x.start + 30, 22 * number + 10, name),
            f'<polygon class="band" points="{" ".join(lows + highs[::-1])}"/>',
            f'<polyline class="curve" points="{" ".join(middle)}"/>',
            *((dot or _point)(name, i, x(at), y(e.value)) for i, (at, e) in enumerate(curve)),
            "</g>",
        ]
    return _svg(shapes, bottom + 54, description)


def chart_output(path: Path) -> Output:
    """Return the file for a chart from `chart_file`, which may replace only another chart."""
    return Output(path, "a chart", lambda file: file.read_text("utf-8").startswith(_FILE_START))


def chart_file(chart: str, caption: str) -> str:
    """Turn a chart for a page into an SVG file of its own, with a caption above it."""
    start, shapes = chart.split("\n", 1)
    height = int(start.split('"')[1].split()[-1]) + _CAPTION
    size = f'width="{WIDTH}" height="{height}"'
    lines = [
        f'{_FILE_START}data-format-version="1" {size} viewBox="0 -{_CAPTION} {WIDTH} {height}" '
        'font-family="sans-serif">',
        f"<style>\n{style_sheet('chart')}</style>",
        f'<rect y="-{_CAPTION}" {size} fill="white"/>',
        _text("middle", WIDTH / 2, -_CAPTION / 2, caption),
        shapes,
    ]
    return _NOT_XML.sub(" ", "\n".join(lines)) + "\n"


def _point(name: str, index: int, x: float, y: float) -> str:
    return f'<circle class="dot" cx="{x}" cy="{y}" r="2"><title>{escape(name)}</title></circle>'


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else f"…{name[1 - _LONGEST_LABEL :]}"


def _finite(estimate: Estimate) -> Estimate:
    return Estimate(*(end if math.isfinite(end) else estimate.value for end in estimate))


def large_dot(x: float, y: float, hint: str, is_hollow: bool) -> str:
    kind, hint = "dot hollow" if is_hollow else "dot", escape(hint)
    return f'<circle class="{kind}" cx="{x}" cy="{y}" r="5"><title>{hint}</title></circle>'


def _line(kind: str, x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<line class="{kind}" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"/>'


def _text(kind: str, x: float, y: float, text: str) -> str:
    return f'<text class="{kind}" x="{x}" y="{y}">{escape(text)}</text>'


def _svg(shapes: Sequence[str], height: int, description: str) -> str:
    start = f'<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{escape(description)}">'
    return "\n".join([start, *shapes, "</svg>"])
