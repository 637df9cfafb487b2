"""A game that can go on for ever is stopped at `longest()`: with a draw, or else with an error."""

import functools
import pickle
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero import kit
from pencilzero.envs.checking.conformance import check_game, grave_fault
from pencilzero.envs.checking.playouts import random_games
from pencilzero.solvers.sampling import set_exam
from pencilzero.solvers.solve import Solver

PLAYED, PILE = kit.fields(2)
MOST = 6


class Tables(NamedTuple):
    seats: int


@kit.compiled
def legal(state, t, mask):
    mask[0] = state[PILE] > 0
    mask[1] = 0 < state[PILE] < MOST


@kit.compiled
def apply(state, t, action):
    state[PILE] += 1 if action else -1
    kit.end_turn(state, t.seats)


@kit.compiled
def encode(state, t, planes):
    planes[0, 0], planes[1, 0] = state[PILE] / MOST, state[PLAYED] / 100


@kit.compiled
def heuristic(state, t, seat):
    return 0.25


class Beans(kit.LastMoveWins):
    """Take a bean or put one back. Whoever takes the last wins."""

    pile: int = kit.option(3, "beans at the start")
    limit: int = kit.option(9, "the most moves")

    name = "beans"
    hooks = kit.Hooks(legal, apply, encode, heuristic)

    def tables(self):
        return Tables(self.seats)

    def setup(self):
        state = kit.blank(PILE + 1)
        state[PILE] = self.pile
        return state

    def actions(self):
        return ["take", "put"]

    def longest(self):
        return self.limit

    def encoding(self):
        return kit.Encoding(["beans", "moves"], (1,))

    def draw(self, state):
        return kit.Picture([kit.Label((0, 0), str(state[PILE]))])


class Limited(Beans):
    tie_counter = PLAYED


def changed(rules, **attributes):
    return type("Changed", (rules,), attributes)


@functools.cache
def value(pile, left):
    """The mover's return under perfect play, with that many moves left."""
    if pile == 0 or left == 0:
        return -1 if pile == 0 else 0
    return max(-value(after, left - 1) for after in (pile - 1, pile + 1) if after <= MOST)


def test_the_game_is_drawn_at_the_limit():
    before = pz.Game(Limited(limit=4)).initial().play_all("put take put")
    assert not before.is_over
    assert (before.play("take").returns, before.play("take").legal_moves()) == ((0, 0), [])


def test_a_win_on_the_last_move_stands():
    assert pz.Game(Limited(limit=3)).initial().play_all("take take take").returns == (1, -1)


def test_a_puzzle_fails_at_the_limit_with_its_partial_credit():
    puzzle = changed(Limited, seats=1, when_stuck=lambda _: kit.Stuck.FAILS)
    assert pz.Game(puzzle(limit=2)).initial().play_all("put take").returns == (-0.75,)


@given(pile=st.integers(1, MOST), limit=st.integers(1, 12))
def test_the_solver_follows_the_limit(pile, limit):
    start = pz.Game(Limited(pile=pile, limit=limit)).initial()
    assert pz.solve(start, megabytes=1)[0] == value(pile, limit)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (changed(Limited, tie_counter=True)(), "one of the state's fields"),
        (changed(Limited, tie_counter=PILE + 1)(), "one of the state's fields"),
        (changed(Limited, tie_counter=PILE)(), "must be 0 in setup"),
        (Limited(limit=40_000), "from 1 to 32,767"),
    ],
)
def test_a_counter_that_cannot_work_is_refused(rules, message):
    with pytest.raises(ValueError, match=message):
        pz.Game(rules)


def test_without_a_counter_no_state_plays_past_the_limit():
    start = pz.Game(Beans(limit=4)).initial()
    state = start.play_all("put take put take")
    assert state == start
    for same in state, pickle.loads(pickle.dumps(state)):
        with pytest.raises(ValueError, match=r"after the 4 moves .*longest.*tie_counter"):
            same.play("put")


def problems(rules, games):
    return [result.problem for result in check_game(pz.Game(rules), games) if result.problem]


def test_check_shows_a_cycle_however_generous_the_limit():
    (problem,) = problems(Beans(limit=10**6), 30)
    assert "lead back to the same position" in problem
    assert "tie_counter" in problem
    assert problems(Limited(), 30) == []


def test_check_finds_a_cycle_that_its_random_games_miss():
    game = pz.Game(Beans(pile=1, limit=100))
    seed = next(seed for seed in range(99) if next(random_games(game, 1, seed)).action == 0)
    failed = [result for result in check_game(game, 1, seed) if result.problem]
    assert [result.claim.split()[:2] for result in failed] == [["Games", "also"]]
    assert "at the start, the moves 'put take' lead back" in failed[0].problem


def test_a_game_that_can_cycle_still_loads():
    assert grave_fault(pz.Game(Beans())) is None


@pytest.mark.parametrize("count", [None, 2])
def test_grading_stops_at_the_limit(count):
    with pytest.raises(ValueError, match="longest"):
        set_exam(Solver(pz.Game(Beans(pile=MOST)), megabytes=1), count, 0, 60)
