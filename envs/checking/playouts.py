"""Seeded random games, which stop with the reason when a hook fails or a game has no end."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from pencilzero.base.errors import GameError
from pencilzero.envs.checking.diagnosis import NONE_REMEDY, explain, interpret
from pencilzero.envs.core.entries import NO_ACTION
from pencilzero.envs.core.game import ENDLESS_REMEDY, Game, State
from pencilzero.envs.core.layout import Ints


class Broken(Exception):
    """A game does not keep its side of the interface."""


class Endless(Broken):
    """A game can go on for longer than it declares."""


class Visit(NamedTuple):
    """A position in a random game, the moves that led to it, and the action played from it."""

    state: State
    moves: tuple[str, ...]
    action: int

    def __str__(self) -> str:
        return f"after '{' '.join(self.moves)}'" if self.moves else "at the start"

    @property
    def with_move(self) -> str:
        return f"{self}, with {self.state.game.actions[self.action]} to come"


def random_games(game: Game, games: int, seed: int) -> Iterator[Visit]:
    rng = np.random.default_rng(seed)
    for number in range(games):
        start = game.rules.generate(rng, rng.random()) if number else game.rules.setup()
        with _locating(game, start, NO_ACTION, "at the start"):
            state = State(game, start)
        moves: tuple[str, ...] = ()
        reached: dict[State, int] = {}
        while not state.is_over:
            _require_an_end(state, moves, reached)
            reached[state] = len(moves)
            with _locating(game, state.array, NO_ACTION, str(Visit(state, moves, NO_ACTION))):
                action = _random_action(state, rng)
            yield (visit := Visit(state, moves, action))
            with _locating(game, state.array, visit.action, visit.with_move):
                state.observation()
                for seat in range(game.seats):
                    state.heuristic(seat)
                state = State(game, state.array, visit.action)
            moves = (*moves, game.actions[visit.action])
        yield Visit(state, moves, NO_ACTION)


def _random_action(state: State, rng: np.random.Generator) -> int:
    """Draw by the odds, or else evenly. It goes by no move's name, as two may be the same."""
    odds = state.chances().values()
    return int(rng.choice(state.legal_actions, p=list(odds) if odds else None))


def stall(start: State, rng: np.random.Generator, tries: int) -> int:
    """Play a game that tries every move and avoids those that end it. Returns the tries left.

    Random moves may end a game long before its longest(), and seldom close a cycle by chance.
    """
    game, state, moves = start.game, start, tuple[str, ...]()
    reached: dict[State, int] = {}
    while tries > 0 and not state.is_over:
        reached[state] = len(moves)
        going_on = []
        for action in state.legal_actions.tolist():
            with _locating(game, state.array, action, Visit(state, moves, action).with_move):
                child = State(game, state.array, action)
            if not child.is_over:
                going_on.append((child, (*moves, game.actions[action])))
                _require_an_end(*going_on[-1], reached)
        tries -= len(state.legal_actions)
        if not going_on:
            break
        state, moves = going_on[rng.integers(len(going_on))]
    return tries


def _require_an_end(state: State, moves: tuple[str, ...], reached: dict[State, int]) -> None:
    """`reached` has the earlier positions of this unfinished game, with the moves to each."""
    if state in reached:
        first = reached[state]
        raise Endless(
            f"the game can go on for ever: {Visit(state, moves[:first], NO_ACTION)}, the moves "
            f"'{' '.join(moves[first:])}' lead back to the same position\n"
            "Remedy: declare a draw after longest() moves with tie_counter."
        )
    if len(moves) >= state.game.longest:
        raise Endless(
            f"longest() says {state.game.longest} moves, but the game goes on "
            f"{Visit(state, moves, NO_ACTION)}\nRemedy: raise longest() or, {ENDLESS_REMEDY}."
        )


@contextmanager
def _locating(game: Game, array: Ints, action: int, when: str) -> Iterator[None]:
    """Say when a hook failed and, if it fails alike as plain Python, on which line."""
    try:
        yield
    except GameError:  # It has its line already.
        raise
    except Exception as error:  # the game's own code, which may raise anything
        cause = error
        try:
            interpret(game, array, action)
        except Exception as again:
            cause = again if isinstance(again, type(error)) else error
        remedy = f"\nRemedy: {NONE_REMEDY}." if "got None" in str(error) else ""
        raise Broken(f"{explain(cause, type(game.rules))}, {when}{remedy}") from error
