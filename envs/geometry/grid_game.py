"""The defaults for a game that is played on the cells of a grid."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.envs.core.board_plan import BoardPlan
from pencilzero.envs.core.encoding import Encoding, one_per_place
from pencilzero.envs.core.layout import HEADER, Ints, Table, blank
from pencilzero.envs.core.picture import Picture
from pencilzero.envs.core.rules import Rules
from pencilzero.envs.core.symmetry import Symmetry
from pencilzero.envs.geometry.grid import Grid
from pencilzero.envs.geometry.stones import draw_stones, grid_plan


class GridGame(Rules):
    """A game whose state ends with a grid. Override whichever defaults do not hold for it.

    By default the board starts empty, each move names a cell and fills it, the cells hold black
    and white stones, and every symmetry of the grid is one of the game.

    Attributes:
        planes: A name for each plane that `encode` fills.
        board: The field of the state at which the cells begin. The default is the first.
    """

    planes: ClassVar[Sequence[str]]
    board: ClassVar[int] = HEADER
    notation = "A move is a cell: its column letter, then its row from the bottom, as in `c3`."
    illegal = "that cell is taken"

    @property
    def grid(self: Any) -> Grid:
        """The board: by default a square of the option `size`, or else `rows` by `cols`."""
        if hasattr(self, "size"):
            return Grid(self.size, self.size)
        if hasattr(self, "rows") and hasattr(self, "cols"):
            return Grid(self.rows, self.cols)
        raise UserError(f"{type(self).__name__} must define grid(), or have size, or rows and cols")

    def setup(self) -> Ints:
        return blank(self.board + self.grid.cells)

    def actions(self) -> list[str]:
        return [self.grid.name(cell) for cell in self.grid.members()]

    def longest(self) -> int:
        return len(self.grid.members())

    def encoding(self) -> Encoding:
        return Encoding(self.planes, self.grid.shape, one_per_place(self.grid.members()))

    def symmetries(self) -> list[Symmetry]:
        return [Symmetry(self.moved(cells), {self.board: cells}) for cells in self.images()]

    def images(self) -> Sequence[Table]:
        """Return where the cells go under each symmetry of the game."""
        return self.grid.symmetries()

    def moved(self, image: Table) -> Table:
        """Return where each action goes when each cell goes to `image[cell]`."""
        cells = self.grid.members()
        return np.searchsorted(cells, image[cells])

    def board_plan(self) -> BoardPlan:
        return grid_plan(self.grid, self.board)

    def draw(self, state: Ints) -> Picture:
        picture = self.grid.sheet()
        picture.add(*draw_stones(self.grid, state[self.board :]))
        return picture
