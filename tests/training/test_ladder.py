"""A run's own ratings."""

from collections import Counter

import pytest

import pencilzero as pz
from pencilzero.agents.minimax import MinimaxAgent
from pencilzero.arena.ratings import rank
from pencilzero.arena.records import pairing_of
from pencilzero.arena.standings import print_standings, standings_rows
from pencilzero.training.bookkeeping import pairings
from pencilzero.training.bookkeeping.ladder import Ladder


def test_baselines_meet_alike_in_every_run_and_even_pairings_get_most(train, monkeypatch):
    monkeypatch.setattr(pairings, "_MOST_OPENINGS", 30)
    game = pz.make("connect4", rows=4, cols=5)
    run = train(game)
    ladder, other = (Ladder(game, run, simulations, saved={}) for simulations in (2, 8))
    ladder.climb(0, seconds=0)
    assert not ladder.rating_of(0)
    for each, step in (ladder, 0), (ladder, 3), (other, 3):
        each.climb(step, seconds=1e6)
        assert each.rating_of(step)

    games = Counter(map(pairing_of, ladder.saved()["records"]))
    met = {name for pairing in games if "step 3" in pairing for name in pairing}
    assert met == {"step 3", "step 0", "random", "minimax:2", "minimax:4", "minimax:6"}
    assert games["step 0", "step 3"] > games["minimax:2", "random"] > 0

    def scale(of):
        records = [
            r for r in of.saved()["records"] if set(r["seats"]) == {"minimax:2", "minimax:4"}
        ]
        return sorted((r["opening"], r["seats"], r["moves"]) for r in records)

    assert scale(ladder) == scale(other) != []
    assert ladder.ranking()["minimax:2"].elo == 0


def test_an_agents_error_is_raised_and_not_rated(train, monkeypatch):
    game = pz.make("connect4", rows=4, cols=5)
    ladder = Ladder(game, train(game), 2, saved={})
    monkeypatch.setattr(MinimaxAgent, "_choose", lambda *_: 1 / 0)
    with pytest.raises(ValueError, match=r"minimax:2 cannot play .*ZeroDivisionError"):
        ladder.climb(0, seconds=1e6)
    assert ladder.ranking() is None


def test_the_standings_show_the_failures_that_a_stored_run_holds(capsys):
    records = results("step 1", "minimax:2", 5, 5)
    records[0]["forfeit"] = {"seat": 1, "reason": "MemoryError: "}
    print_standings(rank(records, "minimax:2"), ["step 1", "minimax:2"])
    assert "minimax:2 failed in 1 game" in capsys.readouterr().out


def results(first, second, won, lost):
    return [
        {
            "seed": 0,
            "opening": number,
            "seats": [first, second][:: (-1) ** number],
            "returns": ([1, -1] if number < won else [-1, 1])[:: (-1) ** number],
            "moves": [],
        }
        for number in range(won + lost)
    ]


@pytest.fixture
def standings():
    records = results("early", "base", 7, 1) + results("late", "base", 160, 40)
    records += results("middle", "late", 52, 48)
    return standings_rows(rank(records, "base"), ["early", "middle", "late", "base", "absent"])[1:]


def test_the_table_claims_only_the_ranks_that_the_games_support(standings):
    assert [(row[0], row[-1]) for row in standings] == [
        ("early", "1 to 4"),
        ("middle", "1 to 3"),
        ("late", "1 to 3"),
        ("base", "3 to 4"),
    ]
    assert standings[0][1:3] == ["-", "too few games"]


def test_a_game_with_no_heuristic_is_rated_against_rollouts_and_the_zoo(train, monkeypatch):
    monkeypatch.setattr(pairings, "_MOST_OPENINGS", 1)
    run = train(game := pz.make("nim"))
    game.engine  # noqa: B018 (it is compiled with its own hooks)
    monkeypatch.setattr(type(game.rules), "hooks", game.rules.hooks._replace(heuristic=None))
    (ladder := Ladder(game, run, 2, saved={})).climb(3, seconds=1e6)
    met = {rating.agent for rating in ladder.ranking().ratings}
    assert met >= {"step 0", "zoo", "minimax:2", "rollout:1000"} and "minimax:4" not in met
