"""How self-play's time and memory grow with the simulations, the games, the buffer and the cores.

    python benchmarks/self_play_costs.py FOLDER

It plays Connect 4 with a network that is kept in FOLDER. The cache is off, as its hits would
flatter the larger searches. Each setting takes turns with the default one. The time includes
filling a full buffer, and drawing from it as often as the learner would.
"""

import gc
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from playing import Player, Trained

from pencilzero.base.machine import resident_megabytes
from pencilzero.training.learning.replay import ReplayBuffer
from pencilzero.training.targets import Positions

TURNS, SECONDS, WARM_UP_SECONDS = 7, 0.7, 5
BUFFER = 100_000


class Trial:
    def __init__(
        self,
        trained: Trained,
        filling: Positions,
        buffer: int = BUFFER,
        cores: int = 1,
        **values: Any,
    ) -> None:
        gc.collect()
        before = resident_megabytes()
        values["search.cache"] = False
        self.players = [Player(trained.game, trained.tables, n, **values) for n in range(cores)]
        self._buffer, self._rng = ReplayBuffer(trained.game, buffer), np.random.default_rng(0)
        while len(self._buffer) < buffer:
            self._buffer.add(filling)
        self.microseconds(WARM_UP_SECONDS)
        self.megabytes = resident_megabytes() - before

    def microseconds(self, seconds: float) -> float:
        """For each simulation."""
        began, before, simulations = time.perf_counter(), self._buffer.total, 0
        with ThreadPoolExecutor() as pool:
            for batch in pool.map(lambda player: player.play(seconds), self.players):
                self._buffer.add(
                    Positions.joined([Positions.blank(self._buffer.game, 0), *batch.games])
                )
                simulations += batch.simulations
        learning = self.players[0].settings.learning
        draws = learning.replays * (self._buffer.total - before)
        for _ in range(int(draws / learning.batch_size)):
            self._buffer.sample(learning.batch_size, self._rng)
        return 1e6 * (time.perf_counter() - began) / simulations


def main(folder: Path) -> None:
    trained = Trained(folder, "connect4")
    first = Player(trained.game, trained.tables)
    filling = Positions.joined(first.play(3).games)
    changes = {
        "ten times the simulations": {"search.simulations": 10 * first.settings.search.simulations},
        "ten times the games": {"selfplay.games": 10 * first.settings.selfplay.games},
        "ten times the buffer": {"buffer": 10 * BUFFER},
        "two cores": {"cores": 2},
    }
    default = Trial(trained, filling)
    print(f"default: {default.microseconds(2):.0f} µs a simulation, {default.megabytes:.0f} MB")
    trials = {name: Trial(trained, filling, **values) for name, values in changes.items()}
    for name, trial in trials.items():
        ratios = [trial.microseconds(SECONDS) / default.microseconds(SECONDS) for _ in range(TURNS)]
        print(f"{name}: {median(ratios):.2f} times the time, {trial.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else sys.exit(__doc__)))
