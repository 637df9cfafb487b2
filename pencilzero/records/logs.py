"""A game as JSON: a line of a tournament's `games.jsonl`, or one that is saved by itself."""

import json
import re
from pathlib import Path
from typing import Any

from pencilzero.arena.records import LOG_FORMAT, LoggedGame, failed_agent
from pencilzero.base.errors import UserError, unknown
from pencilzero.base.storage import check_format
from pencilzero.records.record import Context, Record, Result

SIGN = re.compile(r"\A\s*\{|^\{\"", re.MULTILINE)
_KINDS = {"game": str, "moves": list, "options": dict, "position": str, "to_move": int}
_SOMETIMES_SAVED = {"instance", "position", "to_move", "seats", "result"}
_KEYS = {*_KINDS, *_SOMETIMES_SAVED, *LoggedGame.__annotations__}


def _objects(text: str) -> list[tuple[int, str]]:
    """Return each object with the number of its line. A single one may be spread over lines."""
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    if not any(line.startswith("{") and line.endswith("}") for _, line in lines[:2]):
        return [(1, text)]
    for number, line in lines:
        if not line.startswith("{"):
            raise UserError(f"line {number}: {line[:60]!r} is not the JSON of a game; remove it")
    return lines


def read(text: str, context: Context) -> Record:
    number, text = context.pick(_objects(text))
    try:
        saved = json.loads(text)
        check_format(saved.get("format_version"), LOG_FORMAT, "it")
        if any(not isinstance(saved.get(key, kind()), kind) for key, kind in _KINDS.items()):
            raise TypeError
        for key in saved.keys() - _KEYS:
            raise UserError(f"line {number}: {unknown('key', key, _KEYS)}")
        record = record_of(saved, context)
    except (json.JSONDecodeError, RecursionError, AttributeError, KeyError, TypeError) as error:
        number += getattr(error, "lineno", 1) - 1
        raise UserError(f"line {number} is damaged, or not the JSON of one of our games") from None
    if "returns" in saved and not (record.state.is_over or record.result):
        raise UserError(f"its game had ended, and in {record.game} it has not; set env. options")
    return record


def record_of(saved: dict[str, Any], context: Context) -> Record:
    """Replay a saved game. A log has no `options`, since `tournament.json` beside it has them."""
    options = context.options if context.game in (None, saved["game"]) else {}
    game = context.make(saved["game"], dict(saved.get("options", options)))
    instance = tuple(saved["instance"]) if "instance" in saved else None
    start = game.generate(*instance) if instance else game.initial()
    if "position" in saved:
        start = game.position(saved["position"], saved.get("to_move"))
    record = Record.of(start, saved["moves"], instance=instance).between(saved.get("seats", ()))
    if forfeit := saved.get("forfeit"):
        cause = "forfeit" if failed_agent(saved) else "resign"  # type: ignore[arg-type]
        return record.ended(Result(forfeit["seat"], cause))
    return record.ended(Result(**saved["result"]) if "result" in saved else None)


def is_saved_game(file: Path) -> bool:
    """Tell whether a file holds what `write` writes, and nothing more."""
    keys = json.loads(file.read_bytes()).keys() - _SOMETIMES_SAVED
    return keys == {"format_version", "game", "options", "moves"}


def write(record: Record) -> str:
    saved: dict[str, Any] = {"game": record.game.name, "options": record.game.options}
    if record.instance:
        saved["instance"] = record.instance
    if record.is_set_up:
        saved |= {"position": record.states[0].diagram(), "to_move": record.states[0].to_move}
    if record.players:
        saved["seats"] = record.players
    if record.result:
        saved["result"] = record.result._asdict()
    return json.dumps({"format_version": LOG_FORMAT, **saved, "moves": record.moves}) + "\n"
