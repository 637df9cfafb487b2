"""Trunks: from observations to features. Each game's encoding decides which one it gets."""

import torch
from torch import Tensor, nn

from pencilzero.envs.core.encoding import Encoding


def convolution(inputs: int, outputs: int) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


def _silence(layer: nn.Module | None) -> None:
    for parameter in layer.parameters() if layer else ():
        nn.init.zeros_(parameter)


class BoardBlock(nn.Module):
    """A residual block. With `pooled`, it also tells every cell about the whole board."""

    def __init__(self, width: int, pooled: bool) -> None:
        super().__init__()
        self.first = convolution(width, width)
        self.second = convolution(width, width)
        self.broadcast = nn.Conv2d(width, width, 1) if pooled else None

    def forward(self, x: Tensor) -> Tensor:
        y = self.first(x).relu_()
        if self.broadcast is not None:
            x = x + self.broadcast(self._average(y))
        return self.second(y).add_(x).relu_()

    def _average(self, x: Tensor) -> Tensor:
        if self.training:  # the same, but its gradient is quicker; only pooling can be int8
            return x.sum(dim=(2, 3), keepdim=True) / (x.shape[2] * x.shape[3])
        return nn.functional.adaptive_avg_pool2d(x, 1)


class BoardTrunk(nn.Module):
    """Maps [batch, planes, rows, cols] to [batch, places, width], by residual convolutions."""

    def __init__(self, encoding: Encoding, blocks: int, width: int) -> None:
        super().__init__()
        # The quick int8 kernels take channels in fours.
        self.blank_planes = -len(encoding.planes) % 4
        self.stem = convolution(len(encoding.planes) + self.blank_planes, width)
        self.shape = -1, encoding.place_count, width
        # Convolutions cannot tell one cell from another, and many games care.
        self.position = nn.Parameter(torch.zeros(1, width, *encoding.places))
        self.blocks = nn.Sequential(*map(self._new_block, range(blocks)))

    def add_idle_block(self) -> None:
        """Add a last block, which changes nothing until it has learned."""
        self.blocks.append(block := self._new_block(len(self.blocks)))
        _silence(block.second[1])
        _silence(block.broadcast)

    def _new_block(self, index: int) -> BoardBlock:
        return BoardBlock(self.shape[-1], pooled=index % 3 == 1)

    def forward(self, observations: Tensor) -> Tensor:
        x = self.stem(nn.functional.pad(observations, (0, 0, 0, 0, 0, self.blank_planes)))
        x = self.blocks(x.add_(self.position.to(x.dtype)).relu_())
        return x.permute(0, 2, 3, 1).reshape(self.shape)


class GraphBlock(nn.Module):
    """One round of message passing, along each kind of link and from the mean of all places."""

    def __init__(self, width: int, kinds: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.message = nn.Linear(width, width)
        self.update = nn.Linear((1 + kinds) * width, width)
        self.broadcast = nn.Linear(width, width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, links: list[Tensor]) -> Tensor:
        own = self.norm(x)
        message = self.message(own).relu()
        gathered = torch.cat([own, *(kind @ message for kind in links)], dim=2)
        mixed = self.update(gathered) + self.broadcast(
            message.sum(dim=1, keepdim=True) / x.shape[1]
        )
        return x + self.output(mixed.relu())


class GraphTrunk(nn.Module):
    """Maps [batch, planes, *places] to [batch, places, width], by messages along the links."""

    fixed_links: Tensor

    def __init__(self, encoding: Encoding, blocks: int, width: int) -> None:
        super().__init__()
        self.places = places = encoding.place_count
        self.link_kinds = encoding.link_kinds
        self.features = len(encoding.planes) - encoding.link_kinds * places
        fixed = torch.zeros(0, places, places) if encoding.links is None else encoding.links
        links = torch.tensor(fixed.tolist(), dtype=torch.float32).reshape(-1, places, places)
        # Messages are summed, so that places can count; the scale keeps the sums near one.
        links /= links.sum(dim=2, keepdim=True).amax(dim=1, keepdim=True).clamp(min=1).sqrt()
        self.register_buffer("fixed_links", links, persistent=False)
        self.stem = nn.Linear(self.features, width)
        self.position = nn.Parameter(torch.zeros(places, width))
        self.kinds = len(links) + encoding.link_kinds
        self.blocks = nn.ModuleList(GraphBlock(width, self.kinds) for _ in range(blocks))
        self.norm = nn.LayerNorm(width)

    def add_idle_block(self) -> None:
        self.blocks.append(block := GraphBlock(self.stem.out_features, self.kinds))
        _silence(block.output)

    def forward(self, observations: Tensor) -> Tensor:
        planes = observations.flatten(2)
        links = [self.fixed_links[kind] for kind in range(len(self.fixed_links))]
        for kind in range(self.link_kinds):
            first = self.features + kind * self.places
            links.append(planes[:, first : first + self.places] * 0.5)
        x = self.stem(planes[:, : self.features].transpose(1, 2))
        x = x + self.position.to(x.dtype)
        for block in self.blocks:
            x = block(x, links)
        return self.norm(x).relu()


class DenseBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layers(x)


class DenseTrunk(nn.Sequential):
    """Maps [batch, planes, *places] to [batch, width], for games with no geometry to exploit."""

    def __init__(self, encoding: Encoding, blocks: int, width: int) -> None:
        super().__init__(
            nn.Flatten(),
            nn.Linear(len(encoding.planes) * encoding.place_count, width),
            *(DenseBlock(width) for _ in range(blocks)),
            nn.LayerNorm(width),
            nn.ReLU(),
        )
        self.width = width

    def add_idle_block(self) -> None:
        self.insert(len(self) - 2, block := DenseBlock(self.width))
        _silence(block.layers[-1])
