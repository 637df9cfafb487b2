"""Sierpinski."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.majority._majority import HOLDERS, MajorityGame

DEPTH = 3
CORNERS = np.array([(0.0, -1.0), (-math.sqrt(3) / 2, 0.5), (math.sqrt(3) / 2, 0.5)])
"""Top, left and right, from a triangle's centre."""
PATHS = [
    path for depth in range(DEPTH, -1, -1) for path in itertools.product(range(3), repeat=depth)
]
"""Each node as the corners that lead to it: the cells first, and the whole board last."""
CELLS = PATHS[: 3**DEPTH]


def radius(depth: int) -> float:
    return 0.85 * 2 ** (DEPTH - depth)


def centre(path: Sequence[int]) -> kit.Point:
    x, y = sum((radius(n) * CORNERS[corner] for n, corner in enumerate(path, 1)), np.zeros(2))
    return x, y


class Sierpinski(MajorityGame, name="sierpinski"):
    """Hold two of the three large triangles.

    Each large triangle has three small ones, and each small one has three cells. Two stones hold a
    small triangle, and two small triangles hold a large one. Place one stone at a time on an empty
    cell, in the order Black, White, White, Black, White, Black, Black, White, and then again from
    the start.
    """

    group_names = "large triangles"
    notation = (
        "A move names a large triangle, a small one in it and a cell in that, from `111` to `333`: "
        "1 is the top, 2 the left and 3 the right."
    )

    def actions(self) -> list[str]:
        return ["".join(str(corner + 1) for corner in path) for path in CELLS]

    def groups(self) -> list[list[int]]:
        return [[PATHS.index((*path, n)) for n in range(3)] for path in PATHS[len(CELLS) :]]

    def centre_of(self, cell: int) -> kit.Point:
        return centre(CELLS[cell])

    def symmetries(self) -> list[kit.Symmetry]:
        _, *shuffles = itertools.permutations(range(3))
        return [
            self.symmetry([CELLS.index(tuple(shuffle[n] for n in path)) for path in CELLS])
            for shuffle in shuffles
        ]

    def draw(self, state: kit.Ints) -> kit.Picture:
        holders, picture = state[HOLDERS:].tolist(), kit.Picture(caption=self.caption(state))
        for path, name, holder in zip(CELLS, self.actions(), holders):
            corners = [(x, y) for x, y in centre(path) + radius(DEPTH) * CORNERS]
            picture.add(kit.Patch(corners, target=name))
            if not holder:
                picture.add(kit.Label(centre(path), name, 0.26, ink="faint"))
        for path, holder in zip(PATHS, holders):
            if ink := kit.STONES[holder].ink:  # a group's holder is shown by a triangle in its hole
                if len(path) == DEPTH:
                    picture.add(kit.Disc(centre(path), 0.34, fill=ink))
                else:
                    corners = [(x, y) for x, y in centre(path) - radius(len(path)) / 6 * CORNERS]
                    picture.add(kit.Patch(corners, fill=ink))
        return picture

    def text(self, state: kit.Ints) -> str:
        lines: dict[int, str] = {}
        for path, name, holder in zip(CELLS, self.actions(), state[HOLDERS:]):
            row = sum((corner > 0) << (DEPTH - n) for n, corner in enumerate(path, 1))
            col = sum((corner == 2) << (DEPTH - n) for n, corner in enumerate(path, 1))
            indent = 3 * (2**DEPTH - 1 - row + 2 * col)
            lines[row] = lines.get(row, "").ljust(indent) + (name, " X ", " O ")[holder]
        return "\n".join([*(lines[row] for row in sorted(lines)), "X is Black, and O is White."])
