"""The agents `minimax:4` and `minimax:50ms`."""

import contextlib
import time
from collections.abc import Iterator

import numpy as np

from pencilzero.agents.base import Analysis, SerialAgent, by_seat
from pencilzero.agents.resources import ONE_CORE, Resources
from pencilzero.agents.thinking import Control
from pencilzero.envs.core.game import Game, State
from pencilzero.solvers.search import Search, Verdict

_MOST_MEGABYTES = 256
_MEGABYTES_A_SECOND = 100
_FIRST_NEWS_SECONDS = 0.01


class MinimaxAgent(SerialAgent):
    """An agent that searches by alpha-beta on the game's heuristic, to a depth or for a time.

    With dice it is expectiminimax, and with graded returns it plays for the highest. It wins as
    soon as it can and loses as late as it can; other ties are broken by the seed. With three or
    four seats it is paranoid: it expects all the others to play against it.
    """

    def __init__(
        self,
        game: Game,
        seed: int = 0,
        depth: int | None = None,
        seconds: float | None = None,
        resources: Resources = ONE_CORE,
    ) -> None:
        super().__init__(game, seed)
        self.timed, self.seconds = seconds is not None, seconds
        self._depth = min(depth or game.longest, game.longest)
        megabytes: float = _MOST_MEGABYTES
        if seconds:
            most = resources.megabytes or _MOST_MEGABYTES
            megabytes = min(1 + _MEGABYTES_A_SECOND * seconds, most)
        self._search = Search(game, megabytes)
        if self.timed:
            self._search.reserve()

    def _move(self, state: State, rng: np.random.Generator) -> str:
        return self._deepen(state, rng, Control(self.seconds))

    def _choose_until(self, state: State, control: Control) -> str:
        return self._deepen(state, self._rng, control)

    def _ponder(self, state: State, control: Control) -> None:
        self._choose_until(state, control)

    def _deepen(self, state: State, rng: np.random.Generator, control: Control) -> str:
        if len(state.legal_actions) == 1:
            return state.name_of(state.legal_actions[0])
        with self._under(control) as search:
            seed = int(rng.integers(1, 2**63))
            verdict = search.deepen(state, self._depth, seed=seed, deadline=control.deadline)
        return state.name_of(verdict.action)

    def _analyze(self, state: State) -> Analysis:
        return self._analyze_until(state, Control(self.seconds))

    def _analyze_until(self, state: State, control: Control) -> Analysis:
        """Find every move's score, which is slower than finding only the best move.

        For a listener it pauses whenever its time has doubled. Its table brings it back quickly.
        """
        deepest: tuple[list[Verdict], int] = [], 0
        while True:
            pause = control.deadline
            if self.timed and control.is_watched:
                pause = min(pause, control.began + 2 * control.elapsed + _FIRST_NEWS_SECONDS)
            with self._under(control) as search:
                rated = search.rate_moves(state, self._depth, deadline=pause)
            deepest = max(rated, deepest, key=lambda each: each[1])
            found = self._analysis(state, *deepest)
            if control.is_over() or time.perf_counter() < pause:
                return found
            control.tell(found)

    @contextlib.contextmanager
    def _under(self, control: Control) -> Iterator[Search]:
        self._search.is_stopped = lambda: not control.goes_on()
        try:
            yield self._search
        finally:
            self._search.is_stopped = lambda: False

    def _analysis(self, state: State, verdicts: list[Verdict], depth: int) -> Analysis:
        seats, names = self.game.seats, dict(zip(state.legal_actions.tolist(), state.legal_moves()))
        ranked = sorted(verdicts, key=lambda verdict: -verdict.score)
        values = {names[verdict.action]: verdict.value for verdict in ranked}
        # With more seats, a paranoid win is certain, but a paranoid loss is only a fear.
        sure = [v for v in ranked if v.is_proved and (seats <= 2 or v.value == 1)]
        proved, best = {names[verdict.action]: verdict.value for verdict in sure}, ranked[0]
        line = self._search.line(state, best.action, depth)
        is_proved = best.value == 1 or len(proved) == len(values)
        value = by_seat(state, best.value)
        return Analysis.without_visits(values, values, value, line, proved, is_proved)
