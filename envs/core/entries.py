"""The entry points into a game's compiled rules: its hooks, wrapped in what all games share.

These are templates. `engine.link` compiles a copy for each game, with the names below
bound to that game's. They are globals because Numba cannot cache a closure over functions.
"""

from typing import Any

from pencilzero.base.compiler import compiled
from pencilzero.envs.core.layout import (
    MOVER,
    ONGOING,
    OUTCOME,
    Ints,
    Mask,
    Planes,
    Stuck,
    Table,
    fail,
    tie,
    win,
)

unflatten: Any = None
legal: Any = None
apply: Any = None
encode: Any = None
heuristic: Any = None
TIE_COUNTER = NO_COUNTER = -1  # a constant to Numba, so a game without a counter pays nothing

NO_ACTION = -1
SEATS, LONGEST = -2, -1  # the words that follow those of the tables


def step(state: Ints, words: Table, action: int, stuck: int, actions: Mask) -> int:
    tables = unflatten(words)
    if action != NO_ACTION:
        apply(state, tables, action)
        if TIE_COUNTER != NO_COUNTER:
            state[TIE_COUNTER] += 1
    if state[OUTCOME] != ONGOING:
        return 0
    for index in range(len(actions)):
        actions[index] = 0
    legal(state, tables, actions)
    count = _mask_to_list(actions)
    if count == 0 and stuck == Stuck.FAILS:
        fail(state, heuristic(state, tables, 0))
    elif count == 0:
        _end_stuck(state, stuck)
    elif TIE_COUNTER != NO_COUNTER and state[TIE_COUNTER] >= words[LONGEST]:
        if words[SEATS] == 1:  # a draw would pay a puzzle more for stalling than for trying
            fail(state, heuristic(state, tables, 0))
        else:
            tie(state)
        return 0
    return count


def observe(state: Ints, words: Table, planes: Planes) -> None:
    for plane in range(planes.shape[0]):
        for place in range(planes.shape[1]):
            planes[plane, place] = 0.0
    encode(state, unflatten(words), planes)


def estimate(state: Ints, words: Table, seat: int) -> float:
    return heuristic(state, unflatten(words), seat)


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
    if stuck == Stuck.NEVER:
        raise RuntimeError("no move is legal, but neither apply nor when_stuck ended the game")
    if stuck == Stuck.DRAWS:
        tie(state)
    else:
        win(state, state[MOVER] if stuck == Stuck.WINS else 1 - state[MOVER])
