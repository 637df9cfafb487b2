"""Pen Mancala."""

import math
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    BoardPlan,
    Disc,
    Encoding,
    Ending,
    Hooks,
    Ints,
    Label,
    Mask,
    Patch,
    Picture,
    Place,
    Planes,
    Point,
    Rules,
    Symmetry,
    Table,
    UserError,
    blank,
    compiled,
    end_by_margin,
    end_turn,
    fields,
    squash,
    win_by_margin,
)
from pencilzero.envs.geometry.stones import BLACK, WHITE, colours, fill, opposite, stone_of
from pencilzero.envs.majority._majority import ink_of

SECTORS, DEPTH, OPENING_MOVES = 8, 9, 4
POINTS = 0, 0, 0, 0, 0, 1, 0, 0, 2
"""What each cell of a sector scores."""
OPENING_LEFT, BLACKS_LEAD, FILLED = fields(3)
CELLS = FILLED + SECTORS
_SOWING_PLANES = "stones", "points that a sowing takes", "points that a sowing lays open"
STONES, GAIN, GIFTS = range(len(_SOWING_PLANES))
PLANES = (
    "the mover's lead",
    "opening moves left",
    "White is to move",
    *(f"{who}: {name}" for who in ("own", "opponent") for name in _SOWING_PLANES),
    *(f"the sector has {count} empty cells" for count in range(DEPTH - 1)),
)
LEAD, OPENING, WHITE_MOVES, OWN = range(4)
THEIRS, ROOM = OWN + len(_SOWING_PLANES), OWN + 2 * len(_SOWING_PLANES)


class Tables(NamedTuple):
    ahead: Table  # [colours, sectors, 7]: the other sectors, in the order that a colour sows them


@compiled
def stones_in(state: Ints, sector: int, stone: int) -> int:
    count = 0
    for cell in range(DEPTH):
        count += state[CELLS + sector * DEPTH + cell] == stone
    return count


@compiled
def sown(state: Ints, t: Tables, sector: int, stone: int) -> int:
    """A bit for each sector that gets a stone when this one is named."""
    if state[OPENING_LEFT]:
        return 1 << sector
    targets, left = 0, stones_in(state, sector, stone)
    for target in t.ahead[stone - BLACK, sector]:
        if left and state[FILLED + target] < DEPTH:
            targets, left = targets | 1 << target, left - 1
    return targets


@compiled
def open_sectors(state: Ints) -> int:
    count = 0
    for sector in range(SECTORS):
        count += state[FILLED + sector] < DEPTH
    return count


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    # Both colours have a stone in every sector, so a sowing needs only another that is open.
    count = open_sectors(state)
    for sector in range(SECTORS):
        mask[sector] = count > (state[FILLED + sector] < DEPTH)


@compiled
def apply(state: Ints, t: Tables, sector: int) -> None:
    stone = stone_of(state[MOVER])
    targets = sown(state, t, sector, stone)
    for target in range(SECTORS):
        if targets >> target & 1:
            cell = state[FILLED + target]
            state[CELLS + target * DEPTH + cell] = stone
            state[BLACKS_LEAD] += POINTS[cell] if stone == BLACK else -POINTS[cell]
            state[FILLED + target] += 1
    state[OPENING_LEFT] -= state[OPENING_LEFT] > 0
    if open_sectors(state) == 0:
        win_by_margin(state, state[BLACKS_LEAD])
    end_turn(state)


@compiled
def lead_of(state: Ints, seat: int) -> int:
    return state[BLACKS_LEAD] if seat == 0 else -state[BLACKS_LEAD]


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    own = stone_of(state[MOVER])
    for sector in range(SECTORS):
        planes[ROOM + DEPTH - state[FILLED + sector], sector] = 1.0
        _encode_sowing(state, t, sector, own, planes[OWN:])
        _encode_sowing(state, t, sector, opposite(own), planes[THEIRS:])
    fill(planes[LEAD], lead_of(state, state[MOVER]) / 4)
    fill(planes[OPENING], state[OPENING_LEFT] / OPENING_MOVES)
    fill(planes[WHITE_MOVES], own == WHITE)


@compiled
def _encode_sowing(state: Ints, t: Tables, sector: int, stone: int, planes: Planes) -> None:
    """The stones to sow from a sector, the points that they take, and those that they lay open."""
    planes[STONES, sector] = stones_in(state, sector, stone) / 4
    targets = sown(state, t, sector, stone)
    for target in range(SECTORS):
        if targets >> target & 1:
            cell = state[FILLED + target]
            planes[GAIN, sector] += POINTS[cell] / 2
            planes[GIFTS, sector] += POINTS[(cell + 1) % DEPTH] / 2


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    return squash(lead_of(state, seat) / 4)


def polar(sectors: float, radius: float) -> Point:
    """The point so many sectors clockwise from the top."""
    angle = 2 * math.pi * sectors / SECTORS
    return radius * math.sin(angle), -radius * math.cos(angle)


SPOTS = [
    (0.5 + (place - (count - 1) / 2) * 1.17 / radius, radius)
    for radius, count in ((2.0, 1), (2.9, 2), (3.8, 3), (4.7, 3))
    for place in range(count)
]
"""Where each cell lies in the first sector, as arguments of `polar`."""


class PenMancala(Rules, name="pen_mancala"):
    """Score more points: each sector's sixth cell is worth 1, and its ninth 2.

    The eight sectors have nine cells each, which fill in order. Each starts with a white stone
    and a black one. For the first four moves, add one stone to any sector. After that, name a
    sector and count your stones in it. They stay, and you draw that many more, one a sector, in
    the sectors that follow: anticlockwise for Black and clockwise for White. The game ends when
    all are full. Equal points are a draw.
    """

    hooks = Hooks(legal, apply, encode, heuristic)
    notation = "A move is a sector, from `1` to `8` clockwise."
    house_rules = (
        "Full sectors are passed over. A sowing stops before it returns to its own sector, and "
        "stones left over are lost. It must draw at least one stone."
    )
    illegal = "every other sector is full, so that would draw no stone"

    def tables(self) -> Tables:
        sectors, steps = np.arange(SECTORS)[:, None], np.arange(1, SECTORS)
        return Tables(np.array([sectors - steps, sectors + steps]) % SECTORS)

    def setup(self) -> Ints:
        state = blank(CELLS + SECTORS * DEPTH)
        state[OPENING_LEFT], state[FILLED:CELLS] = OPENING_MOVES, 2
        state[CELLS::DEPTH], state[CELLS + 1 :: DEPTH] = WHITE, BLACK
        return state

    def actions(self) -> list[str]:
        return [str(sector + 1) for sector in range(SECTORS)]

    def longest(self) -> int:
        return SECTORS * (DEPTH - 2)

    def encoding(self) -> Encoding:
        return Encoding(PLANES, (SECTORS,))

    def symmetries(self) -> list[Symmetry]:
        turns = (np.roll(np.arange(SECTORS), turn) for turn in range(1, SECTORS))
        return [
            Symmetry(to, {FILLED: to, CELLS: (to[:, None] * DEPTH + np.arange(DEPTH)).ravel()})
            for to in turns
        ]

    def draw(self, state: Ints) -> Picture:
        board = state[CELLS:].reshape(SECTORS, DEPTH)
        picture = Picture(caption="Black {}, White {}.".format(*self._points(state)))
        for sector, name in enumerate(self.actions()):
            arc = sector + np.linspace(0, 1, 9)
            outline = [*(polar(at, 5.35) for at in arc), *(polar(at, 1.3) for at in arc[::-1])]
            picture.add(Patch(outline, target=name), Label(polar(sector + 0.5, 5.8), name))
            for (turn, radius), stone, points in zip(SPOTS, board[sector], POINTS):
                centre = polar(sector + turn, radius)
                picture.add(
                    Disc(centre, 0.36, fill=ink_of(stone), ink="pencil" if stone else "faint")
                )
                if points:
                    picture.add(Label(centre, str(points), 0.36, ink="red"))
        return picture

    def text(self, state: Ints) -> str:
        header = "   " + " ".join(str(points or " ") for points in POINTS) + "  points"
        lines = [
            f"{name}: " + " ".join(".XO"[stone] for stone in cells)
            for name, cells in zip(self.actions(), state[CELLS:].reshape(SECTORS, DEPTH))
        ]
        return "\n".join([header, *lines, "X (Black) sows up this list, and O (White) down it."])

    def click_help(self, state: Ints) -> str:
        if state[OPENING_LEFT]:
            return "Choose a sector to add one stone to."
        way = "clockwise" if state[MOVER] else "anticlockwise"
        return f"Choose a sector. For each of your stones there, a sector {way} from it gets one."

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        black, white = self._points(state)
        return Ending(f"Every sector is full. The points are {black} for Black, {white} for White.")

    def board_plan(self) -> BoardPlan:
        """A diagram has a row for each sector, and `3.1` is the first cell of the third."""
        rows = [[f"{sector}.{cell + 1}" for cell in range(DEPTH)] for sector in self.actions()]
        marks = colours("black", "white")
        places = [
            Place(name, CELLS + sector * DEPTH + cell, marks, Disc(polar(sector + turn, radius)))
            for sector, row in enumerate(rows)
            for cell, (name, (turn, radius)) in enumerate(zip(row, SPOTS))
        ]
        return BoardPlan(places, rows[::-1])

    def settle_position(self, state: Ints) -> None:
        for sector, cells in enumerate(state[CELLS:].reshape(SECTORS, DEPTH)):
            state[FILLED + sector] = count = np.count_nonzero(cells)
            if not (cells[:count].all() and {BLACK, WHITE} <= set(cells)):
                raise UserError(f"sector {sector + 1} must fill in order, and have both colours")
        black, white = self._points(state)
        state[BLACKS_LEAD] = black - white
        state[OPENING_LEFT] = max(OPENING_MOVES + 2 * SECTORS - state[FILLED:CELLS].sum(), 0)
        if state[CELLS:].all():
            end_by_margin(state, black - white)

    def _points(self, state: Ints) -> list[int]:
        board = state[CELLS:].reshape(SECTORS, DEPTH)
        return [int(((board == stone) * POINTS).sum()) for stone in (BLACK, WHITE)]
