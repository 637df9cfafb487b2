"""A player's clock in GTP: some main time, then periods of so many moves (Canadian byo-yomi)."""

import math
from dataclasses import dataclass

_FEWEST_MOVES_TO_COME = 8
_PART_USED = 0.9  # The rest pays for the pipe, and for a search that ends late.
_LEAST_SECONDS = 0.001


@dataclass
class GtpClock:
    """The time that one player has left. By default there is no limit."""

    left: float = math.inf
    """The seconds of main time, or of the period under way."""
    moves: int = 0
    """The moves that are still due in this period, and 0 in main time."""
    period_seconds: float = 0.0
    period_moves: int = 0

    @classmethod
    def set_to(cls, main: float, period_seconds: float, period_moves: int) -> "GtpClock":
        """As `time_settings` gives it: a period of no moves, or no time at all, means no limit."""
        if (period_seconds and not period_moves) or not (main or period_seconds):
            return cls()
        return cls(main, 0, period_seconds, period_moves if period_seconds else 0)

    def allowance(self, empty_points: int) -> float | None:
        """The seconds for the next move, if there is a limit."""
        if self.left == math.inf:
            return None
        if self.moves:
            seconds = self.left / self.moves
        else:
            # Few games fill the board, so each side is expected to take a third of what is empty.
            seconds = self.left / max(empty_points / 3, _FEWEST_MOVES_TO_COME)
            seconds += self.period_seconds / self.period_moves if self.period_moves else 0
        return max(_PART_USED * seconds, _LEAST_SECONDS)

    def spend(self, seconds: float) -> None:
        """Count a move, for a controller that does not send `time_left`."""
        self.left -= seconds
        if self.period_moves and not self.moves and self.left <= 0:
            self.left, self.moves = self.left + self.period_seconds, self.period_moves
        if self.moves:
            self.moves -= 1
            if not self.moves:
                self.left, self.moves = self.period_seconds, self.period_moves
