"""An actor: self-play with whatever weights it is handed, on the board that they are for."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import Size, in_words, resized
from pencilzero.mcts.batch import Evaluate
from pencilzero.mcts.options import SearchSettings
from pencilzero.training.selfplay.games import GameBatch, SelfPlay
from pencilzero.training.settings import SelfPlaySettings


class WeightsVersion(NamedTuple):
    """The learner's weights at one moment. Versions are numbered from 0 at each start."""

    number: int
    size: Size
    network: Evaluate
    boards: tuple[Size, ...] = ()
    """The sizes that later versions may be for."""


class Actor:
    """The games in progress on another board wait until the weights are for that again."""

    def __init__(
        self,
        game: Game,
        search: SearchSettings,
        settings: SelfPlaySettings,
        rng: np.random.Generator,
    ) -> None:
        self._game, self._arguments = game, (search, settings, rng)
        self._boards: dict[str, SelfPlay] = {}

    def play(self, weights: WeightsVersion, rounds: int) -> GameBatch:
        if (key := in_words(weights.size)) not in self._boards:
            wanted = set(map(in_words, weights.boards))
            self._boards = {name: self._boards[name] for name in wanted & self._boards.keys()}
            self._boards[key] = SelfPlay(resized(self._game, weights.size), *self._arguments)
        return self._boards[key].play(weights.network, rounds)
