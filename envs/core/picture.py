"""A position's picture, as plain shapes that shared renderers draw, and what clicks on it mean."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, NamedTuple

Point = tuple[float, float]
Ink = Literal["pencil", "faint", "paper", "black", "white", "red", "blue", "green", "yellow"]


@dataclass(frozen=True)
class Shape:
    """The base class of all that a picture holds. `help(Picture)` explains its keywords."""

    _: KW_ONLY
    ink: Ink | None = "pencil"
    fill: Ink | None = None
    weight: float = 1.0
    target: str | None = None
    redundant: bool = False


@dataclass(frozen=True)
class Disc(Shape):
    """A circle of a `radius` round its `centre`. `help(Picture)` has the keywords."""

    centre: Point
    radius: float = 0.38


@dataclass(frozen=True)
class Stroke(Shape):
    """An open line through its `points`. `help(Picture)` has the keywords."""

    points: Sequence[Point]


@dataclass(frozen=True)
class Patch(Shape):
    """A closed polygon through its `points`. `help(Picture)` has the keywords."""

    points: Sequence[Point]


@dataclass(frozen=True)
class Label(Shape):
    """A `text` round its `centre`, in letters of height `size`. `help(Picture)` has the rest."""

    centre: Point
    text: str
    size: float = 0.4


@dataclass
class Picture:
    """What a position looks like, and what clicks on it mean.

    One unit is about one cell; x runs to the right and y downwards. The frame fits the shapes.

    Attributes:
        shapes: Each `Disc`, `Stroke`, `Patch` and `Label`, in the order of painting.
        clicks: The targets to click, in order, for each move that needs more than the default, as
            in `{"a1-a2": ("a1", "a2")}`. By default a move is one click on the target that bears
            its name. A legal move with neither gets a button. No legal move's clicks may begin with
            all of another's.
        caption: What the board does not show, such as the score.
        more_clicks: Other ways to click a move, as pairs of the move and its targets.

    Every shape takes these keywords. One with neither ink nor fill can still be clicked.
        ink: The colour of the outline, the line or the letters: "pencil", "faint", "paper",
            "black", "white", "red", "blue", "green", "yellow" or None.
        fill: The colour inside, which is one of the same.
        weight: The width of the line, in ordinary pencil lines.
        target: The name that a click on the shape sends. Several shapes may share one.
        redundant: True if it only stresses what other shapes show, as a highlight does. A web
            export may then leave it out.
    """

    shapes: list[Shape] = field(default_factory=list)
    clicks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    caption: str = ""
    more_clicks: list[tuple[str, tuple[str, ...]]] = field(default_factory=list)

    def add(self, *shapes: Shape) -> None:
        """Paint these shapes over those that the picture has."""
        self.shapes.extend(shapes)

    def clicks_for(self, moves: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Return the targets to click for each move. One that needs a button has none."""
        targets = {shape.target for shape in self.shapes}
        return {move: self.clicks.get(move, (move,) if move in targets else ()) for move in moves}


class Ending(NamedTuple):
    """Why a game is over: the `reason` in a sentence, and `shapes` that point it out."""

    reason: str
    shapes: Sequence[Shape] = ()


def pointing_at(points: Iterable[Point]) -> list[Disc]:
    """Return a small red mark on each of these points, for an `Ending`."""
    return [Disc(point, 0.15, ink="red", fill="red", weight=1.5) for point in points]


def box(centre: Point, width: float = 1.0, height: float = 1.0) -> list[Point]:
    """Return the corners of an upright rectangle, for a `Patch`."""
    x, y = centre
    corners = (-1, -1), (1, -1), (1, 1), (-1, 1)
    return [(x + dx * width / 2, y + dy * height / 2) for dx, dy in corners]
