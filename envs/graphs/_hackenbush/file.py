"""Read a Hackenbush picture: on each line an edge, as its two nodes and perhaps a colour."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line
from pencilzero.envs.core.options import StoredText
from pencilzero.envs.graphs._maps.importing import format_of
from pencilzero.envs.graphs._maps.names import Row, cells, check_lines, check_marks, check_name, key
from pencilzero.envs.graphs._maps.notation import stored_lines
from pencilzero.envs.graphs._maps.tables import refuse_counts

MOST_EDGES = 128
LARGEST_PICTURE = 100_000
GROUND = 0
GROUND_NAMES = "0", "ground", "frame"

Colour = Literal["blue", "red", "green"]
COLOURS: tuple[Colour, ...] = "blue", "red", "green"
"""Those of seat 0, of seat 1, and of both."""


class Edge(NamedTuple):
    """An edge between two nodes, which are numbered without gaps from the ground's 0."""

    start: int
    end: int
    colour: Colour


def check_picture(text: str) -> str:
    """Refuse a user's text that `read_picture` could take for another picture than is meant."""
    if isinstance(text, StoredText):
        return text
    origin = getattr(text, "path", "picture")
    if len(text) > LARGEST_PICTURE:
        raise UserError(f"{origin}: a picture has at most {MOST_EDGES} edges and 100 kB of text")
    check_lines(text, origin)
    if (known := format_of(text)) not in (None, "JSON", "YAML"):
        raise UserError(f"{origin} is {known}; write a picture as an edge a line: '0 1 blue'")
    rows = _rows(text)
    refuse_counts(rows)
    nodes = {key(word) for _, words in rows for word in words[:2]} | set(GROUND_NAMES)
    for row, words in rows:
        for word in words:
            check_marks(word, row)
        parts = words[1].split() if len(words) == 2 else []
        is_rare = sum(words[-1] in others for _, others in rows) == 1
        if len(parts) > 1 and is_rare and all(key(part) in {*nodes, *"brg"} for part in parts):
            raise row.error(f"{words[1]!r} could be one node, or more; put commas between them")
    return text


def read_picture(text: str) -> tuple[Edge, ...]:
    return _edges(_rows(text))


def read_edge_list(edges: Sequence[Any]) -> tuple[Edge, ...]:
    if not edges:
        raise UserError("edges must list at least one edge, such as [[0,1],[1,2,blue]]")
    rows = []
    for number, edge in enumerate(edges, 1):
        item = Line(f"edges, item {number}", 0, "")
        if not isinstance(edge, tuple) or not all(type(part) in (int, str) for part in edge):
            raise item.error(f"expected a list such as [0,1] or [0,1,blue], not {edge!r}")
        rows.append(Row(item, list(map(str, edge))))
    return _edges(rows)


def _rows(text: str) -> list[Row]:
    lines = stored_lines(text, "picture")[: MOST_EDGES + 1]  # One too many is enough to refuse it.
    rows = [Row(line, _words(line.text)) for line in lines]
    for line, words in rows:
        for word in words:
            check_name(word, line)
    return rows


def _words(text: str) -> list[str]:
    """Split a line at its spaces, unless commas separate names that have spaces in them."""
    text = re.sub(r"^(\d+|ground|frame)[-\u2013](?=\w)", r"\1 ", text.replace(":", " "), flags=re.I)
    text = " ".join(text.split()).strip(" ,")
    nodes, *colour = re.split(r"(?<![ ,])[ ,]++(blue|red|green|(?<=\d )[brg])$", text, flags=re.I)[
        :2
    ]
    parts = cells(nodes)
    only_numbers = re.fullmatch(r"[\d ,]+", nodes)
    return (" ".join(parts).split() if len(parts) == 1 or only_numbers else parts) + colour


def _edges(rows: Sequence[Row]) -> tuple[Edge, ...]:
    if len(rows) > MOST_EDGES:
        raise rows[MOST_EDGES].line.error(f"a picture has at most {MOST_EDGES} edges")
    numbers: dict[str, int] = {GROUND_NAMES[0]: GROUND}
    edges = []
    for line, words in rows:
        if len(words) not in (2, 3):
            raise line.error("expected two nodes, then perhaps a colour")
        start, end = (numbers.setdefault(_node(word, line), len(numbers)) for word in words[:2])
        edges.append(Edge(start, end, _colour(words[2], line) if words[2:] else "green"))
    heights = heights_of(edges)
    for row, edge in zip(rows, edges):
        if edge.start not in heights:
            problem = "this edge is not connected to the ground, node 0"
            raise row.line.error(f"{problem}; connect it, or put # before a title or headings")
    return tuple(edges)


def _node(word: str, line: Line) -> str:
    if key(word) in COLOURS:
        raise line.error(f"expected two nodes before the colour {word!r}")
    if re.fullmatch(r"[-+]?[\d.]+", word):
        if not (whole := re.fullmatch(r"0*(\d+)(\.0*)?", word)):
            raise line.error(f"a node is a name or a whole number from 0, not {word}")
        word = whole[1]
    return GROUND_NAMES[0] if key(word) in GROUND_NAMES else key(word)


def _colour(word: str, line: Line) -> Colour:
    for colour in COLOURS:
        if key(word) in (colour, colour[0]):
            return colour
    raise line.error(f"the colour must be green, blue or red, not {word!r}")


def heights_of(edges: Sequence[Edge]) -> dict[int, int]:
    """Count the edges between the ground and each node that is connected to it, lowest first."""
    heights = {GROUND: 0}
    queue = [GROUND]
    for node in queue:
        for edge in edges:
            other = edge.start + edge.end - node
            if node in (edge.start, edge.end) and other not in heights:
                heights[other] = heights[node] + 1
                queue.append(other)
    return heights
