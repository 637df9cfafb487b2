"""Where a game keeps the marks on its board. Diagrams, the editor and exports all read this."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pencilzero.base.errors import UserError
from pencilzero.envs.core.layout import OUTCOME, WON, Ints, win_by_margin
from pencilzero.envs.core.picture import Ink, Shape


class Mark(NamedTuple):
    """Something that a place may hold, such as a black stone.

    It has a `value` in the state, a `name` and a `symbol` in diagrams, and an `ink` in the editor.
    """

    value: int
    name: str
    symbol: str = ""
    ink: Ink | None = None


class Place(NamedTuple):
    """A cell, line or region: its `name`, its `field` in the state and its `shape` in the editor.

    Its first mark is what an empty board has there. With no marks, it holds a number.
    """

    name: str
    field: int
    marks: Sequence[Mark] = ()
    shape: Shape | None = None

    def mark_in(self, state: Ints) -> Mark:
        """Return the mark that a state has here. Raises UserError if none has that value."""
        for mark in self.marks:
            if mark.value == state[self.field]:
                return mark
        raise UserError(f"{self.name} holds {state[self.field]}, for which board_plan has no Mark")


@dataclass(frozen=True, eq=False)
class BoardPlan:
    """The places of a board, from which diagrams and the editor are made.

    Attributes:
        places: Each `Place`.
        rows: The names of the places on each line of a diagram, from the top. Without rows, a
            diagram lists the places by their marks, as in `red: a1 b2`.
        notes: What else a position needs, such as where the ball is. Each is a `Place` that is
            written as `ball: e7`, where it differs from the start.
        mover: Says whose turn a position looks like, for when nobody says. The default is seat 0.
        tidy: Makes rows of symbols from a drawing's lines, for a board that is not a plain grid.
            It takes and returns pairs of a line's number and its text.
        instead: For a board that can be read but not set up, what to do instead.
    """

    places: Sequence[Place]
    rows: Sequence[Sequence[str]] = ()
    notes: Sequence[Place] = ()
    mover: Callable[[Ints], int] | None = None
    tidy: Callable[[list[tuple[int, str]]], list[tuple[int, str]]] | None = None
    instead: str = ""


def end_if_won(state: Ints, winners: Collection[int], both_have: str) -> None:
    """End a position that was set up, if `winners` lists a seat that has already won it.

    Raises UserError if it lists two seats. `both_have` says what, such as "five in a line".
    """
    if len(set(winners)) > 1:
        raise UserError(f"more than one side has {both_have}")
    for seat in winners:
        state[OUTCOME] = WON + seat


def end_by_margin(state: Ints, margin: int) -> None:
    """End a position that was set up, as `win_by_margin` does, but without compiling anything."""
    win_by_margin.py_func(state, int(margin))  # type: ignore[attr-defined]
