"""Connection games: take turns to place a stone, and join your sides of the board with a group."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.geometry import sides, swap
from pencilzero.envs.geometry.sides import FAR, Region
from pencilzero.envs.geometry.swap import AFTER_SWAP, COUNTDOWN, SWAPPED

BOARD = AFTER_SWAP
SHARED_PLANES = (
    "own stones",
    "opponent's stones",
    "empty cells",
    "on the board",
    "swap is on offer",
    "the mover has the second colour",
)
_, _, VACANT, ON_BOARD, MAY_SWAP, SECOND_COLOUR, BY_COLOUR = range(len(SHARED_PLANES) + 1)
COLOUR_PLANES = "sides", "shortest connections", "1 / stones needed to connect through the cell"
SIDES, SHORTEST, THROUGH, BY_SIDE = range(len(COLOUR_PLANES) + 1)
SIDE_PLANES = "stones joined to side {}", "1 / (1 + distance to side {})"
JOINED, NEARNESS, PER_SIDE = range(len(SIDE_PLANES) + 1)


class Tables(NamedTuple):
    region: Region
    cells: kit.Table  # [actions]: where each move but `swap` puts its stone
    goals: kit.Table  # [colours, count]: the sides to join


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for action in range(len(t.cells)):
        mask[action] = state[BOARD + t.cells[action]] == kit.EMPTY
    if swap.may_swap(state):
        mask[len(t.cells)] = True


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    is_swap = action == len(t.cells)
    if not is_swap:
        board, cell = state[BOARD:], t.cells[action]
        stone = board[cell] = swap.stone_after_swap(state, state[kit.MOVER])
        if sides.reaches(sides.sides_touched(board, t.region, cell), t.goals[stone - kit.BLACK]):
            kit.win(state, state[kit.MOVER])
    swap.count_move(state, is_swap)
    kit.end_turn(state)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board, own = state[BOARD:], swap.stone_after_swap(state, state[kit.MOVER])
    kit.encode_stones(board, own, planes)
    for action in range(len(t.cells)):
        cell = t.cells[action]
        planes[ON_BOARD, cell], planes[VACANT, cell] = 1.0, board[cell] == kit.EMPTY
    kit.fill(planes[MAY_SWAP], swap.may_swap(state))
    kit.fill(planes[SECOND_COLOUR], own == kit.WHITE)
    per_colour = (len(planes) - BY_COLOUR) // 2
    _encode_colour(board, t, own, planes[BY_COLOUR:])
    _encode_colour(board, t, kit.opposite(own), planes[BY_COLOUR + per_colour :])


@kit.compiled
def _encode_colour(board: kit.Ints, t: Tables, stone: int, planes: kit.Planes) -> None:
    goal = t.goals[stone - kit.BLACK]
    distance = sides.distances(board, t.region, goal, stone, 1)
    needed = sides.stones_needed(board, distance, goal)
    fewest, _ = sides.shortest_connection(board, needed)
    # Short loops along the cells, which the compiler can vectorise.
    for cell in range(len(board)):
        planes[SHORTEST, cell] = (needed[cell] == fewest) & (fewest < FAR)
        planes[THROUGH, cell] = (needed[cell] < FAR) / max(needed[cell], 1)
    for index in range(len(goal)):
        first, side = BY_SIDE + PER_SIDE * index, goal[index]
        steps, joined, nearness = distance[side], planes[first + JOINED], planes[first + NEARNESS]
        for cell in range(len(board)):
            planes[SIDES, cell] += t.region.touches[cell] >> side & 1
        for cell in range(len(board)):
            joined[cell] = steps[cell] == 0
            nearness[cell] = (steps[cell] < FAR) / (1 + steps[cell])


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    board, own = state[BOARD:], swap.stone_after_swap(state, seat)
    return kit.squash((_remoteness(board, t, kit.opposite(own)) - _remoteness(board, t, own)) / 4)


@kit.compiled
def _remoteness(board: kit.Ints, t: Tables, stone: int) -> float:
    """The two-distance across the board. More ways to achieve it count for part of a stone."""
    fewest, choices = _shortest(board, t, stone, 2)
    if fewest < FAR:
        return fewest + 1 / (1 + choices)
    # Every path can be cut. That is worse than any two-distance, but short paths still threaten.
    fewest, _ = _shortest(board, t, stone, 1)
    return 4 * t.region.sides.shape[1] + min(fewest, len(board))


@kit.compiled
def _shortest(board: kit.Ints, t: Tables, stone: int, ways: int) -> tuple[int, int]:
    goal = t.goals[stone - kit.BLACK]
    distance = sides.distances(board, t.region, goal, stone, ways)
    return sides.shortest_connection(board, sides.stones_needed(board, distance, goal))


class ConnectionGame(kit.GridGame):
    """A game of this kind gives its grid and its tables. Its `images` must keep both goals."""

    swap: bool = kit.option(False, "the second seat may trade colours instead of making its move")

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    swap_after: ClassVar[int] = 1
    move_variants = {"swap-sides": "swap", "swap-pieces": "swap"}
    click_hint = "Choose an empty cell for your stone."
    board = BOARD

    @abstractmethod
    def tables(self) -> Tables: ...

    def cell_name(self, cell: int) -> str:
        return self.grid.name(cell)

    def setup(self) -> kit.Ints:
        state = super().setup()
        if self.swap:
            state[COUNTDOWN] = self.swap_after + 1
        return state

    def actions(self) -> list[str]:
        return [*map(self.cell_name, self.tables().cells), *["swap"] * self.swap]

    def longest(self) -> int:
        return len(self.actions())

    def encoding(self) -> kit.Encoding:
        _, cells, goals = self.tables()
        by_side = [name.format(n + 1) for n in range(goals.shape[1]) for name in SIDE_PLANES]
        each = *COLOUR_PLANES, *by_side
        by_colour = [f"{who}: {name}" for who in ("own", "opponent") for name in each]
        for_white = None
        if not np.array_equal(*goals):
            transposed = self.moved(self.grid.transpose())
            for_white = kit.Reflection(SHARED_PLANES[SECOND_COLOUR], "transpose", transposed)
        planes, spots = (*SHARED_PLANES, *by_colour), kit.one_per_place(cells) + [[]] * self.swap
        return kit.Encoding(planes, self.grid.shape, spots, reflection=for_white)

    def moved(self, image: kit.Table) -> kit.Table:
        cells = self.tables().cells
        return np.searchsorted(cells, image[cells])

    def play_variant(self, state: kit.Ints, variant: str) -> None:
        """After `swap-pieces` the seats keep their colours, and the stones change theirs.

        Where the colours play in different directions, the stones are mirrored too.
        """
        if variant == "swap-pieces":
            _, cells, goals = self.tables()
            images = cells if np.array_equal(*goals) else self.grid.transpose()[cells]
            board = state[BOARD:]
            board[images] = np.array([kit.EMPTY, kit.WHITE, kit.BLACK])[board[cells]]
            state[SWAPPED] = False

    def name_of_seat(self, state: kit.Ints, seat: int) -> str:
        return self.seat_names[seat ^ state[SWAPPED]]

    def click_help(self, state: kit.Ints) -> str:
        offer = f" Or choose swap, to take over {self.seat_names[0]}'s side."
        return self.click_hint + offer * int(state[COUNTDOWN] == 1)

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        ((stone, chain),) = self._chains(state).items()
        which = "all three sides" if self.tables().goals.shape[1] == 3 else "both of its sides"
        reason = f"{self.seat_names[stone - kit.BLACK]} has joined {which}."
        return kit.Ending(reason, self.showing(chain))

    def showing(self, chain: list[int]) -> Sequence[kit.Shape]:
        return kit.pointing_at(map(self.grid.centre, chain))

    def board_plan(self) -> kit.BoardPlan:
        swapped = kit.Place("swapped", SWAPPED, [kit.Mark(0, "no"), kit.Mark(1, "yes")])
        return kit.grid_plan(self.grid, BOARD, notes=[swapped] * self.swap, mover=self.usual_mover)

    def usual_mover(self, state: kit.Ints) -> int:
        return kit.by_turns(state[BOARD:][self.tables().cells]) ^ int(state[SWAPPED])

    def settle_position(self, state: kit.Ints) -> None:
        """The swap is still to come only if the board looks like the first moves of a game."""
        stones = state[BOARD:][self.tables().cells]
        count = np.count_nonzero(stones)
        is_opening = count % 2 == state[kit.MOVER] == kit.by_turns(stones) and not state[SWAPPED]
        state[COUNTDOWN] = max(state[COUNTDOWN] - count, 0) * is_opening
        winners = [(stone - kit.BLACK) ^ state[SWAPPED] for stone in self._chains(state)]
        kit.end_if_won(state, winners, "a winning chain")

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        if action < len(self.tables().cells):
            return self.illegal
        return f"swap is on offer only as move {self.swap_after + 1}"

    def caption(self, state: kit.Ints) -> str:
        swapped = f"Colours were swapped: whoever began now plays {self.seat_names[1]}."
        return swapped if state[SWAPPED] else ""

    def _chains(self, state: kit.Ints) -> dict[int, list[int]]:
        """The winning group, by its colour."""
        region, _, goals = self.tables()
        return {
            stone: group
            for stone, goal in zip((kit.BLACK, kit.WHITE), goals.tolist())
            for group, touched in sides.groups_touching(state[BOARD:], region, stone)
            if touched.issuperset(goal)
        }
