"""Save, log and rate a run, each when it is due."""

import dataclasses
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

from pencilzero import __version__
from pencilzero.base.machine import resident_megabytes
from pencilzero.training.bookkeeping import run_folder, saving
from pencilzero.training.bookkeeping.display import Display
from pencilzero.training.bookkeeping.ladder import ANCHOR, Ladder
from pencilzero.training.bookkeeping.metrics import MetricsLog
from pencilzero.training.learning.learner import Losses, StepReport
from pencilzero.training.plan import LONGEST_RATING
from pencilzero.training.run import Run

_REPORT_SECONDS = 3.0
_SAVE_SECONDS = 25.0
_RATINGS = 5
"""How often a run is rated. The last time gets as long as the others together."""
_SHORTEST_RATING = 0.1


class Bookkeeper:
    """The training loop's observer. It only reads the run, through its snapshots and status."""

    def __init__(
        self, run: Run, config: Mapping[str, Any], folder: Path, ladder: Ladder, display: Display
    ) -> None:
        self._run, self._folder, self._ladder, self._display = run, folder, ladder, display
        self._reported = run.status()
        seconds = self._reported.progress.seconds
        self._log = MetricsLog(folder, seconds, config)
        self._steps: list[StepReport] = []
        self._next_save, self._has_saved = seconds + _SAVE_SECONDS, False
        self._ratings_done = int(run.share_used() * _RATINGS)

    def on_step(self, report: StepReport) -> None:
        self._steps.append(report)

    def on_progress(self, share: float) -> None:
        seconds = self._run.clock.read()
        if seconds >= self._next_save:
            self.save()
        if seconds >= self._reported.progress.seconds + _REPORT_SECONDS:
            self._report()
        if self._ratings_done + 1 <= share * _RATINGS < _RATINGS:
            self._ratings_done = int(share * _RATINGS)
            allowance = self._run.plan.rating.share / 2 * seconds - self._ladder.seconds
            if figures := self._rate(allowance):
                self._report(**figures)

    def finish(self, rate: bool) -> None:
        progress = self._run.progress()
        seconds = self._run.plan.rating.last_seconds(progress.seconds)
        self._report(**self._rate(seconds if rate and progress.steps else 0))
        self.save()

    def save(self) -> int:
        """Save the state and a checkpoint, and return their step."""
        run, ladder = self._run, self._ladder
        self._next_save = run.clock.read() + _SAVE_SECONDS
        snapshot = run.snapshot()
        notes = {"seed": run.plan.seed, "made_by": f"pencilzero {__version__}"}
        checkpoint = dataclasses.replace(
            snapshot.checkpoint(run.plan), least_elo=ladder.least_elo, notes=notes
        )
        state = saving.state_of(run.plan, snapshot, checkpoint, ladder)
        run_folder.save_state(self._folder, state, is_first=not self._has_saved)
        self._has_saved = True
        run_folder.save_checkpoint(self._folder, checkpoint)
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

    def _rate(self, seconds: float) -> dict[str, Any]:
        """Rate the network as it is now. Returns what to add to the log, if time was enough."""
        if seconds < _SHORTEST_RATING:
            return {}
        deadline = time.perf_counter() + min(seconds, LONGEST_RATING)
        step = self.save()
        rating = self._ladder.rate(step, deadline - time.perf_counter())
        if rating is None:
            return {}
        if rating.elo is None:
            self._display.say(f"Step {step} solves {rating.score:.0%} of {rating.games} puzzles.")
            return {"solve_rate": rating.score}
        interval = f"{rating.low:.0f} to {rating.high:.0f}"
        self._display.say(f"Step {step}: {rating.elo:+.0f} Elo ({interval}) against {ANCHOR}.")
        return {"elo": {"value": rating.elo, "low": rating.low, "high": rating.high}}
