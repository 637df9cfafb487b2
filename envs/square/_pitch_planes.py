"""Pen Soccer as a network sees it. Chains of bounces run further than convolutions see."""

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
GOAL = 2.0
_BOUNCE_COST = 2.0**-12  # so small that it only breaks ties

Worth = NDArray[np.floating]
Flags = NDArray[np.bool_]


@kit.compiled
def settle(landings: kit.Table, through: Flags, cost: Worth, worth: Worth) -> None:
    """Raise each point that the ball goes `through` to the worth of its best kick, less its cost.

    A path may repeat segments here. `worth` has one more entry, its floor, for OFF_BOARD.
    """
    points, has_risen = np.flatnonzero(through), True
    while has_risen:
        points, has_risen = points[::-1], False  # sweeping to and fro takes fewer rounds
        for point in points:
            best = worth[kit.OFF_BOARD]
            for kick in range(len(KICKS)):
                best = max(best, worth[landings[point, kick]])
            if best - cost[point] > worth[point]:
                worth[point], has_risen = best - cost[point], True


@kit.compiled
def kicks_to(landings: kit.Table, bouncy: Flags, ending: Worth) -> Worth:
    """For each point, the most that a turn can end with after a kick to it."""
    worth = np.full(len(ending) + 1, -GOAL)
    for point in range(len(ending)):
        if not bouncy[point]:
            worth[point] = ending[point]
    settle(landings, bouncy, np.full(len(ending), _BOUNCE_COST), worth)
    return worth


@kit.compiled
def turns_from(landings: kit.Table, bouncy: Flags, ending: Worth) -> Worth:
    """For each point, the most that a turn from there can end with."""
    worth, best = kicks_to(landings, bouncy, ending), np.full(len(ending), -GOAL)
    for point in range(len(ending)):
        for kick in range(len(KICKS)):
            best[point] = max(best[point], worth[landings[point, kick]])
    return best


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    mover, (points, kicks) = state[kit.MOVER], t.ahead.shape
    landings, bouncy = np.full((points, kicks), kit.OFF_BOARD), np.zeros(points, np.bool_)
    progress = np.empty(points)
    for point, found in enumerate(_pitch.reach(state, t)):
        for kick in range(kicks):
            if _pitch.is_open(state, t, point, kick):
                landings[point, kick] = t.ahead[point, kick]
                planes[kick if mover == 0 else FLIPPED[kick], point] = 1.0
        is_goal = t.scorer[point] != NO_GOAL
        planes[BOUNCY, point] = bouncy[point] = not is_goal and _pitch.bounces(state, t, point)
        planes[PASSES, point], planes[ENDS, point] = found == PASSED, found == ENDED
        progress[point] = t.northing[point] * (1 - 2 * mover) * (GOAL if is_goal else 1.0)
    planes[HERE, state[BALL]] = 1.0
    kit.fill(planes[SOUTH], mover == 1)
    kit.fill(planes[ONES], 1.0)
    _encode_prospects(state[BALL], t, landings, bouncy, progress, planes)
    _encode_nearness(mover, t, landings, bouncy, planes[OURS])
    _encode_nearness(1 - mover, t, landings, bouncy, planes[THEIRS])


@kit.compiled
def _encode_prospects(
    ball: int, t: Tables, landings: kit.Table, bouncy: Flags, progress: Worth, planes: kit.Planes
) -> None:
    furthest = turns_from(landings, bouncy, progress)
    ending = -turns_from(landings, bouncy, -progress)
    for point in range(len(progress)):
        if t.scorer[point] != NO_GOAL:
            ending[point] = progress[point]
    kept, most = kicks_to(landings, bouncy, ending), -GOAL
    for point in range(len(progress)):
        planes[PROGRESS, point], planes[FURTHEST, point] = progress[point], furthest[point]
        planes[KEPT, point] = kept[point]
    for landing in landings[ball]:
        most = max(most, kept[landing])
    for landing in landings[ball]:
        if landing != kit.OFF_BOARD:
            planes[BEST, landing] = kept[landing] == most


@kit.compiled
def _encode_nearness(
    seat: int, t: Tables, landings: kit.Table, bouncy: Flags, plane: kit.Planes
) -> None:
    """The drawn path opens short cuts to a goal, and can also wall it off."""
    lead = np.full(len(bouncy) + 1, -np.inf)
    for point in range(len(bouncy)):
        if t.scorer[point] == seat:
            lead[point] = 0.0
    settle(landings, t.scorer == NO_GOAL, 1.0 - bouncy, lead)
    for point in range(len(bouncy)):
        plane[point] = 4 / (4 - lead[point])
