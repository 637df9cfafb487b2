"""Records that the page opens and saves. Their text comes and goes in the request."""

import base64
from typing import Any

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.play.web.questions import Question, option_text, unusual_options
from pencilzero.records.formats import WRITERS, read_record
from pencilzero.records.record import Context


def open_record(question: Question) -> dict[str, Any]:
    """Return the match that the bytes in `file`, or else the `text`, hold.

    The page's game and options count only for a record that says nothing of its board.
    """
    try:
        data = base64.b64decode(question.get("file", str, ""))
    except ValueError:
        raise UserError("file must be in base64") from None
    source, here = data or question.get("text", str, ""), question.game

    def make(name: str, options: dict[str, Any]) -> Game:
        texts = {key: option_text(value) or "null" for key, value in options.items()}
        return question.game_of(name, texts)

    try:
        number = question.number("number", 0, 10**6, 0) or None
        record = read_record(source, Context(make, here.name, here.options, number))
    except UserError as error:
        raise UserError(f"This record cannot be opened: {str(error).rstrip('.')}.") from None
    match: dict[str, Any] = {
        "game": record.game.name,
        "options": unusual_options(type(record.game.rules), record.game.options),
        "moves": record.moves,
        "players": record.players,
        "seats": [{"agent": "person"}] * record.game.seats,
    }
    if record.shown is not None:
        match["shown"] = record.shown
    if record.result:
        match |= {"resigned": record.result.loser, "cause": record.result.cause}
    if record.instance:
        match |= {"instance": record.instance[0], "difficulty": round(100 * record.instance[1])}
    if record.is_set_up:
        match |= {"position": record.states[0].diagram(), "to_move": record.states[0].to_move}
    return match


def save_record(question: Question) -> dict[str, Any]:
    """Return the name and the text of a file with the game, its players and its result."""
    record = question.record()
    kind = ".sgf" if hasattr(record.game.rules, "gtp") else ".json"
    write, _ = WRITERS[kind]
    return {"name": f"{record.game.name}{kind}", "text": write(record)}
