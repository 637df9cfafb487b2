"""A game that carries its instance must be the same game as each of those instances."""

import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.registry import remake

SMALLER = {
    "col": {"map": "a: b c\nb: c d\ne: d\nf:\n"},
    "hackenbush": {"edges": [[0, 1, "blue"], [1, 2, "red"], [1, 2], [2, 2], [0, 3], [3, 1]]},
    "nim": {"heaps": [9, 0, 4]},
    "coin_strip": {"coins": [4, 9, 17]},
    "welter": {"coins": [2, 19]},
    "digital_deletions": {"digits": "90917"},
    "rim": {"dots": 7},
    "rayles": {"dots": 9},
}


@pytest.mark.parametrize("name", SMALLER)
@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), is_default=st.booleans())
def test_a_game_goes_the_same_way_inside_the_larger_one(name, seed, is_default):
    large, rng = pz.make(name, instances="random"), np.random.default_rng(seed)
    game = pz.make(name, **({} if is_default else SMALLER[name]))
    assert large.rules.holds(game.rules)
    state = game.initial()
    inside = pz.State(large, large.rules.embed(game.rules, state.array))
    while not state.is_over:
        assert len(inside.legal_actions) == len(state.legal_actions)
        assert inside.heuristic(0) == pytest.approx(state.heuristic(0))
        choice = rng.integers(len(state.legal_actions))
        state, inside = (s.play(s.legal_moves()[choice]) for s in (state, inside))
        assert np.array_equal(inside.array, large.rules.embed(game.rules, state.array))
    assert inside.returns == state.returns


@pytest.mark.parametrize("name", SMALLER)
def test_fresh_instances_differ_and_end_in_time(name):
    game, rng = pz.make(name, instances="random"), np.random.default_rng(0)
    assert remake(game.identity()) == pickle.loads(pickle.dumps(game)) == game != pz.make(name)
    starts = [game.generate(seed) for seed in range(40)]
    assert len(set(starts)) > 5
    assert starts[0].picture().shapes
    for state in starts:
        assert np.array_equal(game.rules.embed(game.rules, state.array), state.array)
        while not state.is_over:
            assert np.isfinite(state.observation()).all()
            state = state.play(rng.choice(state.legal_moves()))


def test_maps_are_planar_and_pictures_are_of_all_three_kinds():
    col, bush = (pz.make(name, instances="random") for name in ("col", "hackenbush"))
    maps = [col.generate(seed) for seed in range(60)]
    assert all(nx.is_planar(nx.Graph(col.rules._borders(m.array).tolist())) for m in maps)
    assert {12, 24} <= {len(state.legal_actions) for state in maps}
    pictures = (bush.rules.remaining_edges(bush.generate(seed).array) for seed in range(60))
    kinds = {"".join(sorted({e.colour[0] for e in edges.values()})) for edges in pictures}
    assert {"g", "br", "bgr"} <= kinds


@pytest.mark.parametrize(("name", "advice"), [("hex", "try vary"), ("sudoku", "has them already")])
def test_other_games_say_what_to_do_instead(name, advice):
    with pytest.raises(UserError, match=advice):
        pz.make(name, instances="random")
