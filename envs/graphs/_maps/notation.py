"""Our own notation for a map: each line has a region, a colon, and the region's neighbours.

Runs, exports and logs hold their maps in it, so what a text means here must never change.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line, split_lines
from pencilzero.envs.graphs._maps.names import (
    LONGEST_NAME,
    Row,
    cells,
    check_name,
    key,
    with_commas,
)

MOST_REGIONS = 128
TOO_MANY = f"a map may have at most {MOST_REGIONS} regions"
MATRIX = "this looks like a matrix; list the neighbours by name"

_HEADING = r"(region|name|neighbou?r|border|from|to|source|target|node|vertex|colou?r)s?-?\d?"


class Map(NamedTuple):
    """The regions' names in the order of their first mention, and each border once."""

    names: tuple[str, ...]
    borders: tuple[tuple[int, int], ...]


def read_map(text: str) -> Map:
    return map_of(read_rows(stored_lines(text, "map")))


def write_map(layout: Map) -> str:
    """Write each border on the line of its later region, so that the regions keep their order."""
    return "".join(
        f"{name}:{''.join(f' {layout.names[a]},' for a, b in layout.borders if b == region)}\n"
        for region, name in enumerate(layout.names)
    )


def map_of(rows: Sequence[Row]) -> Map:
    """Number the regions of these rows, and collect their borders."""
    numbers: dict[str, int] = {}
    spellings: dict[int, str] = {}
    borders = set()
    for line, names in rows:
        if max(names[1:].count("0"), names[1:].count("1")) > 1:
            raise line.error(MATRIX)
        for name in names:
            check_name(name, line)
            spellings.setdefault(numbers.setdefault(key(name), len(numbers)), name)
            if len(numbers) > MOST_REGIONS:
                raise line.error(TOO_MANY)
        for name in names[1:]:
            a, b = sorted((numbers[key(names[0])], numbers[key(name)]))
            if a == b:
                raise line.error(f"{name!r} cannot border itself; remove it from its neighbours")
            borders.add((a, b))
    return Map(tuple(spellings.values()), tuple(sorted(borders)))


def stored_lines(text: str, option: str) -> list[Line]:
    """Return the lines of a stored map or picture, with commas for separators and no headings."""
    origin = getattr(text, "path", option)
    lines = split_lines("\n".join(map(with_commas, text.split("\n"))), origin)
    lines = [line for line in lines if cells(line.text)]
    if lines and lines[0].text.startswith("sep="):
        del lines[0]
    words = (cells(re.sub(":" if "," in line.text else "[: ]", ",", line.text)) for line in lines)
    top, *rest = [[re.fullmatch(_HEADING, key(word)) for word in row] for row in words] or [[]]
    is_series = not rest and all(word and word[0][-1].isdigit() for word in top)
    if len(top) > 1 and all(top) and not any(map(any, rest)) and not is_series:
        del lines[0]
    if not lines:
        raise UserError(f"{option}: {origin} is empty")
    return lines


def read_rows(lines: Sequence[Line]) -> list[Row]:
    """Read each region with its neighbours. The whole file shows which spaces separate names."""
    has_colons = any(cells(line.text.partition(":")[2]) for line in lines)
    if not has_colons and any("," in line.text for line in lines):
        for line in lines:
            if " " in line.text and not re.search("[,:]", line.text):
                raise line.error("other lines have commas, so put one after each name here too")
    entries = [(line, *entry) for line in lines for entry in _entries(line, has_colons)]
    certain = [region for _, region, _ in entries]
    certain += [name for _, _, text in entries if _is_certain(text) for name in cells(text)]
    known = set(map(key, certain))
    most_words = min(LONGEST_NAME, max((name.count("-") + 1 for name in known), default=1))
    has_commas = any("," in text.strip(" ,") for _, _, text in entries)
    has_spaces = any(" " in name for name in certain)

    def neighbours(text: str, line: Line) -> list[str]:
        if _is_certain(text):
            return cells(text)
        names = list(_longest_names(text.split(), known, most_words))
        new = [key(name) not in known for name in names]
        if has_commas and all(new):
            return [text]
        if (has_commas and any(new)) or (has_spaces and any(map(all, itertools.pairwise(new)))):
            raise line.error(
                f"cannot tell where the names in {text[:60]!r} end; put a comma after each"
            )
        return names

    return [Row(line, [region, *neighbours(text.strip(), line)]) for line, region, text in entries]


def _entries(line: Line, has_colons: bool) -> Iterator[tuple[str, str]]:
    """Yield a line's regions, each with the text that lists its neighbours."""
    if ":" in line.text:
        region, _, rest = line.text.partition(":")
        # Entries may stand side by side: the word before each further colon begins the next.
        parts = [region, *re.split(r"(?<![^\s,:])([^\s,:]++)\s*:", rest)]
        for region, neighbours in zip(parts[::2], parts[1::2]):
            if len(cells(region)) != 1 or ":" in neighbours:
                raise line.error("one region's name must stand before each colon")
            yield cells(region)[0], neighbours.lstrip(" ,")
    elif has_colons or not re.search("[ ,]", line.text):
        raise line.error("expected 'region: its neighbours', or 'region:' if it has none")
    elif "," in line.text:
        region, *others = cells(line.text) or [""]
        yield region, ",".join(others) + ","
    else:
        yield line.text.partition(" ")[::2]


def _longest_names(words: list[str], known: set[str], most_words: int) -> Iterator[str]:
    """Join each run of words that spells a known name."""
    start = 0
    while start < len(words):
        phrases = (" ".join(words[start : start + n]) for n in range(most_words, 1, -1))
        name = next((phrase for phrase in phrases if key(phrase) in known), words[start])
        yield name
        start += len(name.split())


def _is_certain(neighbours: str) -> bool:
    return "," in neighbours or len(neighbours.split()) < 2
