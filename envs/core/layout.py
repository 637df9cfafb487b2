"""The layout of a state: an array of integers, with the mover, the outcome and a game's fields."""

from enum import IntEnum

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from pencilzero.base.compiler import compiled

Ints = NDArray[np.int16]
"""A state."""
Table = NDArray[np.integer]
"""A read-only index table."""
Mask = NDArray[np.int32]
"""One entry an action, zero on entry to a game's `legal`."""
Planes = NDArray[np.float32]
"""An observation as [planes, places], zero on entry to a game's `encode`."""
Odds = NDArray[np.float64]
"""The probabilities of the outcomes of a roll, in the order in which they are listed."""

MAX_SEATS = 4

MOVER, OUTCOME, HEADER = range(3)

CHANCE = -1
"""The mover where dice are next. A finished game always has a seat there."""

# The verdicts: WON + seat, DRAWN, or FAILED + thousandths of partial credit.
ONGOING = 0
WON = 1
DRAWN = WON + MAX_SEATS
FAILED = DRAWN + 1
_FULL_CREDIT = 1000
# `state[OUTCOME]` holds a verdict, or seat 0's margin: as it is below 0, and else after `_LEVEL`.
_LEVEL = FAILED + _FULL_CREDIT + 1
WIDEST_MARGIN = 30_000


class Stuck(IntEnum):
    """What it means when the seat to move has no legal move.

    Attributes:
        NEVER: It cannot happen: `apply` ends the game first.
        LOSES: That seat loses a game of two.
        WINS: That seat wins a game of two.
        DRAWS: The game is a draw.
        FAILS: A puzzle is at a dead end. Its heuristic, from 0 to 1, is the partial credit.
    """

    NEVER = 0
    LOSES = 1
    WINS = 2
    DRAWS = 3
    FAILS = 4


def fields(count: int) -> range:
    """Return the indices of a game's own fields. The last may begin a section, such as a board."""
    return range(HEADER, HEADER + count)


def blank(size: int) -> Ints:
    """Return a state of `size` zeros, in which seat 0 is to move."""
    return np.zeros(size, np.int16)


@compiled
def end_turn(state: Ints, seats: int = 2) -> None:
    """Pass the turn to the next of the `seats`."""
    state[MOVER] = (state[MOVER] + 1) % seats


@compiled
def win(state: Ints, seat: int) -> None:
    """End the game with a win for `seat`. A puzzle is solved when seat 0 wins."""
    state[OUTCOME] = WON + seat


@compiled
def tie(state: Ints) -> None:
    """End the game in a draw."""
    state[OUTCOME] = DRAWN


@compiled
def win_by_margin(state: Ints, margin: int) -> None:
    """End a game of two seats: seat 0 wins if `margin` is above 0, and 0 is a draw.

    The state keeps the margin, in whole points up to 30,000 either way, for the scores and for
    `payoff=margin`.
    """
    points = int(min(max(abs(margin), 1), WIDEST_MARGIN)) if margin else 0
    state[OUTCOME] = -points if margin < 0 else _LEVEL + points


@compiled
def fail(state: Ints, credit: float) -> None:
    """End a puzzle unsolved. A partial `credit` from 0 to 1 gives a return from -1 to 0."""
    state[OUTCOME] = FAILED + int(_FULL_CREDIT * min(max(credit, 0.0), 1.0))


@register_jitable
def has_margin(outcome: int) -> bool:
    """Return whether `win_by_margin` wrote this outcome."""
    return outcome < 0 or outcome >= _LEVEL


@register_jitable
def margin_of(outcome: int) -> int:
    """Return seat 0's margin, from an outcome that has one."""
    return outcome if outcome < 0 else outcome - _LEVEL


@register_jitable
def verdict(outcome: int) -> int:
    """Return an outcome without its margin: ONGOING, WON + seat, DRAWN, or FAILED + credit."""
    if not has_margin(outcome):
        return outcome
    return DRAWN if outcome == _LEVEL else WON + (outcome < 0)


@compiled
def payoff(outcome: int, seat: int, seats: int) -> float:
    """Return what a win, a draw or a loss is worth to `seat`, where returns are not graded."""
    outcome = verdict(outcome)
    if outcome >= FAILED:
        return (outcome - FAILED) / _FULL_CREDIT - 1.0
    if outcome == DRAWN:
        return 0.0
    return 1.0 if outcome == WON + seat else -1.0 / (seats - 1)


@register_jitable
def pick(odds: Odds, count: int, uniform: float) -> int:
    """Return which of the first `count` probabilities a uniform number from 0 to 1 falls in."""
    for index in range(count - 1):
        uniform -= odds[index]
        if uniform < 0:
            return index
    return count - 1


@compiled
def squash(score: float) -> float:
    """Map any score to a number between -1 and 1, keeping the order, as a heuristic must."""
    return score / (1.0 + abs(score))


@compiled
def copy_state(source: Ints, target: Ints) -> None:
    """Copy one state over another, which is faster than a slice in compiled code."""
    for index in range(len(source)):
        target[index] = source[index]


@compiled
def hash_state(state: Ints) -> np.uint64:
    """Return a 64-bit hash of a state. It is never zero, which can thus mark an empty slot."""
    key = np.uint64(0x9E3779B97F4A7C15)
    whole = len(state) // 4
    for word in range(whole):
        bits = np.uint64(0)
        for part in range(4):
            bits |= np.uint64(np.uint16(state[4 * word + part])) << np.uint64(16 * part)
        key = mix(key ^ bits)
    for index in range(4 * whole, len(state)):
        key = mix(key ^ np.uint64(np.uint16(state[index])))
    return max(mix(key), np.uint64(1))


@compiled
def mix(bits: np.uint64) -> np.uint64:
    """Scramble 64 bits, one to one."""
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return bits ^ (bits >> np.uint64(29))
