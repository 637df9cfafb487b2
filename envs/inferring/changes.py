"""Find what each move changes on the board, although the next seat may see it differently."""

from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.envs.inferring.survey import Survey

Bools = NDArray[np.bool_]
Numbers = NDArray[np.int64]
_COMPARED: Final = 400


class Changes(NamedTuple):
    """The marks that each move of a survey puts on and takes off, as its own mover sees them."""

    movers: Numbers  # [moves]
    actions: Numbers  # [moves]
    gained: Bools  # [moves, marks, cells]
    lost: Bools  # [moves, marks, cells]
    renamed: Numbers  # [marks]: which of the next seat's marks each of seat 0's becomes
    is_turned: bool
    """Whether the next seat sees the board reflected or rotated."""


def turnings(rows: int, cols: int) -> dict[str, Numbers]:
    """Return the reflections and rotations of a grid, as the cell that each cell shows."""
    cells = np.arange(rows * cols).reshape(rows, cols)
    found = {"none": cells, "flip": cells[::-1], "mirror": cells[:, ::-1]}
    found["half turn"] = cells[::-1, ::-1]
    if rows == cols:
        found |= {"transpose": cells.T, "other diagonal": cells.T[::-1, ::-1]}
        found |= {"left turn": cells.T[::-1], "right turn": cells.T[:, ::-1]}
    return {name: table.ravel() for name, table in found.items()}


def changes_in(survey: Survey, marks: Bools, turns: dict[str, Numbers]) -> Changes:
    """Compare the [positions, marks, cells] on the two sides of each move."""
    before, after = marks[survey.before], marks[survey.after]
    movers, following = survey.movers[survey.before], survey.movers[survey.after]
    views = []
    for mover, next_mover in sorted(set(zip(movers.tolist(), following.tolist()))):
        if mover != next_mover:
            moves = np.flatnonzero((movers == mover) & (following == next_mover))
            some = moves[:: len(moves) // _COMPARED + 1]
            renamed, turn = _likeliest_view(before[some], after[some], turns)
            after[moves] = after[moves][:, renamed][:, :, turns[turn]]
            views.append((renamed, turn != "none"))
    first_view = views[0] if views else (np.arange(marks.shape[1]), False)
    return Changes(movers, survey.actions, after & ~before, before & ~after, *first_view)


def _likeliest_view(before: Bools, after: Bools, turns: dict[str, Numbers]) -> tuple[Numbers, str]:
    """Return the order of marks and the turn of the board with which moves change the least."""
    found = []
    for rank, (name, cells) in enumerate(turns.items()):
        old, new = (
            x.transpose(1, 0, 2).reshape(x.shape[1], len(x) * len(cells)).astype(np.float64)
            for x in (before, after[:, :, cells])
        )
        differences = old.sum(axis=1)[:, None] + new.sum(axis=1) - 2 * old @ new.T
        renamed = _cheapest_pairs(differences)
        found.append((differences[np.arange(len(renamed)), renamed].sum(), rank, renamed, name))
    return min(found)[2:]


def _cheapest_pairs(costs: NDArray[np.float64]) -> Numbers:
    """Give each row a column of its own, cheapest first. In a tie, it takes the diagonal."""
    columns = np.full(len(costs), -1)
    for index in np.argsort(2 * costs - np.eye(len(costs)), axis=None, kind="stable").tolist():
        row, column = divmod(index, len(costs))
        if columns[row] < 0 and column not in columns:
            columns[row] = column
    return columns
