"""Take in a user's map, in whatever format, as text in our own notation."""

import contextlib
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pencilzero.envs.core import UserError
from pencilzero.envs.core.options import StoredText
from pencilzero.envs.core.textfiles import Line, split_lines
from pencilzero.envs.graphs import _map_data
from pencilzero.envs.graphs._map_file import Entry, Map, map_of, read_entries, read_map, write_map
from pencilzero.envs.graphs._map_formats import format_of, read_graph
from pencilzero.envs.graphs._map_headings import is_heading, is_number
from pencilzero.envs.graphs._map_tables import read_table, split_rows
from pencilzero.envs.graphs._rows import (
    cells,
    key,
    plain_name,
    read_rows,
    refuse_hashes_in_names,
    with_commas,
)

_LINK = re.compile(r"<?-+>|--+|(?<=\S)\s+[-\u2013\u2014]\s+|[\u2192\u2194]")
_BULLET = re.compile(r"^\s*([-*\u2022]|\d+[.)])\s+(?=[^\s:-])")
_NO_NEIGHBOURS = "", "-", "\u2013", "\u2014", "none", "null", "nan", "nil", "n/a", "nothing"
_JOINING_WORDS = "and", "&", "borders", "touches", "neighbours", "neighbors", "to"
_TITLE_WORDS = "title", "map", "graph", "name", "author", "date", "source", "edges", "links"

_log = logging.getLogger(__name__)


def import_map(text: str) -> str:
    """The text itself if it means the same in our own notation, or else its map written out.

    So a stored game's map is always read by `read_map`, whichever formats come and go here.
    """
    origin = getattr(text, "path", "map")
    if isinstance(text, StoredText) or _is_written_out(text):
        layout = _in_own_notation(text)
    else:
        layout = map_of(_entries(text, origin))
        if not layout.names:
            raise UserError(f"map: {origin} is empty")
        text = text if _means(text, layout) else write_map(layout)
    regions, borders = len(layout.names), len(layout.borders)
    found = f"{regions} region{'s' * (regions != 1)} and {borders} border{'s' * (borders != 1)}"
    _log.info("Found %s in %s.", found, "the map" if origin == "map" else origin)
    return text


def _in_own_notation(text: str) -> Map:
    return read_map(read_rows("map", text, {}))


def _is_written_out(text: str) -> bool:
    with contextlib.suppress(UserError):
        return write_map(_in_own_notation(text)) == text
    return False


def _means(text: str, layout: Map) -> bool:
    """Whether the text gives this map both when stored and when pasted, without its file's name."""

    def outline(each: Map) -> tuple[set[str], set[frozenset[str]]]:
        pairs = {frozenset(key(each.names[end]) for end in pair) for pair in each.borders}
        return set(map(key, each.names)), pairs

    with contextlib.suppress(UserError):
        return (
            outline(layout)
            == outline(_in_own_notation(text))
            == outline(map_of(_entries(text, "map")))
        )
    return False


def _entries(text: str, origin: str) -> list[Entry]:
    text = re.sub(r"(?m)^[ \t]*(```|//).*", "", text)
    if known := format_of(text):
        return read_graph(text, origin, known)
    if (data := _map_data.load(text, origin)) is not None:
        return _map_data.read_data(data, origin)
    if text.lstrip().startswith("<"):
        raise UserError(f"{origin} is XML, but neither GraphML nor GEXF")
    if text.startswith("%%MatrixMarket"):
        raise UserError(f"{origin} is a matrix; list the neighbours by name")
    refuse_hashes_in_names(text, origin)
    lines = [
        line._replace(spaced=_BULLET.sub("", line.spaced))
        for line in split_lines(text, origin)
        if not line.text.startswith(("%", "sep=")) and re.search(r"\w|[^-=|+:,; \"]", line.text)
    ]
    if not lines:
        return []
    if any(":" in line.text for line in lines) and not _is_table_with_colons(lines):
        entries = _from_colons(lines)
    elif _has_links(lines):
        entries = [entry for line in lines for entry in _from_links(line)]
    else:
        entries = read_table(split_rows(lines), is_adjacency=origin.lower().endswith(".adjlist"))
    entries = _without_filler(entries)
    _refuse_doubtful_names(entries)
    _refuse_doubtful_first_line(entries, lines[0])
    _refuse_stray_headings(entries)
    return entries


def _is_table_with_colons(lines: Sequence[Line]) -> bool:
    """Colons that stand only in pandas' `Unnamed: 0`, or in some quoted cells, part nothing."""
    with_colon = [line.text for line in lines if ":" in line.text]
    bare = (
        re.sub(r'"[^"]*"(?=[,;])|(?<=[,;])"[^"]*"|Unnamed: \d', "", text) for text in with_colon
    )
    return len(with_colon) < len(lines) and not any(":" in text for text in bare)


def _has_links(lines: Sequence[Line]) -> bool:
    """In a few rows of a table, a dash is part of a name."""
    bare = [re.sub('"[^"]*"', "x", line.spaced).strip(" ,;\t") for line in lines]
    linked = [text for text in bare if _LINK.search(text)]
    return 2 * len(linked) > len(lines) or any(not re.search("[,;\t]", text) for text in linked)


def _from_colons(lines: Sequence[Line]) -> list[Entry]:
    quoted_regions = {found for line in lines for found in re.findall(r'("[^"]*")\s*:', line.text)}

    def one_name(quoted: re.Match[str]) -> str:
        """Quotes hold a name together, but a spreadsheet also puts them round lists and lines."""
        before, after = quoted.string[: quoted.start()], quoted.string[quoted.end() :]
        if after.lstrip().startswith(":"):
            return plain_name(quoted[0])
        is_all = before.rstrip(" ,;\t").endswith(":") and not after.strip(" ,;\t")
        if ":" in quoted[0] or not before or (is_all and "," in quoted[0]):
            return f"{plain_name(quoted[0])}," if quoted[0] in quoted_regions else quoted[0]
        return f",{plain_name(quoted[0])},"

    rows = []
    for line in lines:
        text = re.sub(r'"[^"]*"', one_name, line.spaced).rstrip(" ;\t")
        if ":" not in text and len(_LINK.findall(text)) > 1:
            raise line.error("a chain cannot stand among lines with colons; write a pair a line")
        parts = re.split(r";(?=[^;,:]+:)", text)
        rows += [line._replace(text=" ".join(with_commas(part).split())) for part in parts]
    return read_entries(rows[1:] if _has_headings(rows) else rows)


def _has_headings(rows: Sequence[Line]) -> bool:
    """Whether the first row is like `District: Neighbours`, with words that no other row has."""
    first, *rest = (cells(row.text.replace(":", ",")) for row in rows)
    below = {word for names in rest for name in names for word in re.split(r"[-\d]", key(name))}
    words = {word for name in first for word in re.split(r"[-\d]", key(name)) if word}
    return len(first) > 1 and bool(rest) and all(map(is_heading, first)) and not words & below


def _from_links(line: Line) -> Iterator[Entry]:
    """`a -- b -- c` is a chain, `a -> b, c` a list, and `a - b, c - d` two borders."""
    text = re.sub('"[^"]*"', lambda quoted: plain_name(quoted[0]), line.spaced)
    for statement in text.split(";"):
        pieces = [piece for piece in statement.split(",") if piece.strip()]
        for chain in pieces if all(map(_LINK.search, pieces)) else [statement]:
            stops = [
                [name for cell in re.split("[,\t]", stop) if (name := plain_name(cell))]
                for stop in _LINK.split(chain)
            ]
            is_unlinked = len(stops) == 1 and " " in chain.strip() and '"' not in line.text
            if is_unlinked or any(len(stop) != 1 for stop in stops[:-1] or stops):
                raise line.error("expected a chain such as 'a -- b -- c', or 'a -> b, c'")
            yield from (Entry(line, a[0], b) for a, b in zip(stops, stops[1:] or [[]]))


def _without_filler(entries: Sequence[Entry]) -> list[Entry]:
    """Words such as `none` and `and` are regions only if they have a line of their own."""
    regions = {key(entry.region) for entry in entries}
    has_codes = all(len(entry.region) <= 3 for entry in entries)
    nothing = {*_NO_NEIGHBOURS, *(() if has_codes else ("na",))} - regions
    tidy = []
    for line, region, listed in entries:
        names = [name for name in listed if key(name).strip("()") not in nothing]
        names = [
            name if key(name) in regions else re.sub("^(and|&) ", "", name)
            for place, name in enumerate(names, 1)
            if place == len(names) or key(name) in regions or name not in _JOINING_WORDS
        ]
        tidy.append(Entry(line, region, names))
    return tidy


def _refuse_doubtful_names(entries: Sequence[Entry]) -> None:
    """A name with no line of its own that is made of other names may have been misread."""
    regions = {key(entry.region) for entry in entries}
    known = regions | {key(name) for entry in entries for name in entry.neighbours}
    is_named = not any(map(is_number, regions))
    for line, region, names in entries:
        for name in region, *names:
            if "=" in name or name.count("(") != name.count(")"):
                raise line.error(f"{name!r} is not a name; a line has only regions on it")
        if len(names) > 1 and all(re.fullmatch(r"\w+-\w+", name) for name in (region, *names)):
            halves = Counter(half for name in (region, *names) for half in name.split("-"))
            if len(entries) == 1 and max(halves.values()) > 1:
                raise line.error(f"{region!r} could be a name or a border; write 'a -- b' for one")
        for name in (name for name in names if key(name) not in regions):
            words, sides = name.split(), re.split(" (?:and|&) ", name)
            weighted = re.fullmatch(r"(.*?) ?(\(\d.*\)|(?<= )\d[\d.]*( ?km)?)|\(\d.*\)", name)
            if (
                (len(words) > 1 and all(key(word) in known for word in words))
                or (len(sides) > 1 and any(key(side) in known for side in sides))
                or (weighted and key(weighted[1] or region) in known)
                or (is_named and is_number(name) and not name.isdecimal())
            ):
                raise line.error(
                    f"{name!r} may be several names, or have a weight; put commas between names, "
                    "or give this one a line of its own"
                )


def _refuse_doubtful_first_line(entries: Sequence[Entry], line: Line) -> None:
    """A title, or headings in words that we do not know, would be an island of the map."""
    first: list[str] = []
    rest: list[str] = []
    for entry in entries:
        (first if entry.line.number == line.number else rest).extend(
            [entry.region, *entry.neighbours]
        )
    shapes = {_shape(name) for name in rest}
    if not first or not rest or any(_shape(name) in shapes for name in first):
        return
    is_title = key(first[0]).partition("-")[0] in _TITLE_WORDS
    if is_title or not re.search(":|--|->", line.text):
        raise line.error(
            "this could be a title or headings, since no other line has its names; "
            "put # before it, or if it has regions move it down"
        )


def _refuse_stray_headings(entries: Sequence[Entry]) -> None:
    """Such as `from,to` again where two files were joined, or `Borders:` above a section."""
    lines = [(entry.line, [entry.region, *entry.neighbours]) for entry in entries]
    is_worded = [all(is_heading(name) and name.isalpha() for name in names) for _, names in lines]
    others = {key(n) for (_, names), worded in zip(lines, is_worded) if not worded for n in names}
    for (line, names), worded in zip(lines, is_worded):
        if worded and others and others.isdisjoint(map(key, names)) and len("".join(names)) > 1:
            raise line.error("this looks like a heading, not like regions; put # before it")


def _shape(name: str) -> str:
    """What the names of a series share: `r1` and `r2`, or `a` and `b`."""
    return "letter" if len(name) == 1 and name.isalpha() else re.sub(r"\d+", "0", key(name))
