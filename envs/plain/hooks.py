"""The state of a game in plain Python, and the compiled hooks that all such games share.

A state has a bit for each legal action, and then the *line*: the actions that lead to the position
from the start. It thus means the same in any process, and nothing is ever pickled. A state that is
kept for learning has the observation in place of its line, so that the learner calls no Python.
"""

import math
from typing import NamedTuple

import numpy as np

from pencilzero.base.compiler import compiled
from pencilzero.envs.core.layout import MOVER, Ints, Mask, Planes, Table, fields
from pencilzero.envs.inferring.reading import ReadingTables, fill
from pencilzero.envs.plain.calling import ask

SYMMETRY, LENGTH, LEGAL = fields(3)
KEPT = -1
"""The length of the line, in a state that is kept for learning."""
PLAY, OBSERVE, REFUSE, ESTIMATE, WEIGH, PAY = range(6)
"""The questions that the hooks ask of Python."""


class Tables(NamedTuple):
    callee: int  # the id of the function that answers
    body: int  # where the line or the observation begins
    images: Table  # [symmetries, actions]: each action's image
    sources: Table  # [symmetries, observation size]: where each entry of an image comes from
    reading: ReadingTables


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    for action in _legal_actions(state, t):
        mask[action] = 1


@compiled
def apply(state: Ints, t: Tables, action: int) -> None:
    if state[SYMMETRY] != 0:
        raise RuntimeError("a symmetry's image of a game in plain Python cannot be played on")
    ask(t.callee, PLAY, _line(state, t), action, state)


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    sources = t.sources[state[SYMMETRY]]
    seen, image = np.empty(len(sources), np.float32), np.empty(len(sources), np.float32)
    if state[LENGTH] == KEPT:
        halves = seen.view(np.int16)
        for index in range(len(halves)):
            halves[index] = state[t.body + index]
    else:
        ask(t.callee, OBSERVE, _line(state, t), 0, seen)
    for index in range(len(image)):
        image[index] = seen[sources[index]]
        if not math.isfinite(image[index]):
            ask(t.callee, REFUSE, _line(state, t), 0, seen)
    fill(t.reading, image, state[MOVER], _legal_actions(state, t), planes)


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    return _number(state, t, ESTIMATE, seat)


@compiled
def odds(state: Ints, t: Tables, outcome: int) -> float:
    return _number(state, t, WEIGH, outcome)


@compiled
def returns(state: Ints, t: Tables, seat: int) -> float:
    return _number(state, t, PAY, seat)


@compiled
def _number(state: Ints, t: Tables, question: int, argument: int) -> float:
    answer = np.empty(1, np.float64)
    ask(t.callee, question, _line(state, t), argument, answer)
    return answer[0]


@compiled
def _line(state: Ints, t: Tables) -> Ints:
    if state[LENGTH] == KEPT:
        raise RuntimeError("a state that is kept for learning has only its observation")
    return state[t.body : t.body + state[LENGTH]]


@compiled
def _legal_actions(state: Ints, t: Tables) -> Mask:
    actions, count = np.empty(t.images.shape[1], np.int32), 0
    for word in range(t.body - LEGAL):
        bits, action = np.int64(state[LEGAL + word]) & 0xFFFF, 16 * word
        while bits:
            if bits & 1:
                actions[count] = t.images[state[SYMMETRY], action]
                count += 1
            bits, action = bits >> 1, action + 1
    return actions[:count]
