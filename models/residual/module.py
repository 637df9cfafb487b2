"""A residual network in PyTorch: a trunk and two heads, chosen by the game's encoding."""

import torch
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from pencilzero.envs.core.game import Game
from pencilzero.models.residual.heads import DenseHeads, PlaceHeads
from pencilzero.models.residual.trunks import BoardTrunk, DenseTrunk, GraphTrunk

PLACE_BIAS = "trunk.position"
"""The one weight whose shape depends on the size of the board."""
_REFLECT = {
    "transpose": lambda planes: planes.transpose(2, 3),
    "mirror": lambda planes: planes.flip(3),
    "flip": lambda planes: planes.flip(2),
}


class ResidualNet(nn.Module):
    """Maps observations to [batch, actions] policy logits and [batch, seats] logits of who wins.

    Seats are counted from the mover. A user's own module keeps the same contract.
    """

    reflected_actions: Tensor

    def __init__(self, game: Game, blocks: int, width: int) -> None:
        super().__init__()
        encoding, kind = game.encoding, game.encoding.topology
        trunk = {"grid": BoardTrunk, "graph": GraphTrunk, "flat": DenseTrunk}[kind]
        self.trunk = trunk(encoding, blocks, width)
        self.heads = (
            DenseHeads(width, len(game.actions), game.seats)
            if kind == "flat"
            else PlaceHeads(encoding, width, game.seats)
        )
        self.reflection = encoding.reflection
        if self.reflection is not None:
            self.reflecting_plane = list(encoding.planes).index(self.reflection.plane)
            images = self.reflection.actions
            table = [*images.tolist(), *range(len(images), len(game.actions))]
            self.register_buffer("reflected_actions", torch.tensor(table), persistent=False)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        if self.reflection is None:
            return self.heads(self.trunk(observations), observations)
        turned = observations[:, self.reflecting_plane, :1, 0]
        change = _REFLECT[self.reflection.how](observations) - observations
        upright = observations + turned[:, :, None, None] * change
        logits, wins = self.heads(self.trunk(upright), upright)
        return logits + turned * (logits[:, self.reflected_actions] - logits), wins

    def fold_norms(self) -> None:
        """Fold each batch norm into its convolution, for a copy that will learn no more."""
        for part in list(self.eval().modules()):
            match list(part) if isinstance(part, nn.Sequential) else None:
                case [nn.Conv2d() as convolution, nn.BatchNorm2d() as norm]:
                    part.add_module("0", fuse_conv_bn_eval(convolution, norm))
                    part.add_module("1", nn.Identity())


def stretched(bias: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Resize the bias of each place. A grid's corners stay corners, and a graph gets the mean."""
    if bias.ndim == 4:
        return nn.functional.interpolate(bias, shape[2:], mode="bilinear", align_corners=True)
    return bias.mean(dim=0).expand(shape[0], -1)
