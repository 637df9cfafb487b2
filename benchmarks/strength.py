"""How often Connect 4 agents err after minutes of training, beside a loop on pgx and mctx.

    python benchmarks/strength.py FOLDER POSITIONS

POSITIONS is the folder of Pascal Pons's test sets, `Test_L1_R1` and so on. The solver bitbully
labels their moves in a few minutes, and writes FOLDER/labels.jsonl. Such a file may be given in
place of the folder. Runs and results are kept in FOLDER, so the same command goes on where it
stopped.
"""

import contextlib
import functools
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from common.reporting import Results, Row, is_wanted, new_parser, print_table
from common.self_play import RESIDUAL

import pencilzero as pz
from pencilzero.agents.searching import NetworkAgent
from pencilzero.base.machine import usable_cores
from pencilzero.base.storage import write_atomically
from pencilzero.mcts.network import FunctionEvaluator

GAME = pz.make("connect4")
SETS = "L1_R1", "L2_R1", "L3_R1", "L1_R2", "L2_R2", "L1_R3"
SHORT_SHARE = 0.1
"""The short runs get this share of the minutes."""

Chooser = Callable[[Sequence[str]], list[str]]
"""Takes games, each as its moves so far, and returns a move for each. Threads may share one."""


class Entry(NamedTuple):
    """A row of the table, before it is measured."""

    agent: str
    minutes: float
    search: str
    prepare: Callable[[], Chooser]


def labels_of(sets: Path) -> Iterator[dict[str, str]]:
    """Find the moves that keep each position's value, with an outside solver."""
    import bitbully

    solver = bitbully.BitBully()
    for file in (sets / f"Test_{name}" for name in SETS):
        for moves, score in map(str.split, file.read_text().splitlines()):
            scores = solver.score_all_moves(bitbully.Board([int(move) - 1 for move in moves]))
            if max(scores.values()) != int(score):
                sys.exit(f"{file}: the solver disagrees with the score of {moves}")
            good = [
                col + 1 for col in sorted(scores) if np.sign(scores[col]) == np.sign(int(score))
            ]
            yield {"set": file.name, "moves": moves, "good": "".join(map(str, good))}


def read_labels(positions: Path, folder: Path) -> list[dict[str, str]]:
    file = folder / "labels.jsonl" if positions.is_dir() else positions
    if positions.is_dir() and not file.exists():
        write_atomically(file, "".join(json.dumps(label) + "\n" for label in labels_of(positions)))
    return [json.loads(line) for line in file.read_text().splitlines()]


def error_rates(
    labels: Sequence[dict[str, str]], prepare: Callable[[], Chooser], threads: int | None = None
) -> list[float]:
    """Return each set's percentage of errors. Positions where no move can err are not searched."""
    asked = [
        each for each in labels if len(each["good"]) < len(_after(each["moves"]).legal_moves())
    ]
    cores = min(threads or usable_cores(), len(asked))
    parts = [[each["moves"] for each in asked[first::cores]] for first in range(cores)]
    chosen: dict[str, str] = {}
    with ThreadPoolExecutor(cores) as pool:
        for games, moves in zip(parts, pool.map(prepare(), parts)):
            chosen.update(zip(games, moves, strict=True))
    wrong = [each["set"] for each in asked if chosen[each["moves"]] not in each["good"]]
    everything = [each["set"] for each in labels]
    return [100 * wrong.count(f"Test_{s}") / everything.count(f"Test_{s}") for s in SETS]


def trained_run(folder: Path, model: dict[str, Any], minutes: float) -> Path:
    run = folder / f"{model.get('family', 'defaults')}-{minutes:g}"
    with contextlib.redirect_stdout(sys.stderr):  # A run that has finished is left as it is.
        pz.train(GAME, run_dir=run, model=model, device="cpu", budget={"minutes": minutes})
    return run


def chooser_at(run: Path, effort: object) -> Chooser:
    return _chooser(lambda: pz.agent(f"{run}@{effort}"))


def our_entries(folder: Path, minutes: float, simulations: int, ms: int) -> Iterator[Entry]:
    def trained(model: dict[str, Any], minutes: float, effort: object) -> Chooser:
        return chooser_at(trained_run(folder, model, minutes), effort)

    counted, short = f"{simulations} simulations", SHORT_SHARE * minutes
    for agent, model, budget, search, effort in (
        ("pencilzero", {}, minutes, counted, simulations),
        ("pencilzero", {}, minutes, f"{ms} ms", f"{ms}ms"),
        ("pencilzero", {}, short, counted, simulations),
        ("pencilzero, `model=residual`", RESIDUAL, short, counted, simulations),
    ):
        yield Entry(agent, budget, search, functools.partial(trained, model, budget, effort))


def peer_entries(folder: Path, minutes: float, simulations: int, ms: int) -> Iterator[Entry]:
    from peers import pgx_training as peer

    @functools.cache
    def weights() -> Any:
        return peer.kept_weights(folder / "pgx.npz", minutes, RESIDUAL["blocks"], RESIDUAL["width"])

    def with_mctx(count: int) -> Chooser:
        return functools.partial(peer.choose, weights(), simulations=count)

    def with_mctx_in_time() -> Chooser:
        count = peer.simulations_within(weights(), ms / 1000)
        print(f"In {ms} ms, mctx makes {count} simulations.", file=sys.stderr)
        return with_mctx(count)

    def with_our_search() -> Chooser:
        evaluator = FunctionEvaluator(functools.partial(peer.evaluate, weights()))
        return _chooser(lambda: NetworkAgent(GAME, evaluator, simulations))

    counted = f"{simulations} simulations"
    yield Entry("pgx with mctx", minutes, counted, lambda: with_mctx(simulations))
    yield Entry("pgx with mctx", minutes, f"{ms} ms", with_mctx_in_time)
    yield Entry("its network in our search", minutes, counted, with_our_search)


def row_of(entry: Entry, rates: Sequence[float]) -> Row:
    row = {"Agent": entry.agent, "Minutes": f"{entry.minutes:g}", "Search": entry.search}
    row |= {name: f"{rate:.1f}" for name, rate in zip(SETS, rates)}
    return row | {"Mean": f"**{fmean(rates):.2f}**"}


def _after(moves: str) -> pz.State:
    return GAME.initial().play_all(list(moves))


def _chooser(new_agent: Callable[[], pz.Agent]) -> Chooser:
    """Give each call an agent of its own, as threads cannot share one."""
    return lambda games: new_agent().choose_many([_after(moves) for moves in games])


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__, optional=["pgx"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("positions", type=Path)
    parser.add_argument("--minutes", type=float, default=5, help="of training, for each side")
    parser.add_argument("--simulations", type=int, default=600, help="for a move")
    parser.add_argument("--milliseconds", type=int, default=30, help="for a move on the clock")
    given = parser.parse_args(arguments)

    efforts = given.folder, given.minutes, given.simulations, given.milliseconds
    entries = list(our_entries(*efforts))
    if is_wanted("pgx", given.without):
        entries += peer_entries(*efforts)
    settings = {"minutes": given.minutes, "positions": str(given.positions.resolve())}
    results = Results(given.folder / "strength.json", settings)
    labels, rows = read_labels(given.positions, given.folder), []
    for entry in entries:
        name = f"{entry.agent}, {entry.minutes:g} minutes, {entry.search}"
        rows.append(row_of(entry, results.once(name, error_rates, labels, entry.prepare)))
    print_table(rows)


if __name__ == "__main__":
    main()
