"""Where the games of a tournament start."""

import contextlib
import hashlib
import json
import random
import re
from dataclasses import dataclass
from typing import NamedTuple

from pencilzero.base.errors import UserError
from pencilzero.base.text import Line, read_text, split_lines
from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.instances import AnyInstance
from pencilzero.envs.notation.move_lists import first_turn_number, typed_moves

ENOUGH_OPENINGS = 1000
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
    """Random moves in an opening. None plays just enough of them for variety."""
    lines: tuple[tuple[str, ...], ...] = ()
    """The user's own openings, taken in turn in place of random ones."""
    difficulty: float | None = 1.0
    """Of a puzzle's fresh instances. None keeps to the game's own instance."""
    positions: tuple[Position, ...] = ()
    """The user's own starts, taken in turn."""

    def opening(self, game: Game, pairing: tuple[int, ...], number: int) -> Opening:
        """Each pairing has random openings of its own, so that their results are independent."""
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
    """A user's file with the moves of one opening on each line."""
    openings = []
    for line in _lines(path, game):
        if first_turn_number(line.text) not in (None, 1):
            raise line.error("write each opening on one line, with its turns numbered from 1")
        try:
            moves = typed_moves(game, line.text.replace('"', " "))  # Spreadsheets quote them.
            state = game.initial().play_all(moves)
        except UserError as error:
            raise line.error(str(error)) from None
        if state.is_over:
            raise line.error("this opening ends the game")
        if moves:
            openings.append(tuple(map(game.spelling, moves)))
    if not openings:
        raise UserError(f"{path} holds no openings; write the moves of one on each line")
    return tuple(openings)


def read_positions(text: str, game: Game, to_move: str | None) -> tuple[Position, ...]:
    """One diagram, or several with blank lines between them."""
    blocks = re.split(r"\n\s*\n", text.strip("\n"))
    try:
        states = [_numbered_position(game, block, to_move, n) for n, block in enumerate(blocks, 1)]
    except UserError as error:
        try:  # Some boards are printed with a blank line in them.
            states = [game.position(text, to_move)]
        except UserError:
            raise error from None
    for number, state in enumerate(states, 1):
        if state.is_over:
            raise UserError(f"position {number}: the game is already over")
    return tuple((state.diagram(), state.to_move) for state in states)


def _numbered_position(game: Game, diagram: str, to_move: str | None, number: int) -> State:
    try:
        return game.position(diagram, to_move)
    except UserError as error:
        raise UserError(f"position {number}: {error}") from None


def _lines(path: str, game: Game) -> list[Line]:
    """A line for each opening. JSON may have all of them on one line, or a move on each."""
    text = read_text(path)
    data = None
    with contextlib.suppress(ValueError, RecursionError):
        data = json.loads(text)
    if not isinstance(data, list):
        return split_lines(text, path)
    is_one = all(len(game.rules.split_moves(json.dumps(item))) == 1 for item in data)
    openings = [data] if is_one and not any(isinstance(item, list) for item in data) else data
    return [
        Line(f"{path}, opening {number}", 0, json.dumps(opening, ensure_ascii=False))
        for number, opening in enumerate(openings, 1)
    ]


def _random_opening(state: State, rng: random.Random, length: int | None) -> Opening:
    """Uniform moves that do not end the game."""
    moves, possible = list[str](), 1
    most = state.game.longest // 4 if length is None else length
    while len(moves) < most and (length is not None or possible < ENOUGH_OPENINGS):
        legal = state.legal_moves()
        shuffled = rng.sample(legal, len(legal))
        move = next((move for move in shuffled if not state.play(move).is_over), None)
        if move is None:
            break
        state, possible = state.play(move), possible * len(legal)
        moves.append(move)
    return Opening(state, tuple(moves))
