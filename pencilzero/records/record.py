"""The record of a game: its start, its moves, its players and its result."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from pencilzero.arena.dice import Dice
from pencilzero.base.errors import UserError, errors_in
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.notation import teaching

Item = TypeVar("Item")
CAUSES = {"resign": "has resigned", "time": "has lost on time", "forfeit": "has lost by forfeit"}
_WIN = re.compile(r"(b|black|w|white)(?: wins| won)?(?:(?:\+ ?| by | on )([\w. ]*))?\.?")
_SCORES = {"1-0": 1, "0-1": 0, **dict.fromkeys(["1/2-1/2", "0", "draw", "jigo"])}


class Result(NamedTuple):
    """How a game ended that its moves do not finish."""

    loser: int | None
    """The seat that lost, or None in a draw."""
    cause: str = ""
    """One of `CAUSES`, if the record gives one."""


def read_result(text: str) -> Result | None:
    """Read a result as SGF or PGN writes it, such as `B+Time` or `1-0`. Black is seat 0."""
    if (word := text.strip().lower()) in _SCORES:
        return Result(_SCORES[word])
    if win := _WIN.fullmatch(word):
        cause = next((cause for cause in CAUSES if (win[2] or "").startswith(cause[0])), "")
        return Result(int(word[0] == "b"), cause)
    if word not in ("", "*", "?", "void", "unknown"):
        raise UserError(f"{text!r} is not a result; write one such as B+R, W+T, 1-0 or Draw")
    return None


class Context(NamedTuple):
    """What the program that opens a record knows beside its text."""

    make: Callable[[str, dict[str, Any]], Game]
    """Builds a game from its name and the options that the record needs."""
    game: str | None = None
    """The game's name, for a record that does not say it."""
    options: Mapping[str, Any] = {}
    """The game's options, for a record that does not say what its board is."""
    number: int | None = None
    """Which game to read, of a text that has several."""

    def pick(self, games: Sequence[Item]) -> Item:
        if self.number is None and len(games) > 1:
            raise UserError(f"it holds {len(games):,} games; choose one, as with number=1")
        if (number := self.number or 1) > len(games):
            raise UserError(f"there is no game {number}, as it holds {len(games):,}")
        return games[number - 1]


@dataclass(frozen=True)
class Record:
    states: tuple[State, ...]
    """The start, and the state after each move."""
    moves: tuple[str, ...] = ()
    """Those of the seats, and the outcomes of the dice."""
    instance: tuple[int, float] | None = None
    """The arguments of `Game.generate`, if that made the start."""
    players: tuple[str, ...] = ()
    """By seat, if they are known."""
    result: Result | None = None
    shown: int | None = None
    """How many of the moves are on the board, for a link that shows an earlier position."""

    @classmethod
    def of(cls, start: State, moves: str | Iterable[str] = (), **more: Any) -> "Record":
        return replace(cls((start,)).play_all(moves), **more)

    @property
    def state(self) -> State:
        return self.states[-1]

    @property
    def game(self) -> Game:
        return self.state.game

    @property
    def is_set_up(self) -> bool:
        return self.instance is None and self.states[0] != self.game.initial()

    @property
    def resigned(self) -> int | None:
        """The seat that lost with the game unfinished, as by resigning or on time."""
        return self.result.loser if self.result else None

    @property
    def rolls(self) -> tuple[str, ...]:
        """The moves that the dice made."""
        return tuple(m for state, m in zip(self.states, self.moves) if state.to_move == CHANCE)

    @property
    def until_last_choice(self) -> int:
        """The number of moves up to the last one that a seat chose. Only rolls follow that."""
        chosen = (n for n, state in enumerate(self.states[:-1], 1) if state.to_move != CHANCE)
        return max(chosen, default=0)

    def roll(self, dice: Dice) -> "Record":
        """Return the record after the next roll of these dice."""
        return self.play(dice.roll(self.state, len(self.rolls)))

    def play(self, move: str) -> "Record":
        states = *self.states, self.state.play(move)
        moves = *self.moves, self.state.spelling(move)
        return replace(self, states=states, moves=moves, result=None, shown=None)

    def play_all(self, moves: str | Iterable[str]) -> "Record":
        listed = self.state.split_moves(moves) if isinstance(moves, str) else moves
        record = self
        for number, move in enumerate(listed, 1):
            with errors_in(f"move {number}"):
                record = record.play(move)
        return record

    def first(self, count: int) -> "Record":
        states, moves = self.states[: count + 1], self.moves[:count]
        result = self.result if moves == self.moves else None
        return replace(self, states=states, moves=moves, result=result, shown=None)

    def between(self, players: Iterable[object]) -> "Record":
        """Return the record with the names of its players, by seat."""
        names = tuple(map(str, players))
        if len(names) not in (0, self.game.seats):
            raise UserError(f"it names {len(names)} players for {self.game.seats} seats")
        return replace(self, players=names)

    def ended(self, result: Result | None) -> "Record":
        """Return the record with a result that was written down, if the board agrees with it."""
        if result is None:
            return self
        if result.loser not in (None, *range(self.game.seats)) or result.cause not in ("", *CAUSES):
            raise UserError(f"its result needs a seat of this game, and one of {', '.join(CAUSES)}")
        if not self.state.is_over:
            return replace(self, result=result)
        returns = self.state.returns
        if any(returns) if result.loser is None else returns[result.loser] >= 0:
            raise UserError(f"its result is not that of its moves; correct it. {self.status()}")
        return self

    def seat_name(self, seat: int) -> str:
        return self.game.rules.name_of_seat(self.state.array, seat)

    def status(self) -> str:
        """Whose turn it is, or the result with its reason."""
        state = self.state
        if self.result and self.result.loser is None:
            return "A draw was agreed."
        if self.result and self.resigned is not None:
            return f"{self.seat_name(self.resigned)} {CAUSES.get(self.result.cause, 'has lost')}."
        if state.to_move == CHANCE:
            return "The dice are next."
        if not state.is_over:
            return f"{self.seat_name(state.to_move)} to move."
        return f"{teaching.result(state)}. {teaching.ending(state).reason}"
