"""Rim."""

from pencilzero.envs import kit
from pencilzero.envs.heaps._loops import LoopGame


class Rim(LoopGame, name="rim"):
    """Leave your opponent to draw the last loop.

    On your turn, draw a closed loop through one or more dots. It may not meet another loop, so
    its dots are used up. It may part the other dots of its region in any way, some inside and
    the rest outside, so a position is just the number of dots in each region.
    """

    def most_on_a_loop(self) -> int:
        return self.dots

    def theory(self) -> kit.Theory:
        return kit.like_nim("the nim-sum of the regions", self.region_sizes)
