"""The parts of a training run, set up as a run does, so that each can be timed alone."""

import copy
import functools
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

import pencilzero as pz
from pencilzero import zoo
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.models.adapt import adapt
from pencilzero.settings.schema import from_values
from pencilzero.training.learning.learner import Learner
from pencilzero.training.learning.learners import new_learner
from pencilzero.training.plan import Plan
from pencilzero.training.recipes import make_plan
from pencilzero.training.selfplay.games import GameBatch, Games, SelfPlay, warm_up
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import random_examples

RESIDUAL = {"family": "residual", "blocks": 4, "width": 32}
"""The network that we share with the peers."""
_VERSION_SECONDS = {"residual": 5, "tables": 0.1}
"""A run renews its weights about so often, and each time the search's cache starts empty."""
_ROUNDS = 4


def zoo_learner(game: pz.Game) -> tuple[Plan, Learner]:
    """Plan a default run that begins with the zoo's agent, and make its learner."""
    agent, _ = adapt(zoo.resolve("zoo", game), game).standalone()
    plan = make_plan(from_values("train", TrainSettings, {}), game, agent.network)
    state = {"network": agent.weights, "average": agent.weights}
    return plan, new_learner(plan, game, state, 0, _say)


def residual_learner(game: pz.Game, **settings: Any) -> tuple[Plan, Learner]:
    """Plan a run with a new residual network, and make its learner."""
    settings = {"model": RESIDUAL, "device": "cpu"} | settings
    plan = make_plan(from_values("train", TrainSettings, settings), game)
    return plan, new_learner(plan, game, {}, 0, _say)


def evaluator_of(plan: Plan, learner: Learner) -> NetworkEvaluator:
    """Return the learner's network in the back end that a run would choose for self-play."""
    sample = functools.partial(random_examples, plan.game, 128, np.random.default_rng(0))
    return learner.evaluator(plan.game, sample)


class Player:
    """One thread's self-play, with no learner beside it."""

    def __init__(
        self, plan: Plan, evaluator: NetworkEvaluator, seed: int = 0, renews_weights: bool = True
    ) -> None:
        warm_up(plan.game, plan.selfplay, evaluator)
        self._selfplay = SelfPlay(plan.game, plan.selfplay, np.random.default_rng(seed))
        self._versions = evaluator, copy.copy(evaluator) if renews_weights else evaluator
        self._version_seconds, self._played = _VERSION_SECONDS[plan.network.name], 0.0

    def play(self, seconds: float) -> GameBatch:
        """Play on for at least so long, and return all that came of it."""
        games, *counts = zip(*self._batches(time.perf_counter() + seconds))
        return GameBatch(Games.joined(games), *map(sum, counts))

    def _batches(self, deadline: float) -> Iterator[GameBatch]:
        while True:
            version = int(self._played / self._version_seconds) % 2
            batch = self._selfplay.play(self._versions[version], _ROUNDS)
            self._played += batch.seconds
            yield batch
            if time.perf_counter() >= deadline:
                return


def _say(text: str) -> None:
    print(text, file=sys.stderr)
