"""Read the members of a `PythonGame`, and refuse any answer that breaks the interface."""

import inspect
import math
import numbers
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pencilzero.base.errors import UserError
from pencilzero.envs.core.layout import CHANCE, MAX_SEATS
from pencilzero.envs.plain.faults import Fault, blaming, game_error
from pencilzero.envs.plain.game import PythonGame

MOST_MOVES = 30_000
"""The limit on a game's length and on its list of moves, as a state holds 16-bit integers."""
_TOLERANCE = 1e-6

Position = Any


def has_method(kind: type, name: str) -> bool:
    """Return whether a class has this method. Its positions may use the name for anything."""
    return inspect.isfunction(getattr(kind, name, None))


class Members:
    """A class with its options settled. Here a move is an action: its place in `names`.

    The methods raise `Fault`, and whatever the game's code does. `blaming` words both.

    Attributes:
        start: The first position.
        names: Each action's name, which holds in any position. Those of chance come last.
        moves: For a seat's turn and for chance's, the game's own move for each action.
        longest: The game's own limit on its moves, if it has one.
    """

    def __init__(self, kind: type[PythonGame], options: Mapping[str, Any]) -> None:
        self.kind, self._options = kind, options
        with blaming(kind):
            _require_a_whole_class(kind)
        self.start = self.new_start()
        with blaming(kind):
            self.seats = _whole(self.start, "seats", 2, MAX_SEATS) or 2
            self.longest = _whole(self.start, "longest", None, MOST_MOVES)
            self.names: list[str] = []
            self.moves = self._numbered("actions", "action"), self._numbered("outcomes", "outcome")
            self._actions = [{move: n for n, move in own.items()} for own in self.moves]
            if self.moves[True] and not has_method(kind, "chances"):
                raise Fault("outcomes", "a game with outcomes must define chances()")

    def new_start(self) -> Position:
        """Call the constructor. A `UserError` from it is about the options, and is passed on."""
        try:
            return self.kind(**self._options)
        except UserError:
            raise
        except Exception as error:
            raise game_error(self.kind, error) from error

    def turn(self, position: Position) -> tuple[int, list[int]]:
        """Return the mover, and the legal actions in rising order. An end's mover is a seat."""
        legal, mover = position.legal_moves(), position.to_move
        if not isinstance(legal, list):
            if isinstance(legal, str) or not isinstance(legal, Iterable):
                raise Fault("legal_moves", f"legal_moves() must give a list, not {_brief(legal)}")
            legal = list(legal)
        if mover not in range(self.seats):
            if not legal:
                return 0, []
            if mover != CHANCE:
                wanted = f"a seat from 0 to {self.seats - 1}, or kit.CHANCE"
                raise _wrong("to_move", wanted, mover)
        actions = self._actions[bool(mover == CHANCE)]
        try:
            return int(mover), sorted({actions[move] for move in legal})
        except (KeyError, TypeError):
            stray = next(move for move in legal if not _is_key(move, actions))
            listing = "outcomes" if mover == CHANCE else "actions"
            problem = f"legal_moves() gives {_brief(stray)}, which is not among the {listing}"
            problem += f", and to_move is {mover}" if self.moves[True] or mover == CHANCE else ""
            raise Fault("legal_moves", f"{problem}: {_brief(list(actions))}") from None

    def play(self, position: Position, mover: int, action: int) -> Position:
        child = position.play(self.moves[mover == CHANCE][action])
        if not isinstance(child, PythonGame):
            raise Fault("play", f"play() must return the next position, not {_brief(child)}")
        return child

    def observation(self, position: Position) -> NDArray[np.float32]:
        given = position.observation()
        try:
            seen = np.asarray(given, np.float32)
        except (TypeError, ValueError):
            seen = np.float32(0)  # type: ignore[assignment]
        if not seen.ndim:
            raise Fault("observation", f"observation() must give an array, not {_brief(given)}")
        return seen

    def returns(self, position: Position) -> tuple[float, ...]:
        returns = self._by_seat("returns", position.returns)
        if not all(-1 <= value <= 1 for value in returns):
            raise _wrong("returns", "from -1 to 1 (points go in `scores`)", returns)
        if self.seats == 2 and abs(sum(returns)) > _TOLERANCE:
            raise _wrong("returns", "two numbers that add up to 0, such as (1, -1)", returns)
        return tuple(map(float, returns))

    def scores(self, position: Position) -> tuple[float, ...] | None:
        scores = _optional(position, "scores", None)
        return None if scores is None else self._by_seat("scores", scores)

    def odds(self, position: Position, legal: list[int]) -> dict[int, float]:
        """Return the probability of each of the legal outcomes, where dice are next."""
        chances, moves = position.chances(), self.moves[True]
        if not isinstance(chances, Mapping):
            raise Fault("chances", f"chances() must give a dict, not {_brief(chances)}")
        odds = {action: float(chances.get(moves[action], 0)) for action in legal}
        for action in (action for action in legal if not odds[action] > 0):
            problem = f"gives the legal outcome {_brief(moves[action])} no probability above 0"
            raise Fault("chances", f"chances() {problem}")
        if abs((total := sum(odds.values())) - 1) > _TOLERANCE:
            raise Fault("chances", f"the legal outcomes' chances() add up to {total:.7g}, not 1")
        return odds

    def heuristic(self, position: Position, seat: int) -> float:
        value = type(position).heuristic(position, seat)
        if not (isinstance(value, numbers.Real) and -1 <= float(value) <= 1):
            raise _wrong("heuristic", "from -1 to 1 (kit.squash makes it so)", value)
        return min(max(float(value), -0.999), 0.999)  # 1 would pass for a proved win

    def fact(self, name: str, default: Any) -> Any:
        """Return an optional attribute of the start."""
        with blaming(self.kind):
            return _optional(self.start, name, default)

    def _numbered(self, member: str, word: str) -> dict[int, Any]:
        """Number the moves of a list, and add their names. Chance may share a name with a seat."""
        listed = _optional(self.start, member, ())
        if not isinstance(listed, Iterable) or isinstance(listed, set | frozenset):
            raise _wrong(member, "a list of moves", listed)
        known, moves = {name: action for action, name in enumerate(self.names)}, {}
        for move in listed:
            if not _is_key(move, None):
                raise Fault(member, f"{member} has {_brief(move)}; a move may be a tuple, no list")
            name = "-".join(map(str, move)) if isinstance(move, tuple) else str(move)
            if has_method(self.kind, "name_of"):  # It must not pass for a position's own name.
                name = f"{word}-{name}"
            if (action := known.setdefault(name, len(self.names))) in moves:
                raise Fault(member, f"{member} has two moves that are named {name!r}")
            moves[action] = move
            self.names += [name] * (action == len(self.names))
            if len(self.names) > MOST_MOVES:
                remedy = "make a move with very many choices several moves by the same seat"
                raise Fault(member, f"a game can have at most {MOST_MOVES:,} moves; {remedy}")
        if not moves and member == "actions":
            raise Fault(member, "the class must have `actions`, a list of every move")
        return moves

    def _by_seat(self, member: str, given: Any) -> tuple[Any, ...]:
        values = tuple(given) if isinstance(given, list | tuple | np.ndarray) else ()
        is_finite = all(isinstance(v, numbers.Real) and math.isfinite(v) for v in values)
        if len(values) != self.seats or not is_finite:
            raise _wrong(member, f"a tuple with a number for each of {self.seats} seat(s)", given)
        return values


def _require_a_whole_class(kind: type[PythonGame]) -> None:
    if missing := sorted(kind.__abstractmethods__):
        raise Fault("", f"{kind.__name__} must define {', '.join(f'{m}()' for m in missing)}")
    for name, given in inspect.signature(kind).parameters.items():
        is_open = given.kind in (given.VAR_POSITIONAL, given.VAR_KEYWORD)
        if given.default is given.empty and not is_open:
            raise Fault("__init__", f"the constructor makes the start, so give {name} a default")


def _optional(position: Position, name: str, default: Any) -> Any:
    """Unlike `getattr` with a default, this does not hide an AttributeError in a property."""
    is_missing = inspect.getattr_static(position, name, None) is None
    return default if is_missing else getattr(position, name)


def _whole(start: Position, member: str, default: int | None, most: int) -> int | None:
    value = _optional(start, member, default)
    if value is not None and not (isinstance(value, numbers.Integral) and 1 <= int(value) <= most):
        raise _wrong(member, f"a whole number from 1 to {most:,}", value)
    return None if value is None else int(value)


def _is_key(move: Any, among: Mapping[Any, int] | None) -> bool:
    try:
        hash(move)
    except TypeError:
        return False
    return among is None or move in among


def _wrong(member: str, wanted: str, value: Any) -> Fault:
    if inspect.ismethod(value):
        return Fault(member, f"{member} is read as an attribute, so mark it @property")
    return Fault(member, f"{member} must be {wanted}, not {_brief(value)}")


def _brief(value: Any) -> str:
    return " ".join(reprlib.repr(value).split())
