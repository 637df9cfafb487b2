"""The training loop. Every thread learns when a batch is owed, and plays when none is."""

import functools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from pencilzero.training.learning.learner import StepReport
from pencilzero.training.run import Run

_DETERMINISTIC_PUBLISH_STEPS = 50


class Observer(Protocol):
    """What the loop reports to, on the calling thread. The other threads work on meanwhile."""

    def on_step(self, report: StepReport) -> None:
        """A learning step has been made."""

    def on_progress(self, share: float) -> None:
        """This thread has learned or played a little, and this share of the budget is spent."""


def train(run: Run, observer: Observer, stop: threading.Event) -> None:
    """Learn and play until the budget is spent, or until `stop` is set."""
    done, publishing, threads = threading.Event(), _Publishing(run), run.plan.machine.threads
    # A learner that cannot share its work keeps to the last thread, which never observes.
    learners = range(threads) if run.plan.machine.shares_learning else [threads - 1]
    own, *others = (_Worker(run, publishing, number in learners, done) for number in range(threads))

    def report() -> None:
        while run.learner.reports:
            observer.on_step(run.learner.reports.popleft())

    with _repeating([*(worker.work for worker in others), *run.pool.jobs], done):
        while not done.is_set() and not stop.is_set():
            share = own.work()
            report()
            observer.on_progress(share)
    report()


class _Worker:
    """One thread's part in a run."""

    def __init__(
        self, run: Run, publishing: "_Publishing", learns: bool, done: threading.Event
    ) -> None:
        self._run, self._publishing, self._learns, self._done = run, publishing, learns, done
        machine = run.plan.machine
        # New weights are checked on the CPU, which must not hold up the one thread that learns.
        self._publishes = machine.shares_learning or machine.threads == 1 or not learns
        self._actor = run.pool.new_actor()
        self._draw = functools.partial(run.draw, run.rng.spawn(1)[0])

    def work(self) -> float:
        """Do a few milliseconds of whatever is due. Return the share of the budget before that."""
        if (share := self._run.share_used()) >= 1:
            self._done.set()
        elif self._run.is_filling(share):
            self._run.pool.play(self._actor)
        else:
            if self._learns:
                self._run.grow(share)
            if self._publishes:
                self._publishing.publish_if_due()
            if not (self._learns and self._run.learner.learn(self._draw, share)):
                self._play()
        return share

    def _play(self) -> None:
        run, replays = self._run, self._run.plan.learning.replays
        # Where any thread can learn, none plays ahead: each position gets all its replays.
        if run.pool.is_ahead(replays if run.plan.machine.shares_learning else min(replays, 1)):
            run.learner.wait_for_step()
        else:
            run.pool.play(self._actor)


class _Publishing:
    """Times new weights: often at first, when they change fast, and later in 2.5% of the time."""

    def __init__(self, run: Run) -> None:
        self._run, self._last_step, self._next_time = run, run.learner.steps, 0.0
        self._under_way = threading.Lock()

    def publish_if_due(self) -> None:
        run = self._run
        new_steps = run.learner.steps - self._last_step
        if run.plan.deterministic:
            is_due = new_steps >= _DETERMINISTIC_PUBLISH_STEPS
        else:
            is_due = new_steps > 0 and run.clock.read() >= self._next_time
        if not is_due or not self._under_way.acquire(blocking=False):
            return
        try:
            began = time.perf_counter()
            run.publish()
            cost, now = time.perf_counter() - began, run.clock.read()
            wait = max(min(max(now / 6, 8 * cost), 40 * cost), run.pool.publish_seconds)
            self._last_step, self._next_time = run.learner.steps, now + wait
        finally:
            self._under_way.release()


@contextmanager
def _repeating(jobs: Sequence[Callable[[], object]], done: threading.Event) -> Iterator[None]:
    """Repeat each job on a thread of its own. The first error ends them all, and is raised."""
    errors: list[Exception] = []

    def repeat(job: Callable[[], object]) -> None:
        try:
            while not done.is_set():
                job()
        except Exception as error:
            errors.append(error)
            done.set()

    threads = [threading.Thread(target=repeat, args=[job], daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()
    if errors:
        raise errors[0]
