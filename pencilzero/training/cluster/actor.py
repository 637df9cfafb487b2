"""An actor in a process of its own, perhaps on another machine. It needs no torch."""

import hashlib
import os
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np

from pencilzero import __version__
from pencilzero.base.compiler import cache_root
from pencilzero.base.errors import UserError
from pencilzero.base.storage import write_atomically
from pencilzero.envs import registry
from pencilzero.envs.game_files import source_of
from pencilzero.envs.processes import leave_with
from pencilzero.training.plan import Plan, SelfPlayPlan
from pencilzero.training.selfplay.actor import PacedActor, WeightsVersion
from pencilzero.training.selfplay.games import GameBatch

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
    if not registry.is_ours(game.name):
        if not (found := source_of(type(game.rules))):
            raise UserError(f"a cluster can play {game.name} only if game_file= names its file")
        _, source = found
    return ActorConfig(__version__, game.identity(), source, plan.selfplay)


class RemoteActor:
    def __init__(self) -> None:
        leave_with(os.getppid())  # Ray sometimes leaves a worker behind.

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
        self._actor = PacedActor(game, config.selfplay, rng, CALL_SECONDS)
        self._actor.prepare(weights)

    def play(self, news: WeightsVersion | None) -> GameBatch:
        return self._actor.play(news)


def _game_file(source: bytes) -> Path:
    """Write a user's game to a lasting file, as Numba compiles and caches only from files."""
    folder = cache_root() / "games"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(source).hexdigest()[:20]}.py"
    with filelock.FileLock(folder / ".lock"):  # this machine's workers all start at once
        if not path.exists():
            write_atomically(path, source)
    return path
