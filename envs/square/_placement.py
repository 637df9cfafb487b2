"""What games share whose state is just the board, and whose every move names one cell."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from pencilzero.envs.core import (
    BoardPlan,
    Encoding,
    Ints,
    Patch,
    Picture,
    Rules,
    Stroke,
    Symmetry,
    blank,
    fields,
    one_per_place,
)
from pencilzero.envs.geometry.grid import Grid
from pencilzero.envs.geometry.stones import grid_plan

(BOARD,) = fields(1)


class Placement(Rules):
    planes: ClassVar[Sequence[str]]
    notation = "A move is a cell: its column letter, then its row from the bottom, as in `c3`."
    click_hint = "Choose an empty point for your stone."
    illegal = "that cell is taken"

    @property
    @abstractmethod
    def grid(self) -> Grid: ...

    def setup(self) -> Ints:
        return blank(BOARD + self.grid.cells)

    def actions(self) -> list[str]:
        return self.grid.names()

    def longest(self) -> int:
        return self.grid.cells

    def encoding(self) -> Encoding:
        return Encoding(self.planes, self.grid.shape, one_per_place(self.grid.cells))

    def symmetries(self) -> list[Symmetry]:
        return [Symmetry(cells, {BOARD: cells}) for cells in self.grid.symmetries()]

    def board_plan(self) -> BoardPlan:
        return grid_plan(self.grid, BOARD)


def go_board(grid: Grid) -> Picture:
    """An empty board for stones that stand on the crossings of its lines."""
    right, top = grid.cols - 1, grid.rows - 1
    return Picture(
        [
            *(Stroke([grid.point(0, row), grid.point(right, row)]) for row in range(grid.rows)),
            *(Stroke([grid.point(col, 0), grid.point(col, top)]) for col in range(grid.cols)),
            *(Patch(grid.outline(c), ink=None, target=grid.name(c)) for c in range(grid.cells)),
            *grid.labels(),
        ]
    )
