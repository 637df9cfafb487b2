"""Complete a Sudoku as an exact cover, whatever order its rules give the cells.

A placement is a digit in a cell, numbered as the game's action is, and a set of them is a bit mask.
A solution meets each need once: every cell needs a digit, and every unit needs each digit.
"""

import functools

from pencilzero.envs.puzzles._puzzle import NONE
from pencilzero.envs.puzzles._sudoku_grids import units_of

_FIRST_PATIENCE = 32


class _Impatient(Exception):
    """The search has met more dead ends than this attempt allows."""


def solution(board: list[int], size: int) -> list[int]:
    """Return the actions that complete a board, in rising order, or none if it has no solution."""
    filled = [digit * len(board) + cell for cell, digit in enumerate(board) if digit != NONE]
    return sorted(_Search(*_cover_of(size)).complete(filled))


@functools.cache
def _cover_of(size: int) -> tuple[list[int], list[int]]:
    """Return the placements that meet each need, and those that share a need with each one."""
    cells = size * size
    needs = [0] * 4 * cells
    met = [
        [cell, *(cells + unit * size + digit for unit in units)]
        for digit in range(size)
        for cell, units in enumerate(units_of(size).tolist())
    ]
    for placement, own in enumerate(met):
        for need in own:
            needs[need] |= 1 << placement
    return needs, [needs[a] | needs[b] | needs[c] | needs[d] for a, b, c, d in met]


class _Search:
    """Branches on the need with the fewest placements for each time that it was a dead end.

    With restarts, that soon finds the few needs that make a sparse grid hard or hopeless. Plain
    backtracking refutes them again under every way to fill the rest, which can take minutes.
    """

    def __init__(self, needs: list[int], rivals: list[int]) -> None:
        self._needs, self._rivals = needs, rivals
        self._dead_ends = dict.fromkeys(needs, 1)
        self._patience = 0

    def complete(self, filled: list[int]) -> list[int]:
        """The placements that finish the grid, or none."""
        needs, free = self._needs, (1 << len(self._rivals)) - 1
        for placement in filled:
            needs = [need for need in needs if not need >> placement & 1]
            free &= ~self._rivals[placement]
        patience = _FIRST_PATIENCE
        while True:
            self._patience = patience
            try:
                return self._extend(needs, free) or []
            except _Impatient:
                patience *= 2

    def _extend(self, needs: list[int], free: int) -> list[int] | None:
        """Make every placement that is the last for some need, and then branch."""
        placed: list[int] = []
        while needs:
            waiting, taken = [], 0
            for need in needs:
                if need & taken:
                    continue
                ways = need & free
                if not ways:
                    self._dead_ends[need] += 1
                    self._patience -= 1
                    if self._patience < 0:
                        raise _Impatient
                    return None
                if ways.bit_count() > 1:
                    waiting.append(need)
                else:
                    placed.append(ways.bit_length() - 1)
                    taken |= ways
                    free &= ~self._rivals[placed[-1]]
            needs = [need for need in waiting if not need & taken]
            if not taken:
                rest = self._branch(needs, free)
                return None if rest is None else placed + rest
        return placed

    def _branch(self, needs: list[int], free: int) -> list[int] | None:
        chosen = min(needs, key=lambda need: (need & free).bit_count() / self._dead_ends[need])
        ways = chosen & free
        way = ways & -ways
        # Either the need is met by its first placement, or that placement is not in the solution.
        with_it = self._extend(needs, free & ~ways | way)
        return self._extend(needs, free & ~way) if with_it is None else with_it
