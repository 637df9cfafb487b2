"""Symmetries, as tables that map states and actions to their images."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pencilzero.base.compiler import compiled
from pencilzero.envs.core.layout import Ints, Table


@dataclass(frozen=True, eq=False)
class Symmetry:
    """A way to move a position's contents that changes neither the rules nor the returns.

    In each of its tables, index i goes to table[i].

    Attributes:
        actions: Each action's image. Those past the end of the table, such as `swap`, stay.
        sections: The parts of the state whose entries move, by their first index: `{BOARD: cells}`.
        pointers: The fields that hold an index, or -1 for none: `{BALL: cells}`.
    """

    actions: Table
    sections: Mapping[int, Table]
    pointers: Mapping[int, Table] = field(default_factory=dict)


class SymmetryTables(NamedTuple):
    """All of a game's symmetries, as compiled code takes them. The first is the identity."""

    actions: Table  # [symmetries, actions]: each action's image
    entries: Table  # [symmetries, state size]: where each entry goes
    pointers: Table  # the fields that hold an index
    targets: Table  # [symmetries, pointers, values]: each value's image


def stack_symmetries(symmetries: Sequence[Symmetry], size: int, actions: int) -> SymmetryTables:
    """Return the tables of these symmetries, for states of this size and so many actions."""
    pointers = sorted({pointer for symmetry in symmetries for pointer in symmetry.pointers})
    values = max((len(t) for symmetry in symmetries for t in symmetry.pointers.values()), default=0)

    def identities(*shape: int) -> Table:
        rows = np.arange(shape[-1], dtype=np.int32)
        return np.broadcast_to(rows, (len(symmetries) + 1, *shape)).copy()

    tables = SymmetryTables(
        identities(actions),
        identities(size),
        np.array(pointers, np.int32),
        identities(len(pointers), values),
    )
    for row, symmetry in enumerate(symmetries, 1):
        tables.actions[row, : len(symmetry.actions)] = symmetry.actions
        for first, images in symmetry.sections.items():
            tables.entries[row, first : first + len(images)] = first + np.asarray(images)
        for pointer, images in symmetry.pointers.items():
            tables.targets[row, pointers.index(pointer), : len(images)] = images
    return tables


@compiled
def transform(tables: SymmetryTables, symmetry: int, state: Ints, image: Ints) -> None:
    """Write the image of `state` under one of the symmetries."""
    for index in range(len(state)):
        image[tables.entries[symmetry, index]] = state[index]
    for row, pointer in enumerate(tables.pointers):
        if state[pointer] >= 0:
            image[tables.entries[symmetry, pointer]] = tables.targets[symmetry, row, state[pointer]]
