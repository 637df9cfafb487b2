"""Find the rows of a board in text that a person, a program or a spreadsheet wrote."""

import re
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from string import ascii_lowercase
from typing import NamedTuple

from pencilzero.base.errors import UserError

Numbered = tuple[int, str]
"""A line of a diagram, after its number."""

_ALPHABETS = ascii_lowercase, ascii_lowercase.replace("i", "")
_RULING = re.compile(r"(?=.*[─━])[\s█\u2500-\u254b]*|(?=.*[:-]-)[\s+|:=-]*|\s*=\s*")
_CROSSINGS = str.maketrans("┌┬┐├┼┤└┴┘•", "." * 10, "─━")
_LOOKALIKES = {"●": "X", "○": "O", "█": "#", "…": "...", **dict.fromkeys("·•+_*", ".")}
_DIGITS = re.compile(r"(?:[\s\[\],;|/\"]|(?:[012]|-[01])(?:\.0*)?)*+")
_STONES = {"0": ".", "-0": ".", "1": "X", "2": "O", "-1": "O"}
_PRINTED_CELL = 4


class Row(NamedTuple):
    line: int
    symbols: str
    label: int | None = None
    """The number that is written beside the row."""
    indent: int = 0


def at_line(number: int, problem: str) -> UserError:
    return UserError(f"line {number} of the diagram {problem}")


def rows_in(
    lines: list[Numbered], symbols: Collection[str], lengths: Sequence[int], *, is_rhombus: bool
) -> list[Row]:
    """Return the rows in our order, without their frame. `lengths` are those of the board."""
    is_array = False
    filled = [line for _, line in lines if line.strip(' \t,;|"')]
    votes = [1 if _DIGITS.fullmatch(line) else -1 for line in filled]
    if sum(votes) > 0 and not set("012") & set(symbols):
        is_array, lines = any("[" in line for _, line in lines), _as_stones(lines)
    else:
        lines = _without_ruling(lines)
    lines = [(n, line) for n, line in lines if line.strip() or "\t" in line]
    lines = [(n, line) for n, line in lines if not _is_heading(line, symbols, lengths)]
    if len(lines) == 1 and len(lengths) > 1:
        lines = [(lines[0][0], part) for part in _apart(lines[0][1], lengths)]
    drawn = "".join(line for _, line in lines).upper()
    for n, line in lines if "." in drawn and "O" in drawn and not set("XB●") & set(drawn) else ():
        if star := re.search("[*•]", line):
            raise at_line(n, f"has {star[0]!r}, which could be a stone or empty; write X or .")
    rows = [_row(n, line, "." in drawn, lengths) for n, line in lines]
    if any(set(row.symbols) - set(symbols) for row in rows):
        return rows  # The stray mark is the fault to name, and not what it does to the numbers.
    if list(lengths) != list(lengths)[::-1]:  # Its shape tells its top.
        _counts_down(rows, False)
        return rows[::-1] if [len(row.symbols) for row in rows[::-1]] == list(lengths) else rows
    counts_down = _counts_down(rows, is_rhombus)
    leans_down = _leans_down(rows) if is_rhombus else None
    if None not in (counts_down, leans_down) and counts_down != leans_down:
        raise at_line(rows[0].line, "leans against its numbers; row 1 must begin furthest left")
    return rows[::-1] if counts_down or leans_down or (is_array and is_rhombus) else rows


def _counts_down(rows: list[Row], is_rhombus: bool) -> bool | None:
    """Tell whether the labels put the first row on top, or return None if there are none.

    A program that prints a square board from row 0 down still draws it upright.
    """
    labels = [row.label for row in rows]
    if len(rows) < 2 or set(labels) == {None}:
        return None
    runs = [list(range(first, first + len(rows)))[::way] for first in (1, 0) for way in (-1, 1)]
    run = max(runs, key=lambda run: sum(a == b for a, b in zip(run, labels)))
    for row, label in zip(rows, run):
        if row.label != label:
            raise at_line(row.line, f"should be row {label}; number every row in order, or none")
    return run[0] < run[1] and (is_rhombus or run[0] == 1)


def _leans_down(rows: list[Row]) -> bool | None:
    """Tell whether most rows begin right of the one above. Return None if they do not lean."""
    steps = [below.indent - above.indent for above, below in pairwise(rows)]
    right, left = sum(step > 0 for step in steps), sum(step < 0 for step in steps)
    return right > left if 2 * max(right, left) > len(steps) else None


def _as_stones(lines: list[Numbered]) -> list[Numbered]:
    """Turn an array of 0, 1, and either 2 or -1 into symbols."""
    has_twos = any("2" in line for _, line in lines)
    for number, line in lines:
        if not _DIGITS.fullmatch(line):
            raise at_line(number, "is not a row of 0, 1 and 2, as most are; correct or remove it")
        if has_twos and "-1" in line:
            raise at_line(
                number, "has -1, and 2 is used too; write one of them for the second seat"
            )
    stone = re.compile(r"(-?\d)(?:\.0*)?")
    return [(n, stone.sub(lambda d: _STONES[d[1]].rjust(len(d[1])), line)) for n, line in lines]


def _without_ruling(lines: list[Numbered]) -> list[Numbered]:
    """Drop the lines that only rule the board."""
    if any(re.match(r"\s*\d.*[─━]", line) for _, line in lines):
        lines = [(n, line) for n, line in lines if line.strip(" │┃")]
    return [(n, _unruled(n, line)) for n, line in lines if not _RULING.fullmatch(line)]


def _unruled(number: int, line: str) -> str:
    """Our terminal draws stones on the crossings of its lines, or in the cells between them."""
    if re.search("[─━]", line):
        return line.translate(_CROSSINGS)
    if not (wall := re.search("[│┃]", line)):
        return line
    boxes = line.rstrip()[wall.end() :]
    if stray := [c for at, c in enumerate(boxes) if at % _PRINTED_CELL != 1 and c not in " █│┃"]:
        raise at_line(number, f"has {stray[0]!r} beside the middle of a cell; remove or move it")
    return line[: wall.start()] + boxes[1::_PRINTED_CELL].replace(" ", ".")


def _is_heading(line: str, symbols: Collection[str], lengths: Sequence[int]) -> bool:
    """Tell whether a line names the columns in order, by letters or by numbers."""
    text = re.sub(r"""[\s,;|"]""", "", line).lower()
    if text.isdecimal():
        columns = [range(first, first + max(lengths)) for first in (0, 1)]
        return text in [
            "".join(str(n % base) for n in run) for run in columns for base in (10, 999)
        ]
    # Under a hexagon, the first letters are missing.
    is_in_order = any(0 <= letters.find(text) <= len(lengths) // 2 for letters in _ALPHABETS)
    return is_in_order and not set(text.upper()) <= set(symbols)


def _apart(line: str, lengths: Sequence[int]) -> list[str]:
    """Split a board on one line. Slashes, commas, spaces or nothing may part its rows."""
    if "/" in line:
        return [part.strip(" ") for part in line.strip().strip("/").split("/")]
    cells = re.sub(r"""[\s,;"'\[\]]""", "", line)
    if len(cells) != sum(lengths):
        return [line]
    return [cells[start:end] for start, end in pairwise([0, *accumulate(lengths)])]


def _row(number: int, line: str, has_blanks: bool, lengths: Sequence[int]) -> Row:
    """Read one row. A table's empty field is an empty cell, unless those are written out."""
    line = re.sub(r"""["'\[\]\\\u2018\u2019\u201c\u201d]""", " ", line)
    indent = len(re.findall(r"^[\s\d|:)]*", line.expandtabs())[0])
    if "|" in line:
        line = re.sub(r"^\s*+(\d*+)\s*+\||\|\s*+(\d*+)\s*+$", r"\1\2 ", line)
    fields = (field.strip() or ("" if has_blanks else ".") for field in re.split("[\t,;|]", line))
    text = " ".join(fields).strip()
    left, right = re.match(r"(\d{1,3})[:)]?", text), re.search(r"(?<=\D)\d{1,3}$", text)
    if left and right and int(left[1]) != int(right[0]):
        raise at_line(number, f"is numbered both {left[1]} and {right[0]}; remove one")
    text = text[left.end() if left else 0 : right.start() if right else None]
    words = text.translate(str.maketrans(_LOOKALIKES)).split()
    if right and words and re.fullmatch("[a-z]", words[0]):
        words = words[len(words) > lengths[-int(right[0]) % len(lengths)] :]  # A column's letter.
    label = int(left[1]) if left else int(right[0]) if right else None
    return Row(number, "".join(words).upper(), label, indent)
