"""Read maps that are tables: CSV with or without headings, and lists of edges or of neighbours.

A table does not say what its columns are. Where its contents do not settle that, it is refused.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from pencilzero.base.text import Line
from pencilzero.envs.graphs._maps.names import Row, check_marks, is_number, key, plain_name, stem
from pencilzero.envs.graphs._maps.notation import MATRIX

_USE_COLONS = "write each line as 'region: its neighbours'"
_MARKS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_PLAIN_MARKS = str.maketrans("\uff0c\u201c\u201d\xab\xbb\xa0", ',"""" ')
# The words of headings, by what their columns hold.
_LISTS = r"neighbou?rs|borders|adjacencies|targets|regions|districts|states|countries"
_REGIONS = (
    r"(region|name|neighbou?r(ing)?|border(ing)?|from|to|source|target|node|vertex|src|dst|district"
    r"|state|province|area|territory|country|county|counties|id|code|start|end|origin"
    rf"|destination|adj|adjacent|first|second)s?|{_LISTS}"
)
_ROW_NUMBERS = r"(id|index|row|no|nr|n|number|unnamed|edge( id)?)?"
_DETAILS = r"(\w+ )?(weight|length|distance|cost|km|miles|type|label|note|remark|comment)s?( \w+)?"
_CODES = r"(\w+ )*(code|id|geoid|fips|iso)"


def split_cells(lines: Sequence[Line]) -> list[Row]:
    """Split lines at the mark that most of them have, or else at spaces, and drop the margin."""
    texts = [line.spaced.translate(_PLAIN_MARKS).strip(" ") for line in lines]
    unquoted = [re.sub(r'"[^"]*"', "x", text).strip(" \t;") for text in texts]
    mark = max([" ", *_MARKS], key=lambda m: sum(m in text for text in unquoted if m != " "))
    rows = []
    for line, text in zip(lines, texts):
        bare = re.sub(r'"[^"]*"', "x", text)
        if mark != " " and mark not in bare and re.search(r"\S[\s;|,]+\S", bare):
            raise line.error(f"other lines have {_MARKS[mark]}, so put one after each name here")
        if '"' in bare:
            raise line.error("a quotation mark is not closed on this line; close it")
        text = " ".join(text.split()).strip(" ;") if mark == " " else text
        cells = next(csv.reader([text], delimiter=mark, skipinitialspace=True))
        rows.append(Row(line, [cell.strip() for cell in cells]))
    margin = min((n for row in rows for n, cell in enumerate(row.names) if cell), default=0)
    return [Row(line, cells[margin:]) for line, cells in rows if any(cells)]


def read_table(table: Sequence[Row], *, is_adjacency: bool = False) -> list[Row]:
    """Read a table's cells. With `is_adjacency`, each row is known to list only regions."""
    has_lists = is_bare = False
    if has_headings(table):
        has_lists = bool(re.search(rf"\b({_LISTS})\b", _words(" ".join(table[0].names))))
        table = _region_columns(table[0], table[1:])
    elif is_bare := not is_adjacency:
        table = _without_weights(table)
        refuse_counts(table)
    for line, cells in table:
        check_marks(" ".join(cells), line)
    regions = {key(plain_name(cells[0])) for _, cells in table}
    known = Counter(key(plain_name(cell)) for _, cells in table for cell in cells)
    rows: list[Row] = []
    for line, (region, *others) in table:
        if not region:
            problem = "the region's cell is empty; repeat its name on each of its rows"
            raise line.error(MATRIX if is_bare and not rows else problem)
        if is_bare and not others and known[key(plain_name(region))] == 1:
            raise line.error(f"{region!r} stands alone; remove it, or {_USE_COLONS}")
        names = [n for cell in others for n in _names_in(cell, line, regions, known, has_lists)]
        rows.append(Row(line, [plain_name(region), *names]))
    word = next((name for _, names in rows for name in names if not is_number(name)), None)
    for line, names in rows if word and not is_adjacency else ():
        for number in filter(is_number, names):
            raise line.error(
                f"{number} and {word!r} may not both be regions; remove row numbers, counts and "
                f"keywords, or {_USE_COLONS}"
            )
    return rows


def is_heading(cell: str) -> bool:
    """Say whether a cell is made of words that head regions, as `AdjacentDistrict` is."""
    words = re.findall(r"\w\w+", _words(cell)) or [_words(cell)]
    return all(re.fullmatch(f"(?:{_REGIONS}){{1,2}}|[uvij]", word) for word in words)


def has_headings(rows: Sequence[Row]) -> bool:
    """Say whether the first row holds headings. No region has a name like that of a heading."""
    top = [cell for row in rows[:1] for cell in row.names if cell]
    below = {cell for row in rows[1:] for cell in row.names if cell}
    # A code such as `TO` or `ID` is not the heading `to` or `id`.
    stems = {stem(cell) for cell in below if cell in top or not re.fullmatch("[A-Z]{2}", cell)}
    if len(top) < 2 or any(is_number(cell) or stem(cell) in stems for cell in top):
        return False
    if not below:
        return all(is_heading(cell) and cell[1:].isalpha() for cell in top)
    if all(len(cell) == 1 and cell.isalpha() for cell in [*top, *below]):
        return False
    return (
        sum(map(is_heading, top)) >= 2
        or (len(top) == 2 and is_heading(_words(top[1]).replace(_words(top[0]), "")))
        or (not rows[0].names[0] and _are_numbered(rows[1:]))
        or (all(map(is_number, below)) and all(len(row.names) == len(top) for row in rows))
    )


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


def _region_columns(top: Row, body: Sequence[Row]) -> list[Row]:
    """Return the rows below the headings without row numbers and details, such as weights."""
    # R leaves out the heading of its row numbers.
    is_shifted = _are_numbered(body) and {len(row.names) for row in body} == {len(top.names) + 1}
    headings = [""] * is_shifted + top.names
    kinds = list(map(_words, headings))
    spare = {n for n, kind in enumerate(kinds) if kinds[2:] and re.fullmatch(_DETAILS, kind)}
    _refuse_zeros(body, spare)
    named = [n for n, heading in enumerate(headings) if n not in spare and (heading or n == 0)]
    # An `id` beside `from` and `to` counts rows. Beside `neighbour 1` and `2`, it is the region.
    is_series = len({stem(headings[n]) for n in named[1:]}) < 2
    is_pair = named[2:] and not (is_series and re.search("neighbo|adj|border", kinds[named[1]]))
    if is_pair and re.fullmatch(_ROW_NUMBERS, kinds[0]) and _are_numbered(body):
        spare.add(named.pop(0))
    if extra := [n for n in named[2:] if stem(headings[n]) != stem(headings[named[1]])]:
        codes = [n for n in named if re.fullmatch(_CODES, kinds[n])]
        unused = [repr(headings[n]) for n in (codes if len(named) - len(codes) == 2 else extra)]
        raise top.line.error(
            f"there is no use for a column {' or '.join(unused)}; keep the two that name regions"
        )
    for n in named:
        check_marks(headings[n], top.line)
    rows = [Row(line, [c for n, c in enumerate(cells) if n not in spare]) for line, cells in body]
    return [row for row in rows if any(row.names)]


def _without_weights(rows: Sequence[Row]) -> Sequence[Row]:
    """Drop the numbers after pairs of names. After pairs of numbers, they may be neighbours."""
    extras = [(line, cell) for line, cells in rows for cell in cells[2:] if cell]
    if not extras or not all(is_number(cell) for _, cell in extras):
        return rows
    is_named = not any(is_number(cell) for _, cells in rows for cell in cells[:2])
    if is_named or not all(cell.isdecimal() for _, cell in extras):
        _refuse_zeros(rows, {2})
        return [Row(line, cells[:2]) for line, cells in rows]
    pairs = {(cells[0], cell) for _, cells in rows for cell in cells[1:] if cell}
    regions = {cells[0] for _, cells in rows}
    is_like_edges = len(regions) < len(rows) or len({sum(map(bool, c)) for _, c in rows}) == 1
    if all(map(is_number, regions)) and is_like_edges and any(p[::-1] not in pairs for p in pairs):
        line, cell = extras[0]
        raise line.error(
            f"{cell} could be a neighbour or a weight; begin with the headings "
            f"'from to weight', or {_USE_COLONS}"
        )
    return rows


def _refuse_zeros(rows: Sequence[Row], columns: set[int]) -> None:
    for line, cells in rows:
        if any(re.fullmatch(r"0[.,0]*(e\+0+)?", cells[n]) for n in columns if n < len(cells)):
            raise line.error("a weight of 0 may mean no border; remove the line or the weight")


def _names_in(
    cell: str, line: Line, regions: set[str], known: Counter[str], plural: bool
) -> list[str]:
    """Read a cell that holds one name, such as "Ash, Upper", or a list, such as "Ash, Birch"."""
    name = plain_name(cell)
    parts = [plain for part in re.split("[,;|]", cell) if (plain := plain_name(part))]
    if key(name) in regions or not parts:
        return [name] if name else []
    words = parts if len(parts) > 1 else name.split()
    is_list = len(parts) > 1 and (plural or cell.startswith("["))
    if is_list or all(key(word) in known for word in words):
        return words
    doubts = known if len(parts) > 1 else regions if plural else set()
    if any(key(word) in doubts for word in words):
        raise line.error(f"{cell!r} could be one name or several; {_USE_COLONS}")
    return [name]


def _are_numbered(rows: Sequence[Row]) -> bool:
    firsts = {plain_name(cells[0]) for _, cells in rows}
    return 0 < len(firsts) == len(rows) and all(map(str.isdecimal, firsts))


def _words(cell: str) -> str:
    """Return a heading as words in lower case: `neighbour id` for `NeighbourID_2`."""
    return " ".join(re.findall(r"[^\W\d_]+", key(re.sub("(?<=[a-z])(?=[A-Z])", " ", cell))))
