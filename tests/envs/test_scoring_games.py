"""Product, and the games of the majority family."""

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.majority import _majority, election, pen_mancala


def after(name, moves, **options):
    return pz.make(name, **options).initial().play_all(moves)


def movers(name, moves, **options):
    return [after(name, moves[:count], **options).to_move for count in range(len(moves))]


def test_product_places_one_stone_and_then_two_a_turn():
    moves = ["b:a2", "b:a3", "w:b1", "w:b2", "b:b3", "w:c1", "b:c2"]
    assert movers("product", moves, size=2) == [0, 1, 1, 0, 0, 1, 1]


@pytest.mark.parametrize(
    ("moves", "returns"),
    [
        ("b:a2 b:a3 b:c1 b:c2 w:b1 w:b2 w:b3", (1, -1)),  # 2 x 2, against one group
        ("b:a2 b:a3 b:b1 b:b2 b:b3 w:c1 w:c2", (-1, 1)),  # no score, so fewer stones win
        ("w:a2 w:a3 w:b1 w:b2 w:b3 w:c1 w:c2", (1, -1)),
    ],
)
def test_product_scores(moves, returns):
    assert after("product", moves, size=2).returns == returns


def test_white_plays_product_through_the_same_layer_as_black():
    game = pz.make("product", size=2)
    images = game.encoding.reflection.actions
    assert game.actions[images[game.action("w:a3")]] == "b:c1"
    assert (images[images] == np.arange(len(images))).all()


def test_product_shows_the_score_that_would_last_if_near_groups_joined():
    state = after("product", "b:a5 b:c5 b:i5 b:i4")  # one stone would join the first two
    planes = dict(zip(state.game.encoding.planes, state.observation()[:, 0, 0]))
    side = "own" if state.to_move == 0 else "opponent"
    assert planes[f"{side}: score if each cluster became a group"] / planes[f"{side}: score"] == 2


def test_election_has_fifteen_lines_of_three():
    assert [len(line) for line in election.LINES] == [3] * 15
    for first in 0, 5, 10:
        cells = [cell for line in election.LINES[first : first + 5] for cell in line]
        assert sorted(cells) == list(range(15))


def test_the_order_of_stones_repeats_after_eight():
    moves = pz.make("sierpinski").actions[:11]
    assert movers("sierpinski", moves) == [0, 1, 1, 0, 1, 0, 0, 1, 0, 1, 1]


def test_eight_stones_can_win_sierpinski():
    state = after("sierpinski", "111 311 312 112 313 121 122 321 211 322 323 212 331 221")
    assert not state.is_over
    assert state.play("222").returns == (1, -1)


def test_the_majority_heuristic_is_the_chance_under_coin_tosses():
    # A cell decides the game when its partners split at each of the three levels.
    assert after("sierpinski", "").heuristic(0) == pytest.approx(0)
    assert after("sierpinski", "111").heuristic(0) == pytest.approx(1 / 8)
    assert after("election", "").heuristic(0) == pytest.approx(0)


def test_a_cells_sway_is_what_a_stone_there_would_gain():
    state = after("sierpinski", "111 311 312 112 313 121 122")
    sway = dict(zip(state.game.encoding.planes, state.observation()))[
        _majority.PLANES[_majority.SWAY]
    ]
    seat = state.to_move
    gains = np.array([state.play(move).heuristic(seat) for move in state.legal_moves()])
    gains -= state.heuristic(seat)
    assert sway[state.legal_actions] == pytest.approx(gains / gains.max())


def filled(state):
    return state.array[pen_mancala.FILLED : pen_mancala.CELLS].tolist()


def test_mancala_sows_each_colour_its_own_way():
    opened = after("pen_mancala", "1 5 1 5")
    assert filled(opened) == [4, 2, 2, 2, 4, 2, 2, 2]
    assert filled(opened.play("1")) == [4, 2, 2, 2, 4, 3, 3, 3]
    assert filled(opened.play_all("3 5")) == [4, 3, 2, 2, 4, 3, 3, 3]


def test_mancala_passes_over_full_sectors():
    state = after("pen_mancala", "1 1 1 1 2 8 2")
    assert filled(state) == [9, 2, 2, 2, 2, 2, 2, 2]
    assert filled(state.play("8")) == [9, 3, 2, 2, 2, 2, 2, 2]


def test_a_mancala_sowing_must_draw_a_stone():
    rng, seen = np.random.default_rng(0), 0
    for _ in range(10):
        state = after("pen_mancala", "")
        while not state.is_over:
            unfilled = [str(n + 1) for n, count in enumerate(filled(state)) if count < 9]
            if len(unfilled) == 1:
                seen += 1
                with pytest.raises(UserError, match="would draw no stone"):
                    state.play(unfilled[0])
            state = state.play(rng.choice(state.legal_moves()))
        board = state.array[pen_mancala.CELLS :].reshape(8, 9)
        black = (board[:, 5] == 1).sum() + 2 * (board[:, 8] == 1).sum()
        assert state.returns[0] == np.sign(black - 12)
    assert seen
