"""A game as JSON: a line of a tournament's `games.jsonl`, or one that is saved by itself."""

import json
import re
from pathlib import Path
from typing import Any

from pencilzero.arena.records import LOG_FORMAT
from pencilzero.base.errors import UserError
from pencilzero.base.formats import check_format
from pencilzero.records.record import Context, Record

SIGN = re.compile(r"\A\s*\{")
_KINDS = {"game": str, "moves": list, "options": dict, "position": str, "to_move": int}


def split(text: str, _: Context) -> list[str]:
    """One object, however it is indented, or one on each line."""
    lines = [line for line in text.splitlines() if line.strip()]
    return lines if all(line.lstrip().startswith("{") for line in lines[:2]) else [text]


def read(text: str, context: Context) -> Record:
    """A log keeps the game's `options` beside it, in `tournament.json`."""
    try:
        line = json.loads(text)
        check_format(line.get("format_version"), LOG_FORMAT, "it")
        if any(not isinstance(line.get(key, kind()), kind) for key, kind in _KINDS.items()):
            raise TypeError
        game = context.make(line["game"], dict(line.get("options", context.options)))
        instance = tuple(line["instance"]) if "instance" in line else None
        start = game.generate(*instance) if instance else game.initial()
        if "position" in line:
            start = game.position(line["position"], line.get("to_move"))
        players, resigned = (
            tuple(map(str, line.get("seats", ()))),
            line.get("forfeit", {}).get("seat"),
        )
        if resigned not in (None, *range(game.seats)) or len(players) not in (0, game.seats):
            raise TypeError
        record = Record.of(
            start, line["moves"], instance=instance, players=players, resigned=resigned
        )
    except (json.JSONDecodeError, RecursionError, AttributeError, KeyError, TypeError):
        raise UserError("it is damaged, or is not the JSON of one of our games") from None
    if resigned is None and "returns" in line and not record.state.is_over:
        raise UserError(f"its game had ended, and in {game} it has not; set its options with env.")
    return record


def is_saved_game(file: Path) -> bool:
    """Tell whether a file holds what `write` writes, and nothing more."""
    keys = json.loads(file.read_bytes()).keys() - {"instance", "position", "to_move"}
    return keys == {"format_version", "game", "options", "moves"}


def write(record: Record) -> str:
    line: dict[str, Any] = {"game": record.game.name, "options": record.game.options}
    if record.instance:
        line["instance"] = record.instance
    if record.is_set_up:
        line |= {"position": record.states[0].diagram(), "to_move": record.states[0].to_move}
    line = {"format_version": LOG_FORMAT, **line, "moves": record.moves}
    return json.dumps(line) + "\n"
