"""Routes through the empty cells of a grid, and fresh instances of Houses.

A board holds EMPTY, or the number of a pair, from 1, on its two houses and along its path.
"""

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.puzzles._puzzle import NONE, below

SIDES = 4
_ATTEMPTS_A_CELL = 16
_MOST_ORDERS = 24
_KEEP_STRAIGHT = 0.6


@kit.compiled
def distances(board: kit.Ints, sides: kit.Table, source: int, target: int) -> kit.Ints:
    """Steps from `source` through empty cells, or NONE. A taken cell is reached but not crossed.

    The search stops when it reaches `target`, which may be NONE.
    """
    steps, queue = np.full(len(sides), NONE, np.int16), np.empty(len(sides), np.int16)
    steps[source], queue[0] = 0, source
    done, queued = 0, 1
    while done < queued:
        cell = queue[done]
        done += 1
        for side in range(SIDES):
            beside = sides[cell, side]
            if beside != kit.OFF_BOARD and steps[beside] == NONE:
                steps[beside] = steps[cell] + 1
                if beside == target:
                    return steps
                queue[queued] = beside
                queued += board[beside] == kit.EMPTY
    return steps


@kit.kernel
def first_cut_off(board: kit.Ints, sides: kit.Table, houses: kit.Ints) -> int:
    """The index of the first pair in `houses` that no route joins, or NONE."""
    for pair in range(len(houses) // 2):
        start, goal = houses[2 * pair], houses[2 * pair + 1]
        if distances(board, sides, start, goal)[goal] == NONE:
            return pair
    return NONE


@kit.kernel
def fresh_houses(
    sides: kit.Table, pairs: int, difficulty: float, rng: np.random.Generator
) -> kit.Ints:
    """The two ends of each of some random paths that do not meet; all NONE if there is no room.

    Of many attempts, it takes the first in which the pairs get in each other's way at least as
    much as `difficulty` asks. A small grid may have none such, and then it takes the nearest.
    """
    best, houses = np.full(2 * pairs, NONE, np.int16), np.empty(2 * pairs, np.int16)
    most_steps = 2 + int((0.25 + 0.6 * difficulty) * len(sides) / pairs)
    best_tangle = -1.0
    for _ in range(_ATTEMPTS_A_CELL * len(sides)):
        if _lay_paths(sides, houses, most_steps, rng):
            tangle = _tangle(sides, houses, 1 - max(best_tangle, 0.0), rng)
            if tangle > best_tangle:
                best_tangle, best, houses = tangle, houses, best
            if tangle >= difficulty:
                break
    return best


@kit.compiled
def _lay_paths(
    sides: kit.Table, houses: kit.Ints, most_steps: int, rng: np.random.Generator
) -> bool:
    """Let each pair wander from a random cell, never beside its own trail, and note the ends."""
    board = np.zeros(len(sides), np.int16)
    for pair in range(1, len(houses) // 2 + 1):
        start = head = _any_empty(board, rng)
        if start == NONE:
            return False
        board[start], side = pair, below(rng, SIDES)
        for _ in range(most_steps):
            if rng.random() > _KEEP_STRAIGHT:
                side = below(rng, SIDES)
            side = _open_side(board, sides, head, side)
            if side == NONE:
                break
            head = sides[head, side]
            board[head] = pair
        if head == start:
            return False
        houses[2 * pair - 2], houses[2 * pair - 1] = start, head
    return True


@kit.compiled
def _any_empty(board: kit.Ints, rng: np.random.Generator) -> int:
    for _ in range(len(board)):
        cell = below(rng, len(board))
        if board[cell] == kit.EMPTY:
            return cell
    return NONE


@kit.compiled
def _open_side(board: kit.Ints, sides: kit.Table, head: int, wanted: int) -> int:
    for turn in range(SIDES):
        side = (wanted + turn) % SIDES
        cell = sides[head, side]
        is_empty = cell != kit.OFF_BOARD and board[cell] == kit.EMPTY
        if is_empty and kit.count_beside(board, sides, cell, board[head]) == 1:
            return side
    return NONE


@kit.compiled
def _tangle(sides: kit.Table, houses: kit.Ints, give_up: float, rng: np.random.Generator) -> float:
    """The share of orders of the pairs in which giving each a shortest route blocks a later one.

    Up to four pairs, it tries every order. It stops once the share of others reaches `give_up`.
    """
    order, clear, every_order = np.arange(len(houses) // 2), 0, 1
    for pairs in range(1, len(order) + 1):
        every_order *= pairs
    trials = min(every_order, _MOST_ORDERS)
    for trial in range(trials):
        code = trial if trials == every_order else below(rng, every_order)
        for place in range(len(order)):  # a Fisher-Yates shuffle, driven by the digits of `code`
            code, other = divmod(code, place + 1)
            order[place] = order[other]
            order[other] = place
        clear += _routes_greedily(sides, houses, order)
        if clear >= give_up * trials:
            return 0.0
    return 1 - clear / trials


@kit.compiled
def _routes_greedily(sides: kit.Table, houses: kit.Ints, order: kit.Table) -> bool:
    board = np.zeros(len(sides), np.int16)
    for index, house in enumerate(houses):
        board[house] = index // 2 + 1
    for pair in order:
        start, cell = houses[2 * pair], houses[2 * pair + 1]
        steps = distances(board, sides, start, cell)
        if steps[cell] == NONE:
            return False
        for wanted in range(steps[cell] - 1, 0, -1):
            for side in range(SIDES):
                beside = sides[cell, side]
                is_empty = beside != kit.OFF_BOARD and board[beside] == kit.EMPTY
                if is_empty and steps[beside] == wanted:
                    cell, board[beside] = beside, pair + 1
                    break
    return True
