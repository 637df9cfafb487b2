"""Atari Go: Go to the first capture."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.notation.dialects import GO_LETTERS, Dialect

(BOARD,) = kit.fields(1)
PLENTY = 4  # liberties beyond this many are not told apart
FEW = PLENTY - 2
_COUNTS = "no liberty", "one liberty", "two liberties", "three liberties", "four liberties or more"
PLANES = (
    "own stones",
    "opponent's stones",
    *(f"{whose} groups with {count}" for whose in ("own", "opponent's") for count in _COUNTS[1:]),
    *(
        f"empty points where an {whose} stone would have {count}"
        for whose in ("own", "opponent's")
        for count in _COUNTS[: FEW + 1]
    ),
    "all ones",
)
OWN_LIBERTIES, THEIR_LIBERTIES = 2, 2 + PLENTY
OWN_AFTER, THEIR_AFTER, ONES = range(THEIR_LIBERTIES + PLENTY, len(PLANES), FEW + 1)


class Tables(NamedTuple):
    sides: kit.Table


class Liberties(NamedTuple):
    """By the label of each group. No more than PLENTY are kept."""

    group_of: kit.Table
    counts: kit.Ints
    points: kit.Ints


@kit.compiled
def find_liberties(board: kit.Ints, t: Tables) -> Liberties:
    group_of, _ = kit.label_groups(board, t.sides)
    count, points = np.zeros(len(board), np.int16), np.empty((len(board), PLENTY), np.int16)
    for point in range(len(board)):
        for side in range(t.sides.shape[1] if board[point] == kit.EMPTY else 0):
            other = t.sides[point, side]
            if other != kit.OFF_BOARD and board[other] != kit.EMPTY:
                group = group_of[other]
                held = count[group]
                if held == 0 or (held < PLENTY and points[group, held - 1] != point):
                    points[group, held], count[group] = point, held + 1
    return Liberties(group_of, count, points)


@kit.compiled
def liberties_of(known: Liberties, cell: int) -> int:
    return known.counts[known.group_of[cell]]


@kit.compiled
def is_captured(board: kit.Ints, t: Tables, cell: int) -> bool:
    if kit.count_beside(board, t.sides, cell, kit.EMPTY):  # the usual case, which needs no flood
        return False
    group, air = np.empty(len(board), np.int16), 0
    for member in range(kit.flood(board, t.sides, cell, group)):
        air += kit.count_beside(board, t.sides, group[member], kit.EMPTY)
    return air == 0


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    kit.mark_empty(state[BOARD:], mask)


@kit.compiled
def apply(state: kit.Ints, t: Tables, cell: int) -> None:
    board, mover = state[BOARD:], state[kit.MOVER]
    board[cell] = kit.stone_of(mover)
    kit.end_turn(state)
    if is_captured(board, t, cell):
        kit.win(state, 1 - mover)
    for other in t.sides[cell]:
        is_theirs = other != kit.OFF_BOARD and board[other] == kit.stone_of(1 - mover)
        if is_theirs and is_captured(board, t, other):
            kit.win(state, mover)  # a capture counts first


@kit.compiled
def liberties_after(board: kit.Ints, t: Tables, known: Liberties, stone: int) -> kit.Ints:
    """For each empty point, those of the group that a stone there would make: exact if FEW."""
    counts, counted_for = np.zeros(len(board), np.int16), np.full(len(board), kit.OFF_BOARD)
    for cell in range(len(board)):
        counted_for[cell] = cell
        for side in range(t.sides.shape[1] if board[cell] == kit.EMPTY else 0):
            other = t.sides[cell, side]
            if other != kit.OFF_BOARD and board[other] == stone:
                for index in range(liberties_of(known, other)):
                    liberty = known.points[known.group_of[other], index]
                    counts[cell] += counted_for[liberty] != cell
                    counted_for[liberty] = cell
            elif other != kit.OFF_BOARD and board[other] == kit.EMPTY:
                counts[cell] += counted_for[other] != cell
                counted_for[other] = cell
    return counts


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board, own = state[BOARD:], kit.stone_of(state[kit.MOVER])
    liberties = find_liberties(board, t)
    kit.encode_stones(board, own, planes)
    for first, stone in (OWN_AFTER, own), (THEIR_AFTER, kit.opposite(own)):
        for cell, count in enumerate(liberties_after(board, t, liberties, stone)):
            if board[cell] == kit.EMPTY and count <= FEW:
                planes[first + count, cell] = 1.0
    for cell in range(len(board)):
        if board[cell] != kit.EMPTY and liberties_of(liberties, cell) > 0:
            first = OWN_LIBERTIES if board[cell] == own else THEIR_LIBERTIES
            planes[first + liberties_of(liberties, cell) - 1, cell] = 1.0
    kit.fill(planes[ONES], 1.0)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """The liberties of each side's weakest group, then the empty points that each touches."""
    board, own = state[BOARD:], kit.stone_of(state[kit.MOVER])
    liberties = find_liberties(board, t)
    own_fewest = their_fewest = PLENTY
    room = 0
    for cell in range(len(board)):
        if board[cell] == kit.EMPTY:
            room += kit.count_beside(board, t.sides, cell, own) > 0
            room -= kit.count_beside(board, t.sides, cell, kit.opposite(own)) > 0
        elif board[cell] == own:
            own_fewest = min(own_fewest, liberties_of(liberties, cell))
        else:
            their_fewest = min(their_fewest, liberties_of(liberties, cell))
    score = 100.0 if their_fewest == 1 else (2 * (own_fewest - their_fewest) + room) / 12
    return kit.squash(score if seat == state[kit.MOVER] else -score)


class AtariGo(kit.GridGame, name="atari_go"):
    """Be the first to capture.

    Take turns to place a stone on any empty point; there is no pass. Stones of one colour that
    are joined along the lines form a group, and its liberties are the empty points next to it.
    A move that leaves an enemy group with no liberty wins. Otherwise, a move that leaves your
    own group with none is legal, and loses.
    """

    size: int = kit.option(9, "points along a side", within=(2, 25))

    other_names = "Capture Go", "First Capture"
    hooks = kit.Hooks(legal, apply, encode, heuristic)
    planes = PLANES
    samples = ({"size": 4}, {"size": 2})
    gtp = Dialect(BOARD, GO_LETTERS)
    click_hint = "Choose an empty point for your stone."
    inventor = "traditional; made popular as a teaching game by Yasutoshi Yasuda"

    def tables(self) -> Tables:
        return Tables(self.grid.neighbours(kit.ORTHOGONAL))

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture = kit.go_board(self.grid)
        picture.add(*kit.draw_stones(self.grid, state[BOARD:]))
        return picture

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        loser = 1 - (winner or 0)
        stones = self._breathless(state)[loser]
        reason = f"The marked stones of {self.seat_names[loser]} have no liberty left."
        return kit.Ending(reason, kit.pointing_at(map(self.grid.centre, stones)))

    def settle_position(self, state: kit.Ints) -> None:
        """A capture counts first, so the seat to move is the one that has lost."""
        captured = self._breathless(state)
        losers = [seat for seat in (state[kit.MOVER], 1 - state[kit.MOVER]) if captured[seat]]
        kit.end_if_won(state, [1 - seat for seat in losers[:1]], "captured")

    def _breathless(self, state: kit.Ints) -> list[list[int]]:
        """Each seat's stones in groups that have no liberty."""
        board, sides = state[BOARD:], self.tables().sides
        has_air = ((board[sides] == kit.EMPTY) & (sides != kit.OFF_BOARD)).any(axis=1)
        by_seat = (kit.groups_of(board, sides, stone) for stone in (kit.BLACK, kit.WHITE))
        return [[c for group in own if not has_air[group].any() for c in group] for own in by_seat]
