"""Lines of names, as people type them or spreadsheets save them."""

import itertools
import re
import unicodedata
from collections.abc import Mapping

from pencilzero.base.text import Line, split_lines
from pencilzero.envs.core import UserError

LONGEST_NAME = 48

_WRAPPING = re.compile(r"""["“”«»\[\]{}]|(?<!\w)['\u2018\u2019]|['\u2018\u2019](?!\w)""")
_SEPARATOR = re.compile(r"[\t;|\uff0c]|(?<=\S)\s+[-\u2013—]\s+|<?-+>|--+")
_HEADING = re.compile(
    r"(region|name|neighbou?r|border|from|to|source|target|node|vertex|colou?r)s?-?\d?"
)


def read_rows(option: str, value: str, built_in: Mapping[str, str]) -> list[Line]:
    """The lines of a file option, with a comma for every kind of separator and no headings."""
    origin = getattr(value, "path", option)
    text = "\n".join(map(with_commas, built_in.get(value, value).split("\n")))
    rows = [row for row in split_lines(text, origin) if cells(row.text)]
    if rows and rows[0].text.startswith("sep="):
        del rows[0]
    rows = _without_headings(rows)
    if not rows:
        raise UserError(f"{option}: {origin} is empty")
    return rows


def cells(text: str) -> list[str]:
    """What stands between the commas."""
    return [cell.strip() for cell in text.split(",") if cell.strip()]


def hyphenated(name: str) -> str:
    """A name as one word in lower case."""
    return re.sub(r"[\s_-]+", "-", name.strip().lower())


def key(name: str) -> str:
    """What all spellings of a name share, whatever their case, accents, spaces or final stop."""
    letters = unicodedata.normalize("NFKD", hyphenated(name).casefold())
    return re.sub("[\u0300-\u036f]", "", letters).rstrip(".")


def plain_name(name: object) -> str:
    """A name from another format, without the marks that part names in ours, or moves in a list."""
    bare = _SEPARATOR.sub(" ", _WRAPPING.sub("", unicodedata.normalize("NFC", str(name))))
    bare = " ".join(re.sub("[,:#]", " ", bare).split())
    # NumPy and spreadsheets may write the region 5 as 5.0 or 5.0e+00.
    is_float = re.fullmatch(r"\d{1,9}(\.0+|(\.\d+)?[eE]\+0?\d)", bare)
    return str(int(float(bare))) if is_float and float(bare).is_integer() else bare


def refuse_hashes_in_names(text: str, origin: str) -> None:
    """`Ward #3` and a spreadsheet's `#N/A` would lose the rest of their line to a comment."""
    for number, line in enumerate(text.split("\n"), 1):
        if found := re.match(r"[^#]*?((?:\w+ ?)#\d+|#N/A|#[A-Z/0]+[!?])", line):
            raise Line(origin, number, line).error(
                f"# begins a comment, so {found[1]!r} cannot be a name; a comment needs '# '"
            )


def check_name(name: str, line: Line) -> None:
    if len(name) > LONGEST_NAME:
        raise line.error(f"{name[:20]!r}... is longer than a name's {LONGEST_NAME} characters")
    if not name.isprintable() or not any(map(str.isalnum, name)):
        raise line.error(f"{name!r} is not a name")


def with_commas(line: str) -> str:
    bare = _WRAPPING.sub("", line.partition("#")[0]).strip()
    return _SEPARATOR.sub(",", re.sub(r":\s+", ": ", bare))


def _without_headings(rows: list[Line]) -> list[Line]:
    """Words that could head columns are plain names if more than one line uses such words."""
    suspects = [row for row in rows if any(map(_is_heading, _names(row)))]
    if len(suspects) != 1:
        return rows
    (heading,) = suspects
    words = [name for name in _names(heading) if _is_heading(name)]
    if len(words) < 2 or (len(rows) == 1 and all(word[-1].isdigit() for word in words)):
        return rows
    if heading != rows[0]:
        raise heading.error("headings must come first; put # before each line above them")
    for name in itertools.filterfalse(_is_heading, _names(heading)):
        raise heading.error(f"there is no use for a column {name!r}; remove it")
    return rows[1:]


def _names(row: Line) -> list[str]:
    return cells(re.sub(":" if "," in row.text else "[: ]", ",", row.text))


def _is_heading(name: str) -> bool:
    return bool(_HEADING.fullmatch(key(name)))
