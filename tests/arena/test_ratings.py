import math
import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pencilzero.arena import likelihood
from pencilzero.arena.ratings import ELO, fit_ratings, rank, solve_rates
from pencilzero.arena.sprt import Sprt, set_scores
from pencilzero.base.errors import UserError
from pencilzero.reports import intervals

matches = st.lists(st.text("wdl", min_size=2, max_size=2), min_size=1, max_size=12)


def test_a_two_seat_fit_agrees_with_choix(pairs, monkeypatch):
    import choix

    # Each result comes as often from either seat, since choix knows no seats.
    tallies = {(0, 1): (30, 10), (0, 2): (25, 5), (1, 2): (18, 12), (2, 3): (9, 21), (1, 3): (7, 8)}
    records, wins = [], []
    for (a, b), (won, lost) in tallies.items():
        records += pairs(str(a), str(b), ["ww"] * won + ["ll"] * lost)
        wins += [(a, b)] * 2 * won + [(b, a)] * 2 * lost
    theirs = choix.ilsr_pairwise(4, wins)

    def ours():
        ranking = fit_ratings(records, "3")
        return [ranking[str(agent)].elo for agent in range(4)]

    assert ours() == pytest.approx((theirs - theirs[3]) * ELO, abs=4)
    monkeypatch.setattr(likelihood, "PRIOR_GAMES", 1e-6)
    assert ours() == pytest.approx((theirs - theirs[3]) * ELO, abs=0.01)


def test_three_points_in_four_are_191_elo(pairs):
    ranking = fit_ratings(pairs("a", "b", ["ww", "dd"] * 500), "b")
    assert ranking["a"].elo == pytest.approx(400 * math.log10(3), abs=0.5)
    assert (ranking["a"].score, ranking["a"].games, ranking["a"].bound) == (0.75, 2000, None)
    assert (ranking["b"].elo, ranking["b"].low, ranking["b"].high) == (0, 0, 0)


def test_the_first_seats_advantage_is_kept_out_of_the_ratings(pairs):
    ranking = fit_ratings(pairs("a", "b", ["wl", "dd"] * 500), "b")
    assert ranking["a"].elo == pytest.approx(0, abs=1e-3)
    assert ranking.first_seat.value == pytest.approx(400 * math.log10(3), abs=0.5)


def test_intervals_respect_the_pairing_of_openings(pairs):
    """Both matches have 50 wins and 50 losses from each seat, but split pairs vary less."""
    split = fit_ratings(pairs("a", "b", ["wl", "lw"] * 50), "b")["a"]
    swinging = fit_ratings(pairs("a", "b", ["ww", "ll"] * 50), "b")["a"]
    assert 5 < split.high < 12
    assert swinging.high == pytest.approx(intervals.Z * ELO * 2 / math.sqrt(100), rel=0.03)


def test_a_shutout_is_finite_and_flagged_as_a_bound(pairs):
    records = pairs("a", "b", ["ww"] * 50)
    winner, loser = fit_ratings(records, "b")["a"], fit_ratings(records, "a")["b"]
    assert (winner.bound, loser.bound) == ("lower", "upper")
    assert winner.elo == pytest.approx(400 * math.log10(100.5 / 0.5))
    exact = 0.025 ** (1 / 100)  # Clopper and Pearson's limit for 100 wins of 100
    assert winner.low == pytest.approx(400 * math.log10(exact / (1 - exact)), abs=25)


def test_a_shutout_is_no_bound_when_others_link_the_two(pairs):
    close = ["ww", "ww", "wl"] * 5
    records = pairs("a", "c", ["ww"] * 15) + pairs("a", "b", close) + pairs("b", "c", close)
    assert [rating.bound for rating in fit_ratings(records, "c").ratings] == [None] * 3


def test_agents_that_were_only_shut_out_cannot_be_told_apart(pairs):
    records = pairs("a", "b", ["ww"] * 5) + pairs("a", "c", ["ww"] * 5)
    assert fit_ratings(records, "b")["c"].bound == "loose"


def test_the_default_anchor_is_the_runner_up_and_separates_the_leaders(pairs):
    def shared(games):
        return fit_ratings([game | {"shared_opening": True} for game in games])

    games = pairs("a", "b", ["ww"] * 20 + ["wl"] * 25 + ["ll"] * 5)
    games += pairs("b", "random", ["ww"] * 49 + ["wl"])
    assert fit_ratings(games)["a"].high - fit_ratings(games)["a"].low > 400
    ranking = shared(games)
    assert ranking.anchor == "b" and ranking["a"].low > 0
    assert ranking["a"].high - ranking["a"].low < 220
    apart = pairs("a", "b", ["ww"]) + pairs("b", "c", ["ww"]) + pairs("c", "d", ["ww", "wl"])
    assert shared(apart).anchor == "c"
    assert shared(pairs("a", "b", ["ww"])).anchor == "b"
    gauntlet = [game for other in "bcd" for game in pairs("a", other, ["ww", "wl"])]
    assert shared(gauntlet).anchor == "a"
    others = [game for pair in ("bc", "bd", "cd") for game in pairs(*pair, ["ww", "wl"])]
    assert shared(gauntlet + others).anchor == "b"


def test_the_default_anchor_of_an_older_log_is_random_unless_it_is_shut_out(pairs):
    close = pairs("a", "b", ["ww", "wl"])
    assert fit_ratings(close + pairs("random", "b", ["ww", "wl"])).anchor == "random"
    assert fit_ratings(close + pairs("b", "random", ["ww"])).anchor == "b"
    assert fit_ratings(pairs("b", "random", ["ww"])).anchor == "random"


@given(matches, st.integers(2, 30))
def test_a_repeated_game_adds_nothing_to_a_rating(pairs, results, times):
    once = pairs("a", "b", results)
    again = [g | {"opening": g["opening"] + n * len(results)} for n in range(times) for g in once]
    fresh, repeated = fit_ratings(once, "b")["a"], fit_ratings(again, "b")["a"]
    assert (repeated.elo, repeated.low, repeated.high) == (fresh.elo, fresh.low, fresh.high)
    assert (repeated.games, repeated.distinct_games) == (len(again), len(once))
    assert set_scores(again, "a", 2) == set_scores(once, "a", 2)


def test_games_that_are_stored_without_their_moves_all_count(pairs, record):
    match = pairs("a", "b", ["ww", "wl", "ww"] * 9)
    puzzles = [record("a", number % 2, number) for number in range(20)]
    for records in match, puzzles:
        assert rank([game | {"moves": []} for game in records]) == rank(records)
        assert rank(records)["a"].distinct_games == len(records)


def test_one_solution_found_many_times_is_one_puzzle_solved(record):
    rating = solve_rates([record("a", 0, 0) | {"opening": number} for number in range(50)])["a"]
    assert (rating.games, rating.distinct_games, rating.low) == (50, 1, intervals.share(1, 1).low)


def test_the_sequential_test_gives_no_verdict_on_a_few_openings():
    test = Sprt(elo0=0, elo1=600)
    assert test.judge([0.0] * 9).stronger is None
    assert test.judge([0.0] * 99)[:2] == (False, 10)


def test_agents_that_no_games_link_are_refused(pairs):
    with pytest.raises(UserError, match="no chain of games links c to a"):
        fit_ratings(pairs("a", "b", ["wl"]) + pairs("c", "d", ["wl"]), "a")


@given(matches, matches, st.booleans())
def test_any_results_give_a_sane_fit_in_any_order(pairs, upper, lower, is_cut_short):
    records = (pairs("a", "b", upper) + pairs("b", "c", lower))[is_cut_short:]
    ranking = fit_ratings(records, "c")
    for name in "ab":
        rating, chance = ranking[name], ranking.superiority(name, "c")
        assert -5000 < rating.low < rating.elo < rating.high < 5000
        assert chance == pytest.approx(1 - ranking.superiority("c", name))
        if abs(rating.low) > 1:
            assert (chance > 0.975) == (rating.low > 0)
    assert fit_ratings(random.Random(0).sample(records, len(records)), "c") == ranking
    assert fit_ratings(records, "a")["c"].high == pytest.approx(-ranking["a"].low, abs=1)


def test_a_long_chain_of_shutouts_converges(pairs):
    names = [f"step {n:02}" for n in range(20)]
    records = [g for weak, strong in pairwise(names) for g in pairs(strong, weak, ["ww"] * 50)]
    ranking = fit_ratings(records, names[0])
    assert [rating.agent for rating in ranking.ratings] == names[::-1]
    assert np.isfinite([[rating.low, rating.high] for rating in ranking.ratings]).all()


def test_with_three_seats_the_score_is_the_share_of_seats_that_won(record):
    records = [record("aab", 0, 0), record("abb", 0, 0), record("bab", 0, 0)]
    ranking = fit_ratings(records, "b")
    assert (ranking["a"].score, ranking["b"].score) == (2 / 4, 1 / 5)
    assert ranking["a"].games == 3


def test_solve_rates_are_compared_instance_by_instance(record):
    records = [
        record([name], 0 if instance < solved else 1, instance)
        for name, solved in (("a", 59), ("b", 50))
        for instance in range(100)
    ]
    ranking = solve_rates(records)
    assert (ranking["b"].low, ranking["b"].high) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert ranking.superiority("a", "b") == pytest.approx(intervals.NORMAL.cdf(3))


def test_intervals_agree_with_published_examples():
    gap = intervals.difference(intervals.share(56, 70), intervals.share(48, 80))
    assert gap == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert intervals.share(0, 10) == pytest.approx((0, 0, 0.2775), abs=1e-4)
    assert intervals.mean([1, 2, 3, 4, 5]) == pytest.approx((3, 1.0368, 4.9632), abs=1e-4)


def test_the_sequential_test_is_walds_when_pairs_are_only_won_or_lost():
    test, stronger = Sprt(elo0=0, elo1=100), 1 / (1 + 10 ** (-100 / 400))
    verdict = test.judge([1.0, 1.0, 0.0, 1.0])
    expected = 3 * math.log(stronger / 0.5) + math.log((1 - stronger) / 0.5)
    assert (verdict.stronger, verdict.log_ratio) == (None, pytest.approx(expected, abs=1e-3))
    assert test.judge([1.0] * 99)[:2] == (True, math.ceil(math.log(19) / math.log(2 * stronger)))
    assert test.judge([0.5] * 99).stronger is False


def test_the_sequential_test_waits_for_an_unfinished_opening(pairs):
    records = pairs("a", "b", ["ww", "wd", "ll", "ww"])
    assert set_scores(records[::-1], "a", 2) == [1, 0.75, 0, 1]
    assert set_scores(records[:5] + records[6:], "a", 2) == [1, 0.75]
    assert set_scores(records[:2] + records[4:], "a", 2) == [1]
