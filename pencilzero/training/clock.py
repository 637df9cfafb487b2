"""A run's seconds: wall time over all its starts, less the time that it was suspended."""

import threading
import time

_SHORTEST_SLEEP = 30.0
_IDLE_SHARE = 0.02


class Clock:
    """Counts a run's seconds from `start` on, but not while the machine or the process sleeps."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._lock = seconds, threading.Lock()
        self._wall: float | None = None
        self._cpu = self._cpu_read_at = 0.0

    def start(self) -> None:
        self._wall = self._cpu_read_at = time.perf_counter()
        self._cpu = _cpu_seconds()

    def read(self) -> float:
        with self._lock:
            if self._wall is not None:
                now = time.perf_counter()
                passed, self._wall = now - self._wall, now
                if now - self._cpu_read_at > 1:  # It takes a system call, so it is done seldom.
                    before, self._cpu, self._cpu_read_at = self._cpu, _cpu_seconds(), now
                    if passed > _SHORTEST_SLEEP and self._cpu - before < _IDLE_SHARE * passed:
                        passed = self._cpu - before
                self._seconds += passed
            return self._seconds


def _cpu_seconds() -> float:
    # CPU time is coarse on Windows, but only gaps of `_SHORTEST_SLEEP` are judged by it.
    return time.process_time()  # noqa: TID251
