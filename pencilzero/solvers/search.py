"""Drive the alpha-beta kernel from Python: its memory, its clock and iterative deepening."""

import math
import time
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.symmetry import stack_symmetries
from pencilzero.solvers.alpha_beta import FRAME, NOT_STARTED, TASK, WIN, Workspace, advance
from pencilzero.solvers.table import ENTRY, make_entries, make_hasher, move_entries

UNLIMITED = 2**62
_FIRST_SLOTS = 2**14
_GROWTH = 4
_SLICE_SECONDS = 0.0003
_LEAST_SLICE = 2  # The root and one move, so that a search of depth 1 always has a move to give.


class Verdict(NamedTuple):
    """The result of a search."""

    action: int
    score: int
    """For the hero, in units of 1 / WIN."""
    is_proved: bool
    """Whether a deeper search would find the same."""

    @property
    def value(self) -> float:
        return min(max(self.score / WIN, -1.0), 1.0)


class Search:
    """Alpha-beta for one game, with a table that lasts from call to call.

    The table grows as it fills, up to `megabytes`, and then forgets what was cheapest to find.
    With `symmetric`, symmetric positions share an entry, which is sound only for exact searches:
    a heuristic need not be symmetric.
    """

    def __init__(self, game: Game, megabytes: float, *, symmetric: bool = False) -> None:
        plies, actions = game.longest + 2, len(game.actions)
        symmetries = (
            game.symmetries if symmetric else stack_symmetries((), game.state_size, actions)
        )
        # While the table grows, the old one is still there.
        self._most_slots = int(megabytes * 2**20 / ENTRY.itemsize / (1 + 1 / _GROWTH))
        self._growths = max(int(math.log(max(self._most_slots, 1) / _FIRST_SLOTS, _GROWTH)), 0)
        self._slice = _LEAST_SLICE
        self._work = Workspace(
            game.engine,
            make_hasher(symmetries),
            make_entries(0),
            np.zeros(1, TASK),
            np.zeros(plies, FRAME),
            np.zeros((plies, game.state_size), np.int16),
            np.empty(plies * actions, np.int32),
            np.empty(plies * actions, np.float32),
            np.zeros((game.seats, actions), np.float32),
        )
        self._task, self._root = self._work.task[0], self._work.frames[0]
        self._resize_table()
        advance(self._work, 0)  # compile or load the kernel before any clock starts

    @property
    def nodes(self) -> int:
        """The positions visited so far, over all calls."""
        return int(self._task["nodes"])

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
    ) -> Verdict | None:
        """Search an unfinished state for `hero`, to a depth of at least 1 or TO_THE_END.

        Gives None if `time.perf_counter` reaches `deadline` first, or `nodes` reaches `until`.
        """
        task = self._task
        task["hero"], task["depth"], task["seed"], task["ply"] = hero, depth, seed, NOT_STARTED
        task["is_timed"] = deadline < math.inf
        self._work.states[0] = state.array
        started = time.perf_counter()
        while not advance(self._work, min(self.nodes + self._slice, until)):
            now = time.perf_counter()
            if now >= deadline or self.nodes >= until:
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
            return best._replace(is_proved=best.score >= WIN)
        for deeper in range(2, depth + 1):
            if verdict.is_proved or time.perf_counter() >= deadline:
                break
            found = self.run(
                state, state.to_move, deeper, seed=seed, deadline=deadline, until=until
            )
            if found is None:
                return self._salvage(verdict)
            verdict = found
        return verdict

    def rate_moves(
        self, state: State, depth: int, *, deadline: float = math.inf
    ) -> tuple[list[Verdict], int]:
        """Like `deepen`, with a verdict on every move. Also gives the depth that was reached."""
        self.begin_era()
        hero, actions = state.to_move, state.legal_actions.tolist()
        children = {action: State(state.game, state.array, action) for action in actions}
        verdicts = [_at_a_glance(action, child, hero) for action, child in children.items()]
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
                if found is None or time.perf_counter() >= deadline:
                    return verdicts, reached
                deeper.append(found._replace(action=verdict.action))
            verdicts = deeper
        return verdicts, depth

    def line(self, state: State, action: int, depth: int) -> list[int]:
        """An action, and the play expected after it. This is quick after a search to `depth`."""
        hero, line = state.to_move, [action]
        for left in range(depth - 1, 0, -1):
            state = State(state.game, state.array, line[-1])
            if state.is_over or (verdict := self.run(state, hero, left)) is None:
                break
            line.append(verdict.action)
        return line

    def forget(self) -> None:
        """Drop all that was learned, so that a count of nodes always takes a search equally far."""
        self._work.history[:], self._work.frames["killer"] = 0, 0
        self._work = self._work._replace(entries=make_entries(0))
        self._resize_table()

    def begin_era(self) -> None:
        """Let what earlier searches found give way to what comes next."""
        self._task["era"] = (self._task["era"] + 1) % 256
        self._work.history[:] *= 0.5

    def _verdict(self) -> Verdict:
        root = self._root
        score = int(root["score"] * root["side"])
        return Verdict(int(root["best"]), score, abs(score) >= WIN or not root["guessed"])

    def _salvage(self, earlier: Verdict) -> Verdict:
        """The best move of a search that was cut short, if it has beaten the earlier best."""
        waiting = self._work.moves[: self._root["untried"]].tolist()
        if self._task["ply"] > 0:
            waiting.append(self._work.frames[1]["action"])
        partial = self._verdict()
        if earlier.action in waiting or partial.score <= -WIN:
            return earlier
        return partial._replace(is_proved=partial.score >= WIN)

    def _resize_table(self) -> None:
        entries = make_entries(self._most_slots // _GROWTH**self._growths)
        move_entries(self._work.entries, entries)
        self._work = self._work._replace(entries=entries)
        self._task["room"] = len(entries) * 3 // 8 if self._growths else UNLIMITED


def _at_a_glance(action: int, child: State, hero: int) -> Verdict:
    """The verdict on a move at depth 1."""
    if not child.is_over:
        return Verdict(action, int(WIN * child.heuristic(hero)), False)
    result = child.returns[hero]
    is_lost = result < 0 and child.game.seats > 1
    return Verdict(action, -WIN if is_lost else round(WIN * result), True)
