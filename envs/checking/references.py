"""What compiled functions refer to, read from their bytecode, so that no branch is missed."""

import dis
from collections.abc import Iterable, Iterator
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from numba.extending import is_jitted

Place = tuple[str, int]
"""A file, and a line of it."""


class Reference(NamedTuple):
    value: Any
    place: Place


def references(functions: Iterable[Any]) -> Iterator[Reference]:
    """The globals, and the attributes of modules, that these use or that their helpers do."""
    found = list(filter(is_jitted, functions))
    for function in found:
        for reference in _in_code(function.py_func.__code__, function.py_func.__globals__):
            yield reference
            if is_jitted(reference.value) and reference.value not in found:
                found.append(reference.value)


def _in_code(code: CodeType, names: dict[str, Any]) -> Iterator[Reference]:
    value, line = None, code.co_firstlineno
    for step in dis.get_instructions(code):
        line = (step.positions and step.positions.lineno) or line
        if step.opname == "LOAD_GLOBAL":
            value = names.get(step.argval)
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            value = getattr(value, step.argval, None)
        else:
            value = None
        if value is not None:
            yield Reference(value, (code.co_filename, line))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):  # a comprehension, or an inner function
            yield from _in_code(constant, names)
