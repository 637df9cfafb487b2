"""What a learner does, whatever its network: the loss's parts, the rate, and averaged weights.

The loss is the cross-entropy of the policy over the legal moves, plus that of each seat's share of
the win. `torch_learner` learns any module, and `table_learner` learns table networks without torch.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from pencilzero.envs.core.game import Game
from pencilzero.mcts.batch import Evaluate
from pencilzero.models.checkpoint import Arrays
from pencilzero.training.settings import Learning
from pencilzero.training.targets import Examples

MOMENTUM = 0.9
NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315
"""The polynomial with which Muon orthogonalises its momentum."""
ADAM_BETAS = 0.9, 0.99
ADAM_SHARE = 0.3
"""Of the learning rate."""
_WARM_UP_STEPS = 30
_FINAL_RATE = 0.03
_LONGEST_AVERAGE = 100
"""In steps."""

Sample = Callable[[], Examples]
"""Gives real positions, to check a quicker form of the network on."""


class Losses(NamedTuple):
    policy: float
    value: float
    extra: float = 0.0
    """A user's own."""


class Learner(ABC):
    """Trains a network, and keeps the running average of its weights, which is what plays."""

    backend: str
    """What runs the network in self-play."""
    precision = "float32"

    def __init__(self, settings: Learning, steps: int) -> None:
        self._settings, self.steps, self._first_step = settings, steps, steps
        self._peak_rate = settings.rate or 0.0
        self.gradient_norm: float | None = None
        """It is costly, so a step measures it only when it is None."""

    def step(self, game: Game, examples: Examples, share_of_budget: float) -> Losses:
        losses = self._find_gradient(game, examples)
        if not math.isfinite(sum(losses)):
            raise FloatingPointError("the loss is not finite")
        if self.gradient_norm is None:
            self.gradient_norm = self._gradient_norm()
        self.steps += 1
        self._update(self.rate(share_of_budget), 1 / min(1 + self.steps / 20, _LONGEST_AVERAGE))
        return losses

    def rate(self, share_of_budget: float) -> float:
        """Up over the first steps of every start, and down in a line as the budget runs out."""
        warm_up = min((self.steps - self._first_step) / _WARM_UP_STEPS, 1)
        return self._peak_rate * warm_up * max(1 - share_of_budget, _FINAL_RATE)

    @abstractmethod
    def warm_up(self, sample: Sample) -> None:
        """Compile and try what a step needs, and change nothing."""

    @abstractmethod
    def network(self, game: Game, sample: Sample) -> Evaluate:
        """The averaged network as it is now, for self-play on that board."""

    @abstractmethod
    def checkpoint(self, game: Game) -> tuple[bytes, Arrays]:
        """The averaged network's ONNX graph, if it needs one, and its weights, for that board."""

    @abstractmethod
    def move_to(self, game: Game) -> None:
        """Learn on another board from now on."""

    @abstractmethod
    def arrays(self) -> dict[str, Arrays]:
        """`network`, `average` and `optimiser`: all that `restore` needs."""

    @abstractmethod
    def restore(self, arrays: dict[str, Arrays]) -> None: ...

    @abstractmethod
    def _find_gradient(self, game: Game, examples: Examples) -> Losses: ...

    @abstractmethod
    def _gradient_norm(self) -> float: ...

    @abstractmethod
    def _update(self, rate: float, share_of_average: float) -> None:
        """Step along the gradient, and move the average that far towards the new weights."""
