"""Call a function in a fresh process, where Numba can have other settings.

Not multiprocessing, which would run the user's script again.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from pencilzero.envs.game_files import import_game_file

Answer = TypeVar("Answer")


class ProcessEnded(Exception):
    """It gave no answer."""

    def __init__(self, status: int, last_words: str) -> None:
        super().__init__(f"status {status}: {last_words}")
        self.status, self.last_words = status, last_words


def in_second_process(
    task: Callable[[], Answer],
    game_file: Path | None,
    environment: Mapping[str, str],
    seconds: float | None = None,
) -> Answer:
    """The game file is loaded first, so that `task` may hold its rules."""
    path = os.pathsep.join(map(str, sys.path))
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer")
        process = subprocess.run(
            [sys.executable, "-P", "-m", __name__, answer, game_file or ""],
            input=pickle.dumps(task),
            env={**os.environ, **environment, "PYTHONPATH": path},
            capture_output=True,
            timeout=seconds,
        )
        if answer.exists():
            return pickle.loads(answer.read_bytes())
    said = process.stderr.decode(errors="replace").strip()
    raise ProcessEnded(process.returncode, said.rpartition("\n")[2])


if __name__ == "__main__":
    pickled = sys.stdin.buffer.read()
    if sys.argv[2]:
        import_game_file(Path(sys.argv[2]))
    Path(sys.argv[1]).write_bytes(pickle.dumps(pickle.loads(pickled)()))
