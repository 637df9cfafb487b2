"""Pig and EinStein, and what any game with dice or scores offers."""

import random
import re

import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero import kit
from pencilzero.envs.checking.conformance import check_game
from pencilzero.envs.core.layout import DRAWN, OUTCOME, WON, margin_of, verdict
from pencilzero.envs.dice.pig import SCORES

SETUP = "a5 b5 c5 a4 b4 a3 e1 e2 e3 d1 d2 c1"
THEIR_STEPS = {"up": (0, -1), "left": (1, 0), "down": (0, 1), "right": (-1, 0)}


def pig(moves="", goal=20):
    return pz.make("pig", goal=goal).initial().play_all(moves)


def test_a_turn_of_pig_begins_with_a_roll():
    assert pig().to_move == pz.CHANCE == kit.CHANCE
    assert pig().chances() == pytest.approx(dict.fromkeys("123456", 1 / 6))
    assert (pig("4").to_move, pig("4").legal_moves()) == (0, ["roll", "hold"])
    assert pig("4").chances() == {}
    assert not pig().observation().any()


def test_a_one_loses_the_turns_points_and_holding_keeps_them():
    end = pig("6 roll 5 hold  6 roll 1  1  4 hold  3 roll 6")
    assert (end.returns, end.scores, end.winner, end.to_move) == ((1, -1), (20, 4), 0, 0)
    assert pig("6 roll 5 hold 6").scores is None


def test_pig_is_a_draw_at_its_limit():
    end = pig("1 " * 800)
    assert (end.returns, end.winner, end.to_move) == ((0, 0), None, 0)


def test_a_seat_and_chance_cannot_play_each_others_moves():
    with pytest.raises(ValueError, match="dice are next, and can give 1 2 3 4 5 6"):
        pig("hold")
    with pytest.raises(ValueError, match="the choice is to roll or to hold"):
        pig("2 2")
    with pytest.raises(ValueError, match="no dice are to be rolled"):
        pig("2").roll(0.5)


def test_a_number_always_gives_the_same_roll():
    assert [pig().roll(n / 12) for n in (0, 1, 3, 5, 7, 9, 11, 12)] == list("11234566")
    for bad in 7, 1.5, None:
        with pytest.raises(ValueError, match="luck"):
            pig().roll(bad)


@given(st.integers(-40_000, 40_000))
def test_a_state_keeps_its_margin_beside_its_verdict(margin):
    state = kit.blank(2)
    kit.end_by_margin(state, margin)
    assert verdict(int(state[OUTCOME])) == (DRAWN if margin == 0 else WON + (margin < 0))
    assert margin_of(int(state[OUTCOME])) == np.clip(margin, -30_000, 30_000)


def test_a_missing_cube_leaves_the_choice_of_its_neighbours():
    state = pz.make("einstein").initial().play_all(f"{SETUP} 1 a5-b4 1 e1-d1 5")
    assert {move[:2] for move in state.legal_moves()} == {"a4", "a3"}
    with pytest.raises(ValueError, match="a roll of 5 moves cube 4 or 6"):
        state.play("b4-c3")


def their_cubes(theirs):
    """Each cube's column and row on our board, which is theirs turned half round."""
    cells = re.findall(r"\|(..)\|", str(theirs))
    return {cube: (4 - at % 5, at // 5) for at, cube in enumerate(cells) if cube != "__"}


def cell(col, row):
    return f"{'abcde'[col]}{row + 1}"


def our_move(text, cubes):
    if text.startswith("roll"):
        return text[-1]
    cube, way = text.lower().rstrip("*").split("-")
    (col, row), diagonal = cubes[cube], (1, -1) if cube[0] == "w" else (-1, 1)
    right, up = THEIR_STEPS.get(way, diagonal)
    return f"{cell(col, row)}-{cell(col + right, row + up)}"


def test_einstein_agrees_with_open_spiel_in_a_thousand_random_games():
    """There, White moves first but is player 1, and a side's set-up is one move of chance."""
    game, reference = pz.make("einstein"), pyspiel.load_game("einstein_wurfelt_nicht")
    rng, wiped_out = random.Random(0), 0
    for _ in range(1000):
        theirs = reference.new_initial_state()
        for _ in range(2):
            theirs.apply_action(rng.choice(theirs.legal_actions()))
        cubes = their_cubes(theirs)
        ours = game.initial().play_all(cell(*cubes[side + n]) for side in "wb" for n in "123456")
        while not theirs.is_terminal():
            cubes, is_roll = their_cubes(theirs), theirs.is_chance_node()
            moves = {our_move(theirs.action_to_string(a), cubes): a for a in theirs.legal_actions()}
            assert sorted(ours.legal_moves()) == sorted(moves)
            assert ours.to_move == (pz.CHANCE if is_roll else 1 - theirs.current_player())
            move = rng.choice(sorted(moves))
            theirs.apply_action(moves[move])
            ours = ours.play(move)
        assert ours.returns == tuple(theirs.returns()[::-1])
        wiped_out += len({cube[0] for cube in their_cubes(theirs)}) == 1
    assert wiped_out


def faulty(game, **members):
    return pz.Game(type("Faulty", (type(game.rules),), members)(**game.options))


def problems(game):
    return " ".join(filter(None, (result.problem for result in check_game(game, games=5))))


def test_check_wants_the_moves_of_chance_listed():
    assert "chance plays '6' at the start: list its moves in outcomes()" in problems(
        faulty(pig().game, outcomes=lambda _: list("12345"))
    )
    with pytest.raises(ValueError, match=r"outcomes\(\) names '7', which actions\(\) must"):
        faulty(pig().game, outcomes=lambda _: list("1234567"))


@kit.compiled
def no_sixes(state, t, outcome):
    return 1.0 if outcome < 7 else 0.0


@kit.compiled
def by_points(state, t, seat):
    return (state[SCORES + seat] - state[SCORES + 1 - seat]) / 20


def test_hooks_give_odds_and_graded_returns_and_are_held_to_their_ranges():
    hooks = pig().game.rules.hooks._replace(odds=no_sixes, returns=by_points)
    game = faulty(pig().game, hooks=hooks)
    assert game.is_graded and not pig().game.is_graded
    end = game.initial().play_all("1 5 hold 5 roll 5 roll 5 roll 5")
    assert (end.returns, end.winner) == ((0.75, -0.75), 0)
    with pytest.raises(ValueError, match="a number from -1 to 1"):
        _ = game.initial().play_all("6 roll 6 roll 6 roll 6").returns
    with pytest.raises(ValueError, match="a weight above 0"):
        game.initial().chances()
