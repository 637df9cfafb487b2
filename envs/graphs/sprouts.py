"""Sprouts. `_sprouts_sheet` holds its topology, and explains the words used here."""

from typing import NamedTuple

from pencilzero.envs.core import (
    Encoding,
    Hooks,
    Ints,
    LastMoveWins,
    Mask,
    Picture,
    blank,
    compiled,
    end_turn,
    option,
)
from pencilzero.envs.graphs._sprouts.numbering import renumber
from pencilzero.envs.graphs._sprouts.picture import next_choice, picture_of
from pencilzero.envs.graphs._sprouts.planes import describe, encode
from pencilzero.envs.graphs._sprouts.reading import Reading
from pencilzero.envs.graphs._sprouts.sheet import (
    NONE,
    SLOTS,
    UNDECIDED,
    assign,
    draw_curve,
    first_in,
    lives_at,
    lives_by,
)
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


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    sheet, start = sheet_of(state), state[START]
    if start != NONE:
        for action in range(t.actions):
            corner = corner_of(action)
            needed = 2 if corner // SLOTS == start // SLOTS else 1
            reachable = sheet.region[corner] == sheet.region[start]
            mask[action] = reachable and lives_at(sheet, corner) >= needed
    elif first_in(sheet, UNDECIDED) != NONE:
        mask[0] = mask[1] = 1  # the two sides of the new spot
    else:
        lives = lives_by(sheet, sheet.region)
        for action in range(t.actions):
            corner = corner_of(action)
            mask[action] = lives_at(sheet, corner) > 0 and lives[sheet.region[corner]] >= 2


@compiled
def apply(state: Ints, t: Tables, action: int) -> None:
    sheet, corner = sheet_of(state), corner_of(action)
    placing, new_spot = first_in(sheet, UNDECIDED), NONE
    if placing != NONE:
        assign(sheet, placing, sheet.region[corner])
    elif state[START] != NONE:
        new_spot = draw_curve(sheet, int(state[START]), corner)
        state[START] = NONE
    else:
        state[START] = corner
        return
    finished = first_in(sheet, UNDECIDED) == NONE
    if finished or new_spot != NONE:  # the numbers hold still while sides are being chosen
        renumber(sheet, NONE if finished else new_spot)
    if finished:
        end_turn(state)


class Sprouts(LastMoveWins, name="sprouts"):
    """Draw the last curve.

    On your turn, join two spots, or one spot to itself, by a curve that crosses nothing and
    passes through no spot, and put a new spot on it. No spot may have more than three line ends,
    and a new spot starts with two. A curve that cuts a region in two may leave each of the
    region's other components on either side.

    A turn is several decisions: where the curve starts, where it ends, and then a side for each
    such component. Only the topology counts, so the sheet is redrawn and its spots are numbered
    afresh after every curve. A game of n spots lasts from 2n to 3n - 1 curves.
    """

    spots: int = option(2, "spots at the start", within=(1, 12))

    hooks = Hooks(legal, apply, encode)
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

    def setup(self) -> Ints:
        state = blank(SHEET + 2 * self.slots())
        state[START:] = NONE
        regions = state[SHEET + self.slots() :]
        regions[: SLOTS * self.spots : SLOTS] = UNDECIDED + 1
        return state

    def actions(self) -> list[str]:
        return [corner_name(corner) for corner in self.corners()]

    def longest(self) -> int:
        curves, other_components = 3 * self.spots - 1, self.spots - 1
        return curves * (2 + other_components)

    def encoding(self) -> Encoding:
        return describe(self.actions())

    def why_illegal(self, state: Ints, action: int) -> str:
        return Reading(state).objection(self.corners()[action]) or self.illegal

    def click_help(self, state: Ints) -> str:
        return next_choice(Reading(state))

    def text(self, state: Ints) -> str:
        return Reading(state).text()

    def draw(self, state: Ints) -> Picture:
        return picture_of(Reading(state))
