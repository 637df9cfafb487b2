"""OFF_BOARD as an index is refused where it changes the game, and only there."""

import linecache
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest

from pencilzero import kit
from pencilzero.envs.checking.off_board import stays_on_board
from pencilzero.envs.checking.playouts import Broken, Visit

GRID = kit.Grid(3, 3)
LAST, BOARD = kit.fields(2)
SOURCE = """
@kit.compiled
def right_of(cell):
    return kit.OFF_BOARD if cell % 3 == 2 else cell + 1

@kit.compiled
def idle(state, t, out):
    pass

@kit.compiled
def apply(state, t, cell):
    board, padded = state[BOARD:-1], state[BOARD:]
    for near in t.around[cell]:
        {}
"""


class Tables(NamedTuple):
    around: kit.Table
    steps: kit.Table


def examine(line, folder):
    """Run the check on made-up positions, so that nothing has to be compiled."""
    file, names = folder / "mine.py", {"kit": kit, "BOARD": BOARD, "__name__": "mine"}
    file.write_text(SOURCE.format(line))
    linecache.checkcache()
    exec(compile(file.read_text(), file, "exec"), names)
    rules = SimpleNamespace(
        hooks=kit.Hooks(names["idle"], names["apply"], names["idle"]),
        tables=lambda: Tables(GRID.neighbours(kit.KING), np.array([-1, 0, 1])),
    )
    encoding = kit.Encoding(["stones"], GRID.shape)
    game = SimpleNamespace(rules=rules, encoding=encoding, actions=GRID.names())
    arrays = np.random.default_rng(0).integers(3, size=(45, BOARD + GRID.cells + 1), dtype="i2")
    arrays[:, :LAST] = 0
    states = [SimpleNamespace(array=array, to_move=0, game=game) for array in arrays]
    stays_on_board(game, [Visit(state, (), n % GRID.cells) for n, state in enumerate(states)])


@pytest.mark.parametrize(
    "line",
    [
        "board[near] = 3",
        "board[cell] += board[near] == 1",
        "board[cell] += board.copy()[near]",
        "state[BOARD + near] = 3",
        "board[cell] += state[near + BOARD]",
        "board[t.around[cell]] = 3",
        "board[right_of(cell)] = 3",
        "board[cell] += t.around[near, 4] >= 0",
    ],
)
def test_an_index_that_matters_is_refused_with_its_line(line, tmp_path):
    with pytest.raises(Broken) as broken:
        examine(line, tmp_path)
    assert f"mine.py, line 14, `{line}`: an index here is OFF_BOARD" in str(broken.value)


@pytest.mark.parametrize(
    "line",
    [
        "if near != kit.OFF_BOARD: board[near] = 3",
        "board[cell] += board[near] == 1 and near >= 0",
        "board[cell] += (near != kit.OFF_BOARD) * state[BOARD + near]",
        "padded[near] = 3",
        "board[cell] += board[-1]",
        "board[cell] += state[BOARD + 4 + t.steps[cell % 3]]",
    ],
)
def test_a_harmless_index_passes(line, tmp_path):
    examine(line, tmp_path)
