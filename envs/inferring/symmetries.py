"""Find the symmetries that keep a game's start, by playing random games beside their images."""

import contextlib
import itertools
import random
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Final, NamedTuple, Protocol, Self

import numpy as np

from pencilzero.envs.inferring.changes import Numbers, turnings

_LEAST_GAMES: Final = 10
_QUIET: Final = 1000
"""A symmetry is accepted once so many positions in a row have shown no new action."""
_MOST_POSITIONS: Final = 10_000


class Position(Protocol):
    """A position of a game without dice, whose moves are numbered from 0."""

    @property
    def to_move(self) -> int: ...

    @property
    def returns(self) -> tuple[float, ...]: ...

    def legal_moves(self) -> Sequence[int]: ...

    def play(self, action: int) -> Self: ...

    def observation(self) -> Any: ...


class Found(NamedTuple):
    """A reflection or rotation of the board that changes neither the rules nor the returns."""

    images: Numbers  # [actions]
    sources: Numbers  # [observation size]: where each entry of an observation's image comes from


def infer_symmetries(start: Position, actions: int, shape: tuple[int, ...]) -> list[Found]:
    """Return the symmetries of a game whose observations have this shape, without the identity."""
    if len(shape) not in (2, 3):
        return []
    entries = np.arange(np.prod(shape)).reshape(-1, shape[-2] * shape[-1])
    found = {entries.tobytes(): Found(np.arange(actions), entries.ravel())}
    for cells in turnings(*shape[-2:]).values():
        sources = entries[:, cells].ravel()
        if sources.tobytes() in found or (images := _images(start, sources)) is None:
            continue
        new = Found(np.array([images.get(n, n) for n in range(actions)]), sources)
        found[sources.tobytes()] = new
        for _ in range(2):  # Products of symmetries need no trial, and two rounds reach all eight.
            for first, second in itertools.product(list(found.values()), repeat=2):
                both = Found(second.images[first.images], first.sources[second.sources])
                found.setdefault(both.sources.tobytes(), both)
    return list(found.values())[1:]


def _images(start: Position, sources: Numbers) -> dict[int, int] | None:
    """Return the image of each action that is met, or None unless the games bear them out."""
    images, lot = dict[int, int](), random.Random(0).random
    position, twin, games, quiet = start, start, 0, 0
    for _ in range(_MOST_POSITIONS):
        legal, theirs = position.legal_moves(), twin.legal_moves()
        if not legal:
            if theirs or position.returns != twin.returns:
                return None
            position, twin, games = start, start, games + 1
            if games >= _LEAST_GAMES and quiet >= _QUIET and images.keys() == {*images.values()}:
                return images
            continue
        quiet += 1
        if unknown := [action for action in legal if action not in images]:
            free = set(theirs).difference(images.values())
            ours, others = _by_effect(position, unknown, sources), _by_effect(twin, free)
            if any(len(own) != 1 or len(others[effect]) != 1 for effect, own in ours.items()):
                return None
            images |= {own[0]: others[effect][0] for effect, own in ours.items()}
            quiet = 0
        if _seen(position, sources) != _seen(twin) or {images[n] for n in legal} != set(theirs):
            return None
        action = legal[int(lot() * len(legal))]
        position, twin = position.play(action), twin.play(images[action])
    return None


def _by_effect(
    position: Position, actions: Iterable[int], sources: Numbers | slice = slice(None)
) -> dict[Hashable, list[int]]:
    groups = defaultdict[Hashable, list[int]](list)
    for action in actions:
        child, effect = position.play(action), None
        # Only a position with moves need have an observation.
        with contextlib.suppress(*() if child.legal_moves() else (Exception,)):
            effect = _seen(child, sources)
        groups[effect].append(action)
    return groups


def _seen(position: Position, sources: Numbers | slice = slice(None)) -> Hashable:
    return position.to_move, (np.ravel(position.observation())[sources] + 0.0).tobytes()
