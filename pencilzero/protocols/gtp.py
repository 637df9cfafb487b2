"""An engine for the Go Text Protocol, version 2, and its relatives for boards of hexagons."""

import contextlib
import copy
import inspect
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from pencilzero import __version__
from pencilzero.agents.base import Agent
from pencilzero.base.errors import UserError
from pencilzero.envs import registry
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.notation.dialects import BLACK, COLOURS, SWAP, SWAP_WORDS, WHITE, Translator
from pencilzero.protocols.gtp_analysis import Findings
from pencilzero.protocols.gtp_clock import GtpClock
from pencilzero.protocols.leela import colour_and_interval, reports_until_input, reports_until_move
from pencilzero.protocols.lookahead import Lookahead
from pencilzero.records.sgf import read_sgf
from pencilzero.records.stones import PASS, RESIGN, StoneGame

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0a-\x1f\x7f\ufeff]")
_MARKS = {None: ".", BLACK: "X", WHITE: "O"}

_Answer = str | Iterator[str] | None
"""A response's text, or else its lines as they come."""


class _Turn(NamedTuple):
    """An entry of the engine's history. Its seats are colours, since GTP knows no seats."""

    state: State
    may_swap: bool = False
    unswapped: State | None = None
    """Just after a swap that moved the stone, the board as it was."""


class GtpEngine:
    """An engine that keeps a board and answers GTP commands about it.

    `load` makes the agent for a game and, under a clock, for so many seconds a move. It may refuse
    the game by raising UserError. With `ponders`, the agent thinks on after each of its moves.
    """

    def __init__(
        self, game: Game, load: Callable[[Game, float | None], Agent], *, ponders: bool = False
    ) -> None:
        self._words, self._ponders = Translator(game), ponders
        self._after_own_move: State | None = None
        self._input = Lookahead(())
        self._load, self._agent = load, load(game, None)
        self._seconds: float | None = None
        self._new_clock = GtpClock()
        self._clear_board()
        self._commands: dict[str, Callable[..., _Answer]] = {
            "protocol_version": lambda: "2",
            "name": lambda: "pencilzero",
            "version": lambda: __version__,
            "known_command": lambda name: str(name in self._commands).lower(),
            "list_commands": lambda: "\n".join(self._commands),
            "quit": lambda: None,
            "boardsize": self._boardsize,
            "clear_board": self._clear_board,
            "komi": _komi,
            "time_settings": self._time_settings,
            "time_left": self._time_left,
            "loadsgf": self._loadsgf,
            "play": self._play,
            "genmove": self._genmove,
            "reg_genmove": lambda colour: self._best(_colour(colour)),
            "undo": self._undo,
            "showboard": self._showboard,
            "final_score": self._final_score,
            "all_legal_moves": self._legal_moves,
            "pencilzero-win_rate": lambda colour=None: self._findings(colour).win_rate(),
            "pencilzero-best_line": lambda colour=None: self._findings(colour).best_line(),
            "pencilzero-heat_map": lambda colour=None: self._findings(colour).heat_map(),
            "pencilzero-move_rates": lambda colour=None: self._findings(colour).move_rates(),
            "lz-analyze": self._lz_analyze,
            "lz-genmove_analyze": self._lz_genmove_analyze,
            "hexgui-analyze_commands": lambda: _ANALYZE_COMMANDS,
            "gogui-analyze_commands": lambda: _ANALYZE_COMMANDS,
            "gogui-rules_game_id": lambda: self._words.game.rules.title,
            "gogui-rules_board": lambda: "\n".join(map("".join, self._rows().values())),
            "gogui-rules_board_size": self._gogui_board_size,
            # GoGui looks for a click's point in upper case.
            "gogui-rules_legal_moves": lambda colour=None: self._legal_moves(colour).upper(),
            "gogui-rules_side_to_move": lambda: COLOURS[self._state.to_move],
            "gogui-rules_final_result": self._final_result,
        }

    def answers(self, lines: Iterable[str]) -> Iterator[str]:
        """Yield each command's response, whole or as it comes, until `quit` or the input's end."""
        self._input = Lookahead(lines)
        for line in self._input:
            words = _CONTROL_CHARACTERS.sub("", line).partition("#")[0].split()
            if not words:
                continue
            number = words.pop(0) if words[0].isdecimal() else ""
            try:
                answer = self._answer(words)
            except UserError as error:
                yield f"?{number} {' '.join(str(error).split())}\n\n"
                continue
            if isinstance(answer, Iterator):
                yield from _streamed(number, answer)
            else:
                yield f"={number} {answer or ''}\n\n"
            if words == ["quit"]:
                return
            self._ponder_or_rest()

    def close(self) -> None:
        self._agent.close()

    @property
    def _state(self) -> State:
        return self._history[-1].state

    def _ponder_or_rest(self) -> None:
        """Think on for as long as the board is as our move left it."""
        if self._state is not self._after_own_move:
            self._after_own_move = None
            self._agent.rest()
        elif self._ponders:
            self._agent.ponder(self._state)

    def _answer(self, words: list[str]) -> _Answer:
        if not words or words[0] not in self._commands:
            raise UserError("unknown command")
        command, arguments = self._commands[words[0]], words[1:]
        try:
            inspect.signature(command).bind(*arguments)
        except TypeError:
            raise UserError("syntax error") from None
        return command(*arguments)

    def _boardsize(self, width: str, height: str | None = None) -> None:
        if not re.fullmatch("[0-9]{1,10}", width):
            raise UserError("syntax error")
        if height not in (None, width):
            raise UserError("unacceptable size")
        if int(width) != self._words.size:
            try:
                self._use(self._game_of_size(int(width)), None)
            except UserError:
                raise UserError("unacceptable size") from None
        self._clear_board()

    def _game_of_size(self, size: int) -> Game:
        game = self._words.game
        return game if size == self._words.size else registry.remake(game.identity(), size=size)

    def _use(self, game: Game, seconds: float | None) -> None:
        """Have an agent for this game and this time a move."""
        if (game, seconds) != (self._agent.game, self._seconds):
            agent = self._load(game, seconds)
            if agent is not self._agent:
                self.close()
            self._words, self._agent, self._seconds = Translator(game), agent, seconds

    def _clear_board(self) -> None:
        self._history = [_Turn(self._words.game.initial())]
        self._clocks = [copy.copy(self._new_clock) for _ in COLOURS]

    def _time_settings(self, main: str, period: str, moves: str) -> None:
        self._new_clock = GtpClock.set_to(_amount(main), _amount(period), int(_amount(moves)))
        self._clocks = [copy.copy(self._new_clock) for _ in COLOURS]
        self._heed_clock(self._state.to_move)  # The first timed agent may have to compile.

    def _time_left(self, colour: str, seconds: str, moves: str = "0") -> None:
        """Benzene's controllers leave out the moves. GoGui goes below zero once a flag falls."""
        clock = self._clocks[_colour(colour)]
        clock.left, clock.moves = _number(seconds), int(_amount(moves))

    def _heed_clock(self, colour: int) -> None:
        empty_points = len(self._words.moves) - len(self._words.stones(self._state))
        self._use(self._words.game, self._clocks[colour].allowance(empty_points))

    def _loadsgf(self, first: str, *more: str) -> None:
        """A name may have spaces. With a number after it, the position is that before this move."""
        words = [first, *more]
        until = int(words.pop()) if more and words[-1].isdecimal() else math.inf
        record = read_sgf(" ".join(words).strip('"'), self._words.game.name)
        before = self._words, self._history, self._clocks
        try:
            self._words = Translator(self._game_of_size(record.size))
            self._clear_board()
            self._replay(record, until)
            self._use(self._words.game, self._seconds)
        except UserError as error:
            self._words, self._history, self._clocks = before
            raise UserError(f"cannot load file: {error}") from None

    def _replay(self, record: StoneGame, until: float) -> None:
        number, to_move = 0, record.to_move
        for colour, vertex, is_move in record.steps:
            number += is_move
            if is_move and number >= until:
                to_move = colour
                break
            if vertex in (PASS, RESIGN):
                continue
            try:
                self._play(COLOURS[colour], vertex)
            except UserError:
                step = f"move {number}" if is_move else "a stone that is set up"
                raise UserError(f"{step}, {COLOURS[colour]} {vertex}, is illegal") from None
        if to_move is not None:
            self._history[-1] = self._history[-1]._replace(state=self._turn_of(to_move))

    def _undo(self) -> None:
        if len(self._history) == 1:
            raise UserError("cannot undo")
        self._history.pop()

    def _turn_of(self, colour: int) -> State:
        state, may_swap, unswapped = self._history[-1]
        if colour == BLACK and not self._words.stones(state):
            return self._words.game.initial()  # in which the agent sees a swap coming
        # Benzene says `swap-pieces` but leaves the stone alone, and White's moving next shows it.
        board = unswapped if unswapped and colour == WHITE else state
        return self._words.turn_of(colour, board, may_swap=may_swap and colour == WHITE)

    def _play(self, colour: str, vertex: str) -> None:
        mover, vertex = _colour(colour), vertex.lower()
        if vertex == RESIGN or (vertex == PASS and self._state.is_over):
            # A GUI sends these only as moves of its own record, and undoes them as it steps back.
            self._history.append(self._history[-1])
        elif vertex in SWAP_WORDS:
            self._history.append(self._swapped(vertex))
        else:
            self._history.append(self._placed(mover, vertex))

    def _placed(self, colour: int, vertex: str) -> _Turn:
        state, move = self._turn_of(colour), self._words.moves.get(vertex)
        if move is None or move not in state.legal_moves():
            raise UserError("illegal move")
        return _Turn(state.play(move), colour == BLACK and not self._words.stones(state))

    def _swapped(self, word: str) -> _Turn:
        words, (state, may_swap, _) = self._words, self._history[-1]
        if not (words.dialect.swap and may_swap):
            raise UserError("illegal move")
        if word == "swap-sides":
            return _Turn(state)
        (stone,) = words.stones(state)
        swapped = words.turn_of(WHITE, words.game.initial()).play(words.after_swap(stone))
        return _Turn(swapped, unswapped=state if words.dialect.swap_mirrors else None)

    def _best(self, colour: int) -> str:
        state = self._turn_of(colour)
        if state.is_over:
            return RESIGN if state.returns[colour] < 0 else PASS
        self._heed_clock(colour)
        return self._words.vertex_of(self._agent.choose(state))

    def _genmove(self, colour: str) -> str:
        mover, began = _colour(colour), time.perf_counter()
        return self._make_own_move(mover, self._best(mover), began)

    def _make_own_move(self, mover: int, vertex: str, began: float) -> str:
        """No GUI undoes an engine's resignation. GoGui undoes its pass, and HexGui does not."""
        self._clocks[mover].spend(time.perf_counter() - began)
        if vertex != RESIGN and not (vertex == PASS and self._words.dialect.slant):
            self._play(COLOURS[mover], vertex)
            self._after_own_move = self._state
        return vertex

    def _to_analyse(self, colour: str | None) -> State:
        if self._agent.gives_moves_only:
            raise UserError("this agent gives moves only, and no opinion; name one that searches")
        state = self._turn_of(self._state.to_move if colour is None else _colour(colour))
        if state.is_over:
            raise UserError("the game is over")
        return state

    def _findings(self, colour: str | None) -> Findings:
        state = self._to_analyse(colour)
        return Findings(self._words, self._agent.analyze(state), state.to_move)

    def _lz_analyze(self, *arguments: str) -> Iterator[str]:
        """Report on a search until the next line of input, even if the search ends sooner."""
        colour, interval = colour_and_interval(arguments)
        state = self._to_analyse(colour)

        return reports_until_input(self._words, self._agent, state, interval, self._input)

    def _lz_genmove_analyze(self, *arguments: str) -> Iterator[str]:
        """Report on the search for a move, and then play that."""
        (colour, interval), began = colour_and_interval(arguments), time.perf_counter()
        mover = self._state.to_move if colour is None else _colour(colour)
        state = self._turn_of(mover)
        if state.is_over or self._agent.gives_moves_only:
            return iter([f"play {self._genmove(COLOURS[mover])}"])
        self._heed_clock(mover)

        def lines() -> Iterator[str]:
            move = yield from reports_until_move(self._words, self._agent, state, interval)
            yield f"play {self._make_own_move(mover, self._words.vertex_of(move), began)}"

        return lines()

    def _gogui_board_size(self) -> str:
        """GoGui asks as it attaches. Its columns have no I, so it would play other hexagons."""
        if self._words.dialect.slant:
            raise UserError(f"GoGui cannot show {self._words.game.rules.title}; use HexGui")
        return str(self._words.size)

    def _legal_moves(self, colour: str | None = None) -> str:
        state = self._state if colour is None else self._turn_of(_colour(colour))
        return " ".join(self._words.vertices[move] for move in state.legal_moves() if move != SWAP)

    def _final_score(self) -> str:
        if not self._state.is_over:
            raise UserError("cannot score")
        return {1: "B+", 0: "0", -1: "W+"}[round(self._state.returns[BLACK])]

    def _final_result(self) -> str:
        if not self._state.is_over:
            return "The game is not over."
        return {"B+": "Black wins.", "0": "Draw.", "W+": "White wins."}[self._final_score()]

    def _rows(self) -> dict[int, list[str]]:
        """The marks of each row by its number, from the top of the GUI's board."""
        words, stones = self._words, self._words.stones(self._state)
        numbers = range(1, words.size + 1)
        return {
            number: [
                _MARKS[stones.get(words.moves[vertex])]
                for letter in words.dialect.letters
                if (vertex := f"{letter}{number}") in words.moves
            ]
            for number in (numbers if words.dialect.slant else reversed(numbers))
        }

    def _showboard(self) -> str:
        size, dialect = self._words.size, self._words.dialect
        indents = [dialect.slant * row - min(dialect.slant, 0) * size for row in range(size + 1)]
        rows = [*self._rows().items(), ("", list(dialect.letters[:size]))]
        return "".join(
            f"\n{' ' * indent}{number:>2} {' '.join(marks)}"
            for indent, (number, marks) in zip(indents, rows)
        )


_ANALYZE_COMMANDS = """string/Win Rate/pencilzero-win_rate %m
var/Best Line/pencilzero-best_line %m
gfx/Heat Map/pencilzero-heat_map %m
pspairs/Win Rate of Each Move/pencilzero-move_rates %m
string/Show Board/showboard
string/Final Score/final_score
plist/All Legal Moves/all_legal_moves"""


def _streamed(number: str, lines: Iterator[str]) -> Iterator[str]:
    """Yield a response a line at a time. It has begun as a success, so an error is a last line."""
    yield f"={number}\n"
    try:
        yield from (f"{line}\n" for line in lines)
    except UserError as error:
        yield f"error: {' '.join(str(error).split())}\n"
    yield "\n"


def _colour(word: str) -> int:
    for colour, name in enumerate(COLOURS):
        if word.lower() in (name, name[0]):
            return colour
    raise UserError("syntax error")


def _komi(points: str) -> None:
    """GTP requires the command, but no game here counts points."""
    _number(points)


def _number(word: str) -> float:
    with contextlib.suppress(ValueError):
        if math.isfinite(number := float(word)):
            return number
    raise UserError("syntax error")


def _amount(word: str) -> float:
    if (number := _number(word)) < 0:
        raise UserError("syntax error")
    return number
