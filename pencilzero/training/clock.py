"""A run's seconds: wall time over all its starts, less the time that it was suspended."""

import time

_SHORTEST_SLEEP = 30.0
_IDLE_SHARE = 0.02


class Clock:
    """Counts a run's seconds from `start` on, but not while the machine or the process sleeps."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._last: tuple[float, float] | None = None

    def start(self) -> None:
        self._last = _wall_and_cpu_seconds()

    def read(self) -> float:
        if self._last is not None:
            now = _wall_and_cpu_seconds()
            passed, worked = now[0] - self._last[0], now[1] - self._last[1]
            was_asleep = passed > _SHORTEST_SLEEP and worked < _IDLE_SHARE * passed
            self._seconds += worked if was_asleep else passed
            self._last = now
        return self._seconds


def _wall_and_cpu_seconds() -> tuple[float, float]:
    # CPU time is coarse on Windows, but only gaps of `_SHORTEST_SLEEP` are judged by it.
    return time.perf_counter(), time.process_time()  # noqa: TID251
