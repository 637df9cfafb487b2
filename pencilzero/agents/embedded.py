"""Play one map or start with a network that was trained on random ones."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from pencilzero.agents.base import Agent, Analysis
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.instances import AnyInstance


class EmbeddedAgent(Agent):
    """An agent that puts each position into `inner`'s larger game, and translates moves back."""

    def __init__(self, game: Game, inner: Agent) -> None:
        super().__init__(game)
        self._inner, self.timed = inner, inner.timed

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        embedded = list(map(self._embedded, states))
        moves = self._inner.choose_many(embedded, seeds)
        return [
            self.game.action(_names(inner, state)[move])
            for state, inner, move in zip(states, embedded, moves, strict=True)
        ]

    def _analyze(self, state: State) -> Analysis:
        inner = self._embedded(state)
        found, names = self._inner.analyze(inner), _names(inner, state)
        renamed: dict[str, Any] = {
            field: {names[move]: figure for move, figure in getattr(found, field).items()}
            for field in ("priors", "visits", "values", "proved")
        }
        line = []
        for move in found.line:
            line.append(_names(inner, state)[move])
            inner, state = inner.play(move), state.play(line[-1])
        return dataclasses.replace(found, line=line, **renamed)

    def _embedded(self, state: State) -> State:
        larger = self._inner.game
        assert isinstance(larger.rules, AnyInstance)
        return State(larger, larger.rules.embed(self.game.rules, state.array))


def _names(inner: State, state: State) -> dict[str, str]:
    return dict(zip(inner.legal_moves(), state.legal_moves(), strict=True))
