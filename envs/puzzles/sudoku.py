"""Sudoku."""

import math
from typing import NamedTuple

import numpy as np

from pencilzero.base.text import stream_lines
from pencilzero.envs.core import (
    BoardPlan,
    Encoding,
    Ending,
    Hooks,
    Ink,
    Ints,
    Label,
    Mark,
    Mask,
    Patch,
    Picture,
    Planes,
    Symmetry,
    Table,
    UserError,
    blank,
    box,
    compiled,
    fields,
    file_option,
    kernel,
    one_per_place,
    option,
    win,
)
from pencilzero.envs.core.options import LargeFile, StoredText
from pencilzero.envs.geometry.grid import Grid
from pencilzero.envs.geometry.stones import grid_plan
from pencilzero.envs.puzzles._puzzle import DEFAULT_SEED, NONE, Puzzle, without_fences
from pencilzero.envs.puzzles._sudoku_files import (
    TYPED,
    as_line,
    check_sudokus,
    read_sudoku,
)
from pencilzero.envs.puzzles._sudoku_grids import (
    CLUES,
    UNIT_KINDS,
    candidates,
    count,
    count_places,
    digits_used,
    fewest_places,
    fresh_puzzle,
    units_of,
)

# The board is followed by a flag for each cell that holds a clue.
BLANKS, WRITTEN, BOARD = fields(3)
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
    units: Table


@compiled
def next_cell(board: Ints, units: Table, used: Table) -> int:
    """The empty cell that is nearest to being settled; of several, the first from `a1`.

    Either few digits fit it, or one of them has few other places in a row, column or box.
    """
    for choices in range(2):
        for cell in range(len(units)):
            if board[cell] == NONE and count(candidates(used, units, cell)) == choices:
                return cell
    places = count_places(board, units, used)
    best, best_rank = NONE, (len(used), len(used))
    for cell in range(len(units)):
        if board[cell] == NONE:
            fitting = candidates(used, units, cell)
            ways = choices = count(fitting)
            for digit in range(places.shape[1]):
                if fitting >> digit & 1:
                    ways = min(ways, fewest_places(places, units, cell, digit))
            if (ways, choices) < best_rank:
                best, best_rank = cell, (ways, choices)
    return best


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    board, cells = state[BOARD:], len(t.units)
    used = digits_used(board, t.units)
    chosen = next_cell(board, t.units, used)
    if candidates(used, t.units, chosen) == 0:
        return
    for cell in range(cells):
        if cell == chosen or (t.any_order and board[cell] == NONE):
            for digit in range(t.size):
                mask[digit * cells + cell] = candidates(used, t.units, cell) >> digit & 1


@compiled
def apply(state: Ints, t: Tables, action: int) -> None:
    digit, cell = divmod(action, len(t.units))
    state[BOARD + cell] = digit
    state[WRITTEN] += 1
    if state[WRITTEN] == state[BLANKS]:
        win(state, 0)


@compiled
def encode(state: Ints, t: Tables, planes: Planes) -> None:
    board = state[BOARD:]
    used = digits_used(board, t.units)
    places = count_places(board, t.units, used)
    by_digit = planes[len(CELL_PLANES) :]
    planes[TO_FILL, max(next_cell(board, t.units, used), 0)] = not t.any_order
    for cell in range(len(t.units)):
        planes[ONES, cell] = 1.0
        if board[cell] != NONE:
            by_digit[HOLDS * t.size + board[cell], cell] = 1.0
            continue
        fitting = candidates(used, t.units, cell)
        planes[FREEDOM, cell] = 1 / max(count(fitting), 1)
        for digit in range(t.size):
            total = 0
            for kind in range(len(UNIT_KINDS)):
                unit = t.units[cell, kind]
                total += places[unit, digit]
                if places[unit, digit] == 0 and not used[unit] >> digit & 1:
                    planes[NO_ROOM, cell] = 1.0
            if fitting >> digit & 1:
                fewest = fewest_places(places, t.units, cell, digit)
                by_digit[FITS * t.size + digit, cell] = 1.0
                by_digit[FEWEST_PLACES * t.size + digit, cell] = 1 / fewest
                by_digit[MEAN_PLACES * t.size + digit, cell] = len(UNIT_KINDS) / total


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    return state[WRITTEN] / state[BLANKS]


@kernel
def cell_to_fill(board: Ints, units: Table) -> int:
    return next_cell(board, units, digits_used(board, units))


class Sudoku(Puzzle, name="sudoku"):
    """Fill the grid so that every row, column and box holds each digit once.

    Write a digit in the marked cell, which is always the most constrained: few digits fit it, or
    one of them has few other places to go. A digit may not repeat in a row, column or box. The
    attempt fails when no digit fits some cell.
    """

    size: int = option(None, "4 or 9; by default the puzzle's own, or 9")
    puzzle: str | None = file_option(
        None,
        "the clues, which may be typed here as 81 cells; by default the deck's, AI Escargot, or a "
        "generated puzzle at size 4",
        {"deck": ESCARGOT, "escargot": ESCARGOT},
        one_line=TYPED,
        is_collection=True,
    )
    number: int = option(1, "which puzzle of the file", changes="instance", within=(1, 10**9))
    any_order: bool = option(False, "fill the cells in any order, as on paper", changes="rules")

    hooks = Hooks(legal, apply, encode, heuristic)
    samples = ({"size": 4}, {"size": 4, "any_order": True})
    notation = "`b3:7` writes a 7 in the cell b3."
    house_rules = "The rules choose the next cell, unless `any_order` is set."
    inventor = "Howard Garns; the deck's puzzle is Arto Inkala's AI Escargot"

    def __post_init__(self) -> None:
        if self.size not in (None, *CLUES):
            raise UserError(f"size must be 4 or 9, not {self.size}")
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
            raise UserError("number picks a puzzle from a file, so it needs puzzle=FILE")
        self.settle("size", 9)

    @property
    def grid(self) -> Grid:
        return Grid(self.size, self.size)

    def tables(self) -> Tables:
        return Tables(self.size, self.any_order, units_of(self.size))

    def setup(self) -> Ints:
        if self.puzzle is not None:
            return self.start(read_sudoku(self.lines("puzzle"), self.number)[0])
        if self.size == 9:
            return Sudoku(puzzle="deck").setup()
        return self.generate(np.random.default_rng(DEFAULT_SEED), 1.0)

    def generate(self, rng: np.random.Generator, difficulty: float) -> Ints:
        """One solution, and from 60-64 clues at difficulty 0 to 24-28 at 1. Escargot has 23."""
        return self.start(fresh_puzzle(self.size, rng, difficulty))

    def start(self, board: Ints) -> Ints:
        state = np.concatenate([blank(BOARD), board, board != NONE])
        state[BLANKS] = np.count_nonzero(board == NONE)
        return state

    def actions(self) -> list[str]:
        return [f"{cell}:{digit + 1}" for digit in range(self.size) for cell in self.grid.names()]

    def longest(self) -> int:
        return self.grid.cells

    def encoding(self) -> Encoding:
        by_digit = [plane.format(digit + 1) for plane in DIGIT_PLANES for digit in range(self.size)]
        units, cells = units_of(self.size).T, self.grid.cells
        links = (units[:, :, None] == units[:, None, :]) & ~np.eye(cells, dtype=bool)
        spots = one_per_place(cells, self.size)
        return Encoding([*CELL_PLANES, *by_digit], (cells,), spots, links=links.astype(int))

    def symmetries(self) -> list[Symmetry]:
        """Digits may trade names. Turning the grid would change which cell comes next."""
        digits, cells = np.arange(self.size), np.arange(self.grid.cells)
        renamings = [np.roll(order, by) for order in (digits, digits[::-1]) for by in digits]
        return [
            Symmetry(
                (renamed[:, None] * len(cells) + cells).ravel(),
                sections={},
                pointers=dict.fromkeys(range(BOARD, BOARD + len(cells)), renamed),
            )
            for renamed in renamings[1:]
        ]

    def why_illegal(self, state: Ints, action: int) -> str:
        board, units = state[BOARD : BOARD + self.grid.cells], units_of(self.size)
        digit, cell = divmod(action, len(board))
        if board[cell] != NONE:
            return "that cell is filled"
        for kind, name in enumerate(UNIT_KINDS):
            if digit in board[units[:, kind] == units[cell, kind]]:
                return f"that {name} already has a {digit + 1}"
        marked = self.grid.name(self._marked(state))
        return f"the cell to fill is {marked} (any_order=true lifts this rule)"

    def draw(self, state: Ints) -> Picture:
        grid, side = self.grid, math.isqrt(self.size)
        board, is_clue = state[BOARD:].reshape(2, -1)
        picture = Picture([*grid.labels()])
        marked = NONE if self.any_order else self._marked(state)
        for cell, name in enumerate(grid.names()):
            shade: Ink | None = "yellow" if cell == marked else None
            picture.add(Patch(grid.outline(cell), fill=shade, weight=0.6, target=name))
            if board[cell] != NONE:
                ink: Ink = "black" if is_clue[cell] else "blue"
                picture.add(Label(grid.centre(cell), str(board[cell] + 1), 0.6, ink=ink))
        middles = np.arange((side - 1) / 2, self.size, side).tolist()
        picture.add(*(Patch(box((x, y), side, side), weight=2) for x in middles for y in middles))
        for col in range(self.size):
            digit, key = str(col + 1), grid.point(col, -2)
            picture.add(Patch(box(key, 0.8, 0.8), target=digit), Label(key, digit, 0.5, ink="blue"))
            if self.any_order:
                picture.clicks |= {f"{name}:{digit}": (name, digit) for name in grid.names()}
            elif marked != NONE:
                picture.clicks[f"{grid.name(marked)}:{digit}"] = (digit,)
        return picture

    def click_help(self, state: Ints) -> str:
        if self.any_order:
            return "Choose a cell, then a digit."
        return f"Choose a digit for {self.grid.name(self._marked(state))}."

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        if winner is not None:
            return Ending("Every row, column and box holds each digit once.")
        cell = self._marked(state)
        outline = Patch(self.grid.outline(cell), ink="red", weight=3)
        return Ending(f"No digit fits {self.grid.name(cell)}.", [outline])

    def board_plan(self) -> BoardPlan:
        marks = Mark(NONE, "empty"), *(Mark(digit, str(digit + 1)) for digit in range(self.size))
        return grid_plan(self.grid, BOARD, marks, instead="set env.puzzle")

    def _marked(self, state: Ints) -> int:
        return cell_to_fill(state[BOARD : BOARD + self.grid.cells], units_of(self.size))
