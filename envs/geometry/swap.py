"""The swap rule: once, in place of a move, seat 1 may take over the first colour."""

from pencilzero.base.compiler import compiled
from pencilzero.envs.core.layout import Ints, fields
from pencilzero.envs.geometry.stones import stone_of

COUNTDOWN, SWAPPED, AFTER_SWAP = fields(3)
"""A game's own fields follow from AFTER_SWAP. COUNTDOWN starts at the number of the swap's move."""


@compiled
def may_swap(state: Ints) -> bool:
    return state[COUNTDOWN] == 1


@compiled
def count_move(state: Ints, is_swap: bool) -> None:
    """Call this for every move. A swap leaves the board as it is, and trades the colours."""
    state[SWAPPED] += is_swap
    state[COUNTDOWN] -= state[COUNTDOWN] > 0


@compiled
def stone_after_swap(state: Ints, seat: int) -> int:
    """The colour that `seat` plays now."""
    return stone_of(seat ^ state[SWAPPED])
