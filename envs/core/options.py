"""A game's options: one declaration gives the default, the help, the limits and the parser."""

import contextlib
import dataclasses
import math
import numbers
import os
import re
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml

from pencilzero.base.errors import UserError, unknown
from pencilzero.base.text import Line, read_text, split_lines

Changes = Literal["rules", "shape", "instance"]
LARGEST_KEPT_COLLECTION = 2**20
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class FileText(str):
    """The contents of a user's file. A game keeps them, so a run does not need the file again."""

    path: str


class StoredText(str):
    """A file option's text as a run, an export or a log stored it. Newer checks do not apply."""


class LargeFile(str):
    """The path of a collection that is too large to keep. Its game takes one instance from it."""


@dataclass(frozen=True)
class Option:
    """The declaration of one option, as `option` and `file_option` record it."""

    default: Any
    help: str
    changes: Changes
    low: int | None = None
    high: int | None = None
    choices: tuple[str, ...] = ()
    built_in: Mapping[str, str] | None = None
    importer: Callable[[str], str] | None = None
    one_line: str | None = None
    is_collection: bool = False

    def limits(self) -> str:
        """Return the allowed values in words, or nothing where the type says it all."""
        if self.built_in is not None:
            return " or ".join([*self.built_in, "a file"])
        if self.low is not None:
            return f"{self.low} to {self.high}"
        return " or ".join(self.choices)

    def parse(self, name: str, kind: Any, value: Any) -> Any:
        """Check a value given in Python or as text, and return it as the field's type."""
        may_be_open = isinstance(kind, types.UnionType) or self.default is None
        if may_be_open and str(value).lower() in ("null", "none"):
            return None
        if isinstance(kind, types.UnionType):
            kind = typing.get_args(kind)[0]
        if self.built_in is not None:
            document = self._document(name, value, self.built_in)
            is_own = document in self.built_in
            return self.importer(document) if self.importer and not is_own else document
        if typing.get_origin(kind) is tuple:
            items = _sequence(name, value)
            whole = typing.get_args(kind)[0] is int
            return tuple(self._integer(name, item) for item in items) if whole else items
        if kind is bool:
            if str(value).lower() not in _TRUTHS:
                raise UserError(f"{name} must be true or false, not {value!r}")
            return _TRUTHS[str(value).lower()]
        if kind is int:
            return self._integer(name, value)
        if kind is float:
            return _number(name, value)
        if self.choices and str(value).lower() not in self.choices:
            raise UserError(f"{name} must be {self.limits()}, not {value!r}")
        return str(value).lower() if self.choices else str(value)

    def lines(self, name: str, value: str) -> list[Line]:
        """Return the lines of a file option's value. Raises UserError if there are none."""
        text = (self.built_in or {}).get(value, value)
        origin = getattr(value, "path", name)
        if lines := split_lines(text, origin):
            return lines
        raise UserError(f"{name}: {origin} is empty")

    def _integer(self, name: str, value: Any) -> int:
        if isinstance(value, str) and re.fullmatch(r"\s*[-+]?\d{1,99}\s*", value):
            value = int(value)
        if isinstance(value, bool) or not isinstance(value, numbers.Integral):
            raise UserError(f"{name} takes whole numbers, not {value!r}")
        number = int(value)
        if self.low is not None and self.high is not None and not self.low <= number <= self.high:
            raise UserError(f"{name} must be from {self.limits()}, not {number}")
        return number

    def _document(self, name: str, value: Any, built_in: Mapping[str, str]) -> str:
        if isinstance(value, str) and "\n" in value:
            return value
        path = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
        if path.lower() in built_in:
            return path.lower()
        if not os.path.exists(Path(path).expanduser()):  # noqa: PTH110 (never raises)
            if self.one_line and re.fullmatch(self.one_line, path):
                return f"{path}\n"
            raise UserError(f"{name} must be {self.limits()}, and there is no file {path!r}")
        if self.is_collection and Path(path).expanduser().stat().st_size > LARGEST_KEPT_COLLECTION:
            return LargeFile(path)
        text = FileText(read_text(path).rstrip("\n") + "\n")
        text.path = path
        return text


def option(
    default: Any,
    help: str,
    *,
    changes: Changes = "shape",
    within: tuple[int, int] | None = None,
    choices: tuple[str, ...] = (),
) -> Any:
    """Declare an option of a game, as in `size: int = option(9, "cells along a side")`.

    Its type may be int, float, bool, str or tuple, each with or without `| None`. `within` bounds
    an int, or each number of a tuple, and `choices` lists the values of a string. `changes` says
    whether another value changes the "rules", the "shape" of the planes, or only the "instance". An
    agent fits every game that differs from its own only in the instance.
    """
    low, high = within or (None, None)
    return _field(Option(default, help, changes, low, high, choices))


def file_option(
    default: str | None,
    help: str,
    built_in: Mapping[str, str],
    *,
    importer: Callable[[str], str] | None = None,
    one_line: str | None = None,
    is_collection: bool = False,
) -> Any:
    """Declare an option that holds an instance: a `built_in` name, a file, or lines of text.

    `importer` checks a user's text, and returns the text that the game is to keep. `one_line` is a
    pattern for instances that may be typed in place of a file's name. With `is_collection`, a large
    file is left unread, and the game gets a `LargeFile`.
    """
    reading: Any = {"importer": importer, "one_line": one_line, "is_collection": is_collection}
    return _field(Option(default, help, "instance", built_in=built_in, **reading))


def as_stored(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return a stored game's options, with each file's text marked as `StoredText`."""
    return {
        name: StoredText(value) if isinstance(value, str) and "\n" in value else value
        for name, value in options.items()
    }


def declared_options(rules: type) -> dict[str, Option]:
    """Return the declaration of each option of a class of rules, by name."""
    return {field.name: field.metadata["option"] for field in dataclasses.fields(rules)}


def parse_options(rules: type, game: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the options that a user gave. Raises UserError for an unknown name or a bad value."""
    declared = declared_options(rules)
    kinds = typing.get_type_hints(rules)
    for name in given.keys() - declared.keys():
        raise unknown(f"{game} option", name, declared)
    return {name: declared[name].parse(name, kinds[name], value) for name, value in given.items()}


def _field(declaration: Option) -> Any:
    return dataclasses.field(default=declaration.default, metadata={"option": declaration})


def _number(name: str, value: Any) -> float:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and math.isfinite(number := float(value)):
            return number
    raise UserError(f"{name} takes a number, not {value!r}")


def _sequence(name: str, value: Any) -> tuple[Any, ...]:
    """Nested tuples from nested lists, or from text such as `[3,5,7]`."""
    if isinstance(value, str):
        text = value.strip()
        try:
            value = yaml.safe_load(text if text.startswith("[") else f"[{text}]")
        except yaml.YAMLError:
            raise UserError(f"{name} must be a list such as [1,2,3], not {text!r}") from None
    if not isinstance(value, list | tuple):
        raise UserError(f"{name} must be a list such as [1,2,3], not {value!r}")
    return tuple(_sequence(name, v) if isinstance(v, list | tuple) else v for v in value)
