"""Tell the regions in a map's plain lines from titles, weights and other words."""

import re
from collections import Counter
from collections.abc import Sequence

from pencilzero.base.text import Line
from pencilzero.envs.graphs._maps.file import Entry
from pencilzero.envs.graphs._maps.headings import is_heading, is_number
from pencilzero.envs.graphs._maps.rows import (
    key,
)

_NO_NEIGHBOURS = "", "-", "\u2013", "\u2014", "none", "null", "nan", "nil", "n/a", "nothing"
_JOINING_WORDS = "and", "&", "borders", "touches", "neighbours", "neighbors", "to"
_TITLE_WORDS = "title", "map", "graph", "name", "author", "date", "source", "edges", "links"


def without_filler(entries: Sequence[Entry]) -> list[Entry]:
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


def refuse_doubtful(entries: Sequence[Entry], first_line: Line) -> None:
    _refuse_doubtful_names(entries)
    _refuse_doubtful_first_line(entries, first_line)
    _refuse_stray_headings(entries)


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
