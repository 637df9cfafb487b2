"""Word the faults of a game in plain Python, each with its place in the user's file."""

import contextlib
import inspect
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FrameType, TracebackType

from pencilzero.base.errors import GameError, UserError

_CALLERS = {"pencilzero.envs.plain", "pencilzero.envs.inferring", "pencilzero.envs.checking"}
_MOST_MOVES_SHOWN = 100


class Fault(Exception):
    """A member of a game's class does not keep its side of the interface."""

    def __init__(self, member: str, problem: str) -> None:
        super().__init__(problem)
        self.member = member


def place_of(kind: type, member: str = "") -> str:
    """Return the file and line at which a class defines a member, or else those of the class."""
    found = inspect.getattr_static(kind, member, None)
    code = getattr(inspect.unwrap(getattr(found, "fget", found)), "__code__", None)
    if code and code.co_filename != "<string>":  # A dataclass's methods have no file.
        return f"{Path(code.co_filename).name}, line {code.co_firstlineno}"
    with contextlib.suppress(OSError, TypeError):  # A notebook's class has no file either.
        return f"{Path(inspect.getfile(kind)).name}, line {inspect.getsourcelines(kind)[1]}"
    return f"class {kind.__name__}"


def after(moves: Sequence[str]) -> str:
    """Say where in a game something happened."""
    if len(moves) > _MOST_MOVES_SHOWN:
        return f"after {len(moves):,} moves, the last being '{' '.join(moves[-10:])}'"
    return f"after '{' '.join(moves)}'" if moves else "at the start"


def game_error(kind: type, error: Exception, moves: Sequence[str] | None = None) -> GameError:
    """Return the error to show for one that arose in a game's code, after these moves if known."""
    when = "" if moves is None else f" {after(moves)}"
    if isinstance(error, Fault):
        where = f"\nThis happened{when}." if moves else ""
        return GameError(f"{place_of(kind, error.member)}: {error}{where}")
    if (own := _users_part(error.__traceback__)) is None:
        cause = error if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        return GameError(f"{place_of(kind)}: {cause}{when and ','}{when}")
    report = "".join(traceback.format_exception(type(error), error, own)).rstrip()
    return GameError(f"the code of {kind.__name__} failed{when}.\n{report}")


@contextlib.contextmanager
def blaming(kind: type, moves: Sequence[str] | None = None) -> Iterator[None]:
    """Turn whatever a game's code raises into a `GameError`. `moves` may grow meanwhile."""
    try:
        yield
    except GameError:
        raise
    except Exception as error:
        raise game_error(kind, error, moves) from error


def is_ours(frame: FrameType) -> bool:
    """Return whether a frame is of the code that calls a game's, and not of the game."""
    module = frame.f_globals
    return module.get("__package__") in _CALLERS or module.get("__name__") == "contextlib"


def _users_part(trace: TracebackType | None) -> TracebackType | None:
    while trace and is_ours(trace.tb_frame):
        trace = trace.tb_next
    return trace
