"""An actor: self-play with whatever weights it is handed, on the board that they are for."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.mcts.batch import Evaluate
from pencilzero.mcts.options import SearchSettings
from pencilzero.training.config import SelfPlaySettings
from pencilzero.training.growth import Size, resized
from pencilzero.training.selfplay import GameBatch, SelfPlay


class WeightsVersion(NamedTuple):
    """The learner's weights at one moment. Versions are numbered from 0 at each start."""

    number: int
    size: Size
    network: Evaluate


class Actor:
    """When the board grows, the games in progress are dropped."""

    def __init__(
        self,
        game: Game,
        search: SearchSettings,
        settings: SelfPlaySettings,
        rng: np.random.Generator,
    ) -> None:
        self._game, self._arguments = game, (search, settings, rng)
        self._size: Size | None = None

    def play(self, weights: WeightsVersion, rounds: int) -> GameBatch:
        if weights.size != self._size:
            self._selfplay = SelfPlay(resized(self._game, weights.size), *self._arguments)
            self._size = weights.size
        return self._selfplay.play(weights.network, rounds)
