"""The picture of a Sprouts position. Every decision is one click, on a spot or beside it."""

from collections.abc import Iterator

from pencilzero.envs import kit
from pencilzero.envs.graphs._sprouts.layout import Layout, heading, lay_out
from pencilzero.envs.graphs._sprouts.reading import Reading
from pencilzero.envs.graphs._sprouts.sheet import NONE, SLOTS, UNDECIDED
from pencilzero.envs.graphs._sprouts.state import SIDES, corner_name

SPOT_RADIUS, DEAD_RADIUS, SIDE_RADIUS = 0.27, 0.09, 0.19


def picture_of(sheet: Reading) -> kit.Picture:
    layout, inks = lay_out(sheet), _inks(sheet)
    choices = [corner for corner in sheet.open_corners() if not sheet.objection(corner)]
    # Most dead spots have no move of their own, so all are refused in the name of the first.
    first_dead = corner_name(SLOTS * sum(map(bool, map(sheet.lives, sheet.spots))))
    picture = kit.Picture()
    for end, far_end in enumerate(sheet.across):
        if end < far_end:
            is_new = sheet.placing != NONE and end < SLOTS
            ink = "blue" if is_new else inks[end // SLOTS]
            picture.add(kit.Stroke(list(map(_xy, layout.lines[end])), ink=ink, weight=1.5))
    for spot in sheet.spots:
        if sheet.lives(spot):
            sides = [corner for corner in choices if corner // SLOTS == spot]
            picture.add(*_living(sheet, layout, spot, sides, inks[spot]))
        else:
            centre, ink = _xy(layout.spots[spot]), inks[spot]
            picture.add(kit.Disc(centre, DEAD_RADIUS, ink=ink, fill=ink, target=first_dead))
    return picture


def curve_through(sheet: Reading, spot: int) -> list[kit.Stroke]:
    """Return the lines that meet at a spot."""
    lines = lay_out(sheet).lines
    return [kit.Stroke([_xy(point) for point in lines[end]]) for end in sheet.ends(spot)]


def _living(
    sheet: Reading, layout: Layout, spot: int, choices: list[int], ink: kit.Ink
) -> Iterator[kit.Shape]:
    """A numbered spot and, if it has two sides, a lettered mark on each that matters now."""
    centre, is_start = layout.spots[spot], sheet.start // SLOTS == spot
    fill: kit.Ink = "blue" if is_start else "white"
    if sheet.lives(spot) == 1:
        for corner in [sheet.start] if is_start else choices:
            mark = _xy(centre + (SPOT_RADIUS + SIDE_RADIUS) * heading(sheet, layout, corner))
            target = None if is_start else corner_name(corner)
            yield kit.Disc(mark, SIDE_RADIUS, ink="faint", fill=fill, target=target)
            yield kit.Label(mark, SIDES[corner % SLOTS], 0.26)
    # A spot that may not be chosen is a target too, so that a click on it is told why not.
    meant = choices or [sheet.start if is_start else SLOTS * spot]
    target = corner_name(meant[0]) if len(meant) == 1 else None
    yield kit.Disc(_xy(centre), SPOT_RADIUS, ink=ink, fill=fill, weight=1.3, target=target)
    yield kit.Label(_xy(centre), str(spot + 1), 0.32)


def _inks(sheet: Reading) -> list[kit.Ink]:
    """Each spot's: red in the component that needs a side now, and faint in those that wait."""
    inks: list[kit.Ink] = ["pencil" for _ in sheet.spots]
    for walk in sheet.regions().get(UNDECIDED, []):
        ink: kit.Ink = "red" if sheet.placing in walk else "faint"
        waiting = [walk[0] // SLOTS]
        while waiting:
            if inks[spot := waiting.pop()] != ink:
                inks[spot] = ink
                waiting += [sheet.across[end] // SLOTS for end in sheet.ends(spot)]
    return inks


def next_choice(sheet: Reading) -> str:
    if sheet.placing != NONE:
        return "Choose a side of the blue curve for the red part: a leaves it, b moves it across."
    if sheet.start != NONE:
        return "Choose where the curve ends."
    return "Choose where the curve starts: a ringed spot, or one side of it."


def _xy(point: complex) -> kit.Point:
    return point.real, point.imag
