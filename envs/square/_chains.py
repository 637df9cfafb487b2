"""The state of Dots and Boxes, and the chains of boxes that fall together."""

from typing import NamedTuple

from pencilzero.envs import kit

LEAD, BOXES_LEFT, BOXES = kit.fields(3)  # seat 0's lead; a flag for each line follows the boxes
TAKEN = 4  # a box holds its number of sides, or TAKEN + the seat that took it


class Tables(NamedTuple):
    first_line: int  # where the lines begin in the state
    beside: kit.Table  # [lines, 2]: the boxes that a line borders, or OFF_BOARD
    sides: kit.Table  # [boxes, 4]: the lines around a box
    direction: kit.Table  # [lines]
    line_dot: kit.Table  # [lines]: the left or lower end
    box_dot: kit.Table  # [boxes]: the lower left corner
    full_margin: int  # what a return of 1 takes, or 0 if any win does


@kit.compiled
def way_out(state: kit.Ints, t: Tables, square: int, entrance: int) -> int:
    """A free side of a box other than `entrance`, or OFF_BOARD."""
    for line in t.sides[square]:
        if line != entrance and not state[t.first_line + line]:
            return line
    return kit.OFF_BOARD


@kit.compiled
def follow_chain(state: kit.Ints, t: Tables, start: int, line: int) -> tuple[int, int]:
    """Leave a box by a free side and walk on through boxes that have two sides.

    Returns how many those are, and the box that ends the walk (`start` itself in a ring).
    """
    square, length = start, 0
    while True:
        square = t.beside[line, 0] + t.beside[line, 1] - square
        if square in (kit.OFF_BOARD, start) or state[BOXES + square] != 2:
            return length, square
        length += 1
        line = way_out(state, t, square, line)


@kit.compiled
def is_ripe(state: kit.Ints, square: int) -> bool:
    return square != kit.OFF_BOARD and state[BOXES + square] == 3


@kit.compiled
def measure_chain(state: kit.Ints, t: Tables, square: int) -> tuple[int, bool]:
    """How many boxes fall together with this one, and whether they form a ring."""
    length = 1
    for line in t.sides[square]:
        if not state[t.first_line + line]:
            passed, end = follow_chain(state, t, square, line)
            if end == square:
                return passed + 1, True
            length += passed + is_ripe(state, end)
    return length, False


@kit.compiled
def boxes_on_offer(state: kit.Ints, t: Tables) -> float:
    on_offer = 0.0
    for square in range(len(t.sides)):
        if is_ripe(state, square):
            passed, end = follow_chain(state, t, square, way_out(state, t, square, kit.OFF_BOARD))
            # A chain that is ripe at both ends is walked twice.
            on_offer += 1 + (passed / 2 if is_ripe(state, end) else passed)
    return on_offer
