"""Connection games: take turns to place a stone, and join your sides of the board with a group."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    BoardPlan,
    Encoding,
    Ending,
    Hooks,
    Ints,
    Mark,
    Mask,
    Place,
    Planes,
    Reflection,
    Rules,
    Symmetry,
    Table,
    blank,
    compiled,
    end_if_won,
    end_turn,
    one_per_place,
    option,
    pointing_at,
    squash,
    win,
)
from pencilzero.envs.core.picture import Shape
from pencilzero.envs.geometry.grid import Grid
from pencilzero.envs.geometry.sides import (
    FAR,
    Region,
    distances,
    groups_touching,
    reaches,
    shortest_connection,
    sides_touched,
    stones_needed,
)
from pencilzero.envs.geometry.stones import (
    BLACK,
    EMPTY,
    WHITE,
    by_turns,
    encode_stones,
    fill,
    grid_plan,
    opposite,
)
from pencilzero.envs.geometry.swap import (
    AFTER_SWAP,
    COUNTDOWN,
    SWAPPED,
    count_move,
    may_swap,
    offer_swap,
    stone_after_swap,
)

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
    cells: Table  # [actions]: where each move but `swap` puts its stone
    goals: Table  # [colours, count]: the sides to join


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    for action in range(len(t.cells)):
        mask[action] = state[BOARD + t.cells[action]] == EMPTY
    if may_swap(state):
        mask[len(t.cells)] = True


@compiled
def apply(state: Ints, t: Tables, action: int) -> None:
    is_swap = action == len(t.cells)
    if not is_swap:
        board, cell = state[BOARD:], t.cells[action]
        stone = board[cell] = stone_after_swap(state, state[MOVER])
        if reaches(sides_touched(board, t.region, cell), t.goals[stone - BLACK]):
            win(state, state[MOVER])
    count_move(state, is_swap)
    end_turn(state)


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    board, own = state[BOARD:], stone_after_swap(state, state[MOVER])
    encode_stones(board, own, planes)
    for action in range(len(t.cells)):
        cell = t.cells[action]
        planes[ON_BOARD, cell], planes[VACANT, cell] = 1.0, board[cell] == EMPTY
    fill(planes[MAY_SWAP], may_swap(state))
    fill(planes[SECOND_COLOUR], own == WHITE)
    per_colour = (len(planes) - BY_COLOUR) // 2
    _encode_colour(board, t, own, planes[BY_COLOUR:])
    _encode_colour(board, t, opposite(own), planes[BY_COLOUR + per_colour :])


@compiled
def _encode_colour(board: Ints, t: Tables, stone: int, planes: Planes) -> None:
    goal = t.goals[stone - BLACK]
    distance = distances(board, t.region, goal, stone, 1)
    needed = stones_needed(board, distance, goal)
    fewest, _ = shortest_connection(board, needed)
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


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    board, own = state[BOARD:], stone_after_swap(state, seat)
    return squash((_remoteness(board, t, opposite(own)) - _remoteness(board, t, own)) / 4)


@compiled
def _remoteness(board: Ints, t: Tables, stone: int) -> float:
    """The two-distance across the board. More ways to achieve it count for part of a stone."""
    fewest, choices = _shortest(board, t, stone, 2)
    if fewest < FAR:
        return fewest + 1 / (1 + choices)
    # Every path can be cut. That is worse than any two-distance, but short paths still threaten.
    fewest, _ = _shortest(board, t, stone, 1)
    return 4 * t.region.sides.shape[1] + min(fewest, len(board))


@compiled
def _shortest(board: Ints, t: Tables, stone: int, ways: int) -> tuple[int, int]:
    goal = t.goals[stone - BLACK]
    distance = distances(board, t.region, goal, stone, ways)
    return shortest_connection(board, stones_needed(board, distance, goal))


class ConnectionGame(Rules):
    """A game of this kind gives its grid, its tables, its symmetries and its picture."""

    swap: bool = option(False, "the second seat may trade colours instead of making its move")

    hooks = Hooks(legal, apply, encode, heuristic)
    swap_after: ClassVar[int] = 1
    move_variants = {"swap-sides": "swap", "swap-pieces": "swap"}
    click_hint = "Choose an empty cell for your stone."
    illegal = "that cell is taken"

    @property
    @abstractmethod
    def grid(self) -> Grid: ...

    @abstractmethod
    def tables(self) -> Tables: ...

    @abstractmethod
    def images(self) -> Sequence[Table]:
        """Where the cells go under each symmetry that keeps both colours' goals."""

    def cell_name(self, cell: int) -> str:
        return self.grid.name(cell)

    def setup(self) -> Ints:
        state = blank(BOARD + self.grid.cells)
        if self.swap:
            offer_swap(state, self.swap_after)
        return state

    def actions(self) -> list[str]:
        return [*map(self.cell_name, self.tables().cells), *["swap"] * self.swap]

    def longest(self) -> int:
        return len(self.actions())

    def encoding(self) -> Encoding:
        _, cells, goals = self.tables()
        by_side = [name.format(n + 1) for n in range(goals.shape[1]) for name in SIDE_PLANES]
        by_colour = [
            f"{who}: {name}" for who in ("own", "opponent") for name in (*COLOUR_PLANES, *by_side)
        ]
        for_white = None
        if not np.array_equal(*goals):
            transposed = self._moved(self.grid.transpose())
            for_white = Reflection(SHARED_PLANES[SECOND_COLOUR], "transpose", transposed)
        return Encoding(
            (*SHARED_PLANES, *by_colour),
            self.grid.shape,
            one_per_place(cells) + [[]] * self.swap,
            reflection=for_white,
        )

    def symmetries(self) -> list[Symmetry]:
        return [Symmetry(self._moved(image), {BOARD: image}) for image in self.images()]

    def play_variant(self, state: Ints, variant: str) -> None:
        """After `swap-pieces` the seats keep their colours, and the stones change theirs.

        Where the colours play in different directions, the stones are mirrored too.
        """
        if variant == "swap-pieces":
            _, cells, goals = self.tables()
            images = cells if np.array_equal(*goals) else self.grid.transpose()[cells]
            board = state[BOARD:]
            board[images] = np.array([EMPTY, WHITE, BLACK])[board[cells]]
            state[SWAPPED] = False

    def name_of_seat(self, state: Ints, seat: int) -> str:
        return self.seat_names[seat ^ state[SWAPPED]]

    def click_help(self, state: Ints) -> str:
        offer = f" Or choose swap, to take over {self.seat_names[0]}'s side."
        return self.click_hint + offer * int(state[COUNTDOWN] == 1)

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        ((stone, chain),) = self._chains(state).items()
        sides = "all three sides" if self.tables().goals.shape[1] == 3 else "both of its sides"
        reason = f"{self.seat_names[stone - BLACK]} has joined {sides}."
        return Ending(reason, self.showing(chain))

    def showing(self, chain: list[int]) -> Sequence[Shape]:
        return pointing_at(map(self.grid.centre, chain))

    def board_plan(self) -> BoardPlan:
        return grid_plan(self.grid, BOARD, notes=self.notes(), mover=self.usual_mover)

    def notes(self) -> list[Place]:
        return [Place("swapped", SWAPPED, [Mark(0, "no"), Mark(1, "yes")])] * self.swap

    def usual_mover(self, state: Ints) -> int:
        return by_turns(state[BOARD:][self.tables().cells]) ^ int(state[SWAPPED])

    def settle_position(self, state: Ints) -> None:
        """The swap is still to come only if the board looks like the first moves of a game."""
        stones = state[BOARD:][self.tables().cells]
        count = np.count_nonzero(stones)
        is_opening = count % 2 == state[MOVER] == by_turns(stones) and not state[SWAPPED]
        state[COUNTDOWN] = max(state[COUNTDOWN] - count, 0) * is_opening
        winners = [(stone - BLACK) ^ state[SWAPPED] for stone in self._chains(state)]
        end_if_won(state, winners, "a winning chain")

    def why_illegal(self, state: Ints, action: int) -> str:
        if action < len(self.tables().cells):
            return self.illegal
        return f"swap is on offer only as move {self.swap_after + 1}"

    def caption(self, state: Ints) -> str:
        swapped = f"Colours were swapped: whoever began now plays {self.seat_names[1]}."
        return swapped if state[SWAPPED] else ""

    def _chains(self, state: Ints) -> dict[int, list[int]]:
        """The winning group, by its colour."""
        region, _, goals = self.tables()
        return {
            stone: group
            for stone, goal in zip((BLACK, WHITE), goals.tolist())
            for group, sides in groups_touching(state[BOARD:], region, stone)
            if sides.issuperset(goal)
        }

    def _moved(self, image: Table) -> Table:
        """Each action's image, given each cell's."""
        cells = self.tables().cells
        return np.searchsorted(cells, image[cells])
