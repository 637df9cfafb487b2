"""Read the text files that people write, however their editor saved them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from pencilzero.base.errors import UserError

MAX_BYTES = 16 * 2**20
LONGEST_LINE = 20_000

_ENCODINGS = "utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"
_SAMPLE_BYTES = 2**16
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](?!(?i:utf-?(?:16|32)))([\w.-]+)""")
_INVISIBLE = re.compile("[\ufeff\u200b\x1a]")


class Line(NamedTuple):
    """A line with something on it, without its comment and with single spaces."""

    origin: str
    number: int
    text: str
    spaced: str = ""
    """The same with its spaces and tabs as they were."""

    def error(self, problem: str) -> UserError:
        """Return an error that names this line. Line 0 stands for the whole file."""
        place = f", line {self.number}" if self.number else ""
        if len(problem) > 400:  # It quotes something huge. The remedy is at its end.
            problem = f"{problem[:100]} ... {problem[-150:]}"
        return UserError(f"{self.origin}{place}: {problem}")


def read_bytes(path: str | Path) -> bytes:
    """Return the contents of a file that is no larger than the limit for text files."""
    data = _head(path, MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB")
    return data


def read_text(path: str | Path) -> str:
    """Return a file's text, as `decode` gives it."""
    return decode(read_bytes(path), path)


def decode(data: bytes, path: str | Path, declared: str | None = None) -> str:
    """Turn a file's bytes into text with plain line ends and no invisible marks.

    `declared` is the encoding that the file itself names, as SGF's `CA` does. An XML declaration
    is found here. Other files may be in UTF-8, UTF-16, UTF-32 or Windows-1252.
    """
    if xml := _XML_ENCODING.match(data):
        declared = xml[1].decode()
    encoding = declared or _encoding(data, path)
    try:
        text = data.decode(encoding)
    except (LookupError, ValueError):
        raise UserError(f"{path} cannot be read as {encoding}; save it in UTF-8") from None
    if "\0" in text or "\ufffd" in text:
        raise _not_text(path)
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", re.sub(r"\r{1,2}\n|\r", "\n", text)))


def split_lines(text: str, origin: str) -> list[Line]:
    """Return the lines that hold something. `#` begins a comment."""
    return list(_filled(text.split("\n"), origin))


def check_length(line: Line) -> None:
    """Refuse a line that is far longer than any row of a table or a grid."""
    if len(line.spaced) > LONGEST_LINE:
        raise line.error(f"this line has over {LONGEST_LINE:,} characters; shorten or break it")


def stream_lines(path: str | Path) -> Iterator[Line]:
    """Yield the lines of a file of any size, reading it only as far as they are asked for."""
    encoding = _encoding(_head(path, _SAMPLE_BYTES), path)
    with Path(path).expanduser().open(encoding=encoding, errors="replace") as file:
        yield from _filled((_INVISIBLE.sub("", line).rstrip("\n") for line in file), str(path))


def _filled(lines: Iterable[str], origin: str) -> Iterator[Line]:
    for number, line in enumerate(lines, 1):
        spaced = line.partition("#")[0]
        if words := spaced.split():
            yield Line(origin, number, " ".join(words), spaced)


def _head(path: str | Path, size: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None


def _encoding(data: bytes, path: str | Path) -> str:
    import chardet

    found = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS)["encoding"]
    if found is None:
        raise _not_text(path)
    return found


def _not_text(path: str | Path) -> UserError:
    return UserError(f"{path} is not a text file; save it as plain text or CSV, in UTF-8")
