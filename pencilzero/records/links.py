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
_MOVE = r"swap|:[rf][bw]|:[sSp]|[a-z]\d+"
# The moves after a second comma are those that the link's author had stepped back over.
_THEIRS = re.compile(
    rf"<?{_SITE}(?:board|hex/)[\w/.?=&-]*#(?P<size>\d\d?)(?:x(?P<rows>\d\d?))?[a-z\d]*+"
    rf"(?:,(?P<moves>(?P<shown>(?:{_MOVE})*+)(?:,|{_MOVE})*+))?>?"
    r"(?:[,;]?\s*+(?<=[\s,;])(?P<winner>[brw12]))?"
)
_WINS = {**dict.fromkeys("b1", Result(loser=WHITE)), **dict.fromkeys("rw2", Result(loser=BLACK))}
_WORDS = {"swap": "swap-pieces", ":s": "swap-pieces", ":S": "swap-sides", ":p": PASS}
_NUMBERS = "instance", "difficulty", "to_move", "at", "resigned"
_FIELDS = *_NUMBERS, "position", "moves", "player", "cause"
_OF_THE_PAGE = "seat", "judge", "paused", "draft", "draft_to_move"


def read(text: str, context: Context) -> Record:
    links = []
    for number, line in enumerate(text.split("\n"), 1):
        line = re.sub(r"(^|\s)#(?![\w%]+\?\S+=).*", "", line).strip()
        if link := _THEIRS.fullmatch(unquote(line)) or _OURS.fullmatch(line):
            links.append(link)
        elif line:
            raise UserError(
                f"line {number}: {line[:60]!r} holds no game, as only the links of hexworld and "
                "trmph and our own do; copy it again, remove it, or save its game as SGF"
            )
    link = context.pick(links)
    return _read_ours(link, context) if link.re is _OURS else _read_theirs(link, context)


def _read_theirs(link: re.Match[str], context: Context) -> Record:
    if link["rows"] not in (None, link["size"]):
        raise UserError(f"its board is {link['size']}x{link['rows']}, and ours have equal sides")
    size, result = int(link["size"]), _WINS.get(link["winner"])
    record = record_of("hex", StoneGame(size, _steps(link["moves"]), result=result), context)
    shown = record_of("hex", StoneGame(size, _steps(link["shown"])), context)
    if record.states[0].diagram() != shown.states[0].diagram():
        return shown  # After a pass, the whole game starts later than what the link shows.
    return replace(record, shown=len(shown.moves)) if shown.moves != record.moves else record


def _steps(moves: str | None) -> list[Step]:
    steps, colour = [], BLACK
    for move in re.findall(_MOVE, moves or ""):
        if move.startswith((":r", ":f")):
            steps.append(Step("bw".index(move[2]), RESIGN))
        else:
            steps.append(Step(colour, _WORDS.get(move, move)))
            colour ^= move != ":S"
    return steps


def _read_ours(link: re.Match[str], context: Context) -> Record:
    """Read the fields that the page's `link.js` writes. It leaves out options at their default."""
    name, pairs = unquote(link[1]), parse_qsl(link[2] or "", keep_blank_values=True)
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
    shown = min(numbers["at"], len(record.moves)) if "at" in numbers else None
    return replace(record, shown=shown)
