"""The game of Y."""

import numpy as np

from pencilzero.envs.core import Ints, Picture, Table, option
from pencilzero.envs.geometry.connection import BOARD, ConnectionGame, Tables
from pencilzero.envs.geometry.hexagons import (
    FIRST_COLUMN,
    FIRST_ROW,
    HEX_STEPS,
    LAST_DIAGONAL,
    Triangle,
)
from pencilzero.envs.geometry.sides import region_of
from pencilzero.envs.geometry.stones import draw_stones
from pencilzero.envs.notation.dialects import Dialect


class Y(ConnectionGame, name="y"):
    """Join all three sides of the triangle with one group of your stones.

    Take turns to place a stone on an empty cell. A corner is on both of its sides. There are no
    draws.

    With `swap`, the second seat may answer the first stone by trading colours, as in Hex.
    """

    size: int = option(11, "cells along each side of the triangle", within=(2, 26))

    samples = ({"size": 4}, {"size": 5, "swap": True})
    notation = "A move is a cell, such as `c3`, or `swap`."
    gtp = Dialect(BOARD, rows_reversed=True, slant=-1, swap="swap-pieces", sgf="11")
    inventor = "John Milnor; independently Craige Schensted and Charles Titus"

    @property
    def grid(self) -> Triangle:
        return Triangle(self.size, self.size)

    def tables(self) -> Tables:
        sides = list(map(self.grid.rim, (FIRST_ROW, FIRST_COLUMN, LAST_DIAGONAL)))
        return Tables(
            region_of(self.grid.neighbours(HEX_STEPS), sides),
            cells=np.array(self.grid.members()),
            goals=np.array([[0, 1, 2], [0, 1, 2]]),
        )

    def images(self) -> list[Table]:
        return self.grid.symmetries()

    def draw(self, state: Ints) -> Picture:
        shapes = [*self.grid.sheet().shapes, *draw_stones(self.grid, state[BOARD:])]
        return Picture(shapes, caption=self.caption(state))

    def text(self, state: Ints) -> str:
        return f"{self.grid.text(state[BOARD:])}\nX is Black, and O is White."
