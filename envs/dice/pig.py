"""Pig."""

import math
from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.dice._die import FACES, draw_die

TURN, POINTS, DIE, MOVES, SCORES = kit.fields(5)
"""Whose turn it is, its points, the last roll, the moves so far, and each seat's score."""
ROLL, HOLD, ONE = range(3)
INKS: tuple[kit.Ink, kit.Ink] = "blue", "red"
AMOUNTS = "the turn's points", "needed after holding", "needed after a 1", "the opponent needs"
SCALES = 3, 10, 30, 100
"""A network sees each amount on these scales, since a few points matter most near the goal."""
_TRACK = 8.0


class Tables(NamedTuple):
    """The score that wins, and the limit on moves."""

    goal: int
    limit: int


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for action in range(len(mask)):
        mask[action] = (action >= ONE) == (state[kit.MOVER] == kit.CHANCE)


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    seat = state[TURN]
    state[kit.MOVER] = kit.CHANCE
    if action >= ONE:
        state[DIE] = action - ONE + 1
    if action > ONE:
        state[POINTS] += state[DIE]
        state[kit.MOVER] = seat
        if state[SCORES + seat] + state[POINTS] >= t.goal:
            state[SCORES + seat] += state[POINTS]
            state[POINTS] = 0
            kit.win(state, seat)
    elif action != ROLL:
        state[SCORES + seat] += state[POINTS] if action == HOLD else 0
        state[POINTS], state[TURN] = 0, 1 - seat


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    seat, points = state[TURN], np.int64(state[POINTS])
    own, other = max(t.goal - state[SCORES + seat], 0), t.goal - state[SCORES + 1 - seat]
    plane = 0
    for amount in (points, own - points, own, other):
        for scale in SCALES:
            planes[plane, 0] = 2 * math.exp(-amount / scale) - 1
            plane += 1
    # A lead is worth more the fewer turns are left.
    planes[plane, 0] = (other - own + points) / (3 * math.sqrt(own - points + other + 1))
    planes[plane + 1, 0] = (other - own) / (3 * math.sqrt(own + other + 1))
    planes[plane + 2, 0] = state[MOVES] / t.limit


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """The lead, with what the turn may be expected to bring, against the way that is left."""
    turn = state[TURN]
    expected = float(state[POINTS])
    if state[kit.MOVER] == kit.CHANCE:
        expected = (5 * expected + 20) / 6
    own = max(t.goal - state[SCORES + turn] - expected, 0.0)
    other = t.goal - state[SCORES + 1 - turn]
    lead = (other - own) / (4 * math.sqrt(own + other + 1))
    return kit.squash(lead if seat == turn else -lead)


class Pig(kit.Rules, name="pig"):
    """Be the first to reach the goal, by rolling a die for as long as you dare.

    A turn begins with a roll. A 1 ends the turn, and its points are lost. Any other number joins
    the turn's points, and you choose to roll again or to hold, which adds them to your score and
    ends the turn. You win as soon as your score and the turn's points reach the goal.
    """

    goal: int = kit.option(100, "the score that wins", within=(7, 1000), changes="rules")

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = ({"goal": 10}, {"goal": 20})
    tie_counter = MOVES
    notation = "`roll` or `hold`. A roll of the die is its number, `1` to `6`."
    house_rules = (
        "A game is a draw after 600 moves and ten for each point of the goal, rolls included. "
        "Good play gets that far in less than one game in a million."
    )
    inventor = "described by John Scarne in 1945"
    seat_names = "Blue", "Red"
    click_hint = "Roll again, or hold to keep the turn's points."
    illegal = "the choice is to roll or to hold"

    def tables(self) -> Tables:
        return Tables(self.goal, self.longest())

    def setup(self) -> kit.Ints:
        state = kit.blank(SCORES + 2)
        state[kit.MOVER] = kit.CHANCE
        return state

    def actions(self) -> list[str]:
        return ["roll", "hold", *FACES]

    def outcomes(self) -> tuple[str, ...]:
        return FACES

    def longest(self) -> int:
        return 600 + 10 * self.goal

    def encoding(self) -> kit.Encoding:
        """Describe a grid of one cell, on which a table network is a small dense one."""
        planes = [f"{amount}, on a scale of {scale}" for amount in AMOUNTS for scale in SCALES]
        planes += ["lead after holding", "lead after a 1", "share of the move limit"]
        return kit.Encoding(planes, (1, 1), [*kit.one_per_place(1, 2), *([] for _ in FACES)])

    def scores(self, state: kit.Ints) -> list[int]:
        return state[SCORES:].tolist()

    def remark_on(self, before: kit.Ints, after: kit.Ints) -> str:
        if before[kit.MOVER] != kit.CHANCE or after[DIE] != 1:
            return ""
        lost = f", and loses {before[POINTS]} points" if before[POINTS] else ""
        return f"{self.seat_names[before[TURN]]} rolls a 1{lost}."

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending | None:
        if winner is None:
            return None
        return kit.Ending(f"{self.seat_names[winner]} has reached {self.goal} points.")

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture = kit.Picture(caption=self._standing(state))
        for seat, (name, score) in enumerate(zip(self.seat_names, self.scores(state))):
            at_stake = int(state[POINTS]) if seat == state[TURN] else 0
            picture.add(kit.Label((-0.8, seat), name, ink=INKS[seat]))
            if score:
                picture.add(kit.Patch(self._bar(seat, 0, score), ink=None, fill=INKS[seat]))
            if at_stake:
                bar = self._bar(seat, score, score + at_stake)
                picture.add(kit.Patch(bar, fill="yellow", redundant=True))
            picture.add(kit.Patch(self._bar(seat, 0, self.goal)))
            picture.add(kit.Label((_TRACK + 0.6, seat), str(score)))
        picture.add(kit.Label((_TRACK / 2, 3.9), f"at stake: {state[POINTS]}"))
        picture.add(*draw_die(int(state[DIE]), (_TRACK / 2, 2.7), 1.4))
        for x, move in ((_TRACK / 2 - 2.4, "roll"), (_TRACK / 2 + 2.4, "hold")):
            picture.add(kit.Patch(kit.box((x, 2.7), 1.8, 0.9), target=move))
            picture.add(kit.Label((x, 2.7), move))
        return picture

    def text(self, state: kit.Ints) -> str:
        die = f"Last roll: {state[DIE]}." if state[DIE] else "No roll yet."
        return f"First to {self.goal}. {die}"

    def _standing(self, state: kit.Ints) -> str:
        scores = ", ".join(f"{name} {n}" for name, n in zip(self.seat_names, self.scores(state)))
        return f"{scores}; {state[POINTS]} at stake" if state[POINTS] else scores

    def _bar(self, seat: int, first: int, last: int) -> list[kit.Point]:
        left, right = (_TRACK * min(points / self.goal, 1) for points in (first, last))
        return kit.box(((left + right) / 2, seat), right - left, 0.6)
