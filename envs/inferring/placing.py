"""Find each action's cells, which are those that it always changes, and make spots of them."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import Final, Literal, NamedTuple

import numpy as np

from pencilzero.envs.inferring.changes import Bools, Changes, Numbers, turnings
from pencilzero.envs.inferring.colours import Colours

CHANGES, ARRIVES, TAKES, LEAVES, MAY_REACH = range(5)
"""What an action does at a cell. The last is for one that stands for a whole row or column."""
Footprint = tuple[tuple[int, int], ...]
"""The sorted (role, cell) pairs of an action. It is empty if none were found."""
Spots = Sequence[Sequence[tuple[int, int]]]
How = Literal["flip", "mirror", "transpose"]
_REFLECTIONS: Final[tuple[How, ...]] = "flip", "mirror", "transpose"
_MOST_CELLS: Final = 6


class Placing(NamedTuple):
    """Where the actions lie on a board that is turned for each seat so that they all agree."""

    cells: Numbers  # [seats, cells]: which cell of a seat's observation each one shows
    footprints: list[Footprint]
    spots: Spots
    how: How | None
    """The reflection that makes the second seat play in the direction of the first."""
    images: Numbers  # [actions]: what that reflection makes of each


def placing_of(changes: Changes, colours: Colours, actions: int, rows: int, cols: int) -> Placing:
    turns, seats = turnings(rows, cols), range(len(colours.orders))
    effects = _effects(changes, colours)
    by_seat = [_footprints(effects, changes, changes.movers == seat, cols) for seat in seats]
    chosen = [_agreeing_turn(own, by_seat[0], turns) for own in by_seat]
    for seat, turn in enumerate(chosen):
        made = changes.movers == seat
        effects[made] = effects[made][:, :, turns[turn]]
    found = _footprints(effects, changes, changes.movers >= 0, cols)
    footprints = [found.get(action, ()) for action in range(actions)]

    how = None
    if len(seats) == 2:
        first, second = ({found[action] for action in own} for own in by_seat)
        how = _direction(first, second, turns)
        if changes.is_turned:  # What the game turned for its second seat was turned back above.
            how = how or next((way for way in _REFLECTIONS if way == chosen[1]), None)
    ranks = _ranks(footprints, [found] if how else by_seat)
    images = np.arange(actions)
    if how:
        numbers = {key: action for action, key in enumerate(zip(footprints, ranks)) if key[0]}
        for (footprint, rank), action in numbers.items():
            images[action] = numbers.get((_turned(footprint, turns[how]), rank), action)
    cells = np.array([turns[turn] for turn in chosen])
    return Placing(cells, footprints, _spots(footprints, ranks, cols), how, images)


def placed_at(spots: Spots, seats: int, cells: int) -> Placing:
    """Return the placing of a game that gives its own spots."""
    footprints = [tuple((CHANGES, cell) for _, cell in own) for own in spots]
    as_it_is = np.tile(np.arange(cells), (seats, 1))
    return Placing(as_it_is, footprints, spots, None, np.arange(len(spots)))


def _effects(changes: Changes, colours: Colours) -> Bools:
    """Return [moves, roles, cells]: where each move had each role but the last."""
    moves = np.arange(len(changes.movers))[:, None]
    own, other = (colours.orders[:, marks][changes.movers] for marks in colours[1:3])
    arrives, leaves = (x[moves, own].any(axis=1) for x in (changes.gained, changes.lost))
    takes = arrives & changes.lost[moves, other].any(axis=1)
    changed = (changes.gained | changes.lost).any(axis=1)
    return np.stack([changed, arrives, takes, leaves & ~arrives], axis=1)


def _footprints(effects: Bools, changes: Changes, among: Bools, cols: int) -> dict[int, Footprint]:
    actions = np.unique(changes.actions[among]).tolist()
    return {n: _footprint(effects[among & (changes.actions == n)], cols) for n in actions}


def _footprint(effects: Bools, cols: int) -> Footprint:
    always = np.asarray(effects.all(axis=0))
    if 0 < len(cells := np.flatnonzero(always[CHANGES]).tolist()) <= _MOST_CELLS:
        return tuple(sorted((int(np.flatnonzero(always[:, cell])[-1]), cell) for cell in cells))
    ever, grid = np.asarray(effects.any(axis=0)), np.arange(effects.shape[2]).reshape(-1, cols)
    reached = set(np.flatnonzero(ever[ARRIVES if ever[ARRIVES].any() else CHANGES]).tolist())
    for line in [*grid.T.tolist(), *grid.tolist()]:
        if len(reached) > 1 and reached <= set(line):
            return tuple((MAY_REACH, cell) for cell in line)
    return ()


def _turned(footprint: Footprint, shown: Numbers) -> Footprint:
    """Return a footprint on the board whose cells show these."""
    places = np.argsort(shown).tolist()
    return tuple(sorted((role, places[cell]) for role, cell in footprint))


def _agreeing_turn(
    own: dict[int, Footprint], first: dict[int, Footprint], turns: dict[str, Numbers]
) -> str:
    """Name the turn of a seat's board after which most actions lie where the first seat's do."""
    shared = [action for action in own if own[action] and action in first]
    return max(turns, key=lambda t: sum(_turned(own[n], turns[t]) == first[n] for n in shared))


def _direction(
    first: set[Footprint], second: set[Footprint], turns: dict[str, Numbers]
) -> How | None:
    """Name the reflection that makes the two seats' moves clearly more alike, if there is one."""

    def shared(turn: str) -> int:
        return sum(_turned(footprint, turns[turn]) in first for footprint in second if footprint)

    best = max((how for how in _REFLECTIONS if how in turns), key=shared)
    return best if 2 * shared(best) > 3 * shared("none") else None


def _ranks(footprints: list[Footprint], groups: Sequence[Container[int]]) -> list[int]:
    """Number the actions that have the same footprint, so that no two in a group are alike."""
    taken, ranks = Counter[tuple[Footprint, int]](), []
    for action, footprint in enumerate(footprints):
        keys = [(footprint, number) for number, group in enumerate(groups) if action in group]
        ranks.append(max((taken[key] for key in keys), default=0))
        for key in keys:
            taken[key] = ranks[-1] + 1
    return ranks


def _spots(footprints: list[Footprint], ranks: list[int], cols: int) -> Spots:
    """Let actions share their layers if they are the same but for where they are played."""
    keyed = []
    for footprint, rank in zip(footprints, ranks):
        points = [(role, *divmod(cell, cols)) for role, cell in footprint]
        shape = tuple((role, y - points[0][1], x - points[0][2]) for role, y, x in points)
        if footprint and footprint[0][0] == MAY_REACH:  # one layer, for a line of any length
            keyed.append([((rank, shape[:2], 0), cell) for _, cell in footprint])
        else:
            keyed.append([((rank, shape, n), cell) for n, (_, cell) in enumerate(footprint)])
    layers = {key: n for n, key in enumerate(sorted({key for own in keyed for key, _ in own}))}
    return [[(layers[key], cell) for key, cell in own] for own in keyed]
