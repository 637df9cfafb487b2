"""Our own notation for a map: on each line a region, then its neighbours.

Runs, exports and logs hold their maps in it, so what a text means here must never change.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pencilzero.base.text import Line
from pencilzero.envs.graphs._maps.rows import cells, check_name, key

MOST_REGIONS = 128


class Map(NamedTuple):
    names: tuple[str, ...]
    """As first written, in the order of their first mention."""
    borders: tuple[tuple[int, int], ...]
    """Each one once."""


class Entry(NamedTuple):
    line: Line
    region: str
    neighbours: list[str]


class _Phrase(NamedTuple):
    line: Line
    region: str
    neighbours: str


def read_map(rows: Sequence[Line]) -> Map:
    return map_of(read_entries(rows))


def write_map(layout: Map) -> str:
    """Each border goes with its later region, so that the regions keep their order."""
    return "".join(
        f"{name}:{''.join(f' {layout.names[a]},' for a, b in layout.borders if b == region)}\n"
        for region, name in enumerate(layout.names)
    )


def read_entries(rows: Sequence[Line]) -> list[Entry]:
    colons = any(cells(row.text.partition(":")[2]) for row in rows)
    if not colons and any("," in row.text for row in rows):
        # In a table, a line without a comma may be one name with spaces, or several.
        for row in rows:
            if "," not in row.text and ":" not in row.text and " " in row.text:
                raise row.error("other lines have commas, so put one after each name here too")
    phrases = [phrase for row in rows for phrase in _phrases(row, colons)]
    splitter = _Splitter(phrases)
    return [Entry(phrase.line, phrase.region, splitter.neighbours(phrase)) for phrase in phrases]


def map_of(entries: Sequence[Entry]) -> Map:
    numbers: dict[str, int] = {}
    names: list[str] = []
    borders = set()

    def number(name: str, line: Line) -> int:
        check_name(name, line)
        if key(name) not in numbers:
            if len(names) == MOST_REGIONS:
                raise line.error(f"a map may have at most {MOST_REGIONS} regions")
            numbers[key(name)] = len(names)
            names.append(name)
        return numbers[key(name)]

    for entry in entries:
        region = number(entry.region, entry.line)
        if max(entry.neighbours.count("0"), entry.neighbours.count("1")) > 1:
            raise entry.line.error("this looks like a matrix; list the neighbours by name")
        for name in entry.neighbours:
            neighbour = number(name, entry.line)
            if neighbour == region:
                raise entry.line.error(f"{name!r} cannot border itself")
            borders.add((min(region, neighbour), max(region, neighbour)))
    return Map(tuple(names), tuple(sorted(borders)))


def _phrases(row: Line, colons: bool) -> Iterator[_Phrase]:
    """A line's entries. In a file without colons, the first name on a line is the region."""
    if ":" in row.text:
        region, _, rest = row.text.partition(":")
        # Entries may stand side by side: the word before each further colon begins the next.
        parts = [region, *re.split(r"([^\s,:]+)\s*:", rest)]
        for region, neighbours in zip(parts[::2], parts[1::2]):
            if len(cells(region)) != 1 or ":" in neighbours:
                raise row.error("one region's name must stand before each colon")
            yield _Phrase(row, cells(region)[0], neighbours.lstrip(" ,"))
    elif colons or not re.search("[ ,]", row.text):
        raise row.error("expected 'region: its neighbours', or 'region:' if it has none")
    elif "," in row.text:
        region, *others = cells(row.text)
        yield _Phrase(row, region, ",".join(others) + ",")
    else:
        region, _, neighbours = row.text.partition(" ")
        yield _Phrase(row, region, neighbours)


class _Splitter:
    """Tells the spaces within names from those between them, by the rest of the file."""

    def __init__(self, phrases: Sequence[_Phrase]) -> None:
        listed = [
            name for phrase in phrases if _is_plain(phrase) for name in cells(phrase.neighbours)
        ]
        certain = [phrase.region for phrase in phrases] + listed
        self.known = set(map(key, certain))
        self.most_words = max(name.count("-") + 1 for name in self.known)
        self.has_commas = any("," in phrase.neighbours.strip(" ,") for phrase in phrases)
        self.has_spaces = any(" " in name for name in certain)

    def neighbours(self, phrase: _Phrase) -> list[str]:
        if _is_plain(phrase):
            return cells(phrase.neighbours)
        text = phrase.neighbours.strip()
        names = list(self._longest_known(text.split()))
        new = [key(name) not in self.known for name in names]
        if self.has_commas and all(new):
            return [text]
        two_new_words = any(map(all, itertools.pairwise(new)))
        if (self.has_commas and any(new)) or (self.has_spaces and two_new_words):
            raise phrase.line.error(
                f"cannot tell where the names in {text[:60]!r} end; put a comma after each"
            )
        return names

    def _longest_known(self, words: list[str]) -> Iterator[str]:
        start = 0
        while start < len(words):
            phrases = (" ".join(words[start : start + n]) for n in range(self.most_words, 1, -1))
            name = next((phrase for phrase in phrases if key(phrase) in self.known), words[start])
            yield name
            start += len(name.split())


def _is_plain(phrase: _Phrase) -> bool:
    """Whether its neighbours can be read in only one way."""
    return "," in phrase.neighbours or len(phrase.neighbours.split()) < 2
