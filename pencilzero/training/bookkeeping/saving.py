"""From a run to what its folder keeps, and back."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from pencilzero import __version__
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import Size, in_words, resized
from pencilzero.models.checkpoint import StoredNetwork
from pencilzero.training.bookkeeping.ladder import Ladder
from pencilzero.training.bookkeeping.run_folder import SavedState
from pencilzero.training.run import Origin, Run
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import Positions, examples_of

_CHECKED_POSITIONS = 512


def state_of(run: Run, ladder: Ladder) -> SavedState:
    """Raises if the weights are not finite, before they can replace good ones."""
    arrays = run.learner.arrays()
    if not all(np.isfinite(a).all() for g in ("network", "average") for a in arrays[g].values()):
        raise FloatingPointError("the network's weights are not finite")
    description = _description(run) | {
        "size": run.stage.size,
        "positions": run.buffer.total,
        "drawn": run.buffer.drawn,
        "totals": dataclasses.asdict(run.pool.totals),
        "own_code": run.settings.learning.targets(),
        "ladder": ladder.saved(),
    }
    arrays["buffer"] = run.buffer.window()._asdict()
    for size, buffer in run.boards.all[1:]:
        arrays[_group_of(size)] = buffer.window()._asdict()
        description[_group_of(size)] = buffer.total, buffer.drawn
    return SavedState(arrays, description)


def checkpoint_of(run: Run, ladder: Ladder) -> StoredNetwork:
    """It is for the board that was asked for, whichever the run is on."""
    description = _description(run) | {"least_elo": ladder.least_elo}
    return StoredNetwork(description, *run.learner.checkpoint(run.game))


def resume(
    game: Game, settings: TrainSettings, saved: SavedState, say: Callable[[str], None]
) -> Run:
    """A state of format version 1 has no `size`, `drawn` or total of positions."""
    past, progress = saved.description, saved.description["progress"]
    totals = {"positions": past["positions"]} | past["totals"]
    size, steps = past.get("size", {}), progress["steps"]
    origin = Origin(saved.arrays["network"], size, progress["seconds"], steps, totals)
    run = Run(game, settings, origin, say)
    run.learner.restore(saved.arrays)
    drawn = past.get("drawn", steps * (settings.learning.batch_size or 0))
    run.buffer.restore(Positions.stored(saved.arrays["buffer"]), past["positions"], drawn)
    for size, buffer in run.boards.all[1:]:
        if (group := _group_of(size)) in past:
            buffer.restore(Positions.stored(saved.arrays[group]), *past[group])
    return run


def require_same_run(folder: Path, saved: SavedState, game: Game, given: TrainSettings) -> None:
    """Refuse other rules, another network, or other code. What is left open takes the run's own."""
    stored = saved.description["game"]
    # A puzzle's buffer holds generated instances, whichever instance its options name.
    difference = game.difference(stored, instance=not game.has_generator)
    if difference := difference or _misfit(resized(game, saved.description.get("size", {})), saved):
        remedy = f", with init={folder} to keep the weights" if stored["name"] == game.name else ""
        raise UserError(f"cannot resume {folder}: {difference}; name a new run_dir{remedy}")
    for key, target in given.learning.targets().items():
        if target != (own := saved.description.get("own_code", {}).get(key)):
            raise UserError(
                f"cannot resume {folder}: it learns with learning.{key}._target_={own or 'null'}; "
                f"give that again, or name a new run_dir with init={folder}"
            )
    try:
        given.model.take_shape_of(saved.description["network"])
    except UserError as error:
        raise UserError(f"cannot resume {folder}: {error}") from None


def _misfit(game: Game, saved: SavedState) -> str | None:
    """A game file may have been edited, and no option shows that."""
    positions = Positions.stored(saved.arrays["buffer"]).take(np.s_[-_CHECKED_POSITIONS:])
    if positions.states.shape[1] == game.state_size:
        examples = examples_of(game, positions, np.zeros(len(positions.states), np.int64))
        if not examples.policies[~examples.legal].any():
            return None
    return "its games were played under other rules"


def _group_of(size: Size) -> str:
    return f"buffer at {in_words(dict(sorted(size.items())))}"


def _description(run: Run) -> dict[str, Any]:
    model = run.settings.model
    return {
        "game": run.game.identity(),
        "network": {"target": model._target_, "shape": model.shape()},
        "progress": run.progress(),
        "sizes": [{}] if run.stage.size else [board.size for board in run.boards.all],
        "seed": run.settings.seed,
        "made_by": f"pencilzero {__version__}",
    }
