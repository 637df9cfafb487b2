"""A table network's weights: named parts of one array of rows, which an optimiser sweeps whole."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.models.tables.rows import Rows, new_rows
from pencilzero.models.tables.wiring import PATTERN_ROWS, ZONES, wiring_of

MEAN, PEAK, FOCUS = POOLS = range(3)
"""The ways in which the last layer's cells are pooled for the value."""
LEAK = 0.1
"""The ReLUs' slope below zero. Without it, they die while most games are still drawn."""


class Weights(NamedTuple):
    """A table network's weights. It has one more layer than blocks, and fits any size of board."""

    mixing: Rows  # [layers, width]: a matrix that every cell applies
    broadcast: Rows  # [layers, width]: a matrix from the mean of all cells to each
    summary: Rows  # [POOLS, width]: a matrix from each pool to the summary
    biases: Rows  # [layers + 1]: the last is the summary's
    taps: Rows  # [blocks, taps]: the depth-wise convolutions' kernels
    planes: Rows  # [planes]
    zones: Rows  # [ZONES]
    policy: Rows  # [layers of the policy map]
    value: Rows  # [seats]
    patterns: Rows  # [patterns * PATTERN_ROWS]


MATRICES = Weights._fields[:3]

Shapes = Mapping[str, tuple[int, ...]]


def shapes_of(game: Game, blocks: int, width: int, long_patterns: bool = False) -> Shapes:
    wiring = wiring_of(game, long_patterns=long_patterns)
    shapes = (
        (blocks + 1, width),
        (blocks + 1, width),
        (len(POOLS), width),
        (blocks + 2,),
        (blocks, wiring.neighbours.shape[1]),
        (len(game.encoding.planes),),
        (ZONES,),
        (int(wiring.spot_layers.max()) + 1,),
        (game.seats,),
        (len(wiring.patterns) * PATTERN_ROWS,),
    )
    return {name: (*shape, width) for name, shape in zip(Weights._fields, shapes, strict=True)}


def zero_weights(shapes: Shapes) -> tuple[Rows, Weights]:
    """Allocate zero weights, and return them as one array of rows and as its named parts."""
    rows = new_rows(sum(math.prod(shape[:-1]) for shape in shapes.values()), shapes["value"][1])
    return rows, named_parts(rows, shapes)


def named_parts(rows: Rows, shapes: Shapes) -> Weights:
    """View one array of rows as a network's weights, or as their gradient."""
    counts = [math.prod(shapes[name][:-1]) for name in Weights._fields]
    parts = np.split(rows, np.cumsum(counts[:-1]))
    return Weights(*(part.reshape(shapes[n]) for n, part in zip(Weights._fields, parts)))


def packed(arrays: Mapping[str, np.ndarray]) -> tuple[Rows, Weights]:
    """Copy named arrays into one, as `zero_weights` lays them out."""
    rows, weights = zero_weights({name: array.shape for name, array in arrays.items()})
    for name, part in weights._asdict().items():
        part[:] = arrays[name]
    return rows, weights


def new_weights(
    game: Game, blocks: int, width: int, seed: int, long_patterns: bool = False
) -> dict[str, np.ndarray]:
    """Draw initial weights. The tables start empty, so a pattern never seen says nothing."""
    shapes, rng = shapes_of(game, blocks, width, long_patterns), np.random.default_rng(seed)
    spreads = {
        "mixing": width**-0.5,
        "broadcast": 0.3 * width**-0.5,
        "summary": 0.5 * width**-0.5,
        "taps": 0.2,
        "planes": 0.5,
        "policy": 0.02,
        "value": 0.02,
    }
    return {
        name: rng.normal(0, spreads.get(name, 0), shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def inherit(new: dict[str, np.ndarray], old: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Put a smaller network into `new`, which then answers alike, and return `new`.

    New blocks come before the last layer. They and the new features keep their random weights, so
    that they can learn, but nothing reads them yet. New patterns come last, with empty tables.
    """
    blocks, _, width = old["taps"].shape
    layers = [*range(blocks), -1]
    homes = {"mixing": layers, "broadcast": layers, "biases": [*range(blocks), -2, -1]}
    for name in "taps", "policy", "value":
        new[name][:] = 0
    for name, array in old.items():
        home = homes.get(name, slice(len(array)))
        if name in MATRICES:
            new[name][home, :, :width] = 0
            new[name][home, :width, :width] = array
        else:
            new[name][home, ..., :width] = array
    return new
