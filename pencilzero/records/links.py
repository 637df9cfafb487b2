"""Games in links, one on each line: those of our own page, and of hexworld and trmph for Hex.

A link is read, and never fetched.
"""

import re
from dataclasses import replace
from urllib.parse import parse_qsl, unquote

from pencilzero.base.errors import UserError, unknown
from pencilzero.envs import registry
from pencilzero.envs.core.options import declared_options
from pencilzero.envs.notation.dialects import BLACK, WHITE
from pencilzero.records import logs
from pencilzero.records.record import Context, Record, Result
from pencilzero.records.stones import PASS, RESIGN, Step, StoneGame, record_of

_SITE = r"(?:https?://)?(?:www\.)?(?:hexworld\.org|trmph\.com)/"
SIGN = re.compile(rf"^[ \t]*<?(?:https?://|www\.|{_SITE}|#[\w%]+\?\S+=)", re.MULTILINE)
_OURS = re.compile(r"<?(?:https?://[^#\s]*)?#([\w%]+)(?:\?([^\s>]*))?>?")
_THEIRS = re.compile(
    rf"<?{_SITE}(?:board|hex/)[\w/.?=&-]*#(?P<size>\d\d?)(?:x(?P<rows>\d\d?))?[a-z\d]*+"
    r"(?P<moves>,[\w:,%]*?)?>?(?:[,;]?\s*+(?<=[\s,;])(?P<winner>[brw12]))?"
)
_LOSERS = {"b": WHITE, "1": WHITE, "r": BLACK, "w": BLACK, "2": BLACK}
_TOKEN = re.compile(r"swap|:[rf][bw]|:[sSp]|[a-z]\d+|.")
_WORDS = {"swap": "swap-pieces", ":s": "swap-pieces", ":S": "swap-sides", ":p": PASS}
_NUMBERS = "instance", "difficulty", "to_move", "at", "resigned"
_FIELDS = *_NUMBERS, "position", "moves", "player", "cause"
_OF_THE_PAGE = "seat", "judge", "paused", "draft", "draft_to_move"


def split(text: str, _: Context) -> list[re.Match[str]]:
    links = []
    for number, line in enumerate(text.split("\n"), 1):
        line = re.sub(r"(^|\s)#(?![\w%]+\?\S+=).*", "", line).strip()
        if link := _THEIRS.fullmatch(line.replace("%2C", ",")) or _OURS.fullmatch(line):
            links.append(link)
        elif line:
            raise UserError(
                f"line {number}: {line[:60]!r} holds no game, as only the links of hexworld and "
                "trmph and our own do; remove the line, or save its game as SGF"
            )
    return links


def read(link: re.Match[str], context: Context) -> Record:
    if link.re is _OURS:
        return _read_ours(unquote(link[1]), parse_qsl(link[2] or "", True), context)
    if link["rows"] not in (None, link["size"]):
        raise UserError(f"its board is {link['size']}x{link['rows']}, and ours have equal sides")
    # The moves after a second comma are those that its author had stepped back over.
    size, (shown, _, later) = int(link["size"]), unquote(link["moves"] or "")[1:].partition(",")
    result = Result(_LOSERS[link["winner"]]) if link["winner"] else None
    steps = _steps(shown + later.replace(",", ""))
    record = record_of("hex", StoneGame(size, steps, result=result), context)
    earlier = record_of("hex", StoneGame(size, _steps(shown)), context)
    count = len(earlier.moves)
    if record.states[0].diagram() != earlier.states[0].diagram():
        return earlier  # After a pass, the whole game starts later than what the link shows.
    return replace(record, shown=count) if count < len(record.moves) else record


def _steps(moves: str) -> list[Step]:
    steps, colour = [], BLACK
    for token in _TOKEN.findall(moves):
        if token.startswith((":r", ":f")):
            steps.append(Step("bw".index(token[2]), RESIGN))
        elif len(token) == 1:
            raise UserError(f"{token!r} is no part of a move; copy the link again")
        else:
            steps.append(Step(colour, _WORDS.get(token, token)))
            colour ^= token != ":S"
    return steps


def _read_ours(name: str, pairs: list[tuple[str, str]], context: Context) -> Record:
    """Read the fields that the page's `link.js` writes. It leaves out options at their default."""
    declared, fields = declared_options(registry.rules_of(name)), dict(pairs)
    options = {key: option.default for key, option in declared.items()}
    for key, value in pairs:
        if key.startswith("env."):
            importer = "\n" in value and getattr(declared.get(key[4:]), "importer", None)
            options[key[4:]] = importer(value) if importer else value
        elif key not in _FIELDS + _OF_THE_PAGE:
            raise unknown("field of a link", key, _FIELDS + _OF_THE_PAGE)
        elif key in _NUMBERS and not re.fullmatch(r"[0-9]{1,20}", value):
            raise UserError(f"{key} must be a whole number, not {value!r}")
    numbers = {key: int(fields[key]) for key in _NUMBERS if key in fields}
    saved = {"moves": "", **fields, **numbers, "game": name, "options": options}
    saved["seats"] = [value for key, value in pairs if key == "player"]
    if "instance" in numbers:
        saved["instance"] = numbers["instance"], numbers.get("difficulty", 100) / 100
    if "resigned" in numbers or "cause" in fields:
        saved["result"] = {"loser": numbers.get("resigned"), "cause": fields.get("cause", "resign")}
    record = logs.record_of(saved, context)
    return (
        replace(record, shown=min(numbers["at"], len(record.moves))) if "at" in numbers else record
    )
