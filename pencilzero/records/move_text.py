"""Games that are written as plain lists of moves."""

import re

from pencilzero.base.errors import UserError
from pencilzero.base.text import split_lines
from pencilzero.envs.notation.move_lists import typed_moves
from pencilzero.records.record import Context, Record

_RESULT = re.compile(r"(?:^|[\s,;])(?:\d+\.\s*)?(?:(resigns?)|1-0|0-1|1/2-1/2|\*)\.?$", re.I)


def split(text: str, _: Context) -> list[str]:
    return [text]


def read(text: str, context: Context) -> Record:
    """All its lines are one game, which may close with its result."""
    make, name = context.make, context.game
    if re.match(r"\s*(https?://|www\.)", text):
        raise UserError("only the links of hexworld and trmph hold a game; save this one as SGF")
    if not (line := " ".join(line.text for line in split_lines(text, ""))):
        raise UserError("it is empty")
    if name is None:
        raise UserError(
            "it is not SGF, .psq or our JSON; if it lists moves, name their game, as in env=hex"
        )
    has_resigned = False
    while result := _RESULT.search(line):
        line, has_resigned = line[: result.start()].rstrip(), has_resigned or bool(result[1])
    game = make(name, {})
    if "swap" in game.options and "swap" in line.lower():
        game = make(name, {"swap": True})
    record = Record.of(game.initial(), typed_moves(game, line))
    resigned = record.state.to_move if has_resigned else None
    return Record(record.states, record.moves, resigned=resigned)
