"""What a game's author writes: a subclass of `Rules`, and a few compiled hooks."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, dataclass_transform

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.base.text import Line
from pencilzero.envs.core.board_plan import BoardPlan
from pencilzero.envs.core.encoding import Encoding
from pencilzero.envs.core.layout import OUTCOME, Ints, Mask, Planes, Stuck, has_margin, margin_of
from pencilzero.envs.core.move_lists import split_line
from pencilzero.envs.core.options import declared_options, option
from pencilzero.envs.core.picture import Ending, Ink, Picture, Shape
from pencilzero.envs.core.symmetry import Symmetry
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
            It is also asked where dice are next.
        odds: Gives a legal outcome of a roll its weight, above 0. Without it, all are as likely.
        returns: Gives a seat its result, from -1 to 1, in a game that is over. Those of two seats
            must add up to 0. Without it, they follow from who won.
        narrow: Unmarks legal actions that a search need not try, such as all but the block of a
            threat. One of the best must stay. Where only one does, the search plays it for free.
    """

    legal: Callable[[Ints, Any, Mask], None]
    apply: Callable[[Ints, Any, int], None]
    encode: Callable[[Ints, Any, Planes], None]
    heuristic: Callable[[Ints, Any, int], float] | None = None
    odds: Callable[[Ints, Any, int], float] | None = None
    returns: Callable[[Ints, Any, int], float] | None = None
    narrow: Callable[[Ints, Any, Mask], None] | None = None


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclasses.dataclass(frozen=True)
class Rules(ABC):
    """The base class of every game. `class Mine(Rules, name="mine")` registers a new one.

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
        is_compiled: False only where the hooks call the rules in Python, as for a `PythonGame`.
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
    is_compiled: ClassVar[bool] = True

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
        """Return a NamedTuple of the numbers, arrays and other NamedTuples that the hooks read."""

    @abstractmethod
    def setup(self) -> Ints:
        """Return the state at the start of the game. `blank` makes an empty one."""

    @abstractmethod
    def actions(self) -> Sequence[str]:
        """Return the name of every move, in lower case and without spaces or commas."""

    @abstractmethod
    def longest(self) -> int:
        """Return the most moves that a game can have. With a `tie_counter`, it is their limit."""

    @abstractmethod
    def encoding(self) -> Encoding:
        """Return the description of the planes that `encode` fills."""

    def draw(self, state: Ints) -> Picture:
        """Return the picture of a position. Where it is empty, players see text and buttons."""
        return Picture()

    def when_stuck(self) -> Stuck:
        """Return what it means when the seat to move has no legal move."""
        return Stuck.NEVER

    def outcomes(self) -> Sequence[str]:
        """Return those of the `actions` that chance plays, where the mover is `CHANCE`."""
        return ()

    def scores(self, state: Ints) -> Sequence[float] | None:
        """Return each seat's points in a game that is over, or None if it counts none.

        The default is each seat's lead, where `win_by_margin` ended the game.
        """
        outcome = int(state[OUTCOME])
        return (margin_of(outcome), -margin_of(outcome)) if has_margin(outcome) else None

    def full_margin(self) -> int:
        """Return the margin that is worth a return of 1, or 0 if any win is."""
        return 0

    def is_graded(self) -> bool:
        """Return whether the returns say more than who won."""
        return self.full_margin() > 0 or self.hooks.returns is not None

    def symmetries(self) -> Sequence[Symmetry]:
        """Return the game's symmetries, without the identity. Training learns from each."""
        return ()

    def generate(self, rng: np.random.Generator, difficulty: float) -> Ints:
        """Return a random start to train on, of a difficulty from 0 to 1. Puzzles override it."""
        return self.setup()

    def theory(self) -> Theory | None:
        """Return what solves the game without a search: a `Formula`, `Parts` or a `PuzzleMethod`.

        The solver, and the agents `perfect` and `best`, trust it. The default, None, leaves them to
        search. In misère play, only a `Formula` that has `wins_misere` is used.
        """
        return None

    def why_illegal(self, state: Ints, action: int) -> str:
        """Return why an illegal action cannot be played, as a clause in lower case."""
        return self.illegal

    def usual_longest(self) -> int:
        """Return about how long games get. It is `longest()`, unless that is a far looser limit."""
        return self.longest()

    def move_names(self, state: Ints) -> Mapping[int, str] | None:
        """Return the legal actions' names in this position, or None if `actions` has them."""
        return None

    def key_of(self, state: Ints) -> Hashable:
        """Return a value that two states share if they are the same position."""
        return state.tobytes()

    def keep_for_learning(self, states: Ints) -> None:  # noqa: B027 (most states are ready)
        """Change each row in place, so that it can be encoded quickly at any later time."""

    def name_of_seat(self, state: Ints, seat: int) -> str:
        """Return what players call a seat now. Override this if seats can trade colours."""
        if len(self.seat_names) == self.seats:
            return self.seat_names[seat]
        return "Solver" if self.seats == 1 else f"Seat {seat}"

    def click_help(self, state: Ints) -> str:
        """Return a line that says what a click does now, in a game that is not over."""
        return self.click_hint

    def remark_on(self, before: Ints, after: Ints) -> str:
        """Return a sentence on an effect of a move that is easy to miss, like a skipped turn."""
        return ""

    def drawn_by(self, before: Ints, action: int, after: Ints) -> Sequence[Shape] | None:
        """Return the shapes to mark as the last move, or None to mark those that are new."""
        return None

    def explain_end(self, state: Ints, winner: int | None) -> Ending | None:
        """Return why the game is over, or None to leave that to a general sentence."""
        return None

    def board_plan(self) -> BoardPlan | None:
        """Return where the state keeps its marks, so that diagrams can be read and written."""
        return None

    def settle_position(self, state: Ints) -> None:  # noqa: B027 (marks may say it all)
        """Finish a position that has its marks and its mover, in place.

        Fill in the fields that follow from them, and end the game if it is won. Raise `UserError`,
        with the cause, if the position is impossible.
        """

    def play_variant(self, state: Ints, variant: str) -> None:  # noqa: B027
        """Change the state that follows an action, where it was played by one of its variants."""

    def split_moves(self, text: str) -> list[str]:
        """Return the moves in a line of text, which may be numbered, quoted or in brackets."""
        return split_line(text, self._move_names)

    @cached_property
    def _move_names(self) -> frozenset[str]:
        return frozenset(self.actions())

    def text(self, state: Ints) -> str | None:
        """Return the position as text for a terminal, or None to have its picture converted."""
        return None

    def lines(self, name: str) -> list[Line]:
        """Return the lines of text that the option `name`, declared with `file_option`, holds."""
        return declared_options(type(self))[name].lines(name, getattr(self, name))


class MostPointsWin(Rules):
    """A game of two that `win_by_margin` ends. With `payoff=margin`, every point counts."""

    payoff: str = option(
        "win", "play to win, or for the widest margin", changes="rules", choices=("win", "margin")
    )

    @abstractmethod
    def widest_margin(self) -> int:
        """Return the most points that a seat can win by. A return is a margin over this."""

    def full_margin(self) -> int:
        return self.widest_margin() if self.payoff == "margin" else 0


class LastMoveWins(Rules):
    """A game in which the seat with no legal move loses, or wins with the option `misere`.

    Its `apply` need not look for the end of the game.
    """

    misere: bool = option(False, "whoever makes the last move loses", changes="rules")

    def when_stuck(self) -> Stuck:
        return Stuck.WINS if self.misere else Stuck.LOSES
