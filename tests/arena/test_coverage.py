"""Do the 95% intervals hold the truth 95% of the time? Run with -s to see the figures."""

import itertools

import numpy as np
import pytest
from scipy.special import expit, softmax

from pencilzero.arena.matches import seatings
from pencilzero.arena.ratings import ELO, fit_ratings
from pencilzero.arena.sprt import Sprt

TOURNAMENTS = 1000
FIRST_SEAT = 50
slow = pytest.mark.slow


def two_seat_winners(rng, leads, draws, bias):
    """The opening helps one seat in both its games, and draws leave the expected score alone."""
    chances = expit((leads + FIRST_SEAT + rng.normal(0, bias)) / ELO)
    margins = draws * np.minimum(chances, 1 - chances)
    luck = rng.random(len(leads)) - chances
    return [None if abs(x) < margin else int(x > 0) for x, margin in zip(luck, margins)]


def many_seat_winners(rng, elos, draws, bias):
    seats = elos.shape[1]
    chances = softmax((elos + FIRST_SEAT * np.eye(seats)[0] + rng.normal(0, bias, seats)) / ELO, 1)
    return (rng.random((len(elos), 1)) > chances.cumsum(axis=1)).sum(axis=1).tolist()


def simulate(rng, record, truth, seats, openings, draws, bias):
    for pairing in itertools.combinations(truth, seats):
        ways = [[pairing[agent] for agent in way] for way in seatings(seats, seats)]
        elos = np.array([[truth[name] for name in way] for way in ways])
        for opening in range(openings):
            if seats == 2:
                winners = two_seat_winners(rng, elos[:, 0] - elos[:, 1], draws, bias)
            else:
                winners = many_seat_winners(rng, elos, draws, bias)
            yield from (record(way, winner, opening) for way, winner in zip(ways, winners))


@pytest.mark.parametrize(
    ("agents", "seats", "openings", "draws", "bias"),
    [
        (2, 2, 20, 0.3, 100),
        pytest.param(2, 2, 10, 0.0, 0, marks=slow),
        pytest.param(2, 2, 50, 0.7, 100, marks=slow),
        pytest.param(4, 2, 20, 0.3, 100, marks=slow),
        pytest.param(3, 3, 10, 0.0, 50, marks=slow),
    ],
)
def test_intervals_cover_the_true_ratings(record, agents, seats, openings, draws, bias):
    rng, covered, seat_covered = np.random.default_rng(1), [], []
    for _ in range(TOURNAMENTS):
        truth = dict(zip("abcd", [0, *rng.uniform(-200, 200, agents - 1)]))
        ranking = fit_ratings(list(simulate(rng, record, truth, seats, openings, draws, bias)), "a")
        covered += [r.low <= truth[r.agent] <= r.high for r in ranking.ratings if r.agent != "a"]
        seat_covered.append(ranking.first_seat.low <= FIRST_SEAT <= ranking.first_seat.high)
    print(f"ratings {np.mean(covered):.1%}, first seat {np.mean(seat_covered):.1%}")
    assert 0.92 <= np.mean(covered) <= 0.98
    assert 0.92 <= np.mean(seat_covered) <= 0.98


def among_equals(rng, record, agents, openings, liking):
    """All pairings share the openings, and each suits some agents better than others."""
    for opening in range(openings):
        elos = dict(zip("abcdefgh", rng.normal(0, liking, agents)))
        ways = list(itertools.permutations(elos, 2))
        winners = two_seat_winners(rng, np.array([elos[a] - elos[b] for a, b in ways]), 0.3, 100)
        for way, winner in zip(ways, winners):
            yield record(way, winner, opening) | {"shared_opening": True}


@pytest.mark.parametrize(
    ("agents", "openings", "liking"),
    [(6, 1, 0), pytest.param(6, 20, 150, marks=slow), pytest.param(4, 20, 0, marks=slow)],
)
def test_intervals_cover_the_truth_when_openings_are_shared(record, agents, openings, liking):
    rng, covered = np.random.default_rng(1), []
    for _ in range(TOURNAMENTS if openings > 1 else 100):
        ranking = fit_ratings(list(among_equals(rng, record, agents, openings, liking)), "a")
        covered += [r.low <= 0 <= r.high for r in ranking.ratings if r.agent != "a"]
    print(f"ratings {np.mean(covered):.1%}")
    assert 0.92 <= np.mean(covered) <= 0.98


@slow
@pytest.mark.parametrize("lead", [0, 60])
def test_the_sequential_test_errs_as_rarely_as_it_says(lead):
    rng, test = np.random.default_rng(2), Sprt(elo0=0, elo1=60)
    chances = expit(np.array([lead + FIRST_SEAT, lead - FIRST_SEAT]) / ELO)
    verdicts = [test.judge((rng.random((2000, 2)) < chances).mean(axis=1)) for _ in range(600)]
    errors = np.mean([verdict.stronger != bool(lead) for verdict in verdicts])
    print(f"wrong {errors:.1%}, after {np.mean([v.sets for v in verdicts]):.0f} pairs on average")
    assert 0.02 <= errors <= 0.075
