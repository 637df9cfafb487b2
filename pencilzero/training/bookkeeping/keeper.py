"""Save, log and rate a run, each when it is due."""

import time
from pathlib import Path
from statistics import fmean
from typing import Any

from pencilzero.base.machine import resident_megabytes
from pencilzero.training.bookkeeping import run_folder, saving
from pencilzero.training.bookkeeping.display import Display
from pencilzero.training.bookkeeping.ladder import ANCHOR, Ladder
from pencilzero.training.bookkeeping.metrics import MetricsLog
from pencilzero.training.learning.learner import Losses
from pencilzero.training.run import Run
from pencilzero.training.settings import LONGEST_RATING

_REPORT_SECONDS = 3.0
_SAVE_SECONDS = 25.0
_RATINGS = 5
"""In a whole run. The last gets as much time as the others together."""
_SHORTEST_RATING = 0.1


class Bookkeeper:
    def __init__(self, run: Run, folder: Path, ladder: Ladder, display: Display) -> None:
        self._run, self._folder, self._ladder, self._display = run, folder, ladder, display
        seconds = run.clock.read()
        self._log = MetricsLog(folder, seconds, run_folder.stored_settings(run.settings))
        self._losses: list[Losses] = []
        self._reported = seconds, run.pool.totals
        self._next_save, self._has_saved = seconds + _SAVE_SECONDS, False
        self._ratings_done = int(run.share_used() * _RATINGS)

    def note(self, losses: Losses) -> None:
        self._losses.append(losses)

    def do_what_is_due(self, share: float) -> None:
        seconds = self._run.clock.read()
        if seconds >= self._next_save:
            self.save()
        if seconds >= self._reported[0] + _REPORT_SECONDS:
            self._report()
        if self._ratings_done + 1 <= share * _RATINGS < _RATINGS:
            self._ratings_done = int(share * _RATINGS)
            allowance = self._run.settings.rating.share / 2 * seconds - self._ladder.seconds
            if figures := self._rate(allowance):
                self._report(**figures)

    def finish(self, rate: bool) -> None:
        seconds = self._run.settings.rating.last_seconds(self._run.clock.read())
        self._report(**self._rate(seconds if rate and self._run.learner.steps else 0))
        self.save()

    def save(self) -> None:
        self._next_save = self._run.clock.read() + _SAVE_SECONDS
        state = saving.state_of(self._run, self._ladder)
        run_folder.save_state(self._folder, state, is_first=not self._has_saved)
        self._has_saved = True
        run_folder.save_checkpoint(self._folder, saving.checkpoint_of(self._run, self._ladder))

    def _report(self, **extra: Any) -> None:
        run, totals = self._run, self._run.pool.totals
        (then, before), now = self._reported, run.clock.read()
        row: dict[str, Any] = run.progress() | {
            "simulations": totals.simulations,
            "evaluations": totals.evaluations,
            "positions": totals.positions,
            "places": run.stage.game.encoding.place_count,
            "workers": run.pool.count,
            "stale_games": totals.stale_games,
            "rss_mb": round(resident_megabytes(), 1),
            "simulations_per_second": round(
                (totals.simulations - before.simulations) / max(now - then, 1e-9)
            ),
            "rating_seconds": round(self._ladder.seconds, 3),
            "learning_rate": run.learner.rate(run.share_used()),
            "backend": run.learner.backend,
        }
        if in_network := totals.network_seconds - before.network_seconds:
            playing = totals.selfplay_seconds - before.selfplay_seconds
            row["network_share"] = round(in_network / playing, 4)
        if self._losses:
            row["loss"] = Losses(*map(fmean, zip(*self._losses, strict=True)))._asdict()
            row["gradient_norm"], run.learner.gradient_norm = run.learner.gradient_norm, None
            if not run.settings.learning.loss._target_:
                del row["loss"]["extra"]
        row |= run.pool.take_fresh_games().figures()
        self._losses, self._reported = [], (now, totals)
        self._log.write(row | extra)
        self._display.show(row, run.share_used())

    def _rate(self, seconds: float) -> dict[str, Any]:
        """Rate the network as it is now. Returns what to add to the log, if time was enough."""
        step = self._run.learner.steps
        if seconds < _SHORTEST_RATING:
            return {}
        deadline = time.monotonic() + min(seconds, LONGEST_RATING)
        self.save()
        rating = self._ladder.rate(step, deadline - time.monotonic())
        if rating is None:
            return {}
        if rating.elo is None:
            self._display.say(f"Step {step} solves {rating.score:.0%} of {rating.games} puzzles.")
            return {"solve_rate": rating.score}
        interval = f"{rating.low:.0f} to {rating.high:.0f}"
        self._display.say(f"Step {step}: {rating.elo:+.0f} Elo ({interval}) against {ANCHOR}.")
        return {"elo": {"value": rating.elo, "low": rating.low, "high": rating.high}}
