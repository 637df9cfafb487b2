"""Draw a picture as SVG, in pencil on paper.

Lines waver a little, as a hand's do. The waver depends only on where a line is, so a picture
always gives the same text, and cells that share a side draw the same line.
"""

import math
import re
import zlib
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby, pairwise
from typing import NamedTuple

from pencilzero.envs.core.game import State
from pencilzero.envs.core.picture import Disc, Label, Patch, Picture, Point, Shape, Stroke
from pencilzero.envs.notation import teaching

Dot = tuple[int, int]

SCALE = 100
"""SVG units in one of the picture's, so that whole numbers are exact enough."""
MARGIN = 35
PENCIL_WIDTH = 3.2
TARGET_WIDTH = 36
"""How wide a line is to a finger."""
UNIT_PIXELS, MOST_PIXELS = 48, 640
FONT = "Charter,'Iowan Old Style','Palatino Linotype',Georgia,'Liberation Serif',serif"
_MONOSPACE = "ui-monospace,Menlo,Consolas,'Liberation Mono',monospace"
_LETTER, _LINE = 10, 20
"""The width and height of a letter in a position's text, in pixels."""

INKS = {
    "pencil": "#45433f",
    "faint": "#aaa392",
    "paper": "#fbf7ec",
    "black": "#262523",
    "white": "#fffefb",
    "red": "#c2412f",
    "blue": "#2c62a3",
    "green": "#3d8250",
    "yellow": "#d39a16",
}
# A fill is a wash of colour under strokes of the pencil: (wash, strokes).
SHADINGS = {
    "pencil": ("#77746d", "#55534e"),
    "faint": ("#ece6d6", "#d9d2bf"),
    "black": ("#4b4945", "#262523"),
    "red": ("#e58f7e", "#d2604d"),
    "blue": ("#8db0da", "#5585c0"),
    "green": ("#a3cba5", "#6fab7b"),
    "yellow": ("#f6df94", "#ebc355"),
}
# Specks of the paper show through everything, as they do through graphite.
_GRAIN = (
    '<filter id="pz-tooth" x="0" y="0" width="1" height="1" color-interpolation-filters="sRGB">'
    '<feTurbulence type="fractalNoise" baseFrequency=".3" numOctaves="2" stitchTiles="stitch"/>'
    '<feColorMatrix values="0 0 0 0 .984 0 0 0 0 .969 0 0 0 0 .925 1.3 0 0 0 -.58"/></filter>'
    '<pattern id="pz-grain" width="200" height="200" patternUnits="userSpaceOnUse">'
    '<rect width="200" height="200" filter="url(#pz-tooth)"/></pattern>'
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Frame(NamedTuple):
    """The sheet of paper, in SVG units."""

    x: int
    y: int
    width: int
    height: int


def to_svg(picture: Picture, *, targets: bool = False) -> str:
    """A standalone SVG, without the caption.

    With `targets`, an unseen top layer holds all that can be clicked, each with a `data-target`.
    """
    x, y, width, height = frame_of(picture)
    zoom = min(UNIT_PIXELS / SCALE, MOST_PIXELS / max(width, height))
    sheet = f'x="{x}" y="{y}" width="{width}" height="{height}"'
    fills = sorted({str(shape.fill) for shape in picture.shapes} & SHADINGS.keys())
    seen = [shape for shape in picture.shapes if shape.ink or shape.fill]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" '
        f'width="{width * zoom:.0f}" height="{height * zoom:.0f}" font-family="{FONT}" '
        'text-anchor="middle" stroke-linecap="round" stroke-linejoin="round">'
        f"<defs>{_GRAIN}{''.join(map(_shading, fills))}</defs>"
        f'<rect {sheet} fill="{INKS["paper"]}"/>{"".join(_groups(seen))}'
        f'<rect {sheet} fill="url(#pz-grain)"/>{_target_layer(picture) if targets else ""}</svg>'
    )


def state_svg(state: State, picture: Picture | None = None) -> str:
    """Draw a position: its picture, or the one given, or else the text of a game that has none."""
    picture = picture or state.picture()
    if picture.shapes:
        return to_svg(picture)
    return text_svg(teaching.text_of(state.game.rules, state.array))


def text_svg(text: str) -> str:
    """Return a standalone SVG of some lines, in letters of equal width."""
    lines = text.expandtabs().splitlines() or [""]
    width, height = _LETTER * (max(map(len, lines)) + 2), _LINE * (len(lines) + 1)
    rows = (
        f'<text x="{_LETTER}" y="{_LINE * n + 5}" xml:space="preserve">{_text(line)}</text>'
        for n, line in enumerate(lines, 1)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" height="{height}" font-family="{_MONOSPACE}" font-size="16">'
        f'<rect width="100%" height="100%" fill="{INKS["paper"]}"/>'
        f'<g fill="{INKS["pencil"]}">{"".join(rows)}</g></svg>'
    )


def frame_of(picture: Picture) -> Frame:
    dots = [_dot(point) for shape in picture.shapes for point in _extremes(shape)] or [(0, 0)]
    xs, ys = zip(*dots)
    left, top = min(xs) - MARGIN, min(ys) - MARGIN
    return Frame(left, top, max(xs) + MARGIN - left, max(ys) + MARGIN - top)


def _extremes(shape: Shape) -> Sequence[Point]:
    match shape:
        case Disc(centre=(x, y), radius=radius):
            return (x - radius, y - radius), (x + radius, y + radius)
        case Label(centre=(x, y), text=text, size=size):
            half_width = 0.3 * size * len(text)
            return (x - half_width, y - size / 2), (x + half_width, y + size / 2)
        case Stroke(points=points) | Patch(points=points):
            return points
    raise TypeError(f"a picture holds discs, strokes, patches and labels, not {shape!r}")


def _groups(shapes: Sequence[Shape]) -> Iterator[str]:
    """Shapes in a row that look alike share their attributes."""
    for style, alike in groupby(shapes, _style):
        yield f"<g {style}>{''.join(map(_sketch, alike))}</g>"


def _style(shape: Shape) -> str:
    ink = INKS[shape.ink] if shape.ink else "none"
    if isinstance(shape, Label):
        ink = "#857e6e" if shape.ink == "faint" else ink  # letters need more contrast than lines
        bold = ' font-weight="bold"' if shape.weight > 1 else ""
        return f'fill="{ink}" font-size="{shape.size * SCALE:.0f}"{bold}'
    fill = INKS[shape.fill] if shape.fill and not isinstance(shape, Stroke) else "none"
    if fill != "none" and shape.fill in SHADINGS:
        fill = f"url(#pz-{shape.fill})"
    return f'fill="{fill}" stroke="{ink}" stroke-width="{PENCIL_WIDTH * shape.weight:.3g}"'


def _shading(fill: str) -> str:
    wash, strokes = SHADINGS[fill]
    return (
        f'<pattern id="pz-{fill}" width="41" height="300" patternUnits="userSpaceOnUse" '
        f'patternTransform="rotate(38)"><rect width="41" height="300" fill="{wash}"/>'
        f'<path d="M4 0q4 150 0 300M12 0q-4 150 0 300M21 0q3 150 0 300M28 0q-3 150 0 300'
        f'M36 0q4 150 0 300" fill="none" stroke="{strokes}" stroke-width="3.4"/></pattern>'
    )


def _sketch(shape: Shape) -> str:
    if isinstance(shape, Label):
        x, y = _dot(shape.centre)
        return f'<text x="{x}" y="{y + 0.34 * shape.size * SCALE:.0f}">{_text(shape.text)}</text>'
    if isinstance(shape, Disc):
        return _ring(_dot(shape.centre), shape.radius * SCALE)
    dots = [_dot(point) for point in _extremes(shape)]
    if not dots:
        return ""
    closed = isinstance(shape, Patch)
    lines = "".join(_line(*ends) for ends in pairwise(dots + dots[:1] if closed else dots))
    return f'<path d="M{dots[0][0]} {dots[0][1]}{lines}{"z" if closed else ""}"/>'


def _line(start: Dot, end: Dot) -> str:
    """A line that bows slightly, the same way from whichever end it is drawn."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    length = math.hypot(dx, dy)
    if length < 45:  # part of a curve
        return f"l{dx} {dy}"
    bow = _waver(*sorted((start, end))) * min(6, 2 + length / 100) * (1 if start < end else -1)
    return f"q{round(dx / 2 - bow * dy / length)} {round(dy / 2 + bow * dx / length)} {dx} {dy}"


def _ring(centre: Dot, radius: float) -> str:
    """A circle that is not quite round."""
    x, y = centre
    squash = min(0.035 * radius, 1.5) * _waver(centre)
    turn = f' transform="rotate({45 * _waver(centre, centre):.0f} {x} {y})"'
    radii = f'rx="{radius + squash:.1f}" ry="{radius - squash:.1f}"'
    return f'<ellipse cx="{x}" cy="{y}" {radii}{turn if radius > 20 else ""}/>'


def _target_layer(picture: Picture) -> str:
    shapes = "".join(_target(shape) for shape in picture.shapes if shape.target is not None)
    return f'<g class="targets" fill="transparent" stroke-width="{TARGET_WIDTH}">{shapes}</g>'


def _target(shape: Shape) -> str:
    name = f'data-target="{_text(str(shape.target))}"'
    if isinstance(shape, Disc | Label):
        x, y = _dot(shape.centre)
        radius = shape.radius if isinstance(shape, Disc) else shape.size * 0.7
        reach = max(radius * SCALE, TARGET_WIDTH / 2)
        return f'<circle {name} cx="{x}" cy="{y}" r="{reach:.0f}"/>'
    points = " ".join("{},{}".format(*_dot(point)) for point in _extremes(shape))
    if isinstance(shape, Patch):
        return f'<polygon {name} points="{points}"/>'
    return f'<polyline {name} points="{points}" fill="none" stroke="transparent"/>'


def _dot(point: Point) -> Dot:
    return round(float(point[0]) * SCALE), round(float(point[1]) * SCALE)


def _waver(*dots: Dot) -> float:
    """A number from -1 to 1 that looks random."""
    return zlib.crc32(repr(dots).encode()) / 2**31 - 1


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("", text))
