"""Take in a user's map, in whatever format, as text in our own notation."""

import contextlib
import logging
import re

from pencilzero.envs.core import UserError
from pencilzero.envs.core.options import StoredText
from pencilzero.envs.graphs._maps import data as _map_data
from pencilzero.envs.graphs._maps.file import Entry, Map, map_of, read_map, write_map
from pencilzero.envs.graphs._maps.formats import format_of, read_graph
from pencilzero.envs.graphs._maps.lines import read_lines
from pencilzero.envs.graphs._maps.rows import (
    key,
    read_rows,
)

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
    return read_lines(text, origin)
