"""An actor in a process of its own, perhaps on another machine. It needs no torch."""

import hashlib
import os
import sys
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np

from pencilzero import __version__
from pencilzero.base.compiler import cache_root
from pencilzero.base.errors import UserError
from pencilzero.base.storage import write_atomically
from pencilzero.envs import registry
from pencilzero.envs.game_files import GAME_FILE_MODULE
from pencilzero.envs.sizes import resized
from pencilzero.training.plan import Plan, SelfPlayPlan
from pencilzero.training.selfplay.actor import Actor, WeightsVersion
from pencilzero.training.selfplay.games import GameBatch, warm_up

CALL_SECONDS = 0.25
"""How long a worker plays for each call: long enough that Ray's overhead does not count."""


class ActorConfig(NamedTuple):
    """All that a worker must know of a run. The machines need no shared folder."""

    version: str
    game: dict[str, Any]
    game_source: bytes | None
    selfplay: SelfPlayPlan


def config_for(plan: Plan) -> ActorConfig:
    game, source = plan.game, None
    if game.name not in registry.built_in():
        module = type(game.rules).__module__
        if not module.startswith(GAME_FILE_MODULE):
            raise UserError(f"a cluster can play {game.name} only if game_file= names its file")
        source = Path(str(sys.modules[module].__file__)).read_bytes()
    return ActorConfig(__version__, game.identity(), source, plan.selfplay)


class RemoteActor:
    def __init__(self) -> None:
        threading.Thread(target=_leave_with, args=[os.getppid()], daemon=True).start()

    def prepare(
        self, config: ActorConfig, rng: np.random.Generator, weights: WeightsVersion
    ) -> None:
        """Load the game and compile. In `__init__`, Ray would take an error for a death."""
        if config.version != __version__:
            raise UserError(f"a worker has pencilzero {__version__}, not {config.version}")
        if config.game_source is not None:
            registry.load_game_file(_game_file(config.game_source))
        game = registry.remake(config.game)
        if difference := game.difference(config.game):
            raise UserError(f"the run does not fit a worker's {game.name}: {difference}")
        self._actor = Actor(game, config.selfplay, rng)
        self._weights, self._rounds = weights, 1
        warm_up(resized(game, weights.size), config.selfplay, weights.evaluator)

    def play(self, news: WeightsVersion | None) -> GameBatch:
        """Play on for a moment. Weights come only with the first call of a version."""
        self._weights, began = news or self._weights, time.perf_counter()
        batch = self._actor.play(self._weights, self._rounds)
        fitting = self._rounds * CALL_SECONDS / (time.perf_counter() - began)
        self._rounds = max(1, min(round(fitting), 2 * self._rounds))
        return batch


def _leave_with(parent: int) -> None:
    """End this process with its parent: Ray sometimes leaves a worker behind."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _game_file(source: bytes) -> Path:
    """Write a user's game to a lasting file, as Numba compiles and caches only from files."""
    folder = cache_root() / "games"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(source).hexdigest()[:20]}.py"
    with filelock.FileLock(folder / ".lock"):  # this machine's workers all start at once
        if not path.exists():
            write_atomically(path, source)
    return path
