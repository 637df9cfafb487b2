"""The sides of a board: which of them a group touches, and how far each cell is from them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pencilzero.base.compiler import compiled
from pencilzero.envs.core.layout import Ints, Table
from pencilzero.envs.geometry.grid import OFF_BOARD
from pencilzero.envs.geometry.groups import flood, groups_of
from pencilzero.envs.geometry.stones import EMPTY

FAR = 1000
"""The distance of a cell that cannot be reached."""


class Region(NamedTuple):
    neighbours: Table  # [cells, directions]
    sides: Table  # [sides, length]: the cells along each side
    touches: Table  # [cells]: bit s is set if the cell is on side s


def region_of(neighbours: Table, sides: Sequence[Sequence[int]]) -> Region:
    touches = np.zeros(len(neighbours), int)
    for side, cells in enumerate(sides):
        touches[list(cells)] |= 1 << side
    return Region(neighbours, np.array(sides), touches)


@compiled
def sides_touched(board: Ints, region: Region, cell: int) -> int:
    """A bit for each side that the group of the stone on `cell` touches."""
    members = np.empty(len(board), np.int32)
    touched = 0
    for index in range(flood(board, region.neighbours, cell, members)):
        touched |= region.touches[members[index]]
    return touched


@compiled
def reaches(touched: int, goal: Table) -> bool:
    """Whether the bits in `touched` include every side that `goal` lists."""
    missing = 0
    for index in range(len(goal)):
        missing += not touched >> goal[index] & 1
    return missing == 0


@compiled
def distances(board: Ints, region: Region, goal: Table, stone: int, ways: int) -> Table:
    """[sides, cells]: how many more stones join each cell to a side, for the sides in `goal`.

    With `ways` = 1 that is along the shortest path. With 2 it is van Rijswijck's two-distance:
    each step comes from the second best neighbour, since the opponent may block the best.
    """
    found = np.empty((len(region.sides), len(board)), np.int32)
    scratch = np.empty((4, len(board)), np.int32)
    for index in range(len(goal)):
        side = goal[index]
        _spread(board, region.neighbours, region.sides[side], stone, ways, found[side], scratch)
    return found


@compiled
def stones_needed(board: Ints, distance: Table, goal: Table) -> Table:
    """[cells]: how many more stones join all the sides in `goal`, by paths that meet there."""
    needed = np.empty(len(board), np.int32)
    for cell in range(len(board)):  # every path counts an empty meeting place
        needed[cell] = (1 - len(goal)) * (board[cell] == EMPTY)
    for index in range(len(goal)):
        steps = distance[goal[index]]
        for cell in range(len(board)):
            needed[cell] += steps[cell]
    for cell in range(len(board)):
        needed[cell] = min(needed[cell], FAR)
    return needed


@compiled
def shortest_connection(board: Ints, needed: Table) -> tuple[int, int]:
    """The least of `stones_needed`, and the number of empty cells that have it."""
    fewest, choices = FAR, 0
    for cell in range(len(board)):
        fewest = min(fewest, needed[cell])
    for cell in range(len(board)):
        choices += (needed[cell] == fewest) & (board[cell] == EMPTY)
    return fewest, choices if fewest < FAR else 0


@compiled
def _spread(
    board: Ints,
    neighbours: Table,
    side: Table,
    stone: int,
    ways: int,
    distance: Table,
    scratch: Table,
) -> None:
    """Search breadth first from a side. A cell is reached once `ways` others lead to it."""
    missing, last_source, queue, stack = scratch[0], scratch[1], scratch[2], scratch[3]
    for cell in range(len(board)):
        distance[cell], last_source[cell] = FAR, OFF_BOARD
        missing[cell] = ways * ((board[cell] == EMPTY) | (board[cell] == stone))
    done = queued = 0
    for cost in range(2):
        for index in range(len(side)):
            cell = side[index]
            if board[cell] == (EMPTY if cost else stone):
                distance[cell], missing[cell], queue[queued] = cost, 0, cell
                queued += 1
    while done < queued:
        source = stack[0] = queue[done]
        done, stacked = done + 1, 1
        weight = ways if distance[source] == 0 else 1  # nothing can cut a stone from its side
        while stacked:  # the source leads to its neighbours, and on through own stones
            stacked -= 1
            around = stack[stacked]
            for direction in range(neighbours.shape[1]):
                cell = neighbours[around, direction]
                if cell == OFF_BOARD or missing[cell] <= 0 or last_source[cell] == source:
                    continue
                last_source[cell] = source
                missing[cell] -= weight
                if missing[cell] <= 0:
                    distance[cell] = distance[source] + (board[cell] == EMPTY)
                if board[cell] == stone:
                    stack[stacked] = cell
                    stacked += 1
                elif missing[cell] <= 0:
                    queue[queued] = cell
                    queued += 1


def groups_touching(
    board: Ints, region: Region, stone: int
) -> Iterator[tuple[list[int], set[int]]]:
    """Each group of one colour, with the sides that it touches. Nothing is compiled."""
    for group in groups_of(board, region.neighbours, stone):
        yield group, {side for side, cells in enumerate(region.sides) if set(group) & set(cells)}
