"""The agents `minimax:4` and `minimax:50ms`."""

import math
import time

import numpy as np

from pencilzero.agents.base import Analysis, SerialAgent, by_seat
from pencilzero.agents.thinking import Control
from pencilzero.envs.core.game import Game, State
from pencilzero.solvers.search import Search

_MOST_MEGABYTES = 256
_MEGABYTES_A_SECOND = 100


class MinimaxAgent(SerialAgent):
    """An agent that searches by alpha-beta on the game's heuristic, to a depth or for a time.

    With dice it is expectiminimax, and with graded returns it plays for the highest. It wins as
    soon as it can and loses as late as it can; other ties are broken by the seed. With three or
    four seats it is paranoid: it expects all the others to play against it.
    """

    def __init__(
        self, game: Game, seed: int = 0, depth: int | None = None, seconds: float | None = None
    ) -> None:
        super().__init__(game, seed)
        self.timed = seconds is not None
        self._depth = min(depth or game.longest, game.longest)
        self._seconds = seconds or math.inf
        self._search = Search(game, min(1 + _MEGABYTES_A_SECOND * self._seconds, _MOST_MEGABYTES))
        if self.timed:
            self._search.reserve()

    def _move(self, state: State, rng: np.random.Generator) -> str:
        if len(state.legal_actions) == 1:
            return state.name_of(state.legal_actions[0])
        seed, deadline = int(rng.integers(1, 2**63)), time.perf_counter() + self._seconds
        verdict = self._search.deepen(state, self._depth, seed=seed, deadline=deadline)
        return state.name_of(verdict.action)

    def _choose_until(self, state: State, control: Control) -> str:
        return self._move(state, self._rng)

    def _analyze(self, state: State) -> Analysis:
        """Find every move's score, which is slower than finding only the best move."""
        seats, names = self.game.seats, dict(zip(state.legal_actions.tolist(), state.legal_moves()))
        verdicts, depth = self._search.rate_moves(
            state, self._depth, deadline=time.perf_counter() + self._seconds
        )
        ranked = sorted(verdicts, key=lambda verdict: -verdict.score)
        values = {names[verdict.action]: verdict.value for verdict in ranked}
        # With more seats, a paranoid win is certain, but a paranoid loss is only a fear.
        sure = [v for v in ranked if v.is_proved and (seats <= 2 or v.value == 1)]
        proved, best = {names[verdict.action]: verdict.value for verdict in sure}, ranked[0]
        line = self._search.line(state, best.action, depth)
        is_proved = best.value == 1 or len(proved) == len(values)
        value = by_seat(state, best.value)
        return Analysis.without_visits(values, values, value, line, proved, is_proved)
