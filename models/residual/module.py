"""The policy-value network."""

import torch
from torch import Tensor, nn

from pencilzero.envs.core.game import Game
from pencilzero.models.residual.heads import DenseHeads, PlaceHeads
from pencilzero.models.residual.trunks import BoardTrunk, DenseTrunk, GraphTrunk
from pencilzero.models.shape import trunk_kind

_REFLECT = {
    "transpose": lambda planes: planes.transpose(2, 3),
    "mirror": lambda planes: planes.flip(3),
    "flip": lambda planes: planes.flip(2),
}


class PolicyValueNet(nn.Module):
    """Observations to ([batch, actions] policy logits, [batch, seats] logits of who wins).

    Seats are counted from the mover. A user's own module keeps the same contract.
    """

    reflected_actions: Tensor

    def __init__(self, game: Game, blocks: int, width: int) -> None:
        super().__init__()
        encoding, kind = game.encoding, trunk_kind(game.encoding)
        trunk = {"board": BoardTrunk, "graph": GraphTrunk, "dense": DenseTrunk}[kind]
        self.trunk = trunk(encoding, blocks, width)
        self.heads = (
            DenseHeads(width, len(game.actions), game.seats)
            if kind == "dense"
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


class Predictor(nn.Module):
    """A network as search and exports see it: logits, and returns by seat from the mover."""

    def __init__(self, network: nn.Module, seats: int) -> None:
        super().__init__()
        self.network = network
        self.seats = seats

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        logits, wins, *_ = self.network(observations)  # Further outputs are for a user's loss.
        return logits, to_returns(wins, self.seats)


def to_returns(wins: Tensor, seats: int) -> Tensor:
    """From logits of who wins to each seat's expected return."""
    if seats == 1:
        return 2 * wins.sigmoid() - 1
    return (seats * wins.softmax(dim=1) - 1) / (seats - 1)
