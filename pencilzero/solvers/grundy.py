"""Grundy values of impartial games. In normal play, the mover loses exactly when the value is 0."""

import functools
import itertools
import operator
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np


def nim_sum(values: Iterable[int]) -> int:
    return functools.reduce(operator.xor, values, 0)


def mex(values: Iterable[int]) -> int:
    """The least whole number that is not among the values."""
    taken = set(values)
    return next(number for number in itertools.count() if number not in taken)


@functools.cache
def kayles(size: int) -> int:
    """A heap from which a move takes one or two, and may split the rest."""
    rests = range(max(size - 2, 0), size)
    return mex(kayles(part) ^ kayles(rest - part) for rest in rests for part in range(rest + 1))


def misere_kayles_differs(sizes: Sequence[int]) -> bool:
    """Whether the other seat wins than in normal play (Sibert and Conway 1992)."""
    counts = Counter(sizes)

    def are_only(*classes: tuple[tuple[int, ...], int]) -> bool:
        """Whether all heaps are of these classes, each with a count of this parity."""
        found = [sum(counts[size] for size in members) for members, _ in classes]
        return sum(found) == len(sizes) and [n % 2 for n in found] == [odd for _, odd in classes]

    small, more, large = (4, 1), (20, 4, 1), (17, 12, 9)
    return (
        any(are_only(((5,), fives), (small, odd)) for fives, odd in ((0, 0), (0, 1), (1, 1)))
        or any(are_only((large, 0), (more, odd)) for odd in (0, 1))
        or are_only(((9,), 1), (small, 0))
        or (counts[12] == 1 and are_only(((12,), 1), (small, 0)))
        or (counts[25] == 1 and are_only(((25,), 1), (large, 0), (more, 1)))
        or (counts[25] == 1 and are_only(((25,), 1), ((9,), 1), (small, 1)))
    )


def coin_strip_heaps(squares: Sequence[int]) -> list[int]:
    """Coins in order, on squares from 0. Every other gap from the right is a Nim heap.

    A move that widens one of those gaps can be undone at once.
    """
    gaps = [right - left - 1 for left, right in itertools.pairwise([-1, *squares])]
    return gaps[::-2]


def welter(squares: Sequence[int]) -> int:
    """Welter's function of distinct squares, from 0."""
    coins = np.array(squares)
    first, second = np.triu_indices(len(coins), 1)
    apart = coins[first] ^ coins[second]
    return nim_sum(squares) ^ int(np.bitwise_xor.reduce(apart ^ (apart - 1)))


def digit_string(digits: Sequence[int]) -> int:
    """Digital Deletions: what follows a digit acts as a Nim heap, so fold from the right."""
    value = 0
    for digit in reversed(digits):
        value = _rows_of_digit_table(value + 1)[value][digit]
    return value


@functools.cache
def _rows_of_digit_table(count: int) -> list[list[int]]:
    """[value of a string][digit]: the value of the string with the digit put before it."""
    rows: list[list[int]] = []
    for _ in range(count):
        row: list[int] = []
        for digit in range(10):
            lowered_or_erased = row or [0]
            row.append(mex([*lowered_or_erased, *(earlier[digit] for earlier in rows)]))
        rows.append(row)
    return rows


def green_hackenbush(edges: Sequence[tuple[int, int]]) -> int:
    """A picture whose ground is node 0.

    Fusion principle: the nodes of a cycle may be merged, which makes each of its edges a loop,
    worth 1. Colon principle: a branch may be replaced by a stalk of the same value.
    """
    incident = defaultdict(list)
    for edge, (start, end) in enumerate(edges):
        incident[start].append((edge, end))
        incident[end].append((edge, start))
    heights: dict[int, int] = {}
    counted: set[int] = set()

    def climb(node: int, height: int) -> tuple[int, int]:
        """The value of what the search finds from a node, and the lowest height that it touches."""
        heights[node] = lowest = height
        value = 0
        for edge, other in incident[node]:
            if edge in counted:
                continue
            counted.add(edge)
            above, reach = (0, heights[other]) if other in heights else climb(other, height + 1)
            is_on_a_cycle = reach <= height
            value ^= above ^ 1 if is_on_a_cycle else above + 1
            lowest = min(lowest, reach)
        return value, lowest

    return climb(0, 0)[0]
