"""The agent `gtp:COMMAND`: an outside engine, in a process of its own."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from pencilzero.agents.base import RESIGNATION, ForfeitError, SerialAgent
from pencilzero.agents.gtp_connection import Connection, Patience
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.notation.dialects import BLACK, COLOURS, SWAP, SWAP_WORDS, WHITE, Translator

TIMEOUT_VARIABLE = "PENCILZERO_GTP_SECONDS"
DEFAULT_SECONDS = 120
MOST_SECONDS = 86_400
_GRACE_SECONDS = 2


class GtpAgent(SerialAgent):
    """An agent that asks an outside engine for its moves, over the Go Text Protocol.

    Agents are given positions without their history, so it sets up the engine's board stone by
    stone. After a failure the engine is stopped, and the next move starts it afresh.
    """

    timed = gives_moves_only = True

    def __init__(
        self, game: Game, command: str, set_up: Sequence[str], seconds: float | None
    ) -> None:
        """Start the engine, send it the `set_up` commands, and allow it `seconds` for a move."""
        super().__init__(game)
        self._words = Translator(game)
        self._command, self._set_up_commands, self._seconds = command, set_up, seconds
        self._patience = Patience(_time_limit(), f"{TIMEOUT_VARIABLE} sets the limit")
        self._period: str | None = None
        """The clock's seconds and moves, if the engine is to be reminded of them at each move."""
        self._engine: Connection | None = None
        self._shown: State | None = None
        """The engine's board, where it is known."""
        with self._closing_on_failure():
            self._connect()

    def close(self) -> None:
        if self._engine:
            self._engine.close()
        self._engine = self._shown = None

    def _choose(self, states: Sequence[State], seeds: Sequence[int] | None) -> list[int]:
        with self._closing_on_failure():
            return super()._choose(states, seeds)

    @contextlib.contextmanager
    def _closing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def _connect(self) -> Connection:
        if self._engine and self._engine.is_inherited:
            self.close()
        if self._engine is None:
            self._engine = Connection(self._command, self._patience)
            size = self._words.size
            self._engine.ask(f"boardsize {size}" + f" {size}" * bool(self._words.dialect.slant))
            if self._seconds:
                self._set_clock(self._engine, self._seconds)
            for command in self._set_up_commands:
                self._engine.ask(command)
        return self._engine

    def _set_clock(self, engine: Connection, seconds: float) -> None:
        """GTP counts whole seconds, so 50 ms a move is told as one second for 20 moves."""
        if engine.ask("known_command time_settings") == "true":
            period = "{} {}".format(*Fraction(seconds).limit_denominator(1000).as_integer_ratio())
            engine.ask(f"time_settings 0 {period}")
            self._period = period if engine.ask("known_command time_left") == "true" else None
        elif not self._set_up_commands:
            raise UserError(
                "the engine has no time_settings, so give it its time by a set-up command too, "
                f"as in gtp(param_mohex max_time {seconds:g})@{seconds:g}s:COMMAND"
            )

    def _generate(self, engine: Connection, colour: int) -> str:
        patience = None
        if self._seconds:
            advice = f"its time for a move is {self._seconds:g} s"
            patience = Patience(2 * self._seconds + _GRACE_SECONDS, advice)
        if self._period:
            engine.ask(f"time_left {COLOURS[colour]} {self._period}")
        return engine.ask(f"genmove {COLOURS[colour]}", patience).lower()

    def _move(self, state: State, rng: np.random.Generator) -> str:
        engine, words = self._connect(), self._words
        stones = words.stones(state)
        board, colour = self._show(engine, stones), len(stones) % 2
        answer = self._generate(engine, colour)
        if swapped := answer in SWAP_WORDS and len(stones) == 1:
            self._shown = None
            if SWAP in state.legal_moves():
                return SWAP
            # It cannot know that no swap is on offer. Ask for the move that would follow its own.
            is_recoloured = answer != "swap-sides" and not words.dialect.swap_mirrors
            answer = self._generate(engine, BLACK if is_recoloured else WHITE)
        if answer == "resign":
            raise ForfeitError(RESIGNATION)
        move = words.moves.get(answer)
        if move is None or move not in state.legal_moves():
            raise ForfeitError(f"the engine played {answer[:40]!r}, which is illegal")
        self._shown = None if swapped else words.turn_of(colour, board).play(move)
        return move

    def _show(self, engine: Connection, stones: dict[str, int]) -> State:
        """Send the stones that the engine lacks, or all of them if this is another game."""
        words, board = self._words, self._shown
        if board is None or not words.stones(board).items() <= stones.items():
            engine.ask("clear_board")
            board = self.game.initial()
        while len(placed := words.stones(board)) < len(stones):
            colour = len(placed) % 2
            missing = [move for move in stones if stones[move] == colour and move not in placed]
            move, board = _playable(words.turn_of(colour, board), missing)
            engine.ask(f"play {COLOURS[colour]} {words.vertices[move]}")
        return board


def _playable(state: State, moves: list[str]) -> tuple[str, State]:
    """Return one of these moves that is legal and does not end the game, and the state after it."""
    legal = state.legal_moves()
    for move in moves:
        if move in legal and not (after := state.play(move)).is_over:
            return move, after
    raise UserError("found no order of moves in which to show the engine this position")


def _time_limit() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE) or str(DEFAULT_SECONDS)
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= MOST_SECONDS:
            return float(text)
    raise UserError(f"{TIMEOUT_VARIABLE} must be above 0 and at most {MOST_SECONDS}, not {text!r}")
