"""Play one map or start with a network that was trained on random ones."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

from pencilzero.agents.base import Agent, Analysis, ControlledAgent
from pencilzero.agents.thinking import Control
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.instances import AnyInstance


class EmbeddedAgent(ControlledAgent):
    """An agent that puts each position into `inner`'s larger game, and translates moves back."""

    def __init__(self, game: Game, inner: Agent) -> None:
        super().__init__(game)
        self._inner, self.timed, self.seconds = inner, inner.timed, inner.seconds

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        embedded = list(map(self._embedded, states))
        self._inner.seconds = self.seconds
        moves = self._inner.choose_many(embedded, seeds)
        return [
            self.game.action(_names(inner, state)[move])
            for state, inner, move in zip(states, embedded, moves, strict=True)
        ]

    def _analyze_until(self, state: State, control: Control) -> Analysis:
        renamed = functools.partial(_renamed, inner := self._embedded(state), state)
        return renamed(self._inner._analyze_until(inner, control.through(renamed)))

    def _embedded(self, state: State) -> State:
        larger = self._inner.game
        assert isinstance(larger.rules, AnyInstance)
        return State(larger, larger.rules.embed(self.game.rules, state.array))


def _renamed(inner: State, state: State, found: Analysis) -> Analysis:
    names = _names(inner, state)
    renamed: dict[str, Any] = {
        field: {names[move]: figure for move, figure in getattr(found, field).items()}
        for field in ("priors", "visits", "values", "proved")
    }
    lines = {names[move]: _renamed_line(inner, state, line) for move, line in found.lines.items()}
    line = _renamed_line(inner, state, found.line)
    return dataclasses.replace(found, line=line, lines=lines, **renamed)


def _renamed_line(inner: State, state: State, moves: list[str]) -> list[str]:
    line = []
    for move in moves:
        line.append(_names(inner, state)[move])
        inner, state = inner.play(move), state.play(line[-1])
    return line


def _names(inner: State, state: State) -> dict[str, str]:
    return dict(zip(inner.legal_moves(), state.legal_moves(), strict=True))
