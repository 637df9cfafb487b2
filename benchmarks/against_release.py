"""A fraction of the training: new agents against the first release's, at equal time a move.

    python benchmarks/against_release.py FOLDER [GAME ...] [--share 0.2] [--time 50ms]

Each game trains with the default settings, for that share of the minutes of the older agent.
Runs and matches are kept in FOLDER, and the same command goes on where it stopped.
"""

import argparse
from pathlib import Path

from playing import first_released, score_of, train_quietly

import pencilzero as pz
from pencilzero.models.checkpoint import read_description

GAMES = "connect4 hex y gomoku atari_go domineering dots_and_boxes pen_soccer".split()  # noqa: SIM905


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=GAMES)
    parser.add_argument("--share", type=float, default=0.2)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--time", default="50ms")
    given = parser.parse_args()
    for name in given.names:
        released = first_released(name, given.folder)
        theirs = round(read_description(released)["progress"]["seconds"] / 60)
        minutes = given.share * theirs
        run = given.folder / f"{name}-{minutes:g}-minutes"
        train_quietly(game := pz.make(name), run, budget={"minutes": minutes})
        agents = {"new": f"{run}@{given.time}", "released": f"{released}@{given.time}"}
        out = given.folder / f"{run.name}-{given.time}"
        results = pz.tournament(agents, env=game, games=given.games, out=out)
        print(
            f"{name}, {minutes:g} minutes against {theirs}: {score_of('new', results)}", flush=True
        )


if __name__ == "__main__":
    main()
