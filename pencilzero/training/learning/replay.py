"""The replay buffer."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel
from pencilzero.envs.core.game import Game
from pencilzero.training.plan import Window
from pencilzero.training.targets import Examples, Positions, examples_of


class Contents(NamedTuple):
    """What a buffer holds, oldest first, and its counts of positions added and drawn."""

    positions: Positions
    total: int
    drawn: int


_EVERYTHING = Window(share=1.0, least=0)


class ReplayBuffer:
    """A ring of the latest positions. Threads may share it."""

    def __init__(
        self, game: Game, capacity: int, window: Window = _EVERYTHING, keeps_finals: bool = False
    ) -> None:
        self.game, self._capacity, self._window = game, capacity, window
        self._ring = Positions.blank(game, capacity, with_final=keeps_finals)
        self.keeps_finals = keeps_finals
        self._lock = threading.Lock()
        self._symmetries = len(game.symmetries.actions)
        self._held = 0
        self.total = 0
        """How many positions were ever added."""
        self.drawn = 0
        """How many were ever drawn to learn from."""

    def __len__(self) -> int:
        """Count the positions that are drawn from. The window grows, but forgets early play."""
        return min(self._held, max(self._window.least, int(self._window.share * self.total)))

    def add(self, positions: Positions) -> None:
        count = len(positions.states)
        kept = min(count, self._capacity)
        latest = Positions._make(column[count - kept :] for column in positions)
        with self._lock:
            self.total += count
            self._held = min(self._held + count, self._capacity)
            self._ring.put(self._rows(np.arange(kept, 0, -1)), latest)

    def sample(self, count: int, rng: np.random.Generator) -> Examples:
        """Encode random positions, each under a random symmetry."""
        with self._lock:  # An actor must not overwrite a row while it is copied.
            window = self.total, len(self), self._capacity
            rows, symmetries = _draw(*window, self._symmetries, rng.random((2, count)))
            positions = self._ring.take(rows)
        return examples_of(self.game, positions, symmetries)

    def backlog(self, replays: float) -> float:
        """Count the draws still owed, for each position to be drawn so often on average."""
        return replays * self.total - self.drawn

    def contents(self) -> Contents:
        """Copy the positions that can be drawn."""
        with self._lock:
            positions = self._ring.take(self._rows(np.arange(len(self), 0, -1)))
            return Contents(positions, self.total, self.drawn)

    def restore(self, contents: Contents) -> None:
        self.total, self.drawn = contents.total - len(contents.positions.states), contents.drawn
        self.add(contents.positions)

    def _rows(self, ages: NDArray[np.int64]) -> NDArray[np.int64]:
        return (self.total - ages) % self._capacity


@kernel
def _draw(
    total: int, window: int, capacity: int, symmetries: int, uniform: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Turn two rows of uniform numbers into rows of the ring's window, and their symmetries."""
    drawn = np.empty(uniform.shape, np.int64)
    for index in range(uniform.shape[1]):
        drawn[0, index] = (total - 1 - int(uniform[0, index] * window)) % capacity
        drawn[1, index] = int(uniform[1, index] * symmetries)
    return drawn[0], drawn[1]
