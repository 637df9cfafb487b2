"""Take in a user's map, in whatever format, as text in our own notation."""

import contextlib
import logging
import re
from collections.abc import Callable

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line
from pencilzero.envs.core.options import StoredText
from pencilzero.envs.graphs._maps.data_files import read_data
from pencilzero.envs.graphs._maps.graph_files import read_graph
from pencilzero.envs.graphs._maps.names import key
from pencilzero.envs.graphs._maps.notation import (
    MOST_REGIONS,
    TOO_MANY,
    Map,
    map_of,
    read_map,
    write_map,
)
from pencilzero.envs.graphs._maps.plain_files import read_plain

LARGEST_MAP = 2**20
"""In characters. XML is parsed quickly, and may be larger."""

_log = logging.getLogger(__name__)


def import_map(text: str) -> str:
    """Return the text itself if it means the same in our notation, or else its map written out.

    So a stored game's map is always read by `read_map`, whichever formats come and go here.
    """
    origin = getattr(text, "path", "map")
    is_short = text.count("\n") <= MOST_REGIONS and len(text) <= LARGEST_MAP
    if isinstance(text, StoredText) or (
        is_short and _holds(lambda: write_map(read_map(text)) == text)
    ):
        layout = read_map(text)
    else:
        layout = _read(text, origin)
        # The text may be given again without its file, whose name can decide how it is read.
        is_kept = len(text) <= LARGEST_MAP and _holds(
            lambda: _outline(layout) == _outline(read_map(text)) == _outline(_read(text, "map"))
        )
        text = text if is_kept else write_map(layout)
    regions, borders = len(layout.names), len(layout.borders)
    found = f"{regions} region{'s' * (regions != 1)} and {borders} border{'s' * (borders != 1)}"
    _log.info("Found %s in %s.", found, "the map" if origin == "map" else origin)
    return text


def _read(text: str, origin: str) -> Map:
    whole = Line(origin, 0, "")
    if len(text) > LARGEST_MAP and not text.lstrip().startswith("<"):
        raise whole.error(f"{TOO_MANY} and 1 MB of text; keep only their names and borders")
    text = re.sub(r"(?m)^[ \t]*(`{3,}[\w+-]*[ \t]*$|//.*)", "", re.sub(r"\r\n?", "\n", text))
    rows = read_graph(text, whole)
    if rows is None:
        rows = read_data(text, whole)
    if rows is None:
        rows = read_plain(text, origin)
    if not rows:
        raise UserError(f"map: {origin} is empty")
    return map_of(rows)


def _holds(claim: Callable[[], bool]) -> bool:
    with contextlib.suppress(UserError):
        return claim()
    return False


def _outline(layout: Map) -> tuple[set[str], set[frozenset[str]]]:
    """Return a map's regions and borders without their order or spelling."""
    names = list(map(key, layout.names))
    return set(names), {frozenset((names[a], names[b])) for a, b in layout.borders}
