"""An actor: self-play with whatever weights it is handed, on the board that they are for."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import Size, in_words, resized
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.training.plan import SelfPlayPlan
from pencilzero.training.selfplay.games import GameBatch, SelfPlay


class WeightsVersion(NamedTuple):
    """The learner's weights at one moment. Versions are numbered from 0 at each start."""

    number: int
    size: Size
    evaluator: NetworkEvaluator
    boards: tuple[Size, ...] = ()
    """The sizes that later versions may be for."""


class Actor:
    """Plays games on each of a run's boards. Those on the other boards wait for their turn."""

    def __init__(self, game: Game, plan: SelfPlayPlan, rng: np.random.Generator) -> None:
        self._game, self._plan, self._rng = game, plan, rng
        self._boards: dict[str, SelfPlay] = {}

    def play(self, weights: WeightsVersion, rounds: int) -> GameBatch:
        if (key := in_words(weights.size)) not in self._boards:
            wanted = set(map(in_words, weights.boards))
            self._boards = {name: self._boards[name] for name in wanted & self._boards.keys()}
            self._boards[key] = SelfPlay(resized(self._game, weights.size), self._plan, self._rng)
        return self._boards[key].play(weights.evaluator, rounds)
