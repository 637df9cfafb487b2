"""A user's own optimiser and extra loss, as `learning.optimiser` and `learning.loss` name them."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pencilzero.base.errors import UserError
from pencilzero.base.user_code import import_named
from pencilzero.envs.core.game import Game, State
from pencilzero.models.family import Arrays
from pencilzero.training.plan import UserCode
from pencilzero.training.targets import Examples


class OwnOptimiser:
    """Wraps a user's optimiser. The schedule scales its groups' rates, keeping their ratios."""

    def __init__(self, code: UserCode, network: nn.Module) -> None:
        self._code = code
        with _blaming("optimiser", code):
            self._inner = import_named(code.target)(network.parameters(), **code.args)
            if not isinstance(self._inner, torch.optim.Optimizer):
                raise TypeError("it must make a torch.optim.Optimizer")
            self._rates = [float(group["lr"]) for group in self._inner.param_groups]
        self.peak_rate = max(self._rates)

    def step(self, rate: float) -> None:
        for group, own in zip(self._inner.param_groups, self._rates, strict=True):
            group["lr"] = rate * (own / self.peak_rate if self.peak_rate else 1)
        with _blaming("optimiser", self._code):
            self._inner.step()

    def arrays(self) -> Arrays:
        arrays = {}
        for index, state in self._inner.state_dict()["state"].items():
            for key, value in state.items():
                if isinstance(value, Tensor):
                    arrays[f"tensor/{index}/{key}"] = value.detach().cpu().numpy().copy()
                elif isinstance(value, int | float):
                    arrays[f"number/{index}/{key}"] = np.array(value)
                elif value is not None:
                    with _blaming("optimiser", self._code):
                        raise TypeError(f"its state {key!r} must be a tensor or a number")
        return arrays

    def restore(self, arrays: Arrays) -> None:
        state: dict[int, dict[str, Any]] = defaultdict(dict)
        for name, array in arrays.items():
            kind, index, key = name.split("/", 2)
            state[int(index)][key] = torch.tensor(array) if kind == "tensor" else array.item()
        self._inner.load_state_dict({**self._inner.state_dict(), "state": state})


class Batch:
    """What a user's loss is given. A row's final state is under the same symmetry as the row."""

    def __init__(self, game: Game, examples: Examples, device: torch.device) -> None:
        self._game, self._finals, self._device = game, examples.final_states, device
        self.observations = self._tensor(examples.observations)
        self.legal = self._tensor(examples.legal)
        self.policies = self._tensor(examples.policies)
        self.values = self._tensor(examples.values)
        self.to_move = self._tensor(examples.to_move).long()

    @functools.cached_property
    def final_states(self) -> list[State]:
        return [State(self._game, array) for array in self._finals]

    @functools.cached_property
    def final_observations(self) -> Tensor:
        return self._tensor(np.stack([state.observation() for state in self.final_states]))

    @functools.cached_property
    def final_to_move(self) -> Tensor:
        return self._tensor(np.array([state.to_move for state in self.final_states], np.int64))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)


class OwnLoss:
    """Wraps a user's loss. A class is made with `args`, and a function gets them at each call."""

    def __init__(self, code: UserCode) -> None:
        self._code = code
        with _blaming("loss", code):
            found = import_named(code.target)
            is_class = isinstance(found, type)
            self._loss = found(**code.args) if is_class else functools.partial(found, **code.args)
            if isinstance(self._loss, nn.Module) and list(self._loss.parameters()):
                raise TypeError("its weights would never learn; move them to model._target_")

    def __call__(self, network: nn.Module, outputs: Sequence[Tensor], batch: Batch) -> Tensor:
        with _blaming("loss", self._code):
            loss = self._loss(network, tuple(outputs), batch)
            if not isinstance(loss, Tensor) or loss.numel() != 1:
                raise TypeError("it must return a tensor that holds one number")
        return loss.reshape(())


@contextmanager
def _blaming(key: str, code: UserCode) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The user's code may raise anything.
        cause = f"{type(error).__name__}: {' '.join(str(error).split())}"
        raise UserError(f"learning.{key}._target_={code.target}: {cause}") from error
