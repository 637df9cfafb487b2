"""The games of Hex in the links of hexworld and trmph. A link is read, and never fetched."""

import re
from urllib.parse import unquote

from pencilzero.base.errors import UserError
from pencilzero.records.record import Context, Record
from pencilzero.records.stones import PASS, RESIGN, Step, StoneGame, record_of

SIGN = re.compile(
    r"(?m)^\s*<?(?:https?://)?(?:www\.)?(?:hexworld\.org|trmph\.com)/([^#\s]*)#?([^\s>]*)>?\s*$"
)
_BOARD = re.compile(r"(\d{1,2})(?:x(\d{1,2}))?[a-z\d]*")
_TOKEN = re.compile(r"swap|:[rf][bw]|:[sSp]|[a-z]\d+|.")
_WORDS = {"swap": "swap-pieces", ":s": "swap-pieces", ":S": "swap-sides", ":p": PASS}


def split(text: str, _: Context) -> list[str]:
    return list(filter(SIGN.fullmatch, text.splitlines()))


def read(text: str, context: Context) -> Record:
    """After `#` come the size, the moves so far, and any that were stepped back over."""
    path, fragment = SIGN.findall(text)[0]
    board, *parts = unquote(fragment).split(",")
    if not (sides := _BOARD.fullmatch(board)) or not re.match("board|hex/", path):
        raise UserError("the link holds no game of Hex, as in #11,f6d7; links are never fetched")
    if sides[2] not in (None, sides[1]):
        raise UserError(f"its board is {sides[1]}x{sides[2]}, and ours have equal sides")
    steps, colour = [], 0
    for token in _TOKEN.findall("".join(parts)):
        if token.startswith((":r", ":f")):
            steps.append(Step("bw".index(token[2]), RESIGN))
        elif len(token) == 1:
            raise UserError(f"{token!r} is no part of a move")
        else:
            steps.append(Step(colour, _WORDS.get(token, token)))
            colour ^= token != ":S"
    return record_of("hex", StoneGame(int(sides[1]), steps), context)
