"""What splitting positions into parts gains: those solved in two seconds, with it and without.

    python benchmarks/splitting.py [DOMINEERING.jsonl]

The file has a board on each line: `rows`, top first, with `#` for a covered cell, and
`vertical_first_wins` and `horizontal_first_wins`. The other positions are from random games.
"""

import itertools
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import pencilzero as pz
from pencilzero.solvers.solve import Solver, TooLarge

SECONDS, POSITIONS = 2, 10
Problem = tuple[pz.State, bool | None]


def known_boards(file: Path) -> Iterator[Problem]:
    for board in map(json.loads, file.read_text().splitlines()):
        rows = board["rows"]
        game = pz.make("domineering", rows=len(rows), cols=len(rows[0]))
        for seat, way in enumerate(("vertical", "horizontal")):
            yield game.position("\n".join(rows), seat), board[f"{way}_first_wins"]


def after_random_moves(game: pz.Game, moves: int) -> Iterator[Problem]:
    for seed in range(POSITIONS):
        rng = np.random.default_rng(seed)
        state = game.generate(rng)
        for _ in range(moves):
            state = state if state.is_over else state.play(rng.choice(state.legal_moves()))
        yield state, None


def random_bush(seed: int, colours: list[str], cycles: float) -> pz.Game:
    """That share of its edges close a cycle."""
    rng, edges, nodes = np.random.default_rng(seed), [], 1
    for _ in range(50):
        start = int(rng.integers(nodes))
        end = nodes if rng.random() >= cycles else max(start - 1, 0)
        edges.append([start, end, str(rng.choice(colours))])
        nodes += end == nodes
    return pz.make("hackenbush", edges=edges)


def compare(name: str, problems: list[Problem]) -> None:
    cells = []
    for splits in False, True:
        solved, began = 0, time.process_time()
        for state, known in problems:
            solver = Solver(state.game, seconds=SECONDS, megabytes=256, use_theory=splits)
            try:
                wins = solver.returns(state)[state.to_move] == 1
            except TooLarge:
                continue
            if known not in (None, wins):
                sys.exit(f"wrong answer for {state.game}: {state.array}")
            solved += 1
        cells.append(f"{solved:,} in {time.process_time() - began:.0f} s")
    print(f"| {name} | {len(problems):,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    print("| Positions | How many | Search alone | With parts |\n|---|---|---|---|")
    for file in sys.argv[1:]:
        compare("Domineering, known boards", list(known_boards(Path(file))))
    grid = "".join(f"r{n}: r{n + 6}{f', r{n + 1}' * (n % 6 < 5)}\n" for n in range(36))
    for name, game, moves in [
        ("Domineering 10x10, after 22 moves", pz.make("domineering", rows=10, cols=10), 22),
        ("Cats and Dogs 8x8, after 16 moves", pz.make("cats_and_dogs"), 16),
        ("Col on a grid of 42 regions, after 8 moves", pz.make("col", map=grid), 8),
    ]:
        compare(name, list(after_random_moves(game, moves)))
    for colours, cycles in itertools.product((["blue", "red"], ["blue", "red", "green"]), (0, 0.1)):
        bushes = (random_bush(seed, colours, cycles) for seed in range(POSITIONS))
        name = (
            f"Hackenbush of 50 edges, {'-'.join(colours)}, {'with cycles' if cycles else 'trees'}"
        )
        compare(name, [(bush.initial(), None) for bush in bushes])
