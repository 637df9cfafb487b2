"""Games as plain lists of moves, with or without the tags and the result that PGN has."""

import bisect
import re
from dataclasses import dataclass, field

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.notation.move_lists import first_turn_number, move_lines, typed_moves
from pencilzero.records.record import Context, Record, Result, read_result
from pencilzero.records.stones import gomoku_rule, under_its_own_rule

_TAG = re.compile(r'\[(\w+) "(.*)"\]')
_END = re.compile(
    r"(?:(?:^|[\s,;])(?:\d{1,4}\. ?)?(resigns?)\.?)?(?:(?:^|[\s,;])(1-0|0-1|1/2-1/2|\*)\.?)?$", re.I
)
_WRAPPED_WIDTH = 60


@dataclass
class Listing:
    """One game of a text."""

    lines: list[tuple[str, str]] = field(default_factory=list)
    """Where each line of moves is in the text, and what it says."""
    tags: dict[str, str] = field(default_factory=dict)
    has_resigned: bool = False


def split(text: str, context: Context) -> list[Listing]:
    """Return a game for each line, unless the lines are numbered, tagged or wrapped as one."""
    if context.game is None:
        raise UserError(
            "it is not SGF, .psq or our JSON; if it lists moves, name their game, as in env=hex"
        )
    game = context.make(context.game, dict(context.options))
    lines = move_lines(text, game.rules.split_moves)
    is_one = _is_one_game(game, lines)
    listings, goes_on = list[Listing](), False
    for place, line in lines:
        tag, turn = _TAG.fullmatch(line), first_turn_number(line)
        if not goes_on or (listings[-1].lines and (tag or turn == 1)):
            is_only_an_end = listings and _END.match(line)
            listings += [] if is_only_an_end else [Listing()]
        listing, end = listings[-1], _END.search(line)
        assert end is not None
        if tag:
            listing.tags[tag[1].lower()] = tag[2]
        else:
            listing.lines.append((place, line[: end.start()]))
            listing.has_resigned |= bool(end[1])
            if end[2] and listing.tags.setdefault("result", end[2]) != end[2]:
                raise UserError(f"{place}: {end[2]} is not the result given before; correct one")
        is_marked = listing.tags or first_turn_number(listing.lines[0][1])
        goes_on = bool(is_one or is_marked) and not end[0]
    if not listings:
        raise UserError("it has only comments")
    for listing in listings if listings[1:] else ():  # A heading must not count as a game.
        for place, line in [] if listing.tags else listing.lines[:1]:
            for move in game.rules.split_moves(line)[:1]:
                try:
                    game.action(move)
                except UserError as error:
                    raise UserError(f"{place}: {error} Remove it, or begin it with #.") from None
    return listings


def read(listing: Listing, context: Context) -> Record:
    lines, tags, options = listing.lines, listing.tags, dict(context.options)
    game = context.make(str(context.game), options)
    if "swap" in game.options and any("swap" in line.lower() for _, line in lines):
        options["swap"] = True
    if size := tags.get("size", tags.get("boardsize")):
        options["size"] = size
    for key in tags.keys() & {"fen", "setup", "position"}:
        raise UserError(f"its tag {key!r} sets up a board; give that as position= instead")
    named = " ".join(tags.get(key, "") for key in ("rule", "rules", "variant"))
    rule = gomoku_rule(named) if game.name == "gomoku" else {}
    game = context.make(game.name, options | rule)
    if isinstance(record := _replay(game, lines), UserError):
        fails = lambda count: isinstance(_replay(game, lines[: count + 1]), UserError)  # noqa: E731
        first = bisect.bisect_left(range(len(lines)), True, key=fails)
        raise UserError(f"{lines[first][0]}: {_replay(game, lines[: first + 1])}")
    result = read_result(tags.get("result", ""))
    if result and not rule and not listing.has_resigned:
        record = under_its_own_rule(record, context)
    if listing.has_resigned and not record.state.is_over:
        result = Result(result.loser if result else record.state.to_move, "resign")
    players = [tags[name] for seat in game.rules.seat_names if (name := seat.lower()) in tags]
    return record.between(players if len(players) == game.seats else ()).ended(result)


def _replay(game: Game, lines: list[tuple[str, str]]) -> Record | UserError:
    text = re.sub(r" \d{1,4}\.$", "", " ".join(line for _, line in lines))
    try:
        return Record.of(game.initial(), typed_moves(text, game.rules.split_moves))
    except UserError as error:
        return error


def _is_one_game(game: Game, lines: list[tuple[str, str]]) -> bool:
    """Tell whether the lines hold a turn each, or are a legal game that an editor has wrapped."""
    texts = [_END.sub("", line) for place, line in lines if place.startswith("line")]
    counts = ((len(game.rules.split_moves(t)), len(re.findall(r"[^\s,;]+", t))) for t in texts)
    if texts and all(moves <= min(words, game.seats) for moves, words in counts):
        return True
    is_wrapped = texts[1:] and all(len(text) >= _WRAPPED_WIDTH for text in texts[:-1])
    return bool(is_wrapped) and isinstance(_replay(game, [("", t) for t in texts]), Record)
