"""Find which marks are whose: a seat's own are those that only its moves put on the board."""

from typing import Final, NamedTuple

import numpy as np

from pencilzero.envs.inferring.changes import Changes, Numbers

_MARGIN: Final = 5
"""A mark's owner puts it on the board more than this many times as often as anyone else."""
_RAREST: Final = 100
"""A mark that its owner puts down in fewer than one of this many moves is left as it is."""


class Colours(NamedTuple):
    """How to show the marks from the mover's side. The lists count them in that order."""

    orders: Numbers  # [seats, marks]: which of a seat's marks is shown in each place
    own: list[int]
    other: list[int]
    blocked: list[int]
    """Marks that all seats put down and none removes."""


def colours_of(changes: Changes, seats: int) -> Colours:
    is_gained = np.asarray(changes.gained.any(axis=2))
    gains = np.array([is_gained[changes.movers == seat].sum(axis=0) for seat in range(seats)])
    moves = np.bincount(changes.movers, minlength=seats)
    marks, total, renamed = range(gains.shape[1]), gains.sum(axis=0), changes.renamed

    # Some marks may be seen from the mover's side already.
    own = [mark for mark in marks if total[mark] > _MARGIN * total[renamed[mark]]]
    other, images = [], own
    for _ in range(seats - 1):
        images = renamed[images].tolist()
        other += [mark for mark in images if mark not in own]

    # Others are a fixed seat's, and trade places as the turn goes round.
    is_owned = (gains > _MARGIN * (total - gains)) & (_RAREST * gains >= moves[:, None])
    is_owned &= (renamed == marks) & (seats > 1)
    owned = _paired([np.flatnonzero(row) for row in is_owned], gains)
    orders = np.tile(np.arange(len(marks)), (seats, 1))
    for seat in range(seats):
        orders[seat, owned] = np.roll(owned, -seat, axis=0)
    own, other = own + owned[0].tolist(), other + owned[1:].ravel().tolist()

    stays = np.asarray(gains.all(axis=0) & ~changes.lost.any(axis=(0, 2)))
    return Colours(orders, own, other, [m for m in marks if stays[m] and m not in own + other])


def _paired(owned: list[Numbers], gains: Numbers) -> Numbers:
    """Return [seats, kinds] of marks, with like pieces in one column.

    Games list each seat's kinds in the same order, or in opposite orders on the two sides of the
    empty cell. The one is taken in which like pieces move about as often.
    """
    kinds, rows = min(map(len, owned)), list[Numbers]()
    for seat, marks in enumerate(owned):
        kept = np.sort(marks[np.argsort(-gains[seat, marks], kind="stable")[:kinds]])
        first = gains[0, rows[0] if rows else kept]
        gaps = [np.abs(gains[seat, order] - first).sum() for order in (kept, kept[::-1])]
        rows.append(kept[::-1] if gaps[1] < gaps[0] else kept)
    return np.array(rows, np.int64).reshape(len(owned), kinds)
