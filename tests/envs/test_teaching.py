"""What a player is told."""

import random
import re

import pytest

import pencilzero as pz
from pencilzero.envs.core.picture import Disc
from pencilzero.envs.core.rules import Rules
from pencilzero.envs.graphs._sprouts.picture import DEAD_RADIUS
from pencilzero.envs.notation import teaching
from pencilzero.envs.registry import built_in, configure

A_PROMPT = re.compile("choose|click|next stone|to place|lead the path", re.IGNORECASE)


@pytest.mark.parametrize("name", built_in())
def test_a_game_says_what_to_click_and_at_its_end_only_why(name):
    for seed, options in enumerate(configure(name, {}).samples * 3):
        state, rng = pz.make(name, **options).initial(), random.Random(seed)
        while not state.is_over:
            assert state.chances() or teaching.prompt(state) not in ("", Rules.click_hint)
            state = state.play(rng.choice(state.legal_moves()))
        reason = teaching.ending(state).reason
        assert re.fullmatch(r"[A-Z].{12,}\.", reason)
        assert "reached the goal" not in reason  # That is for a user's game that says nothing.
        assert teaching.prompt(state) == ""
        assert not A_PROMPT.search(f"{reason} {state.picture().caption}")


@pytest.mark.parametrize(
    ("name", "options", "moves", "reason", "shapes"),
    [
        ("connect4", {}, "1212121", "Black has four in a line.", 1),
        (
            "hex",
            {"size": 2, "swap": True},
            "a1 swap b1 a2",
            "Black has joined both of its sides.",
            2,
        ),
        ("nim", {"heaps": [1]}, "1:1", "left for Second, and that loses.", 0),
        ("nim", {"heaps": [1], "misere": True}, "1:1", "left for Second, and that wins.", 0),
        ("sim", {}, "1-2 4-5 1-3 4-6 2-3", "Blue has completed the triangle 1-2-3.", 1),
        (
            "atari_go",
            {"size": 3},
            "a2 a1 b1",
            "The marked stones of White have no liberty left.",
            1,
        ),
        (
            "dots_and_boxes",
            {"rows": 1, "cols": 1},
            "a1-b1 a2-b2 a1-a2 b1-b2",
            "0 for Blue, and 1 for Red",
            0,
        ),
    ],
)
def test_the_end_is_explained_and_shown(name, options, moves, reason, shapes):
    ending = teaching.ending(pz.make(name, **options).initial().play_all(moves))
    assert reason in ending.reason
    assert len(ending.shapes) == shapes


@pytest.mark.parametrize(
    ("name", "moves", "clicked", "reason"),
    [
        ("hex", "a1", ["a1"], "that cell is taken"),
        ("dots_and_boxes", "a1-b1", ["a1-b1"], "already drawn"),
        ("domineering", "", ["a1-b1"], "your dominoes are vertical"),
        ("coin_strip", "", ["4"], "no coin on square 4"),
        ("coin_strip", "", ["10", "4"], "may not pass another"),
        ("hex", "", [], "That is not a move. Choose an empty cell"),
    ],
)
def test_a_refused_click_gets_the_games_own_reason(name, moves, clicked, reason):
    assert reason in teaching.why_refused(pz.make(name).initial().play_all(moves), clicked)


def test_the_goal_follows_misere():
    assert teaching.goal_of(configure("nim", {})) == "Take the last counter."
    assert "cannot move wins" in teaching.goal_of(configure("nim", {"misere": True}))
    assert "cannot move loses" in teaching.goal_of(configure("rim", {"misere": False}))


def test_a_refused_spot_in_sprouts_has_a_reason_and_the_new_curve_is_marked():
    state, rng = pz.make("sprouts", spots=3).initial(), random.Random(0)
    while not state.is_over:
        move, rules = rng.choice(state.legal_moves()), state.game.rules
        before, state = state, state.play(move)
        spots = [shape for shape in state.picture().shapes if isinstance(shape, Disc)]
        assert all(spot.target for spot in spots if spot.radius == DEAD_RADIUS)
        for name in {spot.target for spot in spots} - {None, *state.legal_moves()}:
            assert state.is_over or teaching.why_refused(state, [name]).startswith("Not there")
        if state.to_move != before.to_move:
            curve = rules.drawn_by(before.array.copy(), state.game.action(move), state.array)
            assert len(curve) == 2
            assert curve[0].points[0] == curve[1].points[0]


def test_a_loop_in_sprouts_is_marked_and_not_the_line_before_it():
    start = pz.make("sprouts", spots=3).initial().play_all("1a 2a")
    for move in start.legal_moves():
        before = start.play(move)
        if move not in before.legal_moves():
            continue
        while (after := before.play(move)).to_move == start.to_move:
            before, move = after, "1a"
        one, other = start.game.rules.drawn_by(
            before.array.copy(), start.game.action(move), after.array
        )
        assert one.points[-1] == other.points[-1]


def test_a_bounce_is_announced():
    start = pz.make("pen_soccer").initial()
    assert "has bounced" not in teaching.prompt(start.play_all("n e"))
    assert "has bounced" in teaching.prompt(start.play_all("n e sw"))
