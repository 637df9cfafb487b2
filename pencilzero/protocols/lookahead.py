"""Lines of input, of which one can ask whether the next has arrived."""

import threading
from collections.abc import Iterable
from typing import Self


class Lookahead:
    """An iterator over lines. It reads on another thread only while `has_arrived` is being used.

    A thread that always waited on standard input could hang the loading of libraries on Windows.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._reader: threading.Thread | None = None
        self._ahead: list[str] = []

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> str:
        if self._reader:
            self._reader.join()
            self._reader = None
        return self._ahead.pop() if self._ahead else next(self._lines)

    def has_arrived(self, seconds: float) -> bool:
        """Wait at most so long for the next line, or for the end of the input."""
        if self._reader is None:
            self._reader = threading.Thread(target=self._read_one, daemon=True)
            self._reader.start()
        self._reader.join(seconds)
        return not self._reader.is_alive()

    def _read_one(self) -> None:
        if (line := next(self._lines, None)) is not None:
            self._ahead.append(line)
