"""Learn a table network, in compiled code. Its steps are split by rows."""

import functools
from collections.abc import Sequence

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.models.tables.backward import new_activation_gradients
from pencilzero.models.tables.evaluator import TableEvaluator
from pencilzero.models.tables.family import Tables
from pencilzero.models.tables.forward import new_activations
from pencilzero.models.tables.rows import new_rows
from pencilzero.models.tables.weights import named_parts, packed
from pencilzero.training.learning.learner import Learner, LearnerState, Losses, Sample
from pencilzero.training.learning.table_gradient import Workspace, add_gradient
from pencilzero.training.learning.table_optimiser import TableOptimiser
from pencilzero.training.plan import Plan
from pencilzero.training.targets import Examples

_LEAST_SHARD = 256
_MOST_PARTS = 4


class TableLearner(Learner):
    backend = "compiled"

    def __init__(self, game: Game, state: LearnerState, plan: Plan, steps: int = 0) -> None:
        super().__init__(plan, steps, _LEAST_SHARD, _MOST_PARTS)
        self._game = game
        shapes = {name: array.shape for name, array in state["network"].items()}
        rows, self._weights = packed(state["network"])
        average, self._average = packed(state["average"])
        self._optimiser = TableOptimiser(shapes, rows, average, plan.learning.weight_decay)
        self._optimiser.restore(state.get("optimiser", {}))
        self._gradients = new_rows(self._shards, *rows.shape)
        self._named_gradients = [named_parts(gradient, shapes) for gradient in self._gradients]
        self._workspaces: dict[tuple[int, Game], Workspace] = {}
        assert isinstance(plan.network, Tables)
        self._wiring_of = functools.cache(plan.network.wiring)

    def warm_up(self, sample: Sample) -> None:
        twin = TableLearner(self._game, self.state(), self._plan)
        twin._add_gradient(0, self._game, sample())
        twin._update([0], 0.0, 0)

    def evaluator(self, game: Game, sample: Sample) -> TableEvaluator:
        return TableEvaluator(self._wiring_of(game), self._average._asdict())

    def move_to(self, game: Game) -> None:
        """The same weights serve every board."""

    def state(self) -> LearnerState:
        groups = self._weights._asdict(), self._average._asdict(), self._optimiser.arrays()
        copies = ({name: array.copy() for name, array in group.items()} for group in groups)
        return dict(zip(("network", "average", "optimiser"), copies, strict=True))

    def _add_gradient(self, shard: int, game: Game, examples: Examples) -> Losses:
        if (workspace := self._workspaces.get((shard, game))) is None:
            activations = new_activations(wiring := self._wiring_of(game), self._weights)
            workspace = wiring, activations, new_activation_gradients(activations)
            self._workspaces[shard, game] = workspace
        planes = examples.observations.reshape(*examples.observations.shape[:2], -1)
        network = self._weights, self._optimiser.transposed, workspace
        batch = examples._replace(observations=planes), self._plan.learning.batch_size
        return Losses(*add_gradient(*network, *batch, self._named_gradients[shard]))

    def _update(self, shards: Sequence[int], rate: float, part: int) -> float:
        return self._optimiser.step(
            self._gradients, np.array(shards), rate, self._share_of_average(), (part, self._parts)
        )
