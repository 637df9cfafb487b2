"""Number a Sprouts position by its shape and not by its history, so that transpositions meet.

Living spots come first, in an order found by colour refinement: each open corner's colour is
hashed with its neighbours' again and again, and the lowest colour takes the next number. This
reads only what the network sees, so positions that look alike to it answer alike to every
action. Dead spots and regions follow in the order in which they are reached. Where colours tie,
one shape may get two numberings, which costs a solver a little time and nothing else.
"""

import numpy as np
from numpy.typing import NDArray

from pencilzero.envs import kit
from pencilzero.envs.core.layout import mix
from pencilzero.envs.graphs._sprouts import sheet as topology
from pencilzero.envs.graphs._sprouts.sheet import NONE, SLOTS, UNDECIDED, Sheet, Survey

Colours = NDArray[np.uint64]
ROUNDS = 2  # of refinement, before each number is given out


@kit.compiled
def renumber(sheet: Sheet, leader: int) -> kit.Ints:
    """Renumber all spots, corners and regions, and return each old slot's new one.

    The spot `leader`, unless NONE, comes first.
    """
    size = len(sheet.region)
    # The old slots by the new, and the new by the old.
    source, image = topology.filled(size, NONE), topology.filled(size, NONE)
    count = _number_living(sheet, leader, source, image)
    # Every component has a living spot, its newest, so the lines lead to all the dead ones.
    for slot in range(size):
        far_end = NONE if source[slot] == NONE else sheet.across[source[slot]]
        if far_end != NONE and image[far_end] == NONE:
            _number_spot(sheet, far_end, count, source, image)
            count += 1

    moved = Sheet(topology.filled(size, NONE), topology.filled(size, NONE))
    names, regions = topology.filled(size, NONE), UNDECIDED
    names[UNDECIDED] = UNDECIDED
    for slot in range(size):
        if source[slot] == NONE:
            continue
        far_end, region = sheet.across[source[slot]], sheet.region[source[slot]]
        if names[region] == NONE:
            regions += 1
            names[region] = regions
        moved.across[slot] = NONE if far_end == NONE else image[far_end]
        moved.region[slot] = names[region]
    for slot in range(size):
        sheet.across[slot], sheet.region[slot] = moved.across[slot], moved.region[slot]
    return image


@kit.compiled
def _number_spot(sheet: Sheet, first: int, number: int, source: kit.Ints, image: kit.Ints) -> None:
    """Give a spot its number, turned so that the slot `first` becomes its first."""
    spot = first // SLOTS
    corners = max(topology.degree(sheet, spot), 1)
    for step in range(corners):
        old, new = SLOTS * spot + (first % SLOTS + step) % corners, SLOTS * number + step
        source[new], image[old] = old, new


@kit.compiled
def _number_living(sheet: Sheet, leader: int, source: kit.Ints, image: kit.Ints) -> int:
    """Number the spots that have a life, and return how many there are."""
    found, size = topology.survey(sheet), len(sheet.region)
    corners, count = topology.filled(size, NONE), 0
    colours = np.empty((3, size), np.uint64)  # with two rows of scratch for `_refine`
    for corner in range(size):
        if found.onward[corner] != NONE:
            corners[count] = corner
            count += 1
            region = sheet.region[corner]
            kind = 2 * found.closed[region] + (region == UNDECIDED)
            colours[0, corner] = mix(np.uint64(SLOTS * kind + topology.lives_at(sheet, corner)))

    corners, number = corners[:count], 0
    while True:
        for _ in range(ROUNDS):
            _refine(sheet, found, corners, colours[0], colours[1], colours[2])
        best = NONE
        for corner in corners:
            if image[corner] != NONE or (number == 0 and leader not in (NONE, corner // SLOTS)):
                continue
            if best == NONE or colours[0, corner] < colours[0, best]:
                best = corner
        if best == NONE:
            return number
        _number_spot(sheet, best, number, source, image)
        number += 1
        colours[0, best] = mix(np.uint64(number))  # its equals now differ by how they lie to it


@kit.compiled
def _refine(
    sheet: Sheet,
    found: Survey,
    corners: kit.Ints,
    colours: Colours,
    blended: Colours,
    totals: Colours,
) -> None:
    """Blend each colour with those of the next corner, the spot's other corner and the region."""
    for corner in corners:
        totals[sheet.region[corner]] = 0
    for corner in corners:
        totals[sheet.region[corner]] += colours[corner]
    for corner in corners:
        other = corner - 1 if corner % SLOTS else corner + 1
        blend = mix(colours[corner]) + colours[found.onward[corner]]
        if found.onward[other] != NONE:
            blend = mix(blend) + colours[other]
        blended[corner] = mix(mix(blend) + totals[sheet.region[corner]])
    for corner in corners:
        colours[corner] = blended[corner]
