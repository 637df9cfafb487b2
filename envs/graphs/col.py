"""Col."""

from typing import NamedTuple

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.envs import kit
from pencilzero.envs.graphs._maps.drawing import draw_map
from pencilzero.envs.graphs._maps.importing import import_map
from pencilzero.envs.graphs._maps.names import hyphenated, key
from pencilzero.envs.graphs._maps.notation import MOST_REGIONS, Map, read_map
from pencilzero.envs.graphs._maps.portugal import PORTUGAL

(REGIONS,) = kit.fields(1)
MAPS = {"portugal": PORTUGAL}
FILLS: tuple[kit.Ink, ...] = "paper", "blue", "red"

# Colours matter only through what they leave open, so the network sees only that.
PLANES = (
    "open to the mover",
    "open to the opponent",
    "share of the mover's open regions, among this and its neighbours",
    "share of the opponent's open regions, among this and its neighbours",
    "open to both",
    "all ones",
)
OPEN, _, SHARE, _, CONTESTED, ONES, LINKS = range(len(PLANES) + 1)
LINK_KINDS = "both open to the mover", "both open to the opponent"


class Tables(NamedTuple):
    borders: kit.Table  # [borders, 2]
    misere: int


@kit.compiled
def mark_open(regions: kit.Ints, t: Tables, colour: int, is_open: kit.Mask) -> None:
    for region in range(len(regions)):
        is_open[region] = regions[region] == kit.EMPTY
    for border in range(len(t.borders)):
        a, b = t.borders[border, 0], t.borders[border, 1]
        is_open[a] &= regions[b] != colour
        is_open[b] &= regions[a] != colour


@kit.compiled
def crowds(regions: kit.Ints, t: Tables, colour: int) -> kit.Mask:
    """For each region that is open to a colour, how many of them painting it would close."""
    crowd = np.empty(len(regions), np.int32)
    mark_open(regions, t, colour, crowd)
    for border in range(len(t.borders)):
        a, b = t.borders[border, 0], t.borders[border, 1]
        if crowd[a] and crowd[b]:
            crowd[a] += 1
            crowd[b] += 1
    return crowd


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    mark_open(state[REGIONS:], t, kit.stone_of(state[kit.MOVER]), mask)


@kit.compiled
def apply(state: kit.Ints, t: Tables, region: int) -> None:
    state[REGIONS + region] = kit.stone_of(state[kit.MOVER])
    kit.end_turn(state)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    regions = state[REGIONS:]
    for side in range(2):
        crowd = crowds(regions, t, kit.stone_of((state[kit.MOVER] + side) % 2))
        for region in range(len(regions)):
            if crowd[region]:
                planes[OPEN + side, region] = 1.0
                planes[SHARE + side, region] = 1.0 / crowd[region]
        links = planes[LINKS + side * len(regions) :]
        for border in range(len(t.borders)):
            a, b = t.borders[border, 0], t.borders[border, 1]
            links[a, b] = links[b, a] = crowd[a] > 0 and crowd[b] > 0
    for region in range(len(regions)):
        planes[CONTESTED, region] = planes[OPEN, region] * planes[OPEN + 1, region]
        planes[ONES, region] = 1.0


@kit.compiled
def moves_left(regions: kit.Ints, t: Tables, colour: int) -> float:
    """How many moves a colour can count on if left alone (the Caro-Wei bound)."""
    moves = 0.0
    for crowd in crowds(regions, t, colour):
        if crowd:
            moves += 1.0 / crowd
    return moves


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    regions, colour = state[REGIONS:], kit.stone_of(seat)
    lead = moves_left(regions, t, colour) - moves_left(regions, t, kit.opposite(colour))
    return kit.squash(-lead if t.misere else lead)


class Col(kit.LastMoveWins, name="col"):
    """Be the last to colour a region of the map.

    On your turn, paint an empty region in your colour. It may not share a border with a region
    of your own colour. Regions that meet at a single point share no border.
    """

    map: str = kit.file_option(
        "portugal", f"the map, of up to {MOST_REGIONS} regions", MAPS, importer=import_map
    )

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = (
        {"map": "North: East, West\nSouth: East, West, Cape\nEast: West\nIsle:\n"},
        {"map": "a: x y z\nb: x y z\nc: x y z\n", "misere": True},
    )
    notation = "A move is a region's name, with hyphens for spaces: `vila-real`."
    inventor = "Colin Vout"
    seat_names = "Blue", "Red"
    click_hint = "Choose a marked region to give it your colour."

    @cached_property
    def layout(self) -> Map:
        return read_map(MAPS.get(self.map, self.map))

    def neighbours(self, region: int) -> list[int]:
        return [a + b - region for a, b in self.layout.borders if region in (a, b)]

    def tables(self) -> Tables:
        return Tables(np.array(self.layout.borders, int).reshape(-1, 2), self.misere)

    def setup(self) -> kit.Ints:
        return kit.blank(REGIONS + len(self.layout.names))

    def actions(self) -> list[str]:
        return [hyphenated(name) for name in self.layout.names]

    def longest(self) -> int:
        return len(self.actions())

    def encoding(self) -> kit.Encoding:
        count = len(self.actions())
        links = [f"borders region {n + 1}, {kind}" for kind in LINK_KINDS for n in range(count)]
        planes = [*PLANES, *links]
        return kit.Encoding(planes, (count,), kit.one_per_place(count), link_kinds=len(LINK_KINDS))

    def theory(self) -> kit.Theory | None:
        places, borders = len(self.layout.names), self.layout.borders
        return kit.colourings(places, borders, lambda s: (s[REGIONS:], s[kit.MOVER]), bars_own=True)

    def split_moves(self, text: str) -> list[str]:
        spellings = {key(move): move for move in self.actions()}
        return [spellings.get(key(move), move) for move in super().split_moves(text)]

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        if state[REGIONS + action] != kit.EMPTY:
            return "that region is already coloured"
        own = kit.stone_of(state[kit.MOVER])
        clash = next(other for other in self.neighbours(action) if state[REGIONS + other] == own)
        return f"it borders {self.actions()[clash]}, which has your colour"

    def board_plan(self) -> kit.BoardPlan | None:
        shapes = {s.target: s for s in self.draw(self.setup()).shapes if isinstance(s, kit.Patch)}
        marks = kit.colours("blue", "red")
        places = [
            kit.Place(name, REGIONS + n, marks, shapes[name])
            for n, name in enumerate(self.actions())
        ]
        return kit.BoardPlan(places, mover=lambda state: kit.by_turns(state[REGIONS:]))

    def settle_position(self, state: kit.Ints) -> None:
        names = self.actions()
        for a, b in self.layout.borders:
            if kit.EMPTY != (colour := state[REGIONS + a]) == state[REGIONS + b]:
                raise kit.UserError(f"{names[a]} borders {names[b]}, and both are {FILLS[colour]}")

    def draw(self, state: kit.Ints) -> kit.Picture:
        fills = [FILLS[colour] for colour in state[REGIONS:]]
        return draw_map(self.layout, self.map == "portugal", fills)

    def text(self, state: kit.Ints) -> str:
        names, colours = self.actions(), ("-", *self.seat_names)
        width = max(map(len, names))
        return "\n".join(
            f"{colours[colour]:<4} {names[region]:<{width}}  borders "
            + (", ".join(names[other] for other in self.neighbours(region)) or "nothing")
            for region, colour in enumerate(state[REGIONS:])
        )
