"""The family of residual networks: their sizes, and how they carry over between boards."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from pencilzero.envs.core.game import Game
from pencilzero.models.family import TYPICAL_COMPUTE, Arrays, Family

if TYPE_CHECKING:
    from torch import nn

_OFF_THE_BOARD = "heads.unplaced."
"""The weights for moves such as `swap`, which an option may add or take away."""


@dataclass(frozen=True)
class Residual(Family):
    name = "residual"

    blocks: int
    width: int

    @classmethod
    def sized_for(cls, game: Game, compute: float = TYPICAL_COMPUTE, **shape: Any) -> Self:
        """A larger network plays fewer games, so it pays only in a longer run."""
        growth = (compute > 240) + (compute > 1440)
        match game.encoding.topology:
            case "flat":
                blocks, width = 2 + growth, 128
            case "graph":
                blocks, width = 3 + 2 * growth, 32
            case "grid":
                # Each block sees two cells further, and the middle should see the edges.
                reach = max(3, (max(game.encoding.places) - 2) // 2)
                blocks, width = min(reach, 6) + 2 * growth, 32
        return cls(**{"blocks": blocks, "width": width * (1 + growth)} | shape)

    @property
    def cost(self) -> float:
        return (self.blocks + 2) / 6

    def module(self, game: Game) -> nn.Module:
        from pencilzero.models.residual.module import ResidualNet

        return ResidualNet(game, self.blocks, self.width)

    def carried_over(self, weights: Arrays, game: Game) -> Arrays:
        """All places share their weights, apart from one bias for each, which is stretched."""
        import torch

        from pencilzero.models.residual.module import PLACE_BIAS, stretched

        new = self.new_weights(game, seed=0)
        kept = {name: array for name, array in weights.items() if name in new}
        for name, array in new.items():
            if name in weights and weights[name].shape == array.shape:
                continue
            if name == PLACE_BIAS and name in weights:
                kept[name] = stretched(torch.tensor(weights[name]), array.shape).numpy()
            elif name.startswith(_OFF_THE_BOARD):
                kept[name] = array
        return super().carried_over(kept, game)

    def enlarged(self, weights: Arrays, game: Game, wanted: Self, seed: int) -> tuple[Self, Arrays]:
        """It gains blocks, but keeps its width, as its norms would mix new features with old."""
        from pencilzero.models.modules import seeded, weights_of

        module: Any = self.predictor(game, weights).network
        with seeded(seed):
            for _ in range(self.blocks, wanted.blocks):
                module.trunk.add_idle_block()
        return replace(self, blocks=max(self.blocks, wanted.blocks)), weights_of(module)
