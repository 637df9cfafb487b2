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
    """A board of square cells, numbered row by row from the bottom left, so that `a1` is cell 0."""

    rows: int
    cols: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.cols

    @property
    def cells(self) -> int:
        """The number of cells."""
        return self.rows * self.cols

    def cell(self, col: int, row: int) -> int:
        """Return the number of the cell at a column and a row, both from 0, or OFF_BOARD."""
        inside = 0 <= col < self.cols and 0 <= row < self.rows
        return row * self.cols + col if inside else OFF_BOARD

    def members(self) -> list[int]:
        """Return the cells that are on the board. Only some boards of hexagons leave any out."""
        return list(range(self.cells))

    def coordinates(self, cell: int) -> tuple[int, int]:
        """Return a cell's column and row, both from 0."""
        return cell % self.cols, cell // self.cols

    def name(self, cell: int) -> str:
        """Return a cell's name, such as `c3`."""
        col, row = self.coordinates(cell)
        return f"{'a' * (col // 26)}{ascii_lowercase[col % 26]}{row + 1}"

    def names(self) -> list[str]:
        """Return the name of every cell, in the order of their numbers."""
        return [self.name(cell) for cell in range(self.cells)]

    def neighbours(self, steps: Sequence[Step]) -> Table:
        """Return a table [cells, steps] of the cell that each step leads to, or OFF_BOARD."""
        places = map(self.coordinates, range(self.cells))
        return np.array([[self.cell(c + dc, r + dr) for dc, dr in steps] for c, r in places])

    def mirror(self) -> Table:
        """Return where each cell goes when left and right trade places."""
        return self._numbers()[:, ::-1].ravel()

    def flip(self) -> Table:
        """Return where each cell goes when top and bottom trade places."""
        return self._numbers()[::-1].ravel()

    def half_turn(self) -> Table:
        """Return where each cell goes when the board is turned by 180 degrees."""
        return self._numbers().ravel()[::-1]

    def transpose(self) -> Table:
        """Return where each cell goes when the rows and columns of a square trade places."""
        return self._numbers().T.ravel()

    def symmetries(self) -> list[Table]:
        """Return where the cells go under each symmetry of the board, without the identity."""
        upright = [self.mirror(), self.flip(), self.half_turn()]
        if self.rows != self.cols:
            return upright
        return [*upright, self.transpose(), *(self.transpose()[image] for image in upright)]

    def centre(self, cell: int) -> Point:
        """Return the middle of a cell in the picture."""
        return self.point(*self.coordinates(cell))

    def point(self, col: float, row: float) -> Point:
        """Return where a column and a row, which may be fractions, are in the picture."""
        return float(col), float(self.rows - 1 - row)

    def outline(self, cell: int) -> list[Point]:
        """Return the corners of a cell in the picture."""
        return box(self.centre(cell))

    def labels(self, gap: float = 0.85) -> list[Label]:
        """Return the column letters below the board, and the row numbers to its left."""
        letters = [(self.point(col, -gap), ascii_lowercase[col]) for col in range(self.cols)]
        numbers = [(self.point(-gap, row), str(row + 1)) for row in range(self.rows)]
        return [Label(at, text, 0.32, ink="faint") for at, text in letters + numbers]

    def sheet(self, cells: Iterable[int] | None = None) -> Picture:
        """Draw the empty board with its labels. Each cell is a target under its own name."""
        shown = self.members() if cells is None else cells
        return Picture(
            [*(Patch(self.outline(c), target=self.name(c)) for c in shown), *self.labels()]
        )

    def _numbers(self) -> Table:
        return np.arange(self.cells).reshape(self.shape)
