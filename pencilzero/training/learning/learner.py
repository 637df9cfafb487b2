"""What a learner does, whatever its network: the loss's parts, the rate, and averaged weights.

The loss is the cross-entropy of the policy over the legal moves, plus that of each seat's share of
the win. `torch_learner` learns any module, and `table_learner` learns table networks without torch.

Any number of threads may learn at once, and none waits for another:

1. A thread finds the gradient of a *shard*, which is part of a batch, in a buffer of its own.
2. Once a batch's shards are in, they make one optimiser step, which may be split into *parts*.
3. Any thread sums the shards over one part's weights, and updates those.

Shards of the next batches are under way meanwhile, so a gradient may be a few steps old.
"""

import math
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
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
_BATCHES_UNDER_WAY = 4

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


@dataclass
class _Step:
    shards: list[int]
    rate: float
    parts_left: list[int]
    squared_norms: list[float] = field(default_factory=list)
    """That of the gradient in each part that is done."""


class Learner(ABC):
    """Trains a network, and keeps the running average of its weights, which is what plays."""

    backend: str
    """What runs the network in self-play."""
    precision = "float32"

    def __init__(self, plan: Plan, steps: int, least_shard: int, most_parts: int = 1) -> None:
        """`least_shard` is the fewest positions that repay the summing of their gradient."""
        self._plan, self.steps, self._first_step = plan, steps, steps
        self._peak_rate = plan.learning.rate
        self.reports: deque[StepReport] = deque()
        """A report of each step, for the loop to take."""
        threads = plan.machine.threads if plan.machine.shares_learning else 1
        batch_size = plan.learning.batch_size
        most = max(min(threads // 2, batch_size // least_shard), 1)
        self._shards_a_batch = each = max(n for n in range(1, most + 1) if batch_size % n == 0)
        self._shards = min(_BATCHES_UNDER_WAY * each, threads + each - 1)
        self._parts = min(threads, most_parts)
        self._free, self._ready = list(range(self._shards)), list[int]()
        self._losses = [Losses(0.0, 0.0)] * self._shards
        self._step: _Step | None = None
        self._stepped = threading.Condition(threading.Lock())

    def learn(self, draw: Draw, share_of_budget: float) -> bool:
        """Find a shard's gradient or make a part of a step, and return whether either was due.

        Raises FloatingPointError if a loss is not finite.
        """
        return self._update_a_part(share_of_budget) or self._find_a_gradient(draw)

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

    @abstractmethod
    def _add_gradient(self, shard: int, game: Game, examples: Examples) -> Losses:
        """Add these examples' part of a batch's mean gradient to a shard's, and return its loss."""

    @abstractmethod
    def _update(self, shards: Sequence[int], rate: float, part: int) -> float:
        """Step one part along the shards' sum, clear them there, and return its squared norm."""

    def _share_of_average(self) -> float:
        """Return how far the next step moves the average towards the new weights."""
        return 1 / min(1 + (self.steps + 1) / 20, _LONGEST_AVERAGE)

    def _find_a_gradient(self, draw: Draw) -> bool:
        with self._stepped:
            if not self._free:
                return False
            shard = self._free.pop()
        if drawn := draw(self._plan.learning.batch_size // self._shards_a_batch):
            self._losses[shard] = self._add_gradient(shard, *drawn)
            if not math.isfinite(sum(self._losses[shard])):
                raise FloatingPointError("the loss is not finite")
        with self._stepped:
            (self._ready if drawn else self._free).append(shard)
        return drawn is not None

    def _update_a_part(self, share_of_budget: float) -> bool:
        with self._stepped:
            count, is_wanted = self._shards_a_batch, self.steps < self._plan.budget.steps
            if self._step is None and len(self._ready) >= count and is_wanted:
                shards, self._ready = self._ready[:count], self._ready[count:]
                self._step = _Step(shards, self.rate(share_of_budget), list(range(self._parts)))
            if (step := self._step) is None or not step.parts_left:
                return False
            part = step.parts_left.pop()
        squared = self._update(step.shards, step.rate, part)
        with self._stepped:
            step.squared_norms.append(squared)
            if len(step.squared_norms) == self._parts:
                losses = Losses(*map(sum, zip(*(self._losses[shard] for shard in step.shards))))
                self.reports.append(StepReport(losses, math.sqrt(sum(step.squared_norms))))
                self.steps, self._step = self.steps + 1, None
                self._free += step.shards
                self._stepped.notify(2)  # One for the next step, and one for the free shards.
        return True
