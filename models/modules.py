"""What works on any PyTorch network: its weights as arrays, its outputs as returns, and search."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.mcts.network import Floats, NetworkEvaluator, Outputs
from pencilzero.models.family import Arrays
from pencilzero.models.tables.module import TableNet

TORCH_STATE = threading.RLock()
"""Guards what torch shares between threads: its random generator and its ONNX exporter."""


class Predictor(nn.Module):
    """Wraps a network so that it gives policy logits, and returns by seat from the mover on."""

    def __init__(self, network: nn.Module, seats: int) -> None:
        super().__init__()
        self.network = network
        self.seats = seats

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        logits, wins, *_ = self.network(observations)  # Further outputs are for a user's loss.
        return logits, to_returns(wins, self.seats)

    @torch.inference_mode()
    def predict(self, observations: Floats) -> Outputs:
        """Run the network on the CPU, from an array to arrays."""
        logits, values = self(torch.from_numpy(observations))
        return logits.contiguous().numpy(), values.contiguous().numpy()


def to_returns(wins: Tensor, seats: int) -> Tensor:
    """Turn logits of who wins into each seat's expected return."""
    if seats == 1:
        return 2 * wins.sigmoid() - 1
    return (seats * wins.softmax(dim=1) - 1) / (seats - 1)


@contextmanager
def seeded(seed: int, device: torch.device | None = None) -> Iterator[None]:
    """Draw torch's random numbers from this seed, and restore its generators after.

    That holds for the CPU, and for `device` if it is a CUDA card.
    """
    cards = [device] if device is not None and device.type == "cuda" else []
    with TORCH_STATE, torch.random.fork_rng(devices=cards):
        torch.default_generator.manual_seed(seed)
        if cards:
            torch.cuda.manual_seed(seed)
        yield


def weights_of(module: nn.Module) -> Arrays:
    return {name: tensor.cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def load_weights(module: nn.Module, weights: Arrays) -> None:
    """Copy arrays into a module. Raises UserError, naming a weight, if they do not fit it."""
    wanted = {name: tuple(tensor.shape) for name, tensor in module.state_dict().items()}
    stored = {name: array.shape for name, array in weights.items()}
    for name in sorted(wanted.keys() | stored.keys()):
        if wanted.get(name) != stored.get(name):
            raise UserError(
                f"the stored weights are for another network: {name} has the shape "
                f"{stored.get(name)} there and {wanted.get(name)} here"
            )
    module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def evaluator_of_module(module: nn.Module, game: Game) -> NetworkEvaluator:
    """Make a module ready for a search: as compiled code if it has that, or else as it is."""
    if type(module) is TableNet:
        return module.family.evaluator(game, weights_of(module))
    return _ModuleEvaluator(module, game.seats)


class _ModuleEvaluator(NetworkEvaluator):
    """Runs a user's module on its own device, without dropout or updates to its BatchNorm."""

    def __init__(self, module: nn.Module, seats: int) -> None:
        self._module, self._seats = module, seats

    def __call__(self, observations: Floats) -> Outputs:
        module, seats = self._module, self._seats
        like = next((x for x in module.parameters() if x.is_floating_point()), torch.zeros(0))
        training = [part for part in module.modules() if part.training]
        try:
            for part in training:
                part.training = False
            with torch.no_grad():
                outputs = module(torch.from_numpy(observations).to(like))
        finally:
            for part in training:
                part.training = True
        match outputs:
            case (Tensor() as logits, Tensor() as wins, *_) if wins.shape[1:] == (seats,):
                return logits.float().cpu().numpy(), to_returns(wins.float(), seats).cpu().numpy()
        raise UserError(
            "the module must return two tensors: [batch, actions] logits of the policy, and "
            f"[batch, {seats}] logits of who wins"
        )
