"""Read a drawing of Dots and Boxes, in which a space is a line that is not drawn."""

import itertools
import re
from string import ascii_lowercase

from pencilzero.envs.notation.diagram_rows import Numbered, at_line

_DOT = re.compile("[+•·*]")
_OWNERS = {"B": "B", "X": "B", "R": "R", "O": "R"}
_HOW = "draw each dot as +, with - and | for the lines, and B or R in a taken box"


def rows_of_drawing(numbered: list[Numbered]) -> list[Numbered]:
    """Return the symbols of the lines and the boxes, each row with the number of its line."""
    numbers, lines = [number for number, _ in numbered], [line for _, line in numbered]
    for number, line in numbered:
        stray = re.search(r"[^\s\d+•·*.█|│┃_=─━\u2013\u2014BRXObrxo-]", line)
        if stray and not ascii_lowercase.startswith("".join(line.lower().split())):
            raise at_line(number, f"has {stray[0]!r}, which is no part of a drawing; {_HOW}")
    if not (dotted := [at for at, line in enumerate(lines) if _DOT.search(line)]):
        raise at_line(next((n for n, line in numbered if line.strip()), 1), f"has no dots; {_HOW}")
    rows = []
    for at, following in itertools.zip_longest(dotted, dotted[1:]):
        columns = [dot.start() for dot in _DOT.finditer(lines[at])]
        gaps = list(itertools.pairwise(columns))
        sides = (_symbol("[-_=─━\u2013\u2014]", "-", lines[at][a:b]) for a, b in gaps)
        rows.append((numbers[at], "".join(sides)))
        if following is not None:
            between = "".join(lines[at + 1 : following][:1]).ljust(columns[-1] + 1)
            walls = [_symbol("[|│┃]", "|", between[column]) for column in columns]
            boxes = [between[a + 1 : b].strip(" .█").upper() or "." for a, b in gaps]
            owners = [*(_OWNERS.get(owner, owner) for owner in boxes), ""]
            rows.append((numbers[at + 1], "".join(map("".join, zip(walls, owners)))))
    return rows


def _symbol(pattern: str, symbol: str, text: str) -> str:
    return symbol if re.search(pattern, text) else "."
