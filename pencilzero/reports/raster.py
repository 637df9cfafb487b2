"""Draw a picture in characters. It suits those whose shapes sit on a grid of whole units."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.text import Text

from pencilzero.envs.core.picture import Disc, Label, Patch, Picture, Point, Stroke

Place = tuple[int, int]
"""(column, row) of a character."""

COLUMNS, ROWS = 4, 2
"""Characters to a unit, which is then about square."""
# Black and white would vanish on one kind of terminal or the other.
STYLES = {
    "faint": "bright_black",
    "black": "bold cyan",
    "white": "bold bright_yellow",
    "red": "bold red",
    "blue": "bold bright_blue",
    "green": "bold green",
    "yellow": "yellow",
}
STONES = {"black": "X", "white": "O"}
DOT_RADIUS = 0.15
"""A smaller disc is a dot, and no stone."""

_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
_LIGHT, _HEAVY = " ───│┘└┴│┐┌┬│┤├┼", " ━━━┃┛┗┻┃┓┏┳┃┫┣╋"
_FALLING, _RISING, _CROSS = "\u2572", "\u2571", "\u2573"
_HEAVY_WEIGHT = 1.5
_RING_RADIUS, _LARGEST_RADIUS = 0.4, 0.6


class Mark(NamedTuple):
    character: str = " "
    ink: str | None = None
    arms: int = 0
    """The sides by which lines leave it."""
    is_heavy: bool = False


def rasterise(picture: Picture) -> Text:
    canvas = _Canvas()
    for shape in picture.shapes:
        match shape:
            case Disc() if shape.ink or shape.fill:
                canvas.disc(shape)
            case Stroke() if shape.ink:
                canvas.lines(shape, shape.points)
            case Patch() if shape.points:
                canvas.patch(shape)
            case Label():
                canvas.label(shape)
    return canvas.text()


class _Canvas:
    def __init__(self) -> None:
        self._marks: dict[Place, Mark] = {}

    def text(self) -> Text:
        columns, rows = zip(*self._marks or [(0, 0)])
        left, right = min(columns), max(columns)
        lines = []
        for row in range(min(rows), max(rows) + 1):
            marks = (self._at((column, row)) for column in range(left, right + 1))
            lines.append(Text.assemble(*((m.character, STYLES.get(str(m.ink), "")) for m in marks)))
            lines[-1].rstrip()
        return Text("\n").join(lines)

    def disc(self, disc: Disc) -> None:
        place, ink = _place(disc.centre), disc.fill or disc.ink
        if disc.radius > _LARGEST_RADIUS:
            return  # scenery
        if disc.radius < DOT_RADIUS:
            self._marks[place] = Mark("•" if disc.fill else "·", ink)
        elif disc.fill:
            self._marks[place] = Mark(STONES.get(disc.fill, "●"), ink)
        elif disc.radius > _RING_RADIUS:
            self._surround(place, "()", ink)
        else:
            self._marks[place] = Mark("○", ink)

    def label(self, label: Label) -> None:
        """Plain letters take the colour of what they are written on."""
        column, row = _place(label.centre)
        ink = self._at((column, row)).ink if label.ink in ("pencil", "paper") else label.ink
        for offset, character in enumerate(label.text, -(len(label.text) // 2)):
            self._marks[column + offset, row] = Mark(character, ink)

    def patch(self, patch: Patch) -> None:
        """It is filled as the rectangle that bounds it."""
        xs, ys = zip(*patch.points)
        if patch.fill:
            is_blank = patch.fill == "paper"
            shade = " " if is_blank else "▒" if patch.fill in ("yellow", "faint") else "█"
            for row in _between(min(ys) * ROWS, max(ys) * ROWS):
                for column in _between(min(xs) * COLUMNS, max(xs) * COLUMNS):
                    self._marks[column, row] = Mark(shade, patch.ink if is_blank else patch.fill)
        if patch.ink and all(map(_is_on_a_character, patch.points)):
            self.lines(patch, [*patch.points, patch.points[0]])
        elif patch.ink and patch.fill in (None, "paper"):
            middle = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2
            self._surround(_place(middle), "[]", patch.ink)

    def lines(self, shape: Stroke | Patch, points: Sequence[Point]) -> None:
        if shape.ink == "faint" and shape.weight < 1:  # the paper's own ruling
            for point in points:
                self._marks.setdefault(_place(point), Mark("·", "faint"))
            return
        is_heavy = shape.weight >= _HEAVY_WEIGHT
        ink = "faint" if shape.ink == "pencil" and not is_heavy else shape.ink
        for start, end in pairwise(points):
            if math.isclose(start[0], end[0]) or math.isclose(start[1], end[1]):
                for place, arms in _straight(*sorted((_place(start), _place(end)))):
                    self._join(place, arms, ink, is_heavy)
            else:
                self._slant(start, end, ink)

    def _join(self, place: Place, arms: int, ink: str | None, is_heavy: bool) -> None:
        """Lines of one weight meet, and a heavy one covers a light one."""
        old = self._at(place)
        if is_heavy or not old.is_heavy:
            arms |= old.arms if old.is_heavy == is_heavy else 0
            self._marks[place] = Mark((_HEAVY if is_heavy else _LIGHT)[arms], ink, arms, is_heavy)

    def _slant(self, start: Point, end: Point, ink: str | None) -> None:
        slope = (end[0] - start[0]) / (end[1] - start[1])
        own, other = (_FALLING, _RISING) if slope > 0 else (_RISING, _FALLING)
        for row in _between(*sorted((start[1] * ROWS, end[1] * ROWS))):
            place = _place((start[0] + slope * (row / ROWS - start[1]), row / ROWS))
            is_crossing = self._at(place).character in (other, _CROSS)
            self._marks[place] = Mark(_CROSS if is_crossing else own, ink)

    def _surround(self, place: Place, brackets: str, ink: str | None) -> None:
        for offset, bracket in zip((-1, 1), brackets):
            self._marks[place[0] + offset, place[1]] = Mark(bracket, ink)

    def _at(self, place: Place) -> Mark:
        return self._marks.get(place, Mark())


def _place(point: Point) -> Place:
    return round(float(point[0]) * COLUMNS), round(float(point[1]) * ROWS)


def _is_on_a_character(point: Point) -> bool:
    column, row = _place(point)
    return math.dist(point, (column / COLUMNS, row / ROWS)) < 1e-6


def _between(low: float, high: float) -> range:
    """The whole numbers strictly between two."""
    return range(math.floor(low) + 1, math.ceil(high))


def _straight(first: Place, last: Place) -> Iterator[tuple[Place, int]]:
    """The places of a line that runs right or down, each with its arms."""
    back, on = (_LEFT, _RIGHT) if first[1] == last[1] else (_UP, _DOWN)
    for column in range(first[0], last[0] + 1):
        for row in range(first[1], last[1] + 1):
            place = column, row
            yield place, back * (place != first) | on * (place != last)
