"""A game's moves so far, and its record as one SVG sheet."""

import math
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from pathlib import Path

from pencilzero.envs.core.errors import UserError
from pencilzero.envs.core.game import State
from pencilzero.envs.dialects import SWAP
from pencilzero.play.svg import FONT, INKS, to_svg
from pencilzero.storage import require_replaceable, write_atomically

MOST_DIAGRAMS = 24
_ACROSS, _WIDTH, _GAP, _LINE, _LETTERS = 4, 280, 24, 18, 38


@dataclass(frozen=True)
class Record:
    states: tuple[State, ...]
    """The start, and the state after each move."""
    moves: tuple[str, ...] = ()

    @classmethod
    def of(cls, start: State, moves: str | Iterable[str] = ()) -> "Record":
        listed = start.game.rules.split_moves(moves) if isinstance(moves, str) else list(moves)
        start.play_all(listed)  # its error says which move is at fault
        record = cls((start,))
        for move in listed:
            record = record.play(move)
        return record

    @property
    def state(self) -> State:
        return self.states[-1]

    def play(self, move: str) -> "Record":
        game, after = self.state.game, self.state.play(move)
        return Record((*self.states, after), (*self.moves, game.actions[game.action(move)]))

    def first(self, count: int) -> "Record":
        return Record(self.states[: count + 1], self.moves[:count])

    def seat_name(self, seat: int) -> str:
        """Seats are named for their colours, which a swap trades."""
        game = self.state.game
        return game.rules.seat_names[seat ^ (game.seats == 2 and SWAP in self.moves)]

    def status(self) -> str:
        state = self.state
        if not state.is_over:
            return f"{self.seat_name(state.to_move)} to move."
        if state.game.seats == 1:
            return "Solved." if state.returns[0] == 1 else "A dead end: not solved."
        return (
            f"{self.seat_name(state.returns.index(1))} wins." if 1 in state.returns else "A draw."
        )

    def save(self, file: str) -> None:
        path = Path(file).expanduser()
        if path.suffix.lower() != ".svg":
            raise UserError(f"a record's name must end in .svg, unlike {file!r}")
        require_replaceable(path, "a game's record", _is_record)
        write_atomically(path, self.svg())

    def svg(self) -> str:
        """A diagram for each move or, in a long game, for every few, above those moves."""
        count = len(self.moves)
        stride = max(1, math.ceil(count / MOST_DIAGRAMS))
        spans = list(pairwise([*range(0, count, stride), count])) or [(0, 0)]
        parts = [_line(_GAP, 1.5 * _GAP, f"{self.state.game.rules.title}. {self.status()}", 22)]
        top = 2.5 * _GAP
        for first in range(0, len(spans), _ACROSS):
            row = [
                self._diagram(_GAP + column * (_WIDTH + _GAP), top, *span)
                for column, span in enumerate(spans[first : first + _ACROSS])
            ]
            parts += [diagram for diagram, _ in row]
            top = max(bottom for _, bottom in row) + _GAP
        width = _GAP + max(2, min(len(spans), _ACROSS)) * (_WIDTH + _GAP)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {top:.0f}" '
            f'width="{width}" height="{top:.0f}" font-family="{FONT}">'
            f"<desc>{escape(' '.join(self.moves))}</desc>"
            f'<rect width="100%" height="100%" fill="{INKS["paper"]}"/>{"".join(parts)}</svg>\n'
        )

    def _diagram(self, x: float, y: float, after: int, until: int) -> tuple[str, float]:
        """The position after move `until` with its caption, and where they end on the sheet."""
        drawing = to_svg(self.states[until].picture())
        size = re.search(r'width="(\d+)" height="(\d+)"', drawing)
        assert size is not None
        height = min(_WIDTH * int(size[2]) / int(size[1]), 1.5 * _WIDTH)
        placed = f'x="{x}" y="{y:.0f}" width="{_WIDTH}" height="{height:.0f}"'
        moves = "  ".join(f"{n + 1}.\xa0{self.moves[n]}" for n in range(after, until))
        lines = textwrap.wrap(moves, _LETTERS, break_on_hyphens=False)
        caption = (_line(x, y + height + _LINE * n, line, 14) for n, line in enumerate(lines, 1))
        diagram = drawing.replace(size[0], placed, 1) + "".join(caption)
        return diagram, y + height + _LINE * len(lines)


def _is_record(file: Path) -> bool:
    return f'font-family="{FONT}"><desc>' in file.read_text("utf-8")


def _line(x: float, y: float, text: str, size: int) -> str:
    style = f'font-size="{size}" fill="{INKS["pencil"]}"'
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'
