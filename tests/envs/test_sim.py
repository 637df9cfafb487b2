import numpy as np
import pytest

import pencilzero as pz
from pencilzero.base.errors import UserError


def test_only_a_triangle_of_one_colour_loses():
    start = pz.make("sim").initial()
    assert start.play_all("1-2 4-5 2-3 4-6 1-3").returns == (-1, 1)
    assert not start.play_all("1-2 2-3 1-3").is_over


def test_a_pentagon_against_a_pentagram_is_a_draw():
    end = pz.make("sim", vertices=5).initial().play_all("1-2 1-3 2-3 3-5 3-4 2-5 4-5 2-4 1-5 1-4")
    assert end.returns == (0, 0)


def test_six_vertices_never_give_a_draw():
    rng, game = np.random.default_rng(0), pz.make("sim")
    for _ in range(200):
        state = game.initial()
        while not state.is_over:
            state = state.play(rng.choice(state.legal_moves()))
        assert state.returns != (0, 0)


def test_the_heuristic_counts_safe_lines():
    state = pz.make("sim").initial().play_all("1-2 3-4 2-3 5-6")
    assert state.heuristic(0) == -state.heuristic(1) < 0


@pytest.mark.parametrize("vertices", [2, 13])
def test_the_size_has_limits(vertices):
    with pytest.raises(UserError, match="vertices must be from 3 to 12"):
        pz.make("sim", vertices=vertices)
