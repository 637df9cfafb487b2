"""Gomocup's .psq files: a heading, then `column,row,milliseconds` from the top left, from 1."""

import itertools
import re

from pencilzero.base.errors import UserError
from pencilzero.envs.notation.dialects import GO_LETTERS
from pencilzero.records.record import Context, Record
from pencilzero.records.stones import Step, StoneGame, record_of

SIGN = re.compile(r"\A\s*Piskvorky\s+(\d{1,2})x(\d{1,2})", re.IGNORECASE)
_MOVE = re.compile(r"\s*(\d+)\s*,\s*(\d+)\s*(,\s*-?\d+\s*)?")


def read(text: str, context: Context) -> Record:
    heading, *lines = filter(str.strip, text.splitlines())
    width, size = map(int, SIGN.findall(heading)[0])
    if width != size:
        raise UserError(f"its board is {width}x{size}, and ours are square")
    steps = []
    for number, found in enumerate(itertools.takewhile(bool, map(_MOVE.fullmatch, lines))):
        assert found is not None
        col, row = int(found[1]), int(found[2])
        if not (1 <= col <= min(size, len(GO_LETTERS)) and 1 <= row <= size):
            raise UserError(f"move {number + 1}, {col},{row}, is off the board")
        steps.append(Step(number % 2, f"{GO_LETTERS[col - 1]}{size + 1 - row}"))
    rest = lines[len(steps) :]
    if later := [line for line in rest if line.count(",") == 2 and _MOVE.fullmatch(line)]:
        raise UserError(
            f"{rest[0].strip()!r} is not a move, though {later[0].strip()!r} follows it"
        )
    return record_of("gomoku", StoneGame(size, steps), context)
