"""What the agents that are outside engines share, whichever protocol they speak."""

import contextlib
import os
from abc import abstractmethod
from collections.abc import Iterator, Sequence

from pencilzero.agents.base import SerialAgent
from pencilzero.agents.connection import Connection, Patience
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, State

TIMEOUT_VARIABLE = "PENCILZERO_GTP_SECONDS"
DEFAULT_SECONDS = 120
MOST_SECONDS = 86_400
_GRACE_SECONDS = 2


class OutsideAgent(SerialAgent):
    """An agent that asks an engine, in a process of its own, for its moves.

    After a failure the engine is stopped, and the next move starts it afresh.
    """

    timed = gives_moves_only = True

    def __init__(
        self, game: Game, command: str, set_up: Sequence[str], seconds: float | None
    ) -> None:
        """Start the engine, send it the `set_up` commands, and allow it `seconds` for a move."""
        super().__init__(game)
        self._command, self._set_up_commands, self._seconds = command, set_up, seconds
        self._patience = Patience(_time_limit(), f"{TIMEOUT_VARIABLE} sets the limit")
        self._patience_for_move = self._patience
        if seconds:
            advice = f"its time for a move is {seconds:g} s"
            self._patience_for_move = Patience(2 * seconds + _GRACE_SECONDS, advice)
        self._engine: Connection | None = None
        self._shown: State | None = None
        """The engine's board, where it is known."""
        with self._closing_on_failure():
            self._connect()

    def close(self) -> None:
        if self._engine:
            self._engine.close()
        self._engine = self._shown = None

    @abstractmethod
    def _start(self) -> Connection:
        """Start the engine's process."""

    @abstractmethod
    def _set_up(self, engine: Connection) -> None:
        """Tell an engine that has just started its board, its time and the user's commands."""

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
            self._engine = self._start()
            self._set_up(self._engine)
        return self._engine


def _time_limit() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE) or str(DEFAULT_SECONDS)
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= MOST_SECONDS:
            return float(text)
    raise UserError(f"{TIMEOUT_VARIABLE} must be above 0 and at most {MOST_SECONDS}, not {text!r}")
