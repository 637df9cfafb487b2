"""The theory of Hackenbush: a formula for green pictures, and independent parts for the others."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.core.layout import HEADER
from pencilzero.envs.graphs._hackenbush.file import GROUND, Edge
from pencilzero.envs.theory.sums import Sums, connected_parts, pieces_of, position_of
from pencilzero.envs.theory.values import SIDES, Value


def green_value(edges: Iterable[Edge]) -> int:
    """Return the Grundy value of a picture that is all green.

    Fusion principle: the nodes of a cycle may be merged, which makes each of its edges a loop,
    worth 1. Colon principle: a branch may be replaced by a stalk of the same value.
    """
    incident = defaultdict(list)
    for edge, (start, end, _) in enumerate(edges):
        incident[start].append((edge, end))
        incident[end].append((edge, start))
    heights: dict[int, int] = {}
    counted: set[int] = set()

    def climb(node: int, height: int) -> tuple[int, int]:
        """The value of what the search finds from a node, and the lowest height that it touches."""
        heights[node] = lowest = height
        value = 0
        for edge, other in incident[node]:
            if edge in counted:
                continue
            counted.add(edge)
            above, reach = (0, heights[other]) if other in heights else climb(other, height + 1)
            is_on_a_cycle = reach <= height
            value ^= above ^ 1 if is_on_a_cycle else above + 1
            lowest = min(lowest, reach)
        return value, lowest

    return climb(GROUND, 0)[0]


class Bush(kit.Parts):
    """The parts of a picture. A piece is an edge, and Blue is side 0."""

    small, cost = 10, 40

    def __init__(self, edges: Sequence[Edge], ground: int = GROUND) -> None:
        self._edges, self._ground = edges, ground
        at: dict[int, int] = defaultdict(int)
        for number, edge in enumerate(edges):
            for node in edge[:2]:
                at[node] |= 1 << number
        self._grounded = at.pop(ground, 0)
        self._at = dict(at)
        self._touching = [at[edge.start] | at[edge.end] for edge in edges]
        self._own = [
            position_of(n for n, edge in enumerate(edges) if edge.colour != barred)
            for barred in ("red", "blue")
        ]
        self._standing_on = functools.cache(functools.partial(Bush, edges))

    def read(self, state: kit.Ints) -> tuple[int, int]:
        return position_of(np.flatnonzero(state[HEADER:])), int(state[kit.MOVER])

    def split(self, position: int) -> list[int]:
        return [part for part in connected_parts(position, self._touching) if part & self._grounded]

    def options(self, position: int, side: int) -> list[int]:
        own, theirs = self._own[side], self._own[1 - side]
        options = [sum(self.split(position ^ 1 << edge)) for edge in pieces_of(position & own)]
        return sorted(options, key=lambda o: (o & theirs).bit_count() - (o & own).bit_count())

    def value(self, part: int, sums: Sums) -> Value | None:
        """The colon principle: a branch counts only by its value, whatever it stands on."""
        if (trunk := self._trunk(part)).bit_count() > self.small:
            return None
        nodes = [node for node, edges in self._at.items() if edges & trunk]
        branches = [sums.fold(self._standing_on(node), part ^ trunk) for node in nodes]
        if any(large for large, _ in branches):
            return None

        @functools.cache
        def value(standing: int, carried: tuple[Value, ...]) -> Value:
            sums.spend()
            return sums.values.make(*(list(options(standing, carried, side)) for side in SIDES))

        def options(standing: int, carried: tuple[Value, ...], side: int) -> Iterator[Value]:
            for left in self.options(standing, side):
                kept = (
                    v if self._at[n] & left else sums.values.zero for n, v in zip(nodes, carried)
                )
                yield value(left, tuple(kept))
            for index, branch in enumerate(carried):
                for pruned in branch.options[side]:
                    yield value(standing, (*carried[:index], pruned, *carried[index + 1 :]))

        return value(trunk, tuple(branch for _, branch in branches))

    def _trunk(self, part: int) -> int:
        """Its one edge on the ground, or else the cycles that reach down there."""
        if (stem := part & self._grounded).bit_count() == 1:
            return stem

        def is_on_a_cycle(edge: int) -> bool:
            left, ends = sum(self.split(part ^ 1 << edge)), self._edges[edge][:2]
            return all(node == self._ground or self._at[node] & left for node in ends)

        return sum(self.split(position_of(filter(is_on_a_cycle, pieces_of(part)))))
