"""Jumps that draw a new stone, and turns that chain them: Pen Halma and Infection."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from pencilzero.envs import kit

JUMPER, BOARD = kit.fields(2)  # the stone that may jump on in this turn, or NO_JUMPER
NO_JUMPER = -1
STOP = "stop"
DIRECTIONS = len(kit.KING)


class Jumps(NamedTuple):
    over: kit.Table  # [cells, directions]
    onto: kit.Table  # [seats, cells, directions]: OFF_BOARD where that seat may not land


def jump_tables(grid: kit.Grid) -> Jumps:
    onto = grid.neighbours([(2 * across, 2 * up) for across, up in kit.KING])
    return Jumps(grid.neighbours(kit.KING), np.stack([onto, onto]))


@kit.compiled
def landing(board: kit.Ints, jumps: Jumps, seat: int, cell: int, direction: int) -> int:
    """Where a jump from `cell` lands, or OFF_BOARD if there is no such jump."""
    onto = jumps.onto[seat, cell, direction]
    if onto == kit.OFF_BOARD or board[onto] != kit.EMPTY:
        return kit.OFF_BOARD
    return onto if kit.BLACK <= board[jumps.over[cell, direction]] <= kit.WHITE else kit.OFF_BOARD


@kit.compiled
def can_jump(board: kit.Ints, jumps: Jumps, seat: int, cell: int) -> bool:
    ways = 0
    for direction in range(DIRECTIONS):
        ways += landing(board, jumps, seat, cell, direction) != kit.OFF_BOARD
    return ways > 0


@kit.compiled
def may_start(state: kit.Ints, seat: int, cell: int) -> bool:
    """Whether the seat's next jump may start here: in a chain, only the newest stone's may."""
    if state[JUMPER] != NO_JUMPER and seat == state[kit.MOVER]:
        return cell == state[JUMPER]
    return state[BOARD + cell] == kit.stone_of(seat)


@kit.compiled
def chain_lengths(state: kit.Ints, jumps: Jumps, seat: int) -> kit.Ints:
    """For each empty cell, the fewest jumps of one turn that land there; otherwise zero."""
    board = state[BOARD:]
    lengths = np.zeros(len(board), np.int16)
    queue = np.empty(len(board), np.int16)
    done = size = 0
    for cell in range(len(board)):
        queue[size] = cell
        size += may_start(state, seat, cell)
    while done < size:
        for direction in range(DIRECTIONS):
            onto = landing(board, jumps, seat, queue[done], direction)
            if onto != kit.OFF_BOARD and lengths[onto] == 0:
                lengths[onto] = lengths[queue[done]] + 1
                queue[size] = onto
                size += 1
        done += 1
    return lengths


@kit.compiled
def encode_chain(state: kit.Ints, planes: kit.Planes) -> None:
    """Fill two planes: the stone that may jump on, and whether a chain is under way."""
    if state[JUMPER] != NO_JUMPER:
        planes[0, state[JUMPER]] = 1.0
        kit.fill(planes[1], 1.0)


class JumpGame(kit.GridGame):
    """A game in which a stone that has jumped may jump on in the same turn."""

    marks: ClassVar[Sequence[kit.Mark]] = kit.STONES
    """What a cell may hold."""
    board = BOARD

    def setup(self) -> kit.Ints:
        state = super().setup()
        state[JUMPER] = NO_JUMPER
        return state

    def symmetries(self) -> list[kit.Symmetry]:
        return [kit.Symmetry(self.moved(to), {BOARD: to}, {JUMPER: to}) for to in self.images()]

    def click_help(self, state: kit.Ints) -> str:
        if state[JUMPER] == NO_JUMPER:
            return self.click_hint
        origin = self.grid.name(state[JUMPER])
        return f"Jump on from {origin} to a marked cell, or choose {STOP} to end your turn here."

    def board_plan(self) -> kit.BoardPlan:
        cells = enumerate(["none", *self.grid.names()], NO_JUMPER)
        jumper = kit.Place("jumping", JUMPER, [kit.Mark(*cell) for cell in cells])
        return kit.grid_plan(self.grid, BOARD, self.marks, notes=[jumper], mover=None)

    def settle_position(self, state: kit.Ints) -> None:
        cell = state[JUMPER]
        if cell != NO_JUMPER and state[BOARD + cell] != kit.BLACK + state[kit.MOVER]:
            raise kit.UserError(f"the mover has no stone on {self.grid.name(cell)} to jump on with")

    def ring_jumper(self, state: kit.Ints) -> list[kit.Disc]:
        """Return a ring around the stone that may jump on, if there is one."""
        if state[JUMPER] == NO_JUMPER:
            return []
        return [kit.Disc(self.grid.centre(int(state[JUMPER])), 0.46, ink="green", weight=2)]
