"""A game's moves so far."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pencilzero.envs.core.game import Game, State
from pencilzero.envs.notation import teaching


class Context(NamedTuple):
    """What the program that opens a record knows beside its text."""

    make: Callable[[str, dict[str, Any]], Game]
    """Builds a game from its name and the options that the record needs."""
    game: str | None = None
    """The game's name, for a record that does not say it."""
    options: Mapping[str, Any] = {}
    """The game's options, for a record that does not say what its board is."""


@dataclass(frozen=True)
class Record:
    states: tuple[State, ...]
    """The start, and the state after each move."""
    moves: tuple[str, ...] = ()
    instance: tuple[int, float] | None = None
    """The arguments of `Game.generate`, if that made the start."""
    players: tuple[str, ...] = ()
    """By seat, if they are known."""
    resigned: int | None = None
    """The seat that gave up after the last move."""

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

    def play(self, move: str) -> "Record":
        states, moves = (
            (*self.states, self.state.play(move)),
            (*self.moves, self.game.spelling(move)),
        )
        return replace(self, states=states, moves=moves, resigned=None)

    def play_all(self, moves: str | Iterable[str]) -> "Record":
        listed = self.game.rules.split_moves(moves) if isinstance(moves, str) else list(moves)
        self.state.play_all(listed)  # Its error says which move is at fault.
        record = self
        for move in listed:
            record = record.play(move)
        return record

    def first(self, count: int) -> "Record":
        states, moves = self.states[: count + 1], self.moves[:count]
        resigned = self.resigned if moves == self.moves else None
        return replace(self, states=states, moves=moves, resigned=resigned)

    def seat_name(self, seat: int) -> str:
        return self.game.rules.name_of_seat(self.state.array, seat)

    def status(self) -> str:
        """Whose turn it is, or the result with its reason."""
        state = self.state
        if not state.is_over:
            has_resigned = self.resigned is not None
            seat = state.to_move if self.resigned is None else self.resigned
            return f"{self.seat_name(seat)} {'has resigned' if has_resigned else 'to move'}."
        if state.game.seats == 1:
            result = "Solved." if state.returns[0] == 1 else "A dead end: not solved."
        elif 1 in state.returns:
            result = f"{self.seat_name(state.returns.index(1))} wins."
        else:
            result = "A draw."
        return f"{result} {teaching.ending(state).reason}"
