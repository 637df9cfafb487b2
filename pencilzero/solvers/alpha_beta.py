"""Fail-soft alpha-beta, to a depth or to the end, for games without dice that are won or lost.

One seat, the hero, plays against all the others together. A frame's scores are from the side
of its mover, so they change sign when the side changes, not at every move: extra turns, puzzles
and three seats need no more than that.

Bounds in the table are used only at the depth for which they were found. A score is therefore
exactly that of plain minimax, whatever the table holds, and the table need never be cleared.
"""

from typing import Any

import numpy as np

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.engine import estimate, step
from pencilzero.envs.core.entries import NO_ACTION
from pencilzero.envs.core.layout import MOVER, OUTCOME, copy_state, payoff
from pencilzero.solvers.ordering import (
    note_work,
    order_for_a_glance,
    promise_of_child,
    rate_by_memory,
    strike_off,
    take_most_promising,
    wins_ties,
)
from pencilzero.solvers.stack import NOT_STARTED, TO_THE_END, Workspace, frame_type, push
from pencilzero.solvers.table import entry_type, key_of, slot_for, take_bound

WIN = 1_000_000
"""The score of a return of 1. A win scores the depth that was left on top, so sooner is better."""
INFINITY = 2 * WIN
FRAME, ENTRY = frame_type(np.int64), entry_type(np.int32)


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
            if not _settles(w, ply, take_most_promising(w, frame)):
                push(w)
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
        order_for_a_glance(w)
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
        alpha = max(parent.floor, parent.score - wins_ties(task, ply, action, parent.best))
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
def _back_up(w: Workspace, ply: int) -> None:
    parent, child = w.frames[ply], w.frames[ply + 1]
    score = child.score * child.side * parent.side
    if score + wins_ties(w.task[0], ply, child.action, parent.best) > parent.score:
        parent.score, parent.best = score, child.action
    # A cut-off rests on one move alone.
    parent.guessed = child.guessed or (parent.guessed and score < parent.beta)


@lean
def _recall(entry: Any, frame: Any) -> bool:
    return entry.key == frame.key and entry.depth == frame.depth and take_bound(entry, frame)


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
    note_work(w, ply, entry)


@lean
def _order_moves(w: Workspace, ply: int) -> None:
    if w.frames[ply].depth == TO_THE_END:
        _survey(w, ply)
    else:
        rate_by_memory(w, ply)


@lean
def _survey(w: Workspace, ply: int) -> None:
    """Play every move once. Strike off those that settle, and rate the rest by the heuristic.

    This pays only in an exact search, which has no shallower one to learn from.
    """
    frame = w.frames[ply]
    for index in range(frame.first + frame.untried - 1, frame.first - 1, -1):
        action = w.moves[index]
        if not _settles(w, ply, action):
            w.promise[index] = promise_of_child(w, ply)
        elif frame.score >= frame.beta:
            return
        else:
            strike_off(w, frame, index)
