"""Which of a module's weights suit Muon, found by what they do and not by their names."""

import re
from typing import Any

import torch
from torch import Tensor, nn

_PRODUCT = re.compile("mm|convolution|linear|rnn", re.IGNORECASE)
"""Finds the products among the names of autograd's nodes, such as `AddmmBackward0`."""
_NARROWEST = 16


def hidden_matrices(network: nn.Module, observations: Tensor) -> list[bool]:
    """Tell for each parameter whether it multiplies features, and another layer follows it.

    That leaves biases, norms, embeddings and the last layers to Adam, as Muon's authors advise.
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
    return [id(w) in hidden and is_wide(w) for w in network.parameters()]


def is_wide(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.shape[:2]) >= _NARROWEST


def _inputs(node: Any) -> list[Any]:
    return [earlier for earlier, _ in node.next_functions if earlier is not None]


def _weight_behind(node: Any) -> Tensor | None:
    """Find the weight that enters a product here, perhaps transposed or reshaped on its way."""
    while len(inputs := _inputs(node)) == 1 and not _PRODUCT.search(node.name()):
        node = inputs[0]
    return getattr(node, "variable", None)
