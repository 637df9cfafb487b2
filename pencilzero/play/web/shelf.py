"""The trained agents in the one folder that the server was given, and the zoo's."""

import contextlib
import dataclasses
import functools
import logging
import os
from collections.abc import Iterator
from pathlib import Path

from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.models.checkpoint import Checkpoint, checkpoint_file, read_checkpoint

DEEPEST = 3
log = logging.getLogger(__name__)


def agents_for(game: Game, folder: Path) -> list[Checkpoint]:
    """List the networks for one game, with any options: the user's own, and then the zoo's."""
    own = [trained for trained in trained_agents(folder) if trained.game["name"] == game.name]
    return own + (zoo.agents_for(game)[:1] if zoo.agents_of(game.name) else [])


def trained_agents(folder: Path) -> list[Checkpoint]:
    """Read the runs and ONNX files in a folder, newest first, but no link that leads out of it.

    Each is named by its path from the folder, after `./` so that it is never a baseline's name.
    """
    root, found = folder.resolve(), []
    for path, file in _networks(root):
        try:
            modified = file.stat().st_mtime_ns
        except OSError:  # A run in progress has just replaced this checkpoint.
            continue
        name = path.relative_to(root).as_posix() if path != root else root.name
        if file.resolve().is_relative_to(root) and (trained := _read(file, f"./{name}", modified)):
            found.append((modified, trained))
    return [trained for _, trained in sorted(found, key=lambda pair: -pair[0])]


def _networks(root: Path) -> Iterator[tuple[Path, Path]]:
    """Each run or ONNX file, and the file that holds its network."""
    for place, folders, files in os.walk(root):
        here = Path(place)
        yield from ((here / name, here / name) for name in files if name.endswith(".onnx"))
        is_run = "config.yaml" in files
        if is_run:
            with contextlib.suppress(UserError):  # It has no checkpoint yet.
                yield here, checkpoint_file(here)
        is_leaf = is_run or len(here.relative_to(root).parts) >= DEEPEST
        folders[:] = [] if is_leaf else [name for name in folders if not name.startswith(".")]


@functools.lru_cache(maxsize=256)
def _read(file: Path, name: str, modified: int) -> Checkpoint | None:
    """Give the same object for as long as the file is unchanged."""
    try:
        return dataclasses.replace(read_checkpoint(file), name=name)
    except UserError as error:
        log.warning("left out: %s", error)
        return None
