"""The memory of a depth-first search, which `alpha_beta` and `expectimax` lay out alike.

The stack is explicit, so a search can pause at any node, and Python can look at the clock.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import lean
from pencilzero.base.errors import UserError
from pencilzero.envs.core.engine import Engine
from pencilzero.solvers.table import Entries, Hasher

TO_THE_END = -1
"""The depth of an exact search."""
NOT_STARTED = -1

TASK = np.dtype(
    [
        ("hero", np.int64),
        ("depth", np.int64),
        ("seed", np.uint64),  # breaks ties between first moves; zero takes the first found
        ("is_timed", np.int64),  # whether the clock may cut the search short
        ("ply", np.int64),  # the frame at the top of the stack
        ("era", np.int64),
        ("nodes", np.int64),  # moves played, over all searches
        ("room", np.int64),  # empty slots that may be filled before the table should grow
        ("has_repeated", np.int64),  # whether an exact search with dice has met a position again
        ("has_met_partial", np.int64),  # whether expectimax has ever met a return but 1 or -1
    ]
)


def frame_type(score: type[np.number], *more: tuple[str, Any]) -> np.dtype[np.void]:
    """Return the layout of a frame whose scores are numbers of this type, with `more` fields."""
    fields = [
        ("key", np.uint64),
        ("depth", np.int64),
        ("side", np.int64),  # -1 if a seat other than the hero moves, else 1
        ("floor", score),  # alpha on entry
        ("beta", score),
        ("score", score),  # the best so far
        ("best", np.int64),  # the action that scored it
        ("guessed", np.bool_),  # whether the score rests on the heuristic
        ("action", np.int64),  # the move that led here
        ("killer", np.int64),  # the last action to cut the search short at this ply
        ("first", np.int64),  # the untried moves are moves[first : first + untried]
        ("untried", np.int64),
        ("nodes", np.int64),  # the task's count on entry
    ]
    return np.dtype([*fields, *more], align=True)


class Workspace(NamedTuple):
    """All that a search reads and writes. The root is `states[0]`, and its result `frames[0]`."""

    engine: Engine
    hasher: Hasher
    entries: Entries
    task: NDArray[np.void]  # [1]
    frames: NDArray[np.void]  # [plies]
    states: NDArray[np.int16]  # [plies, state size]
    moves: NDArray[np.int32]  # every frame's untried actions, end to end
    promise: NDArray[np.float32]  # beside each of them: the highest is tried first
    history: NDArray[np.float32]  # [seats, actions]: how much each has cut off


@lean
def push(w: Workspace) -> None:
    """Make the frame above the top of the stack its new top."""
    task = w.task[0]
    task.ply += 1
    if task.ply >= w.engine.longest:
        raise UserError("the game goes on for more moves than its longest() declares")
