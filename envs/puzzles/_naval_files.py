"""Read Naval Battle files: counts for the rows and the columns, perhaps a fleet and given cells."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pencilzero.base.text import Line
from pencilzero.envs.core.layout import Ints
from pencilzero.envs.puzzles._fleets import GIVEN, GIVEN_MIDDLE, OPEN, WATER
from pencilzero.envs.puzzles._puzzle import empty_field, symbols

_HEADINGS = {"rows": "rows", "columns": "columns", "cols": "columns", "fleet": "fleet"}
_PAIR = re.compile(r"""(\d{1,3})["']? ?[:x*\xd7] ?(\d{1,3})""", re.IGNORECASE)
_UNKNOWN, _WATER = ".0_-?", "~w"
_ROUND = "osc"
# Steps are down and to the right.
_ENDS = {"<l": (0, 1), ">r": (0, -1), "^t": (1, 0), "vb": (-1, 0)}
_MIDDLE, _ANY_PART = "m", "*"
_SYMBOLS = "".join([_UNKNOWN, _WATER, _ROUND, *_ENDS, _MIDDLE, _ANY_PART])
_KEY = ". unknown, ~ water, o a ship of one, < > ^ v ends, M a middle, * any part"


class Entry(NamedTuple):
    numbers: tuple[int, ...]
    line: Line


def read_entries(lines: Sequence[Line]) -> tuple[dict[str, Entry], list[Line]]:
    """The file's `rows` and `columns`, which are equally long, and its `fleet` if it has one.

    With them come the lines of its grid of given cells, which follow `given:`.
    """
    entries: dict[str, Entry] = {}
    grid: list[Line] = []
    is_in_grid = False
    for line in lines:
        words = re.findall(r"""[^\s,;:="'\[\]{}]+""", line.text)
        heading = _HEADINGS.get(words[0].lower()) if words else None
        if [word.lower() for word in words] == ["given"]:
            is_in_grid = True
        elif heading is None and is_in_grid:
            grid.append(line)
        elif words:
            if heading is None:
                raise line.error(f"expected rows:, columns:, fleet: or given:, not {words[0]!r}")
            if heading in entries:
                raise line.error(f"{heading}: is already on line {entries[heading].line.number}")
            if heading == "fleet":
                words = re.findall(r"""[^\s,;:="'\[\]{}]+""", _PAIR.sub(r"\1 \2", line.text))
            for word in words[1:]:
                if not re.fullmatch(r"[0-9]{1,3}(\.0)?", word):
                    raise line.error(f"{word!r} is not a count")
            entries[heading] = Entry(tuple(int(float(word)) for word in words[1:]), line)
            is_in_grid = False
    for heading in "rows", "columns":
        if heading not in entries:
            raise lines[-1].error(f"the file ends with no line that begins with {heading}:")
    rows, columns = entries["rows"], entries["columns"]
    if len(rows.numbers) != len(columns.numbers):
        found = f"{len(rows.numbers)} rows and {len(columns.numbers)} columns"
        raise columns.line.error(f"the grid must be square, but it has {found}")
    return entries, grid


def fleet_of(ships: Entry, chosen: tuple[int, ...] | None) -> tuple[int, ...]:
    """The ships' lengths, longest first, from a list of them or from pairs such as `4:1`.

    Pairs may give the length first or the number first, so both orders must mean the same. A
    `chosen` fleet that has just these numbers settles that they are lengths.
    """
    listed = tuple(sorted(ships.numbers, reverse=True))
    text = ships.line.text
    pairs = [(int(a), int(b)) for a, b in _PAIR.findall(text)]
    if not pairs or listed == chosen or re.search(r"\d:\d+:\d", text):
        return listed
    fleets = {
        tuple(sorted((length for length, count in order for _ in range(count)), reverse=True))
        for order in (pairs, [pair[::-1] for pair in pairs])
        if len(dict(order)) == len(pairs)
    }
    if len(fleets) != 1 or 2 * len(pairs) != len(listed):
        raise ships.line.error(
            "cannot tell the lengths from the numbers of ships; list every ship: 'fleet: 3 2 2 1'"
        )
    return fleets.pop()


def given_board(grid: Sequence[Line], entries: dict[str, Entry]) -> Ints:
    """The given cells with all that follows from their shapes, from the bottom row up."""
    size = len(entries["rows"].numbers)
    rows = _grid_rows(grid, size)
    # A rim of water spares every check for the edge of the grid.
    board = np.pad(np.full((size, size), OPEN, np.int16), 1, constant_values=WATER)

    def mark(row: int, col: int, kind: int, line: Line) -> None:
        if board[row, col] != OPEN and (board[row, col] == WATER) != (kind == WATER):
            raise line.error("the puzzle has no solution: these cells clash with others or the rim")
        board[row, col] = max(board[row, col], kind)

    for row, (text, line) in enumerate(zip(rows, grid), 1):
        for col, symbol in enumerate(text, 1):
            if symbol in _WATER:
                mark(row, col, WATER, line)
            elif symbol not in _UNKNOWN:
                mark(row, col, GIVEN_MIDDLE if symbol == _MIDDLE else GIVEN, line)
                onward = next((step for ends, step in _ENDS.items() if symbol in ends), None)
                for down, right in np.ndindex(3, 3):
                    step = down - 1, right - 1
                    if step == onward:
                        mark(row + step[0], col + step[1], GIVEN, line)
                    elif all(step) or (any(step) and (onward or symbol in _ROUND)):
                        mark(row + step[0], col + step[1], WATER, line)
    board = board[1:-1, 1:-1]
    for axis, heading in (1, "rows"), (0, "columns"):
        over = np.flatnonzero((board >= GIVEN).sum(axis) > entries[heading].numbers)
        if len(over):
            problem = f"the given cells exceed the count of {heading[:-1]} {over[0] + 1}"
            raise entries[heading].line.error(f"the puzzle has no solution: {problem}")
    return board[::-1].ravel()


def _grid_rows(grid: Sequence[Line], size: int) -> list[str]:
    empty = empty_field(grid)
    rows = [symbols(line, empty).lower() for line in grid]
    # A spreadsheet pads each row to the width of the counts and their heading.
    rows = [row[:size] if empty and not row[size:].strip(empty) else row for row in rows]
    for row, line in zip(rows, grid):
        if stray := next((symbol for symbol in row if symbol not in _SYMBOLS), None):
            raise line.error(f"{stray!r} is not a given cell; write {_KEY}")
        if len(row) != size:
            raise line.error(f"this row has {len(row)} cells, not {size}; write {_KEY}")
    if len(rows) != size:
        raise grid[-1].error(f"the grid of given cells has {len(rows)} rows, not {size}")
    if len(unknowns := sorted(set("".join(rows)) & set(_UNKNOWN))) > 1:
        first, second = unknowns[:2]
        raise grid[0].error(f"either {first!r} or {second!r} could be water; write {_KEY}")
    return rows


def check_counts(counts: Entry, fleet: Sequence[int]) -> None:
    """Refuse the counts of the rows or of the columns, if they contradict the fleet or the grid."""
    if max(counts.numbers) > len(counts.numbers):
        problem = f"{max(counts.numbers)} ship cells cannot fit in a line of {len(counts.numbers)}"
    elif sum(counts.numbers) != sum(fleet):
        problem = f"the counts add up to {sum(counts.numbers)}, the fleet to {sum(fleet)}"
    else:
        return
    raise counts.line.error(f"the puzzle has no solution: {problem}")
