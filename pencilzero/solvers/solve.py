"""Exact values of positions, from theory where there is some and by search where there is not."""

import contextlib
import functools
import math
import threading
import time
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from pencilzero.base.caching import cached_property
from pencilzero.base.errors import UserError
from pencilzero.envs.core.entries import NO_ACTION
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.core.verdicts import mover_wins, moves_of
from pencilzero.envs.theory.kinds import Formula, PuzzleMethod
from pencilzero.envs.theory.sums import Parts, Sums
from pencilzero.solvers.alpha_beta import WIN
from pencilzero.solvers.errors import TooLarge as TooLarge
from pencilzero.solvers.errors import Undefined, Unsolvable
from pencilzero.solvers.induction import Induction
from pencilzero.solvers.search import UNLIMITED, Search, Verdict, is_won_or_lost
from pencilzero.solvers.stack import TO_THE_END

DEFAULT_SECONDS = 60.0
DEFAULT_MEGABYTES = 1024
MOST_MEGABYTES = 65_536
TOLERANCE = 1e-9
"""A move that gives away less of its return than this is one of the best."""
_FIRST_TURN = 4000
"""In positions of the search. It takes turns with the sums, each twice as long as the last."""
_TURN_WITH_DICE = 50_000
_PATIENCE = 0.1
"""The share of the time for a game with dice that repeats positions. Few such are small enough."""
_DECIMALS = 12
"""Expected returns are rounded, so that moves of equal worth compare equal."""
_one_at_a_time = threading.Lock()


class _Allowance(NamedTuple):
    began: float
    deadline: float
    until: int


class _Turn(NamedTuple):
    deadline: float
    nodes: int


class Solver:
    """Solves positions of one game, and remembers what it has found.

    `seconds` and `nodes` limit each call of a method, which raises TooLarge beyond them.
    Asking for the same position again goes on from there. `megabytes` limits the table. With
    dice, returns are expected returns. It is not safe to share between threads.
    """

    def __init__(
        self,
        game: Game,
        *,
        seconds: float = DEFAULT_SECONDS,
        nodes: int = UNLIMITED,
        megabytes: float = DEFAULT_MEGABYTES,
        use_theory: bool = True,
    ) -> None:
        if game.seats > 2 and is_won_or_lost(game):
            raise UserError(
                f"{game.name} has {game.seats} seats, and perfect play is defined for one or two: "
                "a seat that cannot win may still choose who does"
            )
        self.game, self.seconds, self.nodes = game, seconds, nodes
        theory = game.theory if use_theory else None
        self._formula = theory if isinstance(theory, Formula) else None
        self._method = theory if isinstance(theory, PuzzleMethod) else None
        parts = theory if isinstance(theory, Parts) else None
        self._megabytes = megabytes / 2 if parts else megabytes
        self._sums = parts and Sums(parts, self._megabytes)
        self._induction = Induction(game, megabytes) if game.seats > 2 else None
        if not (self._formula or self._method or self._induction):
            _ = self._search  # Compile it before any clock starts.

    @cached_property
    def _search(self) -> Search:
        # A generated instance has no symmetry of its own, so its images never turn up.
        return Search(self.game, self._megabytes, symmetric=not self.game.has_random_starts)

    @property
    def nodes_searched(self) -> int:
        searched = self._search.nodes if "_search" in vars(self) else 0
        return searched + sum(other.nodes for other in (self._sums, self._induction) if other)

    @property
    def has_met_only_wins_and_losses(self) -> bool:
        """Whether the expected returns found so far are simply chances of winning, rescaled."""
        return self.game.has_chance and not (self._induction or self._search.has_met_partial)

    def number(self, state: State) -> Fraction | None:
        """Return Conway's value for seat 0, if it is a number and every part is small or simple."""
        deadline = time.perf_counter() + self.seconds / 10  # It is only a remark beside the result.
        value = self._sums and self._sums.value_of(state.array, deadline)
        if not (self._sums and value and value.number is not None):
            return None
        _, side = self._sums.parts.read(state.array) or (0, 0)
        return value.number if side == state.to_move else -value.number

    def returns(self, state: State) -> tuple[float, ...]:
        """Return each seat's result under perfect play."""
        if self._solution(state):
            return (1.0,)
        return self._returns(state, self._allowance(state))

    def move_values(self, state: State) -> Iterator[tuple[str, float]]:
        """Yield each legal move, with the mover's result after it under perfect play."""
        allowance = self._allowance(state)
        for move in state.legal_moves():
            after = state.play(move)
            returns = (1.0,) if self._solution(after) else self._returns(after, allowance)
            yield move, returns[state.to_move]

    def first_best(self, state: State, moves: list[str]) -> str:
        """Return the first of `moves` that keeps the value. They must include all legal ones."""
        allowance, mover = self._allowance(state), state.to_move
        value = self._returns(state, allowance)[mover]
        for move in moves:
            # Where more seats have a value, so does a move that keeps it. Others may have none.
            with contextlib.suppress(Undefined):
                if self._returns(state.play(move), allowance)[mover] >= value - TOLERANCE:
                    return move
        raise AssertionError("some legal move keeps the value")

    def best_move(self, state: State) -> str:
        """Return the move that proved the value, which costs nothing more to find."""
        if self._formula or self._induction:
            return self.first_best(state, state.legal_moves())
        if solution := self._solution(state):
            return next(moves_of(state, solution))
        allowance = self._allowance(state)
        verdict = self._verdict(state, allowance)
        if verdict.action == NO_ACTION:
            return self._winning_move(state, allowance)
        return state.name_of(verdict.action)

    def line(self, state: State) -> Iterator[str]:
        """Yield perfect play to the end or the next roll: for a puzzle, a solution if any."""
        solving = moves_of(state, self._solution(state))
        while not state.is_over and state.to_move != CHANCE:
            yield (move := next(solving, None) or self.best_move(state))
            state = state.play(move)

    def _solution(self, state: State) -> Sequence[int]:
        return (
            list(self._method.solution(state.array)) if self._method and not state.is_over else []
        )

    def _allowance(self, state: State) -> _Allowance:
        if self._formula is not None:
            return _Allowance(0.0, math.inf, UNLIMITED)
        if not (self._induction or self._search.is_paused_at(state)):
            self._search.begin_era()
        now = time.perf_counter()
        return _Allowance(now, now + self.seconds, self.nodes_searched + self.nodes)

    def _returns(self, state: State, allowance: _Allowance) -> tuple[float, ...]:
        returns = state.returns if state.is_over else self._unrounded(state, allowance)
        if self.game.has_chance:
            return tuple(round(value, _DECIMALS) + 0.0 for value in returns)
        return returns

    def _unrounded(self, state: State, allowance: _Allowance) -> tuple[float, ...]:
        if induction := self._induction:
            turns = self._turns(allowance)
            found = (induction.run(state, t.deadline, induction.nodes + t.nodes) for t in turns)
            return next(filter(None, found))
        if self._formula is None:
            value = self._verdict(state, allowance).value
        else:
            value = 1.0 if mover_wins(self._formula, state) == (state.to_move == 0) else -1.0
        return (value, 0.0 - value)[: self.game.seats]

    def _verdict(self, state: State, allowance: _Allowance) -> Verdict:
        """A win that the sums find comes with NO_ACTION."""
        return next(filter(None, (self._attempt(state, turn) for turn in self._turns(allowance))))

    def _winning_move(self, state: State, allowance: _Allowance) -> str:
        """The moves take turns, since a losing one can be far harder to settle."""
        unsettled = {move: state.play(move) for move in state.legal_moves()}
        sign = 1 if state.to_move == 0 else -1
        for turn in self._turns(allowance, first=_FIRST_TURN // 100):
            for move, after in list(unsettled.items()):
                verdict = None if after.is_over else self._attempt(after, turn)
                if after.is_over or (verdict and verdict.value == sign):
                    return move
                if verdict:
                    del unsettled[move]
        raise AssertionError("the turns end only by raising")

    def _turns(self, allowance: _Allowance, first: int = _FIRST_TURN) -> Iterator[_Turn]:
        began, deadline, until = allowance
        nodes = first if self._sums else _TURN_WITH_DICE if self.game.has_chance else UNLIMITED
        while True:
            yield _Turn(deadline, min(nodes, until - self.nodes_searched))
            has_repeated = (self._induction or self._search).has_repeated
            seconds = self.seconds * (_PATIENCE if has_repeated else 1)
            is_late = time.perf_counter() >= began + seconds
            if (spent := self.nodes_searched >= until) or is_late:
                limit = f"{self.nodes:,} positions" if spent else f"{seconds:g} s"
                if has_repeated:
                    raise Unsolvable(
                        f"{self.game} can repeat a position, so its lines run on to its limit of "
                        f"{self.game.longest:,} moves, and they are too many to solve in {limit}"
                    )
                raise TooLarge(f"this position of {self.game} is too large to solve in {limit}")
            nodes *= 2 if self._sums else 1

    def _attempt(self, state: State, turn: _Turn) -> Verdict | None:
        if self._sums:
            wins = self._sums.mover_wins(state.array, turn.nodes, turn.deadline)
            if wins is not None:
                action = NO_ACTION if wins else int(state.legal_actions[0])
                return Verdict(action, WIN if wins == (state.to_move == 0) else -WIN, True)
        seed = int(is_puzzle(self.game))  # settles which dead end a hopeless puzzle goes for
        until = min(self._search.nodes + turn.nodes, UNLIMITED)
        return self._search.run(
            state,
            0,
            TO_THE_END,
            seed=seed,
            deadline=turn.deadline,
            until=until,
            resume=not self._sums,
        )


def solve(
    state: State, *, seconds: float = DEFAULT_SECONDS, megabytes: float = DEFAULT_MEGABYTES
) -> tuple[float, ...]:
    """Return each seat's result under perfect play, from -1 to 1. With dice, it is the mean.

    A puzzle gives 1 if it can be solved, and otherwise the best partial credit. The table of
    positions takes at most `megabytes`, and is kept until another game is solved. Raises ValueError
    if the position takes more than `seconds`, or if perfect play is not defined in it, as in most
    games of more than two seats.
    """
    if not seconds > 0:
        raise UserError(f"seconds must be above 0, not {seconds}")
    if not 0 < megabytes <= MOST_MEGABYTES:
        raise UserError(f"megabytes must be above 0 and at most {MOST_MEGABYTES}, not {megabytes}")
    with _one_at_a_time:
        solver = _latest_solver(state.game, megabytes)
        solver.seconds = seconds
        return solver.returns(state)


def is_puzzle(game: Game) -> bool:
    """Return whether a game has one seat, whose moves alone decide whether it is solved."""
    return game.seats == 1 and is_won_or_lost(game)


def is_hopeless(state: State) -> bool:
    """Return whether a puzzle's own method shows that it has no solution."""
    theory = state.game.theory
    return (
        isinstance(theory, PuzzleMethod)
        and not state.is_over
        and not len(theory.solution(state.array))
    )


def formula_of(game: Game) -> Formula | None:
    """Return the formula that solves every position of a game at once, if it has one."""
    return game.theory if isinstance(game.theory, Formula) else None


@functools.lru_cache(maxsize=1)
def _latest_solver(game: Game, megabytes: float) -> Solver:
    return Solver(game, megabytes=megabytes)
