"""What the author of a game in plain Python writes: a subclass of `PythonGame`."""

from abc import ABC, abstractmethod
from typing import Any

DECLARED: dict[str, type["PythonGame"]] = {}
"""The named classes that the registry has yet to take up, since a decorator may still alter one."""


class PythonGame(ABC):
    """A game in plain Python. `class Mine(PythonGame, name="mine")` registers a new one.

    An object is a position. The constructor makes the start, and its keyword arguments are the
    game's options. The docstring gives the rules: its first paragraph is the goal. A move is any
    hashable value, and its name is its text, or for a tuple its parts with `-` between them.

    Attributes, each of which may be a property:
        seats: How many play, from 1 to 4. The default is 2.
        actions: Every move that a seat can ever make.
        to_move: The seat to move, from 0, or `kit.CHANCE` where dice are next.
        returns: Each seat's result from -1 to 1, once the game is over. Two add up to 0.

    Optional attributes:
        outcomes: Every move that chance can ever make. A game with dice needs it, and `chances`.
        scores: Each seat's points, once the game is over.
        longest: The number of moves, with those of chance, after which the game is a draw, or a
            puzzle has failed. A game that could go on for ever needs it.
        graded: True if returns can say more than who won. Random games usually show that.
        option_help: A phrase for each option, by its name, which `pencilzero games` shows.
        title, notation, seat_names, samples, version: As in `Rules`.

    Optional methods:
        chances(): Maps each legal outcome to its probability, where dice are next.
        __str__(): The position as text.
        __eq__(other), __hash__(): With both, a position is known again after other moves.
        spots(move): Where a move lies on the observation's grid: a list of (row, column), or of
            (layer, row, column). Without it, that is inferred from random games.
        symmetries(): A list of pairs of functions. The first rearranges an observation, as a
            mirror does, and the second gives the image of a move. Without it, those that keep the
            start are inferred from random games.
        heuristic(seat): How good the position looks for a seat, from -1 to 1, for `minimax`.
        draw(): The position's `Picture`.
        name_of(move): The name of a legal move here, where that depends on the position.
    """

    __slots__ = ()

    def __init_subclass__(cls, name: str | None = None) -> None:
        super().__init_subclass__()
        if name:
            cls._game_name = name  # type: ignore[attr-defined]
        if own_name := vars(cls).get("_game_name"):
            DECLARED[own_name] = cls

    @abstractmethod
    def legal_moves(self) -> Any:
        """Return the legal moves, or outcomes. The game is over when there are none."""

    @abstractmethod
    def play(self, move: Any) -> "PythonGame":
        """Return the position after a legal move. This one must stay as it is."""

    @abstractmethod
    def observation(self) -> Any:
        """Return all that decides the game from here: [planes, rows, columns], a grid, or a row."""
