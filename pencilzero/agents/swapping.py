"""Play under the swap rule with a network that learned the game without it."""

import dataclasses
import functools

from pencilzero.agents.base import Agent, Analysis, ControlledAgent, by_seat
from pencilzero.agents.thinking import Control
from pencilzero.envs.connection import ConnectionGame
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.geometry.swap import COUNTDOWN
from pencilzero.envs.notation.dialects import SWAP

_ON_OFFER, _AFTER_THIS_MOVE = 1, 2


def without_swap(game: Game) -> Game:
    """Return the same game without the swap rule."""
    if isinstance(game.rules, ConnectionGame) and game.rules.swap:
        return Game(dataclasses.replace(game.rules, swap=False))
    return game


class SwapAgent(ControlledAgent):
    """An agent that opens with the most even move, and swaps if the other side looks better.

    Both inner agents play without the swap rule. `glancing` only values the first moves.
    """

    def __init__(self, game: Game, searching: Agent, glancing: Agent) -> None:
        super().__init__(game)
        self._searching, self._glancing = searching, glancing
        self.timed, self.seconds = searching.timed, searching.seconds

    def _analyze_until(self, state: State, control: Control) -> Analysis:
        if state.array[COUNTDOWN] == _AFTER_THIS_MOVE:
            mover = state.to_move
            worths = [(m, self._before_swap(state.play(m), mover)) for m in state.legal_moves()]
            values = dict(sorted(worths, key=lambda entry: -entry[1]))
            best = next(iter(values))
            return Analysis.without_visits(values, values, by_seat(state, values[best]), [best])
        with_swap, plain = functools.partial(_with_swap, state), self._plain(state)
        return with_swap(self._searching._analyze_until(plain, control.through(with_swap)))

    def _before_swap(self, after: State, mover: int) -> float:
        """Value a first move, after which the opponent will take whichever side is better."""
        if after.is_over:
            return after.returns[mover]
        return -abs(self._glancing.analyze(self._plain(after)).value[mover])

    def _plain(self, state: State) -> State:
        array = state.array.copy()
        array[COUNTDOWN] = 0
        return State(self._searching.game, array)


def _with_swap(state: State, found: Analysis) -> Analysis:
    """Turn an analysis of the game without the swap rule into one of `state`."""
    countdown = state.array[COUNTDOWN]
    if countdown > _AFTER_THIS_MOVE:  # What it proves would not hold with a swap to come.
        return dataclasses.replace(found, proved={}, is_proved=False)
    if countdown != _ON_OFFER:
        return found
    value, visits = -found.value[state.to_move], sum(found.visits.values())
    after_swap = [SWAP, *found.line]
    swap = {"priors": 0.0, "visits": visits * (value > 0), "values": value, "lines": after_swap}
    both = {}
    for name, figure in swap.items():
        others = getattr(found, name)
        both[name] = {SWAP: figure} | others if value > 0 else others | {SWAP: figure}
    line = after_swap if value > 0 else found.line
    return dataclasses.replace(found, value=by_seat(state, abs(value)), line=line, **both)
