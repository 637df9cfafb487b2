"""Connect 4 error against minutes of training, beside a Gumbel AlphaZero loop on pgx and mctx.

    pip install ".[bench]"
    python benchmarks/strength.py FOLDER SETS [--minutes 0.5 1 3 10] [--seeds 3]

SETS is the folder of Pascal Pons's test sets; see connect4_error.py. Each budget is a run of its
own, as the learning rate follows the budget. All agents search 600 simulations. The peer's network
is graded with mctx's search, and again with ours, which leaves only the training to compare.
Runs, results and the plot are kept in FOLDER, and the same command goes on where it stopped.
"""

import argparse
import functools
import json
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np
from connect4_error import GAME, chooser, error_rates
from playing import train_quietly

import pencilzero as pz
from pencilzero.agents.searching import NetworkAgent
from pencilzero.base.storage import write_atomically
from pencilzero.models.shape import residual_shape

SIMULATIONS = 600
PEER_MINUTES = 10


class Results:
    """Error rates by set, each measured once."""

    def __init__(self, folder: Path, sets: Path) -> None:
        self._file, self._sets = folder / "errors.json", sets
        self._known = json.loads(self._file.read_text()) if self._file.exists() else {}

    def mean(self, name: str, make_chooser: Callable[[], Any]) -> float:
        if name not in self._known:
            self._known[name] = error_rates(self._sets, make_chooser())
            write_atomically(self._file, json.dumps(self._known))
        rates = self._known[name]
        print(*(f"{rate:5.1f}" for rate in rates), f"{fmean(rates):6.2f} ", name, flush=True)
        return fmean(rates)


def our_error(results: Results, folder: Path, minutes: float, seed: int) -> float:
    name = f"{minutes:g}-minutes-seed-{seed}"

    def trained() -> Any:
        run = train_quietly(GAME, folder / name, budget={"minutes": minutes}, seed=seed)
        return chooser(lambda: pz.agent(f"{run}@{SIMULATIONS}"))

    return results.mean(name, trained)


def peer_errors(results: Results, folder: Path) -> dict[str, float]:
    from peers import pgx_training

    @functools.cache
    def weights() -> Any:
        return pgx_training.kept_weights(folder / "pgx.npz", PEER_MINUTES, **residual_shape(GAME))

    def with_mctx() -> Any:
        return functools.partial(pgx_training.choose, weights(), simulations=SIMULATIONS)

    def with_ours() -> Any:
        evaluate = functools.partial(pgx_training.evaluate, weights())
        return chooser(lambda: NetworkAgent(GAME, evaluate, SIMULATIONS))

    choosers = {"pgx with mctx": with_mctx, "its network with our search": with_ours}
    return {name: results.mean(name, make) for name, make in choosers.items()}


def minutes_to_reach(error: float, curve: dict[float, float]) -> float | None:
    """The shortest budget that was tried and is as good."""
    return next((minutes for minutes, ours in sorted(curve.items()) if ours <= error), None)


def plot(errors: dict[float, list[float]], peers: dict[str, float], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(list(errors), [median(each) for each in errors.values()], "o-", label="pencilzero")
    for minutes, each in errors.items():
        axes.plot(np.full(len(each), minutes), each, "_", color="C0")
    for name, error in peers.items():
        axes.plot(PEER_MINUTES, error, "s", label=name)
    axes.annotate("untrained", (0, errors[0][0]), (8, -3), textcoords="offset points")
    axes.set(xlabel="minutes of training", ylabel=f"error at {SIMULATIONS} simulations, %")
    axes.set_ylim(bottom=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    axes.legend(loc="upper right", framealpha=1)
    figure.savefig(file, dpi=130, metadata={"Software": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--minutes", type=float, nargs="+", default=[0.5, 1, 3, 10])
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    folder, results = given.folder, Results(given.folder, given.sets)

    untrained = chooser(lambda: pz.agent(f"untrained@{SIMULATIONS}", GAME))
    errors = {0.0: [results.mean("untrained", lambda: untrained)]}
    for minutes in sorted(given.minutes):
        errors[minutes] = [our_error(results, folder, minutes, seed) for seed in range(given.seeds)]
    peers = peer_errors(results, folder)

    curve = {minutes: median(each) for minutes, each in errors.items()}
    print("Median error:", "; ".join(f"{e:.2f}% after {m:g} minutes" for m, e in curve.items()))
    for name, error in peers.items():
        minutes = minutes_to_reach(error, curve)
        time = "never" if minutes is None else f"in {minutes / PEER_MINUTES:.0%} of its time"
        print(f"The {error:.2f}% of {name} is reached {time}.")
    plot(errors, peers, folder / "strength.png")


if __name__ == "__main__":
    main()
