"""Take in a user's map, in whatever format, as text in our own notation."""

import contextlib
import logging
import re
from collections.abc import Callable

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line
from pencilzero.envs.core.options import StoredText
from pencilzero.envs.graphs._maps import data_files, graph_files
from pencilzero.envs.graphs._maps.names import Row, key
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

# Each format has a pattern that is found in its files alone, and a reader. Other text is plain.
_FORMATS = {
    "GraphML or GEXF": (r"\A\s*<|<graphml\b|<gexf\b", graph_files.read_xml),
    "GML": (r"\A(?>(?s:.*?)\bgraph\s*\[)[^{]*?\bnode\s*\[\s*\w+\s+[\"\d]", graph_files.read_gml),
    "DOT": (r"""(?i)(?<![\w"'])(di)?graph\s*+("[^"\n]*"|[\w.-]++)?\s*+\{""", graph_files.read_dot),
    "Pajek": (r"(?im)^[ \t]*\*vertices\b", graph_files.read_pajek),
    "DIMACS": (r"(?im)^[ \t]*p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+[ \t]*$", graph_files.read_dimacs),
    "an edge list": (
        r"(?m)^[ \t]*[^\s:{#]+ [^\s:{]+ \{('.*)?\}[ \t]*$",
        graph_files.read_edge_list,
    ),
    "JSON": (
        r"\A(\s|#.*)*+[\[{](?!\[[^,\n\[]+\]\n)"  # NumPy prints a table with no commas.
        r"""|(?m:^[^#\n{]*+\{ ?["'][^"']*["'] ?:)""",
        data_files.read_json,
    ),
    "YAML": (
        r"(?im)^[ \t]+(neighbou?rs|borders|target|to):"
        r"|^([^#\n]*:[ \t]*(#.*)?|[ \t]*- \w+:.*)\n(\s|#.*)*+- [^-]",
        data_files.read_yaml,
    ),
}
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


def format_of(text: str) -> str | None:
    """Return the name of the format that a text is in, or None for plain lines."""
    return next((name for name, (sign, _) in _FORMATS.items() if re.search(sign, text)), None)


def _read(text: str, origin: str) -> Map:
    whole = Line(origin, 0, "")
    if len(text) > LARGEST_MAP and not text.lstrip().startswith("<"):
        raise whole.error(f"{TOO_MANY} and 1 MB of text; keep only their names and borders")
    text = re.sub(r"(?m)^[ \t]*(`{3,}[\w+-]*[ \t]*$|//.*)", "", re.sub(r"\r\n?", "\n", text))
    name = format_of(text)
    rows = _parse(text, name, whole) if name else read_plain(text, origin)
    if not rows:
        raise UserError(f"map: {origin} is empty")
    return map_of(rows)


def _parse(text: str, name: str, whole: Line) -> list[Row]:
    try:
        return [Row(whole, names) for names in _FORMATS[name][1](text)]
    except UserError as error:
        cause = str(error)
    except RecursionError:
        cause = "its values are nested too deeply; keep only the names and borders"
    except Exception as error:  # Each parser has errors of its own, and lets Python's through.
        cause = re.sub(r"at \((\d+), \d+\)$", r"on line \1", " ".join(str(error).split()))
        cause += "; correct it, or export the map again"
    raise whole.error(f"it cannot be read as {name}: {cause}")


def _holds(claim: Callable[[], bool]) -> bool:
    with contextlib.suppress(UserError):
        return claim()
    return False


def _outline(layout: Map) -> tuple[set[str], set[frozenset[str]]]:
    """Return a map's regions and borders without their order or spelling."""
    names = list(map(key, layout.names))
    return set(names), {frozenset((names[a], names[b])) for a, b in layout.borders}
