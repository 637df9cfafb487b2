"""Tell a table's headings from its first row of regions, and keep the columns that hold regions."""

import re
from collections.abc import Sequence

from pencilzero.base.text import Line
from pencilzero.envs.graphs._maps.rows import key, plain_name

Row = tuple[Line, list[str]]

_LISTS = r"neighbou?rs|borders|adjacencies|targets|regions|districts|states|countries"
_REGIONS = (
    r"(region|name|neighbou?r(ing)?|border(ing)?|from|to|source|target|node|vertex|src|dst|district"
    r"|state|province|area|territory|country|county|countries|counties|id|code|start|end|origin"
    rf"|destination|adj|adjacent|first|second)s?|{_LISTS}"
)
_INDEX = re.compile(r"(id|index|row|no|nr|n|number|unnamed|edge(-id)?)?")
_DETAIL = re.compile(
    r"(\w+-)?(weight|length|distance|cost|km|miles|type|label|note|remark|comment)s?(-\w+)?"
)


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+([.,]\d+)*\.?|\.\d+)(e[-+]?\d+)?%?", text, re.IGNORECASE))


def is_heading(cell: str) -> bool:
    """Whether a cell is made of words that head columns of regions, as `AdjacentDistrict` is."""
    words = [word for word in _words(cell) if len(word) > 1] or _words(cell)
    return bool(words) and all(
        re.fullmatch(f"(?:{_REGIONS}){{1,2}}|[uvij]", word) for word in words
    )


def without_headings(rows: Sequence[Row]) -> tuple[list[Row], bool]:
    """The rows of regions, and whether the headings say that a cell may list several."""
    suspects = [place for place in range(min(len(rows), 6)) if _heads(rows, place)]
    if not suspects:
        return list(rows), False
    line, headings = rows[suspects[0]]
    if suspects[0]:
        raise line.error("headings must come first; put # before each line above them")
    body = list(rows[1:])
    # R leaves out the heading of its row numbers.
    if _is_index([row[0] for _, row in body]) and all(len(r) == len(headings) + 1 for _, r in body):
        headings = ["", *headings]
    kept = _region_columns(line, headings, body)
    has_lists = any(re.fullmatch(_LISTS, word) for word in _words(" ".join(headings)))
    beyond = len(headings)
    return [
        (line, [cell for column, cell in enumerate(row) if column in kept or column >= beyond])
        for line, row in body
    ], has_lists


def _heads(rows: Sequence[Row], place: int) -> bool:
    """Headings come before regions, none of which has a name like theirs."""
    top = [cell for cell in rows[place][1] if cell]
    below = {cell for _, row in rows[place + 1 :] for cell in row if cell}
    if len(top) < 2 or any(map(is_number, top)):
        return False
    if not below:
        return not place and all(
            is_heading(cell) and len(cell) > 1 and cell.isalpha() for cell in top
        )
    stems = set(map(_stem, below))
    if any(_stem(cell) in stems for cell in top):
        return False
    if all(len(cell) == 1 for cell in [*top, *below]) and not all(map(is_number, below)):
        return False
    words = [set(_words(cell)) for cell in top]
    has_index = not rows[place][1][0] and _is_index([row[0] for _, row in rows[place + 1 :]])
    is_over_numbers = all(map(is_number, below)) and all(len(r) == len(top) for _, r in rows)
    is_worded = sum(any(map(is_heading, each)) for each in words) and len(top) == 2
    return (
        sum(map(is_heading, top)) >= 2
        or (place == 0 and (has_index or is_over_numbers))
        or bool(place == 0 and is_worded and (words[0] <= words[1] or is_heading(top[1])))
    )


def _region_columns(line: Line, headings: list[str], body: Sequence[Row]) -> list[int]:
    kept = []
    for column, heading in enumerate(headings):
        values = [row[column] for _, row in body if column < len(row)]
        if len(headings) <= 2 or not _DETAIL.fullmatch("-".join(_words(heading))):
            kept.append(column)
        elif any(is_number(value) and not re.search("[1-9]", value) for value in values):
            raise line.error(f"a {heading!r} of 0 may mean no border; remove those rows or it")
    # An `id` beside `from` and `to` counts rows. Beside `neighbour 1` and `2`, it is the region.
    while sum(bool(headings[column]) for column in kept[1:]) > 1:
        first, second, third = (headings[column] for column in kept[:3])
        is_series = _stem(second) == _stem(third) and re.search("neighbo|adj|border", key(second))
        values = [row[kept[0]] for _, row in body]
        if is_series or not _INDEX.fullmatch("-".join(_words(first))) or not _is_index(values):
            break
        del kept[0]
    # Columns past the second must be more of the same, as in `neighbour 1, neighbour 2`.
    for column in kept[2:]:
        if headings[column] and _stem(headings[column]) != _stem(headings[kept[1]]):
            raise line.error(
                f"there is no use for a column {headings[column]!r} beside "
                f"{headings[kept[0]]!r} and {headings[kept[1]]!r}; keep just the two with regions"
            )
    return kept


def _is_index(values: Sequence[str]) -> bool:
    return (
        bool(values)
        and all(plain_name(v).isdecimal() for v in values)
        and len(set(values)) == len(values)
    )


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", key(re.sub("(?<=[a-z])(?=[A-Z])", " ", cell)))


def _stem(cell: str) -> str:
    """What `Region 1` and `region_2` share."""
    return re.sub(r"-?\d+$", "", key(cell))
