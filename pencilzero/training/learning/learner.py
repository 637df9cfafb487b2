"""What a learner does, whatever its network: the loss's parts, the rate, and averaged weights.

The loss is the cross-entropy of the policy over the legal moves, plus that of each seat's share of
the win. `torch_learner` learns any module, and `table_learner` learns table networks without torch.
"""

import math
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pencilzero.envs.core.game import Game
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.models.family import Arrays
from pencilzero.training.plan import Plan
from pencilzero.training.targets import Examples

MOMENTUM = 0.9
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315
"""The polynomial with which Muon orthogonalises its momentum."""
ADAM_BETAS = 0.9, 0.99
ADAM_SHARE = 0.3
"""Adam's rate, as a share of Muon's."""
_WARM_UP_STEPS = 30
_FINAL_RATE = 0.03
_LONGEST_AVERAGE = 100
"""The most steps that the running average of the weights spans."""
_LONGEST_WAIT = 0.05

LearnerState = dict[str, Arrays]
"""The arrays of `network`, of its running `average` and, if it has learned, of the `optimiser`."""
Draw = Callable[[int], tuple[Game, Examples] | None]
"""Gives so many positions of one board to learn from, or None while fewer are owed."""
Sample = Callable[[], Examples]
"""Gives real positions, to check a quicker form of the network on."""


class Losses(NamedTuple):
    policy: float
    value: float
    extra: float = 0.0
    """What a user's own loss adds."""


class StepReport(NamedTuple):
    losses: Losses
    gradient_norm: float


class Learner(ABC):
    """Trains a network, and keeps the running average of its weights, which is what plays."""

    backend: str
    """What runs the network in self-play."""
    precision = "float32"
    is_parallel = False
    """Whether several threads may call `learn` at once."""

    def __init__(self, plan: Plan, steps: int) -> None:
        self._plan, self.steps, self._first_step = plan, steps, steps
        self._peak_rate = plan.learning.rate
        self.reports: deque[StepReport] = deque()
        """A report of each step, for the loop to take."""
        self._stepped = threading.Condition()

    @abstractmethod
    def learn(self, draw: Draw, share_of_budget: float) -> bool:
        """Make a step or a part of one, and return whether there was anything to do.

        Raises FloatingPointError if a loss is not finite.
        """

    def wait_for_step(self) -> None:
        """Sleep until another thread ends a step, or for a moment."""
        with self._stepped:
            self._stepped.wait(_LONGEST_WAIT)

    def rate(self, share_of_budget: float) -> float:
        """Return the learning rate. It warms up at every start, and falls as the budget is used."""
        warm_up = min((self.steps + 1 - self._first_step) / _WARM_UP_STEPS, 1)
        return self._peak_rate * warm_up * max(1 - share_of_budget, _FINAL_RATE)

    @abstractmethod
    def warm_up(self, sample: Sample) -> None:
        """Compile and try what a step needs, and change nothing."""

    @abstractmethod
    def evaluator(self, game: Game, sample: Sample) -> NetworkEvaluator:
        """Copy the averaged network as it is now, for self-play on that board."""

    @abstractmethod
    def move_to(self, game: Game) -> None:
        """Learn on another board from now on."""

    @abstractmethod
    def state(self) -> LearnerState:
        """Copy all that a new learner needs to go on from here. Any thread may call this."""

    def _share_of_average(self) -> float:
        """Return how far the next step moves the average towards the new weights."""
        return 1 / min(1 + (self.steps + 1) / 20, _LONGEST_AVERAGE)

    def _require_finite(self, losses: Iterable[float]) -> None:
        if not math.isfinite(sum(losses)):
            raise FloatingPointError("the loss is not finite")

    def _count_step(self, losses: Losses, gradient_norm: float) -> None:
        with self._stepped:
            self.steps += 1
            self.reports.append(StepReport(losses, gradient_norm))
            self._stepped.notify(2)  # One for the next step, and one for the shards that are free.
