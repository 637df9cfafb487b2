"""Domineering."""

from pencilzero.envs.core import option
from pencilzero.envs.square.stop_gate import FIRST_DIRECTION, StopGate


class Domineering(StopGate, name="domineering"):
    """Place the last domino.

    Take turns to cover two adjacent empty cells: Blue vertically, and Red horizontally. This is
    Stop-Gate with the directions settled beforehand.
    """

    first: str = option(
        "vertical", "Blue's direction", changes="rules", choices=tuple(FIRST_DIRECTION)
    )
