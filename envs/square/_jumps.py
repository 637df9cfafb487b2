"""Jumps that draw a new stone, and turns that chain them: Pen Halma and Infection."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    BoardPlan,
    Disc,
    Ints,
    Mark,
    Place,
    Table,
    UserError,
    compiled,
    fields,
)
from pencilzero.envs.geometry.grid import KING, OFF_BOARD, Grid
from pencilzero.envs.geometry.stones import BLACK, EMPTY, WHITE, grid_plan, stone_of

JUMPER, BOARD = fields(2)  # the stone that may jump on in this turn, or NO_JUMPER
NO_JUMPER = -1
STOP = "stop"
DIRECTIONS = len(KING)


class Jumps(NamedTuple):
    over: Table  # [cells, directions]
    onto: Table  # [seats, cells, directions]: OFF_BOARD where that seat may not land


def jump_tables(grid: Grid) -> Jumps:
    onto = grid.neighbours([(2 * across, 2 * up) for across, up in KING])
    return Jumps(grid.neighbours(KING), np.stack([onto, onto]))


@compiled
def landing(board: Ints, jumps: Jumps, seat: int, cell: int, direction: int) -> int:
    """Where a jump from `cell` lands, or OFF_BOARD if there is no such jump."""
    onto = jumps.onto[seat, cell, direction]
    if onto == OFF_BOARD or board[onto] != EMPTY:
        return OFF_BOARD
    return onto if BLACK <= board[jumps.over[cell, direction]] <= WHITE else OFF_BOARD


@compiled
def can_jump(board: Ints, jumps: Jumps, seat: int, cell: int) -> bool:
    ways = 0
    for direction in range(DIRECTIONS):
        ways += landing(board, jumps, seat, cell, direction) != OFF_BOARD
    return ways > 0


@compiled
def may_start(state: Ints, seat: int, cell: int) -> bool:
    """Whether the seat's next jump may start here: in a chain, only the newest stone's may."""
    if state[JUMPER] != NO_JUMPER and seat == state[MOVER]:
        return cell == state[JUMPER]
    return state[BOARD + cell] == stone_of(seat)


@compiled
def chain_lengths(state: Ints, jumps: Jumps, seat: int) -> Ints:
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
            if onto != OFF_BOARD and lengths[onto] == 0:
                lengths[onto] = lengths[queue[done]] + 1
                queue[size] = onto
                size += 1
        done += 1
    return lengths


def ring_jumper(grid: Grid, state: Ints) -> list[Disc]:
    """A ring around the stone that may jump on, if there is one."""
    if state[JUMPER] == NO_JUMPER:
        return []
    return [Disc(grid.centre(int(state[JUMPER])), 0.46, ink="green", weight=2)]


def jumps_plan(grid: Grid, marks: Sequence[Mark]) -> BoardPlan:
    cells = [Mark(NO_JUMPER, "none"), *(Mark(n, name) for n, name in enumerate(grid.names()))]
    return grid_plan(grid, BOARD, marks, notes=[Place("jumping", JUMPER, cells)], mover=None)


def require_jumper(grid: Grid, state: Ints) -> None:
    if state[JUMPER] != NO_JUMPER and state[BOARD + state[JUMPER]] != BLACK + state[MOVER]:
        raise UserError(f"the mover has no stone on {grid.name(state[JUMPER])} to jump on with")


def chain_help(grid: Grid, state: Ints) -> str:
    """What a click does in a chain of jumps. Empty at the start of a turn."""
    if state[JUMPER] == NO_JUMPER:
        return ""
    origin = grid.name(state[JUMPER])
    return f"Jump on from {origin} to a marked cell, or choose {STOP} to end your turn here."
