"""Welter's game."""

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.heaps._coins import STRIP, CoinGame


class Welter(CoinGame, name="welter"):
    """Be the last to move a coin.

    On your turn, move one coin to any empty square on its left. It may pass over other coins.
    """

    may_pass = True
    inventor = "named after C. P. Welter, who analysed it"

    def theory(self) -> kit.Theory:
        return kit.Formula("Welter's function", _welter, _wins_misere)


def _welter(state: kit.Ints) -> int:
    """Return Welter's function of the coins' squares, counted from 0."""
    coins = np.flatnonzero(state[STRIP:])
    first, second = np.triu_indices(len(coins), 1)
    apart = coins[first] ^ coins[second]
    return int(np.bitwise_xor.reduce(np.append(coins, apart ^ (apart - 1))))


def _wins_misere(state: kit.Ints) -> bool:
    """Play is as in the normal game, until n coins hold one square of each pair {i, 2n - 1 - i}."""
    squares = np.flatnonzero(state[STRIP:]).tolist()
    pairs = {min(square, 2 * len(squares) - 1 - square) for square in squares}
    return _welter(state) != (pairs == set(range(len(squares))))
