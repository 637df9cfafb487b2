"""The agent `best`, which picks the strongest way to play each position."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from pencilzero import zoo
from pencilzero.agents.base import Agent, Analysis
from pencilzero.agents.minimax import MinimaxAgent
from pencilzero.agents.networks import trained_agent
from pencilzero.agents.perfect import PerfectAgent
from pencilzero.agents.swapping import SwapAgent, without_swap
from pencilzero.envs.core.game import Game, State
from pencilzero.models.adapt import Fit, fits_of
from pencilzero.models.checkpoint import Checkpoint
from pencilzero.solvers.solve import Solver, TooLarge, formula_of

_SOLVERS_SHARE = 0.3
"""The solver's part of a move's time. It keeps what it finds, so even a failed attempt helps."""
_MEGABYTES = 256
_Answer = TypeVar("_Answer")


def strongest(game: Game, runs: Sequence[Checkpoint]) -> Fit | None:
    """Choose the zoo's network, unless a run on this very board is likely to be stronger.

    A run counts if it has surely beaten its ratings' anchor, and has trained as long as a zoo's
    agent that practised this board. Of several, the best rated is taken.
    """
    shipped = next(iter(fits_of(zoo.agents_of(game.name), game)), None)
    least_seconds = shipped.checkpoint.progress.seconds if shipped and not shipped.warning else 0
    proven = [r for r in runs if (r.least_elo or 0) > 0 and r.progress.seconds >= least_seconds]
    practised = [fit for fit in fits_of(proven, game) if not fit.warning]
    return max(practised, key=lambda fit: fit.checkpoint.least_elo or 0, default=shipped)


class BestAgent(Agent):
    """An agent that plays perfectly where theory or the solver answers in time.

    Elsewhere it searches with the strongest network that fits, or with minimax if none does.
    """

    timed = True

    def __init__(
        self, game: Game, seed: int, seconds: float, runs: Sequence[Checkpoint] = ()
    ) -> None:
        super().__init__(game, seed)
        self._seconds, theory = seconds, formula_of(game)
        self._exact = f"theory ({theory.name})" if theory else "the solver"
        self._solver = Solver(game, megabytes=_MEGABYTES) if game.seats <= 2 else None
        self._perfect = self._solver and PerfectAgent(game, seed, seconds / 2, solver=self._solver)
        left = seconds * (1 - _SOLVERS_SHARE if self._solver else 1)
        self._guesser: Agent
        if theory is None and (fit := strongest(game, runs)):
            self._guess, self._guesser = fit.checkpoint.name, trained_agent(fit, None, left)
        elif (plain := without_swap(game)) != game and (fit := strongest(plain, runs)):
            searching, glancing = trained_agent(fit, None, left), trained_agent(fit, 0)
            self._guess, self._guesser = fit.checkpoint.name, SwapAgent(game, searching, glancing)
        else:
            self._guess, self._guesser = "minimax", MinimaxAgent(game, seed, seconds=left)

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        return [self.game.action(self._ask(Agent.choose, state)) for state in states]

    def _analyze(self, state: State) -> Analysis:
        return dataclasses.replace(self._ask(Agent.analyze, state), source=self.used)

    def _ask(self, question: Callable[[Agent, State], _Answer], state: State) -> _Answer:
        """Ask `perfect` if the position is solved within the solver's share, or else guess."""
        with contextlib.suppress(TooLarge):
            if self._solver and self._perfect:
                self._solver.seconds = share = self._seconds * _SOLVERS_SHARE
                began = time.perf_counter()
                self._solver.returns(state)
                self._solver.seconds = max(share - (time.perf_counter() - began), share / 2)
                self.used = self._exact
                return question(self._perfect, state)
        self.used = self._guess
        return question(self._guesser, state)
