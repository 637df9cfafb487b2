"""Write a record: as a sheet of diagrams, as SGF, or as JSON."""

from pathlib import Path

from pencilzero.base.errors import UserError
from pencilzero.base.outputs import Output, write_outputs
from pencilzero.records import logs, sgf, sheet
from pencilzero.records.record import Record

WRITERS = {".svg": sheet.to_sheet, ".sgf": sgf.write_sgf, ".json": logs.write_line}
_RECOGNISERS = {".svg": sheet.is_sheet, ".sgf": sgf.is_saved_game, ".json": logs.is_saved_game}


def save(record: Record, file: str) -> None:
    path = Path(file).expanduser()
    kind = path.suffix.lower()
    if kind not in WRITERS:
        raise UserError(f"a record's name must end in .svg, .sgf or .json, unlike {file!r}")
    write_outputs({Output(path, "a game's record", _RECOGNISERS[kind]): WRITERS[kind](record)})
