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
_HEADING = re.compile(r"Piskvorky (\d\d?)x(\d\d?)(?:, ?\d+:\d+, ?(\d))?,*", re.IGNORECASE)
_MOVE = re.compile(r"(\d{1,4}) ?, ?(\d{1,4})(?: ?, ?-?\d+)?,*")
_NAME, _CODE = re.compile(r"(?![-\d]+(?: ?,|$))\w[^,]*,*"), re.compile(r"-?\d+,*")
_LEAGUE = re.compile(r"([012]),([A-Za-z][\w -]*),*")
_RESULTS = Result(None), Result(1), Result(0)


def read(text: str, context: Context) -> Record:
    lines = split_lines(text, "")[::-1]

    def take(pattern: re.Pattern[str], most: int) -> list[re.Match[str]]:
        found: list[re.Match[str]] = []
        while lines and len(found) < most and (match := pattern.fullmatch(lines[-1].text)):
            found.append(match)
            lines.pop()
        return found

    heading = take(_HEADING, 1)
    moves = take(_MOVE, len(lines)) if heading else []
    last = lines[-1:]
    names, _, league = take(_NAME, 2), take(_CODE, 2), take(_LEAGUE, 1)
    if lines or not heading:
        number, text = (last if not heading or _MOVE.fullmatch(lines[-1].text) else lines)[-1][1:3]
        raise UserError(f"line {number}: {text!r} does not belong here in a .psq file; remove it")
    width, size = int(heading[0][1]), int(heading[0][2])
    if width != size:
        raise UserError(f"its board is {width}x{size}, and ours are square")
    steps = []
    for number, move in enumerate(moves):
        col, row = int(move[1]), int(move[2])
        if not (1 <= col <= min(size, len(GO_LETTERS)) and 1 <= row <= size):
            raise UserError(f"move {number + 1}, {col},{row}, is off the board")
        steps.append(Step(number % 2, f"{GO_LETTERS[col - 1]}{size + 1 - row}"))
    players = tuple(name[0].rstrip(",") for name in names) if len(names) == 2 else ()
    game = StoneGame(size, steps, players=players[::-1] if heading[0][3] == "1" else players)
    if league:
        game = game._replace(result=_RESULTS[int(league[0][1])], options=gomoku_rule(league[0][2]))
    return record_of("gomoku", game, context)
