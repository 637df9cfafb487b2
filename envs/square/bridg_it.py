"""Bridg-it.

The board here is the lattice without its rim, and its dots are stones that stand there from the
start. A line is then a stone on the point between two dots, and the game is one of connection.
"""

from dataclasses import replace

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.connection import BOARD, ConnectionGame, Tables
from pencilzero.envs.geometry.sides import region_of

RED = kit.WHITE
INKS: dict[int, kit.Ink] = {kit.BLACK: "black", RED: "red"}


def dot_at(col: int, row: int) -> int:
    """The colour of the dot at a point of the lattice, or EMPTY where lines would cross."""
    return kit.EMPTY if (col + row) % 2 == 0 else kit.BLACK if col % 2 else RED


class BridgIt(ConnectionGame, name="bridg_it"):
    """Build a path between your two sides of the board.

    Take turns to join two neighbouring dots of your colour, across or up, without crossing a line.
    Black joins the bottom to the top, and Red the left to the right. There are no draws.

    With `swap`, the second seat may trade colours after three moves, in place of the fourth.
    """

    size: int = kit.option(5, "dots along each margin", within=(2, 12))

    swap_after = 3
    other_names = ("Gale",)
    samples = ({"size": 2}, {"size": 3, "swap": True})
    title = "Bridg-it"
    notation = "A move is the point in the middle of the line, such as `b2` or `c3`, or `swap`."
    house_rules = "Lines along your own margin can never help, and are left out."
    inventor = "David Gale"
    seat_names = "Black", "Red"
    click_hint = "Choose the gap between two dots of your colour to join them."
    illegal = "a line already passes through that point"

    @property
    def lattice(self) -> kit.Grid:
        return kit.Grid(2 * self.size + 1, 2 * self.size + 1)

    @property
    def grid(self) -> kit.Grid:
        return kit.Grid(2 * self.size - 1, 2 * self.size - 1)

    def on_lattice(self, cell: int) -> tuple[int, int]:
        col, row = self.grid.coordinates(cell)
        return col + 1, row + 1

    def dots(self) -> kit.Table:
        return np.array([dot_at(*self.on_lattice(cell)) for cell in range(self.grid.cells)])

    def cell_name(self, cell: int) -> str:
        return self.lattice.name(self.lattice.cell(*self.on_lattice(cell)))

    def tables(self) -> Tables:
        rows = np.arange(self.grid.cells).reshape(self.grid.shape)
        sides = [rows[0], rows[-1], rows[:, 0], rows[:, -1]]
        return Tables(
            region_of(self.grid.neighbours(kit.ORTHOGONAL), [side.tolist() for side in sides]),
            cells=np.flatnonzero(self.dots() == kit.EMPTY),
            goals=np.array([[0, 1], [2, 3]]),
        )

    def setup(self) -> kit.Ints:
        state = super().setup()
        state[BOARD:] = self.dots()
        return state

    def images(self) -> list[kit.Table]:
        return [self.grid.mirror(), self.grid.flip(), self.grid.half_turn()]

    def board_plan(self) -> kit.BoardPlan:
        marks, cells = kit.colours("black", "red"), self.tables().cells
        places = [kit.Place(self.cell_name(c), BOARD + c, marks, self._gap(c)) for c in cells]
        return replace(super().board_plan(), places=places, rows=())

    def showing(self, chain: list[int]) -> list[kit.Disc]:
        points = (self.lattice.point(*self.on_lattice(cell)) for cell in chain if self.dots()[cell])
        return [kit.Disc(point, 0.34, ink="green", weight=2.5) for point in points]

    def draw(self, state: kit.Ints) -> kit.Picture:
        lattice = self.lattice
        picture = kit.Picture([*lattice.labels()], caption=self.caption(state))
        for cell in np.flatnonzero(self.dots() == kit.EMPTY).tolist():
            around, stone = self._around(cell), state[BOARD + cell]
            picture.add(self._gap(cell))
            if stone != kit.EMPTY:
                ends = [lattice.point(*dot) for dot in around if dot_at(*dot) == stone]
                picture.add(kit.Stroke(ends, ink=INKS[stone], weight=3))
        for point in range(lattice.cells):
            if ink := INKS.get(dot_at(*lattice.coordinates(point))):
                picture.add(kit.Disc(lattice.centre(point), 0.18, ink=ink, fill=ink))
        return picture

    def _around(self, cell: int) -> list[tuple[int, int]]:
        col, row = self.on_lattice(cell)
        return [(col + dc, row + dr) for dc, dr in kit.ORTHOGONAL]

    def _gap(self, cell: int) -> kit.Patch:
        """It stops short of the dots, so that a click on one draws no line."""
        centre = self.lattice.point(*self.on_lattice(cell))
        return kit.Patch(kit.box(centre), ink=None, target=self.cell_name(cell))
