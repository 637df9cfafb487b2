"""Rayles."""

import functools
from collections import Counter
from collections.abc import Sequence

from pencilzero.envs import kit
from pencilzero.envs.heaps._loops import LoopGame


class Rayles(LoopGame, name="rayles"):
    """Leave your opponent to draw the last loop.

    This is Rim with short loops. On your turn, draw a closed loop through one or two dots that
    meets no other loop. The other dots of that region may fall inside or outside it, as you like.
    """

    def most_on_a_loop(self) -> int:
        return 2

    def theory(self) -> kit.Theory:
        def grundy(state: kit.Ints) -> int:
            return kit.nim_sum(map(kayles, self.region_sizes(state)))

        def wins_misere(state: kit.Ints) -> bool:
            return (grundy(state) != 0) != misere_kayles_differs(self.region_sizes(state))

        return kit.Formula("the values of Kayles", grundy, wins_misere)


@functools.cache
def kayles(size: int) -> int:
    """Return the Grundy value of a heap from which a move takes 1 or 2, and may split the rest."""
    rests = range(max(size - 2, 0), size)
    return kit.mex(kayles(part) ^ kayles(rest - part) for rest in rests for part in range(rest + 1))


def misere_kayles_differs(sizes: Sequence[int]) -> bool:
    """Whether the other seat wins than in normal play (Sibert and Conway 1992)."""
    counts = Counter(sizes)

    def are_only(*classes: tuple[tuple[int, ...], int]) -> bool:
        """Whether all heaps are of these classes, each with a count of this parity."""
        found = [sum(counts[size] for size in members) for members, _ in classes]
        return sum(found) == len(sizes) and [n % 2 for n in found] == [odd for _, odd in classes]

    small, more, large = (4, 1), (20, 4, 1), (17, 12, 9)
    return (
        any(are_only(((5,), fives), (small, odd)) for fives, odd in ((0, 0), (0, 1), (1, 1)))
        or any(are_only((large, 0), (more, odd)) for odd in (0, 1))
        or are_only(((9,), 1), (small, 0))
        or (counts[12] == 1 and are_only(((12,), 1), (small, 0)))
        or (counts[25] == 1 and are_only(((25,), 1), (large, 0), (more, 1)))
        or (counts[25] == 1 and are_only(((25,), 1), ((9,), 1), (small, 1)))
    )
