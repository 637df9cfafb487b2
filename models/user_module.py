"""A network that the user wrote as a PyTorch module, and names with `model._target_`."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from pencilzero.base.errors import UserError
from pencilzero.base.user_code import import_named
from pencilzero.envs.core.game import Game
from pencilzero.models.family import TYPICAL_COMPUTE, Family

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class UserModule(Family):
    name = "residual"
    takes_any_size = False

    target: str
    arguments: dict[str, Any]
    is_named: bool = False
    """Whether the user named `target`. A name that only a file gave is never imported."""

    @classmethod
    def sized_for(cls, game: Game, compute: float = TYPICAL_COMPUTE, **shape: Any) -> Self:
        raise UserError("a module of your own is named by model._target_")

    @property
    def shape(self) -> dict[str, Any]:
        return dict(self.arguments)

    @property
    def title(self) -> str:
        return self.target

    def description(self) -> dict[str, Any]:
        return {"target": self.target, "shape": self.arguments}

    def named(self, target: str | None) -> Self:
        return dataclasses.replace(super().named(target), is_named=True)

    def module(self, game: Game) -> nn.Module:
        import torch

        if not self.is_named:
            self.named(None)
        shape, actions = game.encoding.shape, len(game.actions)
        try:
            module = import_named(self.target)(
                observation_shape=shape, actions=actions, seats=game.seats, **self.arguments
            )
            shapes = [tuple(output.shape) for output in module.eval()(torch.zeros(2, *shape))[:2]]
        except Exception as error:  # The user's code may raise anything.
            cause = " ".join(str(error).split())
            raise UserError(f"model._target_={self.target}: {cause}") from error
        if shapes != (wanted := [(2, actions), (2, game.seats)]):
            raise UserError(
                f"model._target_={self.target} returns shapes {shapes} for a batch of 2, "
                f"not {wanted}"
            )
        return module
