"""What Rim and Rayles share. A position is how many regions there are of each size."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.envs import kit
from pencilzero.envs.heaps._loops_drawing import dot_target, draw_regions

(COUNTS,) = kit.fields(1)
"""`state[COUNTS + n - 1]` is the number of regions with n dots."""
PLANES = "a region of this size", "two or more", "three or more", "an odd number", "a quarter each"
AT_LEAST, _, _, ODD, AMOUNT = range(len(PLANES))


class Tables(NamedTuple):
    """What each action does: the size of the region, and those of its parts."""

    size: kit.Table
    larger: kit.Table
    smaller: kit.Table


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for action in range(len(mask)):
        mask[action] = state[COUNTS + t.size[action] - 1] > 0


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    state[COUNTS + t.size[action] - 1] -= 1
    for part in (t.larger[action], t.smaller[action]):
        if part > 0:
            state[COUNTS + part - 1] += 1
    kit.end_turn(state)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    for place, count in enumerate(state[COUNTS:]):
        for more in range(ODD - AT_LEAST):
            planes[AT_LEAST + more, place] = count > more
        planes[ODD, place] = count % 2
        planes[AMOUNT, place] = count / 4


class LoopGame(kit.LastMoveWins):
    misere: bool = kit.option(True, "whoever draws the last loop loses", changes="rules")
    dots: int = kit.option(12, "dots on the sheet", within=(1, 48))

    hooks = kit.Hooks(legal, apply, encode)
    samples = ({"dots": 5}, {"dots": 9, "misere": False})
    notation = (
        "`7:3+2` plays in a region of seven dots and leaves regions of three and two. "
        "The larger comes first, and an empty one is `0`."
    )
    house_rules = "The sheet has 12 dots unless you choose otherwise."
    seat_names = "First", "Second"
    click_hint = (
        "Choose the first and the last dot on your loop, or one dot twice. "
        "It parts the dots on its left from those on its right, which must be at least as many."
    )
    illegal = "no region has exactly that many dots"

    @abstractmethod
    def most_on_a_loop(self) -> int:
        """How many dots one loop may pass through."""

    @cached_property
    def splits(self) -> list[tuple[int, int, int]]:
        """For each action, the size of its region and those of the larger and smaller parts."""
        return [
            (size, left - smaller, smaller)
            for size in range(1, self.dots + 1)
            for left in range(max(0, size - self.most_on_a_loop()), size)
            for smaller in range(left // 2 + 1)
        ]

    def region_sizes(self, state: kit.Ints) -> list[int]:
        """The free dots of each region that has any, from most to fewest."""
        return np.repeat(np.arange(1, self.dots + 1), state[COUNTS:]).tolist()[::-1]

    def tables(self) -> Tables:
        return Tables(*np.array(self.splits).T)

    def setup(self) -> kit.Ints:
        state = kit.blank(COUNTS + self.dots)
        state[-1] = 1
        return state

    def actions(self) -> list[str]:
        return [f"{size}:{larger}+{smaller}" for size, larger, smaller in self.splits]

    def longest(self) -> int:
        return self.dots

    def encoding(self) -> kit.Encoding:
        return kit.Encoding(PLANES, (self.dots,))

    def board_plan(self) -> kit.BoardPlan | None:
        places = [kit.Place(f"regions of {n + 1}", COUNTS + n) for n in range(self.dots)]
        return kit.BoardPlan(places, instead="give the moves that lead to it")

    def draw(self, state: kit.Ints) -> kit.Picture:
        sizes = self.region_sizes(state)
        picture = draw_regions(sizes, self.dots)
        for move, (size, larger, smaller) in zip(self.actions(), self.splits):
            if size in sizes:
                first, last = smaller, size - larger - 1
                picture.clicks[move] = dot_target(size, first), dot_target(size, last)
        return picture

    def text(self, state: kit.Ints) -> str:
        rows = [f"{size:>2}: ({' o' * size} )" for size in self.region_sizes(state)]
        return "\n".join(rows) or "No dot is left."
