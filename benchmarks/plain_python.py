"""How strong Connect 4 in plain Python gets, and how much a second core adds to its self-play.

    python benchmarks/plain_python.py FOLDER POSITIONS

The game is examples/connect4.py. POSITIONS and the grading are those of strength.py. Runs and
results are kept in FOLDER, so the same command goes on where it stopped.
"""

import contextlib
import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import strength
from common.reporting import Results, new_parser, print_table

import pencilzero as pz

GAME = pz.make("plain_connect4", game_file=Path(__file__).parents[1] / "examples/connect4.py")


def simulations_a_second(run: Path, cores: int, seconds: float) -> float:
    """Train afresh, with no rating, and count the simulations of self-play."""
    shutil.rmtree(run, ignore_errors=True)
    with contextlib.redirect_stdout(sys.stderr):
        budget = {"minutes": seconds / 60}
        pz.train(GAME, run_dir=run, cores=cores, budget=budget, rating={"share": 0})
    last = json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])
    return last["simulations"] / last["seconds"]


def trained(run: Path, cores: int, minutes: float) -> float:
    with contextlib.redirect_stdout(sys.stderr):  # A run that has finished is left as it is.
        pz.train(GAME, run_dir=run, cores=cores, budget={"minutes": minutes})
    return minutes


def error_rates(labels: Sequence[dict[str, str]], agent: str) -> list[float]:
    def choose(games: Sequence[str]) -> list[str]:
        states = [GAME.initial().play_all(list(moves)) for moves in games]
        return pz.agent(agent, GAME).choose_many(states)

    return strength.error_rates(labels, lambda: choose, threads=1)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("positions", type=Path)
    parser.add_argument("--minutes", type=float, default=5, help="of training")
    parser.add_argument("--cores", type=int, default=2, help="for that training")
    parser.add_argument("--simulations", type=int, default=600, help="for a move")
    parser.add_argument("--seconds", type=float, default=30, help="of each run for the speeds")
    given = parser.parse_args(arguments)

    settings = {name: str(value) for name, value in vars(given).items() if name != "folder"}
    results, run = Results(given.folder / "plain_python.json", settings), given.folder / "trained"
    one, two = (
        results.once(f"{n} cores", simulations_a_second, given.folder / f"{n}", n, given.seconds)
        for n in (1, 2)
    )
    results.once("minutes", trained, run, given.cores, given.minutes)
    labels = strength.read_labels(given.positions, given.folder)
    rates = results.once("errors", error_rates, labels, f"{run}@{given.simulations}")
    row = {"Simulations a second, one core": f"{one:,.0f}", "Two cores": f"{two:,.0f}"}
    print_table([row | {"Ratio": f"{two / one:.2f}", "Errors": f"{fmean(rates):.2f}%"}])


if __name__ == "__main__":
    main()
