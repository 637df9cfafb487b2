"""Muon for the trunk's matrices, and Adam for everything else.

Muon (Jordan et al. 2024) replaces each matrix's momentum by the nearest orthogonal matrix, so
that rare directions are learned as fast as common ones. torch's own takes no convolutions.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn

from pencilzero.models.stored import Arrays
from pencilzero.training.learner import ADAM_BETAS, ADAM_SHARE, MOMENTUM, NEWTON_SCHULZ


class Optimiser:
    def __init__(self, network: nn.Module, weight_decay: float) -> None:
        # Matrices of one shape are orthogonalised together: small ones cost little but the call.
        self._matrices: dict[torch.Size, list[Tensor]] = defaultdict(list)
        self._others = []
        for name, weight in network.named_parameters():
            is_hidden = name.endswith("weight") and weight.ndim > 1 and min(weight.shape[:2]) >= 16
            if is_hidden and not name.startswith("heads.policy"):
                self._matrices[weight.shape].append(weight)
            else:
                self._others.append(weight)
        self._momenta = [
            group[0].new_zeros(len(group), shape[0], shape[1:].numel())
            for shape, group in self._matrices.items()
        ]
        self._adam = torch.optim.AdamW(
            [{"params": self._others}], betas=ADAM_BETAS, weight_decay=0, foreach=True
        )
        self._weight_decay = weight_decay

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for group, momentum in zip(self._matrices.values(), self._momenta, strict=True):
            slopes = [torch.zeros_like(w) if w.grad is None else w.grad for w in group]
            gradient = torch.stack([slope.flatten(1) for slope in slopes])
            momentum.lerp_(gradient, 1 - MOMENTUM)
            updates = _orthogonalise(gradient.lerp_(momentum, MOMENTUM))
            for weight, update in zip(group, updates, strict=True):
                weight.mul_(1 - rate * self._weight_decay).sub_(
                    update.view(weight.shape), alpha=rate
                )
        self._adam.param_groups[0]["lr"] = rate * ADAM_SHARE
        self._adam.step()

    def arrays(self) -> Arrays:
        tensors = {f"muon/{index}": momentum for index, momentum in enumerate(self._momenta)}
        for index, state in self._adam.state_dict()["state"].items():
            tensors |= {f"adam/{index}/{key}": tensor for key, tensor in state.items()}
        return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}

    def restore(self, arrays: Arrays) -> None:
        adam: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for name, array in arrays.items():
            kind, index, *key = name.split("/")
            if kind == "muon":
                self._momenta[int(index)].copy_(torch.tensor(array))
            else:
                adam[int(index)][key[0]] = torch.tensor(array)
        self._adam.load_state_dict({**self._adam.state_dict(), "state": adam})


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of each of [count, rows, columns] towards one."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if is_tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic), x, beta=linear
        )
    return x.mT.contiguous() if is_tall else x
