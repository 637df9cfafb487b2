"""The agent `piskvork:COMMAND`: an outside engine of Gomoku that speaks Gomocup's protocol."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np

from pencilzero.agents.base import ForfeitError
from pencilzero.agents.connection import Connection, Patience, SilenceError
from pencilzero.agents.outside import OutsideAgent
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.notation import gomocup

_POINT = re.compile(r"(?P<suggested>SUGGEST\s+)?(-?\d{1,9})\s*,\s*(-?\d{1,9})", re.IGNORECASE)
_REMARK = re.compile(r"(MESSAGE|DEBUG)\b|$", re.IGNORECASE)
_REFUSAL = re.compile(r"(ERROR|UNKNOWN)\b", re.IGNORECASE)
_SECONDS_FOR_ABOUT = 2
_SECONDS_BEFORE_ASKING_AGAIN = 0.02


class PiskvorkAgent(OutsideAgent):
    """An agent that asks an outside engine for its moves, as Gomocup's managers do.

    The engine is sent `TURN` while a game goes on, and the whole board for any other position.
    """

    def __init__(
        self, game: Game, command: str, set_up: Sequence[str], seconds: float | None
    ) -> None:
        self._points = gomocup.Points(game)
        self._about: str | None = None
        """The engine's answer to `ABOUT`, if it gives one."""
        super().__init__(game, command, set_up, seconds)

    def _start(self) -> Connection:
        return Connection(self._command, farewell="END", line_end="\r\n", breaks=rb"[\r\n]")

    def _set_up(self, engine: Connection) -> None:
        self._about = None
        self._require_ok(engine, f"START {self._points.size}")
        engine.send("ABOUT")
        try:
            self._about = next(_answers(engine, "ABOUT", Patience(_SECONDS_FOR_ABOUT, "")))
        except SilenceError:
            self._about = None  # The managers never ask in a tournament, so some engines ignore it.
        engine.send(f"INFO rule {gomocup.RULE_CODES[self.game.options['rule']]}")
        engine.send("INFO game_type 1", "INFO timeout_match 0")
        if self._seconds:
            engine.send(f"INFO timeout_turn {round(1000 * self._seconds)}")
        self._wait_until_listening(engine, "INFO")
        for command in self._set_up_commands:
            engine.send(command)
            self._wait_until_listening(engine, command)

    def _move(self, state: State, rng: np.random.Generator) -> str:
        if len(legal := state.legal_moves()) == 1:  # No engine knows of a first stone's rule.
            return legal[0]
        engine = self._connect()
        if self._shown is not None:
            self._wait_until_listening(engine, "ABOUT")
        commands = self._next_turn(state)
        if commands is None:
            engine, commands = self._cleared(engine), self._whole_board(state)
        engine.send(f"INFO time_left {gomocup.UNLIMITED_MILLISECONDS}", *commands)
        point = self._await_point(engine, commands[0])
        move = self._points.move_at.get(point)
        if move is None or move not in legal:
            raise ForfeitError("the engine played {},{}, which is illegal".format(*point))
        self._shown = state.play(move)
        return move

    def _next_turn(self, state: State) -> list[str] | None:
        """Return the command for the opponent's move, if only that has happened since."""
        if (shown := self._shown) is None or shown.is_over:
            return None
        new = self._points.stones(state).keys() - self._points.stones(shown).keys()
        if len(new) == 1 and shown.play(move := new.pop()) == state:
            return [f"TURN {self._points.written(move)}"]
        return None

    def _whole_board(self, state: State) -> list[str]:
        """List the stones in alternating colours, as some engines take them for a game's moves."""
        stones = self._points.stones(state)
        own, others = list[str](), list[str]()
        for move, colour in stones.items():
            side, code = (
                (own, gomocup.OWN) if colour == state.to_move else (others, gomocup.OPPONENTS)
            )
            side.append(f"{self._points.written(move)},{code}")
        last_first = [line for line in chain.from_iterable(zip_longest(others, own)) if line]
        return ["BOARD", *reversed(last_first), "DONE"] if stones else ["BEGIN"]

    def _cleared(self, engine: Connection) -> Connection:
        """Return an engine with an empty board. One that lacks `RESTART` is started again."""
        if self._shown is not None:
            try:
                self._require_ok(engine, "RESTART")
            except _RefusalError:
                self.close()
        return self._connect()

    def _require_ok(self, engine: Connection, command: str) -> None:
        engine.send(command)
        # An engine whose answer to ABOUT is UNKNOWN says the same of RESTART.
        for line in _answers(engine, command, self._patience):
            if line.upper().startswith("OK"):
                return
            _raise_if_refusal(command, line)

    def _await_point(self, engine: Connection, command: str) -> gomocup.Point:
        for line in _answers(engine, command, self._patience_for_move):
            if found := _POINT.match(line):
                if not found["suggested"]:
                    return int(found[2]), int(found[3])
                engine.send(f"PLAY {found[2]},{found[3]}")
            elif line != self._about:
                _raise_if_refusal(command, line)
        raise AssertionError("the answers end only with an error")

    def _wait_until_listening(self, engine: Connection, last_command: str) -> None:
        """Repeat `ABOUT` until it is answered, and raise if `last_command` is refused meanwhile.

        Rapfi drops what it reads just after it has moved, and no `INFO` has an answer to wait for.
        """
        if self._about is None:
            return
        pause, waited = _SECONDS_BEFORE_ASKING_AGAIN, 0.0
        while True:
            engine.send("ABOUT")
            try:
                for line in _answers(engine, "ABOUT", Patience(pause, "")):
                    if line == self._about:
                        return
                    _raise_if_refusal(last_command, line)
            except SilenceError:
                if (waited := waited + pause) >= self._patience.seconds:
                    raise SilenceError.after("ABOUT", self._patience) from None
                pause = min(2 * pause, self._patience.seconds - waited)


class _RefusalError(ForfeitError):
    """The engine has answered `ERROR` or `UNKNOWN`."""


def _answers(engine: Connection, command: str, patience: Patience) -> Iterator[str]:
    """Yield the engine's lines, except those that are only meant for its user."""
    return (line for line in engine.lines(command, patience) if not _REMARK.match(line))


def _raise_if_refusal(command: str, line: str) -> None:
    if _REFUSAL.match(line):
        raise _RefusalError(f"the engine refused `{command}`: {line[:200]!r}")
