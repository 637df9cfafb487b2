"""A quick pass over a user's game, for the faults that would corrupt memory or give wrong answers.

Compiled code does not check its indices. So a game file is played in a second process that does,
once for each version of the file and each set of options. `pencilzero check` tests much more.
"""

import functools
import hashlib
import subprocess
from pathlib import Path

import numba

from pencilzero.envs.core.compiler import cache_root, fingerprint, is_writable
from pencilzero.envs.core.conformance import grave_fault
from pencilzero.envs.core.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.second_process import ProcessEnded, in_second_process

_MOST_SECONDS = 600


@functools.lru_cache(maxsize=256)
def screen(game: Game, file: Path | None) -> None:
    """Raise UserError if the game is unsafe. Without a file, no other process can load it."""
    if file is None or numba.config.BOUNDSCHECK:
        if fault := grave_fault(game):
            raise UserError(fault)
        return
    modules = __name__, type(game.rules).__module__
    digest = hashlib.sha256(repr((game.name, game.options)).encode()).hexdigest()[:20]
    passed = cache_root() / fingerprint(modules) / f"passed-{digest}"
    if is_writable(cache_root()) and passed.exists():
        return
    if fault := _with_bounds_checks(game, file):
        raise UserError(fault)
    if is_writable(cache_root()):
        passed.parent.mkdir(exist_ok=True)
        passed.touch()


def _with_bounds_checks(game: Game, file: Path) -> str | None:
    task = functools.partial(grave_fault, game)
    try:
        return in_second_process(task, file, {"NUMBA_BOUNDSCHECK": "1"}, _MOST_SECONDS)
    except subprocess.TimeoutExpired:
        return f"{file.name} gave no answer in {_MOST_SECONDS} s: look for an endless loop"
    except ProcessEnded as ended:
        return (
            f"{file.name} ended the process that tried it, with status {ended.status}: "
            f"{ended.last_words or 'look for endless recursion'}"
        )
