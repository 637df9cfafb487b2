"""Copies of a game's hooks that run in another way: as plain Python, or with bounds checks."""

from collections.abc import Callable, Mapping
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from numba.extending import is_jitted

from pencilzero.envs.core.rules import Hooks


def copy_hooks(
    hooks: Hooks,
    decorate: Callable[[Any], Any] = lambda function: function,
    constants: Mapping[str, Any] = {},
) -> Hooks:
    """Copy the Python originals of the hooks, and of every compiled function that they call.

    `decorate` is applied to each copy, and `constants` replace the globals of those names.
    """
    copies: dict[Any, Any] = {}

    def copy(value: Any) -> Any:
        if not is_jitted(value):
            return value
        if value not in copies:
            original = value.py_func
            names = dict(original.__globals__)
            cells = tuple(CellType(cell.cell_contents) for cell in original.__closure__ or ())
            function = FunctionType(original.__code__, names, None, original.__defaults__, cells)
            function.__qualname__ = f"{original.__qualname__}_copy"  # the cache goes by names
            copies[value] = decorate(function)
            replace(names, _names_in(original.__code__), ())
            for cell in cells:
                cell.cell_contents = copy(cell.cell_contents)
        return copies[value]

    def replace(names: dict[str, Any], used: set[str], within: tuple[ModuleType, ...]) -> bool:
        """Put the copies into a namespace, and return whether there were any."""
        before = dict(names)
        for name in names.keys() & used:
            value = names[name]
            if isinstance(value, ModuleType) and value not in within:
                module = ModuleType(value.__name__)
                vars(module).update(vars(value))
                if replace(vars(module), used, (*within, value)):
                    names[name] = module
            else:
                names[name] = constants.get(name, copy(value))
        return any(names[name] is not before[name] for name in before)

    return Hooks(*map(copy, hooks))


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
