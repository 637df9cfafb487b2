"""The trained agents that come with the package: a checkpoint a game."""

import functools
import os
from pathlib import Path
from typing import Any

from pencilzero.envs.core.errors import UserError
from pencilzero.envs.core.game import Game

NAME = "zoo"
FOLDER = Path(__file__).parent
SUFFIX = ".safetensors"


def games() -> list[str]:
    return sorted(file.stem for file in FOLDER.glob(f"*{SUFFIX}"))


def file_of(name: str) -> Path:
    """The checkpoint for a game, whatever options it was trained with."""
    if name not in games():
        raise UserError(f"the zoo has no agent for {name}; `pencilzero train` makes one")
    return FOLDER / f"{name}{SUFFIX}"


def resolve(source: str | os.PathLike[str], name: str) -> Path:
    """The path that a user means: for `zoo`, the checkpoint of the game of this name."""
    return file_of(name) if is_named(source) else Path(source).expanduser()


def is_named(source: object) -> bool:
    return isinstance(source, str) and source.lower() == NAME


def has_practised(game: Game) -> bool:
    """Whether its agent fits, at any size, and knows such maps and starts."""
    from pencilzero.models import fitting

    return game.name in games() and fitting.has_practised(description(game.name), game)


@functools.cache
def description(name: str) -> dict[str, Any]:
    from pencilzero.models.stored import read_description

    return read_description(file_of(name))
