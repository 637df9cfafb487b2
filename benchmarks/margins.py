"""How often an agent keeps the best margin in Dots and Boxes 3x3, at every stage of the game.

    python benchmarks/margins.py AGENT [AGENT ...]

`pencilzero grade` leaves out the opening, which is too large for its search. Here a table of all
2^24 sets of lines, which shares no code with the solver, gives the worth of every move. Positions
come from games that mix perfect and random moves. Only those where a mistake is possible count.
"""

import random
from statistics import fmean

import numba
import numpy as np
from common.reporting import Row, new_parser, print_table
from numpy.typing import NDArray

import pencilzero as pz

GAME = pz.make("dots_and_boxes", rows=3, cols=3, payoff="margin")
LINES, STAGE = len(GAME.actions), 6
Question = tuple[pz.State, dict[str, int]]
"""A position, and the boxes of margin that each move gives away."""


def box_masks() -> NDArray[np.int64]:
    """Return the four lines around each box, as bits."""
    masks = []
    for left, right in "ab", "bc", "cd":
        for low, high in "12", "23", "34":
            across = [f"{left}{row}-{right}{row}" for row in (low, high)]
            up = [f"{col}{low}-{col}{high}" for col in (left, right)]
            masks.append(sum(1 << GAME.action(line) for line in across + up))
    return np.array(masks)


@numba.njit
def worth(table: NDArray[np.int8], boxes: NDArray[np.int64], drawn: int, line: int) -> int:
    """Return the mover's margin in the boxes that are left, if it draws this line."""
    after, scored = drawn | 1 << line, 0
    for box in boxes:
        scored += box >> line & 1 and after & box == box
    return scored + table[after] if scored else -table[after]


@numba.njit
def best_margins(boxes: NDArray[np.int64]) -> NDArray[np.int8]:
    table = np.zeros(1 << LINES, np.int8)
    for drawn in range(len(table) - 2, -1, -1):
        best = -len(boxes)
        for line in range(LINES):
            if not drawn >> line & 1:
                best = max(best, worth(table, boxes, drawn, line))
        table[drawn] = best
    return table


def questions_of(count: int) -> list[Question]:
    """Take one position from each of many games, after any number of moves."""
    boxes, rng, found = box_masks(), random.Random(0), dict[pz.State, dict[str, int]]()
    table = best_margins(boxes)
    assert table[0] == -3, "the second seat is known to win by three boxes"
    while len(found) < count:
        state, drawn, carelessness = GAME.initial(), 0, rng.choice([0.1, 0.3, 1.0])
        for left in range(rng.randrange(LINES), -1, -1):
            moves = state.legal_moves()
            losses = {
                m: int(table[drawn] - worth(table, boxes, drawn, GAME.action(m))) for m in moves
            }
            if left:
                is_careless = rng.random() < carelessness
                move = rng.choice([m for m in moves if is_careless or not losses[m]])
                state, drawn = state.play(move), drawn | 1 << GAME.action(move)
        if any(losses.values()):
            found[state] = losses
    return list(found.items())


def grade(agent: str, questions: list[Question]) -> Row:
    states = [state for state, _ in questions]
    moves = pz.agent(agent, GAME).choose_many(states)
    lost = [losses[move] for (_, losses), move in zip(questions, moves)]
    row = {"Agent": agent, "Keeps the best margin": f"{fmean(not n for n in lost):.1%}"}
    for first in range(0, LINES, STAGE):
        played = range(first, first + STAGE)
        kept = [not n for s, n in zip(states, lost) if LINES - len(s.legal_actions) in played]
        row[f"{played[0]} to {played[-1]} lines"] = f"{fmean(kept):.1%}" if kept else "-"
    return row | {"Boxes lost a move": f"{fmean(lost):.3f}"}


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("agents", nargs="+", help="as in runs/boxes@200 or minimax:4")
    parser.add_argument("--positions", type=int, default=2000)
    arguments = parser.parse_args()
    questions = questions_of(arguments.positions)
    print_table([grade(agent, questions) for agent in arguments.agents])


if __name__ == "__main__":
    main()
