"""Pen Soccer as a network sees it. Chains of bounces run further than convolutions see."""

import numpy as np
from numpy.typing import NDArray

from pencilzero.envs.core import MOVER, Ints, Planes, Table, compiled
from pencilzero.envs.geometry.grid import OFF_BOARD
from pencilzero.envs.geometry.stones import fill
from pencilzero.envs.square._pitch import (
    BALL,
    ENDED,
    FLIPPED,
    KICKS,
    NO_GOAL,
    PASSED,
    Tables,
    bounces,
    is_open,
    reach,
)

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
    "the mover attacks south",
    "all ones",
)
HERE, BOUNCY, PASSES, ENDS, PROGRESS, FURTHEST, KEPT, BEST, SOUTH, ONES = range(
    len(KICKS), len(PLANES)
)
GOAL = 2.0
_BOUNCE_COST = 2.0**-12  # so small that it only breaks ties

Worth = NDArray[np.float64]
Flags = NDArray[np.bool_]


@compiled
def after_kick(bouncy: Flags, best: Worth, ending: Worth, landing: int) -> float:
    return best[landing] - _BOUNCE_COST if bouncy[landing] else ending[landing]


@compiled
def best_endings(landings: Table, bouncy: Flags, ending: Worth) -> Worth:
    """For each point, the most that a turn from there can end with, if it may repeat segments."""
    best, has_risen = np.full(len(ending), -GOAL), True
    while has_risen:
        has_risen = False
        for point in range(len(ending)):
            for kick in range(landings.shape[1]):
                if landings[point, kick] != OFF_BOARD:
                    worth = after_kick(bouncy, best, ending, landings[point, kick])
                    if worth > best[point]:
                        best[point], has_risen = worth, True
    return best


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    mover, (points, kicks) = state[MOVER], t.ahead.shape
    landings, bouncy = np.full((points, kicks), OFF_BOARD), np.zeros(points, np.bool_)
    progress = np.empty(points)
    for point, found in enumerate(reach(state, t)):
        for kick in range(kicks):
            if is_open(state, t, point, kick):
                landings[point, kick] = t.ahead[point, kick]
                planes[kick if mover == 0 else FLIPPED[kick], point] = 1.0
        is_goal = t.scorer[point] != NO_GOAL
        planes[BOUNCY, point] = bouncy[point] = not is_goal and bounces(state, t, point)
        planes[PASSES, point], planes[ENDS, point] = found == PASSED, found == ENDED
        progress[point] = t.northing[point] * (1 - 2 * mover) * (GOAL if is_goal else 1.0)
    planes[HERE, state[BALL]] = 1.0
    fill(planes[SOUTH], mover == 1)
    fill(planes[ONES], 1.0)
    _encode_prospects(state[BALL], t, landings, bouncy, progress, planes)


@compiled
def _encode_prospects(
    ball: int, t: Tables, landings: Table, bouncy: Flags, progress: Worth, planes: Planes
) -> None:
    furthest = best_endings(landings, bouncy, progress)
    ending = -best_endings(landings, bouncy, -progress)
    for point in range(len(progress)):
        if t.scorer[point] != NO_GOAL:
            ending[point] = progress[point]
    kept = best_endings(landings, bouncy, ending)
    for point in range(len(progress)):
        planes[PROGRESS, point], planes[FURTHEST, point] = progress[point], furthest[point]
        planes[KEPT, point] = after_kick(bouncy, kept, ending, point)
    for landing in landings[ball]:
        if landing != OFF_BOARD:
            planes[BEST, landing] = after_kick(bouncy, kept, ending, landing) >= kept[ball]
