"""Fail-soft alpha-beta over any game's compiled rules, to a depth or to the end.

One seat, the hero, plays against all the others together. A frame's scores are from the side
of its mover, so they change sign when the side changes, not at every move: extra turns, puzzles
and three seats need no more than that.

The stack is explicit, so the search can pause at any node, and Python can look at the clock.

Bounds in the table are used only at the depth for which they were found. A score is therefore
exactly that of plain minimax, whatever the table holds, and the table need never be cleared.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.base.errors import UserError
from pencilzero.envs.core.engine import Engine, estimate, step
from pencilzero.envs.core.entries import NO_ACTION
from pencilzero.envs.core.layout import MOVER, OUTCOME, copy_state, mix, payoff
from pencilzero.solvers.table import Entries, Hasher, key_of, slot_for

WIN = 1_000_000
"""The score of a return of 1. A win scores the depth that was left on top, so sooner is better."""
INFINITY = 2 * WIN
TO_THE_END = -1
"""The depth of an exact search."""
NOT_STARTED = -1

# How promising a move is, beside its history or its heuristic.
_MOBILITY_WEIGHT = 1e-2
_HISTORY_WEIGHT = 1e-3
_KILLER, _HINT = 1e30, 2e30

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
    ]
)
FRAME = np.dtype(
    [
        ("key", np.uint64),
        ("depth", np.int64),
        ("side", np.int64),  # 1 if the hero moves, else -1
        ("floor", np.int64),  # alpha on entry
        ("beta", np.int64),
        ("score", np.int64),  # the best so far
        ("best", np.int64),  # the action that scored it
        ("guessed", np.bool_),  # whether the score rests on the heuristic
        ("action", np.int64),  # the move that led here
        ("killer", np.int64),  # the last action to cut the search short at this ply
        ("first", np.int64),  # the untried moves are moves[first : first + untried]
        ("untried", np.int64),
        ("nodes", np.int64),  # the task's count on entry
    ],
    align=True,
)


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


@kernel
def advance(w: Workspace, until: int) -> bool:
    """Search on, until the count of nodes is `until` or the table wants to grow. True if done."""
    return _advance(w, until)


@lean
def _advance(w: Workspace, until: int) -> bool:
    task = w.task[0]
    if task.ply == NOT_STARTED:
        _open_root(w)
    while task.nodes < until and task.room > 0:
        ply = task.ply
        frame = w.frames[ply]
        if frame.untried > 0 and frame.score < frame.beta:
            if not _settles(w, ply, _take_most_promising(w, frame)):
                task.ply += 1
                if task.ply >= w.engine.longest:
                    raise UserError("the game goes on for more moves than its longest() declares")
                _order_moves(w, task.ply)
            continue
        _remember(w, ply)
        if ply == 0:
            return True
        task.ply -= 1
        _back_up(w, task.ply)
    return False


@lean
def _open_root(w: Workspace) -> None:
    task, root = w.task[0], w.frames[0]
    task.ply = root.first = 0
    root.depth, root.action = task.depth, NO_ACTION
    root.beta = WIN if task.depth == TO_THE_END else INFINITY
    root.floor = -root.beta
    _enter(w, task.ply)
    root.key = key_of(w.hasher, w.states[0], task.hero)
    if task.depth == 1 and task.is_timed:
        _order_for_a_glance(w)
    else:
        _order_moves(w, task.ply)


@lean
def _enter(w: Workspace, ply: int) -> None:
    """Play the frame's action on its state, and list the moves that follow."""
    task, frame, state = w.task[0], w.frames[ply], w.states[ply]
    moves = w.moves[frame.first : frame.first + w.engine.action_count]
    frame.untried = step(w.engine, state, frame.action, moves)
    frame.side = 1 if state[MOVER] == task.hero else -1
    frame.score, frame.best, frame.guessed = -INFINITY, NO_ACTION, False
    frame.nodes = task.nodes
    task.nodes += 1


@lean
def _settles(w: Workspace, ply: int, action: int) -> bool:
    """Open the frame above `ply` with a move. If its score needs no search, back that up."""
    task, parent, child = w.task[0], w.frames[ply], w.frames[ply + 1]
    state = w.states[ply + 1]
    copy_state(w.states[ply], state)
    child.action, child.first = action, parent.first + parent.untried
    child.depth = max(parent.depth - 1, TO_THE_END)
    _enter(w, ply + 1)
    if child.untried == 0:
        child.score = child.side * _final_score(state[OUTCOME], task.hero, w.engine.seats, child)
    elif child.depth == 0:
        child.score = child.side * int(WIN * estimate(w.engine, state, task.hero))
        child.guessed = True
    else:
        alpha = max(parent.floor, parent.score - _wins_ties(task, ply, action, parent.best))
        if child.side == parent.side:
            child.floor, child.beta = alpha, parent.beta
        else:
            child.floor, child.beta = -parent.beta, -alpha
        child.key = key_of(w.hasher, state, task.hero)
        if not _recall(slot_for(w.entries, child.key, task.era), child):
            return False
    _back_up(w, ply)
    return True


@lean
def _final_score(outcome: int, hero: int, seats: int, frame: Any) -> int:
    result = payoff(outcome, hero, seats)
    decisive = WIN + max(frame.depth, 0)
    if result > 0:
        return decisive
    return -decisive if result < 0 and seats > 1 else round(WIN * result)


@lean
def _wins_ties(task: Any, ply: int, action: int, rival: int) -> bool:
    """At the root, the seed ranks the moves, so that the order of search decides nothing."""
    return ply == 0 and bool(_luck(task.seed, action) > _luck(task.seed, rival))


@lean
def _luck(seed: np.uint64, action: int) -> np.uint64:
    return mix(mix(seed * np.uint64(action + 1)))


@lean
def _back_up(w: Workspace, ply: int) -> None:
    parent, child = w.frames[ply], w.frames[ply + 1]
    score = child.score * child.side * parent.side
    if score + _wins_ties(w.task[0], ply, child.action, parent.best) > parent.score:
        parent.score, parent.best = score, child.action
    # A cut-off rests on one move alone.
    parent.guessed = child.guessed or (parent.guessed and score < parent.beta)


@lean
def _recall(entry: Any, frame: Any) -> bool:
    """Take the frame's score from the table, if the bounds there are enough for its window."""
    if entry.key != frame.key or entry.depth != frame.depth:
        return False
    if entry.lower >= frame.beta or entry.lower == entry.upper:
        frame.score = entry.lower
    elif entry.upper <= frame.floor:
        frame.score = entry.upper
    else:
        return False
    frame.guessed = entry.guessed
    return True


@lean
def _remember(w: Workspace, ply: int) -> None:
    """Keep what a finished frame has taught: its bounds, and the move that cut it short."""
    task, frame = w.task[0], w.frames[ply]
    if w.engine.seats == 1 and frame.score >= frame.beta:
        return  # a puzzle keeps only its dead ends, so it always finds the same solution first
    entry = slot_for(w.entries, frame.key, task.era)
    task.room -= entry.key == 0
    if entry.key != frame.key or entry.depth != frame.depth:
        entry.key, entry.depth, entry.hint = frame.key, frame.depth, frame.best
        entry.lower, entry.upper, entry.guessed = -INFINITY, INFINITY, False
    if frame.score > frame.floor:
        entry.lower, entry.hint = frame.score, frame.best
    if frame.score < frame.beta:
        entry.upper = frame.score
    work = _bit_length(task.nodes - frame.nodes)
    entry.guessed |= frame.guessed
    entry.work, entry.era = work, task.era
    if frame.score >= frame.beta:
        frame.killer = frame.best
        w.history[w.states[ply, MOVER], frame.best] += work * work


@lean
def _bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits


@lean
def _order_moves(w: Workspace, ply: int) -> None:
    """Rate a new frame's moves: the best of a shallower search, the killer, then by history."""
    frame = w.frames[ply]
    if frame.depth == TO_THE_END:
        _survey(w, ply)
        return
    entry = slot_for(w.entries, frame.key, w.task[0].era)
    hint = entry.hint if entry.key == frame.key else NO_ACTION
    history = w.history[w.states[ply, MOVER]]
    for index in range(frame.first, frame.first + frame.untried):
        action = w.moves[index]
        if action == hint:
            w.promise[index] = _HINT
        else:
            w.promise[index] = _KILLER if action == frame.killer else history[action]


@lean
def _order_for_a_glance(w: Workspace) -> None:
    """There may be time to rate only some first moves: wins, then others from all over the board.

    Playing a move costs far less than a heuristic of a large board does.
    """
    task, root, state = w.task[0], w.frames[0], w.states[1]
    replies = w.moves[root.untried : root.untried + w.engine.action_count]
    for index in range(root.untried):
        action = w.moves[index]
        copy_state(w.states[0], state)
        if step(w.engine, state, action, replies) > 0:
            w.promise[index] = _luck(task.seed, action)
        else:
            w.promise[index] = _HINT * payoff(state[OUTCOME], task.hero, w.engine.seats)


@lean
def _survey(w: Workspace, ply: int) -> None:
    """Play every move once. Strike off those that settle, and rate the rest by the heuristic.

    A move that leaves the other side few replies is quick to prove, so that counts as well.
    This pays only in an exact search, which has no shallower one to learn from.
    """
    frame, child = w.frames[ply], w.frames[ply + 1]
    mover = w.states[ply, MOVER]
    for index in range(frame.first + frame.untried - 1, frame.first - 1, -1):
        action = w.moves[index]
        if not _settles(w, ply, action):
            w.promise[index] = (
                estimate(w.engine, w.states[ply + 1], mover)
                + _MOBILITY_WEIGHT * child.untried * child.side * frame.side
                + _HISTORY_WEIGHT * np.log1p(w.history[mover, action])
            )
        elif frame.score >= frame.beta:
            return
        else:
            _strike_off(w, frame, index)


@lean
def _take_most_promising(w: Workspace, frame: Any) -> int:
    chosen, highest = frame.first, w.promise[frame.first]
    for index in range(frame.first + 1, frame.first + frame.untried):
        if w.promise[index] > highest:
            chosen, highest = index, w.promise[index]
    action = w.moves[chosen]
    _strike_off(w, frame, chosen)
    return action


@lean
def _strike_off(w: Workspace, frame: Any, index: int) -> None:
    """The others keep their order, so that it does not depend on what the table has settled."""
    frame.untried -= 1
    for later in range(index, frame.first + frame.untried):
        w.moves[later], w.promise[later] = w.moves[later + 1], w.promise[later + 1]
