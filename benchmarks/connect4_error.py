"""How often a Connect 4 agent's move loses value, on Pascal Pons's six test sets.

    pip install ".[bench]"
    python benchmarks/connect4_error.py FOLDER AGENT [AGENT ...]

FOLDER holds the sets, as `Test_L1_R1` and so on. An agent is as on the command line, such as
`runs/c4@600`. An error is a move whose win, draw or loss value is below the best on offer; lost
positions stay in the denominator. The solver bitbully labels the moves once, in a few minutes,
and the labels are kept in pencilzero's cache folder.
"""

import argparse
import functools
import hashlib
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import numpy as np

import pencilzero as pz
from pencilzero.base.compiler import cache_root
from pencilzero.base.machine import usable_cores
from pencilzero.base.storage import write_atomically

SETS = "L1_R1", "L2_R1", "L3_R1", "L1_R2", "L2_R2", "L1_R3"
GAME = pz.make("connect4")

Chooser = Callable[[list[str]], list[str]]
"""From games, each the moves so far, to a move for each."""


def sound_moves(file: Path) -> list[tuple[str, list[str]]]:
    """Each position of a set, with the moves that keep its value."""
    kept = (
        cache_root() / "connect4-labels" / f"{hashlib.sha256(file.read_bytes()).hexdigest()}.json"
    )
    if not kept.exists():
        import bitbully

        solver, labels = bitbully.BitBully(), []
        for moves, score in map(str.split, file.read_text().splitlines()):
            scores = solver.score_all_moves(bitbully.Board([int(move) - 1 for move in moves]))
            if max(scores.values()) != int(score):
                raise SystemExit(f"{file}: the solver disagrees with the score of {moves}")
            best = np.sign(int(score))
            labels.append((moves, [str(c + 1) for c, s in scores.items() if np.sign(s) == best]))
        write_atomically(kept, json.dumps(labels))
    return json.loads(kept.read_text())


def chooser(make_agent: Callable[[], pz.Agent]) -> Chooser:
    """Each call gets an agent of its own, so that threads may share it."""
    return lambda games: make_agent().choose_many([GAME.initial().play_all(g) for g in games])


def error_rates(folder: Path, choose: Chooser) -> list[float]:
    """The percentage of errors in each set."""
    labelled = [sound_moves(folder / f"Test_{name}") for name in SETS]

    def rate(labels: list[tuple[str, list[str]]]) -> float:
        can_err = [
            (moves, sound)
            for moves, sound in labels
            if len(sound) < len(GAME.initial().play_all(moves).legal_moves())
        ]
        chosen = choose([moves for moves, _ in can_err])
        return 100 * sum(m not in sound for m, (_, sound) in zip(chosen, can_err)) / len(labels)

    with ThreadPoolExecutor(usable_cores()) as pool:
        return list(pool.map(rate, labelled))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("agents", nargs="+")
    arguments = parser.parse_args()
    print(*(f"{name:>6}" for name in (*SETS, "mean")), " error, %")
    for description in arguments.agents:
        rates = error_rates(
            arguments.folder, chooser(functools.partial(pz.agent, description, GAME))
        )
        print(*(f"{rate:6.1f}" for rate in rates), f"{fmean(rates):6.2f} ", description, flush=True)


if __name__ == "__main__":
    main()
