"""`pencilzero piskvork`: an engine for Gomocup's managers, on standard input and output."""

import contextlib
import io
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from pencilzero.agents import loading
from pencilzero.agents.clocked import ClockedAgents
from pencilzero.commands.thinking import ThinkingSettings
from pencilzero.envs.notation.gomocup import GOMOKU
from pencilzero.protocols.piskvork import PiskvorkEngine
from pencilzero.settings.game import GameSettings
from pencilzero.settings.schema import seed_setting, setting


@dataclass(kw_only=True)
class Settings(ThinkingSettings, GameSettings):
    """The game is gomoku. The manager sets its size and its rule, and the time and the memory.
    The command pbrain-pencilzero is the same, under the name that the managers require.
    """

    agent: str = setting("best", "a run, as in runs/gomoku@1s, or any other agent")
    seed: int = seed_setting()


def run(settings: Settings) -> None:
    # Until now the process has only computed. The wall's clock would count the time for which
    # GomocupJudge suspends a new engine while its opponent thinks.
    started = time.perf_counter() - time.process_time()  # noqa: TID251 (16 ms do not matter)
    if settings.env.setdefault("name", GOMOKU) == GOMOKU:
        settings.env = {"rule": "freestyle"} | settings.env | {"free_start": True}
    spec = loading.parse_agent(settings.agent).using(settings.cores, settings.megabytes)
    stored, output = loading.stored_game(settings.agent), sys.stdout.buffer
    remarks = _Messages(output)
    with (
        contextlib.closing(ClockedAgents(spec, settings.seed)) as agents,
        open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as commands,
    ):
        engine = PiskvorkEngine(settings.game(stored), agents)
        with contextlib.redirect_stdout(remarks), contextlib.redirect_stderr(remarks):
            for answer in engine.answers(_stamped_lines(commands, started)):
                _say(output, answer)


class _Messages(io.TextIOBase):
    """Sends each line of text as a `MESSAGE`. Piskvork takes any other for a wrong answer.

    That includes standard error, which it joins to standard output.
    """

    def __init__(self, output: BinaryIO) -> None:
        self._output, self._unfinished = output, ""

    def write(self, text: str) -> int:
        *lines, self._unfinished = (self._unfinished + text).replace("\r", "\n").split("\n")
        for line in filter(None, lines):
            _say(self._output, f"MESSAGE {line}")
        return len(text)


def _say(output: BinaryIO, line: str) -> None:
    output.write(f"{line}\n".encode())
    output.flush()


def _stamped_lines(commands: io.FileIO, started: float) -> Iterator[tuple[str, float]]:
    """Yield each line with the time since which the manager has waited for its answer.

    Piskvork waits for the answer to `START` before it times a move. GomocupJudge does not: its
    first move is among the first bytes that we read, and has been timed since the process started.
    """
    rest, asked_at = b"", None
    while chunk := commands.read(2**16):
        asked_at = started if asked_at is None else time.perf_counter()
        *lines, rest = (rest + chunk).split(b"\n")
        yield from ((line.decode(errors="replace"), asked_at) for line in lines)
    yield rest.decode(errors="replace"), time.perf_counter()
