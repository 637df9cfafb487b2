"""Read Houses files: a row of the grid a line, with a letter for a house and a dot for no house."""

import re
from collections import Counter
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from pencilzero.base.text import Line
from pencilzero.envs.geometry.grid import ORTHOGONAL, Grid
from pencilzero.envs.puzzles._puzzle import NONE, empty_field, fields_of, symbols
from pencilzero.envs.puzzles._routes import first_cut_off

BLANKS = ".0_-"
LONGEST_SIDE = 20

Rows = list[tuple[list[str], Line]]


class Village(NamedTuple):
    grid: Grid
    houses: dict[str, list[int]]
    """The two cells of each letter or number."""


def read_village(lines: Sequence[Line]) -> Village:
    rows = _rows(lines)
    grid = Grid(len(rows), len(rows[0][0]) if rows else 0)
    if max(grid.rows, grid.cols) > LONGEST_SIDE:
        raise lines[0].error(f"a grid has at most {LONGEST_SIDE} rows and {LONGEST_SIDE} columns")
    uses = Counter(label for labels, _ in rows for label in labels)
    houses: dict[str, list[int]] = {}
    last_seen: dict[str, Line] = {}
    for down, (labels, line) in enumerate(rows):
        for label in labels:
            if not re.fullmatch(f"[A-Za-z{BLANKS}]|[1-9][0-9]?", label):
                raise line.error(f"{label!r} is neither a house's letter nor a dot")
        if len(labels) != grid.cols:
            raise line.error(f"this row has {len(labels)} cells, but the first has {grid.cols}")
        for col, label in enumerate(labels):
            # `A` and `a` are two pairs only if there are two of each.
            letter = label if uses[label] == uses[label.swapcase()] == 2 else label.upper()
            if letter not in BLANKS:
                houses.setdefault(letter, []).append(grid.cell(col, grid.rows - 1 - down))
                last_seen[letter] = line
                if len(houses[letter]) > 2:
                    raise line.error(f"this is a third house {letter}")
    if not houses:
        raise lines[0].error("the grid has no houses")
    for letter, cells in houses.items():
        if len(cells) == 1:
            raise last_seen[letter].error(f"the house {letter} has no partner")
    if letter := _walled_in(grid, houses):
        problem = f"other houses cut the pair {letter} off from each other"
        raise last_seen[letter].error(f"the puzzle has no solution: {problem}")
    return Village(grid, houses)


def refuse_padding(lines: Sequence[Line]) -> None:
    """A spreadsheet saves empty cells at the rim of a grid as it saves padding."""
    rows = [fields_of(line) for line in lines]
    if not empty_field(lines) or len(rows[-1]) < 2:
        return
    places = (0, rows[0]), (-1, rows[-1]), *((0, [row[end] for row in rows]) for end in (0, -1))
    for place, fields in places:
        if not any(fields):
            raise lines[place].error(
                "the empty row or column at the rim could be padding; "
                "write dots for empty cells, or give rows= and cols="
            )


def _rows(lines: Sequence[Line]) -> Rows:
    """Each row's cells, without a line that gives the size, or coordinates round the grid."""
    size = re.fullmatch(
        r"(?i)(?:size:? ?)?([1-9]\d?)(?:[ ,;x\xd7]+([1-9]\d?))?", lines[0].text.strip(',;"')
    )
    if size and len(lines) > 2:
        rest = _cells(lines[1:])
        stated, found = [int(size[1]), int(size[2] or size[1])], [len(rest), len(rest[0][0])]
        could_be_a_row = len(_cells(lines)[0][0]) == found[1]
        if not could_be_a_row and sorted(stated) != sorted(found):
            raise lines[0].error(f"this size is not the grid's, {found[0]} rows of {found[1]}")
        if not could_be_a_row or (stated[0] > 2 and sorted(stated) == sorted(found)):
            return _without_coordinates(rest)
    return _without_coordinates(_cells(lines))


def _cells(lines: Sequence[Line]) -> Rows:
    """A cell is one character, unless the houses are numbered past 9 and stand apart."""
    empty = empty_field(lines)
    words = [
        [word for field in fields_of(line) for word in field.split() or empty] for line in lines
    ]
    every = [word for row in words for word in row]
    is_numbered = all(re.fullmatch(r"\d\d?|[._-]{1,2}", word) for word in every)
    if is_numbered and any(len(word) == 2 for word in every) and max(map(len, words)) > 1:
        cells = [[word.lstrip(BLANKS) or "." for word in row] for row in words]
    else:
        cells = [list(symbols(line, empty)) for line in lines]
    return [(row, line) for row, line in zip(cells, lines) if row]


def _without_coordinates(rows: Rows) -> Rows:
    """Labels that count along the first row and down the first column would pair up as houses."""

    def is_counting(labels: Sequence[str]) -> bool:
        labels = [label.upper().replace(".", "0") for label in labels]
        orders = list(ascii_uppercase), *([str(n) for n in range(first, 99)] for first in (0, 1))
        return any(order[: len(labels)] in (labels, labels[::-1]) for order in orders)

    if len(rows) < 4 or len(rows[1][0]) < 4:
        return rows
    width = len(rows[1][0]) - 1
    (top, _), *body = rows
    has_corner = len(top) == width or (len(top) == width + 1 and top[0] in BLANKS)
    if has_corner and is_counting(top[-width:]) and is_counting([row[0] for row, _ in body]):
        inner = [(row[1:], line) for row, line in body]
        uses = Counter(label.upper() for row, _ in inner for label in row if label not in BLANKS)
        if uses and all(count % 2 == 0 for count in uses.values()):
            return inner
    return rows


def _walled_in(grid: Grid, houses: dict[str, list[int]]) -> str:
    cells = np.array(list(houses.values()), np.int16).ravel()
    board = np.bincount(cells, minlength=grid.cells).astype(np.int16)
    pair = first_cut_off(board, grid.neighbours(ORTHOGONAL), cells)
    return "" if pair == NONE else list(houses)[pair]
