"""The agent `best`, which picks the strongest way to play each position."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from pencilzero import zoo
from pencilzero.agents.base import Agent, Analysis, ControlledAgent
from pencilzero.agents.minimax import MinimaxAgent
from pencilzero.agents.networks import trained_agent
from pencilzero.agents.perfect import PerfectAgent
from pencilzero.agents.resources import ONE_CORE, Resources
from pencilzero.agents.swapping import SwapAgent, without_swap
from pencilzero.agents.thinking import Control
from pencilzero.envs.core.game import Game, State
from pencilzero.models.adapt import Fit, fits_of
from pencilzero.models.checkpoint import Checkpoint
from pencilzero.solvers.errors import TooLarge, Unsolvable
from pencilzero.solvers.solve import Solver, formula_of

_SOLVERS_SHARE = 0.3
"""The solver's part of the cores, up to a whole one. It keeps what it finds, so no turn is lost."""
_LAST_TURN = 0.7
"""The part of a move's time after which the solver stops: a solved position still needs a move."""
_FIRST_TURN_SECONDS = 0.02
_TURN_SECONDS = 0.005
_EXTRA_TURN_SECONDS = 0.25
_LEAST_SECONDS = 0.001
_MEGABYTES = 256
_SOLVERS_MEMORY = 0.25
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


class _Attempt:
    """The solver's work on one position, which it does in short turns beside a search."""

    def __init__(self, solver: Solver, state: State, control: Control, cores: int) -> None:
        self._solver, self._state, self._control = solver, state, control
        self._share, self._spent = _SOLVERS_SHARE * cores, 0.0
        self._seconds = control.deadline - control.began
        self.is_solved = self._is_hopeless = False

    def take_turn(self, seconds: float) -> None:
        """Go on for at most so long, and stop the search if that solves the position."""
        began = time.perf_counter()
        share_left = self._share * self._seconds - self._spent
        seconds = min(seconds, share_left, _LAST_TURN * self._seconds - self._control.elapsed)
        # The first turn is taken however late it is, as theory needs no time.
        is_late = seconds <= 0 or self._control.is_over()
        if self.is_solved or self._is_hopeless or (is_late and self._spent):
            return
        self._solver.seconds = seconds
        try:
            self._solver.returns(self._state)
        except Unsolvable:
            self._is_hopeless = True
        except TooLarge:
            pass
        else:
            self.is_solved = True
            self._control.stop()
        self._spent += time.perf_counter() - began

    def take_turn_if_due(self) -> None:
        if self._spent < _FIRST_TURN_SECONDS + self._share * self._control.elapsed:
            self.take_turn(_TURN_SECONDS)


class BestAgent(ControlledAgent):
    """An agent that plays perfectly where theory or the solver answers in time.

    Beside the solver it searches with the strongest network that fits, or else with minimax.
    """

    timed = True
    seconds: float

    def __init__(
        self,
        game: Game,
        seed: int,
        seconds: float,
        resources: Resources = ONE_CORE,
        runs: Sequence[Checkpoint] = (),
    ) -> None:
        super().__init__(game, seed)
        self.seconds, self._cores, theory = seconds, resources.threads_for(game), formula_of(game)
        self._exact = f"theory ({theory.name})" if theory else "the solver"
        self._solver = None
        if game.seats <= 2:
            megabytes = resources.with_share(_SOLVERS_MEMORY).megabytes or _MEGABYTES
            self._solver = Solver(game, megabytes=megabytes)
            self._perfect = PerfectAgent(game, seed, seconds / 2, solver=self._solver)
            resources = resources.with_share(1 - _SOLVERS_MEMORY)
        self._guesser: Agent
        if theory is None and (fit := strongest(game, runs)):
            self._guess = fit.checkpoint.name
            self._guesser = trained_agent(fit, None, seconds, resources)
        elif (plain := without_swap(game)) != game and (fit := strongest(plain, runs)):
            searching, glancing = (
                trained_agent(fit, None, seconds, resources),
                trained_agent(fit, 0),
            )
            self._guess, self._guesser = fit.checkpoint.name, SwapAgent(game, searching, glancing)
        else:
            self._guess = "minimax"
            self._guesser = MinimaxAgent(game, seed, None, seconds, resources)
            self._cores = 1  # The solver's turns are taken from minimax's only thread.

    def _choose_until(self, state: State, control: Control) -> str:
        return self._ask(state, control, self._guesser._choose_until, Agent.choose)

    def _analyze_until(self, state: State, control: Control) -> Analysis:
        control = control.through(lambda found: dataclasses.replace(found, source=self._guess))
        found = self._ask(state, control, self._guesser._analyze_until, Agent.analyze)
        return dataclasses.replace(found, source=self.used)

    def _ponder(self, state: State, control: Control) -> None:
        attempt = self._attempt(state, control)
        if not (attempt and attempt.is_solved):
            self._guesser._ponder(state, control)

    def _attempt(self, state: State, control: Control) -> _Attempt | None:
        """Give the solver its first turn, and make its later ones the search's side job."""
        if self._solver is None:
            return None
        attempt = _Attempt(self._solver, state, control, self._cores)
        attempt.take_turn(_FIRST_TURN_SECONDS if self._cores == 1 else _TURN_SECONDS)
        control.side_job = attempt.take_turn_if_due
        return attempt

    def _ask(
        self,
        state: State,
        control: Control,
        guess: Callable[[State, Control], _Answer],
        ask: Callable[[Agent, State], _Answer],
    ) -> _Answer:
        """Ask `perfect` if the solver settles the position in time, and otherwise guess."""
        attempt, guessed = self._attempt(state, control), None
        if attempt and not attempt.is_solved:
            guessed = guess(state, control)
            attempt.take_turn(_EXTRA_TURN_SECONDS)  # A search that has ended early leaves time.
        if attempt and attempt.is_solved:
            left = control.deadline - time.perf_counter()
            self._perfect.allow(max(min(left, self.seconds) / 2, _LEAST_SECONDS))
            with contextlib.suppress(TooLarge):
                self.used = self._exact
                return ask(self._perfect, state)
        self.used = self._guess
        if guessed is None:
            return guess(state, Control(min(control.deadline - time.perf_counter(), self.seconds)))
        return guessed
