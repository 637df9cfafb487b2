"""The agent `perfect`."""

import contextlib
import time
from collections.abc import Sequence

import numpy as np

from pencilzero.agents.base import Agent, Analysis
from pencilzero.agents.minimax import MinimaxAgent
from pencilzero.envs.core.game import Game, State
from pencilzero.solvers.solve import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Solver, TooLarge


class PerfectAgent(Agent):
    """Never gives up value. It raises TooLarge where it cannot tell, and does not guess.

    Of equal moves it prefers the choice of a shallow minimax, so that it wins at once when it can
    and puts up a fight when it is lost. Otherwise the seed chooses.
    """

    def __init__(
        self,
        game: Game,
        seed: int = 0,
        seconds: float = DEFAULT_SECONDS,
        megabytes: float = DEFAULT_MEGABYTES,
        solver: Solver | None = None,
    ) -> None:
        super().__init__(game, seed)
        self._seconds = seconds
        self._solver = solver or Solver(game, seconds=seconds, megabytes=megabytes)
        # Only a short limit hurries the adviser: otherwise its advice would depend on the clock.
        hurry = seconds / 16 if seconds < DEFAULT_SECONDS else None
        self._adviser = MinimaxAgent(game, seed, depth=2, seconds=hurry)
        self._rng = np.random.default_rng(seed)

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        rngs = [self._rng] * len(states) if seeds is None else map(np.random.default_rng, seeds)
        return [self.game.action(self._best(state, rng)) for state, rng in zip(states, rngs)]

    def _best(self, state: State, rng: np.random.Generator) -> str:
        if self.game.seats == 1:  # refuting a puzzle's other moves can take far longer
            return self._solver.best_move(state)
        moves = state.legal_moves()
        rng.shuffle(moves)
        advice = self._adviser.choose_many([state], [int(rng.integers(2**32))])
        return self._solver.first_best(state, advice + moves)

    def _analyze(self, state: State) -> Analysis:
        """The value and a best move, and as much else as there is time for."""
        solver, moves, mover = self._solver, state.legal_moves(), state.to_move
        deadline = time.perf_counter() + self._seconds

        def in_time() -> Solver:
            solver.seconds = deadline - time.perf_counter()
            if solver.seconds <= 0:
                raise TooLarge
            return solver

        try:
            value, line = solver.returns(state), [solver.best_move(state)]
            values = {line[0]: value[mover]}
            with contextlib.suppress(TooLarge):
                if self.game.seats > 1:
                    for move in moves:
                        values[move] = in_time().returns(state.play(move))[mover]
                later = state.play(line[0])
                while not later.is_over:
                    line.append(in_time().best_move(later))
                    later = later.play(line[-1])
        finally:
            solver.seconds = self._seconds
        values = dict(sorted(values.items(), key=lambda pair: -pair[1]))
        ranked = [*values, *(move for move in moves if move not in values)]
        priors, visits = dict.fromkeys(ranked, 1 / len(moves)), dict.fromkeys(ranked, 0)
        return Analysis(priors, visits, values, value, line, dict(values), is_proved=True)
