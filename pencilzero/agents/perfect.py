"""The agent `perfect`."""

import contextlib
import math
import time

import numpy as np

from pencilzero.agents.base import Analysis, SerialAgent
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.mcts.endings import loses_at_once
from pencilzero.solvers.alpha_beta import WIN
from pencilzero.solvers.search import Search, is_won_or_lost
from pencilzero.solvers.solve import DEFAULT_SECONDS, Solver, TooLarge, is_puzzle

_ADVISERS_NODES = 50_000


class PerfectAgent(SerialAgent):
    """An agent that plays only moves that keep the exact value of the position.

    It raises TooLarge where it cannot tell, and does not guess. The solver knows results, but not
    how far off they are, so a short minimax search chooses among equal moves. With dice or
    graded returns, the seed does.
    """

    def __init__(
        self, game: Game, seed: int, seconds: float = DEFAULT_SECONDS, solver: Solver | None = None
    ) -> None:
        super().__init__(game, seed)
        self._solver = solver or Solver(game)
        self.allow(seconds)
        self._adviser = Search(game, megabytes=1)
        if is_won_or_lost(game) and not (start := game.initial()).is_over:
            loses_at_once(start, start.legal_moves()[0])  # load the kernel now, off the clock

    def allow(self, seconds: float) -> None:
        """Set the time after which the solver gives up on a question."""
        self._seconds = self._solver.seconds = seconds
        # Only a short limit hurries the adviser: otherwise its advice would depend on the clock.
        self._hurry = seconds / 4 if seconds < DEFAULT_SECONDS else math.inf

    def _move(self, state: State, rng: np.random.Generator) -> str:
        if is_puzzle(self.game):  # refuting a puzzle's other moves can take far longer
            return self._solver.best_move(state)
        value, moves = self._solver.returns(state)[state.to_move], state.legal_moves()
        rng.shuffle(moves)
        if not is_won_or_lost(self.game):
            return self._first_best(state, moves)
        self._adviser.forget()
        advice = self._adviser.deepen(
            state,
            self.game.longest if value else 2,
            seed=int(rng.integers(1, 2**63)),
            deadline=time.perf_counter() + self._hurry,
            until=self._adviser.nodes + _ADVISERS_NODES,
        )
        moves.insert(0, state.name_of(advice.action))
        if advice.score >= WIN:
            return moves[0]
        if value == -1:  # A hurried adviser may not have seen the replies.
            return next((move for move in moves if not loses_at_once(state, move)), moves[0])
        return self._first_best(state, moves)

    def _first_best(self, state: State, moves: list[str]) -> str:
        try:
            return self._solver.first_best(state, moves)
        except TooLarge:  # A worse move can be far harder to settle than the best.
            return self._solver.best_move(state)

    def _analyze(self, state: State) -> Analysis:
        """Find the value and a best move, and then as much else as there is time for."""
        solver, moves, mover = self._solver, state.legal_moves(), state.to_move
        deadline, rng = time.perf_counter() + self._seconds, np.random.default_rng(self.seed)

        def in_time() -> Solver:
            solver.seconds = deadline - time.perf_counter()
            if solver.seconds <= 0:
                raise TooLarge
            return solver

        try:
            value, line = solver.returns(state), [self._move(state, rng)]
            values = {line[0]: value[mover]}
            with contextlib.suppress(TooLarge):
                if not is_puzzle(self.game):
                    for move in moves:
                        values[move] = in_time().returns(state.play(move))[mover]
                later = state.play(line[0])
                while not later.is_over and later.to_move != CHANCE:
                    in_time()
                    line.append(self._move(later, rng))
                    later = later.play(line[-1])
        finally:
            solver.seconds = self._seconds
        values = dict(sorted(values.items(), key=lambda pair: -pair[1]))
        ranked = [*values, *(move for move in moves if move not in values)]
        return Analysis.without_visits(ranked, values, value, line, dict(values), is_proved=True)
