"""How a network sees a game in plain Python: where its moves lie, and its symmetries."""

import math
from typing import Any

import numpy as np

from pencilzero.envs.core.layout import CHANCE, Table
from pencilzero.envs.inferring.reading import Reading, infer_reading
from pencilzero.envs.inferring.symmetries import infer_symmetries
from pencilzero.envs.plain.faults import Fault, blaming
from pencilzero.envs.plain.members import Members, has_method
from pencilzero.envs.plain.trial import random_game


def reading_of(members: Members) -> Reading:
    """Return how the network reads the observation. Raises GameError for a fault in the game."""
    with blaming(members.kind):
        stops = (stop for seed in range(20) for stop in random_game(members, seed, []))
        first = next((stop for stop in stops if stop.legal and stop.mover != CHANCE), None)
        shape = members.observation(first.position).shape if first else ()
        spots = _spots(members, shape) if first and has_method(members.kind, "spots") else None
        return infer_reading(_Numbered(members, members.start), *_counts(members), spots)


def symmetries_of(members: Members, shape: tuple[int, ...]) -> tuple[Table, Table]:
    """Return, for the identity and each symmetry, the actions' images and the entries' sources."""
    images, sources = [np.arange(len(members.names))], [np.arange(math.prod(shape))]
    moves = members.moves[False]
    actions = {move: action for action, move in moves.items()}
    with blaming(members.kind):
        kind: Any = members.kind
        is_declared = has_method(kind, "symmetries")
        if not is_declared and not members.moves[True]:
            for found in infer_symmetries(_Numbered(members, members.start), len(moves), shape):
                images.append(found.images)
                sources.append(found.sources)
        for pair in kind.symmetries(members.start) if is_declared else ():
            name = f"symmetry {len(images) - 1}"
            if not (isinstance(pair, tuple | list) and len(pair) == 2 and all(map(callable, pair))):
                wanted = "a function of an observation, and one of a move"
                raise Fault("symmetries", f"{name} must be a pair: {wanted}")
            turned = np.asarray(pair[0](sources[0].reshape(shape).copy()))
            if turned.shape != shape or not np.array_equal(np.sort(turned.ravel()), sources[0]):
                raise Fault("symmetries", f"{name} may only rearrange the observation's entries")
            image = [actions.get(pair[1](move), -1) for move in moves.values()]
            if sorted(image) != list(moves):
                raise Fault("symmetries", f"{name} must map the actions one to one")
            images.append(np.concatenate([image, images[0][len(image) :]]))
            sources.append(turned.ravel())
    return np.array(images, np.int32), np.array(sources, np.int32)


class _Numbered:
    """A position whose moves are actions, and whose every answer is checked."""

    def __init__(self, members: Members, position: Any) -> None:
        self._members, self._position = members, position
        self.to_move, self._legal = members.turn(position)

    @property
    def returns(self) -> tuple[float, ...]:
        return self._members.returns(self._position)

    def legal_moves(self) -> list[int]:
        return self._legal

    def play(self, action: int) -> "_Numbered":
        return _Numbered(self._members, self._members.play(self._position, self.to_move, action))

    def observation(self) -> Any:
        seen = self._members.observation(self._position)
        if not np.isfinite(seen).all():
            raise Fault("observation", "observation() gives a number that is not finite")
        return seen


def _counts(members: Members) -> tuple[range, int]:
    return range(len(members.names)), members.seats


def _spots(members: Members, shape: tuple[int, ...]) -> list[list[tuple[int, int]]]:
    if len(shape) not in (2, 3):
        raise Fault("spots", f"spots() needs an observation with rows and columns, not {shape}")
    kind: Any = members.kind
    (rows, cols), spots = shape[-2:], [list[tuple[int, int]]() for _ in members.names]
    for action, move in members.moves[False].items():
        for spot in kind.spots(members.start, move):
            layer, row, col = (0, *spot)[-3:] if np.shape(spot) in ((2,), (3,)) else (-1, 0, 0)
            if not (layer in range(256) and row in range(rows) and col in range(cols)):
                wanted = f"(row, column) or (layer, row, column) on a grid of {rows} by {cols}"
                raise Fault("spots", f"spots({move!r}) must list {wanted}, not {spot!r}")
            spots[action].append((int(layer), int(row * cols + col)))
    return spots
