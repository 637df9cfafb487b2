"""Grundy values of impartial games. In normal play, the mover loses exactly when the value is 0."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from pencilzero.envs.theory.kinds import Formula


def nim_sum(values: Iterable[int]) -> int:
    """Return the Grundy value of independent games side by side: the exclusive or of theirs."""
    return functools.reduce(operator.xor, values, 0)


def mex(values: Iterable[int]) -> int:
    """Return the least whole number from 0 that is not among the values."""
    taken = set(values)
    return next(number for number in itertools.count() if number not in taken)


def like_nim(name: str, heaps_of: Callable[[np.ndarray], Sequence[int]]) -> Formula:
    """Return the formula of a game that is Nim in disguise, given the heaps that a state holds."""

    def wins_misere(state: np.ndarray) -> bool:
        """Play is as in the normal game, until no heap holds more than one."""
        heaps = heaps_of(state)
        return nim_sum(heaps) != (max(heaps) <= 1)

    return Formula(name, lambda state: nim_sum(heaps_of(state)), wins_misere)
