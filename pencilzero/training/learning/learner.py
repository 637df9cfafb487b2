"""What a learner does, whatever its network: the loss's parts, the rate, and averaged weights.

The loss is the cross-entropy of the policy over the legal moves, plus that of each seat's share of
the win. `torch_learner` learns any module, and `table_learner` learns table networks without torch.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from pencilzero.envs.core.game import Game
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.models.family import Arrays
from pencilzero.training.plan import LearningPlan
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

LearnerState = dict[str, Arrays]
"""The arrays of `network`, of its running `average` and, if it has learned, of the `optimiser`."""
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

    def __init__(self, plan: LearningPlan, steps: int) -> None:
        self._learning, self.steps, self._first_step = plan, steps, steps
        self._peak_rate = plan.rate

    def step(self, game: Game, examples: Examples, share_of_budget: float) -> StepReport:
        """Learn from one batch. Raises FloatingPointError if its loss is not finite."""
        losses = self._find_gradient(game, examples)
        if not math.isfinite(sum(losses)):
            raise FloatingPointError("the loss is not finite")
        self.steps += 1
        share_of_average = 1 / min(1 + self.steps / 20, _LONGEST_AVERAGE)
        return StepReport(losses, self._update(self.rate(share_of_budget), share_of_average))

    def rate(self, share_of_budget: float) -> float:
        """Return the learning rate. It warms up at every start, and falls as the budget is used."""
        warm_up = min((self.steps - self._first_step) / _WARM_UP_STEPS, 1)
        return self._peak_rate * warm_up * max(1 - share_of_budget, _FINAL_RATE)

    @abstractmethod
    def warm_up(self, sample: Sample) -> None:
        """Compile and try what a step needs, and change nothing."""

    @abstractmethod
    def evaluator(self, game: Game, sample: Sample) -> NetworkEvaluator:
        """Copy the averaged network as it is now, for self-play on that board."""

    @abstractmethod
    def weights_and_graph(self, game: Game) -> tuple[Arrays, bytes]:
        """Return the averaged weights for that board, and the ONNX graph if playing needs one."""

    @abstractmethod
    def move_to(self, game: Game) -> None:
        """Learn on another board from now on."""

    @abstractmethod
    def state(self) -> LearnerState:
        """Return all that a new learner needs to go on from here."""

    @abstractmethod
    def _find_gradient(self, game: Game, examples: Examples) -> Losses: ...

    @abstractmethod
    def _update(self, rate: float, share_of_average: float) -> float:
        """Step along the gradient, move the average that far after, and return the norm."""
