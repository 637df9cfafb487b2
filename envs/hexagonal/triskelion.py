"""Triskelion. Sides are numbered anticlockwise, so seat s owns sides s and s + 3."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.geometry import sides
from pencilzero.envs.geometry.hexagons import FACINGS
from pencilzero.envs.geometry.sides import FAR, Region

NEXT_STONE, BOARD = kit.fields(2)
SEATS = 3
NOBODY = -1
INKS: tuple[kit.Ink, ...] = "red", "green", "blue"
_SEATS = "the mover", "the next seat", "the seat after that"
_COLOUR_PLANES = (
    *(f"1 / stones needed through the cell to join the sides of {seat}" for seat in _SEATS),
    *(f"placed here on its turn, wins for {seat}" for seat in _SEATS),
    "1 / stones needed through the cell to make a fork",
)
THROUGH, WINS, FORK = 0, SEATS, 2 * SEATS
PLANES = (
    "stones of the colour to place",
    "stones of the other colour",
    "on the board",
    *(f"sides of {seat}" for seat in _SEATS),
    *(f"{which} colour: {name}" for which in ("this", "other") for name in _COLOUR_PLANES),
)
ON_BOARD, SIDES, THIS_COLOUR = 2, 3, 3 + SEATS
OTHER_COLOUR = THIS_COLOUR + len(_COLOUR_PLANES)


class Tables(NamedTuple):
    region: Region
    cells: kit.Table  # [actions]
    sides: kit.Table  # all six
    owned: kit.Table  # [seats, 2]
    forks: kit.Table  # [2, 3]: sides of which no two are adjacent


@kit.kernel
def winner_by(t: Tables, touched: int, mover: int) -> int:
    """Who wins when `mover` adds to a group that touches these sides, or NOBODY."""
    if sides.reaches(touched, t.forks[0]) or sides.reaches(touched, t.forks[1]):
        return mover
    for later in range(SEATS):
        if sides.reaches(touched, t.owned[(mover + later) % SEATS]):
            return (mover + later) % SEATS
    return NOBODY


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for action in range(len(mask)):
        mask[action] = state[BOARD + t.cells[action]] == kit.EMPTY


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    board, cell = state[BOARD:], t.cells[action]
    board[cell], state[NEXT_STONE] = state[NEXT_STONE], kit.opposite(state[NEXT_STONE])
    seat = winner_by(t, sides.sides_touched(board, t.region, cell), state[kit.MOVER])
    if seat != NOBODY:
        kit.win(state, seat)
    kit.end_turn(state, SEATS)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board, mover, stone = state[BOARD:], state[kit.MOVER], state[NEXT_STONE]
    kit.encode_stones(board, stone, planes)
    for cell in t.cells:
        planes[ON_BOARD, cell] = 1.0
    for side in t.sides:
        for cell in t.region.sides[side]:
            planes[SIDES + (side - mover) % SEATS, cell] = 1.0
    _encode_colour(board, t, mover, stone, mover, planes[THIS_COLOUR:])
    _encode_colour(board, t, mover, kit.opposite(stone), (mover + 1) % SEATS, planes[OTHER_COLOUR:])


@kit.compiled
def _encode_colour(
    board: kit.Ints, t: Tables, mover: int, stone: int, placer: int, planes: kit.Planes
) -> None:
    distance = sides.distances(board, t.region, t.sides, stone, 1)
    for later in range(SEATS):
        through = sides.stones_needed(board, distance, t.owned[(mover + later) % SEATS])
        for cell in t.cells:
            planes[THROUGH + later, cell] = (through[cell] < FAR) / max(through[cell], 1)
    one_fork = sides.stones_needed(board, distance, t.forks[0])
    other_fork = sides.stones_needed(board, distance, t.forks[1])
    for cell in t.cells:
        needed = min(one_fork[cell], other_fork[cell])
        planes[FORK, cell] = (needed < FAR) / max(needed, 1)
        touched = 0
        for side in t.sides:
            touched |= (distance[side, cell] == 1) << side
        seat = winner_by(t, touched, placer)
        if board[cell] == kit.EMPTY and seat != NOBODY:
            planes[WINS + (seat - mover) % SEATS, cell] = 1.0


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """How much nearer the seat's sides are to being joined, in either colour, than the others'."""
    board, lead = state[BOARD:], 0.0
    for stone in range(kit.BLACK, kit.WHITE + 1):
        distance = sides.distances(board, t.region, t.sides, stone, 1)
        for owner in range(SEATS):
            fewest, _ = sides.shortest_connection(
                board, sides.stones_needed(board, distance, t.owned[owner])
            )
            lead += (2 if owner == seat else -1) / (1 + fewest)
    return kit.squash(2 * lead)


class Triskelion(kit.GridGame, name="triskelion"):
    """Have your two sides of the hexagon joined by a group of either colour. Three play.

    Take turns to place a stone on an empty cell. The stones are black, white, black and so on,
    whoever places them. Red owns the first and last rows, Green the first and last columns, and
    Blue the other two sides. A corner is on both of its sides.

    Look at the group of the stone just placed. If it joins the mover's sides, or makes a fork to
    three sides of which no two are adjacent, the mover wins. Otherwise, if it joins the sides of
    another seat, that seat wins; if of both others, the next to move wins.
    """

    size: int = kit.option(5, "cells along each side of the hexagon", within=(2, 13))

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    seats = SEATS
    planes = PLANES
    board = BOARD
    samples = ({"size": 3}, {"size": 2})
    notation = "A move is a cell, such as `e5`."
    seat_names = "Red", "Green", "Blue"

    @property
    def grid(self) -> kit.Hexagon:
        return kit.Hexagon.of_side(self.size)

    def tables(self) -> Tables:
        grid, facings = self.grid, np.array(FACINGS)
        region = sides.region_of(
            grid.neighbours(kit.HEX_STEPS), [grid.rim(side) for side in FACINGS]
        )
        owned, forks = facings.reshape(2, SEATS).T, facings.reshape(3, 2).T
        return Tables(region, np.array(grid.members()), facings, owned, forks)

    def setup(self) -> kit.Ints:
        state = super().setup()
        state[NEXT_STONE] = kit.BLACK
        return state

    def images(self) -> list[kit.Table]:
        return [self.grid.half_turn()]

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture = self.grid.sheet()
        picture.add(*self.grid.borders({side: INKS[side % SEATS] for side in FACINGS}))
        picture.add(*kit.draw_stones(self.grid, state[BOARD:]))
        return picture

    def click_help(self, state: kit.Ints) -> str:
        colour = kit.STONES[state[NEXT_STONE]].name
        return f"Choose an empty cell for the next stone, which is {colour}."

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        group, touched, _ = next(found for found in self._deciding(state) if found[2] == winner)
        name = self.seat_names[winner or 0]
        is_joined = touched.issuperset(self.tables().owned[winner])
        reason = f"A group joins {name}'s sides." if is_joined else f"{name} has made a fork."
        return kit.Ending(reason, kit.pointing_at(map(self.grid.centre, group)))

    def board_plan(self) -> kit.BoardPlan:
        return kit.grid_plan(self.grid, BOARD, mover=lambda s: np.count_nonzero(s[BOARD:]) % SEATS)

    def settle_position(self, state: kit.Ints) -> None:
        black, white = ((state[BOARD:] == stone).sum() for stone in (kit.BLACK, kit.WHITE))
        state[NEXT_STONE] = kit.WHITE if black > white else kit.BLACK
        kit.end_if_won(state, [seat for _, _, seat in self._deciding(state)], "won")

    def text(self, state: kit.Ints) -> str:
        return (
            f"{self.grid.text(state[BOARD:])}\nX is black, and O is white. Red owns the bottom and "
            "top, Green the upper left and lower right."
        )

    def _deciding(self, state: kit.Ints) -> Iterator[tuple[list[int], set[int], int]]:
        """Each group that ends the game, with its sides and who wins by it."""
        t, last_mover = self.tables(), (state[kit.MOVER] - 1) % SEATS
        for stone in kit.BLACK, kit.WHITE:
            for group, facings in sides.groups_touching(state[BOARD:], t.region, stone):
                touched = sum(1 << side for side in facings)
                if (seat := winner_by(t, touched, int(last_mover))) != NOBODY:
                    yield group, facings, seat
