"""Which checkpoint a run's folder stands for, and which checkpoints it keeps for good.

A run from nothing is its newest checkpoint. One that begins with trained weights, or is given a
new budget, stays what it was until a later checkpoint has beaten that: a warmer learning rate
makes an agent worse before it makes it better.
"""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pencilzero.base.storage import write_atomically
from pencilzero.models.checkpoint import STANDING, STANDING_VERSION, checkpoint_path, read_standing
from pencilzero.training.bookkeeping.duels import Duel
from pencilzero.training.plan import Plan
from pencilzero.training.run import Snapshot

_LIKELY, _SURE = 0.85, 0.975
"""How likely a newer checkpoint must be to be stronger to take over, or to be weaker not to."""


@dataclass
class Standing:
    step: int | None = None
    """The checkpoint that the folder stands for, or None for whichever is newest."""
    kept: list[int] = field(default_factory=list)
    budget: str = ""
    since: float = 0.0
    """The run's seconds when it was given that budget."""

    @staticmethod
    def at_start(folder: Path, plan: Plan, start: Snapshot) -> "Standing":
        """Read a run's standing, and bring it up to date if the run has a new budget."""
        standing, steps = Standing(**read_standing(folder)), start.progress.steps
        if standing.step is not None and not checkpoint_path(folder, standing.step).exists():
            standing.step = steps
        if standing.budget != (budget := str(dataclasses.astuple(plan.budget))):
            standing.budget, standing.since = budget, start.progress.seconds
            standing.keep(steps)
            if standing.step is None and start.learner:
                standing.step = steps
        if not plan.rating.share:  # With no games to go by, nothing could ever take over.
            standing.step = None
        return standing

    def awaits_a_challenger(self, folder: Path, start: Snapshot) -> bool:
        """Whether the budget is new, and a checkpoint is there that later ones must beat."""
        is_held = self.step is not None and checkpoint_path(folder, self.step).exists()
        return is_held and self.since == start.progress.seconds

    def keep(self, step: int) -> None:
        self.kept = sorted({*self.kept, step})

    def judge(self, step: int, duels: Mapping[int, Duel]) -> None:
        """Take in a checkpoint's duels, by the step of each rival."""
        if self.step is None:
            stronger = (rival for rival, duel in duels.items() if duel.superiority < 1 - _SURE)
            self.step = next(stronger, None)
        elif self.step in duels and duels[self.step].superiority > _LIKELY:
            self.step = step

    def write(self, folder: Path) -> None:
        entries = {"format_version": STANDING_VERSION, **vars(self)}
        write_atomically(folder / STANDING, json.dumps(entries) + "\n")
