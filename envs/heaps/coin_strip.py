"""Coin Strip."""

import itertools

from pencilzero.envs import kit
from pencilzero.envs.heaps._coins import CoinGame


class CoinStrip(CoinGame, name="coin_strip"):
    """Be the last to slide a coin.

    On your turn, slide one coin to the left by any distance, neither onto nor past another.
    """

    may_pass = False
    other_names = ("Silver Dollar",)

    def theory(self) -> kit.Theory:
        def heaps(state: kit.Ints) -> list[int]:
            """Every other gap from the right is a heap, since a move that widens one is undone."""
            squares = itertools.pairwise([0, *self.coin_squares(state)])
            return [right - left - 1 for left, right in squares][::-2]

        return kit.like_nim("the nim-sum of alternate gaps", heaps)
