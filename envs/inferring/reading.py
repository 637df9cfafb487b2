"""Turn a game's own observation into the planes of an inferred encoding."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Final, NamedTuple

import numpy as np

from pencilzero.base.compiler import compiled
from pencilzero.base.errors import UserError
from pencilzero.envs.core.encoding import Encoding, Reflection
from pencilzero.envs.core.layout import Planes, Table
from pencilzero.envs.inferring.changes import changes_in, turnings
from pencilzero.envs.inferring.colours import colours_of
from pencilzero.envs.inferring.features import Feature, features_of
from pencilzero.envs.inferring.placing import (
    LEAVES,
    MAY_REACH,
    Footprint,
    Spots,
    placed_at,
    placing_of,
)
from pencilzero.envs.inferring.survey import Position, Survey, survey

_DERIVED: Final = "own", "other", "a move begins", "a move ends"
_BEGINS: Final = 2
_NO_ENTRY: Final = -1
_TOLERANCE: Final = 0.001
"""Values this near, for their size, are equal, since observations may be kept as float16."""


class ReadingTables(NamedTuple):
    """What `fill` reads. Each term adds a feature of one plane to one of the network's planes."""

    terms: Table  # [seats, terms, 3]: the observation's plane, the network's, and `is_equality`
    values: Planes  # [seats, terms]
    cells: Table  # [seats, cells]: which cell of the observation each of the network's shows
    lit: Table  # [actions, most]: the entries of the planes that a legal action turns on


class Reading(NamedTuple):
    """How a network reads a game's observation.

    On a grid, the planes are the mover's pieces and the others', where legal moves begin and end,
    each feature of the observation, and one for each seat but the first that says if it is to
    move. A flat observation has only the last two groups, in one row.
    """

    encoding: Encoding
    shape: tuple[int, ...]
    """That of the game's own observation."""
    tables: ReadingTables


@compiled
def fill(t: ReadingTables, observation: Planes, mover: int, legal: Table, planes: Planes) -> None:
    """Fill zeroed planes from a raveled observation and the list of the legal actions."""
    (seats, count), shown, entries = t.cells.shape, t.cells[mover], planes.reshape(planes.size)
    for term in range(t.terms.shape[1]):
        source, target = t.terms[mover, term, 0] * count, t.terms[mover, term, 1] * count
        is_equality, value = t.terms[mover, term, 2], t.values[mover, term]
        for cell in range(count):
            seen = observation[source + shown[cell]]
            if not is_equality:
                entries[target + cell] += seen / value
            elif abs(seen - value) <= _TOLERANCE * abs(value):
                entries[target + cell] = 1
    for action in legal:
        for entry in t.lit[action]:
            if entry != _NO_ENTRY:
                entries[entry] = 1
    if mover > 0:
        for cell in range(count):
            entries[len(entries) - (seats - mover) * count + cell] = 1


def infer_reading(
    start: Position, actions: Sequence[Any], seats: int, spots: Spots | None = None
) -> Reading:
    """Infer how to read a game, from some thousands of its positions.

    An observation of [planes, rows, columns] or [rows, columns] is a grid, and any other is flat.
    On a grid, `spots` are kept if they are given. Raises UserError as `survey` does.
    """
    seen = survey(start, actions, seats)
    shape = seen.observations.shape[1:]
    if not math.prod(shape):
        raise UserError("observation() is empty")
    if len(shape) in (2, 3):
        return _on_a_grid(seen, len(actions), seats, spots)
    features = features_of(seen.observations.reshape(len(seen.movers), -1, 1))
    terms = [list(enumerate(features))] * seats
    tables = _tables(terms, np.zeros((seats, 1), np.int32), [()] * len(actions))
    return Reading(Encoding(["features"], (len(features) + seats - 1,)), shape, tables)


def _on_a_grid(seen: Survey, actions: int, seats: int, spots: Spots | None) -> Reading:
    rows, cols = seen.observations.shape[-2:]
    planes = seen.observations.reshape(len(seen.movers), -1, rows * cols)
    features = features_of(planes)
    marks = [feature for feature in features if feature.is_mark]
    rest = [feature for feature in features if not feature.is_mark]
    values = np.array([mark.value for mark in marks], np.float32)
    are_on = planes[:, [mark.plane for mark in marks]] == values[:, None]
    changes = changes_in(seen, are_on, turnings(rows, cols))
    colours = colours_of(changes, seats)
    if spots is None:
        placing = placing_of(changes, colours, actions, rows, cols)
    else:
        placing = placed_at(spots, seats, rows * cols)

    # Tables look their patterns up in the first two planes.
    symbols = [colours.own + colours.blocked, colours.other + colours.blocked]
    if not colours.own:
        symbols = [[mark] for mark in range(len(marks))[:2]]
    terms = []
    for order in colours.orders:
        shown = [marks[mark] for mark in order]
        first = [(plane, shown[mark]) for plane, own in enumerate(symbols) for mark in own]
        first = [(plane, mark._replace(is_equality=True)) for plane, mark in first]
        terms.append([*first, *enumerate(shown + rest, len(_DERIVED))])
    movers = [f"seat {seat} moves" for seat in range(1, seats)]
    encoding = Encoding(
        [*_DERIVED, *(feature.name for feature in marks + rest), *movers],
        (rows, cols),
        placing.spots,
        reflection=Reflection(movers[0], placing.how, placing.images) if placing.how else None,
    )
    tables = _tables(terms, placing.cells, placing.footprints)
    return Reading(encoding, seen.observations.shape[1:], tables)


def _tables(
    terms: list[list[tuple[int, Feature]]], cells: Table, footprints: Iterable[Footprint]
) -> ReadingTables:
    count = cells.shape[1]
    lit = [
        [(_BEGINS + (role != LEAVES)) * count + cell for role, cell in own if role != MAY_REACH]
        for own in footprints
    ]
    most = max(map(len, lit))
    return ReadingTables(
        np.array([[(f.plane, to, f.is_equality) for to, f in own] for own in terms], np.int32),
        np.array([[feature.value for _, feature in own] for own in terms], np.float32),
        cells.astype(np.int32),
        np.array([own + [_NO_ENTRY] * (most - len(own)) for own in lit], np.int32),
    )
