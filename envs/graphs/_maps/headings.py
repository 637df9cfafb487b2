"""Tell headings and titles from rows of regions, and find the columns that hold the regions."""

import re
from collections.abc import Sequence

from pencilzero.envs.graphs._maps.names import Row, check_marks, is_number, key, plain_name

_LISTS = r"neighbou?rs|borders|adjacencies|targets|regions|districts|states|countries"
_REGIONS = (
    r"(region|name|neighbou?r(ing)?|border(ing)?|from|to|source|target|node|vertex|src|dst|district"
    r"|state|province|area|territory|country|county|countries|counties|id|code|start|end|origin"
    rf"|destination|adj|adjacent|first|second)s?|{_LISTS}"
)
_INDEX = r"(id|index|row|no|nr|n|number|unnamed|edge(-id)?)?"
_DETAIL = r"(\w+-)?(weight|length|distance|cost|km|miles|type|label|note|remark|comment)s?(-\w+)?"
_CODES = r"(\w+-)*(code|id|geoid|fips|iso)"
_TITLES = "title", "map", "graph", "name", "author", "date", "source", "edges", "links"


def has_headings(rows: Sequence[Row], *, is_table: bool) -> bool:
    """Say whether the first row holds headings. No region has a name like that of a heading."""
    top = [cell for cell in rows[0].names if cell]
    below = {cell for row in rows[1:] for cell in row.names if cell}
    if not is_table:
        below |= {word for cell in below for word in cell.split()}
    if len(top) < 2 or any(map(is_number, top)) or {*map(_stem, top)} & {*map(_stem, below)}:
        return False
    if not below:
        return is_table and all(_is_heading(cell) and cell[1:].isalpha() for cell in top)
    if all(len(cell) == 1 for cell in [*top, *below]) and not all(map(is_number, below)):
        return False
    if not is_table:
        return all(map(_is_heading, top))
    first, second = (set(_words(cell)) for cell in top[:2])
    is_pair = len(top) == 2 and any(map(_is_heading, first | second))
    return (
        sum(map(_is_heading, top)) >= 2
        or (is_pair and (first <= second or _is_heading(top[1])))
        or (not rows[0].names[0] and _is_index(rows[1:], 0))
        or (all(map(is_number, below)) and all(len(row.names) == len(top) for row in rows))
    )


def refuse_stray_headings(rows: Sequence[Row]) -> None:
    """Refuse headings below a title or above a section, which would be an island of the map."""
    stray = [row for row in rows if _is_worded([name for name in row.names if name])]
    numbers = {row.line.number for row in stray}
    others = {_stem(name) for line, names in rows if line.number not in numbers for name in names}
    for line, names in stray:
        if others and others.isdisjoint(_stem(name) for name in names if name):
            raise line.error("this looks like a heading; put # before it or the lines above it")


def refuse_title(rows: Sequence[Row]) -> None:
    """Refuse a first line that may be a title, or headings in words that we do not know."""
    top, first = rows[0].line, rows[0].names[0]
    above = {_shape(name) for line, names in rows if line.number == top.number for name in names}
    below = {_shape(name) for line, names in rows if line.number != top.number for name in names}
    is_title = key(first).partition("-")[0] in _TITLES or not re.search(":|--|->", top.text)
    if is_title and below and above.isdisjoint(below):
        raise top.error(
            "this could be a title or headings, since no other line has its names; "
            "put # before it, or if it has regions move it down"
        )


def lists_neighbours(headings: Sequence[str]) -> bool:
    """Say whether a heading is in the plural, so that one cell may list several regions."""
    return any(re.fullmatch(_LISTS, word) for word in _words(" ".join(headings)))


def region_columns(top: Row, body: Sequence[Row]) -> list[Row]:
    """Return the rows below the headings without row numbers and details, such as weights."""
    headings = top.names
    # R leaves out the heading of its row numbers.
    if _is_index(body, 0) and all(len(row.names) == len(headings) + 1 for row in body):
        headings = ["", *headings]
    kinds = ["-".join(_words(heading)) for heading in headings]
    kept = [n for n, kind in enumerate(kinds) if len(kinds) <= 2 or not re.fullmatch(_DETAIL, kind)]
    spare = set(range(len(headings))) - set(kept)
    for line, names in body:
        for n, value in enumerate(names):
            if n in spare and is_number(value) and not re.search("[1-9]", value):
                raise line.error(f"a {headings[n]!r} of 0 may mean no border; remove the row or it")
    # An `id` beside `from` and `to` counts rows. Beside `neighbour 1` and `2`, it is the region.
    while sum(bool(headings[n]) for n in kept[1:]) > 1:
        second, third = (_stem(headings[n]) for n in kept[1:3])
        is_series = second == third and re.search("neighbo|adj|border", second)
        if is_series or not re.fullmatch(_INDEX, kinds[kept[0]]) or not _is_index(body, kept[0]):
            break
        spare.add(kept.pop(0))
    # Columns past the second must be more of the same, as in `neighbour 1, neighbour 2`.
    extra = [n for n in kept[2:] if headings[n] and _stem(headings[n]) != _stem(headings[kept[1]])]
    if extra:
        codes = [n for n in kept if re.fullmatch(_CODES, kinds[n])]
        extra = codes if len(kept) - len(codes) == 2 else extra
        unused = " or ".join(repr(headings[n]) for n in extra)
        raise top.line.error(
            f"there is no use for a column {unused}; keep just the two that name regions"
        )
    for n in kept:
        check_marks(headings[n], top.line)
    return [Row(line, [c for n, c in enumerate(names) if n not in spare]) for line, names in body]


def _is_heading(cell: str) -> bool:
    """Say whether a cell is made of words that head regions, as `AdjacentDistrict` is."""
    words = [word for word in _words(cell) if len(word) > 1] or _words(cell)
    return bool(words) and all(re.fullmatch(f"(?:{_REGIONS}){{1,2}}|[uvij]", w) for w in words)


def _is_worded(names: Sequence[str]) -> bool:
    """Say whether a row reads like headings. One numbered name, as `Area 51` is, does not."""
    words = list(filter(_is_heading, names))
    is_all = len(words) == len(names) and "".join(words)[1:].isalpha()
    return is_all or sum(len(word) > 1 for word in words) > 1


def _is_index(rows: Sequence[Row], column: int) -> bool:
    values = ["".join(row.names[column : column + 1]) for row in rows]
    return 0 < len(values) == len(set(values)) and all(plain_name(v).isdecimal() for v in values)


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", key(re.sub("(?<=[a-z])(?=[A-Z])", " ", cell)))


def _stem(cell: str) -> str:
    """Return what `Region 1` and `region_2` share."""
    return re.sub(r"-?(?<!\d)\d++$", "", key(cell))


def _shape(name: str) -> str:
    """Return what the names of a series share, such as `r1` and `r2`, or `a` and `b`."""
    return "letter" if len(name) == 1 and name.isalpha() else re.sub(r"\d+", "0", key(name))
