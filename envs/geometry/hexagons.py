"""Boards of hexagonal cells. Each is a part of a square grid that is drawn as a rhombus."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Self

import numpy as np

from pencilzero.envs.core.layout import Ints, Table
from pencilzero.envs.core.picture import Ink, Label, Point, Stroke
from pencilzero.envs.geometry.grid import OFF_BOARD, Grid, Step

HEX_STEPS: tuple[Step, ...] = (1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)
"""Anticlockwise from east."""
FIRST_ROW, LAST_COLUMN, LAST_DIAGONAL, LAST_ROW, FIRST_COLUMN, FIRST_DIAGONAL = FACINGS = range(6)
"""The ways that a side of the board can face, anticlockwise from south."""
_RADIUS = 1 / math.sqrt(3)


@dataclass(frozen=True)
class HexGrid(Grid):
    """A rhombus of hexagons. A subclass leaves cells out; the rest keep their numbers and names."""

    def includes(self, col: int, row: int) -> bool:
        """Return whether the board has a cell at this column and row of the rhombus."""
        return True

    def cell(self, col: int, row: int) -> int:
        return super().cell(col, row) if self.includes(col, row) else OFF_BOARD

    def members(self) -> list[int]:
        return [cell for cell in range(self.cells) if self.includes(*self.coordinates(cell))]

    def rim(self, facing: int) -> list[int]:
        """Return the cells along one side of the board, anticlockwise."""
        furthest = max(self._reach(cell, facing) for cell in self.members())
        cells = [cell for cell in self.members() if self._reach(cell, facing) == furthest]
        return sorted(cells, key=lambda cell: self._reach(cell, facing + 1))

    def symmetries(self) -> list[Table]:
        """The turns and reflections that map the board onto itself, without the identity."""
        members = self.members()
        col, row = np.array([self.coordinates(cell) for cell in members]).T
        images: list[Table] = []
        for sign in 1, -1:
            for cols, rows in itertools.permutations(sign * np.array([col, row, -col - row]), 2):
                moved = list(map(self.cell, cols - cols.min(), rows - rows.min()))
                if sorted(moved) == members != moved:
                    images.append(np.arange(self.cells))
                    images[-1][members] = moved
        return images

    def point(self, col: float, row: float) -> Point:
        return col + row / 2, (self.rows - 1 - row) * 1.5 * _RADIUS

    def outline(self, cell: int) -> list[Point]:
        """Corners `d` and `d + 1` bound the side that faces `HEX_STEPS[d]`."""
        x, y = self.centre(cell)
        angles = (math.radians(60 * corner - 30) for corner in range(6))
        return [(x + _RADIUS * math.cos(a), y - _RADIUS * math.sin(a)) for a in angles]

    def labels(self, gap: float = 1.15) -> list[Label]:
        """Each column's letter below its lowest cell, and each row's number to its right."""
        places = [self.coordinates(cell) for cell in self.members()]
        lowest = dict(reversed(places))
        last = {row: col for col, row in places}
        letters = [(self.point(c, r - gap), ascii_lowercase[c]) for c, r in lowest.items()]
        numbers = [(self.point(c + gap, r), str(r + 1)) for r, c in last.items()]
        return [Label(at, text, 0.32, ink="faint") for at, text in letters + numbers]

    def borders(self, inks: Mapping[int, Ink]) -> list[Stroke]:
        """Return a band of colour along each of these sides, given by the way that it faces."""
        bands = []
        for facing, ink in inks.items():
            corners = [(facing + turn) % 6 for turn in (4, 5)]
            outlines = [self.outline(cell) for cell in self.rim(facing)]
            zigzag = np.array(
                [outline[corner] for outline in outlines for corner in corners]
                + [outlines[-1][facing]]
            )
            zigzag[[0, -1]] = (zigzag[[0, -1]] + zigzag[[1, -2]]) / 2  # corners are shared
            angle = math.radians(60 * facing)
            points = [(x + 0.13 * math.sin(angle), y + 0.13 * math.cos(angle)) for x, y in zigzag]
            bands += [Stroke(points, weight=4.5), Stroke(points, ink=ink, weight=3)]
        return bands

    def text(self, board: Ints, marks: Sequence[str] = ".XO") -> str:
        """Return the board in characters, with the labels where the picture has them."""
        written = {label.centre: label.text for label in self.labels(gap=1)}
        written |= {self.centre(cell): marks[board[cell]] for cell in self.members()}
        left = min(x for x, _ in written)
        lines: dict[float, str] = {}
        for (x, y), text in sorted(written.items()):
            lines[y] = lines.get(y, "").ljust(round(4 * (x - left))) + text
        return "\n".join(lines[y] for y in sorted(lines))

    def _reach(self, cell: int, facing: int) -> int:
        col, row = self.coordinates(cell)
        return (-row, col, col + row, row, -col, -col - row)[facing % 6]


class Triangle(HexGrid):
    """A triangle of hexagons: the lower left half of the rhombus."""

    def includes(self, col: int, row: int) -> bool:
        return col + row < self.rows


class Hexagon(HexGrid):
    """A hexagon of hexagons. `Hexagon.of_side(n)` makes one with n cells along each side."""

    @classmethod
    def of_side(cls, side: int) -> Self:
        return cls(2 * side - 1, 2 * side - 1)

    def includes(self, col: int, row: int) -> bool:
        return abs(col + row - (self.rows - 1)) <= self.rows // 2
