"""The order in which a search tries a seat's moves. The sooner the best, the more is pruned."""

from typing import Any

import numpy as np

from pencilzero.base.compiler import lean
from pencilzero.envs.core.engine import estimate, step
from pencilzero.envs.core.entries import NO_ACTION
from pencilzero.envs.core.layout import CHANCE, MOVER, OUTCOME, copy_state, mix, payoff
from pencilzero.solvers.stack import Workspace
from pencilzero.solvers.table import slot_for

# How promising a move is, beside its history or its heuristic.
_MOBILITY_WEIGHT = 1e-2
_HISTORY_WEIGHT = 1e-3
_KILLER, _HINT = 1e30, 2e30


@lean
def rate_by_memory(w: Workspace, ply: int) -> None:
    """Rate a new frame's moves: the best of a shallower search, the killer, then by history."""
    frame = w.frames[ply]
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
def promise_of_child(w: Workspace, ply: int) -> float:
    """Rate the move that has just opened the frame above `ply`, mainly by the heuristic.

    A move that leaves the other side few replies is quick to prove, so that counts as well.
    """
    frame, child, mover = w.frames[ply], w.frames[ply + 1], w.states[ply, MOVER]
    return (
        estimate(w.engine, w.states[ply + 1], mover)
        + _MOBILITY_WEIGHT * child.untried * child.side * frame.side
        + _HISTORY_WEIGHT * np.log1p(w.history[mover, child.action])
    )


@lean
def order_for_a_glance(w: Workspace) -> None:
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
def note_work(w: Workspace, ply: int, entry: Any) -> None:
    """Record what a finished frame has cost, and the move that cut it short, if one did."""
    task, frame, mover = w.task[0], w.frames[ply], w.states[ply, MOVER]
    work = _bit_length(task.nodes - frame.nodes)
    entry.guessed |= frame.guessed
    entry.work, entry.era = work, task.era
    if frame.score >= frame.beta and mover != CHANCE:
        frame.killer = frame.best
        w.history[mover, frame.best] += work * work


@lean
def wins_ties(task: Any, ply: int, action: int, rival: int) -> bool:
    """At the root, the seed ranks the moves, so that the order of search decides nothing."""
    return ply == 0 and bool(_luck(task.seed, action) > _luck(task.seed, rival))


@lean
def take_most_promising(w: Workspace, frame: Any) -> int:
    """Return the action to try next, and strike it off the frame's list."""
    chosen, highest = frame.first, w.promise[frame.first]
    for index in range(frame.first + 1, frame.first + frame.untried):
        if w.promise[index] > highest:
            chosen, highest = index, w.promise[index]
    action = w.moves[chosen]
    strike_off(w, frame, chosen)
    return action


@lean
def strike_off(w: Workspace, frame: Any, index: int) -> None:
    """The others keep their order, so that it does not depend on what the table has settled."""
    frame.untried -= 1
    for later in range(index, frame.first + frame.untried):
        w.moves[later], w.promise[later] = w.moves[later + 1], w.promise[later + 1]


@lean
def _luck(seed: np.uint64, action: int) -> np.uint64:
    return mix(mix(seed * np.uint64(action + 1)))


@lean
def _bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits
