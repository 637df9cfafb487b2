"""Sudoku."""

import math
from typing import NamedTuple

import numpy as np

from pencilzero.base.text import stream_lines
from pencilzero.envs import kit
from pencilzero.envs.core.options import LargeFile, StoredText
from pencilzero.envs.puzzles import _sudoku_grids as grids
from pencilzero.envs.puzzles._puzzle import DEFAULT_SEED, NONE, Puzzle, without_fences
from pencilzero.envs.puzzles._sudoku_cover import solution
from pencilzero.envs.puzzles._sudoku_files import TYPED, as_line, check_sudokus, read_sudoku
from pencilzero.envs.puzzles._sudoku_grids import CLUES, UNIT_KINDS

# The board is followed by a flag for each cell that holds a clue.
BLANKS, WRITTEN, BOARD = kit.fields(3)
ESCARGOT = "1....7.9..3..2...8..96..5....53..9...1..8...26....4...3......1..4......7..7...3.."
CELL_PLANES = (
    "cell to fill",
    "1 / digits that fit the cell",
    "a unit of the cell has no room for some digit",
    "all ones",
)
TO_FILL, FREEDOM, NO_ROOM, ONES = range(len(CELL_PLANES))
DIGIT_PLANES = (
    "holds {}",
    "{} fits",
    "1 / fewest places for {} in a unit of the cell",
    "1 / mean places for {} in the cell's units",
)
HOLDS, FITS, FEWEST_PLACES, MEAN_PLACES = range(len(DIGIT_PLANES))


class Tables(NamedTuple):
    size: int
    any_order: int
    units: kit.Table


@kit.compiled
def next_cell(board: kit.Ints, units: kit.Table, used: kit.Table) -> int:
    """The empty cell that is nearest to being settled; of several, the first from `a1`.

    Either few digits fit it, or one of them has few other places in a row, column or box.
    """
    for choices in range(2):
        for cell in range(len(units)):
            if board[cell] == NONE and grids.count(grids.candidates(used, units, cell)) == choices:
                return cell
    places = grids.count_places(board, units, used)
    best, best_rank = NONE, (len(used), len(used))
    for cell in range(len(units)):
        if board[cell] == NONE:
            fitting = grids.candidates(used, units, cell)
            ways = choices = grids.count(fitting)
            for digit in range(places.shape[1]):
                if fitting >> digit & 1:
                    ways = min(ways, grids.fewest_places(places, units, cell, digit))
            if (ways, choices) < best_rank:
                best, best_rank = cell, (ways, choices)
    return best


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    board, cells = state[BOARD:], len(t.units)
    used = grids.digits_used(board, t.units)
    chosen = next_cell(board, t.units, used)
    if grids.candidates(used, t.units, chosen) == 0:
        return
    for cell in range(cells):
        if cell == chosen or (t.any_order and board[cell] == NONE):
            for digit in range(t.size):
                mask[digit * cells + cell] = grids.candidates(used, t.units, cell) >> digit & 1


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    digit, cell = divmod(action, len(t.units))
    state[BOARD + cell] = digit
    state[WRITTEN] += 1
    if state[WRITTEN] == state[BLANKS]:
        kit.win(state, 0)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board = state[BOARD:]
    used = grids.digits_used(board, t.units)
    places = grids.count_places(board, t.units, used)
    by_digit = planes[len(CELL_PLANES) :]
    planes[TO_FILL, max(next_cell(board, t.units, used), 0)] = not t.any_order
    for cell in range(len(t.units)):
        planes[ONES, cell] = 1.0
        if board[cell] != NONE:
            by_digit[HOLDS * t.size + board[cell], cell] = 1.0
            continue
        fitting = grids.candidates(used, t.units, cell)
        planes[FREEDOM, cell] = 1 / max(grids.count(fitting), 1)
        for digit in range(t.size):
            total = 0
            for kind in range(len(UNIT_KINDS)):
                unit = t.units[cell, kind]
                total += places[unit, digit]
                if places[unit, digit] == 0 and not used[unit] >> digit & 1:
                    planes[NO_ROOM, cell] = 1.0
            if fitting >> digit & 1:
                fewest = grids.fewest_places(places, t.units, cell, digit)
                by_digit[FITS * t.size + digit, cell] = 1.0
                by_digit[FEWEST_PLACES * t.size + digit, cell] = 1 / fewest
                by_digit[MEAN_PLACES * t.size + digit, cell] = len(UNIT_KINDS) / total


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    return state[WRITTEN] / state[BLANKS]


@kit.kernel
def cell_to_fill(board: kit.Ints, units: kit.Table) -> int:
    return next_cell(board, units, grids.digits_used(board, units))


class Sudoku(Puzzle, name="sudoku"):
    """Fill the grid so that every row, column and box holds each digit once.

    Write a digit in the marked cell, which is always the most constrained: few digits fit it, or
    one of them has few other places to go. A digit may not repeat in a row, column or box. The
    attempt fails when no digit fits some cell.
    """

    size: int = kit.option(None, "4 or 9; by default the puzzle's own, or 9")
    puzzle: str | None = kit.file_option(
        None,
        "the clues, which may be typed here as 81 cells; by default the deck's, AI Escargot, or a "
        "generated puzzle at size 4",
        {"deck": ESCARGOT, "escargot": ESCARGOT},
        one_line=TYPED,
        is_collection=True,
    )
    number: int = kit.option(1, "which puzzle of the file", changes="instance", within=(1, 10**9))
    any_order: bool = kit.option(False, "fill the cells in any order, as on paper", changes="rules")

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = ({"size": 4}, {"size": 4, "any_order": True})
    other_names = ("Number Place",)
    notation = "`b3:7` writes a 7 in the cell b3."
    house_rules = "The rules choose the next cell, unless `any_order` is set."
    inventor = "Howard Garns; the deck's puzzle is Arto Inkala's AI Escargot"

    def __post_init__(self) -> None:
        if self.size not in (None, *CLUES):
            raise kit.UserError(f"size must be 4 or 9, not {self.size}")
        if isinstance(self.puzzle, LargeFile):
            lines = without_fences(stream_lines(self.puzzle))
            board, line = read_sudoku(lines, self.number, is_strict=True)
            self.adopt("size", math.isqrt(len(board)), line)
            object.__setattr__(self, "puzzle", f"{as_line(board)}  # number {self.number}\n")
            object.__setattr__(self, "number", 1)
        elif self.puzzle is not None:
            if not isinstance(self.puzzle, StoredText):
                check_sudokus(self.lines("puzzle"))
            board, line = read_sudoku(self.lines("puzzle"), self.number)
            self.adopt("size", math.isqrt(len(board)), line)
        elif self.number != 1:
            raise kit.UserError("number picks a puzzle from a file, so it needs puzzle=FILE")
        self.settle("size", 9)

    @property
    def grid(self) -> kit.Grid:
        return kit.Grid(self.size, self.size)

    def tables(self) -> Tables:
        return Tables(self.size, self.any_order, grids.units_of(self.size))

    def setup(self) -> kit.Ints:
        if self.puzzle is not None:
            return self.start(read_sudoku(self.lines("puzzle"), self.number)[0])
        if self.size == 9:
            return Sudoku(puzzle="deck").setup()
        return self.generate(np.random.default_rng(DEFAULT_SEED), 1.0)

    def generate(self, rng: np.random.Generator, difficulty: float) -> kit.Ints:
        """One solution, and from 60-64 clues at difficulty 0 to 24-28 at 1. Escargot has 23."""
        return self.start(grids.fresh_puzzle(self.size, rng, difficulty))

    def start(self, board: kit.Ints) -> kit.Ints:
        state = np.concatenate([kit.blank(BOARD), board, board != NONE])
        state[BLANKS] = np.count_nonzero(board == NONE)
        return state

    def actions(self) -> list[str]:
        return [f"{cell}:{digit + 1}" for digit in range(self.size) for cell in self.grid.names()]

    def longest(self) -> int:
        return self.grid.cells

    def encoding(self) -> kit.Encoding:
        by_digit = [plane.format(digit + 1) for plane in DIGIT_PLANES for digit in range(self.size)]
        units, cells = grids.units_of(self.size).T, self.grid.cells
        links = (units[:, :, None] == units[:, None, :]) & ~np.eye(cells, dtype=bool)
        spots = kit.one_per_place(cells, self.size)
        return kit.Encoding([*CELL_PLANES, *by_digit], (cells,), spots, links=links.astype(int))

    def symmetries(self) -> list[kit.Symmetry]:
        """Digits may trade names. Turning the grid would change which cell comes next."""
        digits, cells = np.arange(self.size), np.arange(self.grid.cells)
        renamings = [np.roll(order, by) for order in (digits, digits[::-1]) for by in digits]
        return [
            kit.Symmetry(
                (renamed[:, None] * len(cells) + cells).ravel(),
                sections={},
                pointers=dict.fromkeys(range(BOARD, BOARD + len(cells)), renamed),
            )
            for renamed in renamings[1:]
        ]

    def theory(self) -> kit.Theory:
        cells = slice(BOARD, BOARD + self.grid.cells)
        return kit.PuzzleMethod(lambda state: solution(state[cells].tolist(), self.size))

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        board, units = state[BOARD : BOARD + self.grid.cells], grids.units_of(self.size)
        digit, cell = divmod(action, len(board))
        if board[cell] != NONE:
            return "that cell is filled"
        for kind, name in enumerate(UNIT_KINDS):
            if digit in board[units[:, kind] == units[cell, kind]]:
                return f"that {name} already has a {digit + 1}"
        marked = self.grid.name(self._marked(state))
        return f"the cell to fill is {marked} (any_order=true lifts this rule)"

    def draw(self, state: kit.Ints) -> kit.Picture:
        grid, side = self.grid, math.isqrt(self.size)
        board, is_clue = state[BOARD:].reshape(2, -1)
        picture = kit.Picture([*grid.labels()])
        marked = NONE if self.any_order else self._marked(state)
        for cell, name in enumerate(grid.names()):
            shade: kit.Ink | None = "yellow" if cell == marked else None
            picture.add(kit.Patch(grid.outline(cell), fill=shade, weight=0.6, target=name))
            if board[cell] != NONE:
                ink: kit.Ink = "black" if is_clue[cell] else "blue"
                picture.add(kit.Label(grid.centre(cell), str(board[cell] + 1), 0.6, ink=ink))
        middles = np.arange((side - 1) / 2, self.size, side).tolist()
        picture.add(
            *(kit.Patch(kit.box((x, y), side, side), weight=2) for x in middles for y in middles)
        )
        for col in range(self.size):
            digit, key = str(col + 1), grid.point(col, -2)
            picture.add(kit.Patch(kit.box(key, 0.8, 0.8), target=digit))
            picture.add(kit.Label(key, digit, 0.5, ink="blue"))
            if self.any_order:
                picture.clicks |= {f"{name}:{digit}": (name, digit) for name in grid.names()}
            elif marked != NONE:
                picture.clicks[f"{grid.name(marked)}:{digit}"] = (digit,)
        return picture

    def click_help(self, state: kit.Ints) -> str:
        if self.any_order:
            return "Choose a cell, then a digit."
        return f"Choose a digit for {self.grid.name(self._marked(state))}."

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        if winner is not None:
            return kit.Ending("Every row, column and box holds each digit once.")
        cell = self._marked(state)
        outline = kit.Patch(self.grid.outline(cell), ink="red", weight=3)
        return kit.Ending(f"No digit fits {self.grid.name(cell)}.", [outline])

    def board_plan(self) -> kit.BoardPlan:
        marks = kit.Mark(NONE, "empty"), *(kit.Mark(n, str(n + 1)) for n in range(self.size))
        return kit.grid_plan(self.grid, BOARD, marks, instead="set env.puzzle")

    def _marked(self, state: kit.Ints) -> int:
        return cell_to_fill(state[BOARD : BOARD + self.grid.cells], grids.units_of(self.size))
