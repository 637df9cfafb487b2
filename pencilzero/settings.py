"""A command's settings: its dataclass gives the types, and its YAML in `configs/` the defaults."""

import dataclasses
import math
import os
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pencilzero import config_files, overrides
from pencilzero.configs import defaults_text
from pencilzero.envs import registry
from pencilzero.envs.core.errors import UserError, unknown
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.options import as_stored

Schema = TypeVar("Schema")
LARGEST_SEED = 2**32 - 1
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

    env: dict[str, Any] = field(default_factory=dict)
    """The game's `name`, and its options."""
    game_file: str | None = None

    def game(self, stored: Mapping[str, Any] | None = None) -> Game:
        """The game that `env` names, on top of the identity `stored` in an agent or a log."""
        if self.game_file:
            defined = registry.load_game_file(self.game_file)
        options = {key: value for key, value in self.env.items() if key != "name"}
        name = self.env.get("name")
        if stored and (name is None or str(name).lower() == stored["name"]):
            return registry.remake(stored, **options)
        if name is None and self.game_file and len(defined) == 1:
            name = defined[0]
        if name is None:
            raise UserError("name a game, as in env=hex; `pencilzero games` lists them")
        return registry.make(str(name), **options)


def from_arguments(
    command: str, schema: type[Schema], arguments: list[str], config_file: str | None = None
) -> Schema:
    """Settings from the command line, on top of a user's YAML file."""
    values, linked = _from_file(schema, config_file) if config_file else ({}, set())
    for key, text in map(overrides.split, arguments):
        key = _own_name(schema, key)
        values[key] = overrides.read_value(key, text, _kind(schema, key))
        linked.discard(key)
    return from_values(command, schema, values | _resolved(command, values, linked))


def from_values(command: str, schema: type[Schema], values: Mapping[str, Any]) -> Schema:
    """Settings from Python values, nested or with dotted keys. `env` may be a `Game`."""
    config = OmegaConf.merge(
        OmegaConf.structured(schema), yaml.safe_load(defaults_text(command)) or {}
    )
    env = {}
    for key, value in _leaves(schema, values):
        kind = _kind(schema, key)
        if key.startswith("env."):
            env[key.removeprefix("env.")] = value
            continue
        try:
            OmegaConf.update(config, key, _plain(value), merge=False)
        except OmegaConfBaseException:
            raise UserError(f"{key} must be {_in_words(kind)}, not {value!r}") from None
    for key in sorted(OmegaConf.missing_keys(config)):
        raise UserError(f"{command} needs {key}=...; see --help")
    settings: Any = OmegaConf.to_object(config)
    if env:
        settings.env.update(env)
    return settings


def require_within(key: str, value: float | None, low: float, high: float = math.inf) -> None:
    """Refuse a number outside its limits. None, which leaves the choice to us, passes."""
    if value is not None and not (low <= value <= high and math.isfinite(value)):
        limits = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise UserError(f"{key} must be {limits}, not {value}")


def one_of(key: str, value: str, choices: tuple[str, ...]) -> str:
    """The choice that `value` names, in any letter case."""
    if value.lower() not in choices:
        raise unknown(key, value, choices)
    return value.lower()


def _leaves(schema: type, values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        key = _in_lower_case(f"{prefix}{name}")
        if key == "env" and isinstance(value, Game):
            value = {"name": value.name, **value.options}
        if isinstance(value, Mapping):
            yield from _leaves(schema, value, f"{key}.")
        else:
            yield _own_name(schema, key), value


def _own_name(schema: type, key: str) -> str:
    key = _in_lower_case(key)
    group = typing.get_type_hints(schema).get(key.partition(".")[0])
    is_group = dataclasses.is_dataclass(group) or typing.get_origin(group) is dict
    return _OTHER_NAMES.get(key, key) if is_group else key


def _in_lower_case(key: str) -> str:
    """Except for the arguments of a user's own module."""
    group, mark, argument = key.partition("args.")
    return group.lower() + mark + argument


def _kind(schema: type, key: str) -> Any:
    """The declared type of a dotted key."""
    kind: Any = schema
    for part in key.split("."):
        if typing.get_origin(kind) is dict:
            return str if key.startswith("env.") else Any  # a game parses its own options
        kind = typing.get_type_hints(kind).get(part) if dataclasses.is_dataclass(kind) else None
        if kind is None:
            raise unknown("setting", key, _keys(schema))
    if dataclasses.is_dataclass(kind):
        raise UserError(f"{key} is a group; set one of {', '.join(_keys(kind, f'{key}.'))}")
    return kind


def _keys(schema: Any, prefix: str = "") -> Iterator[str]:
    for name, kind in typing.get_type_hints(schema).items():
        yield from (
            _keys(kind, f"{prefix}{name}.") if dataclasses.is_dataclass(kind) else [prefix + name]
        )


def _plain(value: Any) -> Any:
    """A value that OmegaConf takes as it is, and does not interpolate."""
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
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


def _from_file(schema: type, path: str) -> tuple[dict[str, Any], set[str]]:
    """A user's settings by dotted key, and the keys whose values refer to others."""
    found = config_files.read(path)
    is_stored = found.pop("format_version", None) is not None
    values: dict[str, Any] = {}
    for key, value in _leaves(schema, found):
        # A run's own config.yaml can start another run, but a run never names code to load.
        if is_stored and key in ("game_file", "model._target_"):
            continue
        if key in values:
            raise UserError(f"{path}: {key} is set twice; keep one")
        kind = _kind(schema, key)
        is_text = kind in (str, str | None) and not isinstance(value, list)
        is_text |= list[str] in (kind, *typing.get_args(kind))
        values[key] = config_files.settled(value, as_text=is_text)
        if isinstance(value, config_files.Scalar):
            values[key] = overrides.whole_if_wanted(values[key], value.text, kind)
    if is_stored:
        return as_stored(values), set()
    return values, {key for key, value in values.items() if "${" in str(value)}


def _resolved(command: str, values: Mapping[str, Any], linked: set[str]) -> dict[str, Any]:
    """The values of the `linked` keys, with each `${key}` replaced by that setting's value."""
    if not linked:
        return {}
    config = OmegaConf.create(yaml.safe_load(defaults_text(command)) or {})
    resolved = {}
    try:
        for key, value in values.items():
            OmegaConf.update(config, key, value if key in linked else _plain(value), merge=False)
        for key in sorted(linked):
            found = OmegaConf.select(config, key)
            resolved[key] = OmegaConf.to_object(found) if OmegaConf.is_config(found) else found
    except OmegaConfBaseException as error:
        raise UserError(f"{key}: {str(error).splitlines()[0]}") from None
    return resolved
