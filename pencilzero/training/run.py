"""One start of a run: its learner, buffers and actors, and how far it has come."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import Size, resized
from pencilzero.models.checkpoint import Checkpoint, Progress
from pencilzero.training.boards import Board, Boards
from pencilzero.training.clock import Clock
from pencilzero.training.growth import Stage, is_drawish, schedule
from pencilzero.training.learning.learner import LearnerState
from pencilzero.training.learning.learners import new_learner
from pencilzero.training.learning.replay import Contents, ReplayBuffer
from pencilzero.training.plan import Plan
from pencilzero.training.selfplay.games import warm_up
from pencilzero.training.selfplay.pool import ActorPool, Totals
from pencilzero.training.selfplay.processes import ProcessPool
from pencilzero.training.targets import Examples, random_examples

_SAMPLE_ROWS = 128
_LONGEST_FILLING = 0.25
"""The share of the budget after which learning begins, however slow self-play is."""


@dataclass(frozen=True)
class Snapshot:
    """All that a run needs to go on from one moment. The default is a run from nothing."""

    learner: LearnerState = field(default_factory=dict)
    size: Size | None = None
    """The board that is being played, or None for the first of the schedule."""
    progress: Progress = Progress()
    totals: Totals = field(default_factory=Totals)
    buffers: dict[str, Contents] = field(default_factory=dict)

    def checkpoint(self, plan: Plan) -> Checkpoint:
        """Make the agent of this moment, for the board that was asked for."""
        game, network, weights = plan.game, plan.network, self.learner["average"]
        weights = network.carried_over(weights, game) if self.size else weights
        graph, sizes = network.graph(game, weights), [{}] if self.size else plan.sizes
        return Checkpoint(game.identity(), network, weights, graph, self.progress, sizes)


class Status(NamedTuple):
    """How a run stands, for its log."""

    progress: Progress
    totals: Totals
    places: int
    workers: int
    learning_rate: float
    backend: str


class Run:
    """The parts of a run that `loop.train` drives. `stage` has the board that is being played."""

    def __init__(self, plan: Plan, start: Snapshot, say: Callable[[str], None]) -> None:
        self.plan, self._say = plan, say
        self._lock = threading.RLock()
        """Keeps a snapshot or new weights from falling between two boards."""
        self.clock = Clock(start.progress.seconds)
        self.rng = np.random.default_rng([plan.seed, start.progress.steps])
        self._stages = schedule(plan)
        self.stage = self._stages[0]
        if start.size is not None:
            self.stage = Stage(start.size, resized(plan.game, start.size), until=0.0)
        self.boards = self._new_boards()
        self.boards.restore(start.buffers, plan.learning.replays)
        self.learner = new_learner(plan, self.stage.game, start.learner, start.progress.steps, say)
        kind: type[ActorPool] = ProcessPool if plan.plays_in_processes else ActorPool
        if plan.machine.cluster:
            from pencilzero.training.cluster.pool import RayPool as kind
        self.pool = kind(plan, replace(start.totals), self.rng.spawn(1)[0], say)
        self._before_this_board = self.pool.totals

    def progress(self) -> Progress:
        return Progress(round(self.clock.read(), 3), self.pool.games, self.learner.steps)

    def share_used(self) -> float:
        """Return the share of the budget that is spent, leaving time for the last rating."""
        budget, progress = self.plan.budget, self.progress()
        total = 60 * budget.minutes
        kept = self.plan.rating.last_seconds(total) / total if self.plan.rating.share else 0
        return budget.share_used(progress._replace(seconds=progress.seconds / (1 - kept)))

    def status(self) -> Status:
        places, rate = self.stage.game.encoding.place_count, self.learner.rate(self.share_used())
        pool = self.pool
        return Status(self.progress(), pool.totals, places, pool.count, rate, self.learner.backend)

    def fresh_figures(self) -> dict[str, object]:
        """Measure the games that have ended since the last call."""
        return self.pool.take_fresh_games().figures()

    def snapshot(self) -> Snapshot:
        """Raises FloatingPointError if the weights are not finite, before they are saved."""
        with self._lock:
            state, size, buffers = self.learner.state(), self.stage.size, self.boards.contents()
        if not all(np.isfinite(a).all() for g in ("network", "average") for a in state[g].values()):
            raise FloatingPointError("the network's weights are not finite")
        return Snapshot(state, size, self.progress(), self.pool.totals, buffers)

    def is_filling(self, share: float) -> bool:
        """Whether it is too early to learn. Trained weights would overfit a few fresh games."""
        return share < _LONGEST_FILLING and len(self.boards) < self.plan.learning.first_positions

    def draw(self, rng: np.random.Generator, rows: int) -> tuple[Game, Examples] | None:
        """Draw positions of one board to learn from, or return None while fewer are owed."""
        buffer = self.boards.claim(rows, self.plan.learning.replays, rng)
        return None if buffer is None else (buffer.game, buffer.sample(rows, rng))

    def publish(self) -> None:
        """Hand the learner's newest weights to the actors."""
        with self._lock:
            size, buffer = self.boards.next_to_play()
            evaluator = self.learner.evaluator(buffer.game, lambda: self._sample(buffer))
            self.pool.publish(size, evaluator, self.boards)

    def warm_up(self) -> None:
        """Compile the kernels off the run's clock, and try the user's code before any save."""
        buffer, evaluator = self.boards.main, self.pool.weights.evaluator
        self.learner.warm_up(lambda: self._sample(buffer))
        warm_up(self.stage.game, self.plan.selfplay, evaluator)
        evaluator(self._sample(buffer).observations)  # The log's figures call it.

    def grow(self, share: float) -> None:
        """Move to the board that is due, with an empty buffer. It is never a smaller one."""
        if self.stage.size:
            with self._lock:
                self._grow(share)

    def _grow(self, share: float) -> None:
        now, then = self.pool.totals, self._before_this_board
        if self.stage.size and is_drawish(now.games - then.games, now.draws - then.draws):
            share = max(share, self.stage.until)
        if share < self.stage.until:
            return
        before, places = self.stage, self.stage.game.encoding.place_count
        self.stage = next(
            stage
            for stage in self._stages
            if share < stage.until and stage.game.encoding.place_count >= places
        )
        if self.stage.size != before.size:
            others = " and the other sizes" if self.plan.sizes[1:] and not self.stage.size else ""
            self._say(f"The board grows to {self.stage.game}{others}.")
            self.learner.move_to(self.stage.game)
            self.boards, self._before_this_board = self._new_boards(), now
            self.publish()

    def _new_boards(self) -> Boards:
        game, learning = self.plan.game, self.plan.learning
        sizes = [self.stage.size] if self.stage.size else self.plan.sizes
        shape = max(learning.buffer // len(sizes), 1), learning.window, learning.needs_finals
        return Boards([Board(size, ReplayBuffer(resized(game, size), *shape)) for size in sizes])

    def _sample(self, buffer: ReplayBuffer) -> Examples:
        if len(buffer):
            return buffer.sample(_SAMPLE_ROWS, self.rng)
        return random_examples(buffer.game, _SAMPLE_ROWS, self.rng)
