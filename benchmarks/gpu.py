"""Check a GPU from end to end: train, resume, export, and self-play's share of its bare rate.

    python benchmarks/gpu.py FOLDER [--device cuda] [--steps 200]

It fails if that share is under 70%. With `--device stand-in`, the run is on the CPU, and self-play
then meets a device that takes a fixed time for each call; that must be busy 90% of the time.
`--device cpu` only exercises the code that a card would run: its share means nothing.
"""

import argparse
import sys
import threading
import time
from pathlib import Path

import numpy as np

import pencilzero as pz
from pencilzero import cli
from pencilzero.mcts.batch import Evaluate
from pencilzero.models import checkpoint as stored
from pencilzero.models.inference.backends import Probe
from pencilzero.models.inference.batching import Batcher, new_lanes
from pencilzero.models.inference.choosing import BackendChooser
from pencilzero.models.modules import rebuilt
from pencilzero.settings.schema import from_values
from pencilzero.training.recipes import resolve
from pencilzero.training.selfplay.games import SelfPlay
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import random_examples

GAME = pz.make("hex", size=11)
SECONDS, DELAY = 10, 0.02
BATCH_SIZES = 256, 1024, 4096


class StandIn:
    """One device, which sleeps through each call."""

    def __init__(self) -> None:
        self._device, self.busy = threading.Lock(), 0.0

    def __call__(self, observations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with self._device:
            began = time.perf_counter()
            time.sleep(DELAY)
            self.busy += time.perf_counter() - began
        rows = len(observations)
        return np.zeros((rows, len(GAME.actions)), np.float32), np.zeros((rows, 2), np.float32)


def self_play(network: Evaluate, settings: TrainSettings, actors: int) -> tuple[int, float]:
    """The evaluations that so many threads make, and the seconds that they take."""
    parts = GAME, settings.search, settings.selfplay
    players = [SelfPlay(*parts, np.random.default_rng(seed)) for seed in range(actors)]
    made, began = [], time.perf_counter()

    def play(player: SelfPlay) -> None:
        while time.perf_counter() < began + SECONDS:
            made.append(player.play(network, 4).evaluations)

    threads = [threading.Thread(target=play, args=[player]) for player in players]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return sum(made), time.perf_counter() - began


def bare_rate(network: Evaluate, observations: np.ndarray) -> float:
    network(observations)
    began, made = time.perf_counter(), 0
    while (took := time.perf_counter() - began) < SECONDS / 5:
        made += len(network(observations)[0])
    return made / took


def share_of_device(run: Path, settings: TrainSettings) -> float:
    import torch

    examples = random_examples(GAME, max(BATCH_SIZES), np.random.default_rng(0))
    chooser = BackendChooser("auto", print, gpu=torch.device(settings.learning_device.kind))
    probe = Probe(examples.observations[:128], examples.legal[:128])
    batcher = chooser.build(rebuilt(stored.read_network(run), GAME, None), probe)
    bare = max(bare_rate(batcher.network, examples.observations[:size]) for size in BATCH_SIZES)
    self_play(batcher, settings, max(settings.actors, 2))  # cuDNN makes its plans here.
    made, seconds = self_play(batcher, settings, max(settings.actors, 2))
    print(f"Positions a second: {made / seconds:,.0f} in self-play, and {bare:,.0f} bare.")
    return made / seconds / bare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="cuda", choices=["cuda", "cpu", "stand-in"])
    parser.add_argument("--steps", type=int, default=200)
    given = parser.parse_args()
    is_real, run = given.device != "stand-in", given.folder / "run"
    chosen = {"device": given.device if is_real else "cpu", "model": "residual", "grow": False}
    if run.exists():
        sys.exit(f"{run} exists; name a new FOLDER.")
    for steps in given.steps // 2, given.steps:
        pz.train(GAME, run_dir=run, budget={"steps": steps}, search={"simulations": 8}, **chosen)
        if stored.read_description(run)["progress"]["steps"] != steps:
            sys.exit(f"The run did not reach step {steps}.")
    cli.main(["export", f"agent={run}", f"out={given.folder / 'hex.onnx'}"])

    sys.setswitchinterval(1e-4)  # A run does the same.
    settings = resolve(from_values("train", TrainSettings, chosen), GAME)
    if is_real:
        share, least = share_of_device(run, settings), 0.7
    else:
        _, seconds = self_play(Batcher(device := StandIn(), new_lanes()), settings, actors=4)
        share, least = device.busy / seconds, 0.9
    print(f"Trained, resumed and exported. Self-play's share of the device: {share:.0%}.")
    sys.exit(0 if share >= least else f"That is under {least:.0%}.")


if __name__ == "__main__":
    main()
