"""Games of nested majorities: stones hold groups of cells, those hold larger groups, and so on.

Cells and groups are the nodes of one graph. Cells come first, each group comes after its
members, and whoever holds the last node wins.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from pencilzero.envs import kit

PLACED, HOLDERS = kit.fields(2)
ORDER = 0, 1, 1, 0, 1, 0, 0, 1
"""The seat that places each stone, over and over."""
NO_MEMBER = kit.OFF_BOARD
LEVELS = 4
PLANES = (
    "held by the mover",
    "held by the opponent",
    "the mover holds it with one more member",
    "the opponent holds it with one more member",
    "open, and so is a chain of groups from it to the whole board",
    "the mover's chance to hold it if coins filled the board, from -1 to 1",
    "the same for the whole board",
    "its chance to decide the game then, against the likeliest cell's",
    *(f"the mover places stone {n} after this one" for n in range(1, 5)),
    *(f"level {level}, counted from the cells" for level in range(LEVELS)),
)
_, _, OWN_THREAT, THEIR_THREAT, MATTERS, CHANCE, OVERALL, SWAY, TURNS = range(9)
LEVEL = len(PLANES) - LEVELS


class Tables(NamedTuple):
    cells: int
    members: kit.Table  # [nodes, most members], padded with NO_MEMBER
    quorum: kit.Table  # [nodes]
    level: kit.Table  # [nodes]


@kit.compiled
def lacking(holders: kit.Ints, t: Tables, group: int, stone: int) -> int:
    """Return how many more members a colour needs to hold a group."""
    return t.quorum[group] - kit.count_beside(holders, t.members, group, stone)


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    kit.mark_empty(state[HOLDERS : HOLDERS + t.cells], mask)


@kit.compiled
def apply(state: kit.Ints, t: Tables, cell: int) -> None:
    holders, stone = state[HOLDERS:], kit.stone_of(state[kit.MOVER])
    holders[cell] = stone
    for group in range(t.cells, len(holders)):
        if holders[group] == kit.EMPTY and lacking(holders, t, group, stone) <= 0:
            holders[group] = stone
    if holders[-1] == stone:
        kit.win(state, state[kit.MOVER])
    state[PLACED] += 1
    state[kit.MOVER] = ORDER[state[PLACED] % len(ORDER)]


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    holders, own = state[HOLDERS:], kit.stone_of(state[kit.MOVER])
    kit.encode_stones(holders, own, planes)
    for later in range(LEVEL - TURNS):
        seat = ORDER[(state[PLACED] + 1 + later) % len(ORDER)]
        kit.fill(planes[TURNS + later], seat == state[kit.MOVER])
    planes[MATTERS, -1] = 1.0
    for node in range(len(holders) - 1, -1, -1):
        planes[LEVEL + t.level[node], node] = 1.0
        if node >= t.cells and holders[node] == kit.EMPTY:
            planes[OWN_THREAT, node] = lacking(holders, t, node, own) == 1
            planes[THEIR_THREAT, node] = lacking(holders, t, node, kit.opposite(own)) == 1
        for member in t.members[node]:
            if member != NO_MEMBER and holders[member] == kit.EMPTY and planes[MATTERS, node]:
                planes[MATTERS, member] = 1.0
    chance = chances(holders, t, own)
    sway = sways(holders, t, chance)
    likeliest = max(sway[: t.cells].max(), 1e-9)
    for node in range(len(holders)):
        planes[CHANCE, node] = 2 * chance[node] - 1
        planes[OVERALL, node] = 2 * chance[-1] - 1
        planes[SWAY, node] = min(sway[node] / likeliest, 4.0)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    return 2 * chances(state[HOLDERS:], t, kit.stone_of(seat))[-1] - 1


@kit.compiled
def chances(holders: kit.Ints, t: Tables, stone: int) -> np.ndarray:
    """That `stone` would hold each node if coins filled the board, taking groups as independent."""
    chance = np.empty(len(holders))
    exactly = np.empty(t.members.shape[1] + 1)
    for node in range(len(holders)):
        if holders[node] != kit.EMPTY:
            chance[node] = holders[node] == stone
        elif node < t.cells:
            chance[node] = 0.5
        else:
            chance[node] = _chance_of_quorum(chance, t.members[node], t.quorum[node], exactly)
    return chance


@kit.compiled
def sways(holders: kit.Ints, t: Tables, chance: np.ndarray) -> np.ndarray:
    """How much the chance of the whole board turns on each open node: its derivative."""
    sway, exactly = np.zeros(len(holders)), np.empty(t.members.shape[1] + 1)
    sway[-1] = holders[-1] == kit.EMPTY
    for group in range(len(holders) - 1, t.cells - 1, -1):
        members = t.members[group]
        for member in members:
            if sway[group] and member != NO_MEMBER and holders[member] == kit.EMPTY:
                own, chance[member] = chance[member], 1.0
                gain = _chance_of_quorum(chance, members, t.quorum[group], exactly) - chance[group]
                chance[member] = own
                sway[member] += sway[group] * gain / (1 - own)
    return sway


@kit.compiled
def _chance_of_quorum(
    chance: np.ndarray, members: kit.Table, quorum: int, exactly: np.ndarray
) -> float:
    """`exactly[n]` becomes the chance of n votes, for every n that falls short."""
    for count in range(quorum):
        exactly[count] = count == 0
    reached = 0.0
    for member in members:
        if member != NO_MEMBER:
            reached += exactly[quorum - 1] * chance[member]
            for count in range(quorum - 1, 0, -1):
                exactly[count] += (exactly[count - 1] - exactly[count]) * chance[member]
            exactly[0] *= 1 - chance[member]
    return reached


class MajorityGame(kit.Rules):
    """A game of this kind gives its cells' names as `actions`, its groups and its picture."""

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    group_names: ClassVar[str]
    """What the members of the last group are called."""
    click_hint = "Choose an empty cell for your stone."
    illegal = "that cell is taken"

    @abstractmethod
    def groups(self) -> Sequence[Sequence[int]]:
        """The members of each group. A group is held by whoever holds most of them."""

    @abstractmethod
    def centre_of(self, cell: int) -> kit.Point:
        """Where a cell is in the picture."""

    def nodes(self) -> list[Sequence[int]]:
        return [*[()] * self.longest(), *self.groups()]

    def tables(self) -> Tables:
        nodes = self.nodes()
        members = np.full((len(nodes), max(map(len, nodes))), NO_MEMBER)
        level = np.zeros(len(nodes), int)
        for node, listed in enumerate(nodes):
            members[node, : len(listed)] = listed
            level[node] = level[listed[0]] + 1 if listed else 0
        return Tables(self.longest(), members, np.array([len(n) // 2 + 1 for n in nodes]), level)

    def setup(self) -> kit.Ints:
        return kit.blank(HOLDERS + len(self.nodes()))

    def longest(self) -> int:
        return len(self.actions())

    def encoding(self) -> kit.Encoding:
        """Messages along the graph treat all ways to shuffle it alike, as the rules do."""
        nodes = self.nodes()
        down = np.array([np.isin(range(len(nodes)), members) for members in nodes], int)
        siblings = down.T @ down - np.diag(down.sum(axis=0))
        links = np.array([down, down.T, siblings])
        return kit.Encoding(PLANES, (len(nodes),), kit.one_per_place(self.longest()), links=links)

    def symmetry(self, cells: Sequence[int]) -> kit.Symmetry:
        """The symmetry that moves each cell as given, and the groups with their cells."""
        image = list(cells)
        number = {frozenset(members): node for node, members in enumerate(self.nodes())}
        for members in self.groups():
            image.append(number[frozenset(image[member] for member in members)])
        return kit.Symmetry(np.array(cells), {HOLDERS: np.array(image)})

    def caption(self, state: kit.Ints) -> str:
        """The score, and whose stones come next."""
        _, black, white = np.bincount(state[HOLDERS:][list(self.groups()[-1])], minlength=3)
        score = f"{self.group_names.capitalize()}: Black {black}, White {white}."
        later = range(state[PLACED] + 1, min(state[PLACED] + 4, self.longest()))
        seats = [state[kit.MOVER], *(ORDER[stone % len(ORDER)] for stone in later)]
        order = ", ".join(self.seat_names[seat] for seat in seats)
        return f"{score} Next stones: {order}." if state[-1] == kit.EMPTY else score

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        nodes, holders, deciding = self.nodes(), state[HOLDERS:], [len(self.nodes()) - 1]
        for node in deciding:
            deciding += [member for member in nodes[node] if holders[member] == holders[-1]]
        centres = [self.centre_of(node) for node in set(deciding) if node < self.longest()]
        reason = f"{self.seat_names[winner or 0]} holds two of the three {self.group_names}."
        return kit.Ending(reason, kit.pointing_at(centres))

    def board_plan(self) -> kit.BoardPlan:
        places = [
            kit.Place(name, HOLDERS + n, kit.STONES, kit.Disc(self.centre_of(n)))
            for n, name in enumerate(self.actions())
        ]
        cells = slice(HOLDERS, HOLDERS + len(places))
        return kit.BoardPlan(places, mover=lambda s: ORDER[np.count_nonzero(s[cells]) % len(ORDER)])

    def settle_position(self, state: kit.Ints) -> None:
        holders = state[HOLDERS:]
        state[PLACED] = np.count_nonzero(holders[: self.longest()])
        for group, members in enumerate(self.groups(), self.longest()):
            counts = np.bincount(holders[list(members)], minlength=kit.WHITE + 1)
            holders[group] = counts.argmax() if 2 * counts.max() > len(members) else kit.EMPTY
        kit.end_if_won(state, [holders[-1] - kit.BLACK] if holders[-1] else [], "a majority")
