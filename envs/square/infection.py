"""Infection."""

from functools import cached_property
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
    Mark,
    Mask,
    Picture,
    Planes,
    Rules,
    Stroke,
    Symmetry,
    Table,
    UserError,
    blank,
    box,
    compiled,
    end_if_won,
    kernel,
    one_per_place,
    option,
    squash,
    win,
)
from pencilzero.envs.geometry.grid import OFF_BOARD, Grid
from pencilzero.envs.geometry.stones import EMPTY, draw_stones, encode_stones, fill, stone_of
from pencilzero.envs.square._jumps import (
    BOARD,
    DIRECTIONS,
    JUMPER,
    NO_JUMPER,
    STOP,
    Jumps,
    can_jump,
    chain_help,
    chain_lengths,
    jump_tables,
    jumps_plan,
    landing,
    may_start,
    require_jumper,
    ring_jumper,
)
from pencilzero.envs.square._neighbours import count_beside

BACTERIA, ANTIBODIES = range(2)  # the seats
BACTERIUM, ANTIBODY, DEAD = range(1, 4)  # what a cell may hold
PLANES = (
    "own stones",
    "opponent's stones",
    "living bacteria",
    "empty cells",
    "cells that the mover can grow into",
    "cells that the opponent can grow into",
    "cells that the mover can jump to, as 1 / jumps",
    "cells that the opponent can jump to, as 1 / jumps",
    "bacteria that an antibody can jump over",
    "the stone that may jump on",
    "a chain is under way",
    "share of the empty cells that the bacteria still need",
    "the bacteria are to move",
    "all ones",
)
LIVING, FREE, GROWTH, _, REACH, _, PREY, NEWEST, CHAINING, NEED, BACTERIA_MOVE, ONES = range(
    2, len(PLANES)
)


class Tables(NamedTuple):
    """The actions are growth on each cell, then the jumps, then `stop`."""

    jumps: Jumps
    action: Table  # [cells, directions]: the jump from there
    origin: Table  # [jumps]
    direction: Table  # [jumps]


@compiled
def count(board: Ints, content: int) -> int:
    total = 0
    for held in board:
        total += held == content
    return total


@compiled
def can_grow(board: Ints, t: Tables, seat: int, cell: int) -> bool:
    return board[cell] == EMPTY and count_beside(board, t.jumps.over, cell, stone_of(seat)) > 0


@compiled
def has_move(board: Ints, t: Tables, seat: int) -> bool:
    for cell in range(len(board)):
        if board[cell] == stone_of(seat) and (
            count_beside(board, t.jumps.over, cell, EMPTY) or can_jump(board, t.jumps, seat, cell)
        ):
            return True
    return False


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    board, mover, chaining = state[BOARD:], state[MOVER], state[JUMPER] != NO_JUMPER
    for cell in range(len(board)):
        mask[cell] = not chaining and can_grow(board, t, mover, cell)
        if may_start(state, mover, cell):
            for direction in range(DIRECTIONS):
                if landing(board, t.jumps, mover, cell, direction) != OFF_BOARD:
                    mask[t.action[cell, direction]] = 1
    mask[-1] = chaining


@compiled
def apply(state: Ints, t: Tables, action: int) -> None:
    board, mover = state[BOARD:], state[MOVER]
    jump = action - len(board)
    state[JUMPER] = NO_JUMPER
    if jump < 0:
        board[action] = stone_of(mover)
    elif jump < len(t.origin):
        over = t.jumps.over[t.origin[jump], t.direction[jump]]
        onto = t.jumps.onto[mover, t.origin[jump], t.direction[jump]]
        board[onto] = stone_of(mover)
        if mover == ANTIBODIES and board[over] == BACTERIUM:
            board[over] = DEAD
        if can_jump(board, t.jumps, mover, onto):
            state[JUMPER] = onto
    if 2 * count(board, BACTERIUM) >= len(board):
        state[JUMPER] = NO_JUMPER
        win(state, BACTERIA)
    elif state[JUMPER] == NO_JUMPER:
        pass_to(state, t, 1 - mover)


@kernel
def pass_to(state: Ints, t: Tables, seat: int) -> None:
    """Give a seat the turn or, if it has no move, the other."""
    if has_move(state[BOARD:], t, seat):
        state[MOVER] = seat
    elif has_move(state[BOARD:], t, 1 - seat):
        state[MOVER] = 1 - seat
    else:
        win(state, ANTIBODIES)


@compiled
def is_prey(state: Ints, t: Tables, cell: int) -> bool:
    """Whether this is a bacterium that an antibody could kill with its next jump."""
    board = state[BOARD:]
    if board[cell] == BACTERIUM:
        for direction in range(DIRECTIONS):
            behind = t.jumps.over[cell, (direction + DIRECTIONS // 2) % DIRECTIONS]
            ahead = t.jumps.over[cell, direction]
            if (
                OFF_BOARD not in (behind, ahead)
                and board[behind] == ANTIBODY
                and board[ahead] == EMPTY
            ):
                return True
    return False


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    board, mover = state[BOARD:], state[MOVER]
    encode_stones(board, stone_of(mover), planes)
    for cell in range(len(board)):
        planes[LIVING, cell] = board[cell] == BACTERIUM
        planes[FREE, cell] = board[cell] == EMPTY
        planes[PREY, cell] = is_prey(state, t, cell)
    for side in range(2):
        seat = (mover + side) % 2
        for cell, jumps in enumerate(chain_lengths(state, t.jumps, seat)):
            planes[GROWTH + side, cell] = can_grow(board, t, seat, cell)
            planes[REACH + side, cell] = 1 / jumps if jumps else 0.0
    if state[JUMPER] != NO_JUMPER:
        planes[NEWEST, state[JUMPER]] = 1.0
        fill(planes[CHAINING], 1.0)
    needed = len(board) // 2 - count(board, BACTERIUM)
    fill(planes[NEED], min(needed / max(count(board, EMPTY), 1), 2.0))
    fill(planes[BACTERIA_MOVE], mover == BACTERIA)
    fill(planes[ONES], 1.0)


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    """The cells that the bacteria can expect to hold, beyond the half that they need."""
    board = state[BOARD:]
    danger = 0.6 if state[MOVER] == ANTIBODIES else 0.3
    expected = 0.0
    for cell in range(len(board)):
        if board[cell] == BACTERIUM:
            expected += 1 - danger * is_prey(state, t, cell)
        elif board[cell] == EMPTY:
            expected += 0.5 + 0.15 * can_grow(board, t, BACTERIA, cell)
            expected -= 0.15 * can_grow(board, t, ANTIBODIES, cell)
    surplus = expected - len(board) / 2
    return squash((surplus if seat == BACTERIA else -surplus) / 4)


class Infection(Rules, name="infection"):
    """The bacteria (white) must take half of the board; the antibodies (black) must stop them.

    On your turn either grow, by drawing a stone on an empty cell next to one of yours in any of
    eight directions, or jump from one of your stones over an adjacent stone of either colour to
    the empty cell just beyond, and draw a new stone there. If that stone can jump on, you may
    do so or stop. A bacterium that an antibody jumps over is dead: it keeps its cell, and
    nothing may jump over it. The bacteria win as soon as they hold at least half of the cells.
    """

    size: int = option(6, "cells along a side; even", within=(4, 16))

    hooks = Hooks(legal, apply, encode, heuristic)
    samples = ({"size": 4}, {"size": 8})
    notation = "`c4` grows, `a1-c3` jumps, and `stop` ends a chain of jumps."
    house_rules = (
        "Dead bacteria do not count, grow or jump. A player with no move is skipped, and the "
        "antibodies win when neither has one."
    )
    seat_names = "Bacteria", "Antibodies"
    seat_inks = {"Bacteria": "white", "Antibodies": "black"}
    click_hint = "Choose a marked cell to grow into; or one of your stones, then where it jumps."

    def __post_init__(self) -> None:
        if self.size % 2:
            raise UserError(f"size must be even, not {self.size}")

    @property
    def grid(self) -> Grid:
        return Grid(self.size, self.size)

    @cached_property
    def leaps(self) -> dict[tuple[int, int], int]:
        """The direction of every jump, by its origin and its landing, in the order of actions."""
        onto = jump_tables(self.grid).onto[0]
        return {
            (cell, int(onto[cell, way])): way
            for cell, way in np.argwhere(onto != OFF_BOARD).tolist()
        }

    def tables(self) -> Tables:
        origin, direction = np.array([(cell, way) for (cell, _), way in self.leaps.items()]).T
        action = np.full((self.grid.cells, DIRECTIONS), OFF_BOARD)
        action[origin, direction] = self.grid.cells + np.arange(len(origin))
        return Tables(jump_tables(self.grid), action, origin, direction)

    def setup(self) -> Ints:
        state, middle = blank(BOARD + self.grid.cells), self.size // 2
        state[JUMPER] = NO_JUMPER
        board = state[BOARD:].reshape(self.grid.shape)
        board[-2:, middle - 1 : middle + 1] = BACTERIUM
        board[0, 0] = ANTIBODY
        return state

    def actions(self) -> list[str]:
        names = self.grid.names()
        return [*names, *(f"{names[origin]}-{names[onto]}" for origin, onto in self.leaps), STOP]

    def longest(self) -> int:
        return 2 * self.grid.cells

    def encoding(self) -> Encoding:
        jumps = [[(1 + direction, onto)] for (_, onto), direction in self.leaps.items()]
        return Encoding(PLANES, self.grid.shape, [*one_per_place(self.grid.cells), *jumps, []])

    def symmetries(self) -> list[Symmetry]:
        actions = {leap: action for action, leap in enumerate(self.leaps, self.grid.cells)}
        return [
            Symmetry(
                np.array(
                    [*cells, *(actions[cells[origin], cells[onto]] for origin, onto in self.leaps)]
                ),
                {BOARD: cells},
                {JUMPER: cells},
            )
            for cells in self.grid.symmetries()
        ]

    def why_illegal(self, state: Ints, action: int) -> str:
        if state[JUMPER] != NO_JUMPER:
            return f"make an open jump from {self.grid.name(state[JUMPER])}, or stop"
        if action < self.grid.cells:
            return "a stone grows on an empty cell next to a living one of yours"
        if self.actions()[action] == STOP:
            return "there is no chain of jumps to stop"
        return "a jump goes from your own stone, over a living stone, to an empty cell"

    def click_help(self, state: Ints) -> str:
        return chain_help(self.grid, state) or self.click_hint

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        if winner == BACTERIA:
            return Ending("The bacteria have taken half of the board.")
        return Ending("Nobody can move, and the bacteria have less than half of the board.")

    def board_plan(self) -> BoardPlan:
        marks = (
            Mark(EMPTY, "empty", "."),
            Mark(BACTERIUM, "white", "O", "white"),
            Mark(ANTIBODY, "black", "X", "black"),
            Mark(DEAD, "dead", "D", "faint"),
        )
        return jumps_plan(self.grid, marks)

    def settle_position(self, state: Ints) -> None:
        require_jumper(self.grid, state)
        if 2 * np.count_nonzero(state[BOARD:] == BACTERIUM) >= self.grid.cells:
            end_if_won(state, [BACTERIA], "won")
        elif state[JUMPER] == NO_JUMPER:
            pass_to(state, self.tables(), int(state[MOVER]))

    def draw(self, state: Ints) -> Picture:
        grid, board, picture = self.grid, state[BOARD:], self.grid.sheet()
        picture.add(*draw_stones(grid, board, ("white", "black")), *ring_jumper(grid, state))
        for centre in map(grid.centre, np.flatnonzero(board == DEAD).tolist()):
            corners = box(centre, 0.5, 0.5)
            picture.add(Disc(centre, ink="faint"))
            picture.add(*(Stroke(corners[first::2], ink="red", weight=1.6) for first in (0, 1)))
        for origin, onto in self.leaps:
            ends = grid.name(origin), grid.name(onto)
            picture.clicks["-".join(ends)] = ends if state[JUMPER] == NO_JUMPER else ends[1:]
        living = np.count_nonzero(board == BACTERIUM)
        picture.caption = f"The bacteria hold {living} cells, and need {grid.cells // 2}."
        return picture
