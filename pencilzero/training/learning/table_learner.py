"""Learn a table network on any number of threads, none of which waits for another.

1. A thread finds the gradient of a *shard*, which is part of a batch, in a buffer of its own.
2. Once a batch's shards are in, they make one optimiser step, which is split into *parts* by rows.
3. Any thread sums the shards over one part's rows, and updates those rows.

Shards of the next batches are under way meanwhile, so a gradient may be a few steps old.
"""

import functools
import math
import threading
from dataclasses import dataclass, field

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.models.tables.backward import new_activation_gradients
from pencilzero.models.tables.evaluator import TableEvaluator
from pencilzero.models.tables.forward import new_activations
from pencilzero.models.tables.rows import new_rows
from pencilzero.models.tables.weights import Weights, named_parts, packed
from pencilzero.models.tables.wiring import wiring_of
from pencilzero.training.learning.learner import Draw, Learner, LearnerState, Losses, Sample
from pencilzero.training.learning.table_gradient import Workspace, add_gradient
from pencilzero.training.learning.table_optimiser import TableOptimiser
from pencilzero.training.plan import Plan
from pencilzero.training.targets import Examples

_LEAST_SHARD = 256
"""The fewest positions for which a shard repays the summing of its gradient."""
_BATCHES_UNDER_WAY = 4
_MOST_PARTS = 4


@dataclass
class _Shard:
    number: int
    gradient: Weights
    losses: tuple[float, float] = (0.0, 0.0)
    workspaces: dict[Game, Workspace] = field(default_factory=dict)


@dataclass
class _Step:
    shards: list[_Shard]
    rate: float
    parts_left: list[int]
    squared_norms: list[float] = field(default_factory=list)
    """That of the gradient in each part that is done."""


class TableLearner(Learner):
    backend = "compiled"
    is_parallel = True

    def __init__(self, game: Game, state: LearnerState, plan: Plan, steps: int = 0) -> None:
        super().__init__(plan, steps)
        self._game, threads, batch_size = game, plan.machine.threads, plan.learning.batch_size
        shapes = {name: array.shape for name, array in state["network"].items()}
        rows, self._weights = packed(state["network"])
        average, self._average = packed(state["average"])
        self._optimiser = TableOptimiser(shapes, rows, average, plan.learning.weight_decay)
        self._optimiser.restore(state.get("optimiser", {}))
        most = max(min(threads // 2, batch_size // _LEAST_SHARD), 1)
        self._shards_a_batch = max(n for n in range(1, most + 1) if batch_size % n == 0)
        count = min(_BATCHES_UNDER_WAY * self._shards_a_batch, threads + self._shards_a_batch)
        self._gradients = new_rows(count, *rows.shape)
        self._parts = min(threads, _MOST_PARTS)
        self._wiring_of = functools.cache(wiring_of)
        self._lock = threading.Lock()
        self._free = [_Shard(n, named_parts(g, shapes)) for n, g in enumerate(self._gradients)]
        self._ready: list[_Shard] = []
        self._step: _Step | None = None

    def learn(self, draw: Draw, share_of_budget: float) -> bool:
        return self._update_a_part(share_of_budget) or self._find_a_gradient(draw)

    def warm_up(self, sample: Sample) -> None:
        twin = TableLearner(self._game, self.state(), self._plan)
        twin._add_gradient(twin._free[0], self._game, sample())
        twin._optimiser.step(twin._gradients, np.zeros(1, np.int64), 0.0, 0.0)

    def evaluator(self, game: Game, sample: Sample) -> TableEvaluator:
        return TableEvaluator(self._wiring_of(game), self._average._asdict())

    def move_to(self, game: Game) -> None:
        """The same weights serve every board."""

    def state(self) -> LearnerState:
        groups = self._weights._asdict(), self._average._asdict(), self._optimiser.arrays()
        copies = ({name: array.copy() for name, array in group.items()} for group in groups)
        return dict(zip(("network", "average", "optimiser"), copies, strict=True))

    def _find_a_gradient(self, draw: Draw) -> bool:
        with self._lock:
            if not self._free:
                return False
            shard = self._free.pop()
        if drawn := draw(self._plan.learning.batch_size // self._shards_a_batch):
            self._add_gradient(shard, *drawn)
        with self._lock:
            (self._ready if drawn else self._free).append(shard)
        return drawn is not None

    def _add_gradient(self, shard: _Shard, game: Game, examples: Examples) -> None:
        if (workspace := shard.workspaces.get(game)) is None:
            activations = new_activations(wiring := self._wiring_of(game), self._weights)
            workspace = wiring, activations, new_activation_gradients(activations)
            shard.workspaces[game] = workspace
        planes = examples.observations.reshape(*examples.observations.shape[:2], -1)
        network = self._weights, self._optimiser.transposed, workspace
        batch = examples._replace(observations=planes), self._plan.learning.batch_size
        shard.losses = add_gradient(*network, *batch, shard.gradient)
        self._require_finite(shard.losses)

    def _update_a_part(self, share_of_budget: float) -> bool:
        with self._lock:
            count, is_wanted = self._shards_a_batch, self.steps < self._plan.budget.steps
            if self._step is None and len(self._ready) >= count and is_wanted:
                shards, self._ready = self._ready[:count], self._ready[count:]
                self._step = _Step(shards, self.rate(share_of_budget), list(range(self._parts)))
            if (step := self._step) is None or not step.parts_left:
                return False
            part = step.parts_left.pop(), self._parts
        members = np.array([shard.number for shard in step.shards])
        squared = self._optimiser.step(
            self._gradients, members, step.rate, self._share_of_average(), part
        )
        with self._lock:
            step.squared_norms.append(squared)
            if len(step.squared_norms) == self._parts:
                losses = Losses(*map(sum, zip(*(shard.losses for shard in step.shards))))
                self._count_step(losses, math.sqrt(sum(step.squared_norms)))
                self._free += step.shards
                self._step = None
        return True
