"""Pairs of neighbouring cells: a line between two dots, a domino, a kick."""

from collections.abc import Sequence

import numpy as np

from pencilzero.envs.core.layout import Table
from pencilzero.envs.core.picture import Point, box
from pencilzero.envs.geometry.grid import OFF_BOARD, Grid, Step

ACROSS, UP = range(2)
"""The directions of the default steps."""


class Segments:
    """Every pair of cells that are one of `steps` apart, numbered one direction after another."""

    def __init__(self, grid: Grid, steps: Sequence[Step] = ((1, 0), (0, 1))) -> None:
        ahead = grid.neighbours(steps).T
        self.grid = grid
        self.direction, self.first = np.nonzero(ahead != OFF_BOARD)
        self.second = ahead[self.direction, self.first]
        self.ends = list(zip(self.first.tolist(), self.second.tolist()))
        self._numbers = {frozenset(pair): number for number, pair in enumerate(self.ends)}

    def __len__(self) -> int:
        return len(self.ends)

    def between(self, first: int, second: int) -> int:
        """Return the number of the segment that joins two cells."""
        return self._numbers[frozenset((first, second))]

    def names(self) -> list[str]:
        return [f"{self.grid.name(first)}-{self.grid.name(second)}" for first, second in self.ends]

    def spots(self) -> list[list[tuple[int, int]]]:
        """Return spots with a layer for each direction, read at each segment's first cell."""
        return [[spot] for spot in zip(self.direction.tolist(), self.first.tolist())]

    def images(self, cells: Table) -> Table:
        """Return where each segment goes when each cell goes to `cells[cell]`."""
        return np.array([self.between(cells[first], cells[second]) for first, second in self.ends])

    def points(self, segment: int) -> list[Point]:
        return [self.grid.centre(cell) for cell in self.ends[segment]]

    def middle(self, segment: int) -> Point:
        (x0, y0), (x1, y1) = self.points(segment)
        return (x0 + x1) / 2, (y0 + y1) / 2

    def diamond(self, segment: int) -> list[Point]:
        """The part of the sheet that is nearer to this segment than to any other across or up."""
        x, y = self.middle(segment)
        return [(x - 0.5, y), (x, y - 0.5), (x + 0.5, y), (x, y + 0.5)]

    def band(self, segment: int) -> list[Point]:
        """A strip along the middle of a segment across or up, which stays clear of its ends."""
        size = (0.6, 0.4) if self.direction[segment] == ACROSS else (0.4, 0.6)
        return box(self.middle(segment), *size)
