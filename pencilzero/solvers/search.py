"""Drive a search's kernel from Python: its memory, its clock and iterative deepening."""

import functools
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.core.symmetry import stack_symmetries
from pencilzero.solvers import alpha_beta, expectimax
from pencilzero.solvers.alpha_beta import WIN
from pencilzero.solvers.stack import NOT_STARTED, TASK, Workspace
from pencilzero.solvers.table import make_entries, make_hasher, move_entries

UNLIMITED = 2**62
_FIRST_SLOTS = 2**14
_GROWTH = 4
_SLICE_SECONDS = 0.0003
_LEAST_SLICE = 2  # The root and one move, so that a search of depth 1 always has a move to give.


class Verdict(NamedTuple):
    """The result of a search."""

    action: int
    score: float
    """For the hero, in units of 1 / `unit`."""
    is_proved: bool
    """Whether a deeper search would find the same."""
    unit: int = WIN

    @property
    def value(self) -> float:
        return min(max(self.score / self.unit, -1.0), 1.0)


def is_won_or_lost(game: Game) -> bool:
    """Return whether perfect play has a plain result: there are no dice and no graded returns."""
    return not (game.has_chance or game.is_graded)


def _loaded(kernel: Any, *arguments: Any) -> Callable[..., bool]:
    """Compile or load a kernel for arguments like these, before any clock starts.

    Calls of the result skip Numba's look at their types, which costs as much as a shallow search.
    """
    return kernel.compile(tuple(map(numba.typeof, arguments)))


class Search:
    """Alpha-beta or expectiminimax for one game, with a table that lasts from call to call.

    The table grows as it fills, up to `megabytes`, and then forgets what was cheapest to find.
    With `symmetric`, symmetric positions share an entry, which is sound only for exact searches:
    a heuristic need not be symmetric.

    The kernels release Python's lock, and return about every half millisecond. `is_stopped` is
    asked then, and True counts as a deadline that has passed.
    """

    def __init__(self, game: Game, megabytes: float, *, symmetric: bool = False) -> None:
        plies, actions = game.longest + 2, len(game.actions)
        symmetries = (
            game.symmetries if symmetric else stack_symmetries((), game.state_size, actions)
        )
        self.is_stopped: Callable[[], bool] = lambda: False
        if is_won_or_lost(game):
            self._unit, frame, self._entry = WIN, alpha_beta.FRAME, alpha_beta.ENTRY
        else:
            self._unit, frame, self._entry = 1, expectimax.FRAME, expectimax.ENTRY
        self._paused: tuple[State, int, int, int] | None = None
        # While the table grows, the old one is still there.
        self._most_slots = int(megabytes * 2**20 / self._entry.itemsize / (1 + 1 / _GROWTH))
        self._growths = max(int(math.log(max(self._most_slots, 1) / _FIRST_SLOTS, _GROWTH)), 0)
        self._slice = _LEAST_SLICE
        self._work = Workspace(
            game.engine,
            make_hasher(symmetries),
            make_entries(0, self._entry),
            np.zeros(1, TASK),
            np.zeros(plies, frame),
            np.zeros((plies, game.state_size), np.int16),
            np.empty(plies * actions, np.int32),
            np.empty(plies * actions, np.float32),
            np.zeros((game.seats, actions), np.float32),
        )
        self._task, self._root = self._work.task[0], self._work.frames[0]
        self._resize_table()
        self._advance: Callable[[Workspace, int], bool]
        if is_won_or_lost(game):
            self._advance = _loaded(alpha_beta.advance, self._work, 0)
        else:
            dice = expectimax.make_dice(game, plies * actions)
            self._advance = functools.partial(
                _loaded(expectimax.advance, dice, self._work, 0), dice
            )

    @property
    def nodes(self) -> int:
        """The positions visited so far, over all calls."""
        return int(self._task["nodes"])

    @property
    def has_repeated(self) -> bool:
        """Whether the last exact search of a game with dice has seen a position come back."""
        return bool(self._task["has_repeated"])

    @property
    def has_met_partial(self) -> bool:
        """Whether a search with dice has met a return between -1 and 1, such as a draw's."""
        return bool(self._task["has_met_partial"])

    def is_paused_at(self, state: State) -> bool:
        """Return whether the last run was of this state, and was cut short."""
        return self._paused is not None and self._paused[0] == state

    def reserve(self) -> None:
        """Take all the memory now, so that no search against the clock has to wait for it."""
        self._growths = 0
        self._resize_table()

    def run(
        self,
        state: State,
        hero: int,
        depth: int,
        *,
        seed: int = 0,
        deadline: float = math.inf,
        until: int = UNLIMITED,
        resume: bool = False,
    ) -> Verdict | None:
        """Search an unfinished state for `hero`, to a depth of at least 1 or TO_THE_END.

        Gives None if `time.perf_counter` reaches `deadline` first, or `nodes` reaches `until`.
        With `resume`, it goes on where the last run stopped, if that was the same search.
        """
        task, asked = self._task, (state, hero, depth, seed)
        if not (resume and self._paused == asked):
            task["hero"], task["depth"], task["seed"], task["ply"] = hero, depth, seed, NOT_STARTED
            task["is_timed"], task["has_repeated"] = deadline < math.inf, False
            self._work.states[0] = state.array
        self._paused, started = None, time.perf_counter()
        while not self._advance(self._work, min(self.nodes + self._slice, until)):
            now = time.perf_counter()
            if now >= deadline or self.nodes >= until or self.is_stopped():
                self._paused = asked
                return None
            if task["room"] <= 0:
                self._growths -= 1
                self._resize_table()
            # Nodes cost from nanoseconds to milliseconds, so find how many make a short slice.
            is_short = now - started < _SLICE_SECONDS
            self._slice = 2 * self._slice if is_short else max(self._slice * 3 // 4, _LEAST_SLICE)
            started = now
        return self._verdict()

    def deepen(
        self,
        state: State,
        depth: int,
        *,
        seed: int = 0,
        deadline: float = math.inf,
        until: int = UNLIMITED,
    ) -> Verdict:
        """Search for the mover, a move deeper each time, up to `depth` or a limit of `run`."""
        self.begin_era()
        verdict = self.run(state, state.to_move, 1, seed=seed, deadline=deadline)
        if verdict is None:
            best = self._verdict()
            return best._replace(is_proved=best.value == 1)
        for deeper in range(2, depth + 1):
            if verdict.is_proved or self._is_late(deadline):
                break
            found = self.run(
                state, state.to_move, deeper, seed=seed, deadline=deadline, until=until
            )
            if found is None:
                return self._salvage(verdict)
            if self._unit == 1 and found.value == -1:
                # Expected returns do not say how late a loss comes, but the last depth does.
                return found._replace(action=verdict.action)
            verdict = found
        return verdict

    def rate_moves(
        self, state: State, depth: int, *, deadline: float = math.inf
    ) -> tuple[list[Verdict], int]:
        """Like `deepen`, with a verdict on every move. Also gives the depth that was reached."""
        self.begin_era()
        hero, actions = state.to_move, state.legal_actions.tolist()
        children = {action: State(state.game, state.array, action) for action in actions}
        verdicts = [self._at_a_glance(action, child, hero) for action, child in children.items()]
        for reached in range(1, depth):
            if all(verdict.is_proved for verdict in verdicts):
                return verdicts, reached
            deeper = []
            for verdict in verdicts:
                if verdict.is_proved:  # with a move more to spare, it ends that much sooner
                    bonus = int(verdict.score / WIN)
                    deeper.append(verdict._replace(score=verdict.score + bonus))
                    continue
                found = self.run(children[verdict.action], hero, reached, deadline=deadline)
                if found is None or self._is_late(deadline):
                    return verdicts, reached
                deeper.append(found._replace(action=verdict.action))
            verdicts = deeper
        return verdicts, depth

    def line(self, state: State, action: int, depth: int) -> list[str]:
        """A move, and the play expected up to the next roll. It is quick after such a search."""
        hero, line = state.to_move, [state.name_of(action)]
        for left in range(depth - 1, 0, -1):
            state = State(state.game, state.array, action)
            if state.is_over or state.to_move == CHANCE:
                break
            if (verdict := self.run(state, hero, left)) is None:
                break
            line.append(state.name_of(action := verdict.action))
        return line

    def forget(self) -> None:
        """Drop all that was learned, so that a count of nodes always takes a search equally far."""
        self._work.history[:], self._work.frames["killer"] = 0, 0
        self._paused = None
        self._work = self._work._replace(entries=make_entries(0, self._entry))
        self._resize_table()

    def begin_era(self) -> None:
        """Let what earlier searches found give way to what comes next."""
        self._task["era"] = (self._task["era"] + 1) % 256
        self._work.history[:] *= 0.5

    def _is_late(self, deadline: float) -> bool:
        return time.perf_counter() >= deadline or self.is_stopped()

    def _verdict(self) -> Verdict:
        root, unit = self._root, self._unit
        score = float(root["score"]) * int(root["side"]) + 0.0  # The sum turns -0.0 into 0.0.
        return Verdict(int(root["best"]), score, abs(score) >= unit or not root["guessed"], unit)

    def _salvage(self, earlier: Verdict) -> Verdict:
        """The best move of a search that was cut short, if it has beaten the earlier best."""
        waiting = self._work.moves[: self._root["untried"]].tolist()
        if self._task["ply"] > 0:
            waiting.append(self._work.frames[1]["action"])
        partial = self._verdict()
        if earlier.action in waiting or partial.value == -1:
            return earlier
        return partial._replace(is_proved=partial.value == 1)

    def _resize_table(self) -> None:
        entries = make_entries(self._most_slots // _GROWTH**self._growths, self._entry)
        move_entries(self._work.entries, entries)
        self._work = self._work._replace(entries=entries)
        self._task["room"] = len(entries) * 3 // 8 if self._growths else UNLIMITED

    def _at_a_glance(self, action: int, child: State, hero: int) -> Verdict:
        """The verdict on a move at depth 1."""
        is_over, seats = child.is_over, child.game.seats
        value = child.returns[hero] if is_over else child.heuristic(hero)
        if self._unit == 1:
            guess = value if is_over else expectimax.no_worse_than_a_loss(value, seats)
            return Verdict(action, guess, is_over, unit=1)
        if not is_over:
            return Verdict(action, int(WIN * value), False)
        return Verdict(action, -WIN if value < 0 and seats > 1 else round(WIN * value), True)
