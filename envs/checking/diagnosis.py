"""Turn what goes wrong in a game's own code into a line or two: where it is, and what to mend."""

import dataclasses
import inspect
import linecache
import re
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import is_jitted

from pencilzero.envs.checking.copies import copy_hooks
from pencilzero.envs.checking.references import Place, references
from pencilzero.envs.core.entries import NO_ACTION
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.layout import CHANCE, MOVER, ONGOING, OUTCOME, Ints
from pencilzero.envs.core.rules import Hooks, Rules

_THIRD_ARGUMENT = {
    "legal": "mask",
    "apply": "action",
    "encode": "planes",
    "heuristic": "seat",
    "odds": "outcome",
    "returns": "seat",
    "narrow": "mask",
}
_IN_TABLES = "make it a tuple or a NumPy array, or put its numbers in tables()"
NONE_REMEDY = "a helper may give None: make every path return a number, such as -1 for nothing"
DETERMINISM = "rules must be deterministic; for dice, make kit.CHANCE the mover"
_REMEDIES = {
    r"global name '(\w+)'.*<class 'function'>": r"mark \1 with @kit.compiled",
    r"numpy\.random|NumPyRandom|random\.Random": DETERMINISM,
    r"global name '(\w+)'.*<class '": rf"a hook cannot read \1 as it is: {_IN_TABLES}",
    r"variable '(\w+)' in globals": rf"a hook cannot read \1 as it is: {_IN_TABLES}",
    r"yield in a closure": "write the generator expression as a plain loop",
    r"OptionalType|\bnone\b": NONE_REMEDY,
    r"unify return type": "make every return give the same kind of value",
    r"Cannot unify": "give a variable the same kind of value on every path",
    r"setitem\(readonly": "tables and globals are read-only: keep what changes in the state",
    r"STORE_GLOBAL": "a hook cannot set a global: keep what changes in the state",
    r"IMPORT_NAME": "move the import to the top of the file",
    r"[gs]etitem\((readonly )?array\([^)]*\), float": "an index must be whole: divide with //",
    r"getitem\(Tuple": "a tuple that a variable indexes must have entries of one kind and length",
    r"list\(undefined\)": "use an array, as in np.zeros(count, np.int64)",
    r"unsupported NumPy function": "write it as a plain loop",
}
_LONGEST_CAUSE = 160


def omissions(rules: type[Rules]) -> Iterator[str]:
    """What a game's class lacks before it can be built at all."""
    if missing := sorted(rules.__abstractmethods__):
        yield f"it must define {', '.join(f'{method}()' for method in missing)}"
    for field in dataclasses.fields(rules):
        if "option" not in field.metadata:
            yield f"declare {field.name} with option(), or leave out its type"
    if not isinstance(getattr(rules, "hooks", None), Hooks):
        yield "it must set hooks = Hooks(legal, apply, encode)"
        return
    for role, hook in rules.hooks._asdict().items():
        if hook is None and role in Hooks._field_defaults:
            continue
        if not is_jitted(hook):
            yield f"its {role} hook must be a function marked @compiled"
        elif len(inspect.signature(hook).parameters) != 3:
            yield f"its {role} hook must take (state, tables, {_THIRD_ARGUMENT[role]})"


def explain(error: Exception, rules: type[Rules]) -> str:
    """The cause of an error, with the line of the game's own files where it arose."""
    files = _own_files(rules)
    linecache.checkcache()
    if isinstance(error, NumbaError | UnsupportedBytecodeError):
        report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        cause, place = _refusal(report), _named(report, files)
        if place is None and (heuristic := _numberless(rules.hooks.heuristic)):
            cause, place = "the heuristic must return a number on every path", heuristic
    else:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in files]
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        place = (frames[-1].filename, frames[-1].lineno or 0) if frames else None
    return cause if place is None else f"{quote(place)}: {cause}"


def quote(place: Place) -> str:
    linecache.checkcache(place[0])
    return f"{Path(place[0]).name}, line {place[1]}, `{linecache.getline(*place).strip()}`"


def interpret(game: Game, array: Ints, action: int) -> None:
    """Run the hooks as plain Python, whose errors have a line, which compiled code's have not."""
    rules, state = game.rules, array.copy()
    tables = rules.tables()
    legal, apply, encode, heuristic, *_ = copy_hooks(rules.hooks)
    if action != NO_ACTION:
        shape = len(game.encoding.planes), game.encoding.place_count
        if state[MOVER] != CHANCE:
            encode(state, tables, np.zeros(shape, np.float32))
        if heuristic:
            for seat in range(game.seats):
                heuristic(state, tables, seat)
        apply(state, tables, action)
    if state[OUTCOME] == ONGOING:
        legal(state, tables, np.zeros(len(game.actions), np.int32))


def _refusal(report: str) -> str:
    """Return the innermost cause, with which Numba's report begins, and any known remedy."""
    lines = [line.strip() for line in report.splitlines()]
    lines = [line for line in lines if line and not line.startswith("Failed in")]
    cause = " ".join(lines[: 2 if lines and lines[0].endswith(":") else 1])
    cause = cause.partition(" Raised from ")[0]
    shown = cause if len(cause) <= _LONGEST_CAUSE else f"{cause[: _LONGEST_CAUSE - 3]}..."
    for pattern, remedy in _REMEDIES.items():
        if found := re.search(pattern, cause):
            return f"Numba cannot compile this: {shown}\nRemedy: {found.expand(remedy)}."
    return f"Numba cannot compile this: {shown}"


def _own_files(rules: type[Rules]) -> list[str]:
    """The files of a game's classes and hooks, and of the helpers that are not in the kit."""
    classes = [kind for kind in rules.__mro__ if kind not in Rules.__mro__]
    files = [str(getattr(sys.modules.get(kind.__module__), "__file__", "")) for kind in classes]
    # A notebook's cell has no module of its own, so only its code knows its name.
    files += [hook.py_func.__code__.co_filename for hook in rules.hooks if is_jitted(hook)]  # type: ignore[union-attr]
    helpers = [use.value.py_func for use in references(rules.hooks) if is_jitted(use.value)]
    own = [each for each in helpers if not each.__globals__["__name__"].startswith("pencilzero.")]
    return files + [helper.__code__.co_filename for helper in own]


def _numberless(hook: Any) -> Place | None:
    """Where a hook is defined, if it may return something else than a number.

    Numba refuses that only in our code that calls the hook, so its report has no line for it.
    """
    kinds = [signature.return_type for signature in getattr(hook, "nopython_signatures", ())]
    if all(isinstance(kind, types.Number | types.Boolean) for kind in kinds):
        return None
    lines, first = inspect.getsourcelines(hook.py_func)
    offset = next(number for number, line in enumerate(lines) if not line.lstrip().startswith("@"))
    return hook.py_func.__code__.co_filename, first + offset


def _named(report: str, files: list[str]) -> Place | None:
    """The first line of these files that Numba's report names."""
    if undefined := re.search(r"name '(\w+)' is not defined", report):  # it names no line for this
        for file in files:
            for number, line in enumerate(linecache.getlines(file), 1):
                if re.search(rf"(?<![\w.]){undefined[1]}\b", line.partition("#")[0]):
                    return file, number
    by_name = {Path(file).name: file for file in files if file}
    names = "|".join(map(re.escape, by_name))
    found = re.search(rf'[/\\" ]({names})(?:", line | \()(\d+)', report)
    return (by_name[found[1]], int(found[2])) if found else None
