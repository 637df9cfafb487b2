"""Pen Halma."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    Encoding,
    Hooks,
    Ints,
    Label,
    Mask,
    Patch,
    Picture,
    Planes,
    Reflection,
    Rules,
    Table,
    blank,
    box,
    compiled,
    end_turn,
    one_per_place,
    option,
    squash,
    win,
    win_by_margin,
)
from pencilzero.envs.geometry.grid import OFF_BOARD, Grid
from pencilzero.envs.geometry.stones import BLACK, WHITE, draw_stones, encode_stones, fill, stone_of
from pencilzero.envs.square._jumps import (
    BOARD,
    DIRECTIONS,
    JUMPER,
    NO_JUMPER,
    STOP,
    Jumps,
    can_jump,
    chain_lengths,
    jump_tables,
    landing,
    may_start,
    ring_jumper,
)

CAMP, NEEDED = 4, 3
_FOR_EACH_SIDE = (
    "cells one jump away",
    "cells within a chain of jumps",
    "nearness in jumps to the target",
    "jumps gained on the nearest stone that is bound for the same target cell",
    "stones in the target, in thirds",
)
PLANES = (
    "own stones",
    "opponent's stones",
    *(f"{side}: {plane}" for side in ("mover", "opponent") for plane in _FOR_EACH_SIDE),
    "the stone that may jump on",
    "a chain is under way",
    "mover's lead in jumps still to make, in quarters",
    "seat 1 is to move",
    "all ones",
)
OWN, THEIRS = 2, 2 + len(_FOR_EACH_SIDE)
NEXT, IN_REACH, NEARNESS, GAIN, HOME = range(len(_FOR_EACH_SIDE))
NEWEST, CHAINING, LEAD, SECOND_SEAT, ONES = range(THEIRS + len(_FOR_EACH_SIDE), len(PLANES))


class Tables(NamedTuple):
    jumps: Jumps
    targets: Table  # [seats, 4]
    # A jump keeps the parity of row and column, so each cell leads to just one cell of a target.
    lane: Table  # [cells]: which of the four
    to_go: Table  # [seats, cells]: the fewest jumps to it


@compiled
def at_home(board: Ints, t: Tables, seat: int) -> int:
    count = 0
    for cell in t.targets[seat]:
        count += board[cell] == stone_of(seat)
    return count


@compiled
def has_move(board: Ints, t: Tables, seat: int) -> bool:
    for cell in range(len(board)):
        if board[cell] == stone_of(seat) and can_jump(board, t.jumps, seat, cell):
            return True
    return False


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    board, mover = state[BOARD:], state[MOVER]
    for cell in range(len(board)):
        if may_start(state, mover, cell):
            for direction in range(DIRECTIONS):
                onto = landing(board, t.jumps, mover, cell, direction)
                if onto != OFF_BOARD:
                    mask[onto] = 1
    mask[len(board)] = state[JUMPER] != NO_JUMPER


@compiled
def apply(state: Ints, t: Tables, action: int) -> None:
    board, mover = state[BOARD:], state[MOVER]
    state[JUMPER] = NO_JUMPER
    if action < len(board):
        board[action] = stone_of(mover)
        if at_home(board, t, mover) == NEEDED:
            win(state, mover)
            return
        if can_jump(board, t.jumps, mover, action):
            state[JUMPER] = action
            return
    if has_move(board, t, 1 - mover):
        end_turn(state)
    elif not has_move(board, t, mover):
        win_by_margin(state, at_home(board, t, 0) - at_home(board, t, 1))


@compiled
def fronts(board: Ints, t: Tables, seat: int) -> Ints:
    """For each lane, the jumps that the seat's foremost stone still has to go."""
    nearest = np.full(CAMP, len(board), np.int16)
    for cell in range(len(board)):
        if board[cell] == stone_of(seat):
            nearest[t.lane[cell]] = min(nearest[t.lane[cell]], t.to_go[seat, cell])
    return nearest


@compiled
def encode_side(state: Ints, t: Tables, seat: int, planes: Planes) -> None:
    board = state[BOARD:]
    nearest = fronts(board, t, seat)
    for cell, jumps in enumerate(chain_lengths(state, t.jumps, seat)):
        planes[NEXT, cell] = jumps == 1
        planes[IN_REACH, cell] = jumps > 0
        planes[NEARNESS, cell] = 1 / (1 + t.to_go[seat, cell])
        planes[GAIN, cell] = max(nearest[t.lane[cell]] - t.to_go[seat, cell], 0) / 2
    fill(planes[HOME], at_home(board, t, seat) / NEEDED)


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    mover = state[MOVER]
    encode_stones(state[BOARD:], stone_of(mover), planes)
    for seat in range(2):
        encode_side(state, t, seat, planes[OWN if seat == mover else THEIRS :])
    if state[JUMPER] != NO_JUMPER:
        planes[NEWEST, state[JUMPER]] = 1.0
        fill(planes[CHAINING], 1.0)
    fill(planes[LEAD], min(max(lead(state, t, mover) / 4, -8.0), 8.0))
    fill(planes[SECOND_SEAT], mover == 1)
    fill(planes[ONES], 1.0)


@compiled
def way_to_go(state: Ints, t: Tables, seat: int) -> float:
    """The jumps that the seat's best three lanes lack. Those that are open now count for less."""
    nearest = fronts(state[BOARD:], t, seat)
    in_reach = nearest.copy()
    for cell, jumps in enumerate(chain_lengths(state, t.jumps, seat)):
        if jumps > 0:
            in_reach[t.lane[cell]] = min(in_reach[t.lane[cell]], t.to_go[seat, cell])
    trust = 0.7 if seat == state[MOVER] else 0.4
    total = worst = 0.0
    for lane in range(CAMP):
        jumps_left = trust * in_reach[lane] + (1 - trust) * nearest[lane] + (nearest[lane] > 0) / 2
        total, worst = total + jumps_left, max(worst, jumps_left)
    return total - 0.8 * worst


@compiled
def lead(state: Ints, t: Tables, seat: int) -> float:
    return way_to_go(state, t, 1 - seat) - way_to_go(state, t, seat)


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    return squash(lead(state, t, seat) / 4)


class PenHalma(Rules, name="pen_halma"):
    """Get three stones into your target, the 2x2 corner diagonally across from your start.

    Jump from one of your stones over an adjacent stone of either colour, in any of eight
    directions, to the empty cell just beyond, and draw a new stone there. Nothing is ever
    removed. You may not land in the opponent's target. If the new stone can jump on, you may
    do so or stop; if it cannot, your turn ends. In a stalemate, more stones in one's target win.
    """

    rows: int = option(10, "rows of the board", within=(4, 26))
    cols: int = option(6, "columns of the board", within=(4, 26))

    hooks = Hooks(legal, apply, encode, heuristic)
    samples = ({"rows": 5, "cols": 4}, {"rows": 6, "cols": 7})
    notation = "A move is the cell that a jump lands on, such as `c3`, or `stop` to end a chain."
    house_rules = (
        "A player with no jump is skipped. A stalemate is when neither has one, and equal "
        "numbers in the targets are then a draw."
    )

    @property
    def grid(self) -> Grid:
        return Grid(self.rows, self.cols)

    def camp(self, col: int, row: int) -> list[int]:
        """The 2x2 whose lower left cell is given."""
        return [self.grid.cell(col + across, row + up) for up in (0, 1) for across in (0, 1)]

    @property
    def targets(self) -> list[list[int]]:
        return [self.camp(self.cols - 2, self.rows - 2), self.camp(0, self.rows - 2)]

    def tables(self) -> Tables:
        jumps, targets = jump_tables(self.grid), np.array(self.targets)
        row, col = np.divmod(np.arange(self.grid.cells), self.cols)
        lane = 2 * (row % 2) + col % 2
        to_go = []
        for onto, own, theirs in zip(jumps.onto, targets, targets[::-1]):
            onto[np.isin(onto, theirs)] = OFF_BOARD
            goal = own[np.argsort(lane[own])][lane]
            to_go.append(np.maximum(abs(row - row[goal]), abs(col - col[goal])) // 2)
        return Tables(jumps, targets, lane, np.array(to_go))

    def setup(self) -> Ints:
        state = blank(BOARD + self.grid.cells)
        state[JUMPER] = NO_JUMPER
        state[BOARD:][self.camp(0, 0)] = BLACK
        state[BOARD:][self.camp(self.cols - 2, 0)] = WHITE
        return state

    def actions(self) -> list[str]:
        return [*self.grid.names(), STOP]

    def longest(self) -> int:
        return 2 * (self.grid.cells - 2 * CAMP)

    def encoding(self) -> Encoding:
        spots = [*one_per_place(self.grid.cells), []]
        reflection = Reflection(PLANES[SECOND_SEAT], "mirror", self.grid.mirror())
        return Encoding(PLANES, self.grid.shape, spots, reflection=reflection)

    def why_illegal(self, state: Ints, action: int) -> str:
        if action == self.grid.cells:
            return "there is no chain of jumps to stop"
        if state[BOARD + action]:
            return "that cell is taken"
        if action in self.targets[1 - state[MOVER]]:
            return "you may not land in the opponent's target"
        if state[JUMPER] != NO_JUMPER:
            return f"make an open jump from {self.grid.name(state[JUMPER])}, or stop"
        return "none of your stones can jump there"

    def draw(self, state: Ints) -> Picture:
        grid, picture = self.grid, self.grid.sheet()
        for cells, name in zip(self.targets, self.seat_names):
            x, y = grid.centre(cells[0])
            picture.add(Patch(box((x + 0.5, y - 0.5), 2, 2), weight=2.6))
            picture.add(Label((x + 0.5, y - 1.85), f"{name}'s", 0.32))
        picture.add(*draw_stones(grid, state[BOARD:]), *ring_jumper(grid, state))
        return picture
