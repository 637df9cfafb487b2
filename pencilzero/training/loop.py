"""The training loop. Actors play in the background while this thread learns."""

import threading
import time
from typing import Protocol

from pencilzero.training.learning.learner import StepReport
from pencilzero.training.run import Run

_DETERMINISTIC_PUBLISH_STEPS = 50


class Observer(Protocol):
    """What the loop reports to. It is called between two steps, on the loop's own thread."""

    def on_step(self, report: StepReport) -> None:
        """A learning step has been made."""

    def on_progress(self, share: float) -> None:
        """The loop has learned or played a little, and this share of the budget is spent."""


def train(run: Run, observer: Observer, stop: threading.Event) -> None:
    """Learn and play until the budget is spent, or until `stop` is set."""
    batch_size, replays = run.plan.learning.batch_size, run.plan.learning.replays
    publishing = _Publishing(run)
    with run.pool.playing():
        while (share := run.share_used()) < 1 and not stop.is_set():
            run.pool.check()
            run.grow(share)
            if (buffer := run.boards.to_learn_from(batch_size, replays, run.rng)) is not None:
                examples = buffer.draw(batch_size, run.rng)
                observer.on_step(run.learner.step(buffer.game, examples, share))
            else:
                run.pool.help_out()
            publishing.publish_if_due()
            observer.on_progress(share)


class _Publishing:
    """Times new weights: often at first, when they change fast, and later in 2.5% of the time."""

    def __init__(self, run: Run) -> None:
        self._run, self._last_step, self._next_time = run, run.learner.steps, 0.0

    def publish_if_due(self) -> None:
        run = self._run
        new_steps = run.learner.steps - self._last_step
        if run.plan.deterministic:
            is_due = new_steps >= _DETERMINISTIC_PUBLISH_STEPS
        else:
            is_due = new_steps > 0 and run.clock.read() >= self._next_time
        if is_due:
            began = time.perf_counter()
            run.publish()
            cost, now = time.perf_counter() - began, run.clock.read()
            wait = max(min(max(now / 6, 8 * cost), 40 * cost), run.pool.publish_seconds)
            self._last_step, self._next_time = run.learner.steps, now + wait
