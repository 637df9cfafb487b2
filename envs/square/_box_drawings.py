"""Read a drawing of Dots and Boxes, in which a space is a line that is not drawn."""

import itertools
import re
from string import ascii_lowercase

from pencilzero.envs import kit

_DOT = re.compile("[+•·*]")
_OWNERS = {"B": "B", "X": "B", "R": "R", "O": "R"}


def rows_of_drawing(lines: list[str]) -> list[str]:
    """The symbols of the lines and the boxes, without the dots."""
    dotted = [number for number, line in enumerate(lines) if _DOT.search(line)]
    if not dotted:
        raise kit.UserError(
            "draw each dot as +, with - and | for the lines, and B or R in a taken box"
        )
    for line in lines:
        stray = re.search(r"[^\s\d+•·*.█|│┃_=─━\u2013\u2014BRXObrxo-]", line)
        if stray and not ascii_lowercase.startswith("".join(line.lower().split())):
            raise kit.UserError(f"{stray[0]!r} is no part of a drawing; remove it from {line!r}")
    rows = []
    for number, following in itertools.zip_longest(dotted, dotted[1:]):
        columns = [dot.start() for dot in _DOT.finditer(lines[number])]
        gaps = list(itertools.pairwise(columns))
        rows.append(
            "".join(_symbol("[-_=─━\u2013\u2014]", "-", lines[number][a:b]) for a, b in gaps)
        )
        if following is not None:
            between = "".join(lines[number + 1 : following][:1]).ljust(columns[-1] + 1)
            walls = [_symbol("[|│┃]", "|", between[column]) for column in columns]
            boxes = [between[a + 1 : b].strip(" .█").upper() or "." for a, b in gaps]
            owners = [_OWNERS.get(owner, owner) for owner in boxes]
            rows.append("".join(wall + owner for wall, owner in zip(walls, [*owners, ""])))
    return rows


def _symbol(pattern: str, symbol: str, text: str) -> str:
    return symbol if re.search(pattern, text) else "."
