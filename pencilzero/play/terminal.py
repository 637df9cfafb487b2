"""A game at the keyboard."""

import sys
import textwrap
from collections.abc import Callable, Collection

from pencilzero.agents.base import Agent
from pencilzero.arena.dice import Dice
from pencilzero.base.errors import UserError
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.notation import teaching
from pencilzero.envs.notation.catalogue import paragraphs_of
from pencilzero.play.judging import Judge
from pencilzero.records.formats import save
from pencilzero.records.record import Record
from pencilzero.reports.board_text import board_text, plain_console

HELP = """Type a move, or one of these. Where a move has the same name, put / before the word.
  moves      list the legal moves
  hint       ask for a good move
  undo       take back your last move
  history    list the moves so far
  save FILE  write the game as .svg, .sgf or .json
  board      draw the board again
  rules      explain the game
  quit       leave"""
_WIDTH = 80


class TerminalGame:
    """A game in which people type the moves of some seats, and an agent plays the others.

    `opponent` and `adviser` load their agents, which happens only when one is first needed. With
    `ponders`, an opponent that has moved thinks on while people do. `seed` fixes the dice, which
    fall the same way again after an undo.
    """

    def __init__(
        self,
        record: Record,
        people: Collection[int],
        opponent: Callable[[], Agent],
        adviser: Callable[[], Agent],
        seed: int = 0,
        ponders: bool = False,
    ) -> None:
        self.record = record
        self._people, self._opponent, self._adviser = people, opponent, adviser
        self._ponders, self._has_moved = ponders, False
        self._dice = Dice(seed, record.rolls)
        self._judge: Judge | None = None
        self._console = plain_console()
        self._rules = record.state.game.rules
        self._commands: dict[str, Callable[[], object]] = {
            "moves": lambda: self.say(_listed(self.record.state.legal_moves()) or "None."),
            "hint": self._hint,
            "undo": self._undo,
            "history": lambda: self.say(_listed(self.record.moves) or "No move yet."),
            "board": self._show,
            "rules": self._explain,
            "help": lambda: self._console.print(HELP),
            "?": lambda: self._console.print(HELP),
        }

    def play(self) -> None:
        """Play until `quit` or the end of the input. A finished game can be undone or saved."""
        self._show()
        while self._people or not self.record.state.is_over:
            state = self.record.state
            if state.to_move == CHANCE:
                self._roll()
                continue
            if not state.is_over and state.to_move not in self._people:
                self._agent_moves()
                continue
            if self._ponders and self._has_moved:
                self._opponent().ponder(state)
            try:
                if not self._obey(self._read()):
                    return
            except UserError as error:
                self.say(str(error))

    def say(self, text: str) -> None:
        self._console.print(textwrap.fill(text, _WIDTH, break_on_hyphens=False))

    def _hint(self) -> None:
        if (adviser := self._adviser()).gives_moves_only:
            self.say(f"Hint: {adviser.choose(self.record.state)}")
            return
        self._judge = self._judge or Judge(adviser, "")
        hint = self._judge.hint(self.record)
        if hint["move"]:
            self.say(f"Hint: {hint['move']}{_by(hint['source'])}")
        if hint["warning"]:
            self.say(hint["warning"])

    def _read(self) -> str:
        state = self.record.state
        name = "undo, save FILE or quit" if state.is_over else self.record.seat_name(state.to_move)
        try:
            line = input(f"{name}> ")
        except EOFError:
            print()
            return "/quit"
        if not sys.stdin.isatty():  # show what a terminal would have echoed
            self._console.print(line.strip())
        return line.strip().lstrip("\ufeff")

    def _obey(self, line: str) -> bool:
        """Act on a line, and tell whether to go on."""
        word, _, rest = line.removeprefix("/").partition(" ")
        is_move = line.lower() in map(str.lower, self.record.state.legal_moves())
        command = "" if is_move else word.lower()
        if command in ("quit", "exit"):
            return False
        if command == "save":
            file = rest.strip().strip("'\"")
            save(self.record, file)
            self._console.print(f"Saved {file}")
        elif command in self._commands:
            self._commands[command]()
        elif line:
            self._person_moves(line)
        return True

    def _person_moves(self, line: str) -> None:
        """A line of several moves is played whole, or not at all."""
        record = self.record
        for move in self._moves_in(line):
            if record.state.to_move == CHANCE:
                raise UserError(f"Nothing was played: the dice are rolled before {move!r}.")
            if not record.state.is_over and record.state.to_move not in self._people:
                raise UserError(f"Nothing was played: your turn would end before {move!r}.")
            record = record.play(move)
        self.record = record
        self._show()

    def _moves_in(self, line: str) -> list[str]:
        """Prompts speak of what to choose on the picture, so that may be typed as well."""
        state, words = self.record.state, tuple(line.lower().split())
        clicks = state.picture().clicks_for(state.legal_moves())
        chosen = [move for move, targets in clicks.items() if targets == words]
        return chosen if chosen and line.lower() not in clicks else state.split_moves(line)

    def _agent_moves(self) -> None:
        seat = self.record.state.to_move
        name, move = self.record.seat_name(seat), self._opponent().choose(self.record.state)
        self.record, self._has_moved = self.record.play(move), True
        self.say(f"{name} plays {move}{_by(self._opponent().used)}.")
        if self.record.state.is_over or self.record.state.to_move != seat:
            self._show()

    def _roll(self) -> None:
        """Roll until a seat is to move, and show the board unless an agent's turn goes on."""
        first, remarks = len(self.record.moves), []
        while self.record.state.to_move == CHANCE:
            self.record = self.record.roll(self._dice)
            remarks.append(teaching.remark(self.record.states[-2:]))
        self.say(" ".join([f"Rolled: {_listed(self.record.moves[first:])}.", *remarks]))
        state, last_mover = self.record.state, self.record.states[max(first - 1, 0)].to_move
        if state.is_over or state.to_move in self._people or state.to_move != last_mover:
            self._show()

    def _undo(self) -> None:
        earlier = self.record.states[:-1]
        turns = [count for count, state in enumerate(earlier) if state.to_move in self._people]
        if not turns:
            raise UserError("There is no move of yours to undo.")
        rolls, self.record = self.record.rolls, self.record.first(turns[-1])
        self._dice = self._dice._replace(seen=rolls + self._dice.seen[len(rolls) :])
        if rolls != self.record.rolls:
            self.say("The dice will fall as they did before.")
        self._show()

    def _explain(self) -> None:
        paragraphs = [teaching.goal_of(self._rules), *paragraphs_of(type(self._rules))[1:]]
        for paragraph in filter(None, [*paragraphs, self._rules.house_rules, self._rules.notation]):
            self.say(paragraph)

    def _show(self) -> None:
        state = self.record.state
        if state.to_move == CHANCE:  # It is shown once the dice have fallen.
            return
        self._console.print("", board_text(state), sep="\n")
        if state.to_move in self._people and not state.is_over:
            moves = "" if state.picture().shapes else _listed(state.legal_moves())
            self.say(f"Moves: {moves}" if moves else teaching.prompt(state))
        self._console.print()
        if state.is_over:
            self._console.print(self.record.status(), style="bold")


def _listed(moves: Collection[str]) -> str:
    return ("; " if any(" " in move for move in moves) else " ").join(moves)


def _by(source: str) -> str:
    return f", by {source}" if source else ""
