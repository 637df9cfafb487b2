"""Naval Battle, also known as Battleships or Bimaru."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.puzzles import _fleets
from pencilzero.envs.puzzles._fleets import GIVEN, GIVEN_MIDDLE, LONGEST_SHIP, OPEN, SHIP, WATER
from pencilzero.envs.puzzles._naval_files import check_counts, fleet_of, given_board, read_entries
from pencilzero.envs.puzzles._puzzle import DEFAULT_SEED, NONE, Puzzle

# WAITING counts the ships of each length. NEEDS has the ship cells that each row still lacks,
# from the bottom, then each column; given cells are not among them. The board comes last.
FIRST_BERTH, TO_PLACE, PLACED, WAITING = kit.fields(4)
NEEDS = WAITING + LONGEST_SHIP + 1
DECK_ROWS, DECK_COLUMNS = (1, 2, 1, 3, 2, 2, 3, 1, 5, 0), (3, 2, 2, 4, 2, 1, 1, 2, 3, 0)
DECK = f"rows: {list(DECK_ROWS)}\ncolumns: {list(DECK_COLUMNS)}"
PLANES = (
    "ships",
    "cells that may yet hold a ship",
    "ship cells that the row lacks / 4",
    "ship cells that the column lacks / 4",
    "share of the row's free cells that it needs",
    "share of the column's free cells that it needs",
    "cells under a legal ship across",
    "cells under a legal ship down",
    "top or left ends of the berths that the order has passed",
    "all ones",
)
SHIPS, FREE, LACKS, _, SHARE, _, COVERED, _, PASSED, ONES = range(len(PLANES))
ACROSS, DOWN, HEAD = range(3)


class Tables(NamedTuple):
    size: int
    any_order: int
    board: int
    berths: _fleets.Berths


@kit.compiled
def lines_through(t: Tables, cell: int) -> tuple[int, int]:
    """A cell's row and column, as indices into NEEDS."""
    return cell // t.size, t.size + cell % t.size


@kit.compiled
def fits(state: kit.Ints, t: Tables, berth: int, has_given: bool) -> bool:
    """Whether a ship here would touch no other and exceed no count."""
    # A line that lacks nothing is all water, so only the ship's own line needs a look.
    row, col = lines_through(t, t.berths.head[berth])
    along = row if t.berths.stride[berth] == 1 else col
    if has_given:
        covered = _fleets.given_covered(state[t.board :], t.berths, berth)
        return covered != NONE and state[NEEDS + along] >= t.berths.length[berth] - covered
    has_room = state[NEEDS + along] >= t.berths.length[berth]
    return has_room and _fleets.is_open(state[t.board :], t.berths, berth)


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    top_given = NONE
    for cell in range(t.size * t.size):
        if state[t.board + cell] >= GIVEN:
            top_given = cell
    top_row = t.size - 1
    while state[NEEDS + top_row] == 0 and top_given < top_row * t.size:
        top_row -= 1
    for length in range(LONGEST_SHIP, 0, -1):
        if state[WAITING + length] == 0:
            continue
        first, stop = t.berths.span[length, 0], t.berths.span[length, 1]
        for berth in range(max(first, state[FIRST_BERTH]), stop):
            # The last ships go from the top down too, so they cannot return to a row they skip.
            if not t.any_order and length == 1 and t.berths.head[berth] < top_row * t.size:
                break
            mask[berth] = fits(state, t, berth, top_given != NONE)
        if not t.any_order:
            return


@kit.compiled
def flood_full_lines(state: kit.Ints, t: Tables) -> None:
    for row in range(t.size):
        for col in range(t.size):
            is_full = state[NEEDS + row] == 0 or state[NEEDS + t.size + col] == 0
            if is_full and state[t.board + row * t.size + col] == OPEN:
                state[t.board + row * t.size + col] = WATER


@kit.compiled
def apply(state: kit.Ints, t: Tables, berth: int) -> None:
    length = t.berths.length[berth]
    for part in range(length):
        cell = t.berths.head[berth] + part * t.berths.stride[berth]
        for line in lines_through(t, cell):
            state[NEEDS + line] -= state[t.board + cell] < GIVEN
    _fleets.moor(state[t.board :], t.berths, berth)
    flood_full_lines(state, t)
    state[WAITING + length] -= 1
    state[FIRST_BERTH] = berth + 1 if state[WAITING + length] and not t.any_order else 0
    state[PLACED] += length
    if state[PLACED] == state[TO_PLACE]:
        kit.win(state, 0)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    board, berths = state[t.board :], t.berths
    free = np.zeros(2 * t.size, np.int32)
    for cell in range(len(board)):
        for line in lines_through(t, cell):
            free[line] += board[cell] == OPEN
    for cell in range(len(board)):
        planes[SHIPS, cell] = board[cell] >= SHIP
        planes[FREE, cell] = board[cell] == OPEN
        for way, line in enumerate(lines_through(t, cell)):
            planes[LACKS + way, cell] = state[NEEDS + line] / 4
            planes[SHARE + way, cell] = min(state[NEEDS + line] / max(free[line], 0.5), 2.0)
    allowed = np.zeros(len(berths.head), np.int32)
    legal(state, t, allowed)
    for berth in range(len(allowed)):
        head, length, stride = berths.head[berth], berths.length[berth], berths.stride[berth]
        for part in range(length if allowed[berth] else 0):
            planes[COVERED + (stride != 1), head + part * stride] = 1.0
        if berth < state[FIRST_BERTH] <= berths.span[length, 1]:
            planes[PASSED, head] = 1.0
    kit.fill(planes[ONES], 1.0)
    for length in range(1, len(planes) - ONES):
        kit.fill(planes[ONES + length], state[WAITING + length] / 2)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    return state[PLACED] / state[TO_PLACE]


@kit.kernel
def begin(state: kit.Ints, t: Tables, given: kit.Ints) -> None:
    """Mark the water of empty lines, and place the ships that the instance gives away."""
    flood_full_lines(state, t)
    for berth in given:
        apply(state, t, berth)
    state[TO_PLACE] -= state[PLACED]
    state[PLACED] = 0


class NavalBattle(Puzzle, name="naval_battle"):
    """Place the fleet so that each row and column holds as many ship cells as its count says.

    Ships lie across or down, and do not touch, even at a corner. Place the longest first, and
    ships of one length in reading order: from the top row down, and from left to right. The attempt
    fails when the next ship fits nowhere. Any placement that matches the counts, and any
    cells that the puzzle gives, is a solution.
    """

    size: int = kit.option(
        None, "the side of the grid; by default the puzzle's own, or 10", within=(4, 16)
    )
    fleet: tuple[int, ...] = kit.option(
        None,
        "the ships' lengths; by default the puzzle's own, or [4,3,3,2,2,2,1,1,1,1] from size 10",
        changes="rules",
        within=(1, LONGEST_SHIP),
    )
    puzzle: str | None = kit.file_option(
        None,
        "the counts and any given cells; by default the deck's, or generated ones at other sizes",
        {"deck": DECK},
    )
    any_order: bool = kit.option(
        False, "place the ships in any order, as on paper", changes="rules"
    )

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = ({"size": 5}, {"size": 6, "fleet": [3, 2, 2], "any_order": True})
    other_names = "Battleships", "Bimaru"
    notation = "`b7-b4` is a ship from its top or left end to the other; `c3` is a ship of one."
    house_rules = "Ships are placed in a fixed order, unless `any_order` is set."
    click_hint = "Choose one end of the ship, then the other."
    inventor = "Jaime Poniachik"

    def __post_init__(self) -> None:
        entries = read_entries(self.lines("puzzle"))[0] if self.puzzle is not None else {}
        if self.fleet is not None:
            object.__setattr__(self, "fleet", tuple(sorted(self.fleet, reverse=True)))
        if entries:
            self.adopt("size", len(entries["rows"].numbers), entries["rows"].line)
        if ships := entries.get("fleet"):
            self.adopt("fleet", fleet_of(ships, self.fleet), ships.line)
        self.settle("size", 10)
        self.settle("fleet", _fleets.usual_fleet(self.size))
        if entries:
            check_counts(entries["rows"], self.fleet)
            check_counts(entries["columns"], self.fleet)
        if not 1 <= len(self.fleet) <= 32 or self.fleet[0] > self.size:
            raise kit.UserError(f"fleet must list 1 to 32 ships, none longer than size={self.size}")

    @property
    def grid(self) -> kit.Grid:
        return kit.Grid(self.size, self.size)

    @property
    def berths(self) -> _fleets.Berths:
        return _fleets.berths_of(self.size, self.fleet)

    def tables(self) -> Tables:
        return Tables(self.size, int(self.any_order), NEEDS + 2 * self.size, self.berths)

    def setup(self) -> kit.Ints:
        if self.puzzle is not None:
            entries, grid = read_entries(self.lines("puzzle"))
            counts = [*entries["rows"].numbers[::-1], *entries["columns"].numbers]
            return self.start(counts, board=given_board(grid, entries) if grid else None)
        if (self.size, self.fleet) == (10, _fleets.usual_fleet(10)):
            return NavalBattle(puzzle="deck").setup()
        return self.generate(np.random.default_rng(DEFAULT_SEED), 1.0)

    def generate(self, rng: np.random.Generator, difficulty: float) -> kit.Ints:
        """The counts of a random layout. Below difficulty 1, the first ships are given too."""
        layout = _fleets.random_layout(self.size, self.fleet, rng)
        counts = self.counts([cell for berth in layout for cell in self.berths.cells(berth)])
        if counts == [*DECK_ROWS[::-1], *DECK_COLUMNS]:
            return self.generate(rng, difficulty)
        given = int((1 - difficulty) * (len(layout) * 2 // 3) + rng.random())
        return self.start(counts, layout[:given])

    def start(
        self, counts: Sequence[int], given: Sequence[int] = (), board: kit.Ints | None = None
    ) -> kit.Ints:
        """`given` has the berths of whole ships that are in place, and `board` single cells."""
        board = kit.blank(self.grid.cells) if board is None else board
        needs = np.subtract(counts, self.counts(np.flatnonzero(board >= GIVEN).tolist()))
        state = np.concatenate([kit.blank(NEEDS), needs, board]).astype(np.int16)
        state[TO_PLACE] = sum(self.fleet)
        state[WAITING:NEEDS] = np.bincount(self.fleet, minlength=NEEDS - WAITING)
        begin(state, self.tables(), np.array(given, np.int16))
        return state

    def counts(self, cells: Sequence[int]) -> list[int]:
        """How many of these cells are in each row, from the bottom, then in each column."""
        rows, cols = np.divmod(np.array(cells, int), self.size)
        return np.bincount(np.append(rows, cols + self.size), minlength=2 * self.size).tolist()

    def ships(self) -> list[list[int]]:
        """The cells of each action's ship."""
        return [self.berths.cells(berth) for berth in range(len(self.berths.head))]

    def actions(self) -> list[str]:
        names = self.grid.names()
        ends = ((names[ship[0]], names[ship[-1]]) for ship in self.ships())
        return [head if head == tail else f"{head}-{tail}" for head, tail in ends]

    def longest(self) -> int:
        return len(self.fleet)

    def encoding(self) -> kit.Encoding:
        waiting = [f"ships of {length + 1} to place / 2" for length in range(self.fleet[0])]
        spots = [
            [(HEAD, ship[0]), *((ACROSS if stride == 1 else DOWN, cell) for cell in ship)]
            for ship, stride in zip(self.ships(), self.berths.stride)
        ]
        return kit.Encoding([*PLANES, *waiting], self.grid.shape, spots)

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        ship, board = self.berths.cells(action), state[self.tables().board :]
        if not state[WAITING + len(ship)]:
            return f"no ship of {len(ship)} is left"
        added = self.counts([cell for cell in ship if board[cell] < GIVEN])
        if any(cells > lacks for cells, lacks in zip(added, state[NEEDS:])):
            return "it would exceed a count"
        if any(board[cell] in (WATER, SHIP) for cell in ship):
            return "it would touch another ship, or lie on known water"
        if _fleets.given_covered(board, self.berths, action) == NONE:
            return "it does not agree with a given cell"
        return "ships go longest first, then in reading order (any_order=true lifts this rule)"

    def draw(self, state: kit.Ints) -> kit.Picture:
        grid, board = self.grid, state[self.tables().board :]
        picture = grid.sheet()
        for cell in range(grid.cells):
            if board[cell] == SHIP:
                picture.add(kit.Patch(kit.box(grid.centre(cell), 0.84, 0.84), fill="black"))
            elif board[cell] >= GIVEN:
                picture.add(kit.Patch(kit.box(grid.centre(cell), 0.6, 0.6), fill="pencil"))
                if board[cell] == GIVEN_MIDDLE:
                    picture.add(kit.Label(grid.centre(cell), "M", 0.4, ink="white"))
            elif board[cell] == WATER:
                picture.add(kit.Disc(grid.centre(cell), 0.05, ink="blue", fill="blue"))
        is_ship = (board >= SHIP).reshape(grid.shape)
        places = [grid.point(self.size, row) for row in range(self.size)]
        places += [grid.point(col, self.size) for col in range(self.size)]
        for at, held, lacks in zip(places, [*is_ship.sum(1), *is_ship.sum(0)], state[NEEDS:]):
            picture.add(kit.Label(at, str(held + lacks), 0.5, ink="black" if lacks else "faint"))
        for move in self.actions():
            # In any order, one click could also begin a longer ship, so a ship of one takes two.
            ends = tuple(move.split("-"))
            picture.clicks[move] = (ends[0], ends[-1]) if self.any_order else ends
        left = [str(n) for n in range(LONGEST_SHIP, 0, -1) for _ in range(state[WAITING + n])]
        picture.caption = f"Ships left: {' '.join(left)}." if left else ""
        return picture

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        if winner is not None:
            return kit.Ending("The whole fleet is placed, and every count is met.")
        return kit.Ending("No ship that may come next fits anywhere.")

    def board_plan(self) -> kit.BoardPlan:
        marks = [kit.Mark(OPEN, "empty"), kit.Mark(WATER, "water", ink="blue")]
        marks += [kit.Mark(SHIP, "ship", ink="black")]
        marks += [kit.Mark(given, "given", ink="pencil") for given in (GIVEN, GIVEN_MIDDLE)]
        return kit.grid_plan(self.grid, self.tables().board, marks, instead="set env.puzzle")
