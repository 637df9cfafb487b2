"""Read maps that are plain lines: with colons, with dashes or arrows, or as a table."""

import re
from collections.abc import Iterator, Sequence

from pencilzero.base.text import Line, split_lines
from pencilzero.envs.graphs._maps.file import Entry, read_entries
from pencilzero.envs.graphs._maps.headings import is_heading
from pencilzero.envs.graphs._maps.names import refuse_doubtful, without_filler
from pencilzero.envs.graphs._maps.rows import (
    cells,
    key,
    plain_name,
    refuse_hashes_in_names,
    with_commas,
)
from pencilzero.envs.graphs._maps.tables import read_table, split_rows

_LINK = re.compile(r"<?-+>|--+|(?<=\S)\s+[-\u2013\u2014]\s+|[\u2192\u2194]")
_BULLET = re.compile(r"^\s*([-*\u2022]|\d+[.)])\s+(?=[^\s:-])")


def read_lines(text: str, origin: str) -> list[Entry]:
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
    entries = without_filler(entries)
    refuse_doubtful(entries, lines[0])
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
