"""Compiled code does not check its indices, so one pass runs with Numba's checks on."""

import os
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
OVERRUN = """
import numpy as np
import pencilzero as pz
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.search import Search

game = pz.make("connect4")
searcher = Search(game, SearchOptions(), trees=1, nodes=2)
searcher.start(np.stack([game.initial().array]), 1)
# Logits for only three of the seven actions.
searcher.run(lambda rows: (np.zeros((1, 3), np.float32), np.zeros((1, 2), np.float32)))
"""

pytestmark = pytest.mark.slow


def test_games_search_and_self_play_stay_in_bounds(spawn):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    assert "IndexError" in spawn("-c", OVERRUN, env=checked).stderr

    parts = "envs/test_conformance.py", "mcts", "models/test_tables.py", "training/test_selfplay.py"
    result = spawn("-m", "pytest", "-q", *(TESTS / part for part in parts), env=checked)
    assert result.returncode == 0, result.stdout
