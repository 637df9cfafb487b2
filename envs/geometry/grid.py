"""Rectangular grids. Cells are numbered row by row from the bottom left, so `a1` is cell 0."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from pencilzero.envs.core.layout import Table
from pencilzero.envs.core.picture import Label, Patch, Picture, Point, box

Step = tuple[int, int]
"""(columns to the right, rows up)."""

ORTHOGONAL: tuple[Step, ...] = (0, 1), (1, 0), (0, -1), (-1, 0)
KING: tuple[Step, ...] = (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)
"""Clockwise from north."""
OFF_BOARD = -1


@dataclass(frozen=True)
class Grid:
    rows: int
    cols: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.cols

    @property
    def cells(self) -> int:
        return self.rows * self.cols

    def cell(self, col: int, row: int) -> int:
        inside = 0 <= col < self.cols and 0 <= row < self.rows
        return row * self.cols + col if inside else OFF_BOARD

    def members(self) -> list[int]:
        """The cells that are on the board."""
        return list(range(self.cells))

    def coordinates(self, cell: int) -> tuple[int, int]:
        """(column, row), from 0."""
        return cell % self.cols, cell // self.cols

    def name(self, cell: int) -> str:
        col, row = self.coordinates(cell)
        return f"{'a' * (col // 26)}{ascii_lowercase[col % 26]}{row + 1}"

    def names(self) -> list[str]:
        return [self.name(cell) for cell in range(self.cells)]

    def neighbours(self, steps: Sequence[Step]) -> Table:
        """[cells, steps]: the cell one step away, or OFF_BOARD."""
        places = map(self.coordinates, range(self.cells))
        return np.array([[self.cell(c + dc, r + dr) for dc, dr in steps] for c, r in places])

    def mirror(self) -> Table:
        """Each cell's image when left and right trade places."""
        return self._numbers()[:, ::-1].ravel()

    def flip(self) -> Table:
        """Each cell's image when top and bottom trade places."""
        return self._numbers()[::-1].ravel()

    def half_turn(self) -> Table:
        return self._numbers().ravel()[::-1]

    def transpose(self) -> Table:
        """Each cell's image when the rows and columns of a square grid trade places."""
        return self._numbers().T.ravel()

    def symmetries(self) -> list[Table]:
        """The three symmetries of a rectangle or the seven of a square, without the identity."""
        upright = [self.mirror(), self.flip(), self.half_turn()]
        if self.rows != self.cols:
            return upright
        return [*upright, self.transpose(), *(self.transpose()[image] for image in upright)]

    def centre(self, cell: int) -> Point:
        """Where a cell is in the picture."""
        return self.point(*self.coordinates(cell))

    def point(self, col: float, row: float) -> Point:
        return float(col), float(self.rows - 1 - row)

    def outline(self, cell: int) -> list[Point]:
        return box(self.centre(cell))

    def labels(self, gap: float = 0.85) -> list[Label]:
        """Column letters below the board, and row numbers to its left."""
        letters = [(self.point(col, -gap), ascii_lowercase[col]) for col in range(self.cols)]
        numbers = [(self.point(-gap, row), str(row + 1)) for row in range(self.rows)]
        return [Label(at, text, 0.32, ink="faint") for at, text in letters + numbers]

    def sheet(self, cells: Iterable[int] | None = None) -> Picture:
        """The empty board with its labels. Each cell is a target under its own name."""
        shown = self.members() if cells is None else cells
        return Picture(
            [*(Patch(self.outline(c), target=self.name(c)) for c in shown), *self.labels()]
        )

    def _numbers(self) -> Table:
        return np.arange(self.cells).reshape(self.shape)
