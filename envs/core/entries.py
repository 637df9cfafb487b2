"""The entry points into a game's compiled rules: its hooks, wrapped in what all games share.

These are templates. `engine.link` compiles a copy for each game, with the names below
bound to that game's. They are globals because Numba cannot cache a closure over functions.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import compiled
from pencilzero.base.errors import UserError
from pencilzero.envs.core.layout import (
    CHANCE,
    MOVER,
    ONGOING,
    OUTCOME,
    Ints,
    Mask,
    Odds,
    Planes,
    Stuck,
    Table,
    fail,
    has_margin,
    margin_of,
    payoff,
    tie,
    win,
)

unflatten: Any = None
legal: Any = None
apply: Any = None
encode: Any = None
heuristic: Any = None
odds: Any = None
returns: Any = None
narrow: Any = None
HAS_RETURNS = False
TIE_COUNTER = NO_COUNTER = -1  # a constant to Numba, so a game without a counter pays nothing

NO_ACTION, NARROW = -1, -2
"""What `step` takes to play nothing, and to list the legal actions or only those worth trying."""
FULL_MARGIN, SEATS, LONGEST = -3, -2, -1  # the words that follow those of the tables


def step(state: Ints, words: Table, action: int, stuck: int, actions: Mask) -> int:
    tables = unflatten(words)
    if action > NO_ACTION:
        apply(state, tables, action)
        if TIE_COUNTER != NO_COUNTER:
            state[TIE_COUNTER] += 1
    if state[OUTCOME] != ONGOING:
        return _close(state)
    for index in range(len(actions)):
        actions[index] = 0
    legal(state, tables, actions)
    if action == NARROW:
        narrow(state, tables, actions)
    count = _mask_to_list(actions)
    if count == 0 and action == NARROW:
        raise UserError("the hook narrow must leave at least one move")
    if count == 0 and stuck == Stuck.FAILS:
        fail(state, heuristic(state, tables, 0))
    elif count == 0:
        _end_stuck(state, stuck)
    elif TIE_COUNTER != NO_COUNTER and state[TIE_COUNTER] >= words[LONGEST]:
        if words[SEATS] == 1:  # a draw would pay a puzzle more for stalling than for trying
            fail(state, heuristic(state, tables, 0))
        else:
            tie(state)
    else:
        return count
    return _close(state)


def observe(state: Ints, words: Table, planes: Planes) -> None:
    for plane in range(planes.shape[0]):
        for place in range(planes.shape[1]):
            planes[plane, place] = 0.0
    if state[MOVER] != CHANCE:
        encode(state, unflatten(words), planes)


def estimate(state: Ints, words: Table, seat: int) -> float:
    return heuristic(state, unflatten(words), seat)


def chances(state: Ints, words: Table, outcomes: Mask, shares: Odds) -> None:
    tables, total = unflatten(words), 0.0
    for index in range(len(outcomes)):
        shares[index] = odds(state, tables, int(outcomes[index]))
        if not 0 < shares[index] < math.inf:
            raise UserError("the hook odds must give each legal outcome a weight above 0")
        total += shares[index]
    for index in range(len(outcomes)):
        shares[index] /= total


def results(state: Ints, words: Table, values: NDArray[np.float64]) -> None:
    outcome = int(state[OUTCOME])
    for seat in range(words[SEATS]):
        if HAS_RETURNS:
            values[seat] = returns(state, unflatten(words), seat)
            if not -1 <= values[seat] <= 1:
                raise UserError("the hook returns must give each seat a number from -1 to 1")
        elif words[FULL_MARGIN] and has_margin(outcome):
            lead = margin_of(outcome) if seat == 0 else -margin_of(outcome)
            values[seat] = min(max(lead / words[FULL_MARGIN], -1.0), 1.0)
        else:
            values[seat] = payoff(outcome, seat, words[SEATS])
    if HAS_RETURNS and words[SEATS] == 2 and abs(values[0] + values[1]) > 1e-6:
        raise UserError("with two seats, the hook returns must give numbers that add up to 0")


@compiled
def even_odds(state: Ints, tables: Any, outcome: int) -> float:
    return 1.0


@compiled
def keep_all(state: Ints, tables: Any, mask: Mask) -> None:
    pass


@compiled
def _close(state: Ints) -> int:
    """Give a finished game a seat as its mover, and return its count of legal moves."""
    if state[MOVER] == CHANCE:
        state[MOVER] = 0
    return 0


@compiled
def no_heuristic(state: Ints, tables: Any, seat: int) -> float:
    return 0.0


@compiled
def _mask_to_list(actions: Mask) -> int:
    count = 0
    for action in range(len(actions)):
        allowed = actions[action] != 0
        actions[count] = action
        count += allowed
    return count


@compiled
def _end_stuck(state: Ints, stuck: int) -> None:
    if stuck == Stuck.NEVER or state[MOVER] == CHANCE:
        raise RuntimeError("no move is legal, but neither apply nor when_stuck ended the game")
    if stuck == Stuck.DRAWS:
        tie(state)
    else:
        win(state, state[MOVER] if stuck == Stuck.WINS else 1 - state[MOVER])
