"""Pen Halma."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.square import _jumps
from pencilzero.envs.square._jumps import BOARD, DIRECTIONS, JUMPER, NO_JUMPER, STOP

CAMP, NEEDED = 4, 3
_FOR_EACH_SIDE = (
    "cells one jump away",
    "cells within a chain of jumps",
    "nearness in jumps to the target",
    "jumps gained on the nearest stone that is bound for the same target cell",
    "stones in the target, in thirds",
)
PLANES = (
    "own stones",
    "opponent's stones",
    *(f"{side}: {plane}" for side in ("mover", "opponent") for plane in _FOR_EACH_SIDE),
    "the stone that may jump on",
    "a chain is under way",
    "mover's lead in jumps still to make, in quarters",
    "seat 1 is to move",
    "all ones",
)
OWN, THEIRS = 2, 2 + len(_FOR_EACH_SIDE)
NEXT, IN_REACH, NEARNESS, GAIN, HOME = range(len(_FOR_EACH_SIDE))
CHAIN, _, LEAD, SECOND_SEAT, ONES = range(THEIRS + len(_FOR_EACH_SIDE), len(PLANES))


class Tables(NamedTuple):
    jumps: _jumps.Jumps
    targets: kit.Table  # [seats, 4]
    # A jump keeps the parity of row and column, so each cell leads to just one cell of a target.
    lane: kit.Table  # [cells]: which of the four
    to_go: kit.Table  # [seats, cells]: the fewest jumps to it
    full_margin: int  # what a return of 1 takes, or 0 if any win does


@kit.compiled
def at_home(board: kit.Ints, t: Tables, seat: int) -> int:
    count = 0
    for cell in t.targets[seat]:
        count += board[cell] == kit.stone_of(seat)
    return count


@kit.compiled
def has_move(board: kit.Ints, t: Tables, seat: int) -> bool:
    for cell in range(len(board)):
        if board[cell] == kit.stone_of(seat) and _jumps.can_jump(board, t.jumps, seat, cell):
            return True
    return False


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    board, mover = state[BOARD:], state[kit.MOVER]
    for cell in range(len(board)):
        if _jumps.may_start(state, mover, cell):
            for direction in range(DIRECTIONS):
                onto = _jumps.landing(board, t.jumps, mover, cell, direction)
                if onto != kit.OFF_BOARD:
                    mask[onto] = 1
    mask[len(board)] = state[JUMPER] != NO_JUMPER


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    board, mover = state[BOARD:], state[kit.MOVER]
    state[JUMPER] = NO_JUMPER
    if action < len(board):
        board[action] = kit.stone_of(mover)
        if at_home(board, t, mover) == NEEDED:
            kit.win_by_margin(state, at_home(board, t, 0) - at_home(board, t, 1))
            return
        if _jumps.can_jump(board, t.jumps, mover, action):
            state[JUMPER] = action
            return
    pass_to(state, t, 1 - mover)


@kit.kernel
def pass_to(state: kit.Ints, t: Tables, seat: int) -> None:
    """Give a seat the turn or, if it has no move, the other."""
    board = state[BOARD:]
    if has_move(board, t, seat):
        state[kit.MOVER] = seat
    elif has_move(board, t, 1 - seat):
        state[kit.MOVER] = 1 - seat
    else:
        kit.win_by_margin(state, at_home(board, t, 0) - at_home(board, t, 1))


@kit.compiled
def fronts(board: kit.Ints, t: Tables, seat: int) -> kit.Ints:
    """For each lane, the jumps that the seat's foremost stone still has to go."""
    nearest = np.full(CAMP, len(board), np.int16)
    for cell in range(len(board)):
        if board[cell] == kit.stone_of(seat):
            nearest[t.lane[cell]] = min(nearest[t.lane[cell]], t.to_go[seat, cell])
    return nearest


@kit.compiled
def encode_side(state: kit.Ints, t: Tables, seat: int, planes: kit.Planes) -> float:
    """Returns the seat's `way_to_go`, which rests on the same fronts and chains."""
    board = state[BOARD:]
    nearest, chains = fronts(board, t, seat), _jumps.chain_lengths(state, t.jumps, seat)
    for cell, jumps in enumerate(chains):
        planes[NEXT, cell] = jumps == 1
        planes[IN_REACH, cell] = jumps > 0
        planes[NEARNESS, cell] = 1 / (1 + t.to_go[seat, cell])
        planes[GAIN, cell] = max(nearest[t.lane[cell]] - t.to_go[seat, cell], 0) / 2
    kit.fill(planes[HOME], at_home(board, t, seat) / NEEDED)
    return way_to_go(t, seat, seat == state[kit.MOVER], nearest, chains)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    mover = state[kit.MOVER]
    kit.encode_stones(state[BOARD:], kit.stone_of(mover), planes)
    own = encode_side(state, t, mover, planes[OWN:])
    lead = encode_side(state, t, 1 - mover, planes[THEIRS:]) - own
    _jumps.encode_chain(state, planes[CHAIN:])
    kit.fill(planes[LEAD], min(max(lead / 4, -8.0), 8.0))
    kit.fill(planes[SECOND_SEAT], mover == 1)
    kit.fill(planes[ONES], 1.0)


@kit.compiled
def way_to_go(t: Tables, seat: int, is_to_move: bool, nearest: kit.Ints, chains: kit.Ints) -> float:
    """The jumps that the seat's best three lanes lack. Those that are open now count for less."""
    in_reach = nearest.copy()
    for cell, jumps in enumerate(chains):
        if jumps > 0:
            in_reach[t.lane[cell]] = min(in_reach[t.lane[cell]], t.to_go[seat, cell])
    trust = 0.7 if is_to_move else 0.4
    total = worst = 0.0
    for lane in range(CAMP):
        jumps_left = trust * in_reach[lane] + (1 - trust) * nearest[lane] + (nearest[lane] > 0) / 2
        total, worst = total + jumps_left, max(worst, jumps_left)
    return total - 0.8 * worst


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    lead = 0.0
    for side in range(2):
        nearest, chains = fronts(state[BOARD:], t, side), _jumps.chain_lengths(state, t.jumps, side)
        jumps = way_to_go(t, side, side == state[kit.MOVER], nearest, chains)
        lead += -jumps if side == seat else jumps
    # No guess may look better than a win by one stone.
    return kit.squash(lead / 4) / max(t.full_margin, 1)


class PenHalma(_jumps.JumpGame, kit.MostPointsWin, name="pen_halma"):
    """Get three stones into your target, the 2x2 corner diagonally across from your start.

    Jump from one of your stones over an adjacent stone of either colour, in any of eight
    directions, to the empty cell just beyond, and draw a new stone there. Nothing is ever
    removed. You may not land in the opponent's target. If the new stone can jump on, you may
    do so or stop; if it cannot, your turn ends. In a stalemate, more stones in one's target win.
    """

    rows: int = kit.option(10, "rows of the board", within=(4, 26))
    cols: int = kit.option(6, "columns of the board", within=(4, 26))

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = ({"rows": 5, "cols": 4}, {"rows": 6, "cols": 7})
    notation = "A move is the cell that a jump lands on, such as `c3`, or `stop` to end a chain."
    click_hint = "Choose where a jump lands, or first the stone that makes it."
    house_rules = (
        "A player with no jump is skipped. A stalemate is when neither has one, and equal "
        "numbers in the targets are then a draw."
    )

    def camp(self, col: int, row: int) -> list[int]:
        """The 2x2 whose lower left cell is given."""
        return [self.grid.cell(col + across, row + up) for up in (0, 1) for across in (0, 1)]

    @property
    def targets(self) -> list[list[int]]:
        return [self.camp(self.cols - 2, self.rows - 2), self.camp(0, self.rows - 2)]

    def tables(self) -> Tables:
        jumps, targets = _jumps.jump_tables(self.grid), np.array(self.targets)
        row, col = np.divmod(np.arange(self.grid.cells), self.cols)
        lane = 2 * (row % 2) + col % 2
        to_go = []
        for onto, own, theirs in zip(jumps.onto, targets, targets[::-1]):
            onto[np.isin(onto, theirs)] = kit.OFF_BOARD
            goal = own[np.argsort(lane[own])][lane]
            to_go.append(np.maximum(abs(row - row[goal]), abs(col - col[goal])) // 2)
        return Tables(jumps, targets, lane, np.array(to_go), self.full_margin())

    def setup(self) -> kit.Ints:
        state = super().setup()
        state[BOARD:][self.camp(0, 0)] = kit.BLACK
        state[BOARD:][self.camp(self.cols - 2, 0)] = kit.WHITE
        return state

    def actions(self) -> list[str]:
        return [*self.grid.names(), STOP]

    def longest(self) -> int:
        return 2 * (self.grid.cells - 2 * CAMP)

    def widest_margin(self) -> int:
        return NEEDED

    def scores(self, state: kit.Ints) -> list[int]:
        """Count each seat's stones in its target."""
        return [len(stones) for stones in self._home(state)]

    def encoding(self) -> kit.Encoding:
        spots = [*kit.one_per_place(self.grid.cells), []]
        reflection = kit.Reflection(PLANES[SECOND_SEAT], "mirror", self.grid.mirror())
        return kit.Encoding(PLANES, self.grid.shape, spots, reflection=reflection)

    def images(self) -> list[kit.Table]:
        return []

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        if action == self.grid.cells:
            return "there is no chain of jumps to stop"
        if state[BOARD + action]:
            return "that cell is taken"
        if action in self.targets[1 - state[kit.MOVER]]:
            return "you may not land in the opponent's target"
        if state[JUMPER] != NO_JUMPER:
            return f"make an open jump from {self.grid.name(state[JUMPER])}, or stop"
        return "none of your stones can jump there"

    def draw(self, state: kit.Ints) -> kit.Picture:
        grid, picture = self.grid, self.grid.sheet()
        for cells, name in zip(self.targets, self.seat_names):
            x, y = grid.centre(cells[0])
            picture.add(kit.Patch(kit.box((x + 0.5, y - 0.5), 2, 2), weight=2.6))
            picture.add(kit.Label((x + 0.5, y - 1.85), f"{name}'s", 0.32))
        picture.add(*kit.draw_stones(grid, state[BOARD:]), *self.ring_jumper(state))
        black, white = map(len, self._home(state))
        picture.caption = f"Stones in the target: Black {black}, White {white}, of {NEEDED}."
        if state[JUMPER] == NO_JUMPER:
            picture.more_clicks = [(onto, (origin, onto)) for origin, onto in self._jumps(state)]
        return picture

    def remark_on(self, before: kit.Ints, after: kit.Ints) -> str:
        mover, other = int(after[kit.MOVER]), 1 - int(after[kit.MOVER])
        is_skipped = before[kit.MOVER] == mover and after[JUMPER] == NO_JUMPER
        return f"{self.seat_names[other]} had no jump, and lost a turn." if is_skipped else ""

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        stones = [] if winner is None else self._home(state)[winner]
        if len(stones) < NEEDED:
            return kit.Ending("Nobody can jump, so the stones in the targets decide.")
        reason = f"{self.seat_names[winner or 0]} has three stones in the target."
        return kit.Ending(reason, kit.pointing_at(map(self.grid.centre, stones)))

    def settle_position(self, state: kit.Ints) -> None:
        super().settle_position(state)
        winners = [seat for seat, stones in enumerate(self._home(state)) if len(stones) >= NEEDED]
        kit.end_if_won(state, winners, "three stones in its target")
        if winners:
            black, white = self.scores(state)
            kit.end_by_margin(state, black - white)
        elif state[JUMPER] == NO_JUMPER:
            pass_to(state, self.tables(), int(state[kit.MOVER]))

    def _home(self, state: kit.Ints) -> list[list[int]]:
        by_stone = zip((kit.BLACK, kit.WHITE), self.targets)
        return [[cell for cell in cells if state[BOARD + cell] == own] for own, cells in by_stone]

    def _jumps(self, state: kit.Ints) -> list[tuple[str, str]]:
        """Where each jump of the mover's begins and lands."""
        board, (over, onto) = state[BOARD:], self.tables().jumps
        onto, is_own = onto[state[kit.MOVER]], board == kit.BLACK + state[kit.MOVER]
        is_open = (onto != kit.OFF_BOARD) & (board[onto] == kit.EMPTY) & (board[over] != kit.EMPTY)
        jumps = np.argwhere(is_open & is_own[:, None]).tolist()
        return [(self.grid.name(cell), self.grid.name(onto[cell, way])) for cell, way in jumps]
