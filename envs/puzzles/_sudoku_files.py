"""Read Sudoku files: a puzzle a line, or a row a line, with or without separators."""

import bisect
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line, check_length
from pencilzero.envs.core.layout import Ints
from pencilzero.envs.puzzles._puzzle import NONE, empty_field, symbols
from pencilzero.envs.puzzles._sudoku_grids import CLUES, UNIT_KINDS, units_of

BLANKS = ".0_*?xX\xb7-"
TYPED = rf"[1-9 ,|{BLANKS}]{{16,}}"
"""A puzzle on the command line. One of the wrong length matches too, to be told so."""

_CELL = f"[1-9{BLANKS}]"
_BAR = re.compile(r"[|!\u2502\u2503\u2551]")
_RULE = "-=\u2013\u2014\u2500-\u257f"
_SEPARATOR = re.compile(r"[+=|!/\u2500-\u257f]")
_BORDER = re.compile(rf"(?>[{_RULE}+|!*.:' ]*?[{_RULE}]{{3}})[^0-9]*|[{_RULE}+| ]+|_{{10,}}")
_NOT_IN_A_RULE = rf"""[^{_RULE}+|!*.:' _?xX\xb7,;"/\\]"""
_WORD = re.compile(r"(?![xX]{3})[^\W\d_]{3}")
_COLUMN_LETTERS = re.compile(r"(?i)\W*a\W*b\W*c\W*d(\W*e\W*f\W*g\W*h\W*[ij])?\W*")
_COLUMN_NUMBERS = "123456789", "012345678", "1234", "0123"
# A dash may also part a puzzle from its name, so puzzles without dashes are looked for first.
_WHOLE = [
    (size * size, re.compile(rf"(?<![\w{blanks}])[1-9{blanks}]{{{size * size}}}(?![\w{blanks}])"))
    for size in sorted(CLUES, reverse=True)
    for blanks in (BLANKS.removesuffix("-"), BLANKS)
]
_SAMPLE_LINES = 2000

Rows = list[tuple[str, Line]]
"""A puzzle's rows from the top, or all of it as one row."""


class _Style(NamedTuple):
    """What the first lines of a file show about how its grids are written."""

    empty: str
    """The symbol for an empty field."""
    has_empty_rows: bool
    """Whether a line of empty fields is a row with no clue, and not a gap."""
    has_dash_blanks: bool
    has_dash_rows: bool
    """Whether a line of nothing but dashes is a row with no clue, and not a rule."""


def read_sudoku(lines: Iterable[Line], number: int, is_strict: bool = False) -> tuple[Ints, Line]:
    """The board of the file's puzzle of that number, from 1, and the line where it begins.

    The lines after it are not read. `is_strict` is for a user's file that has not been through
    `check_sudokus`; stored text must keep the meaning that it had.
    """
    lines = iter(lines)
    head = list(itertools.islice(lines, _SAMPLE_LINES))
    if not head:
        raise UserError("puzzle: the file is empty")
    found = 0
    puzzles = _puzzles(itertools.chain(head, lines), _style(head), is_strict)
    for found, rows in enumerate(puzzles, 1):
        if found == number:
            return _board(rows), rows[0][1]
    if not found:
        raise head[0].error("expected a Sudoku: 81 digits or dots on a line, or nine rows of nine")
    raise UserError(f"number must be from 1 to {found} for {head[0].origin}, not {number}")


def check_sudokus(lines: Sequence[Line]) -> None:
    """Refuse a user's file unless all of it is understood, whichever puzzle is wanted from it."""
    titles = [line for line in lines if _is_title(line) and not _whole(line.text)]
    for rows in _puzzles(lines, _style(lines[:_SAMPLE_LINES]), is_strict=True):
        after = bisect.bisect(titles, rows[0][1])
        if after < len(titles) and titles[after] < rows[-1][1]:
            raise titles[after].error("these words stand within a grid; put # before them")


def _check(line: Line) -> None:
    """Refuse a line whose cells would pass for a name, a title or a rule."""
    check_length(line)
    if whole := _whole(line.text):
        for run in re.findall(f"{_CELL}{{{len(whole)},}}", line.text):
            if whole not in run and re.search("[1-9]", run) and run.strip("123456789-"):
                raise line.error("this line has more than one puzzle; give each its own line")
    elif _is_title(line):
        runs = re.findall(r"[\d._]{9,}", re.sub(r"[ |]", "", line.text))
        if any(re.search(r"\d", run) and len(re.findall("[._]", run)) > 3 for run in runs):
            raise line.error("this row has words beside its cells; put # before the words")
    elif _BORDER.fullmatch(line.text) and (stray := re.search(_NOT_IN_A_RULE, line.text)):
        raise line.error(f"{stray[0]!r} is neither a cell nor part of a rule; remove it")


def as_line(board: Ints) -> str:
    rows = board.reshape(math.isqrt(len(board)), -1)[::-1]
    return "".join("." if digit == NONE else str(digit + 1) for digit in rows.flat)


def _style(head: Sequence[Line]) -> _Style:
    grid = [line for line in head if not _whole(line.text) and not _is_title(line)]
    rows = [line for line in grid if not _BORDER.fullmatch(line.text)]
    bare = [_SEPARATOR.sub("", symbols(line, "")) for line in rows]
    has_dashes = any("-" in text and len(text) in (*CLUES, 81) for text in bare)
    has_dashes &= not all(len(text.replace("-", "")) in CLUES for text in bare)
    has_x = any("x" in text.lower() for text in bare)
    empty = "" if has_dashes or has_x else empty_field(rows)
    # Rules stand only between bands of boxes, and leave whole grids.
    side = 2 if all(len(_SEPARATOR.sub("", symbols(row, empty))) <= 4 for row in rows) else 3
    is_rule = [bool(_BORDER.fullmatch(line.text)) for line in grid]
    bands = [len(list(run)) for ruled, run in itertools.groupby(is_rule) if not ruled]
    is_cut_short = len(head) == _SAMPLE_LINES
    has_rules = all(band % side == 0 for band in bands[:-1])
    has_rules &= is_cut_short or len(rows) % side**2 == 0
    return _Style(
        empty,
        bool(empty) and _has_empty_rows(rows, side**2),
        has_dashes,
        has_dashes and not has_rules,
    )


def _has_empty_rows(rows: Sequence[Line], size: int) -> bool:
    empty = [row for row in rows if not symbols(row, "")]
    if not empty or (len(rows) - len(empty)) % size == 0:
        return False
    spare = rows[len(rows) - len(rows) % size :]
    if spare and (rows[0] in empty or not set(spare) <= set(empty)):
        raise empty[0].error(
            "this could be a row with no clue, or a gap; write dots for empty cells"
        )
    return True


def _puzzles(lines: Iterable[Line], style: _Style, is_strict: bool) -> Iterator[Rows]:
    rows: Rows = []
    for text, line in _without_coordinates(_rows(lines, style, is_strict)):
        if rows and len(text) != len(rows[0][0]):
            above = len(rows[0][0])
            raise line.error(f"this row has {len(text)} cells, but the one above has {above}")
        if len(text) not in CLUES and len(text) not in (size * size for size in CLUES):
            raise line.error(
                f"expected 81 cells or a row of 9 (16 or 4 at size 4), but found {len(text)}; "
                "correct the line, or put # before it"
            )
        rows.append((text, line))
        if len(text) not in CLUES or len(rows) == len(text):
            yield rows
            rows = []
    if rows:
        raise rows[-1][1].error(
            f"the grid ends after {len(rows)} of its {len(rows[0][0])} rows; "
            "complete it, or put # before its rows"
        )


def _rows(lines: Iterable[Line], style: _Style, is_strict: bool) -> Iterator[tuple[str, Line]]:
    """The symbols of each row or whole puzzle, without titles, rules and a count of puzzles."""
    lines, ahead = itertools.tee(lines)
    next(ahead)
    is_between_grids = True
    for line, after in itertools.zip_longest(lines, ahead):
        if is_strict:
            _check(line)
        if whole := _whole(line.text):
            yield whole, line
        elif _is_title(line) or _COLUMN_LETTERS.fullmatch(line.text):
            is_between_grids = True
        elif is_between_grids and after and _is_a_count(line, after):
            continue
        elif text := _row(line, style):
            is_between_grids = False
            yield text, line


def _is_a_count(line: Line, after: Line) -> bool:
    """Collections may begin with the number of their puzzles, and grids with their size."""
    text = line.text.strip(' ,;"')
    is_size = re.fullmatch(r"([349])([ ,;x]+\1)?", text) and text == line.text
    return bool(is_size or (text.isdecimal() and len(text) < 16 and _whole(after.text)))


def _whole(text: str) -> str:
    """A puzzle on one line. Collections put a name, a rating or the solution beside it."""
    if re.match(r":\d{4}[-\dx]*:", text):  # HoDoKu puts + before the digits that were placed.
        text = text.replace("+", "")
    for cells, pattern in _WHOLE:
        found = pattern.findall(text) if len(text) >= cells else []
        # A rule of just that length is no puzzle.
        found = [each for each in found if "-" not in each or re.search("[1-9]", each)]
        if found:
            return next((each for each in found if each.strip("123456789")), found[0])
    return ""


def _is_title(line: Line) -> bool:
    return bool(_WORD.search(line.text)) and not re.search("[0-9._*?]{17}", line.text)


def _row(line: Line, style: _Style) -> str:
    if not style.has_empty_rows and not symbols(line, ""):
        return ""
    text = _SEPARATOR.sub("", symbols(line, style.empty))
    is_dash_row = style.has_dash_rows and len(text) in CLUES and set(text) == {"-"}
    if _BORDER.fullmatch(line.text) and (not is_dash_row or "+" in line.text):
        return _ruled(line) if not line.text.strip("| \u2502\u2503\u2551") else ""
    text = text if style.has_dash_blanks else text.replace("-", "")
    text = _ruled(line) or text
    if stray := re.search(f"[^1-9{BLANKS}]", re.sub("(?i)^[a-j](?=.{9}$)", "", text)):
        raise line.error(f"{stray[0]!r} is not a digit; write . or 0 for an empty cell")
    return text


def _ruled(line: Line) -> str:
    """A row between bars whose empty cells are spaces, or nothing if it is not such a row."""
    parts = _BAR.split(line.spaced)
    if len(parts) < 3 or re.search(r"[^\d\s]", "".join(parts)):
        return ""
    is_framed = len(parts) in (5, 11) and not parts[0].strip()
    if is_framed:
        parts = parts[1:-1]
    if len(parts) == 9 and all(len(part.strip()) < 2 for part in parts):
        return "".join(part.strip() or "." for part in parts)
    if len(parts) != 3 or len(parts[1]) not in (3, 5, 7, 9):
        return ""
    width = len(parts[1])
    places = {3: (0, 1, 2), 5: (0, 2, 4), 7: (1, 3, 5), 9: (1, 4, 7)}[width]
    # With no frame, the first box is measured from its bar, and an editor may trim the last.
    boxes = parts[0].rjust(width)[-width:], parts[1], parts[2].ljust(width)
    cells = "".join(box[place] for box in boxes for place in places)
    has_all = cells.replace(" ", "") == "".join("".join(parts).split())
    return cells.replace(" ", ".") if has_all else ""


def _without_coordinates(rows: Iterator[tuple[str, Line]]) -> Iterator[tuple[str, Line]]:
    """Without a first row that numbers the columns, and a first column that labels the rows."""
    head = list(itertools.islice(rows, 1))
    if head and head[0][0].lstrip(".") in _COLUMN_NUMBERS:
        # It may also be a row of clues, so the number of rows must tell.
        head += rows
        if len(head) % len(head[0][0].lstrip(".")) == 1:
            del head[0]
    elif head and len(head[0][0]) == 10:
        head += itertools.islice(rows, 8)
    labels = "".join(text[0] for text, _ in head).lower()
    orders = *_COLUMN_NUMBERS, "abcdefghi", "abcdefghj"
    if all(len(text) == len(head) + 1 for text, _ in head) and {labels, labels[::-1]} & {*orders}:
        head = [(text[1:], line) for text, line in head]
    return itertools.chain(head, rows)


def _name(cell: int, size: int) -> str:
    """Name a cell as the board's labels do. They count rows upwards, and a file runs downwards."""
    row, col = divmod(cell, size)
    return f"{chr(ord('a') + col)}{size - row}"


def _board(rows: Rows) -> Ints:
    cells = [(symbol, line) for text, line in rows for symbol in text]
    size = math.isqrt(len(cells))
    board = np.full(len(cells), NONE, np.int16)
    seen = set()
    for cell, (symbol, line) in enumerate(cells):
        if symbol in BLANKS:
            continue
        if int(symbol) > size:
            raise line.error(f"a Sudoku of size {size} has no digit {symbol}")
        for kind, unit in zip(UNIT_KINDS, units_of(size)[cell]):
            if (unit, symbol) in seen:
                where = f"the {kind} of {_name(cell, size)}"
                raise line.error(f"the puzzle has no solution: {symbol} is twice in {where}")
            seen.add((unit, symbol))
        board[cell] = int(symbol) - 1
    if NONE not in board:
        raise cells[0][1].error("this grid is already full")
    for cell in np.flatnonzero(board == NONE).tolist():
        if len({digit for unit, digit in seen if unit in units_of(size)[cell]}) == size:
            where = _name(cell, size)
            raise cells[cell][1].error(f"the puzzle has no solution: no digit fits {where}")
    return board.reshape(size, size)[::-1].ravel()
