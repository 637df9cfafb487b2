"""The agent `gtp:COMMAND`: an outside engine, in a process of its own."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from pencilzero.agents.base import RESIGNATION, ForfeitError
from pencilzero.agents.connection import Connection, Patience
from pencilzero.agents.outside import OutsideAgent
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.notation.dialects import BLACK, COLOURS, SWAP, SWAP_WORDS, WHITE, Translator


class GtpAgent(OutsideAgent):
    """An agent that asks an outside engine for its moves, over the Go Text Protocol.

    Agents are given positions without their history, so it sets up the engine's board stone by
    stone.
    """

    def __init__(
        self, game: Game, command: str, set_up: Sequence[str], seconds: float | None
    ) -> None:
        self._words = Translator(game)
        self._period: str | None = None
        """The clock's seconds and moves, if the engine is to be reminded of them at each move."""
        super().__init__(game, command, set_up, seconds)

    def _start(self) -> Connection:
        return Connection(self._command, farewell="quit")

    def _set_up(self, engine: Connection) -> None:
        size = self._words.size
        self._ask(engine, f"boardsize {size}" + f" {size}" * bool(self._words.dialect.slant))
        if self._seconds:
            self._set_clock(engine, self._seconds)
        for command in self._set_up_commands:
            self._ask(engine, command)

    def _ask(self, engine: Connection, command: str, patience: Patience | None = None) -> str:
        """Send a command, and return the first line of its answer."""
        engine.send(command)
        lines = engine.lines(command, patience or self._patience)
        # Some engines greet, or log, on the same stream.
        answer = next(line for line in lines if line.startswith(("=", "?")))
        while next(lines):
            pass
        if answer.startswith("?"):
            raise ForfeitError(f"the engine refused `{command}`: {answer[1:].strip()[:200]!r}")
        return answer[1:].strip()

    def _set_clock(self, engine: Connection, seconds: float) -> None:
        """GTP counts whole seconds, so 50 ms a move is told as one second for 20 moves."""
        if self._ask(engine, "known_command time_settings") == "true":
            period = "{} {}".format(*Fraction(seconds).limit_denominator(1000).as_integer_ratio())
            self._ask(engine, f"time_settings 0 {period}")
            self._period = (
                period if self._ask(engine, "known_command time_left") == "true" else None
            )
        elif not self._set_up_commands:
            raise UserError(
                "the engine has no time_settings, so give it its time by a set-up command too, "
                f"as in gtp(param_mohex max_time {seconds:g})@{seconds:g}s:COMMAND"
            )

    def _generate(self, engine: Connection, colour: int) -> str:
        if self._period:
            self._ask(engine, f"time_left {COLOURS[colour]} {self._period}")
        return self._ask(engine, f"genmove {COLOURS[colour]}", self._patience_for_move).lower()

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
            self._ask(engine, "clear_board")
            board = self.game.initial()
        while len(placed := words.stones(board)) < len(stones):
            colour = len(placed) % 2
            missing = [move for move in stones if stones[move] == colour and move not in placed]
            move, board = _playable(words.turn_of(colour, board), missing)
            self._ask(engine, f"play {COLOURS[colour]} {words.vertices[move]}")
        return board


def _playable(state: State, moves: list[str]) -> tuple[str, State]:
    """Return one of these moves that is legal and does not end the game, and the state after it."""
    legal = state.legal_moves()
    for move in moves:
        if move in legal and not (after := state.play(move)).is_over:
            return move, after
    raise UserError("found no order of moves in which to show the engine this position")
