"""Which learner trains which family of networks."""

from collections.abc import Callable

from pencilzero.envs.core.game import Game
from pencilzero.training.learning.learner import Learner, LearnerState
from pencilzero.training.learning.table_learner import TableLearner
from pencilzero.training.plan import Plan


def new_learner(
    plan: Plan, game: Game, state: LearnerState, steps: int, say: Callable[[str], None]
) -> Learner:
    """Make the learner for a board, from its saved `state` or, if that is empty, from the seed."""
    if not state:
        weights = plan.network.new_weights(game, plan.seed)
        state = {"network": weights, "average": weights}
    if not plan.network.trains_in_torch:
        return TableLearner(game, state, plan, steps)
    from pencilzero.training.learning.torch_learner import TorchLearner  # torch is slow to load

    return TorchLearner(game, state, plan, steps, say)
