"""A search that runs in the background, and the control through which it is watched and stopped."""

import atexit
import copy
import math
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from pencilzero.agents.base import Analysis

_FIRST_NEWS_SECONDS = 0.01
_NEWS_SECONDS = 0.1
_PATIENCE_AT_EXIT = 1.0


class Control:
    """Tells one search when to end, and passes its progress to `listener`, if there is one."""

    def __init__(
        self, seconds: float | None, listener: "Callable[[Analysis], None] | None" = None
    ) -> None:
        self.began = time.perf_counter()
        self.deadline = self.began + (math.inf if seconds is None else seconds)
        self.side_job: Callable[[], None] = lambda: None
        """Other work that shares the search's time. Each call does a few milliseconds of it."""
        self._listener, self._next_news = listener, self.began + _FIRST_NEWS_SECONDS
        self._stopped = threading.Event()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self.began

    @property
    def is_watched(self) -> bool:
        return self._listener is not None

    def stop(self) -> None:
        """End the search. Any thread may call this."""
        self._stopped.set()

    def is_over(self) -> bool:
        return self._stopped.is_set() or time.perf_counter() >= self.deadline

    def goes_on(self) -> bool:
        """Give the side job its turn, and tell whether the search may take another step."""
        self.side_job()
        return not self.is_over()

    def wants_news(self) -> bool:
        """Tell whether someone listens, and is due a new analysis."""
        return self.is_watched and time.perf_counter() >= self._next_news

    def tell(self, analysis: "Analysis") -> None:
        self._next_news = time.perf_counter() + min(self.elapsed, _NEWS_SECONDS)
        if self._listener:
            self._listener(analysis)

    def through(self, translate: "Callable[[Analysis], Analysis]") -> "Control":
        """Return the control for an inner agent, whose news must be translated on its way out."""
        inner = copy.copy(self)
        if listener := self._listener:
            inner._listener = lambda analysis: listener(translate(analysis))
        return inner


class Thinking:
    """A search that runs in the background, as `Agent.think` returns it.

    Leaving a `with` block stops it.
    """

    def __init__(
        self, work: "Callable[[Control], Analysis | None]", seconds: float | None, is_watched: bool
    ) -> None:
        self.latest: Analysis | None = None
        """The analysis so far, renewed ten times a second, or None if there is none yet."""
        self._error: BaseException | None = None
        self._done = threading.Event()
        self._control = Control(seconds, self._keep if is_watched else None)
        # Python must not free the tree under a running kernel as it exits.
        atexit.register(self._end_at_exit)
        threading.Thread(target=self._run, args=[work], name="thinking", daemon=True).start()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until the search ends, or for `timeout` seconds. Returns whether it has ended."""
        return self._done.wait(timeout)

    def result(self) -> "Analysis":
        """Wait until the search ends, and return its analysis, or raise what the agent raised."""
        while not self.wait(_NEWS_SECONDS):  # On Windows, Ctrl-C cannot break an endless wait.
            pass
        if self._error:
            raise self._error
        assert self.latest is not None
        return self.latest

    def stop(self) -> "Analysis":
        """End the search, and return what it has found."""
        self._control.stop()
        return self.result()

    def close(self) -> None:
        """End the search, without asking for its result."""
        self._control.stop()
        self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _keep(self, analysis: "Analysis | None") -> None:
        self.latest = analysis

    def _run(self, work: "Callable[[Control], Analysis | None]") -> None:
        try:
            self._keep(work(self._control))
        except BaseException as error:  # `result` raises it, on the thread that asks.
            self._error = error
        finally:
            atexit.unregister(self._end_at_exit)
            self._done.set()

    def _end_at_exit(self) -> None:
        self._control.stop()
        self.wait(_PATIENCE_AT_EXIT)
