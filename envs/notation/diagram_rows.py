"""Find the rows of a board in text: as typed, as we print it, or as a spreadsheet saves it."""

import re
from collections.abc import Collection, Sequence
from string import ascii_lowercase

_ALPHABETS = ascii_lowercase, ascii_lowercase.replace("i", "")
_LABELLED = re.compile(r"\s*(?:(\d+)[:)]?)?(.*?)(\d*)\s*")
_WALLS, _RULES, _CROSSINGS = "│┃", "─━", "┌┬┐├┼┤└┴┘"
_LOOKALIKES = {"●": "X", "○": "O", "█": "#", "…": "...", **dict.fromkeys("·•+_*", ".")}
_PRINTED_CELL = 4


def rows_in(lines: list[str], symbols: Collection[str], lengths: Sequence[int]) -> list[str]:
    """The symbols of each row from the top, without coordinates. `lengths` are those expected."""
    lines = [line for line in _without_ruling(lines) if not _is_heading(line, symbols)]
    if len(lines) == 1 and len(lengths) > 1:
        lines = _apart(lines[0], lengths)
    has_blanks = any("." in line for line in lines)
    parts = [_LABELLED.fullmatch(_cells(line, has_blanks)) for line in lines]
    numbers = [int(found[1] or found[3] or 0) for found in parts if found]
    rows = [found[2] for found in parts if found]
    if len(rows) > 1 and numbers == list(range(1, len(rows) + 1)):  # Books of Hex count downwards.
        rows.reverse()
    return [_symbols(row, length) for row, length in zip(rows, [*lengths, *[0] * len(rows)])]


def _without_ruling(lines: list[str]) -> list[str]:
    """Our terminal draws stones on the crossings of its lines, or in the cells between them."""
    if numbered := [line for line in lines if re.match(rf"\s*\d.*[{_RULES}]", line)]:
        blanks = str.maketrans(_CROSSINGS, "." * len(_CROSSINGS), _RULES)
        return [line.translate(blanks) for line in numbered]
    rows = []
    for line in lines:
        wall = re.search(f"[{_WALLS}]", line)
        if wall and not re.search(f"[{_RULES}]", line):
            cells = line.rstrip()[wall.end() + 1 :: _PRINTED_CELL].replace(" ", ".")
            rows.append(line[: wall.start()] + cells)
        elif not re.search(f"[{_RULES}]", line) and not re.fullmatch(r"[\s+|=-]*--[\s+|=-]*", line):
            rows.append(line)
    return rows


def _is_heading(line: str, symbols: Collection[str]) -> bool:
    """A line of column letters or numbers, or with nothing on it."""
    letters = re.sub(r"""[\s,;|"]""", "", line)
    if not letters:
        return not re.search("[\t,;|]", line)
    is_in_order = any(letters.lower() in alphabet for alphabet in _ALPHABETS)
    is_numbers = letters.isdecimal() and len(re.findall(r"\d+", line)) + (len(letters) > 2) > 1
    return is_numbers or (is_in_order and not set(letters.upper()) <= set(symbols))


def _apart(line: str, lengths: Sequence[int]) -> list[str]:
    """A board on one line, whose rows are parted by slashes, commas or spaces, or not at all."""
    if "/" in line:
        return line.strip().split("/")
    cells = re.sub(r"""[\s,;"'\[\]]""", "", line)
    if len(cells) != sum(lengths):
        return [line]
    starts = [sum(lengths[:row]) for row in range(len(lengths))]
    return [cells[start : start + length] for start, length in zip(starts, lengths)]


def _cells(line: str, has_blanks: bool) -> str:
    """A table's empty field is an empty cell, unless those are written out."""
    line = re.sub(r"""["'\[\]\u2018\u2019\u201c\u201d]""", "", line)
    if "|" in line:
        line = re.sub(r"^\s*(\d*)\s*\||\|\s*(\d*)\s*$", r"\1\2 ", line)
    fields = re.split("[\t,;|]", line)
    return " ".join(field.strip() or ("" if has_blanks else ".") for field in fields)


def _symbols(row: str, length: int) -> str:
    words = row.translate(str.maketrans(_LOOKALIKES)).split()
    if words and words[0].islower() and len("".join(words[1:])) == length:
        del words[0]  # On a hexagon, a column's letter may stand before a row.
    return "".join(words).upper()
