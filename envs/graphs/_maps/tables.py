"""Read maps that are tables: CSV with or without headings, and lists of edges or of neighbours.

A table does not say what its columns are. Where its contents do not settle that, it is refused.
"""

import csv
import re
from collections.abc import Iterator, Sequence

from pencilzero.base.text import Line
from pencilzero.envs.graphs._maps import headings
from pencilzero.envs.graphs._maps.names import Row, check_marks, is_number, key, plain_name
from pencilzero.envs.graphs._maps.notation import MATRIX

_MARKS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_PLAIN_MARKS = str.maketrans("\uff0c\u201c\u201d\xab\xbb", ',""""')
_USE_COLONS = "write each line as 'region: its neighbours'"


def split_cells(lines: Sequence[Line]) -> Iterator[Row]:
    """Split lines at the first of tab, semicolon, bar and comma that most have, or at spaces."""
    texts = [line.spaced.translate(_PLAIN_MARKS).strip(" \xa0") for line in lines]
    unquoted = [re.sub(r'"[^"]*"', "x", text) for text in texts]
    mark = max([" ", *_MARKS], key=lambda m: sum(m in t.strip() for t in unquoted if m != " "))
    # A mark that only ends lines separates nothing.
    if mark in "\t;" and not any(mark in text.strip(f" {mark}") for text in unquoted):
        mark, texts = " ", [text.strip(f" {mark}") for text in texts]
    for line, text, bare in zip(lines, texts, unquoted):
        if mark != " " and mark not in bare and re.search(r"\S[\s;|,]+\S", bare):
            raise line.error(f"other lines have {_MARKS[mark]}, so put one after each name here")
        if text.count('"') % 2:
            raise line.error("a quotation mark is not closed on this line")
        text = " ".join(text.split()) if mark == " " else text.removeprefix("|")
        row = [*map(str.strip, next(csv.reader([text], delimiter=mark, skipinitialspace=True)))]
        if any(cell.strip("-") for cell in row):
            yield Row(line, row)


def read_table(table: Sequence[Row], *, is_adjacency: bool = False) -> list[Row]:
    """Read a table's cells. With `is_adjacency`, each row is known to list only regions."""
    _refuse_matrix(table)
    has_headings = bool(table) and headings.has_headings(table, is_table=True)
    has_lists = has_headings and headings.lists_neighbours(table[0].names)
    body = headings.region_columns(table[0], table[1:]) if has_headings else table
    for line, row in body:
        for cell in row:
            check_marks(cell, line)
    headings.refuse_stray_headings(body)
    _refuse_missing_regions(body)
    padded = {line for line, row in body if len(row) > 1}
    body = [Row(line, [cell for cell in row if cell]) for line, row in body if any(row)]
    if is_bare := not is_adjacency and not has_headings:
        body = _without_weights(body)
        refuse_counts(body)
    regions = {key(plain_name(row[0])) for _, row in body}
    known = {key(plain_name(cell)) for _, row in body for cell in row}
    rows = []
    for line, (region, *others) in body:
        names = [n for cell in others for n in _names_in(cell, line, regions, known, has_lists)]
        rows.append(Row(line, [plain_name(region), *names]))
    mentioned = {key(name) for _, names in rows for name in names[1:]}
    for line, (region, *others) in rows:
        is_doubtful = (is_bare and line not in padded) or key(region) in ("total", "totals", "sum")
        if is_doubtful and not others and key(region) not in mentioned:
            raise line.error(
                f"{region!r} stands alone; remove it, or if it is an island {_USE_COLONS}"
            )
    word = next((name for _, names in rows for name in names if not is_number(name)), None)
    for line, names in rows if word is not None and not is_adjacency else ():
        for number in filter(is_number, names):
            raise line.error(
                f"{number} and {word!r} may not both be regions; remove row numbers, counts and "
                f"keywords, or {_USE_COLONS}"
            )
    return rows


def read_gal(table: Sequence[Row]) -> list[Row] | None:
    """Read GeoDa's GAL format, or return None if its counts do not fit the table.

    The number of regions comes first. Each region then has a line with its name and its number of
    neighbours, and a line that lists them.
    """
    if not table or len(top := table[0].names) not in (1, 4):
        return None
    rows, rest = [], iter(table[1:])
    for line, (region, *count) in rest:
        listed = [] if count == ["0"] else next(rest, Row(line, [])).names
        if count != [str(len(listed))]:
            return None
        rows.append(Row(line, [plain_name(name) for name in (region, *listed)]))
    named = {name for row in rows for name in row.names}
    return rows if top[len(top) > 1] == str(len(rows)) == str(len(named)) else None


def refuse_counts(rows: Sequence[Row]) -> None:
    """Refuse a first row that may be the numbers of nodes and of edges, and not an edge."""
    if len(rows) < 3 or len(rows[0].names) != 2 or not all(map(str.isdecimal, rows[0].names)):
        return
    (nodes, edges), rest = map(float, rows[0].names), [row for _, row in rows[1:]]
    is_edges = edges == len(rest) and nodes >= len({name for row in rest for name in row[:2]})
    is_neighbours = nodes == len(rest) and 2 * edges == sum(map(len, rest))
    if is_edges or (is_neighbours and any(len(row) != 2 for row in rest)):
        raise rows[0].line.error(
            "this could be an edge, or the numbers of nodes and edges; "
            "remove it, or if it is an edge move it down"
        )


def _refuse_matrix(rows: Sequence[Row]) -> None:
    for line, row in rows:
        if max(row.count("0"), row.count("1"), row.count("0.0")) > 1 + (len(row) == 3):
            raise line.error(MATRIX)
    if len(rows) > 2:
        (line, top), *body = rows
        side = [row[0] for _, row in body]
        marks = {cell for _, row in body for cell in row[1:] if cell} - {top[0], *side}
        is_square = all(len(row) == len(side) + 1 for _, row in body)
        if top[-len(side) :] == side and (not top[0] or (is_square and marks)):
            raise line.error(MATRIX)


def _refuse_missing_regions(rows: Sequence[Row]) -> None:
    """Refuse an empty first cell, as merged cells leave. A row that is only indented is wider."""
    filled = [row for row in rows if any(row.names)]
    starts = [next(n for n, cell in enumerate(row.names) if cell) for row in filled]
    first = min(starts, default=0)
    width = max((len(row.names) for row, n in zip(filled, starts) if n == first), default=0)
    for row, start in zip(filled, starts):
        if start > first and len(row.names) <= width:
            raise row.line.error("the region's cell is empty; repeat its name on each of its rows")


def _without_weights(rows: list[Row]) -> list[Row]:
    """Drop the numbers after pairs of names. After pairs of numbers, they may be neighbours."""
    extras = [(line, cell) for line, row in rows for cell in row[2:]]
    if not extras or not all(is_number(cell) for _, cell in extras):
        return rows
    is_named = not any(is_number(cell) for _, row in rows for cell in row[:2])
    if is_named or not all(cell.isdecimal() for _, cell in extras):
        for line, cell in extras:
            if not re.search("[1-9]", cell):
                raise line.error("a weight of 0 may mean no border; remove the line or the weight")
        return [Row(line, row[:2]) for line, row in rows]
    regions = {row[0] for _, row in rows}
    pairs = {(row[0], cell) for _, row in rows for cell in row[1:]}
    is_like_edges = len(regions) < len(rows) or len({len(row) for _, row in rows}) == 1
    if all(map(is_number, regions)) and is_like_edges and any(p[::-1] not in pairs for p in pairs):
        line, cell = extras[0]
        raise line.error(
            f"{cell} could be a neighbour or a weight; begin with the headings "
            f"'from to weight', or {_USE_COLONS}"
        )
    return rows


def _names_in(
    cell: str, line: Line, regions: set[str], known: set[str], has_lists: bool
) -> list[str]:
    """Read a cell that holds one name, such as "Ash, Upper", or a list, such as "Ash, Birch"."""
    name = plain_name(cell)
    parts = [plain for part in re.split("[,;|]", cell) if (plain := plain_name(part))]
    if key(name) in regions or not parts:
        return [name] if name else []
    words = parts if len(parts) > 1 else name.split()
    is_list = len(parts) > 1 and (has_lists or cell.startswith("["))
    if is_list or all(key(word) in known for word in words):
        return words
    doubts = known if len(parts) > 1 else regions if has_lists else set()
    if any(key(word) in doubts for word in words):
        raise line.error(f"{cell!r} could be one name or several; {_USE_COLONS}")
    return [name]
