"""Read `key=value` arguments with Hydra's grammar, except where it would mangle text.

Hydra takes `007` for the number 7, and rejects paths with spaces, commas or accents. So a
setting that is declared as text is taken exactly as typed.
"""

import itertools
import re
import typing
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from pencilzero.base.errors import UserError

_LIST_ITEM = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,]+)\s*(?:,|$)""")


def split(argument: str) -> tuple[str, str]:
    """An argument's key and its text. Hydra's `+` is not needed here, but does no harm."""
    key, equals, text = argument.partition("=")
    if not equals or not key.lstrip("+"):
        raise UserError(f"expected key=value, not {argument!r}; see --help")
    return key.lstrip("+"), text


def read_value(key: str, text: str, kind: Any) -> Any:
    """The value that `text` gives a setting of type `kind`."""
    kinds = kind, *typing.get_args(kind)
    if text == "null" and type(None) in kinds:
        return None
    if list[str] in kinds:
        inner = text[1:-1] if text.startswith("[") and text.endswith("]") else text
        return [_unquote(item.strip()) for item in _LIST_ITEM.findall(inner) if item.strip()]
    if kind in (str, str | None):
        return _unquote(text)
    try:
        override = OverridesParser.create().parse_overrides([f"key={text}"])[0]
    except HydraException:
        raise UserError(f"{key}: cannot read the value {text!r}") from None
    if override.is_sweep_override():
        raise UserError(f"{key}={text} has several values; write a list as [a,b]")
    return whole_if_wanted(override.value(), text, kind)


def is_text(kind: Any) -> bool:
    return kind in (str, str | None) or list[str] in (kind, *typing.get_args(kind))


def whole_if_wanted(value: Any, text: str, kind: Any) -> Any:
    """`1e6` is a whole number too. `1.000` is not, since it may mean a thousand."""
    is_whole = isinstance(value, float) and value.is_integer() and "e" in text.lower()
    return int(value) if is_whole and kind in (int, int | None) else value


def sweep(arguments: list[str]) -> list[tuple[list[str], list[str]]]:
    """The jobs of a multirun: each one's arguments, and those among them that vary."""
    choices = [_choices(argument) for argument in arguments]
    return [
        (list(job), [chosen for chosen, among in zip(job, choices) if len(among) > 1])
        for job in itertools.product(*choices)
    ]


def _choices(argument: str) -> list[str]:
    if argument.startswith("~"):
        return [argument]
    key, text = split(argument)
    try:
        override = OverridesParser.create().parse_overrides([f"key={text}"])[0]
    except HydraException:
        return [argument]  # not in Hydra's grammar, so plain text
    if not override.is_sweep_override():
        return [argument]
    if override.is_interval_sweep():
        raise UserError(f"{argument}: list the values to try, as in {key}=1,2")
    listed = re.fullmatch(r"[^\[({'\"]+", text)  # split here, to keep leading zeros
    values = text.split(",") if listed else override.sweep_string_iterator()
    return [f"{key}={value.strip()}" for value in values]


def _unquote(text: str) -> str:
    quoted = len(text) >= 2 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1] if quoted else text
