"""The trained agents that come with the package."""

import functools
import os
from pathlib import Path
from typing import Any

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, require_game

NAME = "zoo"
FOLDER = Path(__file__).parent
SUFFIX = ".safetensors"
_FIXED = "-fixed"


def games() -> list[str]:
    return sorted({file.stem.removesuffix(_FIXED) for file in FOLDER.glob(f"*{SUFFIX}")})


def file_of(name: str) -> Path:
    """The checkpoint for a game, whatever options it was trained with."""
    if name not in games():
        raise UserError(f"the zoo has no agent for {name}; `pencilzero train` makes one")
    return FOLDER / f"{name}{SUFFIX}"


def file_for(game: Game, *, same_planes: bool = False) -> Path:
    """The checkpoint that plays this game best, or one that takes its own planes and actions.

    An agent for any instance may need other planes, which would break programs that use its
    export. Such a game has a second agent, for its default instance.
    """
    from pencilzero.models import adapt as fitting

    if (fixed := FOLDER / f"{game.name}{_FIXED}{SUFFIX}").exists():
        has_its_planes = game.difference(description(fixed)["game"]) is None
        if (same_planes and has_its_planes) or fitting.has_practised(description(fixed), game):
            return fixed
    return file_of(game.name)


def resolve(source: str | os.PathLike[str], game: Game | None, same_planes: bool = False) -> Path:
    """The path that a user means. Only `zoo` needs the game."""
    if is_named(source):
        return file_for(require_game(game), same_planes=same_planes)
    return Path(source).expanduser()


def is_named(source: object) -> bool:
    return isinstance(source, str) and source.lower() == NAME


def has_practised(game: Game) -> bool:
    """Whether its agent fits, at any size, and knows such maps and starts."""
    from pencilzero.models import adapt as fitting

    return game.name in games() and fitting.has_practised(description(file_for(game)), game)


@functools.cache
def description(file: Path) -> dict[str, Any]:
    from pencilzero.models.checkpoint import read_description

    return read_description(file)
