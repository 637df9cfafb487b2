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
_SOURCES: dict[str, tuple[Path, bytes]] = {}


def import_game_file(file: Path, source: bytes | None = None) -> ModuleType:
    """Run a file unless this version of it has been run. Raises UserError if its code fails.

    `source` is what the file held when another process ran it. Like a script, the file can import
    the modules beside it.
    """
    source = file.read_bytes() if source is None else source
    if (name := _module_name(source)) in sys.modules:
        return sys.modules[name]
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    _SOURCES[name] = file, source
    try:
        # Not Python's loader: its bytecode cache misses an edit made within the same second.
        exec(compile(source, str(file), "exec"), vars(module))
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
    if not (found := source_of(rules)):
        return None
    file, source = found
    return file if file.is_file() and file.read_bytes() == source else None


def source_of(rules: type) -> tuple[Path, bytes] | None:
    """Return the game file that defined these rules, if one did, and what it held then."""
    return _SOURCES.get(rules.__module__)


def _module_name(source: bytes) -> str:
    """The name follows the content, so that an edited file is never taken for its earlier self."""
    return GAME_FILE_MODULE + hashlib.sha256(source).hexdigest()[:16]
