"""Read a record in any format that we know. Its text says which, and not its name."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pencilzero.base.errors import UserError
from pencilzero.base.text import split_lines
from pencilzero.envs.notation.move_lists import typed_moves
from pencilzero.records import gomocup, links, logs, sgf
from pencilzero.records.record import Record
from pencilzero.records.stones import Make, record_of

Item = TypeVar("Item")
_RESULT = re.compile(r"(?:^|[\s,;])(?:\d+\.\s*)?(?:(resigns?)|1-0|0-1|1/2-1/2|\*)\.?$", re.I)


def read_record(
    text: str,
    make: Make,
    likely: str | None = None,
    number: int | None = None,
    logged_options: Mapping[str, Any] = {},
) -> Record:
    """`likely` names the game where the record leaves it open. `number` picks one of several."""
    if re.search(r"\(\s*;\s*[A-Za-z]+\s*\[", text):
        nodes = _pick(sgf.games_in(text), number)
        name = sgf.name_of(nodes, likely)
        return record_of(name, sgf.stones_of(nodes, name), make)
    if text.lstrip().startswith("{"):
        return logs.read_line(_pick(logs.games_in(text), number), make, logged_options)
    if gomocup.HEADING.match(text):
        return record_of("gomoku", gomocup.read_psq(_pick([text], number)), make)
    if found := [line for line in text.splitlines() if links.LINK.fullmatch(line)]:
        return record_of("hex", links.read_link(_pick(found, number)), make)
    return _of_moves(_pick([text], number), make, likely)


def _pick(games: Sequence[Item], number: int | None) -> Item:
    if number is None and len(games) > 1:
        raise UserError(f"it holds {len(games):,} games; choose one, as with number=1")
    if (number or 1) > len(games):
        raise UserError(f"there is no game {number}, as it holds {len(games):,}")
    return games[(number or 1) - 1]


def _of_moves(text: str, make: Make, name: str | None) -> Record:
    """All its lines are one game, which may close with its result."""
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
