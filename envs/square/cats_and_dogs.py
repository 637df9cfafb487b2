"""Cats and Dogs: Snort on a square board."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit

(BOARD,) = kit.fields(1)
# Who may still use a cell, from one side's point of view.
NOBODY, OWN, THEIRS, BOTH, OWN_FOR_GOOD, THEIRS_FOR_GOOD = range(6)
PLANES = (
    "own stones",
    "opponent's stones",
    "cells that only the mover may use, for now",
    "cells that only the opponent may use, for now",
    "cells that both may use",
    "cells that are the mover's for good",
    "cells that are the opponent's for good",
    "mover's lead in cells to use, in eighths",
    "mover's lead in cells held for good, in eighths",
    "all ones",
)
CLAIMS = 1  # a claim other than NOBODY is on the plane CLAIMS + claim
LEAD, LASTING_LEAD, ONES = range(CLAIMS + THEIRS_FOR_GOOD + 1, len(PLANES))


class Tables(NamedTuple):
    misere: int
    sides: kit.Table
    central: kit.Table  # [cells]: 1 in the central 2x2


@kit.compiled
def is_open(board: kit.Ints, t: Tables, cell: int, stone: int) -> bool:
    other = kit.opposite(stone)
    return board[cell] == kit.EMPTY and kit.count_beside(board, t.sides, cell, other) == 0


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    board, stone = state[BOARD:], kit.stone_of(state[kit.MOVER])
    placed = 0
    for cell in range(len(board)):
        mask[cell] = is_open(board, t, cell, stone)
        placed += board[cell] == stone
    if placed == 0:
        for cell in range(len(board)):
            mask[cell] &= t.central[cell] == (state[kit.MOVER] == 0)


@kit.compiled
def apply(state: kit.Ints, t: Tables, cell: int) -> None:
    state[BOARD + cell] = kit.stone_of(state[kit.MOVER])
    kit.end_turn(state)


@kit.compiled
def survey(board: kit.Ints, t: Tables, own: int) -> tuple[kit.Ints, int, int]:
    """Each cell's claim; then the lead of `own` in cells to use, and in cells held for good.

    A cell is held for good once the other side can play neither on it nor next to it.
    """
    users, other = np.empty(len(board), np.int16), kit.opposite(own)
    for cell in range(len(board)):
        users[cell] = OWN * is_open(board, t, cell, own) + THEIRS * is_open(board, t, cell, other)
    claims = users.copy()
    lead = lasting_lead = 0
    for cell, user in enumerate(users):
        if user in (NOBODY, BOTH):
            continue
        nearby = user
        for side in range(t.sides.shape[1]):
            if t.sides[cell, side] != kit.OFF_BOARD:
                nearby |= users[t.sides[cell, side]]
        sign = 1 if user == OWN else -1
        lead += sign
        if nearby == user:
            claims[cell] = OWN_FOR_GOOD if user == OWN else THEIRS_FOR_GOOD
            lasting_lead += sign
    return claims, lead, lasting_lead


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board, own = state[BOARD:], kit.stone_of(state[kit.MOVER])
    kit.encode_stones(board, own, planes)
    claims, lead, lasting_lead = survey(board, t, own)
    for cell, claim in enumerate(claims):
        if claim != NOBODY:
            planes[CLAIMS + claim, cell] = 1.0
    kit.fill(planes[LEAD], min(max(lead / 8, -8.0), 8.0))
    kit.fill(planes[LASTING_LEAD], min(max(lasting_lead / 8, -8.0), 8.0))
    kit.fill(planes[ONES], 1.0)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    _, lead, lasting_lead = survey(state[BOARD:], t, kit.stone_of(seat))
    return kit.squash((lead + lasting_lead / 2) / (-8 if t.misere else 8))


class CatsAndDogs(kit.GridGame, kit.LastMoveWins, name="cats_and_dogs"):
    """Place the last animal.

    Take turns to put a cat (black) or a dog (white) on an empty cell that does not share a side
    with an animal of the other kind. The first cat goes in the central 2x2, and the first dog
    outside it.
    """

    size: int = kit.option(8, "cells along a side; even", within=(4, 26))

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    planes = PLANES
    samples = ({"size": 4}, {"size": 6, "misere": True})
    title = "Cats and Dogs"
    house_rules = "The first dog, too, may not stand next to a cat."
    inventor = "Simon Norton, as Snort"
    seat_names = "Cats", "Dogs"
    seat_inks = {"Cats": "black", "Dogs": "white"}
    click_hint = "Choose a marked cell for your animal."

    def __post_init__(self) -> None:
        if self.size % 2:
            raise kit.UserError(
                f"size must be even, so that there is a central 2x2, not {self.size}"
            )

    def tables(self) -> Tables:
        central = np.pad(np.ones((2, 2), int), self.size // 2 - 1).ravel()
        return Tables(self.misere, self.grid.neighbours(kit.ORTHOGONAL), central)

    def theory(self) -> kit.Theory:
        def read(state: kit.Ints) -> tuple[kit.Ints, int] | None:
            has_begun = kit.BLACK in state[BOARD:] and kit.WHITE in state[BOARD:]
            return (state[BOARD:], state[kit.MOVER]) if has_begun else None

        return kit.colourings(self.grid.cells, kit.Segments(self.grid).ends, read, bars_own=False)

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        board = state[BOARD:]
        if board[action] != kit.EMPTY:
            return self.illegal
        is_first = kit.BLACK + state[kit.MOVER] not in board
        is_central = self.tables().central[action]
        if is_first and state[kit.MOVER] == 0 and not is_central:
            return "the first cat must go in the central 2x2"
        if is_first and state[kit.MOVER] == 1 and is_central:
            return "the first dog must go outside the central 2x2"
        return "cats and dogs may not stand side by side"

    def settle_position(self, state: kit.Ints) -> None:
        board, name = state[BOARD:], self.grid.name
        for cat in np.flatnonzero(board == kit.BLACK).tolist():
            for dog in self.tables().sides[cat].tolist():
                if dog != kit.OFF_BOARD and board[dog] == kit.WHITE:
                    raise kit.UserError(f"the cat on {name(cat)} is next to the dog on {name(dog)}")

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture, middle = self.grid.sheet(), (self.size - 1) / 2
        picture.add(kit.Patch(kit.box((middle, middle), 2, 2), weight=2.2))
        picture.add(*kit.draw_stones(self.grid, state[BOARD:]))
        return picture
