"""Col with its map in the position: the colours, the number of borders, and then their pairs."""

import math
from typing import Any, NamedTuple

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.envs import kit
from pencilzero.envs.core.instances import AnyInstance
from pencilzero.envs.graphs import col
from pencilzero.envs.graphs._maps.drawing import draw_map
from pencilzero.envs.graphs._maps.notation import Map
from pencilzero.envs.graphs.col import FILLS, REGIONS, Col

ABSENT = len(FILLS)
"""A region that a smaller map lacks. To the network, it is like one that nobody can colour."""
_USUAL_REGIONS = 24
_BORDERS_A_REGION = 3
"""No flat map has more."""
_FEWEST_BORDERS_KEPT = 0.55
"""Of a triangulation's. Real maps have most of them, and drawn ones fewer."""


class Tables(NamedTuple):
    regions: int
    misere: int


@kit.compiled
def fixed(state: kit.Ints, t: Tables) -> tuple[kit.Ints, col.Tables]:
    """The position and the tables, as the game on one map has them."""
    end = REGIONS + t.regions
    borders = state[end + 1 : end + 1 + 2 * state[end]].reshape((-1, 2))
    return state[:end], col.Tables(borders, t.misere)


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    position, tables = fixed(state, t)
    col.legal(position, tables, mask)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    position, tables = fixed(state, t)
    col.encode(position, tables, planes)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    position, tables = fixed(state, t)
    return col.heuristic(position, tables, seat)


class AnyMap(AnyInstance, Col):
    hooks = kit.Hooks(legal, col.apply, encode, heuristic)
    notation = "A move is a region's number."

    @cached_property
    def room(self) -> int:
        for_borders = math.ceil(len(self.layout.borders) / _BORDERS_A_REGION)
        return max(_USUAL_REGIONS, len(self.layout.names), for_borders)

    def reach(self) -> str:
        return f"maps of up to {self.room} regions and {_BORDERS_A_REGION * self.room} borders"

    def holds(self, rules: Any) -> bool:
        return AnyMap(map=rules.map).room <= self.room

    def embed(self, rules: Any, state: kit.Ints) -> kit.Ints:
        if isinstance(rules, AnyMap):
            return self._state(state[: REGIONS + rules.room], rules._borders(state))
        return self._state(state, np.array(rules.layout.borders))

    def generate(self, rng: np.random.Generator, difficulty: float) -> kit.Ints:
        """Each region is the land nearest to a random point, and some borders become lakes."""
        from scipy.spatial import Delaunay

        regions = int(rng.integers(self.room // 3, self.room + 1))
        corners = Delaunay(rng.random((regions, 2))).simplices
        sides = np.sort(corners[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
        codes = np.unique(sides[:, 0] * regions + sides[:, 1])
        kept = codes[rng.random(len(codes)) < rng.uniform(_FEWEST_BORDERS_KEPT, 1.05)]
        return self._state(kit.blank(REGIONS + regions), np.stack(np.divmod(kept, regions), axis=1))

    def tables(self) -> Any:
        return Tables(self.room, self.misere)

    def setup(self) -> kit.Ints:
        return self._state(super().setup(), np.array(self.layout.borders))

    def actions(self) -> list[str]:
        return [str(region + 1) for region in range(self.room)]

    def theory(self) -> None:
        """Return no theory, since the parts are those of one map."""

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        return "that region is missing, coloured, or beside one of your colour"

    def draw(self, state: kit.Ints) -> kit.Picture:
        fills = [FILLS[c] for c in state[REGIONS : REGIONS + self.room] if c != ABSENT]
        borders = tuple((a, b) for a, b in self._borders(state).tolist())
        return draw_map(Map(tuple(self.actions()[: len(fills)]), borders), False, fills)

    def text(self, state: kit.Ints) -> Any:
        return None

    def _borders(self, state: kit.Ints) -> kit.Table:
        count, *ends = state[REGIONS + self.room :]
        return np.reshape(ends[: 2 * count], (-1, 2))

    def _state(self, position: kit.Ints, borders: kit.Table) -> kit.Ints:
        end = REGIONS + self.room
        state = kit.blank(end + 1 + 2 * _BORDERS_A_REGION * self.room)
        state[:end], state[end] = ABSENT, len(borders)
        state[: len(position)], state[end + 1 : end + 1 + borders.size] = position, borders.ravel()
        return state
