"""Tune the learning rate and the simulations for Hex 5x5 with Optuna.

python examples/tune.py FOLDER [TRIALS [SECONDS]]
"""

import sys
from pathlib import Path

import optuna

import pencilzero as pz


def tune(folder: Path, trials: int = 20, seconds: float = 20) -> optuna.Study:
    game = pz.make("hex", size=5)

    def score(trial: optuna.Trial) -> float:
        run = pz.train(
            game,
            run_dir=folder / f"trial-{trial.number}",
            seed=trial.number,
            budget={"minutes": seconds / 60},
            learning={"rate": trial.suggest_float("rate", 0.002, 0.1, log=True)},
            search={"simulations": trial.suggest_int("simulations", 4, 64, log=True)},
            rating={"share": 0},
        )
        # The network plays alone, since a search would hide most of the differences.
        results = pz.tournament({"trial": f"{run}@0", "baseline": "minimax:2"}, games=200)
        return next(row["score"] for row in results.ratings if row["agent"] == "trial")

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(score, n_trials=trials)
    return study


if __name__ == "__main__":
    folder, *sizes = sys.argv[1:] or sys.exit(__doc__)
    study = tune(Path(folder), *map(int, sizes))
    print(f"Best: {study.best_params}, which scored {study.best_value:.0%}")
