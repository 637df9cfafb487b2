"""Compiled code does not check its indices, so one pass runs with Numba's checks on."""

import os
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
OVERRUN = """
import numpy as np
from pencilzero.training.targets import to_td_targets

# Three moves, and a proof for only one of them.
values = np.zeros((3, 2), np.float32)
to_td_targets(values, np.zeros(1, np.bool_), values.copy(), np.zeros(2), 0.0)
"""

pytestmark = pytest.mark.slow


def test_games_search_and_self_play_stay_in_bounds(spawn):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    assert "IndexError" in spawn("-c", OVERRUN, env=checked).stderr

    parts = "envs/test_conformance.py", "mcts", "models/test_tables.py", "training/test_selfplay.py"
    parts += ("envs/test_any_instance.py",)
    result = spawn("-m", "pytest", "-q", *(TESTS / part for part in parts), env=checked)
    assert result.returncode == 0, result.stdout
