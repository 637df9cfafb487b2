"""Save, log and rate a run, each when it is due."""

import dataclasses
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from pencilzero import __version__
from pencilzero.arena.standings import rated
from pencilzero.base.machine import resident_megabytes
from pencilzero.training.bookkeeping import run_folder, saving
from pencilzero.training.bookkeeping.display import Display
from pencilzero.training.bookkeeping.duels import Duel
from pencilzero.training.bookkeeping.ladder import ANCHOR, Ladder
from pencilzero.training.bookkeeping.metrics import MetricsLog
from pencilzero.training.bookkeeping.standing import Standing
from pencilzero.training.bookkeeping.verdict import Doubling, half_way
from pencilzero.training.learning.learner import Losses, StepReport
from pencilzero.training.run import Run

_REPORT_SECONDS = 3.0
_SAVE_SECONDS = 25.0
_SAVINGS_SHARE = 0.1
"""A large buffer is saved less often, so that it takes no more than this share of the time."""
_RATED_SHARES = 0.125, 0.25, 0.5, 0.75
"""The shares of the budget at which a run is rated, besides its end."""
_LADDERS_SHARE = 0.25
"""The part of a rating's time that is left for the ladder when there are duels to play."""
_SHORTEST_RATING = 0.1
_MOST_DUEL_THREADS = 4
"""A match spends part of its time in Python, so more threads would only wait."""


class Bookkeeper:
    """The training loop's observer. It only reads the run, through its snapshots and status."""

    def __init__(
        self,
        run: Run,
        config: Mapping[str, Any],
        folder: Path,
        ladder: Ladder,
        standing: Standing,
        display: Display,
    ) -> None:
        self._run, self._folder, self._ladder, self._display = run, folder, ladder, display
        self._reported = run.status()
        seconds = self._reported.progress.seconds
        self._log = MetricsLog(folder, seconds, config)
        self._steps: list[StepReport] = []
        self._next_save, self._has_saved = seconds + _SAVE_SECONDS, False
        self._standing, self._rated_at = standing, seconds
        self._ratings_due = [share for share in _RATED_SHARES if share > run.share_used()]
        self.doubling: Doubling | None = None
        """What the second half of the run gained, once it has finished and been rated."""

    def on_step(self, report: StepReport) -> None:
        self._steps.append(report)

    def on_progress(self, share: float) -> None:
        seconds = self._run.clock.read()
        if seconds >= self._next_save:
            self.save()
        if seconds >= self._reported.progress.seconds + _REPORT_SECONDS:
            self._report()
        if self._ratings_due and self._ratings_due[0] <= share < 1:
            self._ratings_due = [later for later in self._ratings_due if later > share]
            allowance = self._run.plan.rating.seconds_after(seconds - self._rated_at)
            self._rated_at = seconds
            if figures := self._rate(allowance, is_last=False):
                self._report(**figures)

    def finish(self, is_spent: bool) -> None:
        """Save the run for the last time. If its budget is spent, rate it and keep its end."""
        progress, figures = self._run.progress(), {}
        if is_spent and progress.steps:
            self._standing.keep(progress.steps)
            figures = self._rate(self._run.plan.rating.last_seconds(progress.seconds), is_last=True)
        self._report(**figures)
        self.save()

    def save(self) -> int:
        """Save the state and a checkpoint, and return their step."""
        run, ladder = self._run, self._ladder
        began, snapshot = time.perf_counter(), run.snapshot()
        notes = {"seed": run.plan.seed, "made_by": f"pencilzero {__version__}"}
        notes |= {"cores": run.plan.machine.cores, "head_start": run.plan.head_start}
        checkpoint = dataclasses.replace(
            snapshot.checkpoint(run.plan), least_elo=ladder.least_elo, notes=notes
        )
        state = saving.state_of(run.plan, snapshot, checkpoint, ladder)
        run_folder.save_state(self._folder, state, is_first=not self._has_saved)
        self._has_saved = True
        standing = self._standing
        run_folder.save_checkpoint(self._folder, checkpoint, [standing.step, *standing.kept])
        standing.write(self._folder)
        wait = max(_SAVE_SECONDS, (time.perf_counter() - began) / _SAVINGS_SHARE)
        self._next_save = run.clock.read() + wait
        return checkpoint.progress.steps

    def _report(self, **extra: Any) -> None:
        before, now = self._reported, self._run.status()
        totals, seconds = now.totals, max(now.progress.seconds - before.progress.seconds, 1e-3)
        simulations = totals.simulations - before.totals.simulations
        row: dict[str, Any] = now.progress._asdict() | {
            "simulations": totals.simulations,
            "evaluations": totals.evaluations,
            "positions": totals.positions,
            "places": now.places,
            "workers": now.workers,
            "stale_games": totals.stale_games,
            "rss_mb": round(resident_megabytes(), 1),
            "simulations_per_second": round(simulations / seconds),
            "rating_seconds": round(self._ladder.seconds, 3),
            "learning_rate": now.learning_rate,
            "backend": now.backend,
        }
        if in_network := totals.network_seconds - before.totals.network_seconds:
            playing = totals.selfplay_seconds - before.totals.selfplay_seconds
            row["network_share"] = round(in_network / playing, 4)
        if self._steps:
            losses, norms = zip(*self._steps, strict=True)
            row["loss"] = Losses(*map(fmean, zip(*losses, strict=True)))._asdict()
            row["gradient_norm"] = fmean(norms)
            if not self._run.plan.learning.loss:
                del row["loss"]["extra"]
        row |= self._run.fresh_figures()
        self._steps, self._reported = [], now
        self._log.write(row | extra)
        self._display.show(row, self._run.share_used())

    def _rate(self, seconds: float, is_last: bool) -> dict[str, Any]:
        """Rate the network as it is now. Returns what to add to the log, if time was enough."""
        if seconds < _SHORTEST_RATING:
            return {}
        deadline, ended = time.perf_counter() + seconds, self._run.clock.read()
        step, half = self.save(), half_way(self._folder, ended) if is_last else None
        wanted = self._standing.step, half.progress.steps if half else None
        rivals = [rival for rival in dict.fromkeys(wanted) if rival is not None and rival != step]
        self._ladder.climb(
            step, (deadline - time.perf_counter()) * (_LADDERS_SHARE if rivals else 1)
        )
        duels: dict[int, Duel] = {}
        for played, rival in enumerate(rivals):
            share = (deadline - time.perf_counter()) / (len(rivals) - played)
            threads = self._run.plan.machine.cores if is_last else 1
            if duel := self._ladder.duel(step, rival, share, min(threads, _MOST_DUEL_THREADS)):
                duels[rival] = duel
        self._standing.judge(step, duels)
        self._standing.write(self._folder)
        if half and half.progress.steps in duels:
            self.doubling = Doubling(half.progress.seconds, ended, duels[half.progress.steps])
        return self._announced(step)

    def _announced(self, step: int) -> dict[str, Any]:
        """Say a checkpoint's rating as the final table would, and return it for the log."""
        if (rating := self._ladder.rating_of(step)) is None:
            return {}
        if rating.elo is None:
            self._display.say(f"Step {step} solves {rating.score:.0%} of {rating.games} puzzles.")
            return {"solve_rate": rating.score}
        elo, interval = rated(rating, ANCHOR)
        self._display.say(f"Step {step}: {elo} Elo ({interval}) against {ANCHOR}.")
        figures = {"value": rating.elo, "low": rating.low, "high": rating.high}
        return {} if rating.bound else {"elo": figures}  # A bound is no point of a curve.
