"""The built-in games that count points: their scores, and the option `payoff=margin`."""

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.envs.core.options import declared_options
from pencilzero.envs.registry import built_in, remake, rules_of

SMALL = {
    "dots_and_boxes": ({"rows": 2, "cols": 3}, 6),
    "pen_halma": ({"rows": 5, "cols": 4}, 3),
    "pen_mancala": ({}, 24),
    "product": ({"size": 3}, 64),
}
"""Each game's options, and its widest margin."""


def test_every_game_with_the_option_is_listed_here():
    assert {name for name in built_in() if "payoff" in declared_options(rules_of(name))} == {*SMALL}


@pytest.mark.parametrize("name", SMALL)
def test_the_option_changes_only_the_returns_which_follow_the_scores(name):
    options, widest = SMALL[name]
    game, graded = pz.make(name, **options), pz.make(name, payoff="margin", **options)
    assert graded.is_graded and not game.is_graded
    rng, margins = np.random.default_rng(0), set()
    for _ in range(40):
        state, twin = game.initial(), graded.initial()
        while not state.is_over:
            assert twin.legal_moves() == state.legal_moves()
            assert (twin.observation() == state.observation()).all()
            assert -1 < twin.heuristic(0) < 1
            move = state.random_move(rng)
            state, twin = state.play(move), twin.play(move)
        first, second = twin.scores
        assert state.scores == twin.scores and min(first, second) >= 0
        margin = first - second or state.returns[0]  # Product breaks a tie.
        assert twin.returns == (margin / widest, -margin / widest)
        assert state.returns == (np.sign(margin), -np.sign(margin))
        assert graded.position(twin.diagram(), 0).returns == twin.returns
        margins.add(margin)
    assert len(margins) > 2


@pytest.mark.parametrize("name", SMALL)
def test_what_was_stored_without_the_option_is_a_game_to_win(name):
    game = pz.make(name)
    stored = game.identity()
    del stored["options"]["payoff"]
    assert remake(stored) == game and game.difference(stored, instance=True) is None
    with pytest.raises(ValueError, match="its payoff is win, not margin"):
        pz.agent("zoo", pz.make(name, payoff="margin"))
