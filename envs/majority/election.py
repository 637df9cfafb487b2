"""Election."""

from dataclasses import replace

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.majority._majority import HOLDERS, MajorityGame

HOLES = (2, 1), (2, 2), (3, 2), (1, 3)


class Ring(kit.Hexagon):
    """The hexagon of side 3, less the four cells that would make some lines longer than three."""

    def includes(self, col: int, row: int) -> bool:
        return super().includes(col, row) and (col, row) not in HOLES


GRID = Ring.of_side(3)
CELLS = GRID.members()
PLACES = [GRID.coordinates(cell) for cell in CELLS]
DIRECTIONS = (1, 0), (-1, 1), (0, -1)
LINES = [
    [place for place, (col, row) in enumerate(PLACES) if col * up - row * right == offset]
    for right, up in DIRECTIONS
    for offset in sorted({col * up - row * right for col, row in PLACES})
]


class Election(MajorityGame, name="election"):
    """Hold two of the board's three directions.

    The 15 cells form five lines of three in each of three directions. Two stones hold a line,
    and three lines hold a direction. Place one stone at a time on an empty cell, in the order
    Black, White, White, Black, White, Black, Black, White, and then again from the start.
    """

    group_names = "directions"
    notation = "A move is a cell, such as `b3`."

    def actions(self) -> list[str]:
        return [GRID.name(cell) for cell in CELLS]

    def groups(self) -> list[list[int]]:
        first_line, first_direction = len(CELLS), len(CELLS) + len(LINES)
        directions = np.arange(first_line, first_direction).reshape(len(DIRECTIONS), -1).tolist()
        return [*LINES, *directions, [first_direction + n for n in range(len(DIRECTIONS))]]

    def centre_of(self, cell: int) -> kit.Point:
        return GRID.centre(CELLS[cell])

    def board_plan(self) -> kit.BoardPlan:
        return replace(super().board_plan(), rows=kit.grid_plan(GRID, HOLDERS).rows)

    def symmetries(self) -> list[kit.Symmetry]:
        images = (image[CELLS] for image in GRID.symmetries())
        return [self.symmetry([CELLS.index(cell) for cell in image]) for image in images]

    def draw(self, state: kit.Ints) -> kit.Picture:
        holders, picture = state[HOLDERS:].tolist(), kit.Picture(caption=self.caption(state))
        for number, line in enumerate(LINES):
            # A small mark beyond the end of each line shows who holds it.
            right, up = DIRECTIONS[number * len(DIRECTIONS) // len(LINES)]
            start, _, (col, row) = sorted(
                (PLACES[place] for place in line), key=lambda at: at[0] * right + at[1] * up
            )
            while kit.Hexagon.of_side(3).cell(col, row) != kit.OFF_BOARD:
                col, row = col + right, row + up
            mark = GRID.point(col - 0.15 * right, row - 0.15 * up)
            picture.add(kit.Stroke([GRID.point(*start), mark], ink="faint"))
            held = kit.STONES[holders[len(CELLS) + number]].ink
            picture.add(
                kit.Disc(mark, 0.12, fill=held or "paper", ink="pencil" if held else "faint")
            )
        for cell, name, holder in zip(CELLS, self.actions(), holders):
            picture.add(kit.Patch(GRID.outline(cell), fill="paper", target=name))
            centre, ink = GRID.centre(cell), kit.STONES[holder].ink
            picture.add(
                kit.Disc(centre, fill=ink) if ink else kit.Label(centre, name, 0.26, ink="faint")
            )
        return picture

    def text(self, state: kit.Ints) -> str:
        board = np.zeros(GRID.cells, np.int16)
        board[CELLS] = state[HOLDERS : HOLDERS + len(CELLS)]
        return f"{GRID.text(board)}\nX is Black, and O is White."
