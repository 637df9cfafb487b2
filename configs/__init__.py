"""How a setting is declared, and the YAML beside this file: Hydra's groups, and games' presets."""

import copy
import dataclasses
import math
from pathlib import Path
from typing import Any, NamedTuple

import yaml

FOLDER = Path(__file__).parent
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
    """A dataclass field with its help, and its lowest and highest values or its choices."""
    metadata = {"setting": Declaration(help, low, high, choices)}
    if isinstance(default, list | dict):
        return dataclasses.field(default_factory=lambda: copy.copy(default), metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def seed_setting(help: str = "of every random choice", default: int | None = 0) -> Any:
    return setting(default, help, 0, LARGEST_SEED)


def group(schema: type, help: str = "") -> Any:
    """A field that holds a dataclass of further settings."""
    return dataclasses.field(default_factory=schema, metadata={"setting": Declaration(help)})


def preset(game_name: str, group: str) -> dict[str, int]:
    """What replaces the general rule in one game. A setting that the user gives wins over both."""
    file = FOLDER / "presets" / f"{game_name}.yaml"
    return yaml.safe_load(file.read_bytes()).get(group, {}) if file.is_file() else {}
