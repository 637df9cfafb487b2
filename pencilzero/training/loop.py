"""The training loop. Actors play in the background while this thread learns."""

import threading
import time

from pencilzero.training.bookkeeping.keeper import Bookkeeper
from pencilzero.training.run import Run

_DETERMINISTIC_PUBLISH_STEPS = 50


def train(run: Run, books: Bookkeeper, stop: threading.Event) -> None:
    """Until the budget is spent, or `stop` is set."""
    batch_size, replays = run.settings.learning.batch_size or 0, run.settings.learning.replays
    publishing = _Publishing(run)
    with run.pool.playing():
        while (share := run.share_used()) < 1 and not stop.is_set():
            run.pool.check()
            run.grow(share)
            if (buffer := run.boards.to_learn_from(batch_size, replays, run.rng)) is not None:
                books.note(run.learner.step(buffer.game, buffer.draw(batch_size, run.rng), share))
            else:
                run.pool.help_out()
            publishing.publish_if_due()
            books.do_what_is_due(share)


class _Publishing:
    """Weights go out often at first, when they change fast; later, for a fortieth of the time."""

    def __init__(self, run: Run) -> None:
        self._run, self._last_step, self._next_time = run, run.learner.steps, 0.0

    def publish_if_due(self) -> None:
        run = self._run
        new_steps = run.learner.steps - self._last_step
        if run.settings.deterministic:
            is_due = new_steps >= _DETERMINISTIC_PUBLISH_STEPS
        else:
            is_due = new_steps > 0 and run.clock.read() >= self._next_time
        if is_due:
            began = time.monotonic()
            run.publish()
            cost, now = time.monotonic() - began, run.clock.read()
            wait = max(min(max(now / 6, 8 * cost), 40 * cost), run.pool.publish_seconds)
            self._last_step, self._next_time = run.learner.steps, now + wait
