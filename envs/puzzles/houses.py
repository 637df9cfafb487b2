"""Houses, a relative of Numberlink."""

from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.envs import kit
from pencilzero.envs.puzzles._houses_files import LONGEST_SIDE, read_village, refuse_padding
from pencilzero.envs.puzzles._puzzle import DEFAULT_SEED, NONE, Puzzle
from pencilzero.envs.puzzles._routes import SIDES, distances, fresh_houses

# HOUSES has the start and the goal of each pair, in playing order. Then come the pairs' letters
# (a letter's code, or minus a number past 9), and the board.
HEAD, JOINED, HOUSES = kit.fields(3)
DECK = """
...A.B.C.D..
............
...D........
...C.....A..
............
............
...........B
"""
DECK_CELLS = {cell for cell, sign in enumerate("".join(DECK.split()[::-1])) if sign != "."}
INKS: tuple[kit.Ink, ...] = "red", "blue", "green", "black", "yellow"
PLANES = "empty cells", "this path", "its head", "all ones"
FREE, PATH, AT_HEAD, ONES = range(len(PLANES))
PAIR_PLANES = "ends of {}", "1 / (1 + half the detour) for {} through the cell", "nearness to {}"
ENDS, DIRECTNESS, NEARNESS = range(len(PAIR_PLANES))


class Tables(NamedTuple):
    pairs: int
    board: int
    sides: kit.Table


@kit.compiled
def ends(state: kit.Ints, pair: int) -> tuple[int, int]:
    """The two cells that an unjoined pair, counted from 0, has yet to connect."""
    start = state[HEAD] if pair == state[JOINED] else state[HOUSES + 2 * pair]
    return start, state[HOUSES + 2 * pair + 1]


@kit.compiled
def cuts_off_a_later_pair(state: kit.Ints, t: Tables, board: kit.Ints) -> bool:
    for pair in range(state[JOINED] + 1, t.pairs):
        start, goal = ends(state, pair)
        if distances(board, t.sides, start, goal)[goal] == NONE:
            return True
    return False


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    board, own = state[t.board :].copy(), state[JOINED] + 1
    head, goal = ends(state, state[JOINED])
    board[goal] = NONE  # so that `own` marks the path alone
    if kit.count_beside(board, t.sides, head, NONE):
        mask[goal] = 1
        return
    # The path may not run beside itself, so its way to the goal avoids the cells that it touches.
    fenced = board.copy()
    for cell in range(len(board)):
        for side in range(SIDES if board[cell] == own else 0):
            if t.sides[cell, side] != kit.OFF_BOARD:
                fenced[t.sides[cell, side]] = own
    to_goal = distances(fenced, t.sides, goal, NONE)
    for cell in t.sides[head]:
        is_on_a_way = cell != kit.OFF_BOARD and board[cell] == kit.EMPTY and to_goal[cell] != NONE
        if is_on_a_way and kit.count_beside(board, t.sides, cell, own) == 1:
            board[cell] = own
            mask[cell] = not cuts_off_a_later_pair(state, t, board)
            board[cell] = kit.EMPTY


@kit.compiled
def apply(state: kit.Ints, t: Tables, cell: int) -> None:
    state[t.board + cell] = state[JOINED] + 1
    state[HEAD] = cell
    if cell == ends(state, state[JOINED])[1]:
        state[JOINED] += 1
        if state[JOINED] == t.pairs:
            kit.win(state, 0)
        else:
            state[HEAD] = state[HOUSES + 2 * state[JOINED]]


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board = state[t.board :]
    planes[AT_HEAD, state[HEAD]] = 1.0
    for cell in range(len(board)):
        planes[FREE, cell] = board[cell] == kit.EMPTY
        planes[PATH, cell] = board[cell] == state[JOINED] + 1
        planes[ONES, cell] = 1.0
    for pair in range(state[JOINED], t.pairs):
        own = planes[len(PLANES) + (pair - state[JOINED]) * len(PAIR_PLANES) :]
        start, goal = ends(state, pair)
        own[ENDS, start] = own[ENDS, goal] = 1.0
        out, back = distances(board, t.sides, start, NONE), distances(board, t.sides, goal, NONE)
        for cell in range(len(board)):
            if board[cell] == kit.EMPTY and out[cell] != NONE and back[cell] != NONE:
                own[DIRECTNESS, cell] = 2 / (2 + out[cell] + back[cell] - out[goal])
                own[NEARNESS, cell] = 4 / (4 + back[cell])


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """The share of pairs joined, and part of one more the shorter the routes that remain."""
    steps = 0
    for pair in range(state[JOINED], t.pairs):
        start, goal = ends(state, pair)
        steps += distances(state[t.board :], t.sides, start, goal)[goal]
    return (state[JOINED] + 8 / (8 + steps)) / t.pairs


class Houses(Puzzle, name="houses"):
    """Join each pair of houses with the same letter by a path, with no cell on two paths.

    Draw one path at a time, a step at a time, from the marked cell: up, down, left or right, to an
    empty cell or to the path's other house. Cells may stay empty. A path may not run beside itself,
    nor take a step that cuts a pair off. The attempt fails when no step is left.
    """

    rows: int = kit.option(
        None, "rows; by default the puzzle's own, or 7", within=(2, LONGEST_SIDE)
    )
    cols: int = kit.option(
        None, "columns; by default the puzzle's own, or 12", within=(2, LONGEST_SIDE)
    )
    pairs: int = kit.option(
        None, "pairs of houses; by default the puzzle's own, or 4 if there is room", within=(1, 16)
    )
    puzzle: str | None = kit.file_option(
        None, "the houses; by default the deck's, or generated ones at other sizes", {"deck": DECK}
    )

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = ({"rows": 4, "cols": 5, "pairs": 2}, {"rows": 6, "cols": 6, "pairs": 5})
    notation = "A move is the cell that the path steps to: `f6`."
    house_rules = (
        "The deck's free drawing is played on a grid. The rules choose the order of the pairs. "
        "A path may not run beside itself: it could always take the short cut instead."
    )

    def __post_init__(self) -> None:
        if self.puzzle is not None:
            lines = self.lines("puzzle")
            if self.rows is None or self.cols is None:
                refuse_padding(lines)
            grid, houses = read_village(lines)
            for name, found in ("rows", grid.rows), ("cols", grid.cols), ("pairs", len(houses)):
                self.adopt(name, found, lines[0])
        self.settle("rows", 7)
        self.settle("cols", 12)
        self.settle("pairs", min(4, 1 + self.grid.cells // 12))

    @property
    def grid(self) -> kit.Grid:
        return kit.Grid(self.rows, self.cols)

    @cached_property
    def sides(self) -> kit.Table:
        return self.grid.neighbours(kit.ORTHOGONAL)

    def tables(self) -> Tables:
        return Tables(self.pairs, HOUSES + 3 * self.pairs, self.sides)

    def setup(self) -> kit.Ints:
        if self.puzzle is not None:
            return self.start(read_village(self.lines("puzzle")).houses)
        if (self.rows, self.cols, self.pairs) == (7, 12, 4):
            return Houses(puzzle="deck").setup()
        return self.generate(np.random.default_rng(DEFAULT_SEED), 1.0)

    def generate(self, rng: np.random.Generator, difficulty: float) -> kit.Ints:
        """The ends of random paths, which are longer and more tangled at a higher difficulty."""
        houses = fresh_houses(self.sides, self.pairs, float(difficulty), rng).reshape(-1, 2)
        if NONE in houses:
            raise kit.UserError(f"pairs: found no room for {self.pairs} on a grid of this size")
        if set(houses.flat) == DECK_CELLS:
            return self.generate(rng, difficulty)
        return self.start(dict(zip(ascii_uppercase, houses.tolist())))

    def start(self, houses: Mapping[str, Sequence[int]]) -> kit.Ints:
        """Pairs on the rim go first, as their paths part the grid; then those nearest together."""

        def is_inland(cell: int) -> bool:
            return kit.OFF_BOARD not in self.sides[cell]

        def rank(letter: str) -> tuple[int, int]:
            (col, row), (far_col, far_row) = map(self.grid.coordinates, houses[letter])
            return sum(map(is_inland, houses[letter])), abs(far_col - col) + abs(far_row - row)

        letters = sorted(houses, key=rank)
        cells = [cell for letter in letters for cell in sorted(houses[letter], key=is_inland)]
        board = kit.blank(self.grid.cells)
        board[cells] = np.arange(len(cells)) // 2 + 1
        codes = [ord(letter) if len(letter) == 1 else -int(letter) for letter in letters]
        state = np.array([*kit.blank(HOUSES), *cells, *codes, *board], np.int16)
        state[HEAD] = cells[0]
        return state

    def actions(self) -> list[str]:
        return self.grid.names()

    def longest(self) -> int:
        return self.grid.cells - self.pairs

    def encoding(self) -> kit.Encoding:
        pairs = ["this pair", *(f"waiting pair {number}" for number in range(1, self.pairs))]
        planes = [*PLANES, *(plane.format(pair) for pair in pairs for plane in PAIR_PLANES)]
        return kit.Encoding(planes, self.grid.shape, kit.one_per_place(self.grid.cells))

    def symmetries(self) -> list[kit.Symmetry]:
        pointers = HEAD, *range(HOUSES, HOUSES + 2 * self.pairs)
        return [
            kit.Symmetry(cells, {self.tables().board: cells}, dict.fromkeys(pointers, cells))
            for cells in self.grid.symmetries()
        ]

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        board, head = state[self.tables().board :], state[HEAD]
        goal = state[HOUSES + 2 * state[JOINED] + 1]
        if action not in self.sides[head]:
            return f"the path goes on from {self.grid.name(head)}, one step at a time"
        if board[action] != kit.EMPTY:
            return "that cell is taken"
        path = set(np.flatnonzero(board == board[head])) - {head, goal}
        if goal in self.sides[head] or path.intersection(self.sides[action]):
            return "the path would run beside itself"
        return "it would cut a pair of houses off from each other"

    def draw(self, state: kit.Ints) -> kit.Picture:
        grid, board = self.grid, state[self.tables().board :]
        picture = kit.Picture([*grid.labels()])
        for cell, name in enumerate(grid.names()):
            picture.add(kit.Patch(grid.outline(cell), ink="faint", target=name))
        for pair in range(self.pairs):
            self.draw_pair(picture, state, pair, set(np.flatnonzero(board == pair + 1).tolist()))
        return picture

    def draw_pair(self, picture: kit.Picture, state: kit.Ints, pair: int, cells: set[int]) -> None:
        grid, ink = self.grid, INKS[pair % len(INKS)]
        start, goal = state[HOUSES + 2 * pair :][:2].tolist()
        # A path never runs beside itself, so from each cell there is just one way on.
        path, unvisited = [start], cells - {start} - ({goal} if pair >= state[JOINED] else set())
        while onward := unvisited.intersection(self.sides[path[-1]].tolist()):
            path += onward
            unvisited -= onward
        if len(path) > 1:
            picture.add(kit.Stroke([grid.centre(cell) for cell in path], ink=ink, weight=3))
        for house in start, goal:
            x, y = grid.centre(house)
            corners = (-0.32, 0.34), (0.32, 0.34), (0.32, -0.12), (0, -0.42), (-0.32, -0.12)
            walls = [(x + dx, y + dy) for dx, dy in corners]
            picture.add(
                kit.Patch(walls, ink=ink, fill="paper", weight=1.6, target=grid.name(house))
            )
            picture.add(kit.Label((x, y + 0.06), self._letter(state, pair), 0.4))
        if pair == state[JOINED]:
            picture.add(kit.Disc(grid.centre(path[-1]), 0.48 if len(path) == 1 else 0.2, ink=ink))

    def click_help(self, state: kit.Ints) -> str:
        letter, head = self._letter(state, state[JOINED]), self.grid.name(state[HEAD])
        return f"Lead the path of {letter} on from {head}: choose a marked cell."

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        if winner is not None:
            return kit.Ending("Every pair of houses is joined.")
        ring = kit.Disc(self.grid.centre(int(state[HEAD])), 0.48, ink="red", weight=3)
        letter = self._letter(state, state[JOINED])
        return kit.Ending(f"The path of {letter} has no step left.", [ring])

    def board_plan(self) -> kit.BoardPlan:
        """A cell holds the number of its pair, in the order of play."""
        return kit.grid_plan(self.grid, self.tables().board, marks=(), instead="set env.puzzle")

    def _letter(self, state: kit.Ints, pair: int) -> str:
        code = state[HOUSES + 2 * self.pairs + pair]
        return chr(code) if code > 0 else str(-code)
