"""Records that the page opens and saves. Their text comes and goes in the request."""

import base64
import binascii
from typing import Any

from pencilzero.base.errors import UserError
from pencilzero.base.text import decode
from pencilzero.envs.core.game import Game
from pencilzero.play.web.questions import Question, game_of, option_text, unusual_options
from pencilzero.records.formats import WRITERS, read_record
from pencilzero.records.record import Context


def open_record(question: Question) -> dict[str, Any]:
    """The match that the bytes in `file`, or else the `text`, hold."""
    try:
        data = base64.b64decode(question.get("file", str, ""))
    except (binascii.Error, ValueError):
        raise UserError("file must be in base64") from None
    text, here = decode(data, "it") if data else question.get("text", str, ""), question.game

    def make(name: str, options: dict[str, Any]) -> Game:
        kept = unusual_options(type(here.rules), here.options) if name == here.name else {}
        return game_of(
            name, kept | {key: option_text(value) or "null" for key, value in options.items()}
        )

    try:
        number = question.number("number", 0, 10**6, 0) or None
        record = read_record(text, Context(make, here.name), number)
    except UserError as error:
        raise UserError(f"This record cannot be opened: {error}.") from None
    match: dict[str, Any] = {
        "game": record.game.name,
        "options": unusual_options(type(record.game.rules), record.game.options),
        "moves": record.moves,
        "seats": [{"agent": "person"}] * record.game.seats,
    }
    if record.instance:
        match |= {"instance": record.instance[0], "difficulty": round(100 * record.instance[1])}
    if record.is_set_up:
        match |= {"position": record.states[0].diagram(), "to_move": record.states[0].to_move}
    return match


def save_record(question: Question) -> dict[str, Any]:
    record = question.record()
    kind = ".sgf" if hasattr(record.game.rules, "gtp") else ".json"
    return {"name": f"{record.game.name}{kind}", "text": WRITERS[kind].write(record)}
