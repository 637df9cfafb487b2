"""What the rest of the package may ask of a network, whichever family it belongs to."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.mcts.network import Floats, NetworkEvaluator

if TYPE_CHECKING:
    from torch import nn

    from pencilzero.models.modules import Predictor

Arrays = dict[str, np.ndarray]
TYPICAL_COMPUTE = 10.0
"""The core-minutes of training that a network is sized for when no time is given."""
_PYTHON_SECONDS = 50e-6
"""What rules in plain Python add to a simulation, roughly."""


class Recipe(NamedTuple):
    """The training defaults that differ between families."""

    simulations: int
    batch_sizes: tuple[int, int]
    """The smallest and the largest default. A longer run takes larger batches."""
    rate: float
    window_share: float
    """The share of all positions so far that the learner draws from, newest first."""
    least_window: int
    most_games: int
    """The most games that one thread plays side by side."""
    seconds_a_place: float
    """The rough cost of a simulation on one core, for each place, with its share of learning."""
    simulations_a_draw: float
    """How many simulations cost a core as much as learning from one position."""


class Footprint(NamedTuple):
    """The bytes of memory that training a network takes, roughly."""

    weights: int
    learned_position: int
    evaluated_position: int


@dataclass(frozen=True)
class Family(ABC):
    """A kind of network. An instance is one network of that kind, and its fields are its shape.

    A subclass must give `sized_for` and `module`. It then trains in PyTorch and plays through
    ONNX Runtime, and may override the other methods to do better. Torch is slow to import, so it
    is imported only inside the methods that need it.
    """

    name: ClassVar[str]
    """What `model=` calls the family."""
    recipe: ClassVar[Recipe] = Recipe(32, (256, 1024), 0.015, 0.4, 10_000, 256, 4e-6, 8)
    trains_in_torch: ClassVar[bool] = True
    """Whether it can learn on a GPU, and with a user's optimiser or loss."""
    takes_any_size: ClassVar[bool] = True
    """Whether its weights carry over to another size of board."""

    @classmethod
    @abstractmethod
    def sized_for(cls, game: Game, compute: float = TYPICAL_COMPUTE, **shape: Any) -> Self:
        """Choose the parts of the shape that are not given, for a run of so many core-minutes.

        Raises UserError if the family cannot play the game, or has no such shape.
        """

    @abstractmethod
    def module(self, game: Game) -> nn.Module:
        """Build a module that maps observations to policy logits and to logits of who wins."""

    @property
    def shape(self) -> dict[str, Any]:
        """The network's sizes, by the names of their settings."""
        return dataclasses.asdict(self)

    @property
    def title(self) -> str:
        return self.name

    @property
    def cost(self) -> float:
        """The time of a simulation, roughly, as a multiple of the one in the `recipe`."""
        return 1.0

    def simulation_seconds(self, game: Game) -> float:
        """Estimate what a simulation costs a core, with its share of learning."""
        in_network = self.cost * self.recipe.seconds_a_place * game.encoding.place_count
        return in_network + _PYTHON_SECONDS * (not game.rules.is_compiled)

    def description(self) -> dict[str, Any]:
        """Describe the network as JSON, in the form that `families.described` reads."""
        return {"target": None, "shape": {"family": self.name, **self.shape}}

    def named(self, target: str | None) -> Self:
        """Return the network, once the user has named the code that it needs, if any."""
        if target != (own := self.description()["target"]):
            raise UserError(
                f"its model._target_ is {own}, not {target}; code is loaded only when you name it"
            )
        return self

    def predictor(self, game: Game, weights: Arrays | None = None, seed: int = 0) -> Predictor:
        """Build the network in PyTorch on the CPU, with these weights or with new ones."""
        from pencilzero.models.modules import Predictor, load_weights, seeded

        with seeded(seed):
            predictor = Predictor(self.module(game), game.seats).eval()
        if weights:
            load_weights(predictor.network, weights)
        return predictor

    def new_weights(self, game: Game, seed: int) -> Arrays:
        from pencilzero.models.modules import weights_of

        return weights_of(self.predictor(game, seed=seed).network)

    def carried_over(self, weights: Arrays, game: Game) -> Arrays:
        """Fit weights from another board to this one. Raises UserError if they cannot be."""
        self.predictor(game, weights)
        return weights

    def enlarged(self, weights: Arrays, game: Game, wanted: Self, seed: int) -> tuple[Self, Arrays]:
        """Grow as near to `wanted` as the family can, with weights that answer as these do."""
        return self, weights

    def evaluator(self, game: Game, weights: Arrays, graph: bytes = b"") -> NetworkEvaluator:
        """Make the network ready for a search. `graph` is its ONNX graph, if that is at hand."""
        from pencilzero.models.inference.runtime import OnnxEvaluator

        return OnnxEvaluator(graph or self.graph(game, weights))

    def graph(self, game: Game, weights: Arrays) -> bytes:
        """Trace the ONNX graph that a checkpoint keeps, so that it can play without torch."""
        from pencilzero.models.inference.tracing import to_onnx

        return to_onnx(self.predictor(game, weights), game.encoding.shape)

    def quantised(self, graph: bytes, observations: Floats) -> bytes:
        """Convert the network's ONNX graph to int8, with scales that suit these observations."""
        from pencilzero.models.inference.runtime import quantise

        return quantise(graph, observations, portable=True)

    def footprint(self, game: Game) -> Footprint:
        blocks, width = self.shape.get("blocks", 1), self.shape.get("width", 32)
        features = 4 * width * game.encoding.place_count
        # Training holds eight copies of the weights, and eight tensors a block for `backward`.
        return Footprint(8 * 4 * blocks * 18 * width**2, 8 * blocks * features, 4 * features)
