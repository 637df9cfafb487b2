"""A quick pass over a user's game, for the faults that would corrupt memory or give wrong answers.

Compiled code does not check its indices. So a game file is played in a second process that does,
once for each version of the file and each set of options. No other process can load a game from a
script or a notebook, so that is played here, with copies of its hooks that have the checks.
`pencilzero check` tests much more.
"""

import copy
import functools
import hashlib
import subprocess
from pathlib import Path

import numba

from pencilzero.base.compiler import cache_root, can_cache, fingerprint
from pencilzero.base.errors import UserError
from pencilzero.envs.checking.conformance import check_class, grave_fault
from pencilzero.envs.checking.copies import copy_hooks
from pencilzero.envs.checking.second_process import ProcessEnded, in_second_process
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.rules import Hooks
from pencilzero.envs.plain.rules import PlainRules

_MOST_SECONDS = 600
_PLAIN_GAMES, _PLAIN_MOVES = 100, 1000


@functools.lru_cache(maxsize=256)
def screen(game: Game, file: Path | None) -> None:
    """Raise UserError if the game is unsafe. `file` is its game file, if it has one."""
    kind = type(game.rules)
    modules = {__name__, kind.__module__, *(hook.__module__ for hook in kind.hooks if hook)}
    case = repr((game.name, kind.__qualname__, game.options))
    digest = hashlib.sha256(case.encode()).hexdigest()[:20]
    passed = cache_root() / fingerprint(modules) / f"passed-{digest}"
    if can_cache(modules) and passed.exists():
        return
    if numba.config.BOUNDSCHECK:
        fault = grave_fault(game)
    else:
        fault = _try_file(game, file) if file else _try_copy(game)
    if fault:
        raise UserError(fault)
    if can_cache(modules):
        passed.parent.mkdir(exist_ok=True)
        passed.touch()


@functools.lru_cache(maxsize=256)
def screen_plain(rules: PlainRules) -> None:
    """Raise UserError if a game in plain Python has a fault that would make answers wrong."""
    for result in check_class(rules, _PLAIN_GAMES, 0, _PLAIN_MOVES, is_quick=True):
        if result.problem:
            raise UserError(result.problem)


def _try_copy(game: Game) -> str | None:
    kind, rules = type(game.rules), copy.copy(game.rules)
    members = {"hooks": _checked(kind.hooks), "__module__": kind.__module__}
    object.__setattr__(rules, "__class__", type(kind.__name__, (kind,), members))
    return grave_fault(Game(rules))


@functools.cache
def _checked(hooks: Hooks) -> Hooks:
    return copy_hooks(hooks, numba.njit(boundscheck=True, error_model="numpy"))


def _try_file(game: Game, file: Path) -> str | None:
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
