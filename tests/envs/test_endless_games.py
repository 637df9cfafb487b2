"""A game that can go on for ever is stopped at `longest()`: with a draw, or else with an error."""

import functools
import pickle
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero import kit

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


class Endless(kit.LastMoveWins):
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


class Limited(Endless):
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
    start = pz.Game(Endless(limit=4)).initial()
    state = start.play_all("put take put take")
    assert state == start
    for same in state, pickle.loads(pickle.dumps(state)):
        with pytest.raises(ValueError, match=r"after the 4 moves .*longest.*tie_counter"):
            same.play("put")
