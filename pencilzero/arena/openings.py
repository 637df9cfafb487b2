"""Where the games of a tournament start."""

import hashlib
import itertools
import random
import re
from dataclasses import dataclass
from typing import NamedTuple

from pencilzero.arena.dice import dice_vary
from pencilzero.base.errors import UserError, errors_in
from pencilzero.base.text import read_text
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.instances import AnyInstance
from pencilzero.envs.core.layout import CHANCE
from pencilzero.envs.core.move_lists import first_turn_number, move_lines, typed_moves
from pencilzero.envs.notation.gomocup import GOMOKU, Points

ENOUGH_OPENINGS = 1000
BALANCED = "balanced"
Position = tuple[str, int]
"""A diagram, and the seat to move."""


class Opening(NamedTuple):
    """A position, and how to get there."""

    state: State
    moves: tuple[str, ...] = ()
    instance: tuple[int, float] | None = None
    """The arguments of `Game.generate`, where the start is not the game's own."""
    position: Position | None = None


@dataclass(frozen=True)
class Book:
    """An endless, seeded supply of openings."""

    seed: int = 0
    length: int | None = None
    """Random moves in an opening, not counting rolls. None plays just enough for variety."""
    lines: tuple[tuple[str, ...], ...] = ()
    """The user's own openings, taken in turn in place of random ones."""
    difficulty: float | None = 1.0
    """Of a puzzle's fresh instances. None keeps to the game's own instance."""
    positions: tuple[Position, ...] = ()
    """The user's own starts, taken in turn."""
    shared: bool = False
    """Whether all pairings play the same openings."""
    balanced: bool = False
    """Whether a tournament keeps only the even ones among the random openings."""

    def opening(self, game: Game, pairing: tuple[int, ...], number: int) -> Opening:
        """Return one of a pairing's openings. Random ones differ from pairing to pairing."""
        if self.lines:
            moves = self.lines[number % len(self.lines)]
            return Opening(game.initial().play_all(moves), moves)
        if game.seats > 1:
            rng = random.Random(derive_seed(self.seed, "opening", pairing, number))
            if self.positions:
                position = self.positions[number % len(self.positions)]
                opening = _random_opening(game.position(*position), rng, self.length or 0)
                return opening._replace(position=position)
            if not isinstance(game.rules, AnyInstance):
                return _random_opening(game.initial(), rng, self.length)
            instance = rng.getrandbits(32), 1.0
            opening = _random_opening(game.generate(*instance), rng, self.length or 0)
            return opening._replace(instance=instance)
        if self.difficulty is None or not game.has_random_starts:
            return Opening(game.initial())
        instance = derive_seed(self.seed, "instance", number), self.difficulty
        return Opening(game.generate(*instance), instance=instance)


def derive_seed(*parts: object) -> int:
    """A seed that depends on its parts alone, in any process and on any machine."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=4).digest())


def read_openings(path: str, game: Game) -> tuple[tuple[str, ...], ...]:
    """Read a user's file with the moves of one opening on each line."""
    text, openings = read_text(path), []
    with errors_in(path):
        lines = move_lines(text, game.initial().split_moves)
    for place, line in lines:
        with errors_in(f"{path}, {place}"):
            moves = _moves(line.replace('"', " "), game)  # Spreadsheets quote them.
            if game.initial().play_all(moves).is_over:
                raise UserError("this opening ends the game")
        if moves:
            states = itertools.accumulate(moves, State.play, initial=game.initial())
            openings.append(tuple(map(State.spelling, states, moves)))
    if not openings:
        raise UserError(f"{path} holds no openings; write the moves of one on each line")
    return tuple(openings)


def read_positions(text: str, game: Game, to_move: str | None) -> tuple[Position, ...]:
    """One diagram, or several with blank lines between them."""
    states = []
    try:
        for number, diagram in enumerate(re.split(r"\n\s*\n", text.strip("\n")), 1):
            with errors_in(f"position {number}"):
                states.append(game.position(diagram, to_move))
    except UserError as error:
        try:  # Some boards are printed with a blank line in them.
            states = [game.position(text, to_move)]
        except UserError:
            raise error from None
    for number, state in enumerate(states, 1):
        if state.is_over:
            raise UserError(f"position {number}: the game is already over")
    return tuple((state.diagram(), state.to_move) for state in states)


def _moves(line: str, game: Game) -> list[str]:
    """Read one opening. In Gomoku it may be Gomocup's pairs of offsets from the centre."""
    if first_turn_number(line) not in (None, 1):
        raise UserError("write each opening on one line, with its turns numbered from 1")
    words = re.findall(r"[^\s,;]+", line)
    if game.name != GOMOKU or not all(re.fullmatch(r"[-+]?\d{1,4}", word) for word in words):
        return typed_moves(line, game.initial().split_moves)
    if len(words) % 2:
        raise UserError(f"the offset {words[-1]} has no partner; write each stone as x,y")
    points, moves = Points(game), []
    for x, y in zip(words[::2], words[1::2]):
        col, row = (points.size // 2 + int(offset) for offset in (x, y))
        if (col, row) not in points.move_at:
            raise UserError(f"{x},{y} is off the board; count from the centre, or set env.size")
        moves.append(points.move_at[col, row])
    return moves


def _random_opening(state: State, rng: random.Random, length: int | None) -> Opening:
    """Play uniform moves, and rolls by their odds, as long as they do not end the game."""
    moves, chosen, possible = list[str](), 0, 1
    if length is None and dice_vary(state.game, ENOUGH_OPENINGS):
        length = 0
    most = state.game.usual_longest // 4 if length is None else length
    while True:
        legal = state.legal_moves()
        if state.to_move == CHANCE:
            candidates = [state.roll(rng.random())]
        elif chosen < most and (length is not None or possible < ENOUGH_OPENINGS):
            candidates, chosen = rng.sample(legal, len(legal)), chosen + 1
        else:
            break
        move = next((move for move in candidates if not state.play(move).is_over), None)
        if move is None:
            break
        state, possible = state.play(move), possible * len(legal)
        moves.append(move)
    return Opening(state, tuple(moves))
