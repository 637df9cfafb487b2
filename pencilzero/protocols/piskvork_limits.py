"""The limits on time and memory that a Gomocup manager sets, and what they leave for a search."""

import math
from dataclasses import dataclass

from pencilzero.envs.notation.gomocup import UNLIMITED_MILLISECONDS

_MOVES_TO_COME = 20
_PART_USED = 0.9  # The rest pays for a search that ends late.
_SECONDS_FOR_THE_PIPE = 0.01  # GomocupJudge looks for an answer this often.
_LEAST_SECONDS = 0.001
_SPARE_MEGABYTES = 24  # for Python's own objects, and for threads


@dataclass
class Limits:
    """The values of the `INFO` keys of these names, in milliseconds and bytes. None is unsaid."""

    timeout_turn: int | None = None
    timeout_match: int | None = None
    time_left: float | None = None
    max_memory: int | None = None

    def allowance(self, spent: float, most_moves: int) -> float | None:
        """Return the seconds to search, if there is a limit, when `spent` have already passed.

        Enough of the match's time is kept to make `most_moves` more at once, on a full board.
        """
        spare = self._left - spent - most_moves * _SECONDS_FOR_THE_PIPE
        turn = math.inf if self.timeout_turn is None else self.timeout_turn / 1000
        seconds = min(turn - spent, spare / _MOVES_TO_COME)
        if seconds == math.inf:
            return None
        return max(_PART_USED * seconds - _SECONDS_FOR_THE_PIPE, _LEAST_SECONDS)

    def spend(self, seconds: float) -> None:
        """Count a move, for a manager that does not send `time_left` before each."""
        if self._left < math.inf:
            self.time_left = 1000 * (self._left - seconds)

    def megabytes_beside(self, used: float) -> float | None:
        """Return the memory that is left for a search, if there is a limit."""
        return self.max_memory / 2**20 - used - _SPARE_MEGABYTES if self.max_memory else None

    @property
    def _left(self) -> float:
        left = self.timeout_match if self.time_left is None else self.time_left
        if left is None or left >= UNLIMITED_MILLISECONDS or self.timeout_match == 0:
            return math.inf
        return left / 1000
