"""Chords between evenly spaced points on a circle, with no rounding.

With n points, point k is the complex number w^k, where w = exp(2 pi i / n). The line through
points a and b is z + ab conj(z) = a + b, so three chords meet in one point exactly when the
determinant with the rows (1, ab, a + b) is zero. That is a sum of twelve powers of w. Each power
is kept as its remainder modulo the n-th cyclotomic polynomial: whole numbers, which add up to
zero if and only if the powers do.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from pencilzero.envs import kit


class Chords(NamedTuple):
    ends: kit.Table  # [chords, 2], the smaller first
    crosses: kit.Table  # [chords, chords]: whether two meet inside the circle
    powers: kit.Table  # [3 x points, coefficients]: the powers of w


@functools.cache
def chords_of(points: int) -> Chords:
    ends = np.array(list(itertools.combinations(range(points), 2)))
    low, high = ends[:, :1], ends[:, 1:]
    leads = (low < low.T) & (high > low.T) & (high < high.T)
    modulus = _cyclotomic(points)
    powers = np.zeros((3 * points, len(modulus) - 1), int)
    powers[0, 0] = 1
    for lower, power in itertools.pairwise(powers):
        power[:] = np.append(0, lower[:-1]) - lower[-1] * modulus[:-1]
    return Chords(ends, (leads | leads.T).astype(int), powers)


@kit.compiled
def concurrent(chords: Chords, first: int, second: int, third: int) -> bool:
    """Whether three chords that cross each other do so in one point."""
    ends, powers = chords.ends, chords.powers
    for coefficient in range(powers.shape[1]):
        total = 0
        for one, other in (first, second), (second, third), (third, first):
            for end in range(2):
                total += powers[ends[one, 0] + ends[one, 1] + ends[other, end], coefficient]
                total -= powers[ends[other, 0] + ends[other, 1] + ends[one, end], coefficient]
        if total != 0:
            return False
    return True


@functools.cache
def _cyclotomic(order: int) -> kit.Table:
    """Its coefficients from the lowest: x^order - 1, divided by those of the order's divisors."""
    quotient = np.array([-1, *[0] * (order - 1), 1])
    for divisor in range(1, order):
        if order % divisor == 0:
            quotient = polynomial.polydiv(quotient, _cyclotomic(divisor))[0]
    return quotient.astype(int)
