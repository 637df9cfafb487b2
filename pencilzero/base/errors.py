"""The errors for a user's mistakes."""

import difflib
import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """Bad input. The command line prints its message alone, so keep it to a line or two."""


class GameError(RuntimeError):
    """A fault in a game's own Python code. Its message has that code's part of the traceback.

    It is no `UserError`, so that nothing takes it for an illegal move or a bad request.
    """


@contextmanager
def errors_in(place: object) -> Iterator[None]:
    """Begin the message of a `UserError` with the file, line or move that it is about."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None


def wrong_type(name: str, wanted: str, value: object) -> UserError:
    """The error for an argument of the wrong kind."""
    return UserError(f"{name} must be {wanted}, not {' '.join(reprlib.repr(value).split())}")


def unknown(kind: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = sorted(known)
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        return UserError(f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?")
    return UserError(f"unknown {kind} {name!r}; the choices are: {', '.join(names) or 'none'}")
