"""What an agent expects where dice are next: the mean of its opinions after each outcome."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pencilzero.agents.base import Agent, Analysis
from pencilzero.envs.core.game import State
from pencilzero.envs.core.layout import CHANCE

_POSITIONS = 72
"""About how many positions are searched where one roll follows another. Rare lines are sampled."""
_LEAST_SECONDS = 0.005


class Expectation(NamedTuple):
    """Each seat's expected return in a position, whether that is exact, and who says so."""

    value: tuple[float, ...]
    is_proved: bool
    source: str = ""


class Roll(NamedTuple):
    """One outcome of the dice, with its probability and what can be expected after it."""

    move: str
    odds: float
    after: Expectation


def expectation(agent: Agent, state: State) -> Expectation:
    """Return what the agent expects of any position, including one where no seat is to move."""
    if state.to_move == CHANCE:
        return mean_of(rolls_of(agent, state))
    return _expected(state, 1.0, lambda position, _: agent.analyze(position))


def rolls_of(agent: Agent, state: State) -> list[Roll]:
    """Judge every outcome where dice are next. An agent on the clock shares its time among them."""
    seconds = agent.seconds

    def analyze(position: State, share: float) -> Analysis:
        if seconds is not None:
            agent.seconds = min(seconds, max(seconds * share, _LEAST_SECONDS))
        return agent.analyze(position)

    try:
        return _rolls(state, 1.0, analyze)
    finally:
        if seconds is not None:
            agent.seconds = seconds


def mean_of(rolls: list[Roll]) -> Expectation:
    """Return the expectation before a roll, given those after each of its outcomes."""
    value = np.average([roll.after.value for roll in rolls], 0, [roll.odds for roll in rolls])
    source = next((roll.after.source for roll in rolls if roll.after.source), "")
    # Rounding lets a sure win stay exactly 1.
    exact = tuple(round(each, 12) + 0.0 for each in value.tolist())
    return Expectation(exact, all(roll.after.is_proved for roll in rolls), source)


def _rolls(state: State, share: float, analyze: Callable[[State, float], Analysis]) -> list[Roll]:
    return [
        Roll(move, odds, _expected(state.play(move), share * odds, analyze))
        for move, odds in state.chances().items()
    ]


def _expected(
    state: State, share: float, analyze: Callable[[State, float], Analysis]
) -> Expectation:
    """Judge a position that the dice lead to with the probability `share`."""
    if state.is_over:
        return Expectation(state.returns, True)
    if state.to_move != CHANCE:
        found = analyze(state, share)
        return Expectation(tuple(map(float, found.value)), bool(found.is_proved), found.source)
    if len(state.legal_actions) <= max(share * _POSITIONS, 1):
        return mean_of(_rolls(state, share, analyze))
    # Seeded by the position, so that the lines differ from each other and an answer repeats.
    sampled = state.after_chance(np.random.default_rng(state.array.view(np.uint16)))
    return _expected(sampled, share, analyze)._replace(is_proved=False)
