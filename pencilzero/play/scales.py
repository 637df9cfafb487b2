"""Expected returns in a player's terms: as a chance of winning, or as a margin in points."""

from typing import NamedTuple

from pencilzero.envs.core.game import Game
from pencilzero.solvers.solve import is_puzzle


def chance(expected_return: float, game: Game, is_proved: bool = False) -> float:
    """Scale a return from 0 for the worst result to 1 for the best. A sure dead end is 0."""
    if is_proved and is_puzzle(game):
        return float(expected_return == 1)
    lowest = -1 if game.is_graded else -1 / max(game.seats - 1, 1)
    return min(1.0, max(0.0, (float(expected_return) - lowest) / (1 - lowest)))


class Scale(NamedTuple):
    """What players are shown in place of a `chance`. `scales.js` writes the same in the page."""

    name: str
    """It is "chance", or with graded returns "margin" if they count points, and else "return"."""
    low: float
    high: float

    @classmethod
    def of(cls, game: Game) -> "Scale":
        if full := game.rules.full_margin():
            return cls("margin", -full, full)
        return cls("return", -1, 1) if game.is_graded else cls("chance", 0, 1)

    def value(self, share: float) -> float:
        """Return a `chance` on this scale."""
        return self.low + share * (self.high - self.low)

    def figure(self, value: float) -> str:
        """Write a value that is on this scale."""
        decimals = 1 if self.name == "margin" else 2
        signed = f"{round(value, decimals) + 0.0:+.{decimals}f}"
        return f"{value:.0%}" if self.name == "chance" else signed

    def text(self, share: float) -> str:
        """Write a `chance` on this scale."""
        return self.figure(self.value(share))

    def amount(self, change: float) -> str:
        """Write the size of a change in `chance`, with its unit."""
        size = abs(change) * (self.high - self.low)
        if self.name == "return":
            return f"{size:.2f} of return"
        points = f"{100 * size:.0f}" if self.name == "chance" else f"{size:.1f}"
        return f"{points} point{'s' * (points != '1')} of {self.name}"
