"""Tournaments and balance in games with dice, scores or graded returns."""

import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import chisquare

import pencilzero as pz
from pencilzero.arena.dice import Dice
from pencilzero.arena.matches import play_match
from pencilzero.arena.openings import Book
from pencilzero.arena.ratings import ELO, fit_ratings, rank
from pencilzero.arena.records import distinct, sets_of, shares
from pencilzero.arena.summary import Summary
from pencilzero.envs.dice.pig import POINTS


class Holder:
    """Plays Pig by holding once a turn has brought so many points."""

    def __init__(self, points):
        self.points = points

    def choose(self, state):
        return "hold" if state.array[POINTS] >= self.points else "roll"


def rolls(record):
    return [move for move in record["moves"] if move.isdigit()]


@pytest.fixture(scope="module")
def pig():
    return pz.make("pig", goal=30)


@pytest.fixture(scope="module")
def pig_games(pig):
    return play_match(pig, {"timid": Holder(1), "bold": Holder(15)}, 150)


def test_both_games_of_a_pair_get_the_same_dice_and_other_pairs_do_not(pig_games):
    pairs = sets_of(pig_games)
    assert any(first["moves"] != second["moves"] for first, second in pairs)
    for first, second in pairs:
        assert all(a == b for a, b in zip(rolls(first), rolls(second)))
    assert len({tuple(rolls(first)) for first, _ in pairs}) == len(pairs)


def test_a_logged_game_replays_to_its_returns_and_scores(pig, pig_games):
    for record in pig_games[:20]:
        end = pig.initial().play_all(record["moves"])
        assert (list(end.returns), list(end.scores)) == (record["returns"], record["scores"])
        assert max(record["scores"]) >= 30


def test_the_dice_are_fair_and_each_roll_is_independent_of_the_last(pig):
    start = pig.initial()
    pairs = ((Dice(n // 40).roll(start, n % 40 + k) for k in (0, 1)) for n in range(0, 12_000, 2))
    counts = Counter(map(tuple, pairs))
    assert len(counts) == 36
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("length", [None, 0, 3])
def test_an_opening_counts_only_the_seats_moves_and_dice_need_none(pig, length):
    for number in range(20):
        opening = Book(length=length).opening(pig, (0, 1), number)
        assert sum(not move.isdigit() for move in opening.moves) == (length or 0)
        assert opening.state == pig.initial().play_all(opening.moves)
        assert opening.state.to_move != pz.CHANCE


def test_games_that_separate_dice_made_alike_all_count():
    games = play_match(pz.make("pig", goal=7), {"a": Holder(7), "b": Holder(7)}, 100)
    assert len({(*record["seats"], *record["moves"]) for record in games}) < 200
    assert len(distinct(games)) == 200


def test_a_resumed_tournament_rolls_the_same_dice(tmp_path, logged):
    def play(folder, games):
        agents = ["random", "random"]
        pz.tournament(agents, env="pig", games=games, out=tmp_path / folder, workers=1)

    play("whole", 12)
    play("resumed", 5)
    play("resumed", 12)
    assert logged(tmp_path / "resumed") == logged(tmp_path / "whole")


def test_balance_rolls_the_dice_and_reports_the_points(cli, tmp_path):
    out = tmp_path / "pig.json"
    said = cli("balance", "env=pig", "env.goal=10", "agents=[random]", "games=400", f"out={out}")
    (found,) = json.loads(out.read_text())["results"]
    assert (found["leaders"], found["first_moves"]) == ([0], [])
    first, second = (points["value"] for points in found["points"])
    assert found["margin"]["value"] == pytest.approx(first - second)
    assert "Seat 0's margin" in said


@given(st.lists(st.floats(-1, 1), min_size=2, max_size=4))
def test_any_returns_split_one_point_in_their_order(returns):
    parts = shares({"seats": ["a"] * len(returns), "returns": returns})
    assert sum(parts) == pytest.approx(1)
    assert min(parts) >= 0
    assert sorted(parts) == [part for _, part in sorted(zip(returns, parts))]


def by_margin(record, seats, value, opening):
    points = {"returns": [value, -value], "scores": [10 + 10 * value, 10 - 10 * value]}
    return record(seats, 0, opening) | points | {"graded": True}


def test_margins_decide_the_elo_while_wins_are_counted_as_wins(record):
    """The first agent wins half of the games, by 8 points, and loses the others by 2."""
    games = [
        by_margin(record, seats, value, opening)
        for opening in range(20)
        for seats, value in (("ab", 0.4), ("ba", 0.1))
    ]
    summary = Summary(games, anchor="b")
    assert (summary.pairings[0].result, summary.pairings[0].pairs["split"]) == ("20-0-20", 20)
    assert summary.ranking["a"].score == pytest.approx(0.575)
    assert summary.ranking["a"].low > 0
    assert summary.as_json()["mean_margins"] == pytest.approx({"a": 3, "b": -3})


@pytest.mark.parametrize(
    ("openings", "spread"), [(25, 0.05), pytest.param(50, 0.15, marks=pytest.mark.slow)]
)
def test_intervals_cover_the_truth_with_graded_returns(record, openings, spread):
    rng, covered = np.random.default_rng(1), []
    for _ in range(250):
        truth, games = rng.uniform(-40, 40), []
        for opening in range(openings):
            luck = rng.normal(0, spread)  # The pair's dice favour one seat in both games.
            for seats, lead in ("ab", truth), ("ba", -truth):
                value = 2 * expit(lead / ELO) - 1 + luck + rng.normal(0, spread)
                games.append(by_margin(record, seats, float(np.clip(value, -1, 1)), opening))
        rating = fit_ratings(games, "b")["a"]
        covered.append(rating.low <= truth <= rating.high)
    print(f"ratings {np.mean(covered):.1%}")
    assert 0.92 <= np.mean(covered) <= 0.99


def test_a_graded_game_of_one_seat_is_ranked_by_its_returns(record):
    games = [
        record([agent], 0, n) | {"returns": [value + n / 100], "graded": True}
        for n in range(21)
        for agent, value in (("good", 0.4), ("poor", 0.2))
    ]
    ranking = rank(games)
    assert [rating.score for rating in ranking.ratings] == pytest.approx([0.75, 0.65])
    assert (ranking.measure, ranking.superiority("good", "poor") > 0.99) == ("Score", True)
