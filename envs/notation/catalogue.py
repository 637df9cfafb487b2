"""What each game says about itself, in words, for listings and for the reference."""

import inspect
import json
import typing
from typing import Any, NamedTuple

from pencilzero.envs.core.options import Option, declared_options
from pencilzero.envs.core.rules import Rules


class OptionText(NamedTuple):
    name: str
    default: str
    """As it is typed on the command line."""
    limits: str
    help: str


def options_of(rules: type[Rules]) -> list[OptionText]:
    """A game's options: sizes and instances first, and then the switches."""
    kinds = typing.get_type_hints(rules)
    declared = sorted(declared_options(rules).items(), key=lambda item: kinds[item[0]] is bool)
    return [
        OptionText(name, as_typed(option.default), _limits(option, kinds[name]), option.help)
        for name, option in declared
    ]


def as_typed(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":"), default=str)
    return value if isinstance(value, str) else text


def paragraphs_of(rules: type[Rules]) -> list[str]:
    """The goal, and then the rules; nothing if the class has no docstring."""
    text = inspect.cleandoc(rules.__doc__ or "")
    if text.startswith(f"{rules.__name__}("):  # what `dataclass` writes where there is none
        return []
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n") if paragraph]


def seats_of(rules: type[Rules]) -> str:
    names = ", ".join(rules.seat_names[: rules.seats])
    return "1, a puzzle" if rules.seats == 1 else f"{rules.seats}: {names}"


def _limits(option: Option, kind: Any) -> str:
    if kind is bool:
        return "true or false"
    is_list = any(typing.get_origin(part) is tuple for part in (kind, *typing.get_args(kind)))
    if is_list:
        return f"a list, each {option.limits()}" if option.limits() else "a list"
    return option.limits()
