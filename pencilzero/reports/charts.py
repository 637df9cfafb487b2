"""The report's charts, as SVG."""

import math
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import NamedTuple

from pencilzero.arena.ratings import Rating
from pencilzero.reports import wording
from pencilzero.reports.intervals import Estimate

WIDTH = 880
_ROW = 32
_LETTER = 8.4
_LONGEST_LABEL = 32
_COLOURS = 5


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


def interval_chart(ratings: Sequence[Rating]) -> str:
    """A dot and a bar for each agent. A side that the games do not bound ends in an arrow."""
    labels = [_shortened(rating.agent) for rating in ratings]
    bottom = _ROW * len(ratings) + 8
    x = Axis.over(_extent(ratings), max(map(len, labels)) * _LETTER + 28, WIDTH - 28)
    shapes = []
    for tick in x.ticks:
        shapes.append(_line("zero" if tick == 0 else "grid", x(tick), 0, x(tick), bottom))
        shapes.append(_text("tick middle", x(tick), bottom + 16, _figure(ratings[0], tick)))
    for row, (rating, label) in enumerate(zip(ratings, labels)):
        y = _ROW * row + 20
        low, high = (x(end) for end in _ends(rating))
        shapes.append(_text("end", x.start - 20, y, label))
        shapes.append(_line("bar", low, y, high, y))
        if rating.bound in ("lower", "loose"):
            shapes.append(f'<path class="open" d="M{high} {y}h24m-6 -5l6 5l-6 5"/>')
        if rating.bound in ("upper", "loose"):
            shapes.append(f'<path class="open" d="M{low} {y}h-16m6 -5l-6 5l6 5"/>')
        shapes.append(_dot(rating, x(_value(rating)), y))
    return _svg(shapes, bottom + 30, "Each agent's result with its 95% interval")


def learning_chart(curves: Mapping[str, Sequence[tuple[float, Rating]]]) -> str:
    """Each run's ratings against its minutes of training, in a band of their intervals."""
    ratings = [rating for curve in curves.values() for _, rating in curve]
    bands = {
        name: [(minutes, Estimate(_value(rating), *_ends(rating))) for minutes, rating in curve]
        for name, curve in curves.items()
    }
    return curve_chart(
        bands,
        "minutes of training",
        "Strength against minutes of training",
        _extent(ratings),
        lambda tick: _figure(ratings[0], tick),
        lambda name, index, x, y: _dot(curves[name][index][1], x, y),
    )


def curve_chart(
    curves: Mapping[str, Sequence[tuple[float, Estimate]]],
    x_label: str,
    description: str,
    extent: Sequence[float] = (),
    figure: Callable[[float], str] = wording.figure,
    dot: Callable[[str, int, float, float], str] | None = None,
) -> str:
    """Each curve in a band of its intervals. `dot` draws a curve's point, given its index."""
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


def _point(name: str, index: int, x: float, y: float) -> str:
    return f'<circle class="dot" cx="{x}" cy="{y}" r="2"><title>{escape(name)}</title></circle>'


def _value(rating: Rating) -> float:
    return rating.score if rating.elo is None else rating.elo


def _ends(rating: Rating) -> tuple[float, float]:
    """The interval, without the sides that only the prior holds."""
    low = _value(rating) if rating.bound in ("upper", "loose") else rating.low
    return low, _value(rating) if rating.bound in ("lower", "loose") else rating.high


def _extent(ratings: Sequence[Rating]) -> list[float]:
    return [0, 1] if ratings[0].elo is None else [end for r in ratings for end in _ends(r)]


def _figure(like: Rating, value: float) -> str:
    return f"{value:.0%}" if like.elo is None else wording.elo(value)


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else f"…{name[1 - _LONGEST_LABEL :]}"


def _dot(rating: Rating, x: float, y: float) -> str:
    hint = escape(f"{rating.agent}: {_figure(rating, _value(rating))}")
    kind = "dot hollow" if rating.bound else "dot"
    return f'<circle class="{kind}" cx="{x}" cy="{y}" r="5"><title>{hint}</title></circle>'


def _line(kind: str, x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<line class="{kind}" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"/>'


def _text(kind: str, x: float, y: float, text: str) -> str:
    return f'<text class="{kind}" x="{x}" y="{y}">{escape(text)}</text>'


def _svg(shapes: Sequence[str], height: float, description: str) -> str:
    start = f'<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{escape(description)}">'
    return "\n".join([start, *shapes, "</svg>"])
