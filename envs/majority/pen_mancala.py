"""Pen Mancala."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit

SECTORS, DEPTH, OPENING_MOVES = 8, 9, 4
POINTS = 0, 0, 0, 0, 0, 1, 0, 0, 2
"""What each cell of a sector scores."""
OPENING_LEFT, BLACKS_LEAD, FILLED = kit.fields(3)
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
    ahead: kit.Table  # [colours, sectors, 7]: the other sectors, in a colour's order of sowing
    full_margin: int  # what a return of 1 takes, or 0 if any win does


@kit.compiled
def stones_in(state: kit.Ints, sector: int, stone: int) -> int:
    count = 0
    for cell in range(DEPTH):
        count += state[CELLS + sector * DEPTH + cell] == stone
    return count


@kit.compiled
def sown(state: kit.Ints, t: Tables, sector: int, stone: int) -> int:
    """A bit for each sector that gets a stone when this one is named."""
    if state[OPENING_LEFT]:
        return 1 << sector
    targets, left = 0, stones_in(state, sector, stone)
    for target in t.ahead[stone - kit.BLACK, sector]:
        if left and state[FILLED + target] < DEPTH:
            targets, left = targets | 1 << target, left - 1
    return targets


@kit.compiled
def open_sectors(state: kit.Ints) -> int:
    count = 0
    for sector in range(SECTORS):
        count += state[FILLED + sector] < DEPTH
    return count


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    # Both colours have a stone in every sector, so a sowing needs only another that is open.
    count = open_sectors(state)
    for sector in range(SECTORS):
        mask[sector] = count > (state[FILLED + sector] < DEPTH)


@kit.compiled
def apply(state: kit.Ints, t: Tables, sector: int) -> None:
    stone = kit.stone_of(state[kit.MOVER])
    targets = sown(state, t, sector, stone)
    for target in range(SECTORS):
        if targets >> target & 1:
            cell = state[FILLED + target]
            state[CELLS + target * DEPTH + cell] = stone
            state[BLACKS_LEAD] += POINTS[cell] if stone == kit.BLACK else -POINTS[cell]
            state[FILLED + target] += 1
    state[OPENING_LEFT] -= state[OPENING_LEFT] > 0
    if open_sectors(state) == 0:
        kit.win_by_margin(state, state[BLACKS_LEAD])
    kit.end_turn(state)


@kit.compiled
def lead_of(state: kit.Ints, seat: int) -> int:
    return state[BLACKS_LEAD] if seat == 0 else -state[BLACKS_LEAD]


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    own = kit.stone_of(state[kit.MOVER])
    for sector in range(SECTORS):
        planes[ROOM + DEPTH - state[FILLED + sector], sector] = 1.0
        _encode_sowing(state, t, sector, own, planes[OWN:])
        _encode_sowing(state, t, sector, kit.opposite(own), planes[THEIRS:])
    kit.fill(planes[LEAD], lead_of(state, state[kit.MOVER]) / 4)
    kit.fill(planes[OPENING], state[OPENING_LEFT] / OPENING_MOVES)
    kit.fill(planes[WHITE_MOVES], own == kit.WHITE)


@kit.compiled
def _encode_sowing(state: kit.Ints, t: Tables, sector: int, stone: int, planes: kit.Planes) -> None:
    """The stones to sow from a sector, the points that they take, and those that they lay open."""
    planes[STONES, sector] = stones_in(state, sector, stone) / 4
    targets = sown(state, t, sector, stone)
    for target in range(SECTORS):
        if targets >> target & 1:
            cell = state[FILLED + target]
            planes[GAIN, sector] += POINTS[cell] / 2
            planes[GIFTS, sector] += POINTS[(cell + 1) % DEPTH] / 2


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    lead = lead_of(state, seat)
    return lead / (t.full_margin + 1) if t.full_margin else kit.squash(lead / 4)


def polar(sectors: float, radius: float) -> kit.Point:
    """The point so many sectors clockwise from the top."""
    angle = 2 * math.pi * sectors / SECTORS
    return radius * math.sin(angle), -radius * math.cos(angle)


SPOTS = [
    (0.5 + (place - (count - 1) / 2) * 1.17 / radius, radius)
    for radius, count in ((2.0, 1), (2.9, 2), (3.8, 3), (4.7, 3))
    for place in range(count)
]
"""Where each cell lies in the first sector, as arguments of `polar`."""


class PenMancala(kit.MostPointsWin, name="pen_mancala"):
    """Score more points: each sector's sixth cell is worth 1, and its ninth 2.

    The eight sectors have nine cells each, which fill in order. Each starts with a white stone
    and a black one. For the first four moves, add one stone to any sector. After that, name a
    sector and count your stones in it. They stay, and you draw that many more, one a sector, in
    the sectors that follow: anticlockwise for Black and clockwise for White. The game ends when
    all are full. Equal points are a draw.
    """

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    notation = "A move is a sector, from `1` to `8` clockwise."
    house_rules = (
        "Full sectors are passed over. A sowing stops before it returns to its own sector, and "
        "stones left over are lost. It must draw at least one stone."
    )
    illegal = "every other sector is full, so that would draw no stone"

    def tables(self) -> Tables:
        sectors, steps = np.arange(SECTORS)[:, None], np.arange(1, SECTORS)
        return Tables(np.array([sectors - steps, sectors + steps]) % SECTORS, self.full_margin())

    def setup(self) -> kit.Ints:
        state = kit.blank(CELLS + SECTORS * DEPTH)
        state[OPENING_LEFT], state[FILLED:CELLS] = OPENING_MOVES, 2
        state[CELLS::DEPTH], state[CELLS + 1 :: DEPTH] = kit.WHITE, kit.BLACK
        return state

    def actions(self) -> list[str]:
        return [str(sector + 1) for sector in range(SECTORS)]

    def longest(self) -> int:
        return SECTORS * (DEPTH - 2)

    def widest_margin(self) -> int:
        return SECTORS * sum(POINTS)

    def scores(self, state: kit.Ints) -> list[int]:
        board = state[CELLS:].reshape(SECTORS, DEPTH)
        return [int(((board == stone) * POINTS).sum()) for stone in (kit.BLACK, kit.WHITE)]

    def encoding(self) -> kit.Encoding:
        return kit.Encoding(PLANES, (SECTORS,))

    def symmetries(self) -> list[kit.Symmetry]:
        turns = (np.roll(np.arange(SECTORS), turn) for turn in range(1, SECTORS))
        return [
            kit.Symmetry(to, {FILLED: to, CELLS: (to[:, None] * DEPTH + np.arange(DEPTH)).ravel()})
            for to in turns
        ]

    def draw(self, state: kit.Ints) -> kit.Picture:
        board = state[CELLS:].reshape(SECTORS, DEPTH)
        picture = kit.Picture(caption="Black {}, White {}.".format(*self.scores(state)))
        for sector, name in enumerate(self.actions()):
            arc = sector + np.linspace(0, 1, 9)
            outline = [*(polar(at, 5.35) for at in arc), *(polar(at, 1.3) for at in arc[::-1])]
            picture.add(kit.Patch(outline, target=name), kit.Label(polar(sector + 0.5, 5.8), name))
            for (turn, radius), stone, points in zip(SPOTS, board[sector], POINTS):
                centre = polar(sector + turn, radius)
                ink: kit.Ink = "pencil" if stone else "faint"
                picture.add(kit.Disc(centre, 0.36, fill=kit.STONES[stone].ink, ink=ink))
                if points:
                    picture.add(kit.Label(centre, str(points), 0.36, ink="red"))
        return picture

    def text(self, state: kit.Ints) -> str:
        header = "   " + " ".join(str(points or " ") for points in POINTS) + "  points"
        lines = [
            f"{name}: " + " ".join(".XO"[stone] for stone in cells)
            for name, cells in zip(self.actions(), state[CELLS:].reshape(SECTORS, DEPTH))
        ]
        return "\n".join([header, *lines, "X (Black) sows up this list, and O (White) down it."])

    def click_help(self, state: kit.Ints) -> str:
        if state[OPENING_LEFT]:
            return "Choose a sector to add one stone to."
        way = "clockwise" if state[kit.MOVER] else "anticlockwise"
        return f"Choose a sector. For each of your stones there, a sector {way} from it gets one."

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        black, white = self.scores(state)
        return kit.Ending(
            f"Every sector is full. The points are {black} for Black, {white} for White."
        )

    def board_plan(self) -> kit.BoardPlan:
        """A diagram has a row for each sector, and `3.1` is the first cell of the third."""
        rows = [[f"{sector}.{cell + 1}" for cell in range(DEPTH)] for sector in self.actions()]
        discs = [kit.Disc(polar(n + turn, far)) for n in range(SECTORS) for turn, far in SPOTS]
        cells = enumerate(zip(itertools.chain(*rows), discs), CELLS)
        places = [kit.Place(name, field, kit.STONES, disc) for field, (name, disc) in cells]
        return kit.BoardPlan(places, rows[::-1])

    def settle_position(self, state: kit.Ints) -> None:
        for sector, cells in enumerate(state[CELLS:].reshape(SECTORS, DEPTH)):
            state[FILLED + sector] = count = np.count_nonzero(cells)
            if not (cells[:count].all() and {kit.BLACK, kit.WHITE} <= set(cells)):
                raise kit.UserError(
                    f"sector {sector + 1} must fill in order, and have both colours"
                )
        black, white = self.scores(state)
        state[BLACKS_LEAD] = black - white
        state[OPENING_LEFT] = max(OPENING_MOVES + 2 * SECTORS - state[FILLED:CELLS].sum(), 0)
        if state[CELLS:].all():
            kit.end_by_margin(state, black - white)
