"""Find a hook that uses OFF_BOARD as an index, which no bounds check sees, since -1 is the last.

The hooks run as plain Python, on arrays that notice such an index. That alone is no fault: the
value may be thrown away, or the array may have a spare entry for it. So the hook runs again with
the index sent to the first cell, and is refused only if its result then changes.
"""

import contextlib
import sys
from typing import Any

import numpy as np

from pencilzero.envs.checking.copies import copy_hooks
from pencilzero.envs.checking.diagnosis import quote
from pencilzero.envs.checking.playouts import Broken, Visit
from pencilzero.envs.checking.references import Place
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import HEADER

_MOST_ACCESSES = 60_000


class _OffBoard(int):
    """OFF_BOARD, or a sum with it, as in `state[BOARD + near]`."""

    def __add__(self, other: Any) -> Any:
        is_whole = isinstance(other, int | np.integer)
        return _OffBoard(int(self) + int(other)) if is_whole else int(self) + other

    __radd__ = __add__


class _Watched(np.ndarray):
    """An array that shows each index to its watch. Its views and copies do too."""

    watch: "_Watch"
    holds_cells = is_state = False

    def __array_finalize__(self, source: Any) -> None:
        self.watch = getattr(source, "watch", None)  # type: ignore[assignment]

    def __getitem__(self, key: Any) -> Any:
        value = super().__getitem__(self.watch.checked(self, key, is_write=False))
        if self.holds_cells and isinstance(value, _Watched):
            value.holds_cells = True
        elif self.holds_cells and value == -1:
            return _OffBoard(-1)
        return value

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(self.watch.checked(self, key, is_write=True), value)


class _Watch:
    """Runs one game's hooks, and notes the lines where OFF_BOARD reaches a real entry."""

    def __init__(self, game: Game, visits: list[Visit]) -> None:
        self.game, self.cells = game, game.encoding.place_count
        self.hooks = copy_hooks(game.rules.hooks, constants={"OFF_BOARD": _OffBoard(-1)})
        self.tables = self._watched_tables(game.rules.tables())
        self.varies = np.ptp([visit.state.array for visit in visits], axis=0) != 0
        self.accesses = 0
        self.places: list[Place] = []
        self.diverted: Place | None = None

    def run(self, role: str, visit: Visit, diverted: Place | None = None) -> list[Any]:
        """Call a hook, and return all that it gives and changes."""
        self.places, self.diverted = [], diverted
        state = self._watched(visit.state.array.copy())
        state.is_state = True
        third = {
            "legal": self._watched(np.zeros(len(self.game.actions), np.int32)),
            "apply": visit.action,
            "encode": self._watched(np.zeros((len(self.game.encoding.planes), self.cells), "f")),
            "heuristic": visit.state.to_move,
        }[role]
        with np.errstate(all="ignore"):
            result = getattr(self.hooks, role)(state, self.tables, third)
        given = np.asarray(third) != 0 if role == "legal" else np.asarray(third)
        return [result, state.tobytes(), given.tobytes()]

    def checked(self, array: _Watched, key: Any, is_write: bool) -> Any:
        self.accesses += 1
        if self.accesses > 2 * _MOST_ACCESSES:  # a diverted index may lead round in circles
            raise TimeoutError
        if type(key) is not tuple:
            return self._index(array, key, 0, is_write)
        return tuple([self._index(array, index, axis, is_write) for axis, index in enumerate(key)])

    def _index(self, array: _Watched, index: Any, axis: int, is_write: bool) -> Any:
        if type(index) is _OffBoard and index >= 0:
            # A field that never changes serves as a spare entry before the board.
            is_real = array.is_state and (self.varies[index] or (is_write and index < HEADER))
        elif type(index) is _OffBoard or (type(index) is _Watched and index.holds_cells):
            is_real = array.shape[axis] == self.cells and (np.asarray(index) == -1).any()
        else:
            return index
        if not is_real:
            return index
        caller = sys._getframe()
        while caller.f_back and caller.f_code.co_filename == __file__:
            caller = caller.f_back
        if (place := (caller.f_code.co_filename, caller.f_lineno)) not in self.places:
            self.places.append(place)
        if place != self.diverted:
            return index
        return int(index) + 1 if type(index) is _OffBoard else np.maximum(np.asarray(index), 0)

    def _watched(self, array: np.ndarray) -> _Watched:
        view = array.view(_Watched)
        view.watch = self
        return view

    def _watched_tables(self, tables: Any) -> Any:
        if isinstance(tables, tuple):
            parts = map(self._watched_tables, tables)
            return getattr(type(tables), "_make", tuple)(parts)
        if not isinstance(tables, np.ndarray):
            return tables
        # In a table of steps or scores, -1 is only a number. A table of cells names most of them.
        view, values = self._watched(tables.copy()), np.unique(tables)
        is_wide = tables.dtype.kind == "i" and len(values) > self.cells // 2 + 1
        view.holds_cells = is_wide and values[0] == -1 and values[-1] < self.cells
        return view


def stays_on_board(game: Game, visits: list[Visit]) -> None:
    """Raise `Broken` if, in these unfinished positions, a result depends on such an index."""
    places = game.encoding.places
    if not visits or len(places) != 2 or min(places) < 2:  # on a ring, -1 may well mean the last
        return
    watch = _Watch(game, visits)
    roles = ["legal", "apply", "encode", *(["heuristic"] if watch.hooks.heuristic else [])]
    for number in np.random.default_rng(0).permutation(len(visits)):
        for role in roles:
            if watch.accesses > _MOST_ACCESSES:
                return
            if place := _place_that_matters(watch, role, visits[number]):
                raise Broken(
                    f"{quote(place)}: an index here is OFF_BOARD, which is -1 and so reaches "
                    f"another entry, {visits[number].with_move}\n"
                    "Remedy: compare the cell with kit.OFF_BOARD first."
                )


def _place_that_matters(watch: _Watch, role: str, visit: Visit) -> Place | None:
    # Python refuses some code that Numba accepts, such as an overflow. That proves no fault.
    with contextlib.suppress(Exception):
        usual = watch.run(role, visit)
        for place in watch.places:
            if watch.run(role, visit, place) != usual:
                return place
    return None
