"""Read maps that are plain lines: with colons, with dashes or arrows, or as a table."""

import re
from collections.abc import Iterator, Sequence

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line, split_lines
from pencilzero.envs.graphs._maps.headings import has_headings, refuse_stray_headings, refuse_title
from pencilzero.envs.graphs._maps.names import (
    Row,
    cells,
    check_lines,
    check_marks,
    check_name,
    is_number,
    key,
    plain_name,
    with_commas,
)
from pencilzero.envs.graphs._maps.notation import MOST_REGIONS, TOO_MANY, read_rows
from pencilzero.envs.graphs._maps.tables import read_gal, read_table, split_cells

_LINK = re.compile(r"<?-+>|--+|(?<=\S)\s+[-\u2013\u2014]\s+|[\u2192\u2194]")
_BULLET = re.compile(r"^\s*([-*\u2022]|\d+[.)])\s+(?=[^\s:-])")
_COMMENT_OR_RULE = re.compile(r'%.*|sep=.?[,;]*|[-=|+:,; "]*')
_NO_NEIGHBOURS = "", "-", "\u2013", "\u2014", "none", "null", "nan", "nil", "n/a", "nothing"
_JOINING_WORDS = "and", "&", "borders", "touches", "neighbours", "neighbors", "to"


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
    for line in lines:
        if re.search(r"""\{ ?["'][^"']*["'] ?:""", line.text):
            raise line.error("this looks like JSON; remove whatever stands before or around it")
    if _has_colons(lines):
        rows = _from_colons(lines)
    elif _has_links(lines):
        rows = [row for line in lines for row in _from_links(line)]
    elif gal := read_gal(table := list(split_cells(lines))):
        return gal
    elif origin.lower().endswith(".gal"):
        raise UserError(f"{origin}: its counts of regions and neighbours are wrong; correct them")
    else:
        rows = read_table(table, is_adjacency=origin.lower().endswith(".adjlist"))
    rows = list(_without_filler(rows))
    _refuse_doubtful_names(rows)
    if rows and rows[0].line.number == lines[0].number:
        refuse_title(rows)
    refuse_stray_headings(rows)
    return rows


def _has_colons(lines: Sequence[Line]) -> bool:
    """Say whether colons end regions' names. Those in a few quoted cells of a table do not."""
    texts = [line.text for line in lines if ":" in line.text]
    bare = (re.sub(r'"[^"]*"(?=[,;])|(?<=[,;])"[^"]*"|Unnamed: \d', "", text) for text in texts)
    return 0 < len(texts) == len(lines) or any(":" in text for text in bare)


def _has_links(lines: Sequence[Line]) -> bool:
    """Say whether dashes join regions. Those in a few rows of a table are part of a name."""
    bare = [re.sub('"[^"]*"', "x", line.spaced).strip(" ,;\t") for line in lines]
    linked = [text for text in bare if _LINK.search(text)]
    return 2 * len(linked) > len(lines) or any(not re.search("[,;\t]", text) for text in linked)


def _from_colons(lines: Sequence[Line]) -> list[Row]:
    quoted_regions = {found for line in lines for found in re.findall(r'("[^"]*")\s*:', line.text)}

    def unquoted(quoted: re.Match[str]) -> str:
        """Quotes hold a name together, but a spreadsheet also puts them round lists and lines."""
        before, after = quoted.string[: quoted.start()], quoted.string[quoted.end() :]
        if after.lstrip().startswith(":"):
            return plain_name(quoted[0])
        is_all = before.rstrip(" ,;\t").endswith(":") and not after.strip(" ,;\t")
        if ":" in quoted[0] or not before or (is_all and "," in quoted[0]):
            return f"{plain_name(quoted[0])}," if quoted[0] in quoted_regions else quoted[0]
        return f",{plain_name(quoted[0])},"

    entries = []
    for line in lines:
        text = re.sub(r'"[^"]*"', unquoted, line.spaced).rstrip(" ;\t")
        if ":" not in text and len(_LINK.findall(text)) > 1:
            raise line.error("a chain cannot stand among lines with colons; write a pair a line")
        parts = re.split(r";(?=[^;,:]+:)", text)
        entries += [line._replace(text=" ".join(with_commas(part).split())) for part in parts]
    rows = [Row(line, cells(line.text.replace(":", ","))) for line in entries]
    return read_rows(entries[1:] if has_headings(rows, is_table=False) else entries)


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


def _without_filler(rows: Sequence[Row]) -> Iterator[Row]:
    """Drop words such as `none` and `and`, unless they have a line of their own as regions."""
    regions = {key(names[0]) for _, names in rows}
    has_codes = all(len(names[0]) <= 3 for _, names in rows)
    nothing = {*_NO_NEIGHBOURS, *(() if has_codes else ("na",))} - regions
    for line, (region, *listed) in rows:
        names = [name for name in listed if key(name).strip("()") not in nothing]
        names = [
            name if key(name) in regions else re.sub("^(and|&) ", "", name)
            for place, name in enumerate(names, 1)
            if place == len(names) or key(name) in regions or name not in _JOINING_WORDS
        ]
        yield Row(line, [region, *names])


def _refuse_doubtful_names(rows: Sequence[Row]) -> None:
    """Refuse a name that has no line of its own and is made of other names, or has a weight."""
    regions = {key(names[0]) for _, names in rows}
    known = {key(name) for _, names in rows for name in names}
    is_named = not any(map(is_number, regions))
    for line, names in rows:
        for name in names:
            check_name(name, line)
            check_marks(name, line)
        is_pairs = len(names) > 2 and all(re.fullmatch(r"\w+-\w+", name) for name in names)
        if is_pairs and len(rows) == 1 and len(set("-".join(names).split("-"))) < 2 * len(names):
            raise line.error(f"{names[0]!r} could be a name or a border; write 'a -- b' for one")
        for name in (name for name in names if key(name) not in regions):
            words, sides = name.split(), re.split(" (?:and|&) ", name)
            weighted = re.fullmatch(r"(.*?) ?(\(\d.*\)|(?<= )\d[\d.]*( ?km)?)", name)
            if (
                (len(words) > 1 and all(key(word) in known for word in words))
                or (len(sides) > 1 and any(key(side) in known for side in sides))
                or (weighted and key(weighted[1] or names[0]) in known)
                or (is_named and is_number(name) and not name.isdecimal())
            ):
                raise line.error(
                    f"{name!r} may be several names, or have a weight; put commas between names, "
                    "or give this one a line of its own"
                )
