"""Product."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    BoardPlan,
    Disc,
    Encoding,
    Ending,
    Hooks,
    Ink,
    Ints,
    Mask,
    Picture,
    Planes,
    Reflection,
    Rules,
    Symmetry,
    Table,
    blank,
    compiled,
    end_by_margin,
    end_turn,
    fields,
    kernel,
    one_per_place,
    option,
    pointing_at,
    squash,
    win_by_margin,
)
from pencilzero.envs.geometry.grid import OFF_BOARD
from pencilzero.envs.geometry.groups import NO_GROUP, groups_of, label_groups
from pencilzero.envs.geometry.hexagons import HEX_STEPS, Hexagon
from pencilzero.envs.geometry.stones import (
    BLACK,
    EMPTY,
    WHITE,
    draw_stones,
    encode_stones,
    fill,
    grid_plan,
    opposite,
    stone_of,
)

VACANCIES, BOARD = fields(2)
INKS: tuple[Ink, Ink] = "black", "white"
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
    cells: Table  # the black actions, and then again the white ones
    neighbours: Table


class Holding(NamedTuple):
    """The sizes of a colour's two largest groups, and its number of stones."""

    largest: int
    second: int
    stones: int


@compiled
def holding(board: Ints, sizes: Table, stone: int) -> Holding:
    largest = second = stones = 0
    for cell in range(len(board)):
        size = sizes[cell] * (board[cell] == stone)
        largest, second, stones = max(largest, size), max(second, min(largest, size)), stones + size
    return Holding(largest, second, stones)


@compiled
def holdings(board: Ints, neighbours: Table) -> tuple[Holding, Holding]:
    _, sizes = label_groups(board, neighbours)
    return holding(board, sizes, BLACK), holding(board, sizes, WHITE)


@kernel
def scores(board: Ints, neighbours: Table) -> tuple[int, int]:
    black, white = holdings(board, neighbours)
    return black.largest * black.second, white.largest * white.second


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    for place, cell in enumerate(t.cells):
        mask[place] = mask[len(t.cells) + place] = state[BOARD + cell] == EMPTY


@compiled
def apply(state: Ints, t: Tables, action: int) -> None:
    colour, place = divmod(action, len(t.cells))
    state[BOARD + t.cells[place]] = stone_of(colour)
    state[VACANCIES] -= 1
    if state[VACANCIES] == 0:
        black, white = holdings(state[BOARD:], t.neighbours)
        margin = black.largest * black.second - white.largest * white.second
        win_by_margin(state, margin if margin else white.stones - black.stones)
    if state[VACANCIES] % 2 == 0:  # a hexagon has an odd number of cells
        end_turn(state)


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    board, own = state[BOARD:], stone_of(state[MOVER])
    encode_stones(board, own, planes)
    for cell in t.cells:
        planes[ON_BOARD, cell] = 1.0
    fill(planes[LAST_STONE], state[VACANCIES] % 2)
    fill(planes[ROOM], state[VACANCIES] / len(t.cells))
    fill(planes[WHITE_MOVES], own == WHITE)
    labels, sizes = label_groups(board, t.neighbours)
    _encode_colour(board, t, labels, sizes, own, planes[OWN:])
    _encode_colour(board, t, labels, sizes, opposite(own), planes[THEIRS:])


@compiled
def _encode_colour(
    board: Ints, t: Tables, labels: Table, sizes: Table, stone: int, planes: Planes
) -> None:
    held, unit = holding(board, sizes, stone), len(t.cells) / 4
    fill(planes[SCORE], held.largest * held.second / unit**2)
    fill(planes[STONES], held.stones / unit)
    cluster_of, cluster_sizes, lasting_score = clusters(board, t, stone)
    fill(planes[LASTING_SCORE], lasting_score / unit**2)
    counted_for = np.full(len(board), OFF_BOARD)
    for cell in t.cells:
        if board[cell] != opposite(stone) and cluster_of[cell] != NO_GROUP:
            planes[CLUSTER, cell] = cluster_sizes[cluster_of[cell]] / unit
        if board[cell] == stone:
            size = sizes[labels[cell]]
            planes[SIZE, cell] = size / unit
            planes[LARGEST, cell], planes[SECOND, cell] = size == held.largest, size == held.second
        elif board[cell] == EMPTY:
            size, groups = 1, 0
            for near in t.neighbours[cell]:
                if near != OFF_BOARD and board[near] == stone and counted_for[labels[near]] != cell:
                    counted_for[labels[near]] = cell
                    size, groups = size + sizes[labels[near]], groups + 1
            planes[SIZE, cell], planes[JOINS, cell] = size / unit, groups > 1


@compiled
def clusters(board: Ints, t: Tables, stone: int) -> tuple[Table, Table, int]:
    """Labels, sizes and score, if groups that one or two more stones would join count as one."""
    padded = board.copy()
    for cell in t.cells:
        for direction in range(t.neighbours.shape[1] if board[cell] == stone else 0):
            near = t.neighbours[cell, direction]
            if near != OFF_BOARD and board[near] == EMPTY:
                padded[near] = stone
    labels, sizes = label_groups(padded, t.neighbours)
    for cell in t.cells:
        if padded[cell] != board[cell]:
            sizes[labels[cell]] -= 1
    held = holding(padded, sizes, stone)
    return labels, sizes, held.largest * held.second


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    """Not the scores so far: either seat can ruin those by joining two groups that lie close."""
    board, own = state[BOARD:], stone_of(seat)
    _, _, own_score = clusters(board, t, own)
    _, _, their_score = clusters(board, t, opposite(own))
    return squash((own_score - their_score) / len(t.cells))


class Product(Rules, name="product"):
    """Have the greater product of the sizes of your colour's two largest groups.

    Black begins with one stone, and then each turn places two. Every stone may be of either
    colour. When the board is full, each colour scores the product of the sizes of its two largest
    groups, or 0 if it has fewer than two. On a tie, the colour with fewer stones wins.
    """

    size: int = option(5, "cells along each side of the hexagon", within=(2, 13))

    hooks = Hooks(legal, apply, encode, heuristic)
    samples = ({"size": 2}, {"size": 3})
    notation = "`b:e5` places a black stone on e5, and `w:e5` a white one."
    inventor = "Nick Bentley, with Bill Taylor and João Pedro Neto"
    illegal = "that cell is taken"

    @property
    def grid(self) -> Hexagon:
        return Hexagon.of_side(self.size)

    def tables(self) -> Tables:
        return Tables(np.array(self.grid.members()), self.grid.neighbours(HEX_STEPS))

    def setup(self) -> Ints:
        state = blank(BOARD + self.grid.cells)
        state[VACANCIES] = self.longest()
        return state

    def actions(self) -> list[str]:
        return [f"{ink}:{self.grid.name(cell)}" for ink in "bw" for cell in self.grid.members()]

    def longest(self) -> int:
        return len(self.grid.members())

    def encoding(self) -> Encoding:
        # The board is its own transpose, so White's view can trade the two layers of the policy
        # as well. The network then sees one layer for its own colour, whichever that is.
        for_white = np.roll(self._moved(self.grid.transpose()), self.longest())
        spots = one_per_place(self.grid.members(), layers=2)
        reflection = Reflection(PLANES[WHITE_MOVES], "transpose", for_white)
        return Encoding(PLANES, self.grid.shape, spots, reflection=reflection)

    def symmetries(self) -> list[Symmetry]:
        return [Symmetry(self._moved(image), {BOARD: image}) for image in self.grid.symmetries()]

    def draw(self, state: Ints) -> Picture:
        grid, picture = self.grid, self.grid.sheet()
        picture.add(*draw_stones(grid, state[BOARD:]))
        middle, bottom = grid.point(1.5 * (self.size - 1), 0)
        for x, ink in zip((middle - 0.6, middle + 0.6), INKS):
            picture.add(Disc((x, bottom + 2), fill=ink, target=ink))
            for cell in map(grid.name, grid.members()):
                picture.clicks[f"{ink[0]}:{cell}"] = ink, cell
        black, white = scores(state[BOARD:], grid.neighbours(HEX_STEPS))
        picture.caption = f"Black {black}, White {white}."
        return picture

    def click_help(self, state: Ints) -> str:
        left = "One stone" if state[VACANCIES] % 2 else "Two stones"
        return f"{left} to place: choose a colour under the board, then an empty cell."

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        black, white = (self._largest(state, stone) for stone in (BLACK, WHITE))
        sums = [
            f"{name} has {len(a)} \u00d7 {len(b)}"
            for name, (a, b) in zip(self.seat_names, (black, white))
        ]
        is_tied = len(black[0]) * len(black[1]) == len(white[0]) * len(white[1])
        reason = f"The board is full. {sums[0]}, and {sums[1]}."
        won = [cell for group in (white if winner else black) for cell in group]
        return Ending(
            reason + " Fewer stones break the tie." * is_tied,
            pointing_at(map(self.grid.centre, won)),
        )

    def board_plan(self) -> BoardPlan:
        return grid_plan(
            self.grid, BOARD, mover=lambda state: (np.count_nonzero(state[BOARD:]) + 1) // 2 % 2
        )

    def settle_position(self, state: Ints) -> None:
        board = state[BOARD:]
        state[VACANCIES] -= np.count_nonzero(board)
        if state[VACANCIES] == 0:
            black, white = scores(board, self.grid.neighbours(HEX_STEPS))
            end_by_margin(state, black - white or (board == WHITE).sum() - (board == BLACK).sum())

    def text(self, state: Ints) -> str:
        return f"{self.grid.text(state[BOARD:])}\nX is black, and O is white."

    def _largest(self, state: Ints, stone: int) -> list[list[int]]:
        groups = groups_of(state[BOARD:], self.grid.neighbours(HEX_STEPS), stone)
        return sorted([*groups, [], []], key=len, reverse=True)[:2]

    def _moved(self, image: Table) -> Table:
        """Each action's image, given each cell's."""
        cells = self.grid.members()
        black = np.searchsorted(cells, image[cells])
        return np.concatenate([black, black + len(cells)])
