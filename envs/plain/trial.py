"""Learn from random games what a class need not declare: how long it lasts, and how it pays."""

import gc
import math
import random
import sys
from collections.abc import Iterator, Sequence
from types import FunctionType, ModuleType
from typing import Final, NamedTuple

from pencilzero.envs.core.layout import CHANCE, DRAWN, FAILED, WON, payoff
from pencilzero.envs.plain.faults import Fault, blaming
from pencilzero.envs.plain.members import Members, Position

# A stored run's states have the length that these give, so they must not change.
_GAMES: Final = 200
_POSITIONS: Final = 3000
_ENDLESS: Final = 10_000
_FULL_CREDIT: Final = 1000

ENDLESS_REMEDY = (
    "A game is over when legal_moves() is empty. If it can go on for ever, give the class "
    "`longest`, the number of moves after which it is a draw."
)


class Stop(NamedTuple):
    """A position of a random game. `moves` is the game's own list, which goes on growing."""

    position: Position
    mover: int
    legal: list[int]
    moves: list[str]
    action: int | None
    """What is played next, or None at the end."""


class Findings(NamedTuple):
    longest: int
    """The game's own limit, or one that is far beyond its random games."""
    longest_seen: int
    is_graded: bool
    position_bytes: int


def random_game(members: Members, seed: int, moves: list[str]) -> Iterator[Stop]:
    """Play from a new start, and add the name of each move to `moves`. The seed fixes the game."""
    position, lot = members.new_start(), random.Random(seed).random
    while True:
        mover, legal = members.turn(position)
        if not legal or len(moves) == members.longest:
            yield Stop(position, mover, legal, moves, None)
            return
        if len(moves) == _ENDLESS and members.longest is None:
            problem = f"a game of random moves has not ended after {_ENDLESS:,} of them."
            raise Fault("legal_moves", f"{problem} {ENDLESS_REMEDY}")
        action = _drawn(members, position, mover, legal, lot())
        yield Stop(position, mover, legal, moves, action)
        moves.append(members.names[action])
        position = members.play(position, mover, action)


def try_out(members: Members) -> Findings:
    """Play some random games. Raises GameError if the game's code fails in them."""
    lengths, size, is_graded = list[int](), 0, bool(members.fact("graded", False))
    while len(lengths) < _GAMES and sum(lengths) < _POSITIONS:
        with blaming(members.kind, moves := list[str]()):
            stops = list(random_game(members, len(lengths), moves))
            if not stops[-1].legal:
                is_graded |= is_graded_result(members.returns(stops[-1].position))
        if not lengths:
            size = _bytes_of([stop.position for stop in stops[-20:]]) // len(stops[-20:])
        lengths.append(len(moves))
    most = max(lengths)
    limit = members.longest or min(4 * most, 2 * most + 1000) + 32
    return Findings(limit, max(most, 1), is_graded, size)


def verdict_of(returns: Sequence[float]) -> int:
    """Return the outcome that a state holds for these returns: who has won, if anyone."""
    best = max(returns)
    if len(returns) == 1:
        return WON if best == 1 else FAILED + round(_FULL_CREDIT * min(best + 1, 1))
    return WON + returns.index(best) if returns.count(best) == 1 else DRAWN


def is_graded_result(returns: Sequence[float]) -> bool:
    """Return whether these returns say more than their verdict."""
    outcome, seats = verdict_of(returns), len(returns)
    usual = (payoff.py_func(outcome, seat, seats) for seat in range(seats))  # type: ignore[attr-defined]
    return not all(map(math.isclose, returns, usual))


def _drawn(members: Members, position: Position, mover: int, legal: list[int], lot: float) -> int:
    if mover != CHANCE:
        return legal[int(lot * len(legal))]
    for action, share in members.odds(position, legal).items():
        if (lot := lot - share) < 0:
            return action
    return legal[-1]


def _bytes_of(positions: list[Position]) -> int:
    """Add up the memory of these objects and all that they hold, counting shared parts once."""
    sizes: dict[int, int] = {}
    waiting = list(positions)
    while waiting and len(sizes) < 100_000:
        part = waiting.pop()
        if id(part) not in sizes and not isinstance(part, type | ModuleType | FunctionType):
            sizes[id(part)] = sys.getsizeof(part)
            waiting += gc.get_referents(part)
    return sum(sizes.values())
