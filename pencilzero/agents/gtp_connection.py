"""The pipe to an outside engine's process, with a time limit on every answer."""

import contextlib
import os
import queue
import shlex
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Iterator
from typing import IO, NamedTuple

import psutil

from pencilzero.agents.base import ForfeitError
from pencilzero.base.errors import UserError

_SECONDS_TO_QUIT = 2
_LONGEST_LINE = 10_000
_MOST_LINES = 1000


class Patience(NamedTuple):
    """How long to wait for an answer, and what to tell a user who has waited in vain."""

    seconds: float
    advice: str


class Connection:
    """A running engine. If it refuses, exits or overruns its time, that is a `ForfeitError`."""

    def __init__(self, command: str, patience: Patience) -> None:
        self._patience, self._owner = patience, os.getpid()
        try:
            # Windows takes the line as it is; elsewhere it is split as a shell would, by none.
            words = command if os.name == "nt" else shlex.split(command)
            self._process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UserError(f"cannot start the engine {command!r}: {reason}") from None
        self._lines: queue.Queue[str] = queue.Queue(_MOST_LINES)
        self._closed = threading.Event()
        self.close = weakref.finalize(self, _stop, self._process, self._closed, self._owner)
        reading = self._process.stdout, self._lines, self._closed
        threading.Thread(target=_read, args=reading, daemon=True).start()

    @property
    def is_inherited(self) -> bool:
        """Whether this is a fork of the process that started the engine and still talks to it."""
        return os.getpid() != self._owner

    def ask(self, command: str, patience: Patience | None = None) -> str:
        """Send a command, and return the first line of its answer."""
        _send(self._process, command)
        lines = self._lines_in_time(command, patience or self._patience)
        # Some engines greet, or log, on the same stream.
        answer = next(line for line in lines if line.startswith(("=", "?")))
        while next(lines):
            pass
        if answer.startswith("?"):
            raise ForfeitError(f"the engine refused `{command}`: {answer[1:].strip()[:200]!r}")
        return answer[1:].strip()

    def _lines_in_time(self, command: str, patience: Patience) -> Iterator[str]:
        deadline = time.perf_counter() + patience.seconds
        with contextlib.suppress(queue.Empty):
            while (left := deadline - time.perf_counter()) > 0:
                if not (line := self._lines.get(timeout=left)):
                    raise ForfeitError(f"the engine {self._ending()} without answering `{command}`")
                yield line.strip()
        raise ForfeitError(
            f"the engine did not answer `{command}` in {patience.seconds:g} s; {patience.advice}"
        )

    def _ending(self) -> str:
        try:
            status = self._process.wait(_SECONDS_TO_QUIT)
        except subprocess.TimeoutExpired:
            return "closed its output"
        if status < 0:
            return f"exited on signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"


def _send(process: subprocess.Popen[bytes], command: str) -> None:
    assert process.stdin is not None
    with contextlib.suppress(OSError):  # the end of its output tells that it has exited
        os.write(process.stdin.fileno(), f"{command}\n".encode())


def _read(output: IO[bytes], lines: queue.Queue[str], closed: threading.Event) -> None:
    """Pass on each line, and an empty text at the end. A thread, as pipes have no timeout."""
    with output:
        while not closed.is_set():
            line = output.readline(_LONGEST_LINE).decode(errors="replace")
            while not closed.is_set():
                with contextlib.suppress(queue.Full):
                    lines.put(line, timeout=0.1)
                    break
            if not line:
                return


def _stop(process: subprocess.Popen[bytes], closed: threading.Event, owner: int) -> None:
    """Ask the engine to quit. End it if it does not, and whatever it started."""
    if os.getpid() != owner:
        return
    family = []
    if process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
    _send(process, "quit")
    assert process.stdin is not None
    process.stdin.close()
    try:
        process.wait(_SECONDS_TO_QUIT)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    for child in family:
        with contextlib.suppress(psutil.Error):
            child.kill()
    closed.set()
