"""Make a network from its description: ours, or a module that the user names."""

from collections.abc import Mapping
from typing import Any

import hydra.errors
import hydra.utils
import torch
from torch import nn

from pencilzero.base.errors import UserError
from pencilzero.base.user_code import look_in_current_folder
from pencilzero.envs.core.game import Game
from pencilzero.models.checkpoint import Arrays
from pencilzero.models.residual.module import PolicyValueNet, Predictor
from pencilzero.models.shape import BY_PLACE, is_tables
from pencilzero.models.tables.module import TableNet

_OFF_THE_BOARD = "heads.unplaced."
"""The logits of moves such as `swap`, which an option may add or take away."""


def build_network(game: Game, shape: Mapping[str, Any], target: str | None, seed: int) -> Predictor:
    """A new network, on the CPU.

    `shape` holds the module's keyword arguments, and may come from a file. `target` is imported
    and called, so it must come from the user.
    """
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        if is_tables({"target": target, "shape": shape}):
            return Predictor(TableNet(game, shape["blocks"], seed), game.seats).eval()
        if target is None:
            return Predictor(PolicyValueNet(game, **shape), game.seats).eval()
        return Predictor(_users_module(game, shape, target), game.seats).eval()


def weights_of(module: nn.Module) -> Arrays:
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def load_weights(module: nn.Module, weights: Arrays) -> None:
    wanted = {name: tuple(tensor.shape) for name, tensor in module.state_dict().items()}
    found = {name: array.shape for name, array in weights.items()}
    for name in sorted(wanted.keys() | found.keys()):
        if wanted.get(name) != found.get(name):
            raise UserError(
                f"the stored weights are for another network: {name} has the shape "
                f"{found.get(name)} there and {wanted.get(name)} here"
            )
    module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def fitted(weights: Arrays, network: nn.Module) -> Arrays:
    """Our trunks share their weights between places, apart from one bias for each place."""
    new = weights_of(network)
    if isinstance(network, TableNet):  # The policy's last rows are for moves such as `swap`.
        shared = min(len(new["policy"]), len(weights["policy"]))
        new["policy"][:shared] = weights["policy"][:shared]
        return weights | {"policy": new["policy"]}
    if not isinstance(network, PolicyValueNet):
        return weights
    kept = {name: array for name, array in weights.items() if name in new}
    for name, array in new.items():
        if name in weights and weights[name].shape == array.shape:
            continue
        if name == BY_PLACE and name in weights:
            kept[name] = stretched_bias(torch.tensor(weights[name]), array.shape).numpy()
        elif name.startswith(_OFF_THE_BOARD):
            kept[name] = array
    return kept


def stretched_bias(bias: torch.Tensor, shape: tuple[int, ...]) -> torch.Tensor:
    """On a grid, corners stay corners. The places of two graphs have nothing in common."""
    if bias.ndim == 4:
        return nn.functional.interpolate(bias, shape[2:], mode="bilinear", align_corners=True)
    return bias.mean(dim=0).expand(shape[0], -1)


def _users_module(game: Game, arguments: Mapping[str, Any], target: str) -> nn.Module:
    sizes = {
        "observation_shape": game.encoding.shape,
        "actions": len(game.actions),
        "seats": game.seats,
    }
    look_in_current_folder()
    try:
        # Arguments go to the module as they are: Hydra would run any `_target_` among them.
        module = hydra.utils.instantiate({"_target_": target, "_partial_": True})(
            **sizes, **arguments
        )
        outputs = module.eval()(torch.zeros(2, *game.encoding.shape))
        shapes = [tuple(output.shape) for output in outputs[:2]]
    except Exception as error:  # the user's code, which may raise anything
        is_wrapped = isinstance(error, hydra.errors.HydraException)
        cause = " ".join(str((is_wrapped and error.__cause__) or error).split())
        raise UserError(f"model._target_={target}: {cause}") from error
    if shapes != (wanted := [(2, len(game.actions)), (2, game.seats)]):
        raise UserError(
            f"model._target_={target} returns shapes {shapes} for a batch of 2, not {wanted}"
        )
    return module
