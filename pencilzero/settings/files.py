"""Read a user's YAML file of settings, without YAML's guesses at what its values are."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from pencilzero import configs
from pencilzero.base.errors import UserError
from pencilzero.base.text import read_text
from pencilzero.base.yaml_text import parse_yaml

CONFIGS = Path(configs.__file__).parent
"""The folder of our own groups and presets."""
GIVEN = "given"
"""The key under which a run's `config.yaml` lists the settings that its user set."""
_SUFFIXES = ".yaml", ".yml"
_TAG = "tag:yaml.org,2002:"


@dataclass(frozen=True)
class Scalar:
    """A value that YAML takes for a number, a truth or a date. Its setting may want the text."""

    text: str
    value: Any


@dataclass(frozen=True)
class ConfigFile:
    path: str
    values: dict[str, Any]
    """The settings, with a `Scalar` for each plain value that is not text."""
    is_stored: bool
    """Whether it is a run's own, which must not bring in code."""
    defaults: Any
    """Hydra's defaults list."""
    package: str | None
    """What its `# @package` line names."""


def find(folder: str, name: str) -> str:
    """The file that `--config-name` names, with or without its suffix."""
    path = Path(folder, name).expanduser()
    candidates = [path, *(Path(f"{path}{suffix}") for suffix in _SUFFIXES)]
    missing = path if path.suffix in _SUFFIXES else candidates[1]
    return str(next((file for file in candidates if file.exists() and not file.is_dir()), missing))


def read(path: str) -> ConfigFile:
    text = read_text(path).expandtabs(2).replace("\xa0", " ")
    values = parse_yaml(text, path, _Loader)
    if not isinstance(values, dict):
        raise UserError(f"{path} must hold settings, one `key: value` a line")
    is_stored = "format_version" in values
    values = stored_settings(values) if is_stored else values
    defaults = [] if is_stored else settled(values.pop("defaults", []), as_text=True)
    if not isinstance(defaults, list):
        raise UserError(f"{path}: defaults must be a list, as in `defaults: [model: tables]`")
    package = re.search(r"^#\s*@package +(\S+)", text, re.MULTILINE)
    return ConfigFile(path, values, is_stored, defaults, package[1] if package else None)


def stored_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings in a run's `config.yaml` of any version, under today's names."""
    values = {key: value for key, value in config.items() if key not in ("format_version", GIVEN)}
    if isinstance(selfplay := values.get("selfplay"), dict) and "lookahead" in selfplay:
        # Only version 1 has this name, and all its networks are residual.
        values["selfplay"] = {k.replace("lookahead", "td_lambda"): v for k, v in selfplay.items()}
        values["model"] = {"family": "residual", **values.get("model", {})}
    return values


def settled(value: Any, *, as_text: bool) -> Any:
    """Replace each `Scalar` in a value by its text, or else by its meaning."""
    if isinstance(value, Scalar):
        return value.text if as_text else value.value
    if isinstance(value, list):
        return [settled(item, as_text=as_text) for item in value]
    if isinstance(value, dict):
        return {name: settled(item, as_text=as_text) for name, item in value.items()}
    return value


class _Loader(yaml.SafeLoader):
    def construct_guess(self, node: yaml.ScalarNode) -> Scalar | str:
        """Keeps `007` and `2:3` as text, where YAML would read them in base 8 and base 60."""
        if ":" in node.value or re.fullmatch(r"0[\d_]+|0[xb].*", node.value):
            return node.value
        try:
            return Scalar(node.value, yaml.SafeLoader.yaml_constructors[node.tag](self, node))
        except ValueError:  # It only looked like a number or a date.
            return node.value

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        lines: dict[str, int] = {}
        for key, _ in node.value:
            if (name := str(key.value)) in lines:
                problem = f"{name!r} is already set on line {lines[name]}; keep one, or join them"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            lines[name] = key.start_mark.line + 1
        found = super().construct_mapping(node, deep)
        return {settled(key, as_text=True): value for key, value in found.items()}


for _kind in "int", "float", "bool", "timestamp":
    _Loader.add_constructor(_TAG + _kind, _Loader.construct_guess)
# YAML 1.1 wants a point and a sign in a number with an exponent, and takes `1e-5` for text.
_Loader.add_implicit_resolver(
    _TAG + "float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), list("-+.0123456789")
)
