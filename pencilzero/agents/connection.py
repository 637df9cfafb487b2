"""The pipe to an outside engine's process, with a time limit on every answer."""

import contextlib
import io
import os
import queue
import re
import shlex
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, Self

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


class SilenceError(ForfeitError):
    """An engine has not answered in time."""

    @classmethod
    def after(cls, command: str, patience: Patience) -> Self:
        seconds, advice = patience
        return cls(f"the engine did not answer `{command}` in {seconds:g} s; {advice}")


class Connection:
    """A running engine. If it exits or overruns its time, that is a `ForfeitError`."""

    def __init__(
        self, command: str, farewell: str, line_end: str = "\n", breaks: bytes = rb"\n"
    ) -> None:
        """Start an engine that quits at the command `farewell`.

        Our lines end with `line_end`, and the pattern `breaks` matches the ends of its own.
        """
        self._line_end, self._owner = line_end, os.getpid()
        try:
            # Windows takes the line as it is; elsewhere it is split as a shell would, by none.
            words = command if os.name == "nt" else shlex.split(command)
            self._process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UserError(f"cannot start the engine {command!r}: {reason}") from None
        self._lines: queue.Queue[str | None] = queue.Queue(_MOST_LINES)
        self._closed = threading.Event()
        stopping = self._process, farewell + line_end, self._closed, self._owner
        self.close = weakref.finalize(self, _stop, *stopping)
        reading = self._process.stdout, breaks, self._lines, self._closed
        threading.Thread(target=_read, args=reading, daemon=True).start()

    @property
    def is_inherited(self) -> bool:
        """Whether this is a fork of the process that started the engine and still talks to it."""
        return os.getpid() != self._owner

    def send(self, *commands: str) -> None:
        """Send each command on a line of its own."""
        _send(self._process, "".join(command + self._line_end for command in commands))

    def lines(self, command: str, patience: Patience) -> Iterator[str]:
        """Yield the lines that answer a command. Raises once the time is up or the engine gone."""
        deadline = time.perf_counter() + patience.seconds
        with contextlib.suppress(queue.Empty):
            while (left := deadline - time.perf_counter()) > 0:
                if (line := self._lines.get(timeout=left)) is None:
                    raise ForfeitError(f"the engine {self._ending()} without answering `{command}`")
                yield line.strip()
        raise SilenceError.after(command, patience)

    def _ending(self) -> str:
        try:
            status = self._process.wait(_SECONDS_TO_QUIT)
        except subprocess.TimeoutExpired:
            return "closed its output"
        if status < 0:
            return f"exited on signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"


def _send(process: subprocess.Popen[bytes], text: str) -> None:
    assert process.stdin is not None
    with contextlib.suppress(OSError):  # the end of its output tells that it has exited
        os.write(process.stdin.fileno(), text.encode())


def _read(
    output: io.BufferedReader,
    breaks: bytes,
    lines: queue.Queue[str | None],
    closed: threading.Event,
) -> None:
    """Pass on each line, and None at the end. A thread, as pipes have no timeout."""
    with output:
        for line in chain(_split(output, breaks), [None]):
            while not closed.is_set():
                with contextlib.suppress(queue.Full):
                    lines.put(line, timeout=0.1)
                    break
            if closed.is_set():
                return


def _split(output: io.BufferedReader, breaks: bytes) -> Iterator[str]:
    """Yield each line once it has ended. `readline` would wait for what follows a lone CR."""
    rest = b""
    while chunk := output.read1():
        *whole, rest = re.split(breaks, rest[:_LONGEST_LINE] + chunk)
        yield from (line.decode(errors="replace") for line in whole)


def _stop(
    process: subprocess.Popen[bytes], farewell: str, closed: threading.Event, owner: int
) -> None:
    """Ask the engine to quit. End it if it does not, and whatever it started."""
    if os.getpid() != owner:
        return
    family = []
    if process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = psutil.Process(process.pid).children(recursive=True)
    _send(process, farewell)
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
