"""The plan of a run: its settings with every choice made. `recipes.py` makes one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import Size
from pencilzero.mcts.options import SearchOptions
from pencilzero.models.checkpoint import Progress
from pencilzero.models.family import Family
from pencilzero.models.inference.devices import Device

LONGEST_RATING = 20.0
"""The most seconds that one rating may take."""


@dataclass(frozen=True)
class BudgetPlan:
    """The limits of a run. The first that is reached ends it."""

    minutes: float = math.inf
    games: float = math.inf
    steps: float = math.inf

    def share_used(self, progress: Progress) -> float:
        seconds, games, steps = progress
        return max(seconds / 60 / self.minutes, games / self.games, steps / self.steps)


@dataclass(frozen=True)
class MachinePlan:
    """How a run uses this machine, and any cluster."""

    cores: int
    device: Device
    """Where the network learns."""
    plays_on_gpu: bool
    threads: int
    """The threads of the loop, which play and learn."""
    shares_learning: bool
    """Whether any of them may learn. Otherwise one does: on a GPU, or with a user's code."""
    learning_cores: int
    """The cores that one thread's step may use, or that a local cluster leaves to the loop."""
    cluster: str
    """The address of a Ray cluster, or nothing for threads on this machine."""
    most_workers: float
    staleness: int


@dataclass(frozen=True)
class SelfPlayPlan:
    search: SearchOptions
    simulations: int
    reuse: bool
    cache: bool
    backend: str
    games: int
    opening_moves: int
    restarts: float
    td_lambda: float
    simulations_a_worker: float = 0.0
    """What each of a cluster's workers adds to the simulations that the learner keeps up with."""

    def simulations_with(self, workers: int) -> int:
        """Double the simulations until so many workers make no more positions than are learned."""
        shortfall = max(workers * self.simulations_a_worker / self.simulations, 1)
        return self.simulations << math.ceil(math.log2(shortfall))


class Window(NamedTuple):
    """The latest positions, which are drawn from: a share of all so far, but at least so many."""

    share: float
    least: int


class UserCode(NamedTuple):
    """The name of a user's class or function, and its arguments. It is false if there is none."""

    target: str = ""
    args: Mapping[str, Any] = {}

    def __bool__(self) -> bool:
        return bool(self.target)


@dataclass(frozen=True)
class LearningPlan:
    batch_size: int
    rate: float
    weight_decay: float
    replays: float
    buffer: int
    window: Window
    first_positions: int
    """How many positions are played before the first step."""
    optimiser: UserCode = UserCode()
    loss: UserCode = UserCode()
    takes_optimisers_rate: bool = False
    """Whether the user's optimiser sets the peak rate, in place of `rate`."""

    @property
    def needs_finals(self) -> bool:
        """Whether the buffer keeps how each game ended, which only a user's loss is shown."""
        return bool(self.loss)

    def user_code(self) -> dict[str, str]:
        return {"optimiser": self.optimiser.target, "loss": self.loss.target}


@dataclass(frozen=True)
class RatingPlan:
    share: float
    simulations: int
    since: float = 0.0
    """The run's seconds when it was given its budget. Rating takes a share of the time after."""

    def seconds_after(self, seconds: float) -> float:
        """Return the time for a rating on the way, so many seconds after the one before."""
        return min(self.share / 3 * seconds, LONGEST_RATING)

    def last_seconds(self, total: float) -> float:
        """Return the time for the last rating of a run that ends after `total` seconds."""
        return min(self.share * 2 / 3 * max(total - self.since, 0), LONGEST_RATING)


@dataclass(frozen=True)
class Plan:
    """All that a run is to do. `TrainSettings` describes the fields that have the same names."""

    game: Game
    sizes: list[Size]
    """The boards that are played together in the end. The first is `game`, as an empty size."""
    network: Family
    seed: int
    deterministic: bool
    grow: bool
    budget: BudgetPlan
    machine: MachinePlan
    selfplay: SelfPlayPlan
    learning: LearningPlan
    rating: RatingPlan
    head_start: Progress
    """How long its first weights had trained on this game. Its seconds are those of one core."""

    @property
    def plays_in_processes(self) -> bool:
        """Whether self-play leaves this process: for a cluster, or to get past Python's lock."""
        is_locked_out = self.machine.threads > 1 and not self.game.rules.is_compiled
        return is_locked_out or bool(self.machine.cluster)
