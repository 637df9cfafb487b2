"""Muon for the hidden matrices, and Adam for everything else.

Muon (Jordan et al. 2024) replaces each matrix's momentum by the nearest orthogonal matrix, so
that rare directions are learned as fast as common ones. torch's own takes no convolutions.
"""

import re
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from pencilzero.models.family import Arrays
from pencilzero.training.learning.learner import ADAM_BETAS, ADAM_SHARE, MOMENTUM, NEWTON_SCHULZ

_PRODUCT = re.compile("mm|convolution|linear|rnn", re.IGNORECASE)
"""Finds the products among the names of autograd's nodes, such as `AddmmBackward0`."""
_NARROWEST = 16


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
            gradient = torch.stack(gradients).flatten(2)
            momentum.lerp_(gradient, 1 - MOMENTUM)
            updates = _orthogonalise(gradient.lerp_(momentum, MOMENTUM))
            torch._foreach_mul_(group, 1 - rate * self._weight_decay)
            torch._foreach_sub_(group, updates.view(-1, *group[0].shape).unbind(), alpha=rate)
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


def hidden_matrices(network: nn.Module, observations: Tensor) -> list[bool]:
    """Tell for each parameter whether it multiplies features, and another layer follows it.

    It goes by what a weight does, and not by its name. That leaves biases, norms, embeddings and
    the last layers to Adam, as Muon's authors advise.
    """
    with torch.enable_grad():
        paths = [(output.grad_fn, True) for output in network(observations)]
    seen, hidden = set(), set[int]()
    while paths:
        node, is_last = path = paths.pop()
        if node is None or path in seen:
            continue
        seen.add(path)
        if _PRODUCT.search(node.name()):
            weights = {id(w) for w in map(_weight_behind, _inputs(node)) if w is not None}
            hidden |= set() if is_last else weights
            is_last &= not weights
        paths += [(earlier, is_last) for earlier in _inputs(node)]
    return [id(w) in hidden and _is_wide(w) for w in network.parameters()]


def _is_wide(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.shape[:2]) >= _NARROWEST


def _inputs(node: Any) -> list[Any]:
    return [earlier for earlier, _ in node.next_functions if earlier is not None]


def _weight_behind(node: Any) -> Tensor | None:
    """Find the weight that enters a product here, perhaps transposed or reshaped on its way."""
    while len(inputs := _inputs(node)) == 1 and not _PRODUCT.search(node.name()):
        node = inputs[0]
    return getattr(node, "variable", None)


def _hidden_in_version_1(network: nn.Module) -> list[bool]:
    """Tell which weights had Muon in format version 1, whose states do not say."""
    return [
        name.endswith("weight") and _is_wide(weight) and not name.startswith("heads.policy")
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
