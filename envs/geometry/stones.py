"""Boards whose cells are empty or hold a stone of one of two colours."""

from collections.abc import Sequence
from typing import Any

from pencilzero.base.compiler import compiled
from pencilzero.envs.core.board_plan import BoardPlan, Mark, Place
from pencilzero.envs.core.layout import Ints, Mask, Planes, Table
from pencilzero.envs.core.picture import Disc, Ink, Patch, Picture, Stroke
from pencilzero.envs.geometry.grid import OFF_BOARD, Grid

EMPTY, BLACK, WHITE = range(3)


def colours(first: Ink, second: Ink) -> tuple[Mark, Mark, Mark]:
    """Return the marks of a place that is empty or has one seat's colour, for a `BoardPlan`."""
    return (
        Mark(EMPTY, "empty", "."),
        Mark(BLACK, first, "X", first),
        Mark(WHITE, second, "O", second),
    )


STONES = colours("black", "white")


@compiled
def stone_of(seat: int) -> int:
    """Return BLACK for seat 0, and WHITE for seat 1."""
    return BLACK + seat


@compiled
def opposite(stone: int) -> int:
    """Return WHITE for BLACK, and BLACK for WHITE."""
    return BLACK + WHITE - stone


@compiled
def mark_empty(board: Ints, mask: Mask) -> None:
    """Mark as legal the action of each empty cell, where an action is a cell's number."""
    for cell in range(len(board)):
        mask[cell] = board[cell] == EMPTY


@compiled
def encode_stones(board: Ints, own: int, planes: Planes) -> None:
    """Fill the first two planes: the stones of colour `own`, and those of the other."""
    for cell in range(len(board)):
        planes[0, cell] = board[cell] == own
        planes[1, cell] = board[cell] == opposite(own)


@compiled
def fill(plane: Planes, value: float) -> None:
    """Set every entry of one plane to `value`."""
    for place in range(len(plane)):
        plane[place] = value


def draw_stones(grid: Grid, board: Ints, inks: Sequence[Ink] = ("black", "white")) -> list[Disc]:
    """Return a disc for each black or white stone on the board, in these two inks."""
    return [
        Disc(grid.centre(cell), fill=inks[stone - BLACK])
        for cell, stone in enumerate(board[: grid.cells].tolist())
        if stone in (BLACK, WHITE)
    ]


def go_board(grid: Grid) -> Picture:
    """Draw an empty board for stones that stand on the crossings of its lines."""
    right, top, picture = grid.cols - 1, grid.rows - 1, Picture()
    picture.add(*(Stroke([grid.point(0, r), grid.point(right, r)]) for r in range(grid.rows)))
    picture.add(*(Stroke([grid.point(c, 0), grid.point(c, top)]) for c in range(grid.cols)))
    picture.add(*(Patch(grid.outline(c), ink=None, target=grid.name(c)) for c in grid.members()))
    picture.add(*grid.labels())
    return picture


def by_turns(board: Ints) -> int:
    """Return the seat to move, if the two colours have been placed in turn."""
    return int((board == BLACK).sum() == (board == WHITE).sum() + 1)


def grid_plan(grid: Grid, first: int, marks: Sequence[Mark] = STONES, **more: Any) -> BoardPlan:
    """Return the `BoardPlan` of a grid whose cells begin at field `first`. It takes `more` too."""
    cells = grid.members()
    places = [Place(grid.name(c), first + c, marks, Patch(grid.outline(c))) for c in cells]
    rows = [[grid.name(c) for c in cells if c // grid.cols == row] for row in range(grid.rows)]
    more.setdefault("mover", lambda state: by_turns(state[first : first + grid.cells]))
    return BoardPlan(places, rows[::-1], **more)


@compiled
def count_beside(board: Ints, neighbours: Table, cell: int, content: int) -> int:
    """Return how many of a cell's neighbours hold `content`."""
    count = 0
    for direction in range(neighbours.shape[1]):
        other = neighbours[cell, direction]
        count += other != OFF_BOARD and board[other] == content
    return count


@compiled
def count_of(board: Ints, content: int) -> int:
    """Return how many cells of the board hold `content`."""
    count = 0
    for held in board:
        count += held == content
    return count


@compiled
def keep_only(mask: Mask, action: int) -> None:
    """Mark one action, and unmark all others."""
    for other in range(len(mask)):
        mask[other] = other == action
