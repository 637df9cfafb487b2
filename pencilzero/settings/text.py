"""Settings as YAML: with their help for `--help`, and with their values for `--cfg job`."""

import dataclasses
import inspect
import json
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml

from pencilzero.settings.schema import REQUIRED, limits_in_words, plain

_HELP_COLUMN, _WIDTH = 26, 100


def help_text(schema: type) -> str:
    """A dataclass's own docstring comes first."""
    is_written = not str(schema.__doc__).startswith(f"{schema.__name__}(")
    notes = f"{inspect.cleandoc(str(schema.__doc__))}\n\n" if is_written else ""
    heading = "Settings and their defaults (write nested ones as group.key=value):\n"
    return notes + "\n".join([heading, *_lines(schema(), "")])


def config_text(settings: Any) -> str:
    """A config file that gives the same settings."""
    return yaml.safe_dump(plain(dataclasses.asdict(settings)), sort_keys=False, allow_unicode=True)


def _lines(defaults: Any, indent: str) -> Iterator[str]:
    for field in dataclasses.fields(defaults):
        value, declared = getattr(defaults, field.name), field.metadata["setting"]
        is_group = dataclasses.is_dataclass(value)
        shown = "" if is_group else REQUIRED if value == REQUIRED else json.dumps(value)
        limits = limits_in_words(declared)
        words = f"{declared.help} ({limits})" if limits else declared.help
        start = f"{indent}{field.name}: {shown}".ljust(_HELP_COLUMN - 2)
        text = textwrap.fill(
            words,
            _WIDTH,
            initial_indent=f"{start}  # ",
            subsequent_indent=" " * _HELP_COLUMN + "# ",
            break_on_hyphens=False,
        )
        yield ("\n" if is_group and not indent else "") + (text or start.rstrip())
        if is_group:
            yield from _lines(value, indent + "  ")
