"""The trained agents in the one folder that the server was given, and the zoo's."""

import functools
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game

DEEPEST = 3
log = logging.getLogger(__name__)


class Trained(NamedTuple):
    name: str
    """`zoo`, or its path from the folder, after `./` so that it is never a baseline's name."""
    file: Path
    modified: int
    description: dict[str, Any]

    @property
    def game(self) -> dict[str, Any]:
        return self.description["game"]


def trained_agents(folder: Path) -> list[Trained]:
    """The runs and ONNX files in a folder, newest first. Links that lead out of it are ignored."""
    root = folder.resolve()
    found = []
    for path, file in _networks(root):
        try:
            modified = file.stat().st_mtime_ns
        except OSError:  # a run in progress has just replaced this checkpoint
            continue
        if file.resolve().is_relative_to(root) and (description := _description_of(file, modified)):
            name = path.relative_to(root).as_posix() if path != root else root.name
            found.append(Trained(f"./{name}", file, modified, description))
    return sorted(found, key=lambda trained: -trained.modified)


def agents_for(game: Game, folder: Path) -> list[Trained]:
    """Those for one game, with any options: the user's own, and then the zoo's."""
    found = [trained for trained in trained_agents(folder) if trained.game["name"] == game.name]
    if game.name in zoo.games():
        file = zoo.file_for(game)
        found.append(Trained(zoo.NAME, file, file.stat().st_mtime_ns, zoo.description(file)))
    return found


def _networks(root: Path) -> Iterator[tuple[Path, Path]]:
    """Each run or ONNX file, and the file that holds its network."""
    for place, folders, files in os.walk(root):
        here = Path(place)
        yield from ((here / name, here / name) for name in files if name.endswith(".onnx"))
        is_run = "config.yaml" in files
        if is_run:
            from pencilzero.models.checkpoint import checkpoints_of

            yield from ((here, newest) for newest in checkpoints_of(here)[-1:])
        is_leaf = is_run or len(here.relative_to(root).parts) >= DEEPEST
        folders[:] = [] if is_leaf else [name for name in folders if not name.startswith(".")]


@functools.lru_cache(maxsize=1024)
def _description_of(file: Path, modified: int) -> dict[str, Any] | None:
    from pencilzero.models.checkpoint import read_description

    try:
        return read_description(file)
    except UserError as error:
        log.warning("left out: %s", error)
        return None
