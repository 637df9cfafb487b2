"""The formats in which games are read and saved. To add one, add an entry to `FORMATS`."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pencilzero.base.errors import UserError
from pencilzero.base.outputs import Output, Recogniser, write_outputs
from pencilzero.records import gomocup, links, logs, move_text, sgf, sheet
from pencilzero.records.record import Context, Record


class Reader(NamedTuple):
    sign: re.Pattern[str]
    """What a text in this format contains. A file's name plays no part."""
    split: Callable[[str, Context], Sequence[Any]]
    """Gives the games of a text, in whatever form `read` takes."""
    read: Callable[[Any, Context], Record]


class Writer(NamedTuple):
    suffix: str
    write: Callable[[Record], str]
    is_ours: Recogniser
    """Tells whether `write` made a file, which may then be replaced."""


class RecordFormat(NamedTuple):
    reader: Reader | None = None
    writer: Writer | None = None


FORMATS = (
    RecordFormat(writer=Writer(".svg", sheet.to_sheet, sheet.is_sheet)),
    RecordFormat(
        Reader(sgf.SIGN, sgf.split, sgf.read), Writer(".sgf", sgf.write, sgf.is_saved_game)
    ),
    RecordFormat(
        Reader(logs.SIGN, logs.split, logs.read), Writer(".json", logs.write, logs.is_saved_game)
    ),
    RecordFormat(Reader(gomocup.SIGN, lambda text, _: [text], gomocup.read)),
    RecordFormat(Reader(links.SIGN, links.split, links.read)),
    RecordFormat(Reader(re.compile(""), move_text.split, move_text.read)),  # Any other text.
)
WRITERS = {writer.suffix: writer for _, writer in FORMATS if writer}


def read_record(source: str | bytes, context: Context, number: int | None = None) -> Record:
    """Read a game in the first format whose sign the text has. `number` picks one of several."""
    text = source if isinstance(source, str) else sgf.text_of(source, "it")
    if not (text := re.sub("(?m)^```.*", "", text)).strip():  # Markdown's fences are no content.
        raise UserError("it is empty")
    reader = next(reader for reader, _ in FORMATS if reader and reader.sign.search(text))
    games = reader.split(text, context)
    if number is None and len(games) > 1:
        raise UserError(f"it holds {len(games):,} games; choose one, as with number=1")
    if (number or 1) > len(games):
        raise UserError(f"there is no game {number}, as it holds {len(games):,}")
    return reader.read(games[(number or 1) - 1], context)


def save(record: Record, file: str) -> None:
    """Write a game in the format that the file's ending names."""
    path = Path(file).expanduser()
    if (writer := WRITERS.get(path.suffix.lower())) is None:
        raise UserError(f"a record's name must end in {' or '.join(WRITERS)}, unlike {file!r}")
    write_outputs({Output(path, "a game's record", writer.is_ours): writer.write(record)})
