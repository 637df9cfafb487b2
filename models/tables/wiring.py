"""What a table network reads where: index tables that follow from a game's grid and encoding."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pencilzero.envs.core.encoding import Encoding
from pencilzero.envs.core.game import Game
from pencilzero.envs.geometry.grid import KING, OFF_BOARD, Grid, Step
from pencilzero.envs.geometry.hexagons import HEX_STEPS, HexGrid

SYMBOLS = 5
"""A cell's symbol says which of two planes are on there, or that it is off the board."""
FIRST_PLANES = 0, 1
OUTSIDE = SYMBOLS - 1
PATTERN_CELLS = 4
PATTERN_ROWS = SYMBOLS**PATTERN_CELLS
_EDGE_DEPTH = 4
"""Cells that are this far from an edge, or further, are not told apart."""
ZONES = (2 * _EDGE_DEPTH + 1) ** 2
NO_PLANE = -1

Indices = NDArray[np.uint32]


class Wiring(NamedTuple):
    """The index tables for one board. The index after its last cell stands for off the board."""

    places: Indices  # [2, cells]: each cell's place in the observation, upright and reflected
    zones: Indices  # [cells]: where each lies between the edges, on a board of any size
    squares: Indices  # [cells]: where each is on the grid with a frame around it, less `frame`
    patterns: Indices  # [patterns, PATTERN_CELLS]: added to a cell's square, these are the others
    neighbours: Indices  # [cells, taps]: in reverse order, the taps point the opposite way
    spot_actions: Indices  # [2, spots]: whose logit each spot adds to, upright and reflected
    spot_layers: Indices  # [spots]
    spot_cells: Indices  # [spots]: off the board for an action with no spot of its own
    symbol_planes: Indices  # [2]
    frame: int  # the squares of the frame that come before the first cell
    focus_plane: int
    reflecting_plane: int


def wiring_of(
    game: Game, symbols: Sequence[int] = FIRST_PLANES, long_patterns: bool = False
) -> Wiring:
    encoding, grid = game.encoding, _grid_of(game)
    members = grid.members()
    number = np.full(grid.cells + 1, len(members))  # OFF_BOARD finds the last
    number[members] = range(len(members))
    ring = HEX_STEPS if isinstance(grid, HexGrid) else KING
    taps = [*ring[: len(ring) // 2], (0, 0), *reversed(ring[len(ring) // 2 :])]
    planes = list(encoding.planes)
    reflection, actions = encoding.reflection, np.arange(len(game.actions))
    reflected = np.arange(grid.cells)
    if reflection is not None:
        reflected = getattr(grid, reflection.how)()
        actions[: len(reflection.actions)] = reflection.actions
    spot_actions, layers, places = np.array(_spots(encoding)).T
    patterns = _patterns(ring) + (_long_patterns(ring) if long_patterns else [])
    reach = int(np.abs(patterns).max())
    strides, frame = (1, grid.cols + reach), reach * (1 + grid.cols + reach)
    return Wiring(
        places=_table(np.stack([np.array(members), reflected[members]])),
        zones=_table([_zone(grid, cell) for cell in members]),
        squares=_table(np.dot([grid.coordinates(cell) for cell in members], strides)),
        patterns=_table(np.dot(patterns, strides) + frame),
        neighbours=_table(number[grid.neighbours(taps)[members]]),
        spot_actions=_table([spot_actions, actions[spot_actions]]),
        spot_layers=_table(layers),
        spot_cells=_table(number[places]),
        symbol_planes=_table(np.clip(symbols, 0, len(planes) - 1)),
        frame=frame,
        focus_plane=planes.index(encoding.focus) if encoding.focus else NO_PLANE,
        reflecting_plane=planes.index(reflection.plane) if reflection else NO_PLANE,
    )


def _table(indices: ArrayLike) -> Indices:
    """Make indices unsigned, which spares compiled code a check for negative indices."""
    return np.array(indices, np.uint32, order="C")


def _grid_of(game: Game) -> Grid:
    """Return the rules' own `grid` if it is of hexagons, and otherwise one of squares."""
    own = getattr(game.rules, "grid", None)
    is_hexagonal = isinstance(own, HexGrid) and own.shape == game.encoding.places
    return own if own and is_hexagonal else Grid(*game.encoding.places)


def _patterns(ring: Sequence[Step]) -> list[list[Step]]:
    """List the patterns: a line along each axis, and a fan of four between each two steps."""
    lines = [[(n * x, n * y) for n in (-2, -1, 1, 2)] for x, y in ring[: len(ring) // 2]]
    sides = [step for step in ring if ring is HEX_STEPS or 0 in step]
    turns = zip(sides, [*sides[1:], sides[0]])
    return lines + [[(0, 0), (a, b), (c, d), (a + c, b + d)] for (a, b), (c, d) in turns]


def _long_patterns(ring: Sequence[Step]) -> list[list[Step]]:
    """List those that run three steps from a cell: a ray along each step, and a zigzag after it."""
    straight = [[(n * x, n * y) for n in range(PATTERN_CELLS)] for x, y in ring]
    return straight + [
        [(0, 0), (a, b), (a + c, b + d), (2 * a + c, 2 * b + d)]
        for (a, b), (c, d) in zip(ring, [*ring[1:], ring[0]])
    ]


def _zone(grid: Grid, cell: int) -> int:
    zone = 0
    for index, length in zip(grid.coordinates(cell), (grid.cols, grid.rows)):
        before, after = index, length - 1 - index
        depth = min(before, after, _EDGE_DEPTH)
        zone = zone * (2 * _EDGE_DEPTH + 1) + (
            depth if before <= after else 2 * _EDGE_DEPTH - depth
        )
    return zone


def _spots(encoding: Encoding) -> list[tuple[int, int, int]]:
    """List each (action, layer, place). An action with no spot gets a layer off the board."""
    assert encoding.spots is not None
    spots = [(action, *spot) for action, own in enumerate(encoding.spots) for spot in own]
    layers = 1 + max((layer for _, layer, _ in spots), default=0)
    unplaced = [action for action, own in enumerate(encoding.spots) if not own]
    return spots + [(action, layers + n, OFF_BOARD) for n, action in enumerate(unplaced)]
