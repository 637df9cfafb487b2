"""Sprouts as the network sees it: a graph of the open corners. Dead spots do not affect play."""

from enum import IntEnum
from typing import Any

from pencilzero.envs import kit
from pencilzero.envs.graphs._sprouts import sheet as topology
from pencilzero.envs.graphs._sprouts.sheet import NONE, SLOTS, UNDECIDED, Sheet, Survey
from pencilzero.envs.graphs._sprouts.state import START, action_of, corner_of, sheet_of

SCALE = 8.0  # counts are divided by this


class Plane(IntEnum):
    ONE_LIFE = 0
    TWO_LIVES = 1
    THREE_LIVES = 2
    REGION_HAS_ONE_LIFE = 3
    REGION_HAS_TWO_LIVES = 4
    REGION_HAS_THREE_LIVES = 5
    REGION_HAS_MORE_LIVES = 6
    REGION_LIVES = 7
    REGION_LIVES_ARE_ODD = 8
    BOUNDARY_LIVES = 9
    CLOSED_BOUNDARIES_IN_REGION = 10
    START = 11
    IN_REGION_OF_START = 12
    ON_BOUNDARY_OF_START = 13
    LIVES_SINCE_START = 14
    LIVES_UNTIL_START = 15
    NEW_SPOT = 16
    UNDECIDED = 17
    BEING_PLACED = 18
    # The rest are the same at every place.
    CHOOSING_START = 19
    CHOOSING_END = 20
    CHOOSING_SIDE = 21
    CLOSED_BOUNDARIES_UNDECIDED = 22
    USABLE_LIVES = 23
    USABLE_LIVES_ARE_ODD = 24
    LIVES_ARE_ODD = 25


class Link(IntEnum):
    NEXT = 0
    PREVIOUS = 1
    SAME_BOUNDARY = 2
    SAME_REGION = 3
    SAME_SPOT = 4


FIRST_LINK = len(Plane)


def describe(corners: list[str]) -> kit.Encoding:
    """The encoding, given the name of each corner that may be open."""
    planes = [plane.name.lower().replace("_", " ") for plane in Plane]
    planes += [f"{link.name.lower().replace('_', ' ')}: {c}" for link in Link for c in corners]
    return kit.Encoding(
        planes, (len(corners),), kit.one_per_place(len(corners)), link_kinds=len(Link)
    )


@kit.compiled
def encode(state: kit.Ints, t: Any, planes: kit.Planes) -> None:
    sheet = sheet_of(state)
    found, region_lives = topology.survey(sheet), topology.lives_by(sheet, sheet.region)
    boundary_lives = topology.lives_by(sheet, found.boundary)
    start, placing = state[START], topology.first_in(sheet, UNDECIDED)
    for place in range(planes.shape[1]):
        corner = corner_of(place)
        if found.onward[corner] == NONE:
            continue
        region, boundary, at = sheet.region[corner], found.boundary[corner], planes[:, place]
        at[Plane.ONE_LIFE + topology.lives_at(sheet, corner) - 1] = 1.0
        at[Plane.REGION_HAS_ONE_LIFE + min(region_lives[region], 4) - 1] = 1.0
        at[Plane.REGION_LIVES.value] = region_lives[region] / SCALE
        at[Plane.REGION_LIVES_ARE_ODD.value] = region_lives[region] % 2
        at[Plane.BOUNDARY_LIVES.value] = boundary_lives[boundary] / SCALE
        at[Plane.CLOSED_BOUNDARIES_IN_REGION.value] = found.closed[region] / SCALE
        at[Plane.IN_REGION_OF_START.value] = start != NONE and region == sheet.region[start]
        at[Plane.NEW_SPOT.value] = placing != NONE and corner < SLOTS
        at[Plane.UNDECIDED.value] = region == UNDECIDED
        at[Plane.BEING_PLACED.value] = boundary == placing
        _link(sheet, found, corner, planes)
    if start != NONE:
        _measure_from(sheet, found, start, planes)
    _summarise(sheet, found, region_lives, start, planes)


@kit.compiled
def _link(sheet: Sheet, found: Survey, corner: int, planes: kit.Planes) -> None:
    places = planes.shape[1]
    for place in range(places):
        other = corner_of(place)
        if other == corner or found.onward[other] == NONE:
            continue
        linked = planes[FIRST_LINK + action_of(corner) :: places, place]
        linked[Link.NEXT.value] = found.onward[corner] == other
        linked[Link.PREVIOUS.value] = found.onward[other] == corner
        linked[Link.SAME_BOUNDARY.value] = found.boundary[other] == found.boundary[corner]
        linked[Link.SAME_REGION.value] = sheet.region[other] == sheet.region[corner]
        linked[Link.SAME_SPOT.value] = other // SLOTS == corner // SLOTS


@kit.compiled
def _measure_from(sheet: Sheet, found: Survey, start: int, planes: kit.Planes) -> None:
    """Show how a curve to each corner of the start's own boundary would share out the others."""
    total, corner = 0, found.onward[start]
    while corner != start:
        total += topology.lives_at(sheet, corner)
        corner = found.onward[corner]
    passed, corner = 0, found.onward[start]
    while corner != start:
        at = planes[:, action_of(corner)]
        at[Plane.ON_BOUNDARY_OF_START.value] = 1.0
        at[Plane.LIVES_SINCE_START.value] = passed / SCALE
        passed += topology.lives_at(sheet, corner)
        at[Plane.LIVES_UNTIL_START.value] = (total - passed) / SCALE
        corner = found.onward[corner]
    planes[Plane.START.value, action_of(start)] = 1.0


@kit.compiled
def _summarise(
    sheet: Sheet, found: Survey, region_lives: kit.Ints, start: int, planes: kit.Planes
) -> None:
    placing = topology.first_in(sheet, UNDECIDED) != NONE
    # Every curve costs one life. Count as before the mover's, so that parity means one thing.
    lives = usable = 1 if placing else 0
    for corner in range(0, len(sheet.region), SLOTS):
        own = topology.lives_at(sheet, corner)
        lives += own
        if own != 1 or placing:
            usable += own
        else:
            one, other = sheet.region[corner], sheet.region[corner + 1]
            usable += region_lives[one] > 1 or region_lives[other] > 1
    for place in range(planes.shape[1]):
        at = planes[:, place]
        at[Plane.CHOOSING_START.value] = start == NONE and not placing
        at[Plane.CHOOSING_END.value] = start != NONE
        at[Plane.CHOOSING_SIDE.value] = placing
        at[Plane.CLOSED_BOUNDARIES_UNDECIDED.value] = found.closed[UNDECIDED] / SCALE
        at[Plane.USABLE_LIVES.value] = usable / SCALE
        at[Plane.USABLE_LIVES_ARE_ODD.value] = usable % 2
        at[Plane.LIVES_ARE_ODD.value] = lives % 2
