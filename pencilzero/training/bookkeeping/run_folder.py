"""A run's folder: its settings, its checkpoints, and the state that it resumes from."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from pencilzero.base.errors import UserError
from pencilzero.base.storage import check_format, replace, write_atomically
from pencilzero.base.text import read_text
from pencilzero.base.yaml_text import parse_yaml
from pencilzero.models.checkpoint import (
    Checkpoint,
    Damaged,
    checkpoint_path,
    checkpoints_of,
    pack,
    unpack,
)
from pencilzero.models.family import Arrays
from pencilzero.settings.files import GIVEN

CONFIG = "config.yaml"
CONFIG_VERSION = 3
"""Version 3 lists the settings that the user gave."""
STATES = "state.safetensors", "state-previous.safetensors"
MOST_CHECKPOINTS = 24


class SavedState(NamedTuple):
    arrays: dict[str, Arrays]
    """The arrays by group: the network, its average, the optimiser and the buffer."""
    description: dict[str, Any]


def read_config(folder: Path) -> dict[str, Any] | None:
    """Read the config of the run in a folder, or return None if it has not been started."""
    path = folder / CONFIG
    if not path.is_file():
        return None
    config = parse_yaml(read_text(path), str(path))
    if not isinstance(config, dict) or not {"format_version", "env", "model"} <= config.keys():
        raise UserError(f"{path} does not belong to a pencilzero run; name a new run_dir")
    check_format(config["format_version"], CONFIG_VERSION, path)
    return config


def write_config(folder: Path, config: Mapping[str, Any], given: list[str]) -> None:
    """Write a run's settings, and the keys of those that its user set."""
    values = {"format_version": CONFIG_VERSION, **config, GIVEN: given}
    write_atomically(folder / CONFIG, yaml.safe_dump(values, sort_keys=False, allow_unicode=True))


def save_state(folder: Path, state: SavedState, is_first: bool = False) -> None:
    """Save a state, and keep the one before in case the disk damages this one.

    A start's first save finds either what it has just loaded, or a damaged file. It keeps neither.
    """
    flat = {f"{group}/{k}": a for group, arrays in state.arrays.items() for k, a in arrays.items()}
    newest, previous = (folder / name for name in STATES)
    incoming = folder / ".state.partial"
    write_atomically(incoming, pack(flat, state.description))
    if newest.exists() and not is_first:
        replace(newest, previous)
    replace(incoming, newest)


def load_state(folder: Path, say: Callable[[str], None]) -> SavedState | None:
    """Read the newest sound state, or return None if the run has saved nothing yet."""
    damage = []
    for path in filter(Path.exists, (folder / name for name in STATES)):
        try:
            flat, description = unpack(path)
        except Damaged as error:
            damage.append(error)
            continue
        if damage:
            say(f"{damage[0]}; using {path.name}.")
        arrays: dict[str, Arrays] = defaultdict(dict)
        for name, array in flat.items():
            group, _, key = name.partition("/")
            arrays[group][key] = array
        return SavedState(arrays, description)
    if damage or checkpoints_of(folder):
        cause = damage[0] if damage else f"{folder / STATES[0]} is missing"
        raise UserError(f"{cause}, so the run cannot resume; its checkpoints can still play")
    return None


def save_checkpoint(
    folder: Path, checkpoint: Checkpoint, kept: Collection[int | None] = ()
) -> Path:
    """Save a checkpoint, and thin out the others but for the steps in `kept`."""
    path = checkpoint_path(folder, checkpoint.progress.steps)
    write_atomically(path, checkpoint.packed())
    _thin(checkpoints_of(folder), kept)
    return path


def forget_checkpoints_after(folder: Path, step: int, kept: Collection[int | None]) -> None:
    """Delete later checkpoints, which a run leaves when it goes back to its previous state."""
    for path in checkpoints_of(folder):
        if _step_of(path) > step and _step_of(path) not in kept:
            path.unlink()


def _thin(checkpoints: list[Path], kept: Collection[int | None]) -> None:
    """Delete the checkpoints that leave the smallest gaps, so that the rest span the run evenly."""
    steps = list(map(_step_of, checkpoints))
    while len(steps) > MOST_CHECKPOINTS:
        # The last two stay: one is the newest, and one stands in if that is damaged.
        if not (spare := [i for i in range(1, len(steps) - 2) if steps[i] not in kept]):
            return
        crowded = min(spare, key=lambda i: steps[i + 1] - steps[i - 1])
        del steps[crowded]
        with contextlib.suppress(PermissionError):  # Windows, while another process reads it
            checkpoints.pop(crowded).unlink()


def _step_of(checkpoint: Path) -> int:
    return int(checkpoint.stem.removeprefix("step-"))
