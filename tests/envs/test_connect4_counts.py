"""Connect 4's distinct positions, against John Tromp's published counts."""

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.base.compiler import compiled
from pencilzero.envs.core.engine import list_legal, step
from pencilzero.envs.square.connect4 import BOARD


@pytest.mark.parametrize(("cols", "rows", "positions"), [(3, 3, 869), (4, 3, 12_031)])
def test_states_hash_alike_exactly_when_the_positions_are_the_same(cols, rows, positions):
    level, total = {pz.make("connect4", cols=cols, rows=rows).initial()}, 0
    while level:
        total += len(level)
        level = {state.play(move) for state in level for move in state.legal_moves()}
    assert total == positions


@compiled
def exact_key(state, cols, rows):
    """For each column, rows + 1 bits: a leading one, then a bit for each stone."""
    key = 0
    for col in range(cols):
        bits = 1
        for row in range(rows):
            stone = state[BOARD + row * cols + col]
            if stone:
                bits = 2 * bits + stone - 1
        key = (key << (rows + 1)) + bits
    return key


@compiled
def count_positions(engine, start, seen, cols, rows):
    actions, replies = np.empty(cols, np.int32), np.empty(cols, np.int32)
    waiting, total = [start], 1
    while waiting:
        state = waiting.pop()
        for index in range(list_legal(engine, state, actions)):
            child = state.copy()
            step(engine, child, np.int64(actions[index]), replies)
            key = exact_key(child, cols, rows)
            if not seen[key]:
                seen[key] = True
                total += 1
                waiting.append(child)
    return total


@pytest.mark.parametrize(
    ("cols", "rows", "positions"),
    [(4, 4, 161_029), pytest.param(5, 4, 3_945_711, marks=pytest.mark.slow)],
)
def test_larger_boards(cols, rows, positions):
    game = pz.make("connect4", cols=cols, rows=rows)
    seen = np.zeros(2 ** (cols * (rows + 1)), bool)
    assert count_positions(game.engine, game.initial().array.copy(), seen, cols, rows) == positions
