"""The game of Y."""

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.connection import BOARD, ConnectionGame, Tables
from pencilzero.envs.geometry.hexagons import FIRST_COLUMN, FIRST_ROW, LAST_DIAGONAL
from pencilzero.envs.geometry.sides import region_of
from pencilzero.envs.notation.dialects import Dialect


class Y(ConnectionGame, name="y"):
    """Join all three sides of the triangle with one group of your stones.

    Take turns to place a stone on an empty cell. A corner is on both of its sides. There are no
    draws.

    With `swap`, the second seat may answer the first stone by trading colours, as in Hex.
    """

    size: int = kit.option(11, "cells along each side of the triangle", within=(2, 26))

    samples = ({"size": 4}, {"size": 5, "swap": True})
    notation = "A move is a cell, such as `c3`, or `swap`."
    gtp = Dialect(BOARD, rows_reversed=True, slant=-1, swap="swap-pieces", sgf="11")
    inventor = "John Milnor; independently Craige Schensted and Charles Titus"

    @property
    def grid(self) -> kit.Triangle:
        return kit.Triangle(self.size, self.size)

    def tables(self) -> Tables:
        sides = list(map(self.grid.rim, (FIRST_ROW, FIRST_COLUMN, LAST_DIAGONAL)))
        region = region_of(self.grid.neighbours(kit.HEX_STEPS), sides)
        return Tables(region, np.array(self.grid.members()), goals=np.array([[0, 1, 2], [0, 1, 2]]))

    def draw(self, state: kit.Ints) -> kit.Picture:
        return kit.Picture(super().draw(state).shapes, caption=self.caption(state))

    def text(self, state: kit.Ints) -> str:
        return f"{self.grid.text(state[BOARD:])}\nX is Black, and O is White."
