"""Lay out a long strip of squares in rows, as text is, so that a finger can hit one on a phone."""

from pencilzero.envs import kit

ROW_LENGTH, ROW_HEIGHT = 10, 2


def centre_of(square: int) -> kit.Point:
    """Return where a square is drawn, counting from 0. There is room for a label under each."""
    row, col = divmod(square, ROW_LENGTH)
    return col, ROW_HEIGHT * row
