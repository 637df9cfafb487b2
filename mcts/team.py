"""One long search on several threads, which grow the same tree and prune it when it is full.

No thread ever waits for another while they search, so one that the system has put to sleep holds
nobody up. `simulation.py` says how. The thread that calls `run` leads: it alone looks at the
tree, and it halts the others before it prunes.
"""

import math
import queue
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Protocol

from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import Ints
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.pruning import move_to, prune
from pencilzero.mcts.search import Evaluator, Search, finished_trees

_MOST_VISITS = 2**30
"""A node counts its visits in 32 bits."""
_KEPT_SHARE = 1 / 3
_BYTES_MOVED_A_SECOND = 200e6
"""For each second that is left to think, pruning may keep so much. That takes a tenth of it."""
_LONGEST_ROUND, _MOST_GROWTH = 256, 8

_Job = tuple["Future[None]", Callable[[], None]]


class Clock(Protocol):
    """Says how long a search may go on."""

    deadline: float
    """The `time.perf_counter()` at which it ends, unless it is stopped sooner."""

    def is_over(self) -> bool:
        """Tell whether the search must end. Every thread asks this."""

    def goes_on(self) -> bool:
        """Tell the opposite, on the leading thread, which may be given other work meanwhile."""


class Team:
    """Searches one tree of at most `nodes` nodes on `threads` threads, and keeps it between runs.

    Between runs, and on the leading thread during one, `search` holds what has been found.
    """

    def __init__(
        self, game: Game, options: SearchOptions, nodes: int, cache_mb: float, threads: int
    ) -> None:
        self.search = Search(game, options, 1, nodes, cache_mb, is_shared=threads > 1)
        self.search.active = 1
        self.search.cache.answers[:] = 0  # Fetch its pages now, as the first move would touch all.
        self._tree = self.search.forest.trees[0]
        self._helpers = [self.search.for_another_thread() for _ in range(threads - 1)]
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        for _ in self._helpers:
            threading.Thread(target=_serve, args=[self._jobs], name="search", daemon=True).start()
            weakref.finalize(self, self._jobs.put, None)

    def run(
        self,
        state: Ints,
        evaluator: Evaluator,
        clock: Clock,
        simulations: int | None = None,
        look: Callable[[], None] = lambda: None,
    ) -> None:
        """Search `state` until the clock or the simulations run out, or its result is proved.

        `look` is called between the leading thread's rounds.
        """
        forest, tree = self.search.forest, self._tree
        try:
            move_to(self.search.game.engine, forest, state, self._nodes_to_keep(clock))
            tree["simulations"], tree["prepared"] = 0, False
            budget = min(simulations or _MOST_VISITS, _MOST_VISITS - forest.nodes[0]["visits"])
            while not tree["is_full"] or self.prune(clock):
                self._grow(evaluator, clock, budget, look)
                if not tree["is_full"] or clock.is_over():
                    break
        except BaseException:
            tree["next_node"] = tree["root"]  # Descents were left unfinished, so forget the tree.
            for search in self.search, *self._helpers:
                search.forest.trail[0] = 0
            raise

    def prune(self, clock: Clock) -> bool:
        """Make room in the tree, and tell whether there is enough to be worth going on."""
        prune(self.search.forest, self._nodes_to_keep(clock))
        return self._tree["next_node"] < (1 - _KEPT_SHARE) * self._tree["node_limit"]

    def _grow(
        self, evaluator: Evaluator, clock: Clock, budget: int, look: Callable[[], None]
    ) -> None:
        """Simulate on all threads until the search ends, or the tree is full."""
        self._tree["budget"] = budget
        futures = [self._begin_helping(helper, evaluator, clock) for helper in self._helpers]
        try:
            while not self._is_finished():
                self.search.simulate(evaluator)
                if not clock.goes_on():
                    break
                look()
        finally:
            self._halt()
            wait(begun := [future for future in futures if not future.cancel()])
        for future in begun:
            future.result()

    def _begin_helping(self, helper: Search, evaluator: Evaluator, clock: Clock) -> "Future[None]":
        def simulate() -> None:
            try:
                helper.round_length = 1
                while not (self._is_finished() or clock.is_over()):
                    _simulate_long(helper, evaluator, clock.deadline)
            finally:
                self._halt()

        future: Future[None] = Future()
        self._jobs.put((future, simulate))
        return future

    def _is_finished(self) -> bool:
        return len(finished_trees(self.search.forest, 1)) > 0

    def _halt(self) -> None:
        """End every thread's round after the simulation that it is making."""
        self._tree["budget"] = 0

    def _nodes_to_keep(self, clock: Clock) -> int:
        forest, seconds = self.search.forest, max(clock.deadline - time.perf_counter(), 0)
        size = sum(part.nbytes for part in (forest.nodes, forest.edges, forest.states))
        share = min(_KEPT_SHARE, seconds * _BYTES_MOVED_A_SECOND / size)
        return math.ceil(share * len(forest.nodes))


def _simulate_long(helper: Search, evaluator: Evaluator, deadline: float) -> None:
    """Make a round of simulations, and size the next to take half of the time that is left.

    Long rounds keep helpers away from Python's lock. But they must watch the clock too, since the
    leader may be waiting for a core when the time is up.
    """
    began = time.perf_counter()
    helper.simulate(evaluator)
    ended = time.perf_counter()
    growth = min((deadline - ended) / 2 / (ended - began), _MOST_GROWTH)
    helper.round_length = min(max(int(helper.round_length * growth), 1), _LONGEST_ROUND)


def _serve(jobs: "queue.SimpleQueue[_Job | None]") -> None:
    """Do jobs until None comes. An executor's threads would keep a pondering program alive."""
    while job := jobs.get():
        _do(*job)
        del job  # It holds the team, whose end is what ends this thread.


def _do(future: "Future[None]", work: Callable[[], None]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            work()
        except BaseException as error:  # The leader raises it.
            future.set_exception(error)
        else:
            future.set_result(None)
