"""Sprouts. `_sprouts.sheet` holds its topology, and explains the words used here."""

from typing import NamedTuple

from pencilzero.envs import kit
from pencilzero.envs.graphs._sprouts import sheet as topology
from pencilzero.envs.graphs._sprouts.numbering import renumber
from pencilzero.envs.graphs._sprouts.picture import curve_through, next_choice, picture_of
from pencilzero.envs.graphs._sprouts.planes import describe, encode
from pencilzero.envs.graphs._sprouts.reading import Reading
from pencilzero.envs.graphs._sprouts.sheet import NONE, SLOTS, UNDECIDED
from pencilzero.envs.graphs._sprouts.state import (
    SHEET,
    SIDES,
    START,
    corner_name,
    corner_of,
    sheet_of,
)


class Tables(NamedTuple):
    actions: int


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    sheet, start = sheet_of(state), state[START]
    if start != NONE:
        for action in range(t.actions):
            corner = corner_of(action)
            needed = 2 if corner // SLOTS == start // SLOTS else 1
            reachable = sheet.region[corner] == sheet.region[start]
            mask[action] = reachable and topology.lives_at(sheet, corner) >= needed
    elif topology.first_in(sheet, UNDECIDED) != NONE:
        mask[0] = mask[1] = 1  # the two sides of the new spot
    else:
        lives = topology.lives_by(sheet, sheet.region)
        for action in range(t.actions):
            corner = corner_of(action)
            mask[action] = topology.lives_at(sheet, corner) > 0 and lives[sheet.region[corner]] >= 2


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    decide(state, action)


@kit.kernel
def decide(state: kit.Ints, action: int) -> int:
    """Make a decision. Returns the number that the turn's new spot now has, if it is drawn yet."""
    sheet, corner = sheet_of(state), corner_of(action)
    placing, new_spot = topology.first_in(sheet, UNDECIDED), 0
    if placing != NONE:
        topology.assign(sheet, placing, sheet.region[corner])
    elif state[START] != NONE:
        new_spot = topology.draw_curve(sheet, int(state[START]), corner)
        state[START] = NONE
    else:
        state[START] = corner
        return NONE
    finished = topology.first_in(sheet, UNDECIDED) == NONE
    if finished or placing == NONE:  # the numbers hold still while sides are being chosen
        new_spot = renumber(sheet, NONE if finished else new_spot)[SLOTS * new_spot] // SLOTS
    if finished:
        kit.end_turn(state)
    return new_spot


class Sprouts(kit.LastMoveWins, name="sprouts"):
    """Draw the last curve.

    On your turn, join two spots, or one spot to itself, by a curve that crosses nothing and
    passes through no spot, and put a new spot on it. No spot may have more than three line ends,
    and a new spot starts with two. A curve that cuts a region in two may leave each of the
    region's other components on either side.

    A turn is several decisions: where the curve starts, where it ends, and then a side for each
    such component. Only the topology counts, so the sheet is redrawn and its spots are numbered
    afresh after every curve. A game of n spots lasts from 2n to 3n - 1 curves.
    """

    spots: int = kit.option(2, "spots at the start", within=(1, 12))

    hooks = kit.Hooks(legal, apply, encode)
    samples = ({"spots": 2}, {"spots": 1}, {"spots": 3, "misere": True})
    notation = (
        "Every decision names a side of a spot: a spot with two lines has the sides `3a` and `3b`, "
        "and one with fewer has only `3a`. `1a 2a` joins two spots, and `1a 1a` draws a loop. "
        "If components then need a side, the new spot is number 1: answer `1a` or `1b` for each."
    )
    inventor = "John Conway and Michael Paterson, in 1967"
    seat_names = "First", "Second"

    def slots(self) -> int:
        """Enough for the first spots and one for each curve."""
        return SLOTS * (4 * self.spots - 1)

    def corners(self) -> list[int]:
        """Those that can be open: after m curves n + m spots share 3n - m lives, so 2n can live."""
        return [SLOTS * spot + side for spot in range(2 * self.spots) for side in range(len(SIDES))]

    def tables(self) -> Tables:
        return Tables(len(self.corners()))

    def setup(self) -> kit.Ints:
        state = kit.blank(SHEET + 2 * self.slots())
        state[START:] = NONE
        regions = state[SHEET + self.slots() :]
        regions[: SLOTS * self.spots : SLOTS] = UNDECIDED + 1
        return state

    def actions(self) -> list[str]:
        return [corner_name(corner) for corner in self.corners()]

    def longest(self) -> int:
        curves, other_components = 3 * self.spots - 1, self.spots - 1
        return curves * (2 + other_components)

    def encoding(self) -> kit.Encoding:
        return describe(self.actions())

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        return Reading(state).objection(self.corners()[action]) or self.illegal

    def click_help(self, state: kit.Ints) -> str:
        return next_choice(Reading(state))

    def drawn_by(self, before: kit.Ints, action: int, after: kit.Ints) -> list[kit.Stroke]:
        """Give the new curve once the turn is over. Until then the picture shows it in blue."""
        is_over = after[kit.MOVER] != before[kit.MOVER]
        return curve_through(Reading(after), decide(before, action)) if is_over else []

    def board_plan(self) -> kit.BoardPlan:
        """Each slot says which spot its line leads to, and which region its corner lies in."""
        slots = range(self.slots())
        names = [f"{slot // SLOTS + 1}{'abc'[slot % SLOTS]}" for slot in slots]
        none = kit.Mark(NONE, "none")
        lines = none, *(kit.Mark(end, f"joined to spot {end // SLOTS + 1}") for end in slots)
        regions = none, *(kit.Mark(n, f"in region {n}" if n else "to be placed") for n in slots)
        places = [kit.Place(names[slot], SHEET + slot, lines) for slot in slots]
        places += [kit.Place(names[slot], SHEET + len(slots) + slot, regions) for slot in slots]
        start = kit.Place("the curve starts at", START, (none, *map(kit.Mark, slots, names)))
        return kit.BoardPlan(places, notes=[start], instead="give the moves that lead to it")

    def text(self, state: kit.Ints) -> str:
        return Reading(state).text()

    def draw(self, state: kit.Ints) -> kit.Picture:
        return picture_of(Reading(state))
