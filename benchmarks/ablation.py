"""Whether a setting pays: agents trained with it play agents trained for as long without it.

    python benchmarks/ablation.py FOLDER search.algorithm=puct selfplay.restarts=0 [--minutes 0.5]

Join settings with + to change them together. Each is judged on three unlike games and several
seeds. A score above 50% speaks for the change. Runs and matches are kept in FOLDER.
"""

import argparse
from pathlib import Path
from typing import Any

from playing import score_of, train_quietly

import pencilzero as pz
from pencilzero.settings import overrides

GAMES = {"connect4": {}, "hex": {"size": 7}, "dots_and_boxes": {"rows": 3, "cols": 3}}
SIMULATIONS, GAMES_A_SEED = 32, 200


def settings_of(change: str) -> dict[str, Any]:
    pairs = map(overrides.split, change.split("+"))
    return {key: overrides.read_value(key, text, Any) for key, text in pairs}


def score(folder: Path, name: str, change: str, minutes: float, seed: int) -> str:
    """That of the changed agent."""
    game, folder = pz.make(name, **GAMES[name]), folder / f"{name}-{minutes:g}-minutes-seed-{seed}"
    shared = {"budget.minutes": minutes, "rating.share": 0, "seed": seed}
    runs = {
        "default": train_quietly(game, folder / "default", **shared),
        "changed": train_quietly(game, folder / change, **shared | settings_of(change)),
    }
    agents = {side: f"{run}@{SIMULATIONS}" for side, run in runs.items()}
    results = pz.tournament(agents, games=GAMES_A_SEED, seed=seed, out=folder / f"{change}-match")
    return score_of("changed", results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("changes", nargs="+")
    parser.add_argument("--minutes", type=float, default=0.5)
    parser.add_argument("--seeds", type=int, default=2)
    given = parser.parse_args()
    for change in given.changes:
        print(change)
        for name in GAMES:
            seeds = range(given.seeds)
            cells = [score(given.folder, name, change, given.minutes, seed) for seed in seeds]
            print(f"  {name:<16}", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
