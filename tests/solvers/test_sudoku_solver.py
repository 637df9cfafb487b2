import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.envs.puzzles import _sudoku_cover as cover
from pencilzero.envs.puzzles.sudoku import ESCARGOT
from pencilzero.solvers.solve import Solver, is_hopeless


def sparse_start(rng, size, clues):
    """Clues that do not clash directly, whether or not they leave a solution."""
    state = pz.make("sudoku", puzzle="." * size**2, any_order=True).initial()
    for _ in range(clues):
        after = state.play(rng.choice(state.legal_moves()))
        state = state if after.is_over else after
    return state


@given(st.integers(0, 2**32), st.booleans())
def test_it_agrees_with_the_search(seed, any_order):
    game = pz.make("sudoku", size=4, any_order=any_order)
    state = pz.State(game, sparse_start(np.random.default_rng(seed), 4, 5).array)
    direct, searching = (Solver(game, megabytes=1, use_theory=use) for use in (True, False))
    assert dict(direct.move_values(state)) == dict(searching.move_values(state))
    assert is_hopeless(state) == (searching.returns(state) != (1,))
    assert state.play_all(direct.line(state)).returns == pytest.approx(searching.returns(state))


@pytest.mark.parametrize("any_order", [False, True])
def test_hard_puzzles_need_no_search_in_any_order(any_order):
    game = pz.make("sudoku", any_order=any_order)
    solver = Solver(game)
    sparse = pz.make("sudoku", puzzle=ESCARGOT[:54] + "." * 27, any_order=any_order)
    for start in game.initial(), game.generate(0), pz.State(game, sparse.initial().array):
        assert solver.returns(start) == start.play_all(solver.line(start)).returns == (1,)
    assert solver.nodes_searched == 0


def test_a_sparse_grid_with_no_solution_is_soon_refuted(cli, monkeypatch):
    # Three digits have two cells between them in the last box, and all else is open.
    rows = [
        "......1..",
        "......2..",
        "......3..",
        ".......1.",
        ".......2.",
        ".......3.",
        "123......",
    ]
    hopeless = "".join(rows).ljust(81, ".")
    branches = []
    branch = cover._Search._branch
    monkeypatch.setattr(cover._Search, "_branch", lambda *a: branches.append(1) or branch(*a))
    output = cli("solve", "env=sudoku", f"env.puzzle={hopeless}", "env.any_order=true")
    assert "has no solution" in output
    assert "Returns: below 0" in output
    assert 0 < len(branches) < 1000
