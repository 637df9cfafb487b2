"""The parts of a game in which a move, once made, closes some other moves for good."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from pencilzero.envs.theory.sums import Parts, connected_parts, pieces_of, position_of
from pencilzero.envs.theory.values import SIDES


class Placements(Parts):
    """The theory of a game that the last move wins, and in which moves only close other moves.

    Args:
        closes: For each move, the others that cannot be made together with it. A negative number,
            such as `OFF_BOARD`, is ignored.
        open_moves: Takes a state, and returns the moves that are still open to either side, and
            the side to move. It may return None while other rules hold, as for the first moves.
        sides: The side, 0 or 1, that may make each move. By default both may make every move.
    """

    small, cost = 8, 10

    def __init__(
        self,
        closes: Sequence[Iterable[int]] | np.ndarray,
        open_moves: Callable[[np.ndarray], tuple[Iterable[int], int] | None],
        sides: Sequence[int] | np.ndarray | None = None,
    ) -> None:
        moves, self._open_moves = range(len(closes)), open_moves
        self._own = [position_of(m for m in moves if sides is None or sides[m] == s) for s in SIDES]
        self._closed = [1 << move for move in moves]
        for move in moves:
            for other in (int(other) for other in closes[move] if other >= 0):
                self._closed[move] |= 1 << other
                self._closed[other] |= 1 << move

    def read(self, state: np.ndarray) -> tuple[int, int] | None:
        found = self._open_moves(state)
        return found and (position_of(found[0]), int(found[1]))

    def split(self, position: int) -> list[int]:
        return connected_parts(position, self._closed)

    def options(self, position: int, side: int) -> list[int]:
        own, theirs = self._own[side], self._own[1 - side]
        options = [position & ~self._closed[move] for move in pieces_of(position & own)]
        return sorted(options, key=lambda o: 2 * (o & theirs).bit_count() - (o & own).bit_count())

    def spare_moves(self, position: int, side: int) -> int:
        """Ours count if they cannot be closed. Two of theirs that clash count as one."""
        closed, spare = self._closed, 0
        own, theirs = position & self._own[side], position & self._own[1 - side]
        while own:
            closes = closed[(lowest := own & -own).bit_length() - 1]
            is_safe = not closes & theirs
            own &= ~closes if is_safe else ~lowest
            spare += is_safe
        while theirs:
            theirs ^= (lowest := theirs & -theirs)
            partners = closed[lowest.bit_length() - 1] & theirs
            theirs ^= partners & -partners
            spare -= 1
        return spare


def colourings(
    places: int,
    borders: Iterable[tuple[int, int]],
    read: Callable[[np.ndarray], tuple[np.ndarray, int] | None],
    *,
    bars_own: bool,
) -> Placements:
    """Return the parts of a game in which colouring a place bars its neighbours to one side.

    `read` returns the board, with 0 for an empty place or else 1 + its side, and the side to move.
    """
    closes = [[move ^ 1] for move in range(2 * places)]  # A move is 2 * its place + its side.
    for a, b in borders:
        for side in SIDES:
            barred = side if bars_own else 1 - side
            closes[2 * a + side].append(2 * b + barred)
            closes[2 * b + side].append(2 * a + barred)

    def open_moves(state: np.ndarray) -> tuple[Iterable[int], int] | None:
        if (found := read(state)) is None:
            return None
        made = {2 * place + held - 1 for place, held in enumerate(found[0].tolist()) if held}
        return set(range(len(closes))).difference(made, *(closes[move] for move in made)), found[1]

    return Placements(closes, open_moves, sides=[*SIDES] * places)
