"""An engine of Gomoku for the managers of Gomocup, which speak the Piskvork protocol."""

import contextlib
import dataclasses
import logging
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from pencilzero import __version__
from pencilzero.agents.base import Agent
from pencilzero.agents.resources import LEAST_MEGABYTES, MOST_MEGABYTES
from pencilzero.base.errors import UserError
from pencilzero.base.machine import resident_megabytes
from pencilzero.envs import registry
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.notation.dialects import BLACK, COLOURS, WHITE
from pencilzero.envs.notation.gomocup import OPPONENTS, OWN, RULE_CODES, Points
from pencilzero.protocols.piskvork_limits import Limits

Load = Callable[[Game, float | None, float | None], Agent]
"""Gives the agent for a game, and for any limits on a move's seconds and on its megabytes."""

_OTHER_RULES = {2: "continuous games", 4: "Renju", 8: "Caro"}
_LIMITS = {field.name for field in dataclasses.fields(Limits)}
_AGAINST_A_PERSON = 0
log = logging.getLogger(__name__)


class PiskvorkEngine:
    """An engine that keeps a board and answers a manager's commands about it.

    The manager chooses the size and the rule. Until it does, they are those of `game`.
    """

    def __init__(self, game: Game, load: Load) -> None:
        self._points, self._load = Points(game), load
        self._rule = RULE_CODES[game.options["rule"]]
        self._limits = Limits()
        self._game_type: int | None = None
        self._stones: dict[str, int] | None = None
        """Whose each stone is, `OWN` or `OPPONENTS`. There is no board before `START`."""
        self._used_megabytes = 0.0
        self._asked_at = -math.inf
        """Since when the manager has waited for this answer, and not for an earlier move."""

    def answers(self, lines: Iterable[tuple[str, float]]) -> Iterator[str]:
        """Yield the answer to each command that has one, until `END` or the end of the input.

        Each line comes with the time, by `perf_counter`, since which the manager has been waiting.
        """
        lines = iter(lines)
        texts = (text.strip() for text, _ in lines)
        for line, asked_at in lines:
            self._asked_at = max(self._asked_at, asked_at)
            if not (words := line.split(maxsplit=1)):
                continue
            command, argument = words[0].upper(), "".join(words[1:]).strip()
            if command == "END":
                return
            # The extensions SWAP2BOARD and YXBOARD also list stones, and have only one answer.
            listed = texts if command.endswith("BOARD") else ()
            stones = [s for s in takewhile(lambda text: text.upper() != "DONE", listed) if s]
            try:
                answer = self._answer(command, argument, stones)
            except UserError as error:
                answer = f"ERROR {' '.join(str(error).split())}"
            if answer:
                yield answer

    def _answer(self, command: str, argument: str, stones: list[str]) -> str | None:
        commands: dict[str, Callable[[], str | None]] = {
            "ABOUT": lambda: f'name="pencilzero", version="{__version__}"',
            "INFO": lambda: self._info(argument),
            "START": lambda: self._start(*_numbers(argument, "size") * 2),
            "RECTSTART": lambda: self._start(*_numbers(argument, "width,height")),
            "RESTART": self._restart,
            "BEGIN": lambda: self._move(self._board),
            "TURN": lambda: self._move(self._with(self._board, f"{argument},{OPPONENTS}")),
            "BOARD": lambda: self._move(self._with({}, *stones)),
            "TAKEBACK": lambda: self._take_back(argument),
        }
        if command not in commands:
            return f"UNKNOWN there is no command {command[:40]!a}"
        return commands[command]()

    @property
    def _board(self) -> dict[str, int]:
        if self._stones is None:
            raise UserError("there is no board yet; send START first")
        return self._stones

    def _info(self, argument: str) -> None:
        """Note a value. The manager reads no answer now, so what cannot be met is refused later."""
        if not (found := re.fullmatch(r"(\w+)\s+(-?\d{1,18})", argument.lower())):
            return
        key, value = found[1], int(found[2])
        if key in _LIMITS:
            setattr(self._limits, key, value)
        elif key == "rule":
            self._rule = value
        elif key == "game_type":
            self._game_type = value

    def _start(self, width: int, height: int) -> str:
        """Load all the code that a move needs, since managers do not count this as a turn."""
        if width != height:
            raise UserError("the board must be square")
        game = registry.remake(self._points.game.identity(), size=width)
        agent = self._load(game, 0.001, LEAST_MEGABYTES)
        if agent.seconds:
            agent.choose(game.initial())
        self._used_megabytes = self._used_megabytes or resident_megabytes()
        self._points, self._stones = Points(game), {}
        return self._restart()

    def _restart(self) -> str:
        self._board.clear()
        self._limits.time_left = None
        return "OK"

    def _take_back(self, point: str) -> str:
        x, y = _numbers(point, "x,y")
        if not self._board.pop(self._points.move_at.get((x, y), ""), None):
            raise UserError(f"there is no stone at {x},{y}")
        return "OK"

    def _with(self, stones: dict[str, int], *lines: str) -> dict[str, int]:
        """Return these stones with more, which are written as `x,y,whose`."""
        stones = dict(stones)
        for line in lines:
            x, y, whose = _numbers(line, "x,y,whose")
            if (move := self._points.move_at.get((x, y))) is None or move in stones:
                raise UserError(f"{x},{y} is {'taken' if move else 'off the board'}")
            if whose not in (OWN, OPPONENTS):
                raise UserError(f"the stone at {x},{y} must be {OWN} or {OPPONENTS}, not {whose}")
            stones[move] = whose
        return stones

    def _move(self, stones: dict[str, int]) -> str:
        board, state = self._board, self._position(stones)
        megabytes = self._megabytes()
        self._load(state.game, self._allowance(state), megabytes)  # Loading is part of the turn.
        move = self._load(state.game, self._allowance(state), megabytes).choose(state)
        stones = stones | {move: OWN}
        board.clear()
        board.update(stones)
        began, self._asked_at = self._asked_at, time.perf_counter()
        self._limits.spend(self._asked_at - began)
        return self._points.written(move)

    def _allowance(self, state: State) -> float | None:
        most_moves = len(state.legal_actions) // 2
        return self._limits.allowance(time.perf_counter() - self._asked_at, most_moves)

    def _megabytes(self) -> float | None:
        """Return the search's memory. Only in a game against a person is no limit enforced."""
        left = self._limits.megabytes_beside(self._used_megabytes)
        if left is None or left >= LEAST_MEGABYTES:
            return left and min(left, MOST_MEGABYTES)
        needed = (self._limits.max_memory or 0) / 2**20 + LEAST_MEGABYTES - left
        problem = f"max_memory is too small; pencilzero needs {needed + 1:.0f} MB"
        if self._game_type != _AGAINST_A_PERSON:
            raise UserError(problem)
        log.warning(f"{problem}, and will use that much.")
        return LEAST_MEGABYTES

    def _position(self, stones: dict[str, int]) -> State:
        """Return the position with the engine to move. It is White if it has fewer stones."""
        own = WHITE if 2 * list(stones.values()).count(OWN) < len(stones) else BLACK
        colours = {OWN: COLOURS[own], OPPONENTS: COLOURS[1 - own]}
        lines = (f"{colours[whose]}: {move}" for move, whose in stones.items())
        return self._game().position("\n".join(["black:", *lines]), own)

    def _game(self) -> Game:
        rules = {code: rule for rule, code in RULE_CODES.items()}
        if self._rule not in rules:
            names = [name for bit, name in _OTHER_RULES.items() if self._rule & bit]
            named = " or ".join(names) or f"rule {self._rule}"
            raise UserError(
                f"pencilzero does not play {named}; set rule 0 (freestyle) or 1 (standard)"
            )
        if (game := self._points.game).options["rule"] != rules[self._rule]:
            self._points = Points(registry.remake(game.identity(), rule=rules[self._rule]))
        return self._points.game


def _numbers(text: str, form: str) -> list[int]:
    """Read as many whole numbers, with commas between them, as `form` has names."""
    with contextlib.suppress(ValueError):
        if len(numbers := list(map(int, text.split(",")))) == len(form.split(",")):
            return numbers
    raise UserError(f"expected {form}, not {text[:40]!a}")
