"""The kinds of theory that `Rules.theory` may return."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pencilzero.envs.theory.sums import Parts


@dataclass(frozen=True)
class Formula:
    """The solution of an impartial game, in which two seats take turns and have the same moves.

    Both functions take the state of a game that is not over.

    Attributes:
        name: What players are told has solved the position, such as "the nim-sum of the heaps".
        grundy: Returns the Grundy value. If the last move wins, the mover loses exactly at 0.
        wins_misere: Returns whether the mover wins if the last move loses. Without it, the solver
            searches misère games.
    """

    name: str
    grundy: Callable[[np.ndarray], int]
    wins_misere: Callable[[np.ndarray], bool] | None = None


@dataclass(frozen=True)
class PuzzleMethod:
    """A puzzle's own way to find a solution.

    Attributes:
        solution: Takes the state of an unfinished puzzle, and returns the actions that solve it,
            or none if it has no solution. The first of them that is legal is always played next.
    """

    solution: Callable[[np.ndarray], Sequence[int]]


Theory = Formula | Parts | PuzzleMethod
