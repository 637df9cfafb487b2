"""Where the ball can go in Pen Soccer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.envs import kit

BALL, DRAWN = kit.fields(2)  # a flag for each segment
KICKS = "n", "ne", "e", "se", "s", "sw", "w", "nw"  # in the order of KING
FLIPPED = tuple(kit.KING.index((across, -up)) for across, up in kit.KING)
"""Each kick as the seat that attacks south sees it."""
NO_GOAL = -1
UNREACHED, PASSED, ENDED = range(3)


class Tables(NamedTuple):
    ahead: kit.Table  # [points, kicks]: where the ball lands
    segment: kit.Table  # [points, kicks]: what the kick draws, or OFF_BOARD if it is never allowed
    on_boundary: kit.Table  # [points]
    scorer: kit.Table  # [points]: the seat that wins if the ball is here, or NO_GOAL
    northing: NDArray[np.floating]  # [points]: from -1 in the south goal to 1 in the north one


@kit.compiled
def is_open(state: kit.Ints, t: Tables, point: int, kick: int) -> bool:
    segment = t.segment[point, kick]
    return (segment != kit.OFF_BOARD) & (state[DRAWN + segment] == 0)  # a branch is far slower


@kit.compiled
def bounces(state: kit.Ints, t: Tables, point: int) -> bool:
    touches = t.on_boundary[point]
    for kick in range(len(KICKS)):
        segment = t.segment[point, kick]
        touches += (segment != kit.OFF_BOARD) * state[DRAWN + segment]
    return touches > 0


@kit.compiled
def reach(state: kit.Ints, t: Tables) -> kit.Ints:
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
