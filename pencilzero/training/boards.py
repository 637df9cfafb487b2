"""The boards that a run plays at one time, each with a buffer of its own."""

import itertools
import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.envs import registry, sizes
from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import Size
from pencilzero.training.learning.replay import Contents, ReplayBuffer

MOST_SIZES = 16
MAIN_BUFFER = "buffer"
"""The name of the first board's buffer in a run's state, and how those of the others begin."""


class Board(NamedTuple):
    size: Size
    buffer: ReplayBuffer


class Boards:
    """The boards in play. Actors take one for each version of the weights, and learning mixes."""

    def __init__(self, boards: Sequence[Board]) -> None:
        self.all, self._turns = boards, itertools.cycle(boards)
        self.main = boards[0].buffer
        """The buffer of the board that the run is rated on, or is growing through."""
        self._claiming = threading.Lock()
        self._by_name = {MAIN_BUFFER: self.main} | {
            f"{MAIN_BUFFER} at {sizes.in_words(dict(sorted(size.items())))}": buffer
            for size, buffer in boards[1:]
        }

    def __len__(self) -> int:
        return sum(len(board.buffer) for board in self.all)

    def contents(self) -> dict[str, Contents]:
        return {name: buffer.contents() for name, buffer in self._by_name.items()}

    def restore(self, saved: Mapping[str, Contents], replays: float) -> None:
        """Refill the buffers of those boards that `contents` saved and that are still in play.

        A position owes no more than `replays` draws from now on, whatever an earlier start missed.
        """
        for name in saved.keys() & self._by_name.keys():
            positions, total, drawn = saved[name]
            forgiven = int(replays * (total - len(positions.states)))
            self._by_name[name].restore(Contents(positions, total, max(drawn, forgiven)))

    def next_to_play(self) -> Board:
        return next(self._turns)

    def buffer_of(self, size: Size) -> ReplayBuffer | None:
        return next((board.buffer for board in self.all if board.size == size), None)

    def backlog(self, replays: float) -> float:
        return sum(board.buffer.backlog(replays) for board in self.all)

    def claim(self, rows: int, replays: float, rng: np.random.Generator) -> ReplayBuffer | None:
        """Count so many draws against a buffer, and return it; or None while fewer are owed.

        A buffer's chance is its share of the positions.
        """
        with self._claiming:
            ready = [board.buffer for board in self.all if board.buffer.total >= rows]
            if not ready or self.backlog(replays) < rows:
                return None
            chosen = ready[0]
            if ready[1:]:
                totals = np.cumsum([buffer.total for buffer in ready])
                chosen = ready[np.searchsorted(totals, rng.random() * totals[-1])]
            chosen.drawn += rows
            return chosen


def varied_sizes(game: Game, vary: Mapping[str, Any]) -> list[Size]:
    """List every combination of `vary`, with the run's own board first, as an empty size."""
    if not vary:
        return [{}]
    sides = sizes.sides_of(game) if game.encoding.topology == "grid" else {}
    for name in vary.keys() - sides.keys():
        known = f"it has {' and '.join(sides)}" if sides else f"{game.name} has none"
        raise UserError(f"vary.{name} must be an option that sets the size of a grid; {known}")
    found: list[Size] = [{}]
    for values in itertools.product(*map(listed, vary.values())):
        given = dict(zip(vary, values))
        rules = registry.configure(game.name, game.options | given)
        size = {name: getattr(rules, name) for name in given if getattr(rules, name) != sides[name]}
        if not sizes.places_at(game, size):
            raise UserError(f"one network cannot play both {game} and {sizes.in_words(given)}")
        found += [size] * (size not in found)
        if len(found) > MOST_SIZES:
            raise UserError(f"vary may give at most {MOST_SIZES} sizes")
    return found


def listed(values: object) -> list[object]:
    if values == []:
        raise UserError('vary needs at least one value, as in "vary.size=[7,9]"')
    return values if isinstance(values, list) else [values]
