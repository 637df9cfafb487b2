"""One start of a run: its learner, buffer and actors, and how far it has come."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import Size, resized
from pencilzero.models.checkpoint import Arrays
from pencilzero.models.shape import TABLES
from pencilzero.models.tables.weights import new_weights
from pencilzero.training.boards import Board, Boards, varied_sizes
from pencilzero.training.bookkeeping.clock import Clock
from pencilzero.training.growth import Stage, is_drawish, schedule
from pencilzero.training.learning.learner import Learner
from pencilzero.training.learning.replay import ReplayBuffer
from pencilzero.training.learning.table_learner import TableLearner
from pencilzero.training.recipes import RECIPES
from pencilzero.training.selfplay.games import warm_up
from pencilzero.training.selfplay.pool import ActorPool, ThreadPool, Totals
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import Examples, random_examples

_SAMPLE_ROWS = 128


class Origin(NamedTuple):
    """Where a start begins. With no `size`, that is on the schedule's first board."""

    weights: Arrays | None = None
    size: Size | None = None
    seconds: float = 0.0
    steps: int = 0
    totals: dict[str, Any] = {}


class Run:
    """`settings` are resolved. `game` is the one asked for, and `stage` has the one played now."""

    def __init__(
        self, game: Game, settings: TrainSettings, origin: Origin, say: Callable[[str], None]
    ) -> None:
        self.game, self.settings, self._say = game, settings, say
        self.clock = Clock(origin.seconds)
        self.rng = np.random.default_rng([settings.seed, origin.steps])
        self._stages = schedule(game, settings)
        self.stage = self._stages[0]
        if origin.size is not None:
            self.stage = Stage(origin.size, resized(game, origin.size), until=0.0)
        self.boards = self._new_boards()
        self.learner = self._new_learner(origin)
        kind: type[ActorPool] = ThreadPool
        if settings.cluster.address is not None:
            from pencilzero.training.cluster.pool import RayPool as kind
        self.pool = kind(game, settings, Totals(**origin.totals), self.rng.spawn(1)[0], say)
        self._before_this_board = self.pool.totals

    @property
    def buffer(self) -> ReplayBuffer:
        """That of the stage's own board."""
        return self.boards.all[0].buffer

    def progress(self) -> dict[str, Any]:
        seconds, games = round(self.clock.read(), 3), self.pool.totals.games
        return {"seconds": seconds, "games": games, "steps": self.learner.steps}

    def share_used(self) -> float:
        """Of the budget for learning, which leaves time for the last rating."""
        budget, progress = self.settings.budget, self.progress()
        if budget.minutes:
            total = 60 * budget.minutes
            progress["seconds"] *= total / (total - self.settings.rating.last_seconds(total))
        return budget.share_used(**progress)

    def publish(self) -> None:
        """Hand the learner's newest weights to the actors."""
        size, buffer = self.boards.next_to_play()
        network = self.learner.network(buffer.game, lambda: self._sample(buffer))
        self.pool.publish(size, network, self.boards)

    def warm_up(self) -> None:
        """Compile the kernels off the run's clock, and try the user's code before any save."""
        self.learner.warm_up(self._sample)
        warm_up(
            self.stage.game, self.settings.search, self.settings.selfplay, self.pool.weights.network
        )
        self.pool.weights.network(self._sample().observations)  # The log's figures call it.

    def grow(self, share: float) -> None:
        """Move to the board that is due, with an empty buffer. It is never a smaller one."""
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
            others = " and the other sizes" if self.settings.vary and not self.stage.size else ""
            self._say(f"The board grows to {self.stage.game}{others}.")
            self.learner.move_to(self.stage.game)
            self.boards, self._before_this_board = self._new_boards(), now
            self.publish()

    def _new_boards(self) -> Boards:
        learning, window = self.settings.learning, RECIPES[self.settings.model.family].window
        sizes = [self.stage.size] if self.stage.size else varied_sizes(self.game, self.settings)
        shape = max((learning.buffer or 0) // len(sizes), 1), window, learning.needs_finals
        return Boards([Board(s, ReplayBuffer(resized(self.game, s), *shape)) for s in sizes])

    def _new_learner(self, origin: Origin) -> Learner:
        game, settings, model = self.stage.game, self.settings, self.settings.model
        if model.family == TABLES:
            weights = origin.weights or new_weights(game, model.blocks or 0, settings.seed)
            return TableLearner(game, weights, settings.learning, origin.steps)
        from pencilzero.training.learning.torch_learner import TorchLearner  # torch is slow to load

        learner = TorchLearner(game, origin.weights, settings, origin.steps, self._say)
        if not settings.deterministic:  # Then nothing may depend on a timing.
            learner.choose_precision(self._sample())
        return learner

    def _sample(self, buffer: ReplayBuffer | None = None) -> Examples:
        buffer = self.buffer if buffer is None else buffer
        if len(buffer):
            return buffer.sample(_SAMPLE_ROWS, self.rng)
        return random_examples(buffer.game, _SAMPLE_ROWS, self.rng)
