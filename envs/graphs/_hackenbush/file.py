"""Read a Hackenbush picture: on each line an edge, as its two nodes and perhaps a colour."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from pencilzero.base.text import Line
from pencilzero.envs.core import UserError
from pencilzero.envs.core.options import StoredText
from pencilzero.envs.graphs._maps.formats import format_of
from pencilzero.envs.graphs._maps.rows import (
    cells,
    check_name,
    key,
    read_rows,
    refuse_hashes_in_names,
)
from pencilzero.envs.graphs._maps.tables import refuse_counts

MOST_EDGES = 128
GROUND = 0
GROUND_NAMES = "0", "ground", "frame"

Colour = Literal["blue", "red", "green"]
COLOURS: tuple[Colour, ...] = "blue", "red", "green"
"""Those of seat 0, of seat 1, and of both."""


class Edge(NamedTuple):
    """Nodes are numbered without gaps, from the ground's 0."""

    start: int
    end: int
    colour: Colour


class _Item(NamedTuple):
    """An edge as the user gave it, and how an error names its place."""

    where: str
    words: list[str]


def check_picture(text: str) -> str:
    """Refuse a user's text that `read_picture` could take for another picture than is meant."""
    if isinstance(text, StoredText):
        return text
    origin = getattr(text, "path", "picture")
    refuse_hashes_in_names(text, origin)
    if known := format_of(text):
        raise UserError(f"{origin} is {known.name}; write a picture as an edge a line: '0 1 blue'")
    rows = [(row, _words(row.text)) for row in read_rows("picture", text, {})]
    refuse_counts(rows)
    nodes = {key(word) for _, words in rows for word in words[:2]} | set(GROUND_NAMES)
    for row, words in rows:
        parts = words[1].split() if len(words) == 2 else []
        is_rare = sum(words[-1] in others for _, others in rows) == 1
        if len(parts) > 1 and is_rare and all(key(part) in {*nodes, *"brg"} for part in parts):
            raise row.error(f"{words[1]!r} could be one node, or more; put commas between them")
    return text


def read_picture(rows: Sequence[Line]) -> tuple[Edge, ...]:
    items = []
    for row in rows:
        words = _words(row.text)
        for word in words:
            check_name(word, row)
        items.append(_Item(f"{row.origin}, line {row.number}", words))
    return _edges(items)


def read_edge_list(edges: Sequence[Any]) -> tuple[Edge, ...]:
    if not edges:
        raise UserError("edges must list at least one edge, such as [[0,1],[1,2,blue]]")
    items = []
    for number, edge in enumerate(edges, 1):
        where = f"edges, item {number}"
        if not isinstance(edge, tuple) or not all(type(part) in (int, str) for part in edge):
            raise UserError(f"{where}: expected a list such as [0,1] or [0,1,blue], not {edge!r}")
        items.append(_Item(where, list(map(str, edge))))
    return _edges(items)


def _words(text: str) -> list[str]:
    """Spaces part the words of a line, except within names that a comma parts."""
    text = re.sub(r"^(\d+|ground|frame)[-\u2013](?=\w)", r"\1 ", text.replace(":", " "), flags=re.I)
    text = " ".join(text.split()).strip(" ,")
    nodes, *colour = re.split(r"[ ,]+(blue|red|green|(?<=\d )[brg])$", text, flags=re.I)[:2]
    parts = cells(nodes)
    only_numbers = re.fullmatch(r"[\d ,]+", nodes)
    return (" ".join(parts).split() if len(parts) == 1 or only_numbers else parts) + colour


def _edges(items: Sequence[_Item]) -> tuple[Edge, ...]:
    if len(items) > MOST_EDGES:
        raise UserError(f"{items[MOST_EDGES].where}: a picture has at most {MOST_EDGES} edges")
    numbers: dict[str, int] = {GROUND_NAMES[0]: GROUND}
    edges = []
    for item in items:
        if len(item.words) not in (2, 3):
            raise UserError(f"{item.where}: expected two nodes, then perhaps a colour")
        nodes = [_node(word, item.where) for word in item.words[:2]]
        start, end = (numbers.setdefault(node, len(numbers)) for node in nodes)
        edges.append(Edge(start, end, _colour(item)))
    heights = heights_of(edges)
    for item, edge in zip(items, edges):
        if edge.start not in heights:
            raise UserError(f"{item.where}: this edge is not connected to the ground, node 0")
    return tuple(edges)


def _node(word: str, where: str) -> str:
    if key(word) in COLOURS:
        raise UserError(f"{where}: expected two nodes before the colour {word!r}")
    if re.fullmatch(r"[-+]?[\d.]+", word):
        if not (whole := re.fullmatch(r"0*(\d+)(\.0*)?", word)):
            raise UserError(f"{where}: a node is a name or a whole number from 0, not {word}")
        word = whole[1]
    return GROUND_NAMES[0] if key(word) in GROUND_NAMES else key(word)


def _colour(item: _Item) -> Colour:
    word = item.words[2] if len(item.words) == 3 else "green"
    for colour in COLOURS:
        if key(word) in (colour, colour[0]):
            return colour
    raise UserError(f"{item.where}: the colour must be green, blue or red, not {word!r}")


def heights_of(edges: Sequence[Edge]) -> dict[int, int]:
    """How many edges lie between the ground and each node that is connected to it, lowest first."""
    heights = {GROUND: 0}
    queue = [GROUND]
    for node in queue:
        for edge in edges:
            other = edge.start + edge.end - node
            if node in (edge.start, edge.end) and other not in heights:
                heights[other] = heights[node] + 1
                queue.append(other)
    return heights
