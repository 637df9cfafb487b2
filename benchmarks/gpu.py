"""Check a GPU from end to end: train, resume, export, and see how busy self-play keeps it.

    python benchmarks/gpu.py FOLDER [--device cuda]

It fails if self-play evaluates under 70% of the positions a second that the bare network can.
With `--device stand-in` the run is on the CPU, and self-play then meets a device that takes a
fixed time for each call, which must be busy 90% of the time. `--device cpu` only exercises the
code that a card would run, so its share means nothing.
"""

import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from common.reporting import new_parser
from common.self_play import Player

import pencilzero as pz
from pencilzero import cli
from pencilzero.mcts.network import NetworkEvaluator, Outputs
from pencilzero.models.checkpoint import Checkpoint, checkpoints_of, read_checkpoint
from pencilzero.models.inference.backends import BackendChooser, Probe
from pencilzero.models.inference.batching import Batcher, new_lanes
from pencilzero.settings.schema import from_values
from pencilzero.training.plan import Plan
from pencilzero.training.recipes import make_plan
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import random_examples

BATCH_SIZES = 256, 1024, 4096
LEAST_SHARES = {"cuda": 0.7, "stand-in": 0.9, "cpu": 0.0}


class StandIn(NetworkEvaluator):
    """A device that sleeps through each call, and serves one call at a time."""

    def __init__(self, game: pz.Game) -> None:
        self._game, self._device, self.busy_seconds = game, threading.Lock(), 0.0

    def __call__(self, observations: np.ndarray) -> Outputs:
        with self._device:
            began = time.perf_counter()
            time.sleep(0.02)
            self.busy_seconds += time.perf_counter() - began
        logits = np.zeros((len(observations), len(self._game.actions)), np.float32)
        return logits, np.zeros((len(observations), self._game.seats), np.float32)


def self_play(players: Sequence[Player], seconds: float) -> tuple[int, float]:
    """Play on a thread for each player. Returns the evaluations made and the seconds taken."""
    began = time.perf_counter()
    with ThreadPoolExecutor(len(players)) as pool:
        made = sum(pool.map(lambda player: player.play(seconds).evaluations, players))
    return made, time.perf_counter() - began


def players_of(plan: Plan, batcher: Batcher, count: int) -> list[Player]:
    return [Player(plan, batcher, seed, renews_weights=False) for seed in range(count)]


def bare_rate(network: NetworkEvaluator, observations: np.ndarray, seconds: float) -> float:
    network(observations)
    began, made = time.perf_counter(), 0
    while not made or time.perf_counter() < began + seconds:
        made += len(network(observations)[0])
    return made / (time.perf_counter() - began)


def share_of_device(plan: Plan, agent: Checkpoint, seconds: float) -> float:
    observations, legal, *_ = random_examples(plan.game, max(BATCH_SIZES), np.random.default_rng(0))
    chooser = BackendChooser("auto", print, gpu=torch.device(plan.machine.device.kind))
    predictor = agent.network.predictor(plan.game, agent.weights)
    batcher = chooser.build(predictor, Probe(observations[:128], legal[:128]))
    bare = max(bare_rate(batcher.network, observations[:n], seconds / 5) for n in BATCH_SIZES)
    players = players_of(plan, batcher, max(plan.machine.threads - 1, 2))
    self_play(players, seconds)  # cuDNN makes its plans here.
    made, taken = self_play(players, seconds)
    print(f"Positions a second: {made / taken:,.0f} in self-play, and {bare:,.0f} bare.")
    return made / taken / bare


def share_of_stand_in(plan: Plan, seconds: float) -> float:
    device = StandIn(plan.game)
    players = players_of(plan, Batcher(device, new_lanes()), 4)
    device.busy_seconds = 0.0
    _, taken = self_play(players, seconds)
    return device.busy_seconds / taken


def main(arguments: Sequence[str] | None = None) -> None:
    parser = new_parser(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="cuda", choices=LEAST_SHARES)
    parser.add_argument("--game", default="hex")
    parser.add_argument("--steps", type=int, default=200, help="of training")
    parser.add_argument("--seconds", type=float, default=10, help="of self-play")
    given = parser.parse_args(arguments)
    game, run, is_real = pz.make(given.game), given.folder / "run", given.device != "stand-in"
    if run.exists():
        sys.exit(f"{run} exists; name a new folder")

    settings = {"device": given.device if is_real else "cpu", "model": "residual", "grow": False}
    for steps in given.steps // 2, given.steps:
        pz.train(game, run_dir=run, budget={"steps": steps}, search={"simulations": 8}, **settings)
        last = checkpoints_of(run)[-1]  # The folder's name may stand for an earlier one.
        if (agent := read_checkpoint(last)).progress.steps != steps:
            sys.exit(f"The run did not reach step {steps}.")
    cli.run_command(["export", f"agent={last}", f"out={given.folder / game.name}.onnx"])

    sys.setswitchinterval(1e-4)  # A run does the same.
    plan = make_plan(from_values("train", TrainSettings, settings), game, agent.network)
    if is_real:
        share = share_of_device(plan, agent, given.seconds)
    else:
        share = share_of_stand_in(plan, given.seconds)
    print(f"Trained, resumed and exported. Self-play's share of the device: {share:.0%}.")
    if share < LEAST_SHARES[given.device]:
        sys.exit(f"That is under {LEAST_SHARES[given.device]:.0%}.")


if __name__ == "__main__":
    main()
