"""The formats in which games are read and saved. To add one, add it to `READERS` or `WRITERS`."""

import re
from pathlib import Path

from pencilzero.base.errors import UserError
from pencilzero.base.outputs import Output, write_outputs
from pencilzero.records import gomocup, links, logs, move_text, sgf, sheet
from pencilzero.records.record import Context, Record

READERS = {
    sgf.SIGN: sgf.read,
    logs.SIGN: logs.read,
    gomocup.SIGN: gomocup.read,
    links.SIGN: links.read,
}
"""Each reader, by what the texts in its format contain. A file's name plays no part."""
WRITERS = {
    ".svg": (sheet.to_sheet, sheet.is_sheet),
    ".sgf": (sgf.write, sgf.is_saved_game),
    ".json": (logs.write, logs.is_saved_game),
}
"""Each writer, with the test of whether it made a file, which may then be replaced."""


def read_record(source: str | bytes, context: Context) -> Record:
    """Read a game in the first format whose sign the text has, or else as a list of moves."""
    text = source if isinstance(source, str) else sgf.text_of(source, "it")
    if not (text := re.sub("(?m)^```.*", "", text)).strip():  # Markdown's fences are no content.
        raise UserError("it is empty")
    read = next((read for sign, read in READERS.items() if sign.search(text)), move_text.read)
    return read(text, context)


def save(record: Record, file: str) -> None:
    """Write a game in the format that the file's ending names."""
    path = Path(file).expanduser()
    if path.suffix.lower() not in WRITERS:
        raise UserError(f"a record's name must end in {' or '.join(WRITERS)}, unlike {file!r}")
    write, is_ours = WRITERS[path.suffix.lower()]
    write_outputs({Output(path, "a game's record", is_ours): write(record)})
