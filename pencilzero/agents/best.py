"""The agent `best`, which needs no choosing."""

import contextlib
import dataclasses
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pencilzero import zoo
from pencilzero.agents.base import Agent, Analysis
from pencilzero.agents.minimax import MinimaxAgent
from pencilzero.agents.networks import stored_agent
from pencilzero.agents.perfect import PerfectAgent
from pencilzero.agents.swapping import SwapAgent, without_swap
from pencilzero.envs.core.game import Game, State
from pencilzero.models.adapt import fit_of, has_practised
from pencilzero.solvers.solve import Solver, TooLarge
from pencilzero.solvers.theory import theory_of

_SOLVERS_SHARE = 0.3
"""Of a move's time. What it finds is kept, so an attempt that fails helps the next."""
_MEGABYTES = 256


class Network(NamedTuple):
    name: str
    file: Path
    description: dict[str, Any]


def strongest(game: Game, runs: Sequence[Network]) -> Network | None:
    """The zoo's, unless a run for this very size has trained as long, or the zoo's is for another.

    A run counts only if it has surely beaten its ratings' anchor. The best rated one is taken.
    """
    shipped, least_seconds = None, 0.0
    if zoo.has_practised(game):
        shipped = Network("the zoo's network", file := zoo.file_for(game), zoo.description(file))
        if not fit_of(shipped.description, game).warning:
            least_seconds = shipped.description["progress"]["seconds"]
    proven = [
        run
        for run in runs
        if (run.description.get("least_elo") or 0) > 0
        and run.description["progress"]["seconds"] >= least_seconds
        and has_practised(run.description, game)
        and not fit_of(run.description, game).warning
    ]
    return max(proven, key=lambda run: run.description["least_elo"], default=shipped)


class BestAgent(Agent):
    """Theory, or else the solver if it answers in time, the strongest network, and minimax last."""

    timed = True

    def __init__(self, game: Game, seed: int, seconds: float, runs: Sequence[Network] = ()) -> None:
        super().__init__(game, seed)
        self._seconds, theory = seconds, theory_of(game)
        self._exact = f"theory ({theory.name})" if theory else "the solver"
        self._solver = Solver(game, megabytes=_MEGABYTES) if game.seats <= 2 else None
        self._perfect = self._solver and PerfectAgent(game, seed, seconds / 2, solver=self._solver)
        left = seconds * (1 - _SOLVERS_SHARE if self._solver else 1)
        self._guesser: Agent
        if theory is None and (network := strongest(game, runs)):
            self._guess = network.name
            self._guesser = stored_agent(network.file, game, seed, None, left)
        elif (plain := without_swap(game)) != game and (network := strongest(plain, runs)):
            searching = stored_agent(network.file, plain, seed, None, left)
            glancing = stored_agent(network.file, plain, seed, 0, None)
            self._guess, self._guesser = network.name, SwapAgent(game, searching, glancing)
        else:
            self._guess, self._guesser = "minimax", MinimaxAgent(game, seed, seconds=left)

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        return [self.game.action(self._move(state)) for state in states]

    def _move(self, state: State) -> str:
        with contextlib.suppress(TooLarge):
            if self._solver and self._perfect:
                self._solve(self._solver, state)
                move, self.used = self._perfect.choose(state), self._exact
                return move
        self.used = self._guess
        return self._guesser.choose(state)

    def _analyze(self, state: State) -> Analysis:
        found = None
        with contextlib.suppress(TooLarge):
            if self._solver and self._perfect:
                self._solve(self._solver, state)
                found = self._perfect.analyze(state)
        self.used = self._exact if found else self._guess
        return dataclasses.replace(found or self._guesser.analyze(state), source=self.used)

    def _solve(self, solver: Solver, state: State) -> None:
        """Solve a position or raise TooLarge. What is left of the share goes to finding a move."""
        solver.seconds = share = self._seconds * _SOLVERS_SHARE
        began = time.perf_counter()
        solver.returns(state)
        solver.seconds = max(share - (time.perf_counter() - began), share / 2)
