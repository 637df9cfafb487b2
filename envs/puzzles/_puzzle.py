"""What all puzzles share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from pencilzero.base.text import Line, check_length
from pencilzero.envs import kit
from pencilzero.envs.core.options import StoredText

NONE = -1
"""In place of a cell, a digit or a distance."""
DEFAULT_SEED = 2015
"""Generates the instance at sizes for which the deck has none."""


class Puzzle(kit.Rules):
    """A game for one seat, whose state holds the instance, so that one agent takes them all."""

    seats = 1
    seat_names = ("Solver",)

    def when_stuck(self) -> kit.Stuck:
        return kit.Stuck.FAILS

    def lines(self, name: str) -> list[Line]:
        """A row of empty cells that is copied from a spreadsheet is nothing but tabs. It counts."""
        lines = super().lines(name)
        for line in lines if not isinstance(getattr(self, name), StoredText) else ():
            check_length(line)
        tabs = {line.spaced.count("\t") for line in lines if "\t" in line.spaced.strip()}
        for number, text in enumerate(getattr(self, name).split("\n"), 1):
            if not text.strip() and text.count("\t") in tabs:
                lines.append(Line(lines[0].origin, number, "," * text.count("\t")))
        lines.sort()
        return list(without_fences(lines)) or lines

    def settle(self, name: str, default: Any) -> None:
        """Give a value to an option that the user left open."""
        if getattr(self, name) is None:
            object.__setattr__(self, name, default)

    def adopt(self, name: str, found: Any, line: Line) -> None:
        """Take an option's value from the puzzle's file. It must agree with the user's, if any."""
        declared = self.__dataclass_fields__[name].metadata["option"]
        try:
            declared.parse(name, tuple[int, ...] if isinstance(found, tuple) else int, found)
        except kit.UserError as error:
            raise line.error(str(error)) from None
        self.settle(name, found)
        if (given := getattr(self, name)) != found:
            raise line.error(f"this puzzle needs {name}={_typed(found)}, not {_typed(given)}")


def without_fences(lines: Iterable[Line]) -> Iterator[Line]:
    """Without the fences of a pasted block, or a spreadsheet's note of its separator."""
    return (line for line in lines if not line.text.startswith(("```", "sep=")))


def empty_field(rows: Sequence[Line]) -> str:
    """A spreadsheet's empty field is an empty cell, or mere padding where those are written out."""
    written = re.compile(r"_|\.(?!0\b)|(?<![\d.])0|\d{3}0")
    texts = [row.text for row in rows]
    if texts and re.match(r"\W*0\W+1\W+2", texts[0]) and texts[1:] and texts[1][0] == "0":
        texts = [texts[1][1:], *texts[2:]]  # These zeros number the first column and row.
    return "" if any(map(written.search, texts)) else "."


def fields_of(line: Line) -> list[str]:
    """What stands between a row's commas, semicolons or tabs, without quotes and brackets."""
    text = line.text if re.search("[,;]", line.text) else line.spaced
    text = re.sub(r"""\] ?,$|["'\[\]\u201c\u201d\u2018\u2019]""", "", text)
    fields = [field.strip() for field in re.split("[,;\t]", text)]
    # Spreadsheets and NumPy may write the digit 5 as 5.0, and an empty cell as nan.
    words = " ".join(fields).lower().split()
    if len(fields + words) > 2 and all(re.fullmatch(r"\d+\.0+(e\+00)?|nan", w) for w in words):
        return [re.sub(r"\.0+(e\+00)?", "", field.lower()).replace("nan", "0") for field in fields]
    return fields


def symbols(line: Line, empty: str) -> str:
    """A row of a grid without its spacing, and with `empty` for each empty field."""
    fields = fields_of(line)
    return "".join("".join(field.split()) or empty for field in fields) if fields != [""] else ""


@kit.compiled
def below(rng: np.random.Generator, limit: int) -> int:
    """A random whole number from 0 to `limit` - 1. It compiles faster than `rng.integers`."""
    return int(rng.random() * limit)


def _typed(value: Any) -> str:
    return str(list(value) if isinstance(value, tuple) else value).replace(" ", "")
