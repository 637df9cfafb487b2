"""Nim."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit

(HEAPS,) = kit.fields(1)
MOST_HEAPS = 16


class Tables(NamedTuple):
    """What each action does."""

    heap: kit.Table
    taken: kit.Table


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for action in range(len(mask)):
        mask[action] = t.taken[action] <= state[HEAPS + t.heap[action]]


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    state[HEAPS + t.heap[action]] -= t.taken[action]
    kit.end_turn(state)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    for heap, size in enumerate(state[HEAPS:]):
        planes[size, heap] = 1.0


class Nim(kit.LastMoveWins, name="nim"):
    """Take the last counter.

    On your turn, take one or more counters from one heap.
    """

    heaps: tuple[int, ...] = kit.option((3, 5, 7, 9), f"up to {MOST_HEAPS} heaps", within=(0, 255))

    hooks = kit.Hooks(legal, apply, encode)
    samples = ({"heaps": [1, 2, 4]}, {"heaps": [4, 0, 2], "misere": True})
    notation = "`2:3` takes three counters from the second heap."
    inventor = "traditional; solved by Charles Bouton in 1901"
    seat_names = "First", "Second"
    click_hint = "Choose a counter to take it and all those to its right."
    illegal = "that heap does not hold so many"

    def __post_init__(self) -> None:
        if len(self.heaps) > MOST_HEAPS or not any(self.heaps):
            raise kit.UserError(f"heaps must list 1 to {MOST_HEAPS} heaps, not all of them empty")

    def takes(self) -> list[tuple[int, int]]:
        return [(heap, n + 1) for heap, size in enumerate(self.heaps) for n in range(size)]

    def tables(self) -> Tables:
        return Tables(*np.array(self.takes()).T)

    def setup(self) -> kit.Ints:
        state = kit.blank(HEAPS + len(self.heaps))
        state[HEAPS:] = self.heaps
        return state

    def actions(self) -> list[str]:
        return [f"{heap + 1}:{taken}" for heap, taken in self.takes()]

    def longest(self) -> int:
        return sum(self.heaps)

    def encoding(self) -> kit.Encoding:
        planes = [f"heap holds {size}" for size in range(max(self.heaps) + 1)]
        return kit.Encoding(planes, (len(self.heaps),))

    def theory(self) -> kit.Theory:
        return kit.like_nim("the nim-sum of the heaps", lambda state: state[HEAPS:].tolist())

    def board_plan(self) -> kit.BoardPlan | None:
        places = [
            kit.Place(str(n + 1), HEAPS + n, shape=kit.Disc((0, n))) for n in range(len(self.heaps))
        ]
        return kit.BoardPlan(places, instead="set env.heaps")

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture = kit.Picture()
        for heap, size in enumerate(state[HEAPS:].tolist()):
            picture.add(kit.Label((-1, heap), f"{heap + 1}:", ink="faint"))
            for place in range(min(size, self.heaps[heap])):
                move = f"{heap + 1}:{size - place}"
                picture.add(kit.Disc((place, heap), fill="black", target=move))
            for place in range(size, self.heaps[heap]):
                picture.add(kit.Disc((place, heap), 0.08, ink="faint"))
        return picture
