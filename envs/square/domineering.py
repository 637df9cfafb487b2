"""Domineering."""

from pencilzero.envs import kit
from pencilzero.envs.square.stop_gate import FIRST_DIRECTION, StopGate


class Domineering(StopGate, name="domineering"):
    """Place the last domino.

    Take turns to cover two adjacent empty cells: Blue vertically, and Red horizontally. This is
    Stop-Gate with the directions settled beforehand.
    """

    first: str = kit.option(
        "vertical", "Blue's direction", changes="instance", choices=tuple(FIRST_DIRECTION)
    )
