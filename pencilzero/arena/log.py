"""`games.jsonl`: one game a line, appended as it ends."""

import json
import math
import threading
from pathlib import Path
from typing import Any

from pencilzero.arena.records import LOG_FORMAT, LoggedGame
from pencilzero.base.errors import UserError
from pencilzero.base.storage import check_format, write_atomically

LOG = "games.jsonl"
_FIELDS = {"game": str, "seed": int, "opening": int, "seats": list, "moves": list, "returns": list}


class GameLog:
    """A tournament's games so far. Any thread may add one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.records: list[LoggedGame] = []
        self._lock = threading.Lock()
        self._sound_bytes, self._needs_newline = 0, False
        if path.exists():
            self._read()

    def append(self, record: LoggedGame) -> None:
        """Write after the last whole game, over whatever a crash or a full disk left there."""
        with self._lock:
            line = b"\n" * self._needs_newline + json.dumps(record).encode() + b"\n"
            try:
                with self.path.open("ab") as file:
                    if file.tell() != self._sound_bytes:
                        file.truncate(self._sound_bytes)
                    file.write(line)
            except OSError as error:
                raise UserError(f"cannot write {self.path}: {error.strerror}") from None
            self._sound_bytes += len(line)
            self._needs_newline = False
            self.records.append(record)

    def replace(self, records: list[LoggedGame]) -> None:
        """Rewrite the log so that it holds only these games."""
        data = "".join(json.dumps(record) + "\n" for record in records).encode()
        write_atomically(self.path, data)
        self.records, self._sound_bytes, self._needs_newline = records, len(data), False

    def _read(self) -> None:
        try:
            lines = self.path.read_bytes().rstrip(b"\0").splitlines(keepends=True)
        except OSError as error:
            raise UserError(f"cannot read {self.path}: {error.strerror}") from None
        for number, line in enumerate(lines, 1):
            where = f"{self.path}, line {number}"
            if line.strip():
                try:
                    value = json.loads(line)
                except ValueError:
                    if number == len(lines):  # torn by a crash, and so to be played again
                        return
                    raise UserError(f"{where} is damaged; delete it to go on") from None
                self.records.append(self._checked(value, where))
            self._sound_bytes += len(line)
            self._needs_newline = not line.endswith(b"\n")

    def _checked(self, value: Any, where: str) -> LoggedGame:
        version = value.get("format_version") if type(value) is dict else None
        check_format(version, LOG_FORMAT, where)
        if not _is_a_game(value):
            raise UserError(f"{where} is not the record of a game")
        first = self.records[0] if self.records else value
        if (value["game"], len(value["seats"])) != (first["game"], len(first["seats"])):
            raise UserError(f"{where} is a game of {value['game']}, unlike those before it")
        return value


def _is_a_game(value: dict[str, Any]) -> bool:
    if not all(isinstance(value.get(key), kind) for key, kind in _FIELDS.items()):
        return False
    seats, returns = value["seats"], value["returns"]
    scores = value.get("scores", returns)
    return (
        len(seats) == len(returns) > 0
        and all(isinstance(text, str) for text in seats + value["moves"])
        and all(isinstance(number, int | float) and abs(number) <= 1 for number in returns)
        and (len(seats) == 1 or bool(value.get("graded")) or abs(sum(returns)) < 1e-6)
        and isinstance(scores, list)
        and len(scores) == len(seats)
        and all(isinstance(number, int | float) and math.isfinite(number) for number in scores)
        and isinstance(value.get("dice", 0), int)
    )
