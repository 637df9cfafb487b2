"""The settings that say where a game starts: a position, a record, and then moves."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pencilzero.arena.manifest import Manifest
from pencilzero.base.errors import UserError, errors_in
from pencilzero.base.text import read_bytes, read_text
from pencilzero.envs import registry
from pencilzero.envs.core.behaviour import without_digest
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.instances import OPTION
from pencilzero.envs.core.move_lists import typed_moves
from pencilzero.records.formats import read_record
from pencilzero.records.record import Context, Record
from pencilzero.settings.game import GameSettings
from pencilzero.settings.schema import setting

POSITION_HELP = "a diagram: a file, or text such as position=..X/.O./..."
TO_MOVE_HELP = "in that position, a seat by number from 0 or by name: as its stones suggest"


@dataclass(kw_only=True)
class StartSettings(GameSettings):
    position: str | None = setting(None, POSITION_HELP)
    to_move: str | None = setting(None, TO_MOVE_HELP)
    record: str | None = setting(
        None,
        "a game: an SGF, .psq or games.jsonl file, a list of moves, or a link",
    )
    number: int | None = setting(None, "which game, of a record that has several", 1)
    until: int | None = setting(None, "take only so many of the record's moves", 0)
    moves: str = setting("", "the moves from there on, as in moves='d4 c3'")

    def start(self, stored: Mapping[str, Any] | None = None) -> Record:
        """`stored` is the game that an agent's files name."""
        require_position_for(self.to_move, self.position)
        if self.record is None and (self.number is not None or self.until is not None):
            raise UserError("number and until are for a record=")
        if self.record is not None and self.position is not None:
            raise UserError("give a position or a record, not both")
        if self.record is not None:
            record = self._read(self.record, stored)
        elif self.position is not None:
            game = self.game(stored)
            record = Record.of(game.position(file_or_text(self.position), self.to_move))
        else:
            record = Record.of(self.game(stored).initial())
        return record.play_all(typed_moves(self.moves, record.state.split_moves))

    def _read(self, source: str, stored: Mapping[str, Any] | None) -> Record:
        defined = registry.load_game_file(self.game_file) if self.game_file else []
        likely = self.env.get("name") or (stored["name"] if stored else None)
        likely = likely or (defined[0] if len(defined) == 1 else None)

        def make(name: str, options: dict[str, Any]) -> Game:
            own = stored["options"] if stored and stored["name"] == name else {}
            self.keeps_instances = OPTION in options
            game = self.game({"name": name, "options": own | options})
            if game.name != name:
                raise UserError(f"it is a game of {name}, not {game.name}")
            if (stated := game.options | options) != game.options:  # A link's options are text.
                stated = registry.remake({"name": name, "options": stated}).options
            recorded = without_digest(game.identity()) | {"options": stated}
            if difference := game.difference(recorded, instance=True):
                raise UserError(difference)
            return game

        is_file = _is_file(source)
        text = read_bytes(source) if is_file else file_or_text(source)
        is_log = is_file and source.lower().endswith((".jsonl", ".json"))
        beside = Manifest.read(Path(source).expanduser().parent) if is_log else None
        with errors_in(source if is_file else "record"):
            options = beside.game["options"] if beside else {}
            context = Context(make, likely and str(likely).lower(), options, self.number)
            record = read_record(text, context)
        if self.until is not None and self.until > len(record.moves):
            raise UserError(f"until is {self.until}, but the record has {len(record.moves)} moves")
        until = record.shown if self.until is None else self.until
        return record if until is None else record.first(until)


def require_position_for(to_move: str | None, position: str | None) -> None:
    if to_move is not None and position is None:
        raise UserError("to_move is for a position=")


def file_or_text(value: str) -> str:
    """What looks like a file's name must be one."""
    looks_like_a_file = re.fullmatch(r"[^\n#(\[{]*\w\.(?![xoXO]+$)[A-Za-z]{2,5}", value)
    return read_text(value) if _is_file(value) or looks_like_a_file else value


def _is_file(value: str) -> bool:
    return os.path.isfile(os.path.expanduser(value))  # noqa: PTH111, PTH113 (these never raise)
