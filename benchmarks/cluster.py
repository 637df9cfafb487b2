"""What Ray costs beside threads, and how many workers one learner can take in.

    pip install ".[cluster]"
    python benchmarks/cluster.py FOLDER [--minutes 0.25]

It plays Connect 4 with the default table network. Ray is started on this machine's loopback.
"""

import argparse
import pickle
import tempfile
import time
from pathlib import Path

import numpy as np
import ray
from playing import Player, Trained, train_quietly

from pencilzero.training.bookkeeping.metrics import read_metrics
from pencilzero.training.cluster.actor import CALL_SECONDS
from pencilzero.training.cluster.connection import connected
from pencilzero.training.learning.replay import ReplayBuffer
from pencilzero.training.learning.table_learner import TableLearner
from pencilzero.training.selfplay.games import GameBatch
from pencilzero.training.settings import LOCAL, Learning
from pencilzero.training.targets import Positions

CALLS, STEPS = 1000, 1000


def simulations_a_second(trained: Trained, minutes: float, address: str | None) -> float:
    """Of a whole run."""
    with tempfile.TemporaryDirectory() as folder:
        settings = {"budget.minutes": minutes, "rating.share": 0, "cluster.address": address}
        *_, last = read_metrics(train_quietly(trained.game, Path(folder), **settings))
    return last["simulations"] / last["seconds"]


def draws_a_second(trained: Trained, buffer: ReplayBuffer, learning: Learning) -> float:
    """Of a learner that never waits."""
    learner = TableLearner(trained.game, trained.tables.weights._asdict(), learning)
    rng = np.random.default_rng(0)
    learner.warm_up(lambda: buffer.sample(learning.batch_size, rng))
    began = time.perf_counter()
    for _ in range(STEPS):
        learner.step(buffer.game, buffer.draw(learning.batch_size, rng), 0.5)
    return STEPS * learning.batch_size / (time.perf_counter() - began)


def seconds_to_receive(buffer: ReplayBuffer, batch: GameBatch) -> float:
    """The CPU time of the learner's process for one call, to an actor that answers at once."""

    class Echo:
        def play(self) -> GameBatch:
            return batch

    with connected(LOCAL, 1):
        actor = ray.remote(Echo).remote()
        ray.get(actor.play.remote())
        began = time.process_time()
        for _ in range(CALLS):
            (call,), _ = ray.wait([actor.play.remote()])
            buffer.add(Positions.joined(ray.get(call).games))
        return (time.process_time() - began) / CALLS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=0.25)
    given = parser.parse_args()
    trained = Trained(given.folder, "connect4")

    # In this order, a machine that speeds up or slows down favours neither.
    runs = [simulations_a_second(trained, given.minutes, at) for at in (None, LOCAL, LOCAL, None)]
    threads, on_ray = (runs[0] + runs[3]) / 2, (runs[1] + runs[2]) / 2
    print(f"Simulations a second: {threads:,.0f}, on Ray {on_ray:,.0f} ({on_ray / threads:.0%})")

    player, buffer = Player(trained.game, trained.tables), ReplayBuffer(trained.game, 100_000)
    player.play(1)  # After this, its games are at all stages.
    batch = player.play(4)
    buffer.add(Positions.joined(batch.games))
    made, drawn = (
        buffer.total / batch.seconds,
        draws_a_second(trained, buffer, player.settings.learning),
    )
    print(f"A worker makes {made:,.0f} positions a second, and the learner draws {drawn:,.0f}.")

    call = player.play(CALL_SECONDS)
    cost = seconds_to_receive(buffer, call)
    print(
        f"A call brings {len(pickle.dumps(call)) / 1024:.0f} KB and costs the learner's process "
        f"{1000 * cost:.1f} ms: one core could receive from {CALL_SECONDS / cost:.0f} workers."
    )
    print(f"New weights are {len(pickle.dumps(trained.tables)) / 1024:.0f} KB for each worker.")


if __name__ == "__main__":
    main()
