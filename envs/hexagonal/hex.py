"""Hex."""

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.connection import BOARD, ConnectionGame, Tables
from pencilzero.envs.geometry.hexagons import FIRST_COLUMN, FIRST_ROW, LAST_COLUMN, LAST_ROW
from pencilzero.envs.geometry.sides import region_of
from pencilzero.envs.notation.dialects import Dialect

SIDES: dict[int, kit.Ink] = {
    FIRST_ROW: "black",
    LAST_ROW: "black",
    FIRST_COLUMN: "white",
    LAST_COLUMN: "white",
}


class Hex(ConnectionGame, name="hex"):
    """Join your two sides of the board with a chain of your stones.

    Take turns to place a stone on an empty cell. Black joins the first row to the last, and White
    the first column to the last. A corner is on both of its sides. There are no draws.

    With `swap`, the second seat may answer the first stone by trading colours: the stone stays
    where it is, and whoever placed it moves again, as White.
    """

    size: int = kit.option(11, "cells along each side", within=(2, 26))

    samples = ({"size": 4}, {"size": 3, "swap": True})
    other_names = ("Nash",)
    notation = "A move is a cell, such as `d4`, or `swap`."
    gtp = Dialect(BOARD, slant=1, swap="swap-pieces", swap_mirrors=True, sgf="11")
    inventor = "Piet Hein in 1942, and John Nash a few years later"

    @property
    def grid(self) -> kit.HexGrid:
        return kit.HexGrid(self.size, self.size)

    def tables(self) -> Tables:
        grid = self.grid
        region = region_of(grid.neighbours(kit.HEX_STEPS), [grid.rim(side) for side in SIDES])
        return Tables(region, np.arange(grid.cells), goals=np.array([[0, 1], [2, 3]]))

    def images(self) -> list[kit.Table]:
        return [self.grid.half_turn()]

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture = self.grid.sheet()
        picture.add(*self.grid.borders(SIDES), *kit.draw_stones(self.grid, state[BOARD:]))
        picture.caption = self.caption(state)
        return picture

    def text(self, state: kit.Ints) -> str:
        key = "X (Black) joins bottom and top; O (White) joins left and right."
        return f"{self.grid.text(state[BOARD:])}\n{key}"
