"""How Domineering, Col, Cats and Dogs and Hackenbush fall apart into independent parts."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from pencilzero.envs.core.game import Game, State
from pencilzero.envs.core.layout import HEADER, MOVER
from pencilzero.envs.geometry.segments import Segments
from pencilzero.envs.geometry.stones import BLACK, WHITE
from pencilzero.envs.graphs._hackenbush.file import GROUND, Edge
from pencilzero.envs.square import stop_gate
from pencilzero.solvers.sums import Parts, Sums, connected_parts, pieces_of, position_of
from pencilzero.solvers.theory import is_misere
from pencilzero.solvers.values import LEFT, RIGHT, SIDES, Value

Reading = tuple[int, int] | None


def parts_of(game: Game) -> Parts | None:
    """Sums hold only in normal play, and the tables here are those of one board."""
    make = _GAMES.get(game.name)
    return None if make is None or is_misere(game) or game.has_random_starts else make(game.rules)


class Placements(Parts):
    """A piece is a move that is still open to one side. Making it closes those it clashes with."""

    small, cost = 8, 10

    def __init__(
        self,
        sides: Sequence[int],
        clashes: Iterable[tuple[int, int]],
        reader: Callable[[State], Reading],
    ) -> None:
        self._own = [position_of(np.flatnonzero(np.equal(sides, side))) for side in SIDES]
        self._closed, self._reader = [1 << move for move in range(len(sides))], reader
        for first, second in clashes:
            self._closed[first] |= 1 << second
            self._closed[second] |= 1 << first

    def read(self, state: State) -> Reading:
        return self._reader(state)

    def split(self, position: int) -> list[int]:
        return connected_parts(position, self._closed)

    def options(self, position: int, side: int) -> list[int]:
        own, theirs = self._own[side], self._own[1 - side]
        options = [position & ~self._closed[move] for move in pieces_of(position & own)]
        return sorted(options, key=lambda o: 2 * (o & theirs).bit_count() - (o & own).bit_count())

    def spare_moves(self, position: int, side: int) -> int:
        """Ours count if they cannot be closed. Two of theirs that clash count as one."""
        closed, spare = self._closed, 0
        own, theirs = position & self._own[side], position & self._own[1 - side]
        while own:
            closes = closed[(lowest := own & -own).bit_length() - 1]
            is_safe = not closes & theirs
            own &= ~closes if is_safe else ~lowest
            spare += is_safe
        while theirs:
            theirs ^= (lowest := theirs & -theirs)
            partners = closed[lowest.bit_length() - 1] & theirs
            theirs ^= partners & -partners
            spare -= 1
        return spare


def _dominoes(rules: Any) -> Placements:
    """A side is a direction."""
    pairs, covering = rules.dominoes, defaultdict(list)
    for domino, cells in enumerate(pairs.ends):
        for cell in cells:
            covering[cell].append(domino)

    def read(state: State) -> Reading:
        side, is_empty = int(state.array[stop_gate.DIRECTION]), state.array[stop_gate.BOARD :] == 0
        fitting = np.flatnonzero(is_empty[pairs.first] & is_empty[pairs.second])
        return None if side == stop_gate.UNDECIDED else (position_of(fitting), side)

    clashes = [(a, b) for dominoes in covering.values() for a in dominoes for b in dominoes]
    return Placements(pairs.direction, clashes, read)


def _colourings(
    places: int,
    borders: Iterable[tuple[int, int]],
    bars_own: bool,
    needs_both_colours: bool = False,
) -> Placements:
    """Colouring a place bars its neighbours to one side. The first moves may have other rules."""
    clashes = [(2 * place, 2 * place + 1) for place in range(places)]
    clashes += [(2 * a + s, 2 * b + (s if bars_own else 1 - s)) for a, b in borders for s in SIDES]

    def read(state: State) -> Reading:
        if needs_both_colours and not {BLACK, WHITE} <= set(state.array[HEADER:].tolist()):
            return None
        turned = state.array.copy()
        turned[MOVER] = 1 - state.to_move
        both = state, State(state.game, turned)
        moves = (2 * action + int(s.array[MOVER]) for s in both for action in s.legal_actions)
        return position_of(moves), state.to_move

    return Placements([LEFT, RIGHT] * places, clashes, read)


class Bush(Parts):
    """A piece is an edge. Blue is Left."""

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

    def read(self, state: State) -> Reading:
        return position_of(np.flatnonzero(state.array[HEADER:])), state.to_move

    def split(self, position: int) -> list[int]:
        return [part for part in connected_parts(position, self._touching) if part & self._grounded]

    def options(self, position: int, side: int) -> list[int]:
        own, theirs = self._own[side], self._own[1 - side]
        options = [sum(self.split(position ^ 1 << edge)) for edge in pieces_of(position & own)]
        return sorted(options, key=lambda o: (o & theirs).bit_count() - (o & own).bit_count())

    def spare_moves(self, position: int, side: int) -> None:
        return None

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


_GAMES: dict[str, Callable[[Any], Parts]] = {
    "domineering": _dominoes,
    "stop_gate": _dominoes,
    "col": lambda rules: _colourings(len(rules.layout.names), rules.layout.borders, bars_own=True),
    "cats_and_dogs": lambda rules: _colourings(
        rules.grid.cells, Segments(rules.grid).ends, bars_own=False, needs_both_colours=True
    ),
    "hackenbush": lambda rules: Bush(rules.all_edges),
}
