"""Threads that play games. Agents release the GIL while they think, so threads fill the cores.

A game in plain Python holds the GIL. There each thread but the first hands its games to a process.
"""

import functools
import threading
from collections.abc import Callable, Iterable, Iterator

from pencilzero.agents.loading import KINDS
from pencilzero.arena.entrants import Entrant
from pencilzero.arena.matches import Chooser
from pencilzero.arena.records import LoggedGame
from pencilzero.envs.core.game import Game
from pencilzero.envs.processes import Remote

MOST_WORKERS = 1024
_AGENTS_KEPT = 6
_LOADING = threading.Lock()  # torch's exporter has global state


class Worker:
    """One thread's own agents: no tree, table or cache is shared."""

    def __init__(self, seed: int, stop: threading.Event, may_delegate: bool = False) -> None:
        self.stop = stop
        self._seed, self._may_delegate = seed, may_delegate
        self._remote: Remote | None = None
        self._loaded: dict[tuple[str, Game], tuple[Entrant, Chooser]] = {}

    def play(self, game: Game, entrants: Iterable[Entrant], games: "Games") -> Iterator[LoggedGame]:
        """Yield the games that `games` plays with a worker: this one, or one in another process."""
        is_external = any(KINDS[entrant.spec.kind].is_external for entrant in entrants)
        if game.rules.is_compiled or is_external or not self._may_delegate:
            yield from games(self)
            return
        self._remote = self._remote or Remote(game, functools.partial(_Delegate, self._seed))
        self._remote.call("begin", games)
        while not self.stop.is_set() and (record := self._remote.call("next_game")):
            yield record

    def interrupt(self) -> None:
        """Stop after the move under way, or at once if another process is making it."""
        self.stop.set()
        if self._remote:
            self._remote.kill()

    def close(self) -> None:
        self.release()
        if self._remote:
            self._remote.close()

    def agent(self, entrant: Entrant, game: Game) -> Chooser:
        """Only the most recently used are kept, which bounds the memory of a large field."""
        key = entrant.name, game
        if key not in self._loaded:
            self.release(keep=_AGENTS_KEPT - 1)
            with _LOADING:
                self._loaded[key] = entrant, entrant.load(game, self._seed)
        self._loaded[key] = self._loaded.pop(key)
        return self._loaded[key][1]

    def release(self, keep: int = 0) -> None:
        while len(self._loaded) > keep:
            entrant, loaded = self._loaded.pop(next(iter(self._loaded)))
            entrant.release(loaded)


Job = Callable[[Worker], None]
Games = Callable[[Worker], Iterator[LoggedGame]]
"""Plays some games with a worker's agents. It may be pickled."""


class _Delegate:
    """A worker in a process of its own."""

    def __init__(self, seed: int, game: Game) -> None:
        self._worker = Worker(seed, threading.Event())

    def begin(self, games: Games) -> None:
        self._records = games(self._worker)

    def next_game(self) -> LoggedGame | None:
        return next(self._records, None)


class Crew:
    """Workers that keep their agents from one list of jobs to the next, until it is closed."""

    def __init__(self, size: int, seed: int) -> None:
        self.size, self._stop = size, threading.Event()
        self._workers = [Worker(seed, self._stop, number > 0) for number in range(size)]

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def run(self, jobs: Iterator[Job]) -> None:
        """Do the jobs in turn. An error or Ctrl-C stops every worker after its move."""
        if self.size == 1:
            for job in jobs:
                job(self._workers[0])
            return
        taking, errors = threading.Lock(), list[BaseException]()

        def next_job() -> Job | None:
            with taking:
                return None if self._stop.is_set() else next(jobs, None)

        def work(worker: Worker) -> None:
            try:
                for job in iter(next_job, None):
                    job(worker)
            except BaseException as error:
                errors.append(error)
                self._interrupt()

        threads = [threading.Thread(target=work, args=[w], daemon=True) for w in self._workers]
        try:
            for thread in threads:
                thread.start()
            _wait_for(threads)
        except BaseException:
            self._interrupt()
            _wait_for(threads)
            raise
        if errors:
            raise errors[0]

    def _interrupt(self) -> None:
        for worker in self._workers:
            worker.interrupt()


def _wait_for(threads: Iterable[threading.Thread]) -> None:
    for thread in threads:
        while thread.is_alive():
            thread.join(0.2)  # on Windows, Ctrl-C cannot end a wait that has no timeout
