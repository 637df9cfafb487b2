"""Read maps that are tables: CSV with or without headings, and lists of edges or of neighbours.

A table does not say what its columns are. Where its contents do not settle that, it is refused.
"""

import csv
import re
from collections.abc import Sequence

from pencilzero.base.text import Line
from pencilzero.envs.graphs._maps.file import Entry
from pencilzero.envs.graphs._maps.headings import Row, is_number, without_headings
from pencilzero.envs.graphs._maps.rows import key, plain_name

_MATRIX = "this looks like a matrix; list the neighbours by name"
_USE_COLONS = "write each line as 'region: its neighbours'"


def split_rows(lines: Sequence[Line]) -> list[Row]:
    """The first of tab, semicolon, bar, comma and space that most lines have parts the cells."""
    texts = [line.spaced.replace("\uff0c", ",").strip(" \xa0") for line in lines]
    texts = [re.sub("[\u201c\u201d\xab\xbb]", '"', text) for text in texts]
    unquoted = [re.sub(r'"[^"]*"', "x", text) for text in texts]
    counts = {mark: sum(mark in text.strip() for text in unquoted) for mark in "\t;|,"}
    mark = max(counts, key=counts.__getitem__) if any(counts.values()) else " "
    # A mark that only ends lines parts nothing.
    if mark in "\t;" and not any(mark in text.strip(f" {mark}") for text in unquoted):
        mark, texts = " ", [text.strip(f" {mark}") for text in texts]
    rows = []
    for line, text, bare in zip(lines, texts, unquoted):
        if mark != " " and mark not in bare and re.search(r"\S[\s;|,]+\S", bare):
            between = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}[mark]
            raise line.error(f"other lines have {between}, so put one after each name here too")
        if text.count('"') % 2:
            raise line.error("a quotation mark is not closed on this line")
        text = " ".join(text.split()) if mark == " " else text.removeprefix("|")
        row = [
            cell.strip() for cell in next(csv.reader([text], delimiter=mark, skipinitialspace=True))
        ]
        if any(cell.strip("-") for cell in row):
            rows.append((line, row))
    return rows


def read_table(rows: Sequence[Row], *, is_adjacency: bool = False) -> list[Entry]:
    """With `is_adjacency`, the file's name says that each row is a region and its neighbours."""
    _refuse_matrix(rows)
    body, has_lists = without_headings(rows)
    has_headings = len(body) < len(rows)
    is_padded = {line.number: len(row) > 1 for line, row in body}
    body = [(line, [cell for cell in row if cell]) for line, row in body]
    body = [(line, row) for line, row in body if row]
    if not is_adjacency and not has_headings:
        body = _without_weights(body)
        refuse_counts(body)
    regions = {key(plain_name(row[0])) for _, row in body}
    known = regions | {key(plain_name(cell)) for _, row in body for cell in row}
    neighbours = [
        [name for cell in row[1:] for name in _names_in(cell, line, regions, known, has_lists)]
        for line, row in body
    ]
    mentioned = {key(name) for names in neighbours for name in names}
    entries = [
        Entry(line, plain_name(row[0]), names) for (line, row), names in zip(body, neighbours)
    ]
    for line, region, names in entries:
        is_certain = is_adjacency or has_headings or is_padded[line.number]
        if not names and not is_certain and key(region) not in mentioned:
            raise line.error(f"{region!r} stands alone; if it is an island, {_USE_COLONS}")
    if not is_adjacency:
        _refuse_numbers_among_names(entries)
    return entries


def refuse_counts(rows: Sequence[Row]) -> None:
    """Many lists of edges begin with the numbers of nodes and of edges, which look like an edge."""
    if len(rows) < 3 or len(rows[0][1]) != 2 or not all(map(str.isdecimal, rows[0][1])):
        return
    (line, first), rest = rows[0], [row for _, row in rows[1:]]
    nodes, edges = map(float, first)
    is_edges = edges == len(rest) and nodes >= len({name for row in rest for name in row[:2]})
    is_neighbours = nodes == len(rest) and 2 * edges == sum(map(len, rest))
    if is_edges or (is_neighbours and any(len(row) != 2 for row in rest)):
        raise line.error(
            "this could be an edge, or the numbers of nodes and edges; "
            "remove it, or if it is an edge move it down"
        )


def _refuse_matrix(rows: Sequence[Row]) -> None:
    for line, row in rows:
        if max(row.count("0"), row.count("1"), row.count("0.0")) > 1 + (len(row) == 3):
            raise line.error(_MATRIX)
    if len(rows) > 2:
        (line, top), *body = rows
        side = [row[0] for _, row in body]
        marks = {cell for _, row in body for cell in row[1:] if cell}
        is_square = all(len(row) == len(side) + 1 for _, row in body)
        has_marks = is_square and not marks <= {top[0], *side}
        if top[-len(side) :] == side and (not top[0] or has_marks):
            raise line.error(_MATRIX)


def _without_weights(rows: list[Row]) -> list[Row]:
    """Numbers after a pair of names are weights. After a pair of numbers they may be neighbours."""
    extras = [(line, cell) for line, row in rows for cell in row[2:]]
    if not extras or not all(is_number(cell) for _, cell in extras):
        return rows
    is_named = not any(is_number(cell) for _, row in rows for cell in row[:2])
    if is_named or not all(cell.isdecimal() for _, cell in extras):
        for line, cell in extras:
            if not re.search("[1-9]", cell):
                raise line.error("a weight of 0 may mean no border; remove the line or the weight")
        return [(line, row[:2]) for line, row in rows]
    if not all(is_number(row[0]) for _, row in rows):
        return rows
    pairs = {(row[0], cell) for _, row in rows for cell in row[1:]}
    is_mutual = all((b, a) in pairs for a, b in pairs)
    has_repeats = len({row[0] for _, row in rows}) < len(rows)
    if not is_mutual and (has_repeats or len({len(row) for _, row in rows}) == 1):
        line, cell = extras[0]
        raise line.error(
            f"{cell} could be a neighbour or a weight; begin with the headings "
            f"'from to weight', or {_USE_COLONS}"
        )
    return rows


def _names_in(
    cell: str, line: Line, regions: set[str], known: set[str], has_lists: bool
) -> list[str]:
    """A cell holds one name, such as "Ash, Upper", or a list, such as "Ash, Birch"."""
    name = plain_name(cell)
    parts = [plain for part in re.split("[,;|]", cell) if (plain := plain_name(part))]
    if len(parts) == 1 and all(key(word) in known for word in name.split()):
        parts = name.split()
    elif (
        len(parts) == 1
        and has_lists
        and key(name) not in regions
        and any(key(word) in regions for word in name.split())
    ):
        raise line.error(f"{cell!r} could be one name or several; give it a row, or add commas")
    if len(parts) < 2 or key(name) in regions:
        return [name] if name else []
    if all(key(part) in known for part in parts) or has_lists or cell.startswith("["):
        return parts
    if any(key(part) in known for part in parts):
        raise line.error(f"{cell!r} could be one name or several; {_USE_COLONS}")
    return [name]


def _refuse_numbers_among_names(entries: Sequence[Entry]) -> None:
    names = [(entry.line, name) for entry in entries for name in (entry.region, *entry.neighbours)]
    numbers = [(line, name) for line, name in names if is_number(name)]
    if 0 < len(numbers) < len(names):
        line, number = numbers[0]
        word = next(name for _, name in names if not is_number(name))
        raise line.error(
            f"{number} and {word!r} may not both be regions; remove row numbers, counts and "
            f"keywords, or {_USE_COLONS}"
        )
