"""Games as plain lists of moves, with or without the tags and the result that PGN has."""

import bisect
import contextlib
import re

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.move_lists import first_turn_number, move_lines, typed_moves
from pencilzero.records.record import Context, Record, Result, read_result
from pencilzero.records.stones import gomoku_rule, under_its_own_rule

Lines = list[tuple[str, str]]
"""Where each line is in the text, and what it says."""

_TAG = re.compile(r'\[(\w+) "(.*)"\]')
_END = re.compile(
    r"(?=.)(?:(?:^|[\s,;])(?:\d{1,4}\. ?)?(?P<resigns>resigns?)\.?)?"
    r"(?:(?:^|[\s,;])(?P<result>1-0|0-1|1/2-1/2|\*)\.?)?$",
    re.IGNORECASE,
)
_WRAPPED_WIDTH = 60


def read(text: str, context: Context) -> Record:
    if context.game is None:
        raise UserError(
            "it is not SGF, .psq or our JSON; if it lists moves, name their game, as in env=hex"
        )
    game = context.make(context.game, options := dict(context.options))
    lines = context.pick(_games(game, text))
    tags = {tag[1].lower(): tag[2] for _, line in lines if (tag := _TAG.fullmatch(line))}
    lines = [(place, line) for place, line in lines if not _TAG.fullmatch(line)]
    ends = [(place, end) for place, line in lines if (end := _END.search(line))]
    for place, end in ends:
        if end["result"] and tags.setdefault("result", end["result"]) != end["result"]:
            raise UserError(f"{place}: {end['result']} is not the result given before; correct one")
    for key in tags.keys() & {"fen", "setup", "position"}:
        raise UserError(f"its tag {key!r} sets up a board; give that as position= instead")
    if "swap" in game.options and any("swap" in line.lower() for _, line in lines):
        options["swap"] = True
    if size := tags.get("size", tags.get("boardsize")):
        options["size"] = size
    named = " ".join(tags.get(key, "") for key in ("rule", "rules", "variant"))
    rule = gomoku_rule(named) if game.name == "gomoku" else {}
    game = context.make(game.name, options | rule)
    if isinstance(record := _replay(game, lines), UserError):
        fails = lambda count: isinstance(_replay(game, lines[: count + 1]), UserError)  # noqa: E731
        first = bisect.bisect_left(range(len(lines)), True, key=fails)
        raise UserError(f"{lines[first][0]}: {_replay(game, lines[: first + 1])}")
    result = read_result(tags.get("result", ""))
    if any(end["resigns"] for _, end in ends) and not record.state.is_over:
        result = Result(result.loser if result else record.state.to_move, "resign")
    elif result and not rule:
        record = under_its_own_rule(record, context)
    elif not rule:
        with contextlib.suppress(UserError):  # With env.rule=standard, it is simply unfinished.
            record = under_its_own_rule(record, context)
    players = [tags[name] for seat in game.rules.seat_names if (name := seat.lower()) in tags]
    return record.between(players if len(players) == game.seats else ()).ended(result)


def _games(game: Game, text: str) -> list[Lines]:
    """Return a game for each line, unless the lines are numbered, tagged or wrapped as one."""
    if not (lines := move_lines(text, game.rules.split_moves)):
        raise UserError("it has only comments")
    games, is_one = [lines[:1]], _is_one_game(game, lines)
    for place, line in lines[1:]:
        first, last = games[-1][0][1], games[-1][-1][1]
        may_go_on = is_one or _TAG.fullmatch(first) or first_turn_number(first)
        is_new = _END.search(last) or _TAG.fullmatch(line) or first_turn_number(line) == 1
        if (is_new or not may_go_on) and not (_TAG.fullmatch(last) or _END.match(line)):
            games.append([])
        games[-1].append((place, line))
    for (place, line), *_ in games if games[1:] else ():  # A heading must not count as a game.
        for move in game.rules.split_moves(_END.sub("", _TAG.sub("", line)))[:1]:
            try:
                game.action(move)
            except UserError as error:
                raise UserError(f"{place}: {error} Remove it, or begin it with #.") from None
    return games


def _is_one_game(game: Game, lines: Lines) -> bool:
    """Tell whether the lines hold a turn each, or are a legal game that an editor has wrapped."""
    texts = [_END.sub("", line) for place, line in lines if place.startswith("line")]
    counts = ((len(game.rules.split_moves(t)), len(re.findall(r"[^\s,;]+", t))) for t in texts)
    if texts and all(moves <= min(words, game.seats) for moves, words in counts):
        return True
    is_wrapped = texts[1:] and all(len(text) >= _WRAPPED_WIDTH for text in texts[:-1])
    return bool(is_wrapped) and isinstance(_replay(game, lines), Record)


def _replay(game: Game, lines: Lines) -> Record | UserError:
    text = re.sub(r" \d{1,4}\.$", "", " ".join(_END.sub("", line) for _, line in lines))
    try:
        return Record.of(game.initial(), typed_moves(text, game.rules.split_moves))
    except UserError as error:
        return error
