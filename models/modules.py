"""Torch modules in the user's hands: loading a stored network as one, and searching with one."""

import functools

import torch
from torch import nn

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.models.building import build_network, load_weights, weights_of
from pencilzero.models.checkpoint import StoredNetwork, require_target
from pencilzero.models.inference.runtime import Floats, Network, Outputs
from pencilzero.models.residual.module import Predictor, to_returns
from pencilzero.models.tables.evaluator import checked_network
from pencilzero.models.tables.module import TableNet


def rebuilt(stored: StoredNetwork, game: Game, target: str | None) -> Predictor:
    """A stored network with its weights. `target` must come from the user."""
    network = stored.description["network"]
    require_target(network, target)
    predictor = build_network(game, network["shape"], target, seed=0)
    load_weights(predictor.network, stored.weights)
    return predictor


def evaluator_of_module(module: nn.Module, game: Game) -> Network:
    """Our own tables run as their compiled twin, and any other module where it is."""
    if type(module) is TableNet:
        return checked_network(game, weights_of(module))
    return functools.partial(_evaluate, module, game.seats)


def _evaluate(module: nn.Module, seats: int, observations: Floats) -> Outputs:
    """In evaluation mode, so that a search neither drops units nor moves BatchNorm's statistics."""
    like = next((x for x in module.parameters() if x.is_floating_point()), torch.zeros(0))
    learning = [part for part in module.modules() if part.training]
    try:
        for part in learning:
            part.training = False
        with torch.no_grad():
            outputs = module(torch.from_numpy(observations).to(like))
    finally:
        for part in learning:
            part.training = True
    match outputs:
        case (torch.Tensor() as logits, torch.Tensor() as wins, *_) if wins.shape[1:] == (seats,):
            return logits.float().cpu().numpy(), to_returns(wins.float(), seats).cpu().numpy()
    raise UserError(
        "the module must return two tensors: [batch, actions] logits of the policy, and "
        f"[batch, {seats}] logits of who wins"
    )
