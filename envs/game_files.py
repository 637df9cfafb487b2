"""Run a user's game file as a module, and find the file again from its rules."""

import hashlib
import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType

from pencilzero.base.errors import UserError

GAME_FILE_MODULE = "pencilzero_game_"
"""How the module of each game file is named, before its hash."""


def import_game_file(file: Path) -> ModuleType:
    """Run a file unless this version of it has been run. Raises UserError if its code fails."""
    if (name := _module_name(file)) in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        # Not Python's loader: its bytecode cache misses an edit made within the same second.
        exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
    except Exception as error:
        del sys.modules[name]
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
        line = frames[-1].lineno if frames else getattr(error, "lineno", None)
        where = f"{file.name}, line {line}" if line else file.name
        raise UserError(f"{where}: {type(error).__name__}: {error}") from error
    return module


def is_from_a_file(rules: type) -> bool:
    """Return whether a game file defined this class."""
    return rules.__module__.startswith(GAME_FILE_MODULE)


def file_of(rules: type) -> Path | None:
    """Return the game file that these rules came from, if it still holds them."""
    if not is_from_a_file(rules):
        return None
    file = Path(str(sys.modules[rules.__module__].__file__))
    return file if file.is_file() and _module_name(file) == rules.__module__ else None


def _module_name(file: Path) -> str:
    """The name follows the content, so that an edited file is never taken for its earlier self."""
    return GAME_FILE_MODULE + hashlib.sha256(file.read_bytes()).hexdigest()[:16]
