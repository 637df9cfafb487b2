"""What a game's author writes: a subclass of `Rules`, and a few compiled hooks."""

import dataclasses
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, dataclass_transform

import numpy as np

from pencilzero.base.text import Line
from pencilzero.envs.core.board_plan import BoardPlan
from pencilzero.envs.core.encoding import Encoding
from pencilzero.envs.core.layout import Ints, Mask, Planes, Stuck
from pencilzero.envs.core.options import declared_options, option
from pencilzero.envs.core.picture import Ending, Ink, Picture, Shape
from pencilzero.envs.core.symmetry import Symmetry
from pencilzero.envs.notation.move_lists import split_line
from pencilzero.envs.theory.kinds import Theory

REGISTERED: dict[str, type["Rules"]] = {}


class Hooks(NamedTuple):
    """The compiled functions of a game. Each takes the state, then the game's tables.

    They must be deterministic: the same arguments always give the same result.

    Attributes:
        legal: Marks the legal actions of a game that is not over.
        apply: Plays a legal action in place: it changes the board, then passes the turn on or ends
            the game.
        encode: Fills the planes, as the seat to move sees the position.
        heuristic: Says how good an unfinished position looks for a seat, strictly between -1 and 1.
    """

    legal: Callable[[Ints, Any, Mask], None]
    apply: Callable[[Ints, Any, int], None]
    encode: Callable[[Ints, Any, Planes], None]
    heuristic: Callable[[Ints, Any, int], float] | None = None


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclasses.dataclass(frozen=True)
class Rules(ABC):
    """A game. `class Mine(Rules, name="mine")` registers it.

    Its fields are its options, each declared with `option`. Its docstring gives the rules: the
    first paragraph is the goal. `__post_init__` may raise `UserError` for options that clash.

    Attributes:
        name: What `env=` and `pz.make` call the game.
        hooks: The compiled functions that are the rules.
        seats: How many play, from 1 to 4.
        version: Raise it to refuse older agents. That is needed only for a change to the rules
            that random games do not show.
        samples: Options to check besides the defaults. The first gives a small, quick game.
        tie_counter: For a game that could go on for ever, a field of the state in which the moves
            are counted for you. A game that is not over after `longest()` moves is then a draw, and
            a puzzle has failed. Hooks may read the field, and `encode` should show it.
        title: The name that players read.
        other_names: What else the game is called, for the gallery's search.
        notation: How moves are written.
        house_rules: Where these rules differ from the usual ones.
        inventor: Who made the game up.
        seat_names: A name for each seat.
        seat_inks: The colour of each seat whose name is not one, by that name.
        click_hint: What a click does. Override `click_help` where that depends on the position.
        move_variants: Other words for an action, which `play_variant` may give a twist.
        illegal: Why a well-formed move may be illegal. Override `why_illegal` to be more exact.
    """

    name: ClassVar[str]
    hooks: ClassVar[Hooks]
    seats: ClassVar[int] = 2
    version: ClassVar[int] = 1
    samples: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    tie_counter: ClassVar[int | None] = None

    title: ClassVar[str] = ""
    other_names: ClassVar[Sequence[str]] = ()
    notation: ClassVar[str] = ""
    house_rules: ClassVar[str] = ""
    inventor: ClassVar[str] = ""
    seat_names: ClassVar[Sequence[str]] = ("Black", "White")
    seat_inks: ClassVar[Mapping[str, Ink]] = {}
    click_hint: ClassVar[str] = "Choose one of the marked places."
    move_variants: ClassVar[Mapping[str, str]] = {}
    illegal: ClassVar[str] = "the rules do not allow it here"

    def __init_subclass__(cls, name: str | None = None) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True)(cls)
        if name:
            cls.name = name
            cls.title = cls.__dict__.get("title") or name.replace("_", " ").title()
            REGISTERED[name] = cls

    @abstractmethod
    def tables(self) -> tuple[Any, ...]:
        """A NamedTuple of the numbers, arrays and other NamedTuples that the hooks read."""

    @abstractmethod
    def setup(self) -> Ints:
        """The state at the start."""

    @abstractmethod
    def actions(self) -> Sequence[str]:
        """The name of each action, in lower case and without spaces or commas."""

    @abstractmethod
    def longest(self) -> int:
        """No game has more moves than this. With a `tie_counter`, it is the limit on moves."""

    @abstractmethod
    def encoding(self) -> Encoding:
        """The planes that `encode` fills."""

    @abstractmethod
    def draw(self, state: Ints) -> Picture:
        """The picture of a position."""

    def when_stuck(self) -> Stuck:
        """What it means when the seat to move has no legal move."""
        return Stuck.NEVER

    def symmetries(self) -> Sequence[Symmetry]:
        """All but the identity."""
        return ()

    def generate(self, rng: np.random.Generator, difficulty: float) -> Ints:
        """A fresh start to train on, from difficulty 0 to 1. Puzzles override this."""
        return self.setup()

    def theory(self) -> Theory | None:
        """Return what solves the game without a search: a `Formula`, `Parts` or a `PuzzleMethod`.

        The solver, and the agents `perfect` and `best`, trust it. The default, None, leaves them to
        search. In misère play, only a `Formula` that has `wins_misere` is used.
        """
        return None

    def why_illegal(self, state: Ints, action: int) -> str:
        return self.illegal

    def name_of_seat(self, state: Ints, seat: int) -> str:
        """Override this if seats can trade colours."""
        if len(self.seat_names) == self.seats:
            return self.seat_names[seat]
        return "Solver" if self.seats == 1 else f"Seat {seat}"

    def click_help(self, state: Ints) -> str:
        """A line that says what a click does now, in a game that is not over."""
        return self.click_hint

    def remark_on(self, before: Ints, after: Ints) -> str:
        """A sentence on what a move has caused that a player could miss, such as a skipped turn."""
        return ""

    def drawn_by(self, before: Ints, action: int, after: Ints) -> Sequence[Shape] | None:
        """The shapes to mark as the last move. None marks those that are new in the picture."""
        return None

    def explain_end(self, state: Ints, winner: int | None) -> Ending | None:
        """Why the game is over. None leaves it to a general sentence."""
        return None

    def board_plan(self) -> BoardPlan | None:
        """Where the state has its marks. With this, a position can be set up from a diagram."""
        return None

    def settle_position(self, state: Ints) -> None:  # noqa: B027 (marks may say it all)
        """Finish a position that has its marks and its mover, in place.

        Fill in the fields that follow from them, and end the game if it is won. Raise `UserError`,
        with the cause, if the position is impossible.
        """

    def play_variant(self, state: Ints, variant: str) -> None:  # noqa: B027
        """Change the state that follows an action, where it was played by one of its variants."""

    def split_moves(self, text: str) -> list[str]:
        """The moves in a line of text, which may be numbered, quoted or in brackets."""
        return split_line(text, self._move_names)

    @functools.cached_property
    def _move_names(self) -> frozenset[str]:
        return frozenset(self.actions())

    def text(self, state: Ints) -> str | None:
        """The position for a terminal, where its picture does not fit a grid of characters."""
        return None

    def lines(self, name: str) -> list[Line]:
        """The lines of an option declared with `file_option`."""
        return declared_options(type(self))[name].lines(name, getattr(self, name))


class LastMoveWins(Rules):
    """A game that the seat with no legal move loses. Its `apply` need not look for the end."""

    misere: bool = option(False, "whoever makes the last move loses", changes="rules")

    def when_stuck(self) -> Stuck:
        return Stuck.WINS if self.misere else Stuck.LOSES
