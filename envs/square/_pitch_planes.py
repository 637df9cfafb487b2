"""Pen Soccer as a network sees it. Chains of bounces run further than convolutions see."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.envs import kit
from pencilzero.envs.square import _pitch
from pencilzero.envs.square._pitch import BALL, ENDED, FLIPPED, KICKS, NO_GOAL, PASSED, Tables

_BEARINGS = "ahead", "ahead-east", "east", "back-east", "back", "back-west", "west", "ahead-west"
PLANES = (
    *(f"a kick {bearing} is open" for bearing in _BEARINGS),
    "the ball",
    "points where the ball bounces",
    "points that the ball can bounce on in this turn",
    "points where this turn can end",
    "progress towards the mover's goal, from -1 to 1; a goal counts double",
    "the most progress that a turn from the point can end with",
    "the progress that stays after a kick to the point, the best ending and the longest reply",
    "points next to the ball that keep the most progress, by the fewest bounces",
    "4 / (4 + the fewest turns from the point to the mover's goal), or 0 if it is cut off",
    "the same for the opponent's goal",
    "the mover attacks south",
    "all ones",
)
HERE, BOUNCY, PASSES, ENDS, PROGRESS, FURTHEST, KEPT, BEST, OURS, THEIRS, SOUTH, ONES = range(
    len(KICKS), len(PLANES)
)
GOAL = 2
_UNIT = 2**24
"""Worth is counted in whole numbers, of which so many make 1, from 0 for an own goal."""
_EVEN, _SCORED = GOAL * _UNIT, 2 * GOAL * _UNIT
_BOUNCE = _UNIT >> 12  # its cost is so small that it only breaks ties
_STOP = 2 * _SCORED  # the cost of a point that the ball does not go through

Worth = NDArray[np.int32]


class Ways(NamedTuple):
    """The open kicks, laid out so that the processor follows those of many points at a time."""

    is_open: NDArray[np.int32]  # [kicks, points]: all bits, or none
    cols: int


@kit.compiled
def _best_kicks(ways: Ways, framed: Worth, best: Worth) -> None:
    """Find what each point's best kick lands on. `framed` adds a row and a point at each end."""
    south, level, north = framed, framed[ways.cols :], framed[2 * ways.cols :]
    is_open = ways.is_open
    for point in range(len(best)):
        best[point] = max(
            north[point + 1] & is_open[0, point],
            north[point + 2] & is_open[1, point],
            level[point + 2] & is_open[2, point],
            south[point + 2] & is_open[3, point],
            south[point + 1] & is_open[4, point],
            south[point] & is_open[5, point],
            level[point] & is_open[6, point],
            north[point] & is_open[7, point],
        )


@kit.compiled
def settle(ways: Ways, cost: Worth, start: Worth) -> tuple[Worth, Worth]:
    """Raise each point to the worth of its best kick, less its cost. A path may repeat segments.

    Returns the worth of a kick to each point, and that of the best kick from it.
    """
    framed, best = np.zeros(len(start) + 2 * (ways.cols + 1), np.int32), np.empty_like(start)
    worth, has_risen = framed[ways.cols + 1 :], True
    for point in range(len(start)):
        worth[point] = start[point]
    while has_risen:
        _best_kicks(ways, framed, best)
        has_risen = False
        for point in range(len(start)):
            offer = np.int32(best[point] - cost[point])
            has_risen |= offer > worth[point]
            worth[point] = max(offer, worth[point])
    return worth, best


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    mover, (points, kicks) = state[kit.MOVER], t.ahead.shape
    ways = Ways(np.empty((kicks, points), np.int32), t.ahead[0, 0])
    for kick in range(kicks):
        plane = planes[kick if mover == 0 else FLIPPED[kick]]
        for point in range(points):
            plane[point] = is_open = _pitch.is_open(state, t, point, kick)
            ways.is_open[kick, point] = -int(is_open)
    for point, found in enumerate(_pitch.reach(state, t)):
        is_goal = t.scorer[point] != NO_GOAL
        planes[BOUNCY, point] = not is_goal and _pitch.bounces(state, t, point)
        planes[PASSES, point], planes[ENDS, point] = found == PASSED, found == ENDED
        planes[PROGRESS, point] = t.northing[point] * (1 - 2 * mover) * (GOAL if is_goal else 1)
    planes[HERE, state[BALL]] = 1.0
    kit.fill(planes[SOUTH], mover == 1)
    kit.fill(planes[ONES], 1.0)
    _encode_prospects(state[BALL], t, ways, planes)
    _encode_nearness(mover, t, ways, planes[BOUNCY], planes[OURS])
    _encode_nearness(1 - mover, t, ways, planes[BOUNCY], planes[THEIRS])


@kit.compiled
def _encode_prospects(ball: int, t: Tables, ways: Ways, planes: kit.Planes) -> None:
    room = np.empty((4, len(t.ahead)), np.int32)
    cost, ours, theirs, ending = room[0], room[1], room[2], room[3]
    for point in range(len(cost)):
        progress, stops = int(_UNIT * planes[PROGRESS, point]), planes[BOUNCY, point] == 0
        cost[point] = _STOP if stops else _BOUNCE
        ours[point], theirs[point] = stops * (_EVEN + progress), stops * (_EVEN - progress)
    (_, furthest), (_, reply) = settle(ways, cost, ours), settle(ways, cost, theirs)
    for point in range(len(cost)):
        is_answered = cost[point] == _STOP and t.scorer[point] == NO_GOAL
        ending[point] = _SCORED - reply[point] if is_answered else ours[point]
    kept, best = settle(ways, cost, ending)
    for point in range(len(cost)):
        planes[FURTHEST, point] = (furthest[point] - _EVEN) * (1 / _UNIT)
        planes[KEPT, point] = (kept[point] - _EVEN) * (1 / _UNIT)
    for kick in range(len(KICKS)):
        if ways.is_open[kick, ball]:
            planes[BEST, t.ahead[ball, kick]] = kept[t.ahead[ball, kick]] == best[ball]


@kit.compiled
def _encode_nearness(
    seat: int, t: Tables, ways: Ways, bouncy: kit.Planes, plane: kit.Planes
) -> None:
    """The drawn path opens short cuts to a goal, and can also wall it off."""
    turns, goal = np.empty(len(plane), np.int32), np.empty(len(plane), np.int32)
    for point in range(len(plane)):
        turns[point] = bouncy[point] == 0 if t.scorer[point] == NO_GOAL else _STOP
        goal[point] = _SCORED * (t.scorer[point] == seat)
    lead, _ = settle(ways, turns, goal)
    for point in range(len(plane)):
        plane[point] = np.float32(4 * (lead[point] > 0)) / np.float32(4 + _SCORED - lead[point])
