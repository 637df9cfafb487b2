"""Positions for later games to branch off."""

from collections import deque

import numpy as np

from pencilzero.envs.core.layout import Ints

_CAPACITY = 16_384


class Archive:
    """The latest distinct positions.

    Good play keeps to a few lines. If positions were drawn as often as they occur, those lines
    would crowd out the rest of a small game.
    """

    def __init__(self, capacity: int = _CAPACITY) -> None:
        self._capacity = capacity
        self._oldest_first: deque[bytes] = deque()
        self._held: set[bytes] = set()
        self._newest: list[bytes] = []

    def __len__(self) -> int:
        return len(self._held)

    def add(self, game: Ints) -> None:
        """Take the states of one game."""
        self._newest = [state for state in map(np.ndarray.tobytes, game) if state not in self._held]
        self._held.update(self._newest)
        self._oldest_first.extend(self._newest)
        while len(self._oldest_first) > self._capacity:
            self._held.discard(self._oldest_first.popleft())

    def draw(self, rng: np.random.Generator) -> Ints:
        """Draw a position that was new in the last game or, if none was, any."""
        states = self._newest or self._oldest_first
        return np.frombuffer(states[rng.integers(len(states))], np.int16).copy()
