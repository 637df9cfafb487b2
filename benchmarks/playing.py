"""What the benchmarks share: quiet runs, scores, and self-play without the learner."""

import contextlib
import copy
import functools
import io
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np

import pencilzero as pz
from pencilzero.agents.networks import evaluator_of
from pencilzero.arena.records import points, sets_of
from pencilzero.base.storage import write_atomically
from pencilzero.envs.core.game import Game
from pencilzero.mcts.batch import Evaluate
from pencilzero.models import checkpoint as stored
from pencilzero.models.inference.runtime import OnnxNetwork, quantise
from pencilzero.reports.intervals import mean
from pencilzero.settings.schema import from_values
from pencilzero.training.recipes import resolve
from pencilzero.training.selfplay.games import GameBatch, SelfPlay, warm_up
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import random_examples

FIRST_RELEASE = "dbfab5b"
RESIDUAL = {"family": "residual", "blocks": 4, "width": 32}
GAMES = {"connect4": {}, "hex": {"size": 11}}
VERSION_SECONDS = {"residual": 5, "tables": 0.1}
"""Training renews the weights so often, and each time the cache starts empty."""


def train_quietly(game: Game, run: Path, **settings: Any) -> Path:
    """A run that has spent its budget is left as it is."""
    with contextlib.redirect_stdout(io.StringIO()):
        return pz.train(game, run_dir=run, **settings)


def first_released(name: str, folder: Path) -> Path:
    """A copy of the first release's agent for a game, from the repository's history."""
    show = ["git", "show", f"{FIRST_RELEASE}:pencilzero/zoo/{name}.safetensors"]
    file = folder / f"released-{name}.safetensors"
    write_atomically(file, subprocess.check_output(show, cwd=Path(__file__).parent))
    return file


def score_of(agent: str, results: Any) -> str:
    """In a tournament of two, with its 95% interval over the pairs of games."""
    pairs = [sum(points(each, agent) for each in pair) / 2 for pair in sets_of(results.games)]
    score = mean(pairs)
    return f"{score.value:.0%} ({max(score.low, 0):.0%} to {min(score.high, 1):.0%})"


class Trained:
    """Networks after half a minute of training, which search deeper than new ones."""

    def __init__(self, folder: Path, name: str) -> None:
        self.game, self._folder = pz.make(name, **GAMES[name]), folder
        self.observations = random_examples(self.game, 256, np.random.default_rng(0)).observations

    @functools.cached_property
    def tables(self) -> Evaluate:
        return evaluator_of(stored.read_network(self.run({"family": "tables"})), self.game)

    @functools.cached_property
    def int8(self) -> OnnxNetwork:
        graph = stored.read_network(self.run(RESIDUAL)).graph
        return OnnxNetwork(quantise(graph, self.observations))

    def run(self, model: dict[str, Any]) -> Path:
        run = self._folder / f"{self.game.name}-{model['family']}"
        if not stored.checkpoints_of(run):
            train_quietly(self.game, run, model=model, budget={"minutes": 0.5})
        return run


class Player:
    """Self-play with the default settings for its network's family."""

    def __init__(self, game: Game, network: Evaluate, seed: int = 0, **settings: Any) -> None:
        settings["model.family"] = "residual" if isinstance(network, OnnxNetwork) else "tables"
        self.settings = resolve(from_values("train", TrainSettings, settings), game)
        parts = game, self.settings.search, self.settings.selfplay
        warm_up(*parts, network)
        self._selfplay = SelfPlay(*parts, np.random.default_rng(seed))
        self._versions, self._seconds = (network, copy.copy(network)), 0.0

    def play(self, seconds: float) -> GameBatch:
        """Play on for at least so long."""
        games, finals, counts = [], [], np.zeros(4)
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            version = int(self._seconds / VERSION_SECONDS[self.settings.model.family])
            batch = self._selfplay.play(self._versions[version % 2], 4)
            games += batch.games
            finals += batch.finals
            counts += batch[2:]
            self._seconds += batch.seconds
        return GameBatch(games, finals, *counts)
