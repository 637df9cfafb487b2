"""How a benchmark reads its arguments, keeps its results and prints its table."""

import argparse
import importlib.util
import json
import platform
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pencilzero as pz
from pencilzero.base.machine import usable_cores
from pencilzero.base.storage import write_atomically

Row = dict[str, str]
"""The cells of a table's row, by the titles of their columns."""

_MODULES = {"pgx": ("pgx", "mctx", "optax"), "openspiel": ("pyspiel",), "ray": ("ray",)}


def new_parser(description: str | None, optional: Sequence[str] = ()) -> argparse.ArgumentParser:
    """Make a parser. Its `--without` leaves out any of the `optional` programs."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if optional:
        parser.add_argument(
            "--without", nargs="+", choices=optional, default=[], help="leave these out"
        )
    return parser


def is_wanted(program: str, without: Sequence[str]) -> bool:
    """Tell whether an optional program takes part. Exits if it should, but is not installed."""
    if program in without:
        print(f"Left out: {program}.", file=sys.stderr)
        return False
    for module in _MODULES[program]:
        if not importlib.util.find_spec(module):
            sys.exit(f'{module} is missing: pip install ".[bench]", or pass --without {program}')
    return True


class Results:
    """Measurements that are written down as they come, so that a stopped benchmark goes on.

    Figures of unlike machines or settings must not meet in one table, so those are refused.
    """

    def __init__(self, file: Path, settings: Mapping[str, Any]) -> None:
        conditions = {"machine": machine(), **settings}
        self._file = file
        self._kept = json.loads(file.read_text()) if file.exists() else {"conditions": conditions}
        if self._kept["conditions"] != conditions:
            sys.exit(f"{file} was measured with {self._kept['conditions']}; name a new folder")
        file.parent.mkdir(parents=True, exist_ok=True)

    def once(self, name: str, measure: Callable[..., Any], *arguments: Any) -> Any:
        """Return the result of that name, and measure it first if there is none."""
        if name not in self._kept:
            self._kept[name] = measure(*arguments)
            write_atomically(self._file, json.dumps(self._kept, indent=1))
            print(f"{name}: {self._kept[name]}", file=sys.stderr, flush=True)
        return self._kept[name]


def machine() -> str:
    """Name this version of pencilzero and this processor."""
    cpuinfo = Path("/proc/cpuinfo")  # On Linux, `platform` knows only the architecture.
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.processor()
    return f"pencilzero {pz.__version__} on {processor} (cores: {usable_cores()})"


def markdown(rows: Sequence[Row]) -> str:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    head, *body = (f"| {' | '.join(cells)} |" for cells in lines)
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


def print_table(rows: Sequence[Row]) -> None:
    print(f"{markdown(rows)}\n\nMeasured with {machine()}.")
