"""The topology of a Sprouts position, as a combinatorial map whose corners know their regions.

Spot s owns the slots 3s, 3s + 1 and 3s + 2, which its line ends fill in the order that they
lie round it. A *corner* is the gap from one line end to the next, and has the first one's slot;
a spot with no lines has one corner. A *boundary* is the cycle of corners met on a walk along one
side of a connected component. A *region* has one boundary for each component that it touches.
A spot's *lives* are its free slots, and a corner is *open* while its spot has a life.
"""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit

SLOTS = 3
NONE = -1
UNDECIDED = 0
"""The region of the boundaries that have yet to be put on one side of a new curve."""


class Sheet(NamedTuple):
    """Views of a state, with one entry a slot, and NONE where the slot is not in use."""

    across: kit.Ints
    """The other end of the line."""
    region: kit.Ints
    """The region that the corner lies in."""


class Survey(NamedTuple):
    """What a walk along every boundary finds."""

    boundary: kit.Ints
    """For each corner, the lowest corner on its boundary."""
    onward: kit.Ints
    """For each open corner, the next open one along its boundary; NONE for the others."""
    closed: kit.Ints
    """For each region, how many of its boundaries have no open corner."""


@kit.compiled
def filled(size: int, value: int) -> kit.Ints:
    array = np.empty(size, np.int16)
    for index in range(size):
        array[index] = value
    return array


@kit.compiled
def degree(sheet: Sheet, spot: int) -> int:
    count = 0
    for slot in range(SLOTS * spot, SLOTS * (spot + 1)):
        count += sheet.across[slot] != NONE
    return count


@kit.compiled
def lives_at(sheet: Sheet, corner: int) -> int:
    """The lives of a corner's spot, or zero if there is no such corner."""
    return 0 if sheet.region[corner] == NONE else SLOTS - degree(sheet, corner // SLOTS)


@kit.compiled
def following(sheet: Sheet, corner: int) -> int:
    """The next corner along a boundary."""
    spot = corner // SLOTS
    lines = degree(sheet, spot)
    if lines == 0:
        return corner
    return sheet.across[corner + 1 if corner + 1 < SLOTS * spot + lines else SLOTS * spot]


@kit.compiled
def first_in(sheet: Sheet, region: int) -> int:
    """The lowest corner in a region, or NONE."""
    for corner in range(len(sheet.region)):
        if sheet.region[corner] == region:
            return corner
    return NONE


@kit.compiled
def lives_by(sheet: Sheet, group: kit.Ints) -> kit.Ints:
    """The lives in each region or boundary, given that of each corner. No spot counts twice."""
    lives = filled(len(group), 0)
    for corner in range(0, len(group), SLOTS):
        own = lives_at(sheet, corner)
        if own:
            lives[group[corner]] += own
        if own == 1 and group[corner + 1] != group[corner]:
            lives[group[corner + 1]] += own
    return lives


@kit.compiled
def survey(sheet: Sheet) -> Survey:
    size = len(sheet.region)
    found = Survey(filled(size, NONE), filled(size, NONE), filled(size, 0))
    for first in range(size):
        if sheet.region[first] == NONE or found.boundary[first] != NONE:
            continue
        corner, first_open, last_open = first, NONE, NONE
        while found.boundary[corner] == NONE:
            found.boundary[corner] = first
            if lives_at(sheet, corner):
                if last_open == NONE:
                    first_open = corner
                else:
                    found.onward[last_open] = corner
                last_open = corner
            corner = following(sheet, corner)
        if last_open == NONE:
            found.closed[sheet.region[first]] += 1
        else:
            found.onward[last_open] = first_open
    return found


@kit.compiled
def assign(sheet: Sheet, corner: int, region: int) -> None:
    """Put the whole boundary of a corner in another region."""
    while sheet.region[corner] != region:
        sheet.region[corner] = region
        corner = following(sheet, corner)


@kit.compiled
def draw_curve(sheet: Sheet, start: int, end: int) -> int:
    """Join two open corners of one region through a new spot, and return that spot.

    If this cuts the region in two, its other boundaries are left UNDECIDED.
    """
    region, middle, fresh = sheet.region[start], 0, 0
    while sheet.region[middle] != NONE:
        middle += SLOTS
    for other in sheet.region:
        fresh = max(fresh, other + 1)
    leaving = _sprout(sheet, start, middle)
    _sprout(sheet, leaving if end == start else end, middle + 1)

    assign(sheet, middle, fresh)
    cuts = sheet.region[middle + 1] != fresh
    if cuts:
        assign(sheet, middle + 1, fresh + 1)
    for corner in range(len(sheet.region)):
        if sheet.region[corner] == region:
            sheet.region[corner] = UNDECIDED if cuts else fresh
    return middle // SLOTS


@kit.compiled
def _sprout(sheet: Sheet, corner: int, far_end: int) -> int:
    """Draw a line from a corner to a free slot, and return the slot of its near end."""
    spot, region = corner // SLOTS, sheet.region[corner]
    first, lines = SLOTS * spot, degree(sheet, spot)
    if lines == 2 and corner == first:
        # A new end takes the last slot, so turn the spot until this corner comes last.
        one, other = sheet.across[first], sheet.across[first + 1]
        _connect(sheet, first, other)
        _connect(sheet, first + 1, one)
        sheet.region[first], sheet.region[first + 1] = sheet.region[first + 1], region
    _connect(sheet, first + lines, far_end)
    sheet.region[first + lines] = sheet.region[far_end] = region
    return first + lines


@kit.compiled
def _connect(sheet: Sheet, one: int, other: int) -> None:
    sheet.across[one], sheet.across[other] = other, one
