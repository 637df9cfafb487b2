"""Find games by name. A built-in game is a file of that name in one of the family folders."""

import functools
import importlib
import importlib.util
import os
import pkgutil
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pencilzero.base.errors import GameError, UserError, unknown, wrong_type
from pencilzero.envs.checking.diagnosis import explain, omissions
from pencilzero.envs.checking.screening import screen, screen_plain
from pencilzero.envs.core import instances
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.options import as_stored, declared_options, parse_options
from pencilzero.envs.core.rules import REGISTERED, Rules
from pencilzero.envs.game_files import file_of, import_game_file, is_from_a_file
from pencilzero.envs.plain.game import PythonGame
from pencilzero.envs.plain.rules import PlainRules, register_declared, rules_of_class

FAMILIES = "square", "hexagonal", "heaps", "graphs", "majority", "dice", "puzzles"
"""The folders that hold the built-in games."""
BRIDGES = ("openspiel",)
"""The names that stand for all the games of another library. Each is a file in `bridges`."""
_ANY_INSTANCE = {
    "coin_strip": "heaps._any_start:AnyCoinStrip",
    "col": "graphs._any_map:AnyMap",
    "digital_deletions": "heaps._any_start:AnyDigits",
    "hackenbush": "graphs._any_picture:AnyPicture",
    "nim": "heaps._any_start:AnyNim",
    "rayles": "heaps._any_start:AnyRayles",
    "rim": "heaps._any_start:AnyRim",
    "welter": "heaps._any_start:AnyWelter",
}
"""The class that `instances=random` makes of each game that takes that option."""


def games() -> list[str]:
    """Return the names of all games in alphabetical order, with those of loaded game files."""
    register_declared()
    return sorted(built_in().keys() | REGISTERED.keys() - {*BRIDGES})


@functools.cache
def built_in() -> dict[str, str]:
    """Return the family of each built-in game. Files that begin with `_` are a family's helpers."""
    files = sorted(Path(__file__).parent.glob("*/[a-z]*.py"))
    return {file.stem: file.parent.name for file in files if file.parent.name in FAMILIES}


def is_ours(name: str) -> bool:
    """Return whether a game's code comes with the package, so that it needs no `game_file`."""
    return name in built_in() or name in BRIDGES


def rules_of(name: str) -> type[Rules]:
    """Return the class that defines a game. Raises UserError if no game has this name."""
    if not isinstance(name, str):
        raise wrong_type("a game's name", "text, such as 'hex'", name)
    name = name.lower()
    if is_ours(name):
        importlib.import_module(f"{__package__}.{built_in().get(name, 'bridges')}.{name}")
    register_declared()
    if name not in REGISTERED:
        raise unknown("game", name, [*games(), *BRIDGES])
    return REGISTERED[name]


def make(name: str, /, *, game_file: str | Path | None = None, **options: Any) -> Game:
    """Return the game of this name, with these options, as in `make("hex", size=7)`.

    `game_file` is a Python file that defines a game of your own, and it is run. Raises ValueError
    for an unknown name, an unknown option, a value outside its limits, or a fault in your game.
    """
    if game_file is not None:
        load_game_file(game_file)
    return build(configure(name, options))


def build(rules: Rules, *, screened: bool = True) -> Game:
    """Return the game of these rules. A user's own is compiled and screened, so faults show now."""
    if screened and isinstance(rules, PlainRules) and not is_ours(rules.name):
        screen_plain(rules)  # first, since its faults would mislead the games that set it up
    with _explaining(type(rules)):
        game = Game(rules)
        if rules.name in built_in():
            return game
        _ = game.engine
    if screened and rules.is_compiled:
        screen(game, file_of(type(rules)))
    return game


def configure(name: str, options: Mapping[str, Any]) -> Rules:
    """Return a game's rules with these options checked. Nothing is built or compiled."""
    rules = rules_of(name)
    if instances.OPTION in options and instances.OPTION not in declared_options(rules):
        options = dict(options)
        rules = _with_instances(rules, str(options.pop(instances.OPTION)).lower())
    with _explaining(rules):
        return rules(**parse_options(rules, rules.name, options))


def remake(identity: Mapping[str, Any], **options: Any) -> Game:
    """Return the game that a stored identity names, with some options changed. No file is run."""
    if identity["name"] not in (*games(), *BRIDGES):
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
    register_declared()
    before = dict(REGISTERED)
    try:
        module = import_game_file(file)
    finally:  # The file's games are registered below, once their names are checked.
        register_declared()
        for name in [name for name, rules in REGISTERED.items() if is_from_a_file(rules)]:
            del REGISTERED[name]
        REGISTERED.update(before)
    defined = {
        rules.name: rules
        for rules in map(_as_rules, vars(module).values())
        if isinstance(rules, type) and issubclass(rules, Rules)
        if rules.__module__ == module.__name__ and "name" in vars(rules)
    }
    if not defined:
        raise UserError(f'{path} defines no game: write class Mine(kit.PythonGame, name="mine")')
    for name in filter(is_ours, defined):
        raise UserError(f"{path} names its game {name!r}, which is a built-in game's name")
    for name, rules in defined.items():
        if not re.fullmatch(r"[a-z0-9_-]+", name):
            raise UserError(f"{path} names its game {name!r}; use a-z, 0-9, _ and - only")
        if rules.is_compiled and (lacks := "; ".join(omissions(rules))):
            raise UserError(f"{file.name}, class {rules.__name__}: {lacks}")
    REGISTERED.update(defined)
    return list(defined)


def _as_rules(value: Any) -> Any:
    is_plain = isinstance(value, type) and issubclass(value, PythonGame)
    return rules_of_class(value) if is_plain and "_game_name" in vars(value) else value


def _with_instances(rules: type[Rules], choice: str) -> type[Rules]:
    if choice not in instances.CHOICES:
        raise unknown(instances.OPTION, choice, instances.CHOICES)
    if choice == instances.FIXED:
        return rules
    if rules.name not in _ANY_INSTANCE:
        advice = "a puzzle has them already" if rules.seats == 1 else "on a grid, try vary"
        raise UserError(f"{rules.name} takes no instances=random; {advice}")
    return pkgutil.resolve_name(f"{__package__}.{_ANY_INSTANCE[rules.name]}")


@contextmanager
def _explaining(rules: type[Rules]) -> Iterator[None]:
    """A fault in a user's own game is that user's mistake; one in ours keeps its traceback."""
    try:
        yield
    except GameError as error:
        raise UserError(str(error)) from error
    except Exception as error:
        if isinstance(error, UserError) or rules.name in built_in():
            raise
        raise UserError(explain(error, rules)) from error
