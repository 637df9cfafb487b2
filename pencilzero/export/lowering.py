"""Get Numba's LLVM code for some functions, before it is optimised for this machine.

Optimised code has the host's 64-bit offsets in it. Numba cannot turn its optimiser off for one
function and all that it calls, so a second process compiles them without.
"""

import functools
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numba
from numba import types

from pencilzero.envs.checking.second_process import in_second_process
from pencilzero.envs.core.engine import link
from pencilzero.envs.core.rules import Rules
from pencilzero.export.entries import Entries, Links
from pencilzero.export.runtime import RUNTIME

_LINKS = numba.typeof(Links(*[0] * len(Links._fields)))


class Lowered(NamedTuple):
    """The LLVM code of one function, which follows Numba's calling convention."""

    text: str
    symbol: str
    parameters: int


Part = dict[str, Lowered]


def lower(tasks: Mapping[str, Callable[[], Part]], game_file: Path | None) -> dict[str, Part]:
    with tempfile.TemporaryDirectory() as empty_cache:  # Numba shows no code that it has cached.
        environment = {"NUMBA_OPT": "0", "NUMBA_BOUNDSCHECK": "0", "PENCILZERO_CACHE": empty_cache}
        return in_second_process(functools.partial(_run_all, tasks), game_file, environment)


def hooks_part(rules: Rules) -> Part:
    _, points = link(rules)
    return {name: _lowered(point) for name, point in points._asdict().items() if name != "estimate"}


def entries_part(make: Callable[..., Entries], *arguments: Any) -> Part:
    return {name: _compiled(entry, _LINKS) for name, entry in make(*arguments).items()}


def runtime_part() -> Part:
    return {name: _compiled(function, types.int64) for name, (function, *_) in RUNTIME.items()}


def _run_all(tasks: Mapping[str, Callable[[], Part]]) -> dict[str, Part]:
    return {name: task() for name, task in tasks.items()}


def _compiled(function: Any, first: Any) -> Lowered:
    """Lower a function that takes a `first` and then integers, and returns an integer."""
    others = function.py_func.__code__.co_argcount - 1
    signature = types.int64(first, *[types.int64] * others)
    function.compile(signature)
    return _lowered(function, signature.args)


def _lowered(function: Any, arguments: Any = None) -> Lowered:
    arguments = arguments or function.signatures[0]
    symbol = function.overloads[arguments].fndesc.llvm_func_name
    return Lowered(function.inspect_llvm(arguments), symbol, len(arguments) - 1)
