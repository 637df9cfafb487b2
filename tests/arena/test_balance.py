import json

import pytest

import pencilzero as pz
from pencilzero.agents.base import Analysis
from pencilzero.agents.uniform import RandomAgent
from pencilzero.arena.balance import default_agents, first_move_classes, solve_start
from pencilzero.arena.variety import move_weights


@pytest.fixture
def balance(cli, tmp_path):
    """Run the command, and return what it printed and the results that it wrote."""

    def run(*arguments):
        printed = cli("balance", *arguments, f"out={tmp_path / 'balance.json'}")
        return printed, json.loads((tmp_path / "balance.json").read_text())["results"]

    return run


def test_the_first_seat_leads_in_hex_until_it_may_be_swapped(balance):
    settings = "agents=[minimax:1]", "games=60", "first_move_games=0", "vary.swap=[false,true]"
    printed, (plain, swapped) = balance("env=hex", "env.size=7", *settings)
    assert plain["leaders"] == [0] and plain["distinct_games"] > 50
    assert swapped["scores"][0]["high"] < plain["scores"][0]["low"]
    assert "seat 0 leads" in printed and "its change from swap=false" in printed


@pytest.mark.parametrize(("heaps", "winner"), [("[3,4,5]", 0), ("[1,4,5]", 1)])
def test_theory_settles_nim(balance, heaps, winner):
    printed, (found,) = balance("env=nim", f"env.heaps={heaps}", "games=30", "first_move_games=0")
    assert f"(the nim-sum of the heaps): with perfect play, seat {winner} wins." in printed
    assert (found["agent"], found["leaders"]) == ("perfect", [winner])
    assert found["perfect_play"]["returns"][winner] == found["wins"][winner]["value"] == 1
    assert ("First moves that win: 1:2." in printed) == (winner == 0)


def test_the_solver_speaks_beside_an_agent_that_is_named(balance):
    printed, (found,) = balance("env=hex", "env.size=3", "agents=[random]", "games=4")
    assert "Proved by the solver: with perfect play, seat 0 wins." in printed
    assert sorted(found["perfect_play"]["best_moves"]) == ["a2", "a3", "b2", "c1", "c2"]


@pytest.mark.parametrize(
    ("name", "variants", "agents"),
    [
        ("hex", [{"size": 7}], ["zoo@25", "zoo@100"]),
        ("hex", [{"size": 7}, {"size": 7, "swap": True}], ["best@10ms"]),
    ],
)
def test_the_zoo_plays_by_default_where_it_fits(name, variants, agents):
    games = [pz.make(name, **options) for options in variants]
    assert default_agents(games, [None] * len(games)) == agents


def test_without_the_zoo_only_searches_that_can_tell_play(monkeypatch):
    monkeypatch.setattr("pencilzero.zoo.agents_of", lambda _: ())
    assert default_agents([pz.make("hex")], [None]) == ["minimax:2", "rollout:1000"]
    assert default_agents([pz.make("nim")], [None]) == ["rollout:1000"]


def test_a_game_of_three_seats_has_no_solution():
    assert solve_start(pz.make("triskelion")) is None


def test_first_moves_get_their_exact_values_from_a_strong_agent(balance):
    _, (found,) = balance("env=nim", "env.heaps=[4,2]", "agents=[rollout:500]", "games=10")
    values = {move["moves"][0]: move["score"]["value"] for move in found["first_moves"]}
    assert values == {"1:1": 0, "1:2": 1, "1:3": 0, "1:4": 0, "2:1": 0, "2:2": 0}
    assert [move["chosen"] for move in found["first_moves"]] == [0, 10, 0, 0, 0, 0]
    assert [wins["value"] for wins in found["wins"]] == [1, 0]


def test_random_play_finds_the_chances_that_can_be_worked_out(balance):
    """From one heap of n > 1, a random mover wins half the time, in 1 + 1/2 + ... + 1/n moves."""
    _, (found,) = balance("env=nim", "env.heaps=[4]", "agents=[random]", "games=1000")
    assert found["wins"][0]["value"] == pytest.approx(0.5, abs=0.05)
    assert found["length"]["value"] == pytest.approx(25 / 12, abs=0.08)
    assert (found["shortest"], found["longest"]) == (1, 4)
    assert (found["distinct_games"], found["draws"]["value"]) == (8, 0)


def test_a_network_plays_varied_games_that_a_seed_fixes(balance, tmp_path, save_checkpoint):
    settings = (
        f"agents=[{save_checkpoint(tmp_path / 'run', 1)}@8]",
        "games=70",
        "first_move_games=0",
    )
    _, (found,) = balance(*settings, "workers=2")
    assert found["distinct_games"] > 35 and [found] == balance(*settings, "workers=1")[1]
    printed, (same,) = balance(*settings, "varied_moves=0")
    assert "only 1 of the games differ: too few" in printed and same["leaders"] == []


def test_three_seats_share_the_wins(balance):
    _, (found,) = balance("env=triskelion", "agents=[random]", "games=20", "first_move_games=1")
    assert len(found["wins"]) == 3
    assert sum(share["value"] for share in [*found["wins"], found["draws"]]) == pytest.approx(1)


def test_mirror_images_are_one_first_move(small_game):
    assert first_move_classes(small_game) == [("1", "5"), ("2", "4"), ("3",)]


@pytest.mark.slow
@pytest.mark.parametrize("name", pz.games())
def test_the_classes_of_first_moves_hold_each_legal_move_once(name):
    game = pz.make(name)
    moves = [move for same in first_move_classes(game) for move in same]
    start = game.initial()
    assert sorted(moves) == ([] if start.to_move == pz.CHANCE else sorted(start.legal_moves()))


def test_variety_never_takes_a_move_that_is_proved_worse():
    visits, values = {"a": 5, "b": 3, "c": 2}, {"a": 0.1, "b": -1.0, "c": 0.0}
    searched = Analysis({}, visits, values, (0.1, -0.1), ["a"], proved={"b": -1.0})
    assert move_weights(searched) == {"a": 5, "c": 2}
    won = Analysis({}, visits, values, (1, -1), ["c"], {"c": 1.0, "b": 0.0}, is_proved=True)
    assert move_weights(won) == {"c": 1}


def test_an_agent_that_fails_is_not_taken_for_an_unfair_game(refused, monkeypatch):
    monkeypatch.setattr(RandomAgent, "_choose", lambda *_: 1 / 0)
    assert "random cannot play nim" in refused("balance", "env=nim", "agents=[random]")


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["env=sudoku"], "is a puzzle"),
        (["env=hex", "vary.swop=[true,false]"], "did you mean 'swap'"),
        (["env=hex", "vary.size=[]"], "combinations"),
        (["env=hex", "games=1"], "games must be from 2"),
        (["env=hex", "agents=[]"], "at least one agent"),
        (["env=hex", "out=results"], "out=results.json"),
    ],
)
def test_a_mistake_is_refused(refused, arguments, problem):
    assert problem in refused("balance", *arguments)


def test_a_users_file_is_not_replaced(refused, tmp_path):
    (mine := tmp_path / "package.json").write_text('{"results": []}')
    assert "is not a report of balance" in refused("balance", "env=nim", f"out={mine}")
    assert mine.read_text() == '{"results": []}'
