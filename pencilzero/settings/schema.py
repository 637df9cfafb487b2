"""A command's settings. Its dataclass gives each one's type, default, limits and help."""

import dataclasses
import math
import os
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pencilzero.base.errors import UserError, unknown
from pencilzero.configs import Declaration, setting
from pencilzero.envs import registry
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.instances import CHOICES, FIXED, OPTION

Schema = TypeVar("Schema")
GAME_FILE_HELP = "a Python file with games of your own; it is run"
_OTHER_NAMES = {
    "env": "env.name",
    "model": "model.family",
    "search": "search.algorithm",
    "selfplay.lookahead": "selfplay.td_lambda",
}
"""A group's name alone stands for its main choice, and a renamed setting keeps its old name."""


@dataclass(kw_only=True)
class GameSettings:
    """The settings of every command that takes a game."""

    env: dict[str, Any] = setting(
        {}, "the game and its options, as in env=hex env.size=7; a trained agent names its own"
    )
    game_file: str | None = setting(None, GAME_FILE_HELP)

    keeps_instances = False
    given = dict[str, Any]()
    """The values that the user set, by dotted key, as opposed to those that are defaults."""

    def game(self, stored: Mapping[str, Any] | None = None) -> Game:
        """The game that `env` names, on top of the identity `stored` in an agent or a log."""
        if self.game_file:
            defined = registry.load_game_file(self.game_file)
        options = {key: value for key, value in self.env.items() if key != "name"}
        name = self.env.get("name")
        if stored and (name is None or str(name).lower() == stored["name"]):
            # An agent for any instance is usually wanted on one.
            if _takes_any_instance(stored) and (options or not self.keeps_instances):
                options.setdefault(OPTION, FIXED)
            return registry.remake(stored, **options)
        if name is None and self.game_file and len(defined) == 1:
            name = defined[0]
        if name is None:
            raise UserError("name a game, as in env=hex; `pencilzero games` lists them")
        return registry.make(str(name), **options)


@dataclass(kw_only=True)
class InstanceSettings(GameSettings):
    """Those of a command that can give each game a fresh instance."""

    instances: str | None = setting(
        None,
        "random gives each game a fresh map, picture or start; a trained agent names its own",
        choices=CHOICES,
    )
    keeps_instances = True

    def game(self, stored: Mapping[str, Any] | None = None) -> Game:
        if self.instances:
            self.env = self.env | {OPTION: self.instances}
        return super().game(stored)


def _takes_any_instance(identity: Mapping[str, Any]) -> bool:
    return identity["name"] in registry.built_in() and OPTION in identity["options"]


def from_values(command: str, schema: type[Schema], values: Mapping[str, Any]) -> Schema:
    """Settings from Python values, nested or with dotted keys. `env` may be a `Game`."""
    config, env, given = OmegaConf.structured(schema), {}, dict(leaves(schema, values))
    for key, value in given.items():
        kind = kind_of(schema, key)
        if key.startswith("env."):
            env[key.removeprefix("env.")] = value
            continue
        try:
            OmegaConf.update(config, key, plain(value), merge=False)
        except OmegaConfBaseException:
            raise UserError(f"{key} must be {_in_words(kind)}, not {value!r}") from None
    for key in sorted(OmegaConf.missing_keys(config)):
        raise UserError(f"{command} needs {key}=...; see --help")
    settings: Any = OmegaConf.to_object(config)
    if env:
        settings.env.update(env)
    _check(settings)
    settings.given = given
    return settings


def require_within(key: str, value: float | None, low: float, high: float = math.inf) -> None:
    """Refuse a number outside its limits. None, which leaves the choice to us, passes."""
    if value is not None and not (low <= value <= high and math.isfinite(value)):
        raise UserError(f"{key} must be {limits_in_words(Declaration('', low, high))}, not {value}")


def limits_in_words(declared: Declaration) -> str:
    if declared.low is None:
        return ", ".join(declared.choices)
    is_open = declared.high == math.inf
    return f"at least {declared.low}" if is_open else f"from {declared.low} to {declared.high}"


def _check(settings: Any, prefix: str = "") -> None:
    """Hold each value to its declaration. A choice may be in any letter case."""
    for field in dataclasses.fields(settings):
        key, value = prefix + field.name, getattr(settings, field.name)
        declared: Declaration = field.metadata["setting"]
        if dataclasses.is_dataclass(value):
            _check(value, f"{key}.")
        elif declared.low is not None:
            require_within(key, value, declared.low, declared.high)
        elif declared.choices and value is not None:
            if value.lower() not in declared.choices:
                raise unknown(key, value, declared.choices)
            setattr(settings, field.name, value.lower())


def leaves(schema: type, values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested values, by their dotted keys."""
    for name, value in values.items():
        key = _in_lower_case(f"{prefix}{name}")
        if key == "env" and isinstance(value, Game):
            value = {"name": value.name, **value.options}
        if isinstance(value, Mapping) and (value or key != "vary"):  # `vary={}` clears a run's.
            yield from leaves(schema, value, f"{key}.")
        else:
            yield own_name(schema, key), value


def own_name(schema: type, key: str) -> str:
    key = _in_lower_case(key)
    group = _types(schema).get(key.partition(".")[0])
    is_group = dataclasses.is_dataclass(group) or typing.get_origin(group) is dict
    return _OTHER_NAMES.get(key, key) if is_group else key


def _in_lower_case(key: str) -> str:
    """Except for the arguments of a user's own module."""
    group, mark, argument = key.partition("args.")
    return group.lower() + mark + argument


def kind_of(schema: type, key: str) -> Any:
    """The declared type of a dotted key."""
    kind: Any = schema
    for part in key.split("."):
        if typing.get_origin(kind) is dict:
            return str if key.startswith("env.") else Any  # a game parses its own options
        kind = _types(kind).get(part) if dataclasses.is_dataclass(kind) else None
        if kind is None:
            raise unknown("setting", key, keys_of(schema))
    if dataclasses.is_dataclass(kind):
        raise UserError(f"{key} is a group; set one of {', '.join(keys_of(kind, f'{key}.'))}")
    return kind


def keys_of(schema: Any, prefix: str = "") -> Iterator[str]:
    for name, kind in _types(schema).items():
        yield from (
            keys_of(kind, f"{prefix}{name}.") if dataclasses.is_dataclass(kind) else [prefix + name]
        )


def _types(schema: Any) -> dict[str, Any]:
    return {field.name: field.type for field in dataclasses.fields(schema)}


def plain(value: Any) -> Any:
    """A value that OmegaConf takes as it is, and does not interpolate."""
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str):
        return value.replace("${", r"\${")
    return value.item() if hasattr(value, "item") else value  # NumPy's scalars


def _in_words(kind: Any) -> str:
    words = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}
    if typing.get_origin(kind) is list:
        return "a list"
    return next((words[k] for k in (kind, *typing.get_args(kind)) if k in words), "a list")
