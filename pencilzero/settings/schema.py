"""A command's settings. Its dataclass gives each one's type, default, limits and help."""

import copy
import dataclasses
import math
import os
import typing
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pencilzero.base.errors import UserError, unknown
from pencilzero.envs.core.game import Game

Schema = TypeVar("Schema")
_MAIN_CHOICES = {"env": "env.name", "model": "model.family", "search": "search.algorithm"}
"""The setting that a group's name alone stands for."""
LARGEST_SEED = 2**32 - 1
REQUIRED = "???"
"""OmegaConf's mark for a setting that has no default."""


class Declaration(NamedTuple):
    help: str
    low: float | None = None
    high: float = math.inf
    choices: tuple[str, ...] = ()


def setting(
    default: Any,
    help: str,
    low: float | None = None,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
) -> Any:
    """Declare a setting: its default, its help, and its limits or its choices."""
    metadata = {"setting": Declaration(help, low, high, choices)}
    if isinstance(default, list | dict):
        return dataclasses.field(default_factory=lambda: copy.copy(default), metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def seed_setting(help: str = "of every random choice", default: int | None = 0) -> Any:
    return setting(default, help, 0, LARGEST_SEED)


def group(schema: type, help: str = "") -> Any:
    """Declare a dataclass of further settings."""
    return dataclasses.field(default_factory=schema, metadata={"setting": Declaration(help)})


def from_values(command: str, schema: type[Schema], values: Mapping[str, Any]) -> Schema:
    """Build settings from Python values, nested or with dotted keys. `env` may be a `Game`."""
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
    """Yield nested values by their dotted keys."""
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
    return _MAIN_CHOICES.get(key, key) if is_group else key


def _in_lower_case(key: str) -> str:
    """Lower a key's case, except in the arguments of a user's own code."""
    group, mark, argument = key.partition("args.")
    return group.lower() + mark + argument


def kind_of(schema: type, key: str) -> Any:
    """Return the declared type of a dotted key."""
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
    """Convert a value so that OmegaConf takes it as it is, and does not interpolate it."""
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
