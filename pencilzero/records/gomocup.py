"""Gomocup's .psq files of Gomoku.

After a heading, each line is a move: `column,row,milliseconds`, counted from 1 at the top left.
The players' names, a code, and `winner,league` may follow, each on a line of its own.
"""

import re

from pencilzero.base.errors import UserError
from pencilzero.base.text import split_lines
from pencilzero.envs.notation.dialects import GO_LETTERS
from pencilzero.records.record import Context, Record, Result
from pencilzero.records.stones import Step, StoneGame, gomoku_rule, record_of

SIGN = re.compile(r"^[ \t]*Piskvorky\s", re.IGNORECASE | re.MULTILINE)
_MOVE = r"(\d{1,4}) ?, ?(\d{1,4})(?: ?, ?-?\d+)?\n"
_NAME = r"(?![-\d]+(?: ?,|\n))\w[^,\n]*\n"
_ENDING = rf"(?P<names>(?:{_NAME}){{0,2}})(?:-?\d+\n){{0,2}}"
_LEAGUE = r"(?:(?P<winner>[012]),(?P<league>[a-z][\w -]*)\n)?"
_FILE = re.compile(
    r"Piskvorky (?P<size>\d\d?)x(?P<rows>\d\d?)(?:, ?\d+:\d+, ?(?P<starter>\d))?\n"
    rf"(?P<moves>(?:{_MOVE})*+)(?:(?>{_ENDING}{_LEAGUE})(?!{_MOVE}))?",
    re.IGNORECASE,
)
_RESULTS = {"0": Result(None), "1": Result(1), "2": Result(0)}


def read(text: str, context: Context) -> Record:
    lines = split_lines(context.pick([text]), "")
    file = _FILE.match("".join(f"{line.text.rstrip(',')}\n" for line in lines))
    understood = file[0].count("\n") if file else 0
    if not file or understood < len(lines):
        _, number, stray, _ = lines[understood]
        raise UserError(f"line {number}: {stray!r} does not belong here in a .psq file; remove it")
    if (size := int(file["size"])) != int(file["rows"]):
        raise UserError(f"its board is {size}x{file['rows']}, and ours are square")
    steps = []
    for number, (col, row) in enumerate(re.findall(_MOVE, file["moves"])):
        if not (1 <= int(col) <= min(size, len(GO_LETTERS)) and 1 <= int(row) <= size):
            raise UserError(f"move {number + 1}, {col},{row}, is off the board")
        steps.append(Step(number % 2, f"{GO_LETTERS[int(col) - 1]}{size + 1 - int(row)}"))
    names = (file["names"] or "").splitlines()[:: -1 if file["starter"] == "1" else 1]
    players, rule = tuple(names) if len(names) == 2 else (), gomoku_rule(file["league"] or "")
    game = StoneGame(size, steps, None, players, _RESULTS.get(file["winner"]), rule)
    return record_of("gomoku", game, context)
