"""The names of regions and nodes: how they are compared, cleaned and checked."""

import re
import unicodedata
from typing import NamedTuple

from pencilzero.base.text import Line

LONGEST_NAME = 48

_WRAPPING = re.compile(r"""["“”«»\[\]{}]|(?<!\w)['\u2018\u2019]|['\u2018\u2019](?!\w)""")
_SEPARATOR = re.compile(r"[\t;|\uff0c]|(?<=\S)\s+[-\u2013—]\s+|<?-+>|--+")


class Row(NamedTuple):
    """The names on one line of a file. In a map, the first is a region that borders the rest."""

    line: Line
    names: list[str]


def with_commas(text: str) -> str:
    """Return a line without its quotes and brackets, and with a comma for every separator."""
    bare = _WRAPPING.sub("", text.partition("#")[0]).strip()
    return _SEPARATOR.sub(",", re.sub(r":\s+", ": ", bare))


def cells(text: str) -> list[str]:
    """Return what stands between the commas."""
    return [cell.strip() for cell in text.split(",") if cell.strip()]


def hyphenated(name: str) -> str:
    """Return a name as one word in lower case, which is how it is written as a move."""
    return re.sub(r"[\s_-]+", "-", name.strip().lower())


def key(name: str) -> str:
    """Return what all spellings of a name share, whatever their case, accents or spaces."""
    letters = unicodedata.normalize("NFKD", hyphenated(name).casefold())
    return re.sub("[\u0300-\u036f]", "", letters).rstrip(".")


def plain_name(name: object) -> str:
    """Return a name from another format without the marks that separate names in ours."""
    bare = _SEPARATOR.sub(" ", _WRAPPING.sub("", unicodedata.normalize("NFC", str(name))))
    bare = " ".join(re.sub("[,:#]", " ", bare).split())
    # NumPy and spreadsheets may write the region 5 as 5.0 or 5.0e+00.
    is_float = re.fullmatch(r"\d{1,9}(\.0+|(\.\d+)?[eE]\+0?\d)", bare)
    return str(int(float(bare))) if is_float and float(bare).is_integer() else bare


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)[-+]?(\d+([.,]\d+)*\.?|\.\d+)(e[-+]?\d+)?%?", text))


def check_name(name: str, line: Line) -> None:
    if len(name) > LONGEST_NAME:
        raise line.error(f"{name[:20]!r}... is longer than a name's {LONGEST_NAME} characters")
    if not name.isprintable() or not any(map(str.isalnum, name)):
        raise line.error(f"{name!r} is not a name")


def refuse_hashes_in_names(text: str, origin: str) -> None:
    """Refuse `Ward #3` and a spreadsheet's `#N/A`, which would turn their line into a comment."""
    for number, line in enumerate(text.split("\n"), 1):
        if found := re.match(r"[^#]*?((?:\w+ ?)#\d+|#N/A|#[A-Z/0]+[!?])", line):
            raise Line(origin, number, line).error(
                f"# begins a comment, so {found[1]!r} cannot be a name; a comment needs '# '"
            )
