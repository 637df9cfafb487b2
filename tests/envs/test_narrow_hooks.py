"""The hook `narrow` never drops a move that is better than those that it keeps."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pencilzero as pz

GAMES = {
    "connect4": pz.make("connect4"),
    "pen_soccer": pz.make("pen_soccer", width=4, length=6),
    "exactly five": pz.make("gomoku", size=8, free_start=True),
    "freestyle": pz.make("gomoku", size=8, free_start=True, rule="freestyle"),
}


def kept_moves(state):
    return [state.game.actions[action] for action in state.narrowed_actions()]


def forces_a_win(state, seat):
    """Check by the rules alone that the one kept move wins each time, whatever is answered."""
    if state.is_over:
        return state.winner == seat
    if state.to_move != seat:
        return all(forces_a_win(state.play(move), seat) for move in state.legal_moves())
    kept = kept_moves(state)
    return len(kept) == 1 and forces_a_win(state.play(kept[0]), seat)


@pytest.mark.parametrize("game", GAMES.values(), ids=list(GAMES))
@settings(max_examples=8, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_either_the_kept_move_wins_or_every_dropped_one_loses(game, seed):
    state, rng = game.initial(), np.random.default_rng(seed)
    while not state.is_over:
        kept, seat = kept_moves(state), state.to_move
        dropped = set(state.legal_moves()) - set(kept)
        assert kept and set(kept) <= set(state.legal_moves())
        if dropped and not forces_a_win(state, seat):
            assert all(forces_a_win(state.play(move), 1 - seat) for move in dropped), state
        state = state.play(state.random_move(rng))


@pytest.mark.parametrize(
    ("rule", "moves", "kept"),
    [
        ("standard", "d4 a1 e4 a8 f4", {"c4", "g4"}),  # an open three, with room on both sides
        ("standard", "a4 a1 b4 a8 c4 h1 e4 h8 f4", None),  # d4 would make six
        ("freestyle", "a4 a1 b4 a8 c4 h1 e4 h8 f4", {"d4"}),
    ],
)
def test_gomoku_answers_just_the_threats_of_its_rule(rule, moves, kept):
    state = pz.make("gomoku", size=8, free_start=True, rule=rule).initial().play_all(moves)
    assert set(kept_moves(state)) == (kept or set(state.legal_moves()))


def test_gomoku_finds_a_win_by_several_fours():
    # e1 forces d1. Then e4 makes fours both up and across.
    moves = "a1 h8 b1 a4 c1 h6 e2 a8 e3 h2 b4 c8 c4 f8 d4 a6"
    state = GAMES["exactly five"].initial().play_all(moves)
    assert forces_a_win(state, 0)
