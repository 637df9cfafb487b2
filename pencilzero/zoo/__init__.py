"""The trained agents that come with the package.

A game's agents are the files `NAME.safetensors` and `NAME-anything.safetensors`.
"""

import dataclasses
import functools
import os
from pathlib import Path

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game, require_game
from pencilzero.models.adapt import fits_of
from pencilzero.models.checkpoint import Checkpoint, read_checkpoint

NAME = "zoo"
TITLE = "the zoo's network"
FOLDER = Path(__file__).parent
SUFFIX = ".safetensors"


def games() -> list[str]:
    """List the games that the zoo has an agent for."""
    return sorted({file.stem.partition("-")[0] for file in FOLDER.glob(f"*{SUFFIX}")})


@functools.cache
def agents_of(name: str) -> tuple[Checkpoint, ...]:
    """Return a game's agents, whatever options they trained with. Its main one comes first."""
    if name not in games():
        return ()
    files = FOLDER / f"{name}{SUFFIX}", *sorted(FOLDER.glob(f"{name}-*{SUFFIX}"))
    return tuple(dataclasses.replace(read_checkpoint(file), name=TITLE) for file in files)


def agents_for(game: Game) -> list[Checkpoint]:
    """Return a game's agents in the order of how well they fit it. Raises if there is none."""
    if not (agents := agents_of(game.name)):
        raise UserError(f"the zoo has no agent for {game.name}; `pencilzero train` makes one")
    return list(dict.fromkeys([*(fit.checkpoint for fit in fits_of(agents, game)), *agents]))


def resolve(source: str | os.PathLike[str], game: Game | None) -> Checkpoint:
    """Read the checkpoint that a user means by a path or by `zoo`. Only `zoo` needs the game."""
    return agents_for(require_game(game))[0] if is_named(source) else read_checkpoint(Path(source))


def is_named(source: object) -> bool:
    return isinstance(source, str) and source.lower() == NAME
