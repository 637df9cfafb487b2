"""Read maps that are plain lines: with colons, with dashes or arrows, or as a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pencilzero.base.text import Line, split_lines
from pencilzero.envs.graphs._maps import tables
from pencilzero.envs.graphs._maps.names import (
    Row,
    check_lines,
    check_marks,
    is_number,
    key,
    plain_name,
    stem,
    with_commas,
)
from pencilzero.envs.graphs._maps.notation import MOST_REGIONS, TOO_MANY, read_rows

_LINK = re.compile(r"<?-+>|--+|(?<=\S)\s+[-\u2013\u2014]\s+|[\u2192\u2194]")
_BULLET = re.compile(r"^\s*([-*\u2022]|\d+[.)])\s+(?=[^\s:-])")
_COMMENT_OR_RULE = re.compile(r'%.*|sep=.?[,;]*|[-=|+:,; "]*')
_NO_NEIGHBOURS = {"", "-", "\u2013", "\u2014", "none", "null", "nan", "nil", "n/a", "nothing"}
_JOINING_WORDS = "and", "&", "borders", "touches", "neighbours", "neighbors", "to"
_TITLE = re.compile(r"(title|map|graph|name|author|date|source|edges|links)\b", re.IGNORECASE)
_WEIGHT = re.compile(r" ?\(\d.*\)$| \d[\d.]*( ?km)?$")


def read_plain(text: str, origin: str) -> list[Row]:
    """Read a map from plain lines. Only comments and ruled lines are passed over."""
    check_lines(text, origin)
    lines = [
        line._replace(spaced=_BULLET.sub("", line.spaced))
        for line in split_lines(text, origin)
        if not _COMMENT_OR_RULE.fullmatch(line.text)
    ]
    for line in lines[MOST_REGIONS**2 :]:
        raise line.error(f"{TOO_MANY}, and this is more lines than they can have borders")
    # A colon in a quoted cell of a table, or a dash in a few of its rows, is part of a name.
    bare = [re.sub(r'"[^"]*"|Unnamed: \d', "x", line.spaced).strip(" ,;\t") for line in lines]
    linked = [text for text in bare if _LINK.search(text)]
    is_adjacency = origin.lower().endswith(".adjlist")
    if any(":" in text for text in bare) or all(":" in line.text for line in lines):
        rows = _from_colons(lines)
    elif 2 * len(linked) > len(lines) or any(not re.search("[,;\t]", text) for text in linked):
        rows = [row for line in lines for row in _from_links(line)]
    elif gal := _from_gal(table := tables.split_cells(lines)):
        return gal
    elif origin.lower().endswith(".gal"):
        raise lines[0].error("the counts of regions and neighbours are wrong; correct them")
    else:
        rows = tables.read_table(table, is_adjacency=is_adjacency)
    rows = list(_without_filler(rows))
    _refuse_doubtful_names(rows)
    if rows and not is_adjacency:
        _refuse_titles(rows, lines[0])
    return rows


def _from_colons(lines: Sequence[Line]) -> list[Row]:
    """Read our own notation, in which a user's file may also have quotes and headings."""
    regions = {found for line in lines for found in re.findall(r'("[^"]*")\s*:', line.text)}

    def unquoted(quoted: re.Match[str]) -> str:
        """Quotes hold a name together, but a spreadsheet also puts them round lists and lines."""
        before, after = quoted.string[: quoted.start()], quoted.string[quoted.end() :]
        is_list = before.rstrip(" ,;\t").endswith(":") and not after.strip(" ,;\t")
        if quoted[0] not in regions and (":" in quoted[0] or (is_list and "," in quoted[0])):
            return quoted[0]
        return plain_name(quoted[0]) + ("" if after.lstrip().startswith(":") else ",")

    entries = []
    for line in lines:
        text = re.sub(r'"[^"]*"', unquoted, line.spaced.replace(' "', ', "')).rstrip(" ;\t")
        if ":" not in text and len(_LINK.findall(text)) > 1:
            raise line.error("a chain cannot stand among lines with colons; write a pair a line")
        parts = re.split(r";(?=[^;,:]+:)", text)
        entries += [line._replace(text=" ".join(with_commas(part).split())) for part in parts]
    rows = read_rows(entries)
    has_headings = tables.has_headings(rows) and all(map(tables.is_heading, rows[0].names))
    return read_rows(entries[1:]) if has_headings and entries[1:] else rows


def _from_links(line: Line) -> Iterator[Row]:
    """Read a chain such as `a -- b -- c`, a list such as `a -> b, c`, or `a - b, c - d`."""
    text = re.sub('"[^"]*"', lambda quoted: plain_name(quoted[0]), line.spaced)
    for statement in text.split(";"):
        pieces = [piece for piece in statement.split(",") if piece.strip()]
        for chain in pieces if all(map(_LINK.search, pieces)) else [statement]:
            stops = [
                [name for cell in re.split("[,\t]", stop) if (name := plain_name(cell))]
                for stop in _LINK.split(chain)
            ]
            is_unlinked = len(stops) == 1 and " " in chain.strip() and '"' not in line.text
            is_unfinished = len(stops) > 2 and not stops[-1]
            if is_unlinked or is_unfinished or any(len(stop) != 1 for stop in stops[:-1] or stops):
                raise line.error("expected a chain such as 'a -- b -- c', or 'a -> b, c'")
            yield from (Row(line, a + b) for a, b in zip(stops, stops[1:] or [[]]))


def _from_gal(table: Sequence[Row]) -> list[Row] | None:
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


def _without_filler(rows: Sequence[Row]) -> Iterator[Row]:
    """Drop words such as `none` and `and`, unless they have a line of their own as regions."""
    regions = {key(names[0]) for _, names in rows}
    has_codes = all(len(region) <= 3 for region in regions)
    nothing = {*_NO_NEIGHBOURS, *(() if has_codes else ("na",))} - regions
    for line, listed in rows:
        names = [
            name if key(name) in regions else re.sub("^(and|&) ", "", name)
            for place, name in enumerate(listed, 1)
            if place == len(listed) or key(name) in regions or name not in _JOINING_WORDS
            if place == 1 or key(name).strip("()") not in nothing
        ]
        yield Row(line, names)


def _refuse_doubtful_names(rows: Sequence[Row]) -> None:
    """Refuse a name that has no line of its own, if it looks like other names, or like a value."""
    regions = {key(names[0]) for _, names in rows}
    known = {key(name) for _, names in rows for name in names}
    is_named = not any(map(is_number, regions))
    for line, names in rows:
        if len(rows) == 1 and names[2:] and all(re.fullmatch(r"\w+-\w+", name) for name in names):
            raise line.error(f"{names[0]!r} could be a name or a border; write 'a -- b' for one")
        for name, times in Counter(names).items():
            check_marks(name, line)
            sides, words = re.split(" (?:and|&) ", _WEIGHT.sub("", name)), name.split()
            if key(name) not in regions and (
                (sides != [name] and any(not side or key(side) in known for side in sides))
                or (len(words) > 1 and all(key(word) in known for word in words))
                or (is_named and is_number(name) and not name.isdecimal())
                or times > 1
            ):
                raise line.error(
                    f"{name!r} may be several names, have a weight, or be a mark in a matrix; list "
                    "each neighbour once, with commas, or give this one a line of its own"
                )


def _refuse_titles(rows: Sequence[Row], top: Line) -> None:
    """Refuse a line that shares no name with the others, unless it is plainly an island."""
    stems: dict[int, set[str]] = defaultdict(set)
    for line, names in rows:
        stems[line.number].update(map(stem, names))
    distinct = set(map(frozenset, stems.values()))
    uses = Counter(name for names in distinct for name in names)
    is_lettered = all(len(name) == 1 and name.isalpha() for _, names in rows for name in names)
    for line, names in rows if len(distinct) > 1 else ():
        is_marked = re.search(":|--|->", line.text) and not _TITLE.match(names[0])
        words = [name for name in names if tables.is_heading(name) or name.lower() == "total"]
        if all(uses[name] == 1 for name in stems[line.number]) and (
            (line.number == top.number and not is_marked and not is_lettered)
            or (words == names and "".join(words)[1:].isalpha())
            or sum(len(word) > 1 for word in words) > 1
        ):
            raise line.error(
                "this could be a title or headings, since no other line has its names; "
                "put # before it, or if it has regions move it down"
            )
