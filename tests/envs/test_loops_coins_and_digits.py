import functools
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.core.picture import Disc, Patch


@functools.cache
def grundy(state):
    options = {grundy(state.play(move)) for move in state.legal_moves()}
    return next(value for value in itertools.count() if value not in options)


@pytest.mark.parametrize(
    ("name", "values"),
    [("rim", list(range(1, 13))), ("rayles", [1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6, 4])],
)
def test_rim_is_nim_and_rayles_is_kayles(name, values):
    starts = (pz.make(name, dots=dots, misere=False).initial() for dots in range(1, 13))
    assert list(map(grundy, starts)) == values


@pytest.mark.parametrize("name", ["rim", "rayles"])
def test_the_last_loop_loses_by_default(name):
    assert pz.make(name, dots=2).initial().play("2:0+0").returns == (-1, 1)


def test_regions_of_one_size_are_one_choice():
    game = pz.make("rim", dots=5)
    state = game.initial().play("5:2+2")
    assert game.rules.region_sizes(state.array) == [2, 2]
    assert state.legal_moves() == ["2:0+0", "2:1+0"]


def test_loops_are_drawn_apart_and_round_their_regions():
    picture = pz.make("rim").initial().play_all("12:6+3 6:3+2").picture()
    _, *loops = (
        [x for x, _ in shape.points] for shape in picture.shapes if isinstance(shape, Patch)
    )
    dots = [shape.centre[0] for shape in picture.shapes if isinstance(shape, Disc) and shape.target]
    assert all(max(left) < min(right) for left, right in itertools.pairwise(loops))
    assert [sum(min(loop) < x < max(loop) for x in dots) for loop in loops] == [3, 2, 0, 0]
    assert len(dots) == 8
    assert picture.clicks["3:1+1"] == ("dot 2 of 3", "dot 2 of 3")


@given(st.integers(1, 12), st.integers(2, 9))
def test_two_coins_have_their_known_values(left, distance):
    coins = [left, left + distance]
    assert grundy(pz.make("welter", coins=coins).initial()) == ((left - 1) ^ (coins[1] - 1)) - 1
    assert grundy(pz.make("coin_strip", coins=coins).initial()) == distance - 1


def test_only_in_welter_may_a_coin_pass():
    welter = pz.make("welter", coins=[4, 2])
    assert welter.rules.coin_squares(welter.initial().play("4-1").array) == [1, 2]
    start = pz.make("coin_strip", coins=[4, 2]).initial()
    for move, reason in {"4-1": "may not pass", "4-2": "already holds", "3-1": "no coin"}.items():
        with pytest.raises(UserError, match=reason):
            start.play(move)


def test_a_zero_takes_all_to_its_right_and_leading_zeros_count():
    game = pz.make("digital_deletions", digits="00710")
    assert game.rules.remaining_digits(game.initial().play_all("3:0 3:x").array) == [0, 0]
    assert game.initial().play("1:x").returns == (-1, 1)
    with pytest.raises(UserError, match="that digit is 7, and only a zero"):
        game.initial().play("3:x")


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("rim", "dots", 0),
        ("rayles", "dots", 49),
        *(("welter", "coins", coins) for coins in ([], [3, 3], [1, 2], [0, 4], [129])),
        *(("digital_deletions", "digits", digits) for digits in ("", "12a", "-1", "1" * 65)),
    ],
)
def test_a_bad_option_is_named(name, option, value):
    with pytest.raises(UserError, match=f"^{option} must"):
        pz.make(name, **{option: value})
