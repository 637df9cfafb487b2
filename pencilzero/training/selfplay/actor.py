"""An actor: self-play with whatever weights it is handed, on the board that they are for."""

import time
from typing import NamedTuple, Protocol

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import Size, in_words, resized
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.training.plan import SelfPlayPlan
from pencilzero.training.selfplay.games import GameBatch, SelfPlay, warm_up


class WeightsVersion(NamedTuple):
    """The learner's weights at one moment. Versions are numbered from 0 at each start."""

    number: int
    size: Size
    evaluator: NetworkEvaluator
    boards: tuple[Size, ...] = ()
    """The sizes that later versions may be for."""


class Player(Protocol):
    """An actor, or a stand-in for one that is in another process."""

    def play(self, weights: WeightsVersion, rounds: int) -> GameBatch: ...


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
        batch = self._boards[key].play(weights.evaluator, rounds)
        self._boards[key].game.rules.keep_for_learning(batch.games.positions.states)
        return batch


class PacedActor:
    """An actor for another process. It keeps its weights, and plays for a set time at each call."""

    def __init__(
        self, game: Game, plan: SelfPlayPlan, rng: np.random.Generator, seconds: float
    ) -> None:
        self._game, self._plan, self._seconds = game, plan, seconds
        self._actor, self._rounds = Actor(game, plan, rng), 1

    def prepare(self, weights: WeightsVersion) -> None:
        """Take the first weights, and compile."""
        self._weights = weights
        warm_up(resized(self._game, weights.size), self._plan, weights.evaluator)

    def play(self, news: WeightsVersion | None) -> GameBatch:
        """Play on. Weights come only with the first call of a version."""
        self._weights, began = news or self._weights, time.perf_counter()
        batch = self._actor.play(self._weights, self._rounds)
        fitting = self._rounds * self._seconds / (time.perf_counter() - began)
        self._rounds = max(1, min(round(fitting), 2 * self._rounds))
        return batch
