"""Infection."""

from typing import NamedTuple

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.envs import kit
from pencilzero.envs.square import _jumps
from pencilzero.envs.square._jumps import BOARD, DIRECTIONS, JUMPER, NO_JUMPER, STOP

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
LIVING, FREE, GROWTH, _, REACH, _, PREY, CHAIN, _, NEED, BACTERIA_MOVE, ONES = range(2, len(PLANES))


class Tables(NamedTuple):
    """The actions are growth on each cell, then the jumps, then `stop`."""

    jumps: _jumps.Jumps
    action: kit.Table  # [cells, directions]: the jump from there
    origin: kit.Table  # [jumps]
    direction: kit.Table  # [jumps]


@kit.compiled
def can_grow(board: kit.Ints, t: Tables, seat: int, cell: int) -> bool:
    own = kit.stone_of(seat)
    return board[cell] == kit.EMPTY and kit.count_beside(board, t.jumps.over, cell, own) > 0


@kit.compiled
def has_move(board: kit.Ints, t: Tables, seat: int) -> bool:
    for cell in range(len(board)):
        if board[cell] == kit.stone_of(seat) and (
            kit.count_beside(board, t.jumps.over, cell, kit.EMPTY)
            or _jumps.can_jump(board, t.jumps, seat, cell)
        ):
            return True
    return False


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    board, mover, chaining = state[BOARD:], state[kit.MOVER], state[JUMPER] != NO_JUMPER
    for cell in range(len(board)):
        mask[cell] = not chaining and can_grow(board, t, mover, cell)
        if _jumps.may_start(state, mover, cell):
            for direction in range(DIRECTIONS):
                if _jumps.landing(board, t.jumps, mover, cell, direction) != kit.OFF_BOARD:
                    mask[t.action[cell, direction]] = 1
    mask[-1] = chaining


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    board, mover = state[BOARD:], state[kit.MOVER]
    jump = action - len(board)
    state[JUMPER] = NO_JUMPER
    if jump < 0:
        board[action] = kit.stone_of(mover)
    elif jump < len(t.origin):
        over = t.jumps.over[t.origin[jump], t.direction[jump]]
        onto = t.jumps.onto[mover, t.origin[jump], t.direction[jump]]
        board[onto] = kit.stone_of(mover)
        if mover == ANTIBODIES and board[over] == BACTERIUM:
            board[over] = DEAD
        if _jumps.can_jump(board, t.jumps, mover, onto):
            state[JUMPER] = onto
    if 2 * kit.count_of(board, BACTERIUM) >= len(board):
        state[JUMPER] = NO_JUMPER
        kit.win(state, BACTERIA)
    elif state[JUMPER] == NO_JUMPER:
        pass_to(state, t, 1 - mover)


@kit.kernel
def pass_to(state: kit.Ints, t: Tables, seat: int) -> None:
    """Give a seat the turn or, if it has no move, the other."""
    if has_move(state[BOARD:], t, seat):
        state[kit.MOVER] = seat
    elif has_move(state[BOARD:], t, 1 - seat):
        state[kit.MOVER] = 1 - seat
    else:
        kit.win(state, ANTIBODIES)


@kit.compiled
def is_prey(state: kit.Ints, t: Tables, cell: int) -> bool:
    """Whether this is a bacterium that an antibody could kill with its next jump."""
    board = state[BOARD:]
    if board[cell] == BACTERIUM:
        for direction in range(DIRECTIONS):
            behind = t.jumps.over[cell, (direction + DIRECTIONS // 2) % DIRECTIONS]
            ahead = t.jumps.over[cell, direction]
            is_inland = kit.OFF_BOARD not in (behind, ahead)
            if is_inland and board[behind] == ANTIBODY and board[ahead] == kit.EMPTY:
                return True
    return False


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board, mover = state[BOARD:], state[kit.MOVER]
    kit.encode_stones(board, kit.stone_of(mover), planes)
    for cell in range(len(board)):
        planes[LIVING, cell] = board[cell] == BACTERIUM
        planes[FREE, cell] = board[cell] == kit.EMPTY
        planes[PREY, cell] = is_prey(state, t, cell)
    for side in range(2):
        seat = (mover + side) % 2
        for cell, jumps in enumerate(_jumps.chain_lengths(state, t.jumps, seat)):
            planes[GROWTH + side, cell] = can_grow(board, t, seat, cell)
            planes[REACH + side, cell] = 1 / jumps if jumps else 0.0
    _jumps.encode_chain(state, planes[CHAIN:])
    needed = len(board) // 2 - kit.count_of(board, BACTERIUM)
    kit.fill(planes[NEED], min(needed / max(kit.count_of(board, kit.EMPTY), 1), 2.0))
    kit.fill(planes[BACTERIA_MOVE], mover == BACTERIA)
    kit.fill(planes[ONES], 1.0)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """The cells that the bacteria can expect to hold, beyond the half that they need."""
    board = state[BOARD:]
    danger = 0.6 if state[kit.MOVER] == ANTIBODIES else 0.3
    expected = 0.0
    for cell in range(len(board)):
        if board[cell] == BACTERIUM:
            expected += 1 - danger * is_prey(state, t, cell)
        elif board[cell] == kit.EMPTY:
            expected += 0.5 + 0.15 * can_grow(board, t, BACTERIA, cell)
            expected -= 0.15 * can_grow(board, t, ANTIBODIES, cell)
    surplus = expected - len(board) / 2
    return kit.squash((surplus if seat == BACTERIA else -surplus) / 4)


class Infection(_jumps.JumpGame, name="infection"):
    """The bacteria (white) must take half of the board; the antibodies (black) must stop them.

    On your turn either grow, by drawing a stone on an empty cell next to one of yours in any of
    eight directions, or jump from one of your stones over an adjacent stone of either colour to
    the empty cell just beyond, and draw a new stone there. If that stone can jump on, you may
    do so or stop. A bacterium that an antibody jumps over is dead: it keeps its cell, and
    nothing may jump over it. The bacteria win as soon as they hold at least half of the cells.
    """

    size: int = kit.option(6, "cells along a side; even", within=(4, 16))

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = ({"size": 4}, {"size": 8})
    notation = "`c4` grows, `a1-c3` jumps, and `stop` ends a chain of jumps."
    house_rules = (
        "Dead bacteria do not count, grow or jump. A player with no move is skipped, and the "
        "antibodies win when neither has one."
    )
    marks = (
        kit.Mark(kit.EMPTY, "empty", "."),
        kit.Mark(BACTERIUM, "white", "O", "white"),
        kit.Mark(ANTIBODY, "black", "X", "black"),
        kit.Mark(DEAD, "dead", "D", "faint"),
    )
    seat_names = "Bacteria", "Antibodies"
    seat_inks = {"Bacteria": "white", "Antibodies": "black"}
    click_hint = "Choose a marked cell to grow into; or one of your stones, then where it jumps."

    def __post_init__(self) -> None:
        if self.size % 2:
            raise kit.UserError(f"size must be even, not {self.size}")

    @cached_property
    def leaps(self) -> dict[tuple[int, int], int]:
        """The direction of every jump, by its origin and its landing, in the order of actions."""
        onto = _jumps.jump_tables(self.grid).onto[0]
        ways = np.argwhere(onto != kit.OFF_BOARD).tolist()
        return {(cell, int(onto[cell, way])): way for cell, way in ways}

    def tables(self) -> Tables:
        origin, direction = np.array([(cell, way) for (cell, _), way in self.leaps.items()]).T
        action = np.full((self.grid.cells, DIRECTIONS), kit.OFF_BOARD)
        action[origin, direction] = self.grid.cells + np.arange(len(origin))
        return Tables(_jumps.jump_tables(self.grid), action, origin, direction)

    def setup(self) -> kit.Ints:
        state, middle = super().setup(), self.size // 2
        board = state[BOARD:].reshape(self.grid.shape)
        board[-2:, middle - 1 : middle + 1] = BACTERIUM
        board[0, 0] = ANTIBODY
        return state

    def actions(self) -> list[str]:
        names = self.grid.names()
        return [*names, *(f"{names[origin]}-{names[onto]}" for origin, onto in self.leaps), STOP]

    def longest(self) -> int:
        return 2 * self.grid.cells

    def encoding(self) -> kit.Encoding:
        jumps = [[(1 + direction, onto)] for (_, onto), direction in self.leaps.items()]
        spots = [*kit.one_per_place(self.grid.cells), *jumps, []]
        return kit.Encoding(PLANES, self.grid.shape, spots)

    def moved(self, image: kit.Table) -> kit.Table:
        actions = {leap: action for action, leap in enumerate(self.leaps, self.grid.cells)}
        return np.array(
            [*image, *(actions[image[start], image[onto]] for start, onto in self.leaps)]
        )

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        if state[JUMPER] != NO_JUMPER:
            return f"make an open jump from {self.grid.name(state[JUMPER])}, or stop"
        if action < self.grid.cells:
            return "a stone grows on an empty cell next to a living one of yours"
        if self.actions()[action] == STOP:
            return "there is no chain of jumps to stop"
        return "a jump goes from your own stone, over a living stone, to an empty cell"

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        if winner == BACTERIA:
            return kit.Ending("The bacteria have taken half of the board.")
        return kit.Ending("Nobody can move, and the bacteria have less than half of the board.")

    def settle_position(self, state: kit.Ints) -> None:
        super().settle_position(state)
        if 2 * np.count_nonzero(state[BOARD:] == BACTERIUM) >= self.grid.cells:
            kit.end_if_won(state, [BACTERIA], "won")
        elif state[JUMPER] == NO_JUMPER:
            pass_to(state, self.tables(), int(state[kit.MOVER]))

    def draw(self, state: kit.Ints) -> kit.Picture:
        grid, board, picture = self.grid, state[BOARD:], self.grid.sheet()
        picture.add(*kit.draw_stones(grid, board, ("white", "black")), *self.ring_jumper(state))
        for centre in map(grid.centre, np.flatnonzero(board == DEAD).tolist()):
            corners = kit.box(centre, 0.5, 0.5)
            picture.add(kit.Disc(centre, ink="faint"))
            picture.add(*(kit.Stroke(corners[first::2], ink="red", weight=1.6) for first in (0, 1)))
        for origin, onto in self.leaps:
            ends = grid.name(origin), grid.name(onto)
            picture.clicks["-".join(ends)] = ends if state[JUMPER] == NO_JUMPER else ends[1:]
        living = np.count_nonzero(board == BACTERIUM)
        picture.caption = f"The bacteria hold {living} cells, and need {grid.cells // 2}."
        return picture
