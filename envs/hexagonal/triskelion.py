"""Triskelion. Sides are numbered anticlockwise, so seat s owns sides s and s + 3."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    BoardPlan,
    Encoding,
    Ending,
    Hooks,
    Ink,
    Ints,
    Mask,
    Picture,
    Planes,
    Rules,
    Symmetry,
    Table,
    blank,
    compiled,
    end_if_won,
    end_turn,
    fields,
    kernel,
    one_per_place,
    option,
    pointing_at,
    squash,
    win,
)
from pencilzero.envs.geometry.hexagons import FACINGS, HEX_STEPS, Hexagon
from pencilzero.envs.geometry.sides import (
    FAR,
    Region,
    distances,
    groups_touching,
    reaches,
    region_of,
    shortest_connection,
    sides_touched,
    stones_needed,
)
from pencilzero.envs.geometry.stones import (
    BLACK,
    EMPTY,
    STONES,
    WHITE,
    draw_stones,
    encode_stones,
    grid_plan,
    opposite,
)

NEXT_STONE, BOARD = fields(2)
SEATS = 3
NOBODY = -1
INKS: tuple[Ink, ...] = "red", "green", "blue"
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
    cells: Table  # [actions]
    sides: Table  # all six
    owned: Table  # [seats, 2]
    forks: Table  # [2, 3]: sides of which no two are adjacent


@kernel
def winner_by(t: Tables, touched: int, mover: int) -> int:
    """Who wins when `mover` adds to a group that touches these sides, or NOBODY."""
    if reaches(touched, t.forks[0]) or reaches(touched, t.forks[1]):
        return mover
    for later in range(SEATS):
        if reaches(touched, t.owned[(mover + later) % SEATS]):
            return (mover + later) % SEATS
    return NOBODY


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    for action in range(len(mask)):
        mask[action] = state[BOARD + t.cells[action]] == EMPTY


@compiled
def apply(state: Ints, t: Tables, action: int) -> None:
    board, cell = state[BOARD:], t.cells[action]
    board[cell], state[NEXT_STONE] = state[NEXT_STONE], opposite(state[NEXT_STONE])
    seat = winner_by(t, sides_touched(board, t.region, cell), state[MOVER])
    if seat != NOBODY:
        win(state, seat)
    end_turn(state, SEATS)


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    board, mover, stone = state[BOARD:], state[MOVER], state[NEXT_STONE]
    encode_stones(board, stone, planes)
    for cell in t.cells:
        planes[ON_BOARD, cell] = 1.0
    for side in t.sides:
        for cell in t.region.sides[side]:
            planes[SIDES + (side - mover) % SEATS, cell] = 1.0
    _encode_colour(board, t, mover, stone, mover, planes[THIS_COLOUR:])
    _encode_colour(board, t, mover, opposite(stone), (mover + 1) % SEATS, planes[OTHER_COLOUR:])


@compiled
def _encode_colour(
    board: Ints, t: Tables, mover: int, stone: int, placer: int, planes: Planes
) -> None:
    distance = distances(board, t.region, t.sides, stone, 1)
    for later in range(SEATS):
        through = stones_needed(board, distance, t.owned[(mover + later) % SEATS])
        for cell in t.cells:
            planes[THROUGH + later, cell] = (through[cell] < FAR) / max(through[cell], 1)
    one_fork = stones_needed(board, distance, t.forks[0])
    other_fork = stones_needed(board, distance, t.forks[1])
    for cell in t.cells:
        needed = min(one_fork[cell], other_fork[cell])
        planes[FORK, cell] = (needed < FAR) / max(needed, 1)
        touched = 0
        for side in t.sides:
            touched |= (distance[side, cell] == 1) << side
        seat = winner_by(t, touched, placer)
        if board[cell] == EMPTY and seat != NOBODY:
            planes[WINS + (seat - mover) % SEATS, cell] = 1.0


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    """How much nearer the seat's sides are to being joined, in either colour, than the others'."""
    board, lead = state[BOARD:], 0.0
    for stone in range(BLACK, WHITE + 1):
        distance = distances(board, t.region, t.sides, stone, 1)
        for owner in range(SEATS):
            fewest, _ = shortest_connection(board, stones_needed(board, distance, t.owned[owner]))
            lead += (2 if owner == seat else -1) / (1 + fewest)
    return squash(2 * lead)


class Triskelion(Rules, name="triskelion"):
    """Have your two sides of the hexagon joined by a group of either colour. Three play.

    Take turns to place a stone on an empty cell. The stones are black, white, black and so on,
    whoever places them. Red owns the first and last rows, Green the first and last columns, and
    Blue the other two sides. A corner is on both of its sides.

    Look at the group of the stone just placed. If it joins the mover's sides, or makes a fork to
    three sides of which no two are adjacent, the mover wins. Otherwise, if it joins the sides of
    another seat, that seat wins; if of both others, the next to move wins.
    """

    size: int = option(5, "cells along each side of the hexagon", within=(2, 13))

    hooks = Hooks(legal, apply, encode, heuristic)
    seats = SEATS
    samples = ({"size": 3}, {"size": 2})
    notation = "A move is a cell, such as `e5`."
    seat_names = "Red", "Green", "Blue"
    illegal = "that cell is taken"

    @property
    def grid(self) -> Hexagon:
        return Hexagon.of_side(self.size)

    def tables(self) -> Tables:
        grid, sides = self.grid, np.array(FACINGS)
        region = region_of(grid.neighbours(HEX_STEPS), [grid.rim(side) for side in FACINGS])
        owned, forks = sides.reshape(2, SEATS).T, sides.reshape(3, 2).T
        return Tables(region, np.array(grid.members()), sides, owned, forks)

    def setup(self) -> Ints:
        state = blank(BOARD + self.grid.cells)
        state[NEXT_STONE] = BLACK
        return state

    def actions(self) -> list[str]:
        return [self.grid.name(cell) for cell in self.grid.members()]

    def longest(self) -> int:
        return len(self.grid.members())

    def encoding(self) -> Encoding:
        return Encoding(PLANES, self.grid.shape, one_per_place(self.grid.members()))

    def symmetries(self) -> list[Symmetry]:
        return [Symmetry(np.arange(self.longest())[::-1], {BOARD: self.grid.half_turn()})]

    def draw(self, state: Ints) -> Picture:
        picture = self.grid.sheet()
        picture.add(*self.grid.borders({side: INKS[side % SEATS] for side in FACINGS}))
        picture.add(*draw_stones(self.grid, state[BOARD:]))
        return picture

    def click_help(self, state: Ints) -> str:
        return (
            f"Choose an empty cell for the next stone, which is {STONES[state[NEXT_STONE]].name}."
        )

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        group, sides = next(
            (group, sides) for group, sides, seat in self._deciding(state) if seat == winner
        )
        name = self.seat_names[winner or 0]
        is_joined = sides.issuperset(self.tables().owned[winner])
        reason = f"A group joins {name}'s sides." if is_joined else f"{name} has made a fork."
        return Ending(reason, pointing_at(map(self.grid.centre, group)))

    def board_plan(self) -> BoardPlan:
        return grid_plan(
            self.grid, BOARD, mover=lambda state: np.count_nonzero(state[BOARD:]) % SEATS
        )

    def settle_position(self, state: Ints) -> None:
        board = state[BOARD:]
        state[NEXT_STONE] = WHITE if (board == BLACK).sum() > (board == WHITE).sum() else BLACK
        end_if_won(state, [seat for _, _, seat in self._deciding(state)], "won")

    def text(self, state: Ints) -> str:
        return (
            f"{self.grid.text(state[BOARD:])}\nX is black, and O is white. Red owns the bottom and "
            "top, Green the upper left and lower right."
        )

    def _deciding(self, state: Ints) -> Iterator[tuple[list[int], set[int], int]]:
        """Each group that ends the game, with its sides and who wins by it."""
        t, last_mover = self.tables(), (state[MOVER] - 1) % SEATS
        for stone in BLACK, WHITE:
            for group, sides in groups_touching(state[BOARD:], t.region, stone):
                touched = sum(1 << side for side in sides)
                if (seat := winner_by(t, touched, int(last_mover))) != NOBODY:
                    yield group, sides, seat
