"""Muon for the hidden matrices, and Adam for everything else.

Muon (Jordan et al. 2024) replaces each matrix's momentum by the nearest orthogonal matrix, so
that rare directions are learned as fast as common ones. torch's own takes no convolutions.
"""

from collections import defaultdict

import torch
from torch import Tensor, nn

from pencilzero.models.family import Arrays
from pencilzero.training.learning.hidden_matrices import is_wide
from pencilzero.training.learning.learner import ADAM_BETAS, ADAM_SHARE, MOMENTUM, NEWTON_SCHULZ


class Optimiser:
    def __init__(self, network: nn.Module, hidden: list[bool], weight_decay: float) -> None:
        self._network, self._weight_decay = network, weight_decay
        self._divide(hidden)

    def _divide(self, hidden: list[bool]) -> None:
        # Matrices of one shape are orthogonalised together: small ones cost little but the call.
        self._matrices: dict[torch.Size, list[Tensor]] = defaultdict(list)
        self._hidden, others = hidden, list[Tensor]()
        for weight, is_hidden in zip(self._network.parameters(), hidden, strict=True):
            (self._matrices[weight.shape] if is_hidden else others).append(weight)
        self._momenta = [
            group[0].new_zeros(len(group), shape[0], shape[1:].numel())
            for shape, group in self._matrices.items()
        ]
        self._adam = torch.optim.AdamW(
            [{"params": others}], betas=ADAM_BETAS, weight_decay=0, foreach=True
        )

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for group, momentum in zip(self._matrices.values(), self._momenta, strict=True):
            gradients = [torch.zeros_like(w) if w.grad is None else w.grad for w in group]
            gradient = torch.stack([grad.flatten(1) for grad in gradients])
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
        tensors["hidden"] = torch.tensor(self._hidden)
        return {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}

    def restore(self, arrays: Arrays) -> None:
        arrays = dict(arrays)
        hidden = arrays.pop("hidden", None)
        self._divide(_hidden_in_version_1(self._network) if hidden is None else hidden.tolist())
        adam: dict[int, dict[str, Tensor]] = defaultdict(dict)
        for name, array in arrays.items():
            kind, index, *key = name.split("/")
            if kind == "muon":
                self._momenta[int(index)].copy_(torch.tensor(array))
            else:
                adam[int(index)][key[0]] = torch.tensor(array)
        self._adam.load_state_dict({**self._adam.state_dict(), "state": adam})


def _hidden_in_version_1(network: nn.Module) -> list[bool]:
    """Tell which weights had Muon in format version 1, whose states do not say."""
    return [
        name.endswith("weight") and is_wide(weight) and not name.startswith("heads.policy")
        for name, weight in network.named_parameters()
    ]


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
