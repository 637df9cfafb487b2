"""Where the ball can go in Pen Soccer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.envs.core import Ints, Table, compiled, fields
from pencilzero.envs.geometry.grid import KING, OFF_BOARD

BALL, DRAWN = fields(2)  # a flag for each segment
KICKS = "n", "ne", "e", "se", "s", "sw", "w", "nw"  # in the order of KING
FLIPPED = tuple(KING.index((across, -up)) for across, up in KING)
"""Each kick as the seat that attacks south sees it."""
NO_GOAL = -1
UNREACHED, PASSED, ENDED = range(3)


class Tables(NamedTuple):
    ahead: Table  # [points, kicks]: where the ball lands
    segment: Table  # [points, kicks]: what the kick draws, or OFF_BOARD if it is never allowed
    on_boundary: Table  # [points]
    scorer: Table  # [points]: the seat that wins if the ball is here, or NO_GOAL
    northing: NDArray[np.floating]  # [points]: from -1 in the south goal to 1 in the north one


@compiled
def is_open(state: Ints, t: Tables, point: int, kick: int) -> bool:
    segment = t.segment[point, kick]
    return (segment != OFF_BOARD) & (state[DRAWN + segment] == 0)  # a branch would be far slower


@compiled
def bounces(state: Ints, t: Tables, point: int) -> bool:
    touches = t.on_boundary[point]
    for kick in range(len(KICKS)):
        segment = t.segment[point, kick]
        touches += (segment != OFF_BOARD) * state[DRAWN + segment]
    return touches > 0


@compiled
def reach(state: Ints, t: Tables) -> Ints:
    """For each point, whether the ball can get there in this turn: UNREACHED, PASSED or ENDED."""
    found = np.zeros(len(t.ahead), np.int16)
    waiting = np.empty(len(t.ahead), np.int16)
    waiting[0], found[state[BALL]], count = state[BALL], PASSED, 1
    while count:
        count -= 1
        point = waiting[count]
        for kick in range(t.ahead.shape[1]):
            landing = t.ahead[point, kick]
            if is_open(state, t, point, kick) and found[landing] == UNREACHED:
                found[landing] = ENDED
                if t.scorer[landing] == NO_GOAL and bounces(state, t, landing):
                    found[landing] = PASSED
                    waiting[count] = landing
                    count += 1
    return found
