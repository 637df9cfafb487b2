"""The heap and strip games from any start. Their positions already say all that there is to say."""

from typing import Any

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.core.instances import AnyInstance, padded
from pencilzero.envs.heaps._coins import STRIP, CoinGame
from pencilzero.envs.heaps._loops import COUNTS, LoopGame
from pencilzero.envs.heaps.coin_strip import CoinStrip
from pencilzero.envs.heaps.digital_deletions import DIGITS, ERASED, DigitalDeletions
from pencilzero.envs.heaps.nim import HEAPS, Nim
from pencilzero.envs.heaps.rayles import Rayles
from pencilzero.envs.heaps.rim import Rim
from pencilzero.envs.heaps.welter import Welter


def _some(most: int, rng: np.random.Generator) -> int:
    """From 1 to `most`, and more often many. Play itself leads to the smaller starts."""
    return int(rng.integers(most, size=3).max()) + 1


class AnyNim(AnyInstance, Nim):
    def reach(self) -> str:
        return f"up to {len(self.heaps)} heaps of up to {max(self.heaps)}"

    def holds(self, rules: Any) -> bool:
        return len(rules.heaps) <= len(self.heaps) and max(rules.heaps) <= max(self.heaps)

    def embed(self, rules: Any, state: kit.Ints) -> kit.Ints:
        return padded(state, HEAPS + len(self.heaps))

    def generate(self, rng: np.random.Generator, difficulty: float) -> kit.Ints:
        state, heaps = kit.blank(HEAPS + len(self.heaps)), _some(len(self.heaps), rng)
        state[HEAPS : HEAPS + heaps] = rng.integers(1, max(self.heaps) + 1, heaps)
        return state

    def takes(self) -> list[tuple[int, int]]:
        return [(heap, n + 1) for heap in range(len(self.heaps)) for n in range(max(self.heaps))]

    def longest(self) -> int:
        return len(self.takes())


class AnyDigits(AnyInstance, DigitalDeletions):
    def reach(self) -> str:
        return f"up to {len(self.digits)} digits"

    def holds(self, rules: Any) -> bool:
        return len(rules.digits) <= len(self.digits)

    def embed(self, rules: Any, state: kit.Ints) -> kit.Ints:
        return padded(state, DIGITS + len(self.digits), ERASED)

    def generate(self, rng: np.random.Generator, difficulty: float) -> kit.Ints:
        state = kit.blank(DIGITS + _some(len(self.digits), rng))
        state[DIGITS:] = rng.integers(10, size=len(state) - DIGITS)
        return self.embed(self, state)

    def changes(self) -> list[tuple[int, int]]:
        return DigitalDeletions(digits="9" * len(self.digits)).changes()


class AnyCoins(AnyInstance, CoinGame):
    def reach(self) -> str:
        return f"up to {len(self.coins)} coins on {max(self.coins)} squares"

    def holds(self, rules: Any) -> bool:
        return len(rules.coins) <= len(self.coins) and max(rules.coins) <= max(self.coins)

    def embed(self, rules: Any, state: kit.Ints) -> kit.Ints:
        return padded(state, STRIP + max(self.coins))

    def generate(self, rng: np.random.Generator, difficulty: float) -> kit.Ints:
        state, coins = kit.blank(STRIP + max(self.coins)), _some(len(self.coins), rng)
        while not state[STRIP + coins :].any():  # Then no coin could move.
            state[STRIP:] = rng.permutation(max(self.coins)) < coins
        return state

    def longest(self) -> int:
        return max(n * (max(self.coins) - n) for n in range(1, len(self.coins) + 1))


class AnyDots(AnyInstance, LoopGame):
    def reach(self) -> str:
        return f"up to {self.dots} dots"

    def holds(self, rules: Any) -> bool:
        return rules.dots <= self.dots

    def embed(self, rules: Any, state: kit.Ints) -> kit.Ints:
        return padded(state, COUNTS + self.dots)

    def generate(self, rng: np.random.Generator, difficulty: float) -> kit.Ints:
        state = kit.blank(COUNTS + self.dots)
        state[COUNTS + _some(self.dots, rng) - 1] = 1
        return state


class AnyCoinStrip(AnyCoins, CoinStrip):
    pass


class AnyWelter(AnyCoins, Welter):
    pass


class AnyRim(AnyDots, Rim):
    pass


class AnyRayles(AnyDots, Rayles):
    pass
