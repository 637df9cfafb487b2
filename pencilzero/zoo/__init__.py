"""The trained agents that come with the package: a checkpoint a game, at its default size."""

import functools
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


def fitting_file(game: Game) -> Path:
    if difference := game.difference(identity(game.name)):
        raise UserError(
            f"the zoo's agent does not fit {game}: {difference}; `pencilzero train` makes one"
        )
    return file_of(game.name)


def has_practised(game: Game) -> bool:
    """Whether its agent trained on just this game. One for another map may load, and play badly."""
    if game.name not in games():
        return False
    return game.difference(identity(game.name), instance=not game.has_generator) is None


@functools.cache
def identity(name: str) -> dict[str, Any]:
    """The game that the agent was trained on."""
    from pencilzero.models.stored import read_description

    return read_description(file_of(name))["game"]
