"""A command line's settings: config files and groups, then `key=value`, then `${...}`."""

import dataclasses
from collections.abc import Mapping
from typing import Any, NamedTuple

from hydra.core.utils import setup_globals
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pencilzero.base.errors import UserError, unknown
from pencilzero.envs.core.options import as_stored
from pencilzero.settings import files, overrides
from pencilzero.settings import schema as settings
from pencilzero.settings.files import ConfigFile
from pencilzero.settings.groups import Composition
from pencilzero.settings.schema import Schema

MOST_LINKS = 24
"""How often `${` may appear. Links to links multiply, and so does the time to follow them."""


class _Link(NamedTuple):
    """A value with a `${...}` that is still to be looked up."""

    value: Any


def from_arguments(
    command: str,
    schema: type[Schema],
    arguments: list[str],
    config_file: str | None = None,
    config_dir: str | None = None,
) -> Schema:
    composition = Composition(command, config_file, config_dir)
    choices = {given: _choice(schema, composition, given) for given in arguments}
    values: dict[str, Any] = {}
    for file, package in composition.in_order([choice for choice in choices.values() if choice]):
        values |= _from_file(schema, file, package)
    for argument in (given for given in arguments if not choices[given]):
        if argument.startswith("~"):
            values = _without(argument[1:], values)
            continue
        key, text = overrides.split(argument)
        key = settings.own_name(schema, key)
        kind = settings.kind_of(schema, key)
        value = overrides.read_value(key, text, kind)
        values[key] = value if overrides.is_text(kind) else _linked(value)
    return settings.from_values(command, schema, _resolved(schema, values))


def _choice(schema: type, composition: Composition, argument: str) -> str | None:
    """Return the argument as Hydra takes it, if it picks a group's file or removes a group."""
    key, _, name = argument.lstrip("+~").partition("=")
    plain_settings = set(settings.keys_of(schema)) - {"env"}
    options = composition.get_group_options(key) if key and key not in plain_settings else []
    is_ours = key in {field.name for field in dataclasses.fields(schema)}
    if not options or name.startswith("{"):
        return None
    if argument.startswith("~"):
        return None if is_ours else argument
    if option := next((known for known in (name, name.lower()) if known in options), None):
        return f"{key}='{option}'"
    if key == "env":
        return None
    raise unknown(key, name, options)


def _from_file(schema: type, file: ConfigFile, package: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in settings.leaves(schema, {package: file.values} if package else file.values):
        # A run's own config.yaml can start another run, but a run never names code to load.
        if file.is_stored and (key == "game_file" or key.endswith("._target_")):
            continue
        if key in values:
            raise UserError(f"{file.path}: {key} is set twice; keep one")
        kind = settings.kind_of(schema, key)
        is_list_for_text = isinstance(value, list) and kind in (str, str | None)
        as_text = overrides.is_text(kind) and not is_list_for_text
        values[key] = files.settled(value, as_text=as_text)
        if isinstance(value, files.Scalar):
            values[key] = overrides.whole_if_wanted(values[key], value.text, kind)
    return as_stored(values) if file.is_stored else {k: _linked(v) for k, v in values.items()}


def _without(key: str, values: Mapping[str, Any]) -> dict[str, Any]:
    kept = {k: v for k, v in values.items() if not f"{k}.".lower().startswith(f"{key.lower()}.")}
    if len(kept) == len(values):
        raise UserError(f"~{key} takes away what a config file sets, and none sets {key}")
    return kept


def _linked(value: Any) -> Any:
    return _Link(value) if "${" in str(value) else value


def _resolved(schema: type, values: dict[str, Any]) -> dict[str, Any]:
    """Return the values with each `${key}` replaced by that setting's value."""
    if not (linked := [key for key, value in values.items() if isinstance(value, _Link)]):
        return values
    if sum(str(values[key].value).count("${") for key in linked) > MOST_LINKS:
        raise UserError(f"the settings use ${{...}} over {MOST_LINKS} times; write some values out")
    setup_globals()  # It gives `${now:...}`.
    config, resolved = OmegaConf.create(dataclasses.asdict(schema())), {}
    try:
        for key, value in values.items():
            shown = value.value if key in linked else settings.plain(value)
            OmegaConf.update(config, key, shown, merge=False)
        for key in linked:
            found = OmegaConf.select(config, key)
            resolved[key] = OmegaConf.to_object(found) if OmegaConf.is_config(found) else found
    except OmegaConfBaseException as error:
        raise UserError(f"{key}: {str(error).splitlines()[0]}") from None
    return values | resolved
