"""Expectiminimax, to a depth or to the end, for games with dice or with graded returns.

A score is an expected return, from -1 to 1. Where a seat moves, this is `alpha_beta` over such
scores. Where dice are next, the score is the hero's mean over the outcomes, which Ballard's
*-minimax prunes: each outcome has bounds, and the frame is done once their means leave its window
(Star1). A first pass raises those bounds cheaply, by trying one move after each outcome (Star2).

A roll and the move that follows it use up one unit of depth between them. A score is exactly
that of plain expectiminimax, whatever the table holds.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from pencilzero.base.compiler import kernel, lean
from pencilzero.envs.core.engine import estimate, final_returns, step, weigh
from pencilzero.envs.core.entries import NO_ACTION, NO_COUNTER
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import CHANCE, MOVER, copy_state
from pencilzero.solvers.errors import ENDLESS, Unsolvable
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

GRAIN = 1e-12
"""Expected returns are compared in these units, so that rounding errors break no tie."""
_INFINITY = 2.0
FRAME = frame_type(
    np.float64,
    ("is_chance", np.bool_),  # its outcomes stay listed, so `untried` is their count
    ("is_probe", np.bool_),  # only one move is tried, so the score is only a lower bound
    ("visit", np.int64),  # the outcomes that were passed, in the first pass and then the second
)
ENTRY = entry_type(np.float64)


class Dice(NamedTuple):
    """What expectiminimax needs beside the workspace. The first three lie beside its `moves`."""

    odds: NDArray[np.float64]
    lower: NDArray[np.float64]
    upper: NDArray[np.float64]
    returns: NDArray[np.float64]  # [seats]
    counter: int  # the field that counts moves, or NO_COUNTER
    seeks_repeats: bool


def make_dice(game: Game, moves: int) -> Dice:
    """Return room for a stack that lists so many moves."""
    odds, lower, upper = np.empty((3, moves if game.has_chance else 0))
    counter = NO_COUNTER if game.rules.tie_counter is None else int(game.rules.tie_counter)
    return Dice(odds, lower, upper, np.empty(game.seats), counter, bool(game.has_chance))


@register_jitable
def no_worse_than_a_loss(guess: float, seats: int) -> float:
    """Scale a heuristic to the returns: of three or four seats, a loser gets more than -1."""
    return guess / (seats - 1) if guess < 0 and seats > 2 else guess


@kernel
def advance(d: Dice, w: Workspace, until: int) -> bool:
    """Search on, until the count of nodes is `until` or the table wants to grow. True if done."""
    return _advance(d, w, until)


@lean
def _advance(d: Dice, w: Workspace, until: int) -> bool:
    task = w.task[0]
    if task.ply == NOT_STARTED:
        _open_root(d, w)
    while task.nodes < until and task.room > 0:
        ply = task.ply
        frame = w.frames[ply]
        action = _next_outcome(d, w, ply) if frame.is_chance else _next_move(w, ply)
        if action == NO_ACTION:
            _remember(w, ply)
            if ply == 0:
                return True
            task.ply -= 1
            _back_up(d, w, task.ply)
        elif _settles(d, w, ply, action):
            _back_up(d, w, ply)
        elif _is_worth_searching(w, ply):
            push(w)
            _prepare(d, w, task.ply)
    return False


@lean
def _open_root(d: Dice, w: Workspace) -> None:
    task, root = w.task[0], w.frames[0]
    task.ply = root.first = 0
    root.depth, root.action = task.depth, NO_ACTION
    root.beta = (
        _INFINITY if task.seed else 1.0
    )  # With a seed, a second winning move may be the one.
    root.floor = -root.beta
    _enter(w, task.ply)
    root.key = key_of(w.hasher, w.states[0], task.hero)
    if task.depth == 1 and task.is_timed and not root.is_chance:
        order_for_a_glance(w)
    else:
        _prepare(d, w, task.ply)


@lean
def _enter(w: Workspace, ply: int) -> None:
    """Play the frame's action on its state, and list the moves that follow."""
    task, frame, state = w.task[0], w.frames[ply], w.states[ply]
    moves = w.moves[frame.first : frame.first + w.engine.action_count]
    frame.untried = step(w.engine, state, frame.action, moves)
    frame.is_chance, frame.is_probe = state[MOVER] == CHANCE, False
    frame.side = 1 if state[MOVER] == task.hero or frame.is_chance else -1
    frame.score, frame.best, frame.guessed = -_INFINITY, NO_ACTION, False
    frame.nodes = task.nodes
    task.nodes += 1


@lean
def _next_move(w: Workspace, ply: int) -> int:
    """Return a seat's next move, with its window in the frame above, or NO_ACTION if it is done."""
    frame = w.frames[ply]
    has_probed = frame.is_probe and frame.best != NO_ACTION
    if frame.untried == 0 or frame.score >= frame.beta or has_probed:
        return NO_ACTION
    _pass_window(w, ply)
    return take_most_promising(w, frame)


@lean
def _pass_window(w: Workspace, ply: int) -> None:
    """Give the frame above the scores that would matter to the seat that moves at `ply`."""
    frame, child = w.frames[ply], w.frames[ply + 1]
    may_tie = ply == 0 and w.task[0].seed != 0
    child.floor, child.beta = max(frame.floor, frame.score - 2 * GRAIN * may_tie), frame.beta


@lean
def _next_outcome(d: Dice, w: Workspace, ply: int) -> int:
    """Return the next outcome of a roll as `_next_move` does, or score the frame if it is done."""
    frame, child = w.frames[ply], w.frames[ply + 1]
    low = high = total = 0.0
    for index in range(frame.first, frame.first + frame.untried):
        low += d.odds[index] * d.lower[index]
        high += d.odds[index] * d.upper[index]
        total += d.odds[index]
    # The odds may miss 1 in their last bit, and a certain win must score exactly 1.
    low, high = low / total, high / total
    while frame.visit < 2 * frame.untried and low < frame.beta and high > frame.floor:
        frame.visit += 1
        index = _outcome_in_hand(frame)
        if d.lower[index] < d.upper[index]:
            # Beyond these scores, this outcome alone takes the mean out of the frame's window.
            child.floor = d.upper[index] - (high - frame.floor + GRAIN) / d.odds[index]
            child.beta = d.lower[index] + (frame.beta - low + GRAIN) / d.odds[index]
            return w.moves[index]
    frame.score = high if high <= frame.floor else low
    return NO_ACTION


@lean
def _outcome_in_hand(frame: Any) -> int:
    return frame.first + frame.visit - 1 - frame.untried * (frame.visit > frame.untried)


@lean
def _settles(d: Dice, w: Workspace, ply: int, action: int) -> bool:
    """Open the frame above `ply` with a move, and return whether its score needs no search."""
    task, parent, child = w.task[0], w.frames[ply], w.frames[ply + 1]
    state = w.states[ply + 1]
    copy_state(w.states[ply], state)
    child.action, child.first = action, parent.first + parent.untried
    _enter(w, ply + 1)
    is_free = parent.is_chance and not child.is_chance
    child.depth = max(parent.depth - (not is_free), TO_THE_END)
    floor, beta = max(child.floor, -1.0), min(child.beta, 1.0)
    child.floor, child.beta = (floor, beta) if child.side == parent.side else (-beta, -floor)
    if child.untried == 0:
        final_returns(w.engine, state, d.returns)
        child.score = child.side * d.returns[task.hero]
        task.has_met_partial |= abs(child.score) < 1
        return True
    if child.depth == 0:
        guess = no_worse_than_a_loss(estimate(w.engine, state, task.hero), w.engine.seats)
        child.score, child.guessed = child.side * guess, True
        return True
    if child.depth == TO_THE_END and child.is_chance:
        # Bounds would have one position searched again for every window that leads to it.
        child.floor, child.beta = -1.0, 1.0
    child.key = key_of(w.hasher, state, task.hero)
    return _recall(slot_for(w.entries, child.key, task.era), child)


@lean
def _is_worth_searching(w: Workspace, ply: int) -> bool:
    """In the first pass over a roll, make the frame above a probe, if one could cut it short."""
    parent, child = w.frames[ply], w.frames[ply + 1]
    if not parent.is_chance or parent.visit > parent.untried:
        return True
    child.is_probe = child.untried > 1
    return not child.is_chance and (parent.beta < 1 if child.side == 1 else parent.floor > -1)


@lean
def _prepare(d: Dice, w: Workspace, ply: int) -> None:
    """Weigh a new frame's outcomes, or rate its moves."""
    frame = w.frames[ply]
    if frame.depth == TO_THE_END and d.seeks_repeats and not w.task[0].has_repeated:
        _look_for_a_repeat(d, w, ply)
    if frame.is_chance:
        first, count = frame.first, frame.untried
        weigh(w.engine, w.states[ply], w.moves[first:], count, d.odds[first:])
        for index in range(first, first + count):
            d.lower[index], d.upper[index] = -1.0, 1.0
        frame.visit = 0 if frame.floor > -1 or frame.beta < 1 else count
    elif frame.depth == TO_THE_END:
        _survey(d, w, ply)
    else:
        rate_by_memory(w, ply)


@lean
def _look_for_a_repeat(d: Dice, w: Workspace, ply: int) -> None:
    """Note whether a position on the way here was the same, but for the count of moves."""
    state = w.states[ply]
    for earlier in range(ply):
        field = 0
        while field < len(state) and (
            field == d.counter or state[field] == w.states[earlier, field]
        ):
            field += 1
        if field == len(state):
            if d.counter == NO_COUNTER:
                raise Unsolvable(ENDLESS)
            w.task[0].has_repeated = True


@lean
def _survey(d: Dice, w: Workspace, ply: int) -> None:
    """Play every move once. Strike off those that settle, and rate the rest by the heuristic."""
    frame = w.frames[ply]
    for index in range(frame.first + frame.untried - 1, frame.first - 1, -1):
        _pass_window(w, ply)
        if not _settles(d, w, ply, w.moves[index]):
            w.promise[index] = promise_of_child(w, ply)
            continue
        _back_up(d, w, ply)
        if frame.score >= frame.beta:
            return
        strike_off(w, frame, index)


@lean
def _back_up(d: Dice, w: Workspace, ply: int) -> None:
    parent, child = w.frames[ply], w.frames[ply + 1]
    score = child.score * child.side * parent.side
    if parent.is_chance:
        _narrow_outcome(d, _outcome_in_hand(parent), child)
        parent.guessed |= child.guessed
        return
    if ply == 0 and w.task[0].seed != 0:
        lead = np.rint(score / GRAIN) - np.rint(parent.score / GRAIN)
        is_better = lead + wins_ties(w.task[0], ply, child.action, parent.best) > 0
    else:
        is_better = score > parent.score
    if is_better:
        parent.score, parent.best = score, child.action
    # A cut-off rests on one move alone.
    parent.guessed = child.guessed or (parent.guessed and score < parent.beta)


@lean
def _narrow_outcome(d: Dice, index: int, child: Any) -> None:
    at_least = child.score if child.score > child.floor else -1.0
    at_most = child.score if child.score < child.beta and not child.is_probe else 1.0
    lower, upper = (at_least, at_most) if child.side == 1 else (-at_most, -at_least)
    d.lower[index], d.upper[index] = max(d.lower[index], lower), min(d.upper[index], upper)


@lean
def _recall(entry: Any, frame: Any) -> bool:
    """Bounds that rest on no guess hold at every greater depth too."""
    is_proof = not entry.guessed and 0 < entry.depth < frame.depth
    holds = entry.key == frame.key and (entry.depth == frame.depth or is_proof)
    return holds and take_bound(entry, frame)


@lean
def _remember(w: Workspace, ply: int) -> None:
    """Keep what a finished frame has taught: its bounds, and its best move."""
    task, frame = w.task[0], w.frames[ply]
    entry = slot_for(w.entries, frame.key, task.era)
    task.room -= entry.key == 0
    if entry.key != frame.key:
        entry.hint = frame.best
    if entry.key != frame.key or entry.depth != frame.depth:
        entry.key, entry.depth = frame.key, frame.depth
        entry.lower, entry.upper, entry.guessed = -1.0, 1.0, False
    if frame.score > frame.floor and not (frame.is_probe and frame.score <= entry.lower):
        entry.lower, entry.hint = frame.score, frame.best
    if frame.score < frame.beta and not frame.is_probe:
        entry.upper = frame.score
    note_work(w, ply, entry)
