"""Say, at the end of a run, what its last doubling of time gained, and whether to go on."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from pencilzero.models.checkpoint import Checkpoint, Damaged, checkpoints_of, read_checkpoint
from pencilzero.training.bookkeeping.display import as_minutes
from pencilzero.training.bookkeeping.duels import Duel

_SLACK = 0.15
"""How far from half way, as a share of the run, a checkpoint may be to stand for it."""


class Doubling(NamedTuple):
    """The second half of a run, as a duel between its two ends."""

    began: float
    ended: float
    duel: Duel

    def in_words(self, is_puzzle: bool) -> str:
        gain, unit = self.duel.gain, "points of solve rate" if is_puzzle else "Elo"
        amount = f"{gain.value:+.0f} {unit} ({gain.low:+.0f} to {gain.high:+.0f})"
        if self.duel.is_shutout:
            bound = f"at least {gain.low:+.0f}" if gain.value > 0 else f"at most {gain.high:+.0f}"
            amount = f"{bound} {unit}"
        if gain.low > 0:
            advice = "so training on is likely to pay"
        elif gain.high - gain.low > (20 if is_puzzle else 160):
            advice = "which is too few games to say whether training on would pay"
        else:
            advice = "so training on may gain little"
        times = f"from {as_minutes(self.began)} to {as_minutes(self.ended)}"
        return f"The last doubling of time, {times}, gained {amount}, {advice}."


def half_way(folder: Path, seconds: float) -> Checkpoint | None:
    """Find the sound checkpoint from half way through a run that has taken so many seconds."""
    nearest, gap = None, _SLACK * seconds
    for file in checkpoints_of(folder):
        with contextlib.suppress(Damaged):
            checkpoint = read_checkpoint(file)
            if (distance := abs(checkpoint.progress.seconds - seconds / 2)) <= gap:
                nearest, gap = checkpoint, distance
    return nearest
