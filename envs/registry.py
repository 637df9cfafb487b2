"""Find games by name. A built-in game is a file of that name in one of the family folders."""

import functools
import hashlib
import importlib
import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pencilzero.base.errors import UserError, unknown, wrong_type
from pencilzero.envs.checking.diagnosis import explain, omissions
from pencilzero.envs.checking.screening import screen
from pencilzero.envs.core import instances
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.options import as_stored, declared_options, parse_options
from pencilzero.envs.core.rules import REGISTERED, Rules

GAME_FILE_MODULE = "pencilzero_game_"
"""How the module of each loaded game file is named, before its hash."""
FAMILIES = "square", "hexagonal", "heaps", "graphs", "majority", "puzzles"
"""The folders that hold the built-in games."""


def games() -> list[str]:
    """The names of all games, those of loaded game files included."""
    return sorted(built_in().keys() | REGISTERED.keys())


@functools.cache
def built_in() -> dict[str, str]:
    """The family of each built-in game. Files that begin with `_` are a family's helpers."""
    files = sorted(Path(__file__).parent.glob("*/[a-z]*.py"))
    return {file.stem: file.parent.name for file in files if file.parent.name in FAMILIES}


def rules_of(name: str) -> type[Rules]:
    if not isinstance(name, str):
        raise wrong_type("a game's name", "text, such as 'hex'", name)
    name = name.lower()
    if name in built_in():
        importlib.import_module(f"{__package__}.{built_in()[name]}.{name}")
    if name not in REGISTERED:
        raise unknown("game", name, games())
    return REGISTERED[name]


def make(name: str, /, *, game_file: str | Path | None = None, **options: Any) -> Game:
    """A game by name. `game_file` is a Python file with a game of your own; it is run."""
    if game_file is not None:
        load_game_file(game_file)
    return build(configure(name, options))


def build(rules: Rules, *, screened: bool = True) -> Game:
    """The game of these rules. A user's own is compiled and screened, so its faults show now."""
    with _explaining(type(rules)):
        game = Game(rules)
        if rules.name in built_in():
            return game
        _ = game.engine
    if screened:
        screen(game, file_of(type(rules)))
    return game


def configure(name: str, options: Mapping[str, Any]) -> Rules:
    """A game's rules with these options, checked. Nothing is built or compiled."""
    rules = rules_of(name)
    if instances.OPTION in options and instances.OPTION not in declared_options(rules):
        rules, options = _for_instances(rules, dict(options))
    with _explaining(rules):
        return rules(**parse_options(rules, rules.name, options))


def remake(identity: Mapping[str, Any], **options: Any) -> Game:
    """The game that a stored file names, with some options changed. It runs no file."""
    if identity["name"] not in games():
        raise UserError(
            f"{identity['name']!r} is not a built-in game; name its file with game_file="
        )
    return make(identity["name"], **as_stored(identity["options"]) | options)


def load_game_file(path: str | Path) -> list[str]:
    """Run a user's Python file, and return the names of the games that it defines."""
    if not isinstance(path, str | os.PathLike):
        raise wrong_type("game_file", "a path", path)
    file = Path(path).expanduser().resolve()
    if not file.is_file() or file.suffix != ".py":
        raise UserError(f"game_file: {path} is not a Python file, with a name that ends in .py")
    module = _module_name(file)
    if module not in sys.modules:
        _run(file, module)
    defined = {
        rules.name: rules
        for rules in vars(sys.modules[module]).values()
        if isinstance(rules, type) and issubclass(rules, Rules)
        if rules.__module__ == module and "name" in vars(rules)
    }
    if not defined:
        raise UserError(f'{path} defines no game: write class Mine(Rules, name="mine")')
    for name in defined.keys() & built_in().keys():
        raise UserError(f"{path} names its game {name!r}, which is a built-in game's name")
    for name, rules in defined.items():
        if not re.fullmatch(r"[a-z0-9_-]+", name):
            raise UserError(f"{path} names its game {name!r}; use a-z, 0-9, _ and - only")
        if lacks := "; ".join(omissions(rules)):
            raise UserError(f"{file.name}, class {rules.__name__}: {lacks}")
    REGISTERED.update(defined)
    return list(defined)


def _for_instances(rules: type[Rules], options: dict[str, Any]) -> tuple[type[Rules], Any]:
    choice = str(options.pop(instances.OPTION)).lower()
    if choice not in instances.CHOICES:
        raise unknown(instances.OPTION, choice, instances.CHOICES)
    if choice == instances.FIXED:
        return rules, options
    for helper in Path(__file__).parent.glob(f"{built_in().get(rules.name)}/**/*any_*.py"):
        parts = helper.relative_to(Path(__file__).parent).with_suffix("").parts
        importlib.import_module(".".join((str(__package__), *parts)))
    return instances.with_any_instance(rules), options


def _module_name(file: Path) -> str:
    """It follows the content, so that an edited file is never mistaken for its earlier self."""
    return GAME_FILE_MODULE + hashlib.sha256(file.read_bytes()).hexdigest()[:16]


def file_of(rules: type[Rules]) -> Path | None:
    """The game file that these rules came from, if it still holds them."""
    if not rules.__module__.startswith(GAME_FILE_MODULE):
        return None
    file = Path(str(sys.modules[rules.__module__].__file__))
    return file if file.is_file() and _module_name(file) == rules.__module__ else None


@contextmanager
def _explaining(rules: type[Rules]) -> Iterator[None]:
    """A fault in a user's own game is that user's mistake; one in ours keeps its traceback."""
    try:
        yield
    except Exception as error:
        if isinstance(error, UserError) or rules.name in built_in():
            raise
        raise UserError(explain(error, rules)) from error


def _run(file: Path, name: str) -> None:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    before = dict(REGISTERED)
    try:
        # Not the loader: its bytecode cache misses an edit made within the same second.
        exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
    except Exception as error:
        del sys.modules[name]
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
        line = frames[-1].lineno if frames else getattr(error, "lineno", None)
        where = f"{file.name}, line {line}" if line else file.name
        raise UserError(f"{where}: {type(error).__name__}: {error}") from error
    finally:
        # The caller registers the file's games once it has checked their names.
        for game in [game for game, rules in REGISTERED.items() if rules.__module__ == name]:
            del REGISTERED[game]
        REGISTERED.update(before)
