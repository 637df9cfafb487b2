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
TOO_FAR = 2**15 - 1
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


@kit.compiled
def kicks_to_goal(state: kit.Ints, t: Tables, seat: int) -> kit.Ints:
    """For each point, the fewest kicks of one turn from there into the goal that a seat attacks.

    A goal's own points have zero, and those that no turn leads from have TOO_FAR.
    """
    kicks, waiting = np.full(len(t.ahead), TOO_FAR, np.int16), np.empty(len(t.ahead), np.int16)
    count = done = 0
    for point in range(len(kicks)):
        if t.scorer[point] == seat:
            kicks[point], waiting[count] = 0, point
            count += 1
    while done < count:
        point = waiting[done]
        done += 1
        for kick in range(len(KICKS)):
            origin = t.ahead[point, kick]
            if is_open(state, t, point, kick) and kicks[origin] == TOO_FAR:
                kicks[origin] = kicks[point] + 1
                if t.scorer[origin] == NO_GOAL and bounces(state, t, origin):
                    waiting[count] = origin
                    count += 1
    return kicks


@kit.compiled
def narrow(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    """Keep the way to a goal, or else the kicks that neither strand the ball nor give one away."""
    ball, mover = state[BALL], state[kit.MOVER]
    ours, theirs = kicks_to_goal(state, t, mover), kicks_to_goal(state, t, 1 - mover)
    last = 0
    for kick in range(len(KICKS)):
        if not mask[kick]:
            continue
        landing, last = t.ahead[ball, kick], kick
        if t.scorer[landing] == 1 - mover:
            mask[kick] = 0
        elif t.scorer[landing] == mover or bounces(state, t, landing):
            if ours[landing] < ours[ball]:
                kit.keep_only(mask, kick)
                return
            mask[kick] = _open_kicks(state, t, landing) > 1
        else:  # A way that is longer than the ball's may lead back along this very kick.
            mask[kick] = theirs[landing] == TOO_FAR or theirs[landing] > theirs[ball]
    if not mask.any():
        mask[last] = 1


@kit.compiled
def _open_kicks(state: kit.Ints, t: Tables, point: int) -> int:
    count = 0
    for kick in range(len(KICKS)):
        count += is_open(state, t, point, kick)
    return count
