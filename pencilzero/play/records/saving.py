"""Write a record: as a sheet of diagrams, as SGF, or as JSON."""

from pathlib import Path

from pencilzero.envs.core.errors import UserError
from pencilzero.play.records import logs, sgf, sheet
from pencilzero.play.records.record import Record
from pencilzero.storage import require_replaceable, write_atomically

WRITERS = {".svg": sheet.to_sheet, ".sgf": sgf.write_sgf, ".json": logs.write_line}
_OUR_MARKS = {".svg": sheet.MARK, ".sgf": sgf.MARK, ".json": '"options": {'}


def save(record: Record, file: str) -> None:
    path = Path(file).expanduser()
    kind = path.suffix.lower()
    if kind not in WRITERS:
        raise UserError(f"a record's name must end in .svg, .sgf or .json, unlike {file!r}")
    require_replaceable(
        path, "a game's record", lambda old: _OUR_MARKS[kind] in old.read_text("utf-8")
    )
    write_atomically(path, WRITERS[kind](record))
