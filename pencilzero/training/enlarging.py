"""Give a run a larger network, when it is extended by enough compute to repay one.

The larger network begins with the same answers. The run's folder goes on standing for the smaller
one, until the larger has won a match at equal time.
"""

import math
from dataclasses import replace

from pencilzero.envs.sizes import resized
from pencilzero.training.plan import Plan
from pencilzero.training.recipes import make_plan, network_for
from pencilzero.training.run import Snapshot
from pencilzero.training.settings import TrainSettings


def enlarged(settings: TrainSettings, plan: Plan, start: Snapshot) -> tuple[Plan, Snapshot]:
    """Return the start with the network that its remaining minutes call for, if that is larger."""
    network, progress = plan.network, start.progress
    if plan.budget.minutes == math.inf or settings.model._target_:
        return plan, start
    minutes = plan.budget.minutes - progress.seconds / 60
    wanted = network_for(settings, plan.game, type(network), plan.machine, minutes)
    if wanted.cost <= network.cost:
        return plan, start
    board, learner = resized(plan.game, start.size or {}), {}
    for group in "network", "average":
        larger, learner[group] = network.enlarged(start.learner[group], board, wanted, plan.seed)
    # It counts as a step, so that its first checkpoint does not replace the smaller one's last.
    start = replace(start, learner=learner, progress=progress._replace(steps=progress.steps + 1))
    return make_plan(settings, plan.game, larger, plan.head_start), start
