"""Where Sprouts keeps its sheet in the state, and how actions name corners."""

from pencilzero.envs import kit
from pencilzero.envs.graphs._sprouts.sheet import SLOTS, Sheet

START, SHEET = kit.fields(2)
"""The corner that the mover's curve starts from, or NONE; then both halves of the sheet."""
SIDES = "ab"
"""A living spot has at most two corners, and each is one action and one place of the planes."""


@kit.compiled
def sheet_of(state: kit.Ints) -> Sheet:
    middle = (SHEET + len(state)) // 2
    return Sheet(state[SHEET:middle], state[middle:])


@kit.compiled
def corner_of(action: int) -> int:
    return SLOTS * (action // 2) + action % 2


@kit.compiled
def action_of(corner: int) -> int:
    return 2 * (corner // SLOTS) + corner % SLOTS


def corner_name(corner: int) -> str:
    return f"{corner // SLOTS + 1}{SIDES[corner % SLOTS]}"
