"""The trained agents that come with the package: a checkpoint a game."""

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
    from pencilzero.models.fitting import fit_of

    if refusal := fit_of(description(game.name), game).refusal:
        raise UserError(
            f"the zoo's agent does not fit {game}: {refusal}; `pencilzero train` makes one"
        )
    return file_of(game.name)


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
