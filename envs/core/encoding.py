"""How a game looks to a network: its planes, and where on them each action belongs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pencilzero.envs.core.layout import Table


@dataclass(frozen=True, eq=False)
class Reflection:
    """A reflection of the board for one seat, so that the network learns each pattern once.

    Attributes:
        plane: Where the constant plane of this name is on, the network works on the reflected grid.
        how: "transpose", "mirror" or "flip", as in the methods of `Grid`.
        actions: Each action's image. Those past the end of the table stay as they are.
    """

    plane: str
    how: Literal["transpose", "mirror", "flip"]
    actions: Table


@dataclass(frozen=True, eq=False)
class Encoding:
    """The description of an observation: float32 [planes, *places], seen by the seat to move.

    The network follows from this description: messages along links where there are any,
    convolutions where the places form a grid, and dense layers otherwise.

    Attributes:
        planes: A name for each plane.
        places: (rows, columns), with the first row at the bottom, or (count,).
        spots: For each action, a list of its spots. The network scores moves on a policy map, which
            has one or more layers with a number for each place. A spot is a (layer, place) pair of
            that map, and an action's logit is the sum over its spots. An action with none, such as
            `swap`, is scored from the whole position. Grids and graphs need spots; without them,
            dense layers score every action directly.
        focus: The name of a plane that marks where the next move happens, if that is a few places
            that vary. The policy map is multiplied by it, and the value attends to those places.
        links: [kinds, places, places] of 0 and 1: links that the rules fix, such as Sudoku's rows.
        link_kinds: For links that vary: the last `link_kinds` x places planes are adjacency
            matrices.
        reflection: A `Reflection`, for seats that play in different directions.
        symbols: The names of the two planes of 0 and 1 that say most about a cell. A table network
            looks up the patterns that they form. By default they are the first two.
    """

    planes: Sequence[str]
    places: tuple[int, ...]
    spots: Sequence[Sequence[tuple[int, int]]] | None = None
    focus: str | None = None
    links: Table | None = None
    link_kinds: int = 0
    reflection: Reflection | None = None
    symbols: tuple[str, str] | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of an observation."""
        return len(self.planes), *self.places

    @property
    def place_count(self) -> int:
        """The number of entries in one plane."""
        return math.prod(self.places)

    @property
    def topology(self) -> Literal["grid", "graph", "flat"]:
        """How a network may relate the places: as cells, along links, or not at all."""
        if self.spots is None:
            return "flat"
        has_links = self.links is not None or self.link_kinds > 0
        return "graph" if has_links or len(self.places) == 1 else "grid"


def one_per_place(
    places: int | Sequence[int] | Table, layers: int = 1
) -> list[list[tuple[int, int]]]:
    """Return the spots for actions that are numbered place by place, one layer after another.

    `places` is their number, or a list of those that have an action.
    """
    chosen = np.arange(places) if isinstance(places, int) else places
    return [[(layer, int(place))] for layer in range(layers) for place in chosen]
