"""The gradient of a PyTorch network's loss, on one thread of many that share its weights."""

import copy
from collections.abc import Sequence
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from pencilzero.envs.core.game import Game
from pencilzero.models.family import Family
from pencilzero.models.residual.module import PLACE_BIAS, ResidualNet, stretched
from pencilzero.training.learning.user_learning import Batch, OwnLoss


def losses(logits: Tensor, wins: Tensor, legal: Tensor, policies: Tensor, values: Tensor) -> Tensor:
    """Return the cross-entropies of the policy and of the value. Illegal moves take no part."""
    log_priors = logits.masked_fill(~legal, -1e9).log_softmax(dim=1)
    seats = values.shape[1]
    if seats == 1:
        value = functional.binary_cross_entropy_with_logits(wins, (values + 1) / 2)
    else:
        value = functional.cross_entropy(wins, (values * (seats - 1) + 1) / seats)
    return torch.stack([-(policies * log_priors).sum(dim=1).mean(), value])


class Replica:
    """A copy of a network that reads the very same weights, and keeps gradients of its own."""

    def __init__(self, network: nn.Module, family: Family, game: Game, is_alone: bool) -> None:
        """With `is_alone` there is no copy, as a user's module may keep more than its weights."""
        self._network = network if is_alone else copy.deepcopy(network)
        self._family, self._game = family, game
        self._twins: dict[Game, nn.Module] = {}
        states = (module.state_dict(keep_vars=True).values() for module in (self._network, network))
        for own, shared in zip(*states, strict=True):
            own.data = shared.data  # Through `data`, autograd does not mind another thread's step.
        self._weights = list(self._network.parameters())

    def losses(self, game: Game, batch: Batch, in_bfloat16: bool, extra: OwnLoss | None) -> Tensor:
        """Return the mean losses of the policy, of the value and, if there is one, the user's."""
        observations = batch.observations
        # Only our own module gets the quicker memory layout, as a user's may call `view`.
        is_ours, kind = isinstance(self._network, ResidualNet), observations.device.type
        if observations.ndim == 4 and kind != "mps" and is_ours:
            observations = observations.contiguous(memory_format=torch.channels_last)
        # Some versions of torch share the cache of cast weights between threads, with no lock.
        reduced = in_bfloat16 and torch.autocast(kind, torch.bfloat16, cache_enabled=False)
        with reduced or nullcontext():
            outputs = self._on(game, observations)
        outputs = [part.float() if part.is_floating_point() else part for part in outputs]
        parts = losses(outputs[0], outputs[1], batch.legal, batch.policies, batch.values)
        if extra is None:
            return parts
        return torch.cat([parts, extra(self._network, outputs, batch)[None]])

    def take_gradients(self) -> list[Tensor | None]:
        """Return the gradient of each weight that has one, and begin again with none."""
        gradients = [weight.grad for weight in self._weights]
        for weight in self._weights:
            weight.grad = None
        return gradients

    def _on(self, game: Game, observations: Tensor) -> Sequence[Tensor]:
        """Run the network. On another board a twin runs with our weights, for their gradient."""
        if game == self._game:
            return self._network(observations)
        if game not in self._twins:
            self._twins[game] = self._family.predictor(game).network.to(observations.device).train()
        twin, tensors = self._twins[game], self._network.state_dict(keep_vars=True)
        tensors[PLACE_BIAS] = stretched(tensors[PLACE_BIAS], twin.get_parameter(PLACE_BIAS).shape)
        return torch.func.functional_call(twin, tensors, observations)
