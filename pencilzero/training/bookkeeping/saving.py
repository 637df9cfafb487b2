"""The stored form of a run's state, which it resumes from."""

import dataclasses
from pathlib import Path

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import resized
from pencilzero.models import families
from pencilzero.models.checkpoint import Checkpoint, Progress
from pencilzero.models.family import Family
from pencilzero.training.boards import MAIN_BUFFER
from pencilzero.training.bookkeeping.ladder import Ladder
from pencilzero.training.bookkeeping.run_folder import SavedState
from pencilzero.training.learning.replay import Contents
from pencilzero.training.plan import Plan
from pencilzero.training.run import Snapshot
from pencilzero.training.selfplay.pool import Totals
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import Positions, examples_of

_CHECKED_POSITIONS = 512


def state_of(plan: Plan, snapshot: Snapshot, checkpoint: Checkpoint, ladder: Ladder) -> SavedState:
    """Lay out a snapshot of a run, and its ratings, as arrays and JSON."""
    arrays, buffers = dict(snapshot.learner), snapshot.buffers
    arrays |= {name: contents.positions._asdict() for name, contents in buffers.items()}
    counts = {name: (contents.total, contents.drawn) for name, contents in buffers.items()}
    description = checkpoint.description() | {
        **dict(zip(("positions", "drawn"), counts.pop(MAIN_BUFFER))),
        **counts,
        "size": snapshot.size,
        "totals": dataclasses.asdict(snapshot.totals),
        "own_code": plan.learning.user_code(),
        "ladder": ladder.saved(),
    }
    return SavedState(arrays, description)


def snapshot_of(plan: Plan, saved: SavedState) -> Snapshot:
    """Read a saved state. Format version 1 has no `size`, `drawn` or total of positions."""
    past, progress = saved.description, Progress(**saved.description["progress"])
    drawn = past.get("drawn", progress.steps * plan.learning.batch_size)
    counts = past | {MAIN_BUFFER: (past["positions"], drawn)}
    buffers = {
        name: Contents(Positions.stored(arrays), *counts[name])
        for name, arrays in saved.arrays.items()
        if name.startswith(MAIN_BUFFER)
    }
    learner = {name: arrays for name, arrays in saved.arrays.items() if name not in buffers}
    totals = Totals(**{"positions": past["positions"]} | past["totals"])
    return Snapshot(learner, past.get("size", {}), progress, totals, buffers)


def head_start_of(saved: SavedState) -> Progress:
    return Progress(*saved.description.get("head_start", ()))


def network_of(folder: Path, saved: SavedState, game: Game, settings: TrainSettings) -> Family:
    """Return a saved run's network. Refuse other rules, another network, or other code."""
    past = saved.description
    # A puzzle's buffer holds generated instances, whichever instance its options name.
    difference = game.difference(past["game"], instance=not game.has_random_starts)
    if not difference and _breaks_rules(resized(game, past.get("size", {})), saved):
        difference = "its games were played under other rules"
    if difference:
        is_same_game = past["game"]["name"] == game.name
        remedy = f", with init={folder} to keep the weights" if is_same_game else ""
        raise UserError(f"cannot resume {folder}: {difference}; name a new run_dir{remedy}")
    for key in "optimiser", "loss":
        own = past.get("own_code", {}).get(key) or None
        if getattr(settings.learning, key)._target_ != own:
            raise UserError(
                f"cannot resume {folder}: it learns with learning.{key}._target_={own or 'null'}; "
                f"give that again, or name a new run_dir with init={folder}"
            )
    try:
        return settings.model.agreed(families.described(past["network"]))
    except UserError as error:
        raise UserError(f"cannot resume {folder}: {error}") from None


def _breaks_rules(game: Game, saved: SavedState) -> bool:
    """Look for illegal moves in the buffer: older runs stored no digest of their game's rules."""
    columns = Positions.stored(saved.arrays[MAIN_BUFFER])
    positions = Positions._make(column[-_CHECKED_POSITIONS:] for column in columns)
    if positions.states.shape[1] != game.state_size:
        return True
    examples = examples_of(game, positions, np.zeros(len(positions.states), np.int64))
    return bool(examples.policies[~examples.legal].any())
