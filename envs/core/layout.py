"""The layout of a state: an array of integers, with the mover, the outcome and a game's fields."""

from enum import IntEnum

import numpy as np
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

MAX_SEATS = 4

MOVER, OUTCOME, HEADER = range(3)

# What `state[OUTCOME]` holds: WON + seat, DRAWN, or FAILED + thousandths of partial credit.
ONGOING = 0
WON = 1
DRAWN = WON + MAX_SEATS
FAILED = DRAWN + 1
_FULL_CREDIT = 1000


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
    """End a game of two seats: seat 0 wins if `margin` is above 0, and 0 is a draw."""
    if margin == 0:
        tie(state)
    else:
        win(state, 0 if margin > 0 else 1)


@compiled
def fail(state: Ints, credit: float) -> None:
    """End a puzzle unsolved. A partial `credit` from 0 to 1 gives a return from -1 to 0."""
    state[OUTCOME] = FAILED + int(_FULL_CREDIT * min(max(credit, 0.0), 1.0))


@compiled
def payoff(outcome: int, seat: int, seats: int) -> float:
    """Return the result of `seat`, from -1 to 1, in a game that has ended with this outcome."""
    if outcome >= FAILED:
        return (outcome - FAILED) / _FULL_CREDIT - 1.0
    if outcome == DRAWN:
        return 0.0
    return 1.0 if outcome == WON + seat else -1.0 / (seats - 1)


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
