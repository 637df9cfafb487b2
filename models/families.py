"""The families of networks that `model=` offers, and the default for each game."""

from collections.abc import Mapping
from typing import Any

from pencilzero.envs.core.game import Game
from pencilzero.models.family import Family
from pencilzero.models.residual.family import Residual
from pencilzero.models.tables.family import Tables
from pencilzero.models.user_module import UserModule

FAMILIES: dict[str, type[Family]] = {family.name: family for family in (Tables, Residual)}


def default_family(game: Game) -> type[Family]:
    """Choose tables on a grid, where they nearly always learn more in a minute."""
    return Tables if game.encoding.topology == "grid" else Residual


def described(description: Mapping[str, Any]) -> Family:
    """Read what `Family.description` wrote. A residual network may be stored without its family."""
    shape = dict(description["shape"])
    if description["target"]:
        return UserModule(description["target"], shape)
    return FAMILIES[shape.pop("family", Residual.name)](**shape)
