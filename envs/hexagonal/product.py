"""Product."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.core.layout import WIDEST_MARGIN

VACANCIES, BOARD = kit.fields(2)
INKS: tuple[kit.Ink, kit.Ink] = "black", "white"
_COLOUR_PLANES = (
    "size of the group, or of the one that a stone here would make",
    "largest group",
    "second largest group",
    "empty cells that join groups",
    "score",
    "number of stones",
    "stones in the cluster: groups that one or two more stones would join",
    "score if each cluster became a group",
)
SIZE, LARGEST, SECOND, JOINS, SCORE, STONES, CLUSTER, LASTING_SCORE = range(len(_COLOUR_PLANES))
PLANES = (
    "own stones",
    "opponent's stones",
    "on the board",
    "this is the turn's last stone",
    "share of the cells that are empty",
    "White is to move",
    *(f"{who}: {name}" for who in ("own", "opponent") for name in _COLOUR_PLANES),
)
_, _, ON_BOARD, LAST_STONE, ROOM, WHITE_MOVES, OWN = range(7)
THEIRS = OWN + len(_COLOUR_PLANES)


class Tables(NamedTuple):
    cells: kit.Table  # the black actions, and then again the white ones
    neighbours: kit.Table
    full_margin: int  # what a return of 1 takes, or 0 if any win does


class Holding(NamedTuple):
    """The sizes of a colour's two largest groups, and its number of stones."""

    largest: int
    second: int
    stones: int


@kit.compiled
def holding(board: kit.Ints, sizes: kit.Table, stone: int) -> Holding:
    largest = second = stones = 0
    for cell in range(len(board)):
        size = sizes[cell] * (board[cell] == stone)
        largest, second, stones = max(largest, size), max(second, min(largest, size)), stones + size
    return Holding(largest, second, stones)


@kit.compiled
def holdings(board: kit.Ints, neighbours: kit.Table) -> tuple[Holding, Holding]:
    _, sizes = kit.label_groups(board, neighbours)
    return holding(board, sizes, kit.BLACK), holding(board, sizes, kit.WHITE)


@kit.kernel
def products(board: kit.Ints, neighbours: kit.Table) -> tuple[int, int]:
    black, white = holdings(board, neighbours)
    return black.largest * black.second, white.largest * white.second


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for place, cell in enumerate(t.cells):
        mask[place] = mask[len(t.cells) + place] = state[BOARD + cell] == kit.EMPTY


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    colour, place = divmod(action, len(t.cells))
    state[BOARD + t.cells[place]] = kit.stone_of(colour)
    state[VACANCIES] -= 1
    if state[VACANCIES] == 0:
        black, white = holdings(state[BOARD:], t.neighbours)
        margin = black.largest * black.second - white.largest * white.second
        kit.win_by_margin(state, margin if margin else np.sign(white.stones - black.stones))
    if state[VACANCIES] % 2 == 0:  # a hexagon has an odd number of cells
        kit.end_turn(state)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board, own = state[BOARD:], kit.stone_of(state[kit.MOVER])
    kit.encode_stones(board, own, planes)
    for cell in t.cells:
        planes[ON_BOARD, cell] = 1.0
    kit.fill(planes[LAST_STONE], state[VACANCIES] % 2)
    kit.fill(planes[ROOM], state[VACANCIES] / len(t.cells))
    kit.fill(planes[WHITE_MOVES], own == kit.WHITE)
    labels, sizes = kit.label_groups(board, t.neighbours)
    _encode_colour(board, t, labels, sizes, own, planes[OWN:])
    _encode_colour(board, t, labels, sizes, kit.opposite(own), planes[THEIRS:])


@kit.compiled
def _encode_colour(
    board: kit.Ints, t: Tables, labels: kit.Table, sizes: kit.Table, stone: int, planes: kit.Planes
) -> None:
    held, unit = holding(board, sizes, stone), len(t.cells) / 4
    kit.fill(planes[SCORE], held.largest * held.second / unit**2)
    kit.fill(planes[STONES], held.stones / unit)
    cluster_of, cluster_sizes, lasting_score = clusters(board, t, stone)
    kit.fill(planes[LASTING_SCORE], lasting_score / unit**2)
    counted_for = np.full(len(board), kit.OFF_BOARD)
    for cell in t.cells:
        if board[cell] != kit.opposite(stone) and cluster_of[cell] != kit.NO_GROUP:
            planes[CLUSTER, cell] = cluster_sizes[cluster_of[cell]] / unit
        if board[cell] == stone:
            size = sizes[labels[cell]]
            planes[SIZE, cell] = size / unit
            planes[LARGEST, cell], planes[SECOND, cell] = size == held.largest, size == held.second
        elif board[cell] == kit.EMPTY:
            size, groups = 1, 0
            for near in t.neighbours[cell]:
                is_own = near != kit.OFF_BOARD and board[near] == stone
                if is_own and counted_for[labels[near]] != cell:
                    counted_for[labels[near]] = cell
                    size, groups = size + sizes[labels[near]], groups + 1
            planes[SIZE, cell], planes[JOINS, cell] = size / unit, groups > 1


@kit.compiled
def clusters(board: kit.Ints, t: Tables, stone: int) -> tuple[kit.Table, kit.Table, int]:
    """Labels, sizes and score, if groups that one or two more stones would join count as one."""
    padded = board.copy()
    for cell in t.cells:
        for direction in range(t.neighbours.shape[1] if board[cell] == stone else 0):
            near = t.neighbours[cell, direction]
            if near != kit.OFF_BOARD and board[near] == kit.EMPTY:
                padded[near] = stone
    labels, sizes = kit.label_groups(padded, t.neighbours)
    for cell in t.cells:
        if padded[cell] != board[cell]:
            sizes[labels[cell]] -= 1
    held = holding(padded, sizes, stone)
    return labels, sizes, held.largest * held.second


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """Not the scores so far: either seat can ruin those by joining two groups that lie close."""
    board, own = state[BOARD:], kit.stone_of(seat)
    _, _, own_score = clusters(board, t, own)
    _, _, their_score = clusters(board, t, kit.opposite(own))
    lead, full = own_score - their_score, t.full_margin
    return min(max(lead, -full), full) / (full + 1) if full else kit.squash(lead / len(t.cells))


class Product(kit.GridGame, kit.MostPointsWin, name="product"):
    """Have the greater product of the sizes of your colour's two largest groups.

    Black begins with one stone, and then each turn places two. Every stone may be of either
    colour. When the board is full, each colour scores the product of the sizes of its two largest
    groups, or 0 if it has fewer than two. On a tie, the colour with fewer stones wins.
    """

    size: int = kit.option(5, "cells along each side of the hexagon", within=(2, 13))

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    board = BOARD
    samples = ({"size": 2}, {"size": 3})
    notation = "`b:e5` places a black stone on e5, and `w:e5` a white one."
    house_rules = "With `payoff=margin`, a win by fewer stones is a win by one point."
    inventor = "Nick Bentley, with Bill Taylor and João Pedro Neto"

    @property
    def grid(self) -> kit.Hexagon:
        return kit.Hexagon.of_side(self.size)

    def tables(self) -> Tables:
        cells = np.array(self.grid.members())
        return Tables(cells, self.grid.neighbours(kit.HEX_STEPS), self.full_margin())

    def setup(self) -> kit.Ints:
        state = super().setup()
        state[VACANCIES] = self.longest()
        return state

    def actions(self) -> list[str]:
        return [f"{ink}:{self.grid.name(cell)}" for ink in "bw" for cell in self.grid.members()]

    def widest_margin(self) -> int:
        """Return the product of two halves of the board, less a row to part them."""
        stones = self.longest() - self.size
        return min(stones // 2 * (stones - stones // 2), WIDEST_MARGIN)

    def scores(self, state: kit.Ints) -> tuple[int, int]:
        return products(state[BOARD:].copy(), self.grid.neighbours(kit.HEX_STEPS))

    def encoding(self) -> kit.Encoding:
        # The board is its own transpose, so White's view can trade the two layers of the policy
        # as well. The network then sees one layer for its own colour, whichever that is.
        for_white = np.roll(self.moved(self.grid.transpose()), self.longest())
        spots = kit.one_per_place(self.grid.members(), layers=2)
        reflection = kit.Reflection(PLANES[WHITE_MOVES], "transpose", for_white)
        return kit.Encoding(PLANES, self.grid.shape, spots, reflection=reflection)

    def moved(self, image: kit.Table) -> kit.Table:
        black = super().moved(image)
        return np.concatenate([black, black + len(black)])

    def draw(self, state: kit.Ints) -> kit.Picture:
        grid, picture = self.grid, self.grid.sheet()
        picture.add(*kit.draw_stones(grid, state[BOARD:]))
        middle, bottom = grid.point(1.5 * (self.size - 1), 0)
        for x, ink in zip((middle - 0.6, middle + 0.6), INKS):
            picture.add(kit.Disc((x, bottom + 2), fill=ink, target=ink))
            for cell in map(grid.name, grid.members()):
                picture.clicks[f"{ink[0]}:{cell}"] = ink, cell
        black, white = self.scores(state)
        picture.caption = f"Black {black}, White {white}."
        return picture

    def click_help(self, state: kit.Ints) -> str:
        left = "One stone" if state[VACANCIES] % 2 else "Two stones"
        return f"{left} to place: choose a colour under the board, then an empty cell."

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        black, white = (self._largest(state, stone) for stone in (kit.BLACK, kit.WHITE))
        sums = [
            f"{name} has {len(a)} \u00d7 {len(b)}"
            for name, (a, b) in zip(self.seat_names, (black, white))
        ]
        is_tied = len(black[0]) * len(black[1]) == len(white[0]) * len(white[1])
        reason = f"The board is full. {sums[0]}, and {sums[1]}."
        won = [cell for group in (white if winner else black) for cell in group]
        reason += " Fewer stones break the tie." * is_tied
        return kit.Ending(reason, kit.pointing_at(map(self.grid.centre, won)))

    def board_plan(self) -> kit.BoardPlan:
        return kit.grid_plan(
            self.grid, BOARD, mover=lambda state: (np.count_nonzero(state[BOARD:]) + 1) // 2 % 2
        )

    def settle_position(self, state: kit.Ints) -> None:
        board = state[BOARD:]
        state[VACANCIES] -= np.count_nonzero(board)
        if state[VACANCIES] == 0:
            black, white = self.scores(state)
            fewer_stones = (board == kit.WHITE).sum() - (board == kit.BLACK).sum()
            kit.end_by_margin(state, black - white or np.sign(fewer_stones))

    def text(self, state: kit.Ints) -> str:
        return f"{self.grid.text(state[BOARD:])}\nX is black, and O is white."

    def _largest(self, state: kit.Ints, stone: int) -> list[list[int]]:
        groups = kit.groups_of(state[BOARD:], self.grid.neighbours(kit.HEX_STEPS), stone)
        return sorted([*groups, [], []], key=len, reverse=True)[:2]
