"""The names of regions and nodes: how they are compared, cleaned and checked."""

import re
import unicodedata
from typing import NamedTuple

from pencilzero.base.text import Line, check_length

LONGEST_NAME = 48

_WRAPPING = re.compile(r"""["“”«»\[\]{}]|(?<!\w)['\u2018\u2019]|['\u2018\u2019](?!\w)""")
_SEPARATOR = re.compile(r"[\t;|\uff0c]|(?<=\S)\s+[-\u2013—]\s+|<?-+>|--+")
_HASH_IN_NAME = re.compile(r"[^#]*?((?<!\w)\w++(?: ?#\d+|#(?=[,;\t]))|#N/A|#[A-Z/0]+[!?])")
STRAY_MARK = re.compile(r"[=^~<>\\`?*$]")
"""A mark that no name has: the sign of a formula, a footnote, or a syntax that we do not read."""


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


def stem(name: str) -> str:
    """Return what the names of a series share, such as `Region 1` and `region_2`."""
    return re.sub(r"-?\d+", "", key(name))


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


def check_marks(name: str, line: Line) -> None:
    """Refuse a name in a user's file that has a stray mark or half a pair of brackets."""
    if STRAY_MARK.search(name) or name.count("(") != name.count(")"):
        raise line.error(f"{name!r} is not a name; remove the marks, or put # before a remark")


def check_lines(text: str, origin: str) -> None:
    """Refuse an overlong line, and a name such as `Ward #3`, whose end would become a comment."""
    for number, spaced in enumerate(text.split("\n"), 1):
        check_length(line := Line(origin, number, "", spaced))
        if found := _HASH_IN_NAME.match(spaced):
            raise line.error(
                f"# begins a comment, so {found[1]!r} cannot be a name; a comment needs '# '"
            )
