"""A run's self-play positions and targets, as a data set for other programs."""

import io
import json
from pathlib import Path

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.base.machine import require_memory
from pencilzero.envs.core.game import Game
from pencilzero.models.checkpoint import EXPORT_VERSION
from pencilzero.training.bookkeeping import run_folder
from pencilzero.training.targets import Positions, examples_of


def pack_dataset(game: Game, folder: Path) -> tuple[bytes, int]:
    """Return the `.npz` file of the positions in a run's buffer, and how many it holds."""
    if not folder.is_dir() or not (saved := run_folder.load_state(folder, print)):
        raise UserError(f"only a run's folder holds self-play positions, and {folder} is not one")
    if difference := game.difference(saved.description["game"]):
        raise UserError(f"the games of {folder} are not of {game}: {difference}")
    if saved.description.get("size"):
        raise UserError(f"{folder} has only games of a smaller board so far; let it train on")
    positions = Positions.stored(saved.arrays["buffer"])
    count = len(positions.states)
    row = 4 * int(np.prod(game.encoding.shape)) + 5 * len(game.actions)
    require_memory({"learning.buffer, and train again": count * row})
    examples = examples_of(game, positions, np.zeros(count, np.int64))
    file = io.BytesIO()
    np.savez_compressed(
        file,
        **{name: part for name, part in examples._asdict().items() if name != "final_states"},
        planes=np.array(game.encoding.planes),
        actions=np.array(game.actions),
        game=np.array(json.dumps(game.identity())),
        format_version=np.array(EXPORT_VERSION),
    )
    return file.getvalue(), count
