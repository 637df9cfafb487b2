"""The family of table networks, which play and learn in compiled code, without torch."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.mcts.network import Floats
from pencilzero.models.family import TYPICAL_MINUTES, Arrays, Family, Footprint, Recipe
from pencilzero.models.tables.evaluator import TableEvaluator
from pencilzero.models.tables.rows import LANE
from pencilzero.models.tables.weights import new_weights, shapes_of
from pencilzero.models.tables.wiring import wiring_of

if TYPE_CHECKING:
    from torch import nn


@dataclass(frozen=True)
class Tables(Family):
    name = "tables"
    # Tables play so many games that a position is soon outdated, and they need no batch of leaves.
    recipe = Recipe(
        16, (64, 1024), 0.02, 0.12, 3000, 64, seconds_a_place=0.4e-6, simulations_a_draw=4
    )
    trains_in_torch = False

    blocks: int
    width: int = LANE

    @classmethod
    def sized_for(cls, game: Game, minutes: float = TYPICAL_MINUTES, **shape: Any) -> Self:
        if game.encoding.topology != "grid":
            raise UserError(f"model=tables needs a game on a grid, and {game.name} has none")
        return cls(**{"blocks": 2 if game.encoding.place_count < 100 else 3} | shape)

    def __post_init__(self) -> None:
        if self.width % LANE:
            raise UserError(f"a table network's width is a multiple of {LANE}, not {self.width}")

    def module(self, game: Game) -> nn.Module:
        from pencilzero.models.tables.module import TableNet

        return TableNet(game, self.blocks, self.width)

    def new_weights(self, game: Game, seed: int) -> Arrays:
        return new_weights(game, self.blocks, self.width, seed)

    def carried_over(self, weights: Arrays, game: Game) -> Arrays:
        """No shape depends on the board, but the policy's last rows are for moves like `swap`."""
        policy = self.new_weights(game, seed=0)["policy"]
        shared = min(len(policy), len(weights["policy"]))
        policy[:shared] = weights["policy"][:shared]
        return self._checked(weights | {"policy": policy}, game)

    def evaluator(self, game: Game, weights: Arrays, graph: bytes = b"") -> TableEvaluator:
        return TableEvaluator(wiring_of(game), self._checked(weights, game))

    def graph(self, game: Game, weights: Arrays) -> bytes:
        """Tables play from their weights alone."""
        return b""

    def quantised(self, graph: bytes, observations: Floats) -> bytes:
        """Round only the look-up tables, which are nearly all of the file."""
        import onnx
        from onnx import helper, numpy_helper

        model = onnx.load_from_string(graph)
        looked_up = {node.input[0] for node in model.graph.node if node.op_type == "Gather"}
        for tensor in list(model.graph.initializer):
            if (name := tensor.name) in looked_up and tensor.data_type == onnx.TensorProto.FLOAT:
                table = numpy_helper.to_array(tensor)
                peaks = np.abs(table).max(axis=-1, keepdims=True)
                scales = np.where(peaks > 0, peaks / 127, 1).astype(np.float32)
                rounded = np.rint(table / scales).astype(np.int8)
                small, wide, scale = (f"{name}/{part}" for part in ("int8", "float32", "scale"))
                tensor.CopyFrom(numpy_helper.from_array(rounded, small))
                model.graph.initializer.append(numpy_helper.from_array(scales, scale))
                cast = helper.make_node("Cast", [small], [wide], to=onnx.TensorProto.FLOAT)
                for node in helper.make_node("Mul", [wide, scale], [name]), cast:
                    model.graph.node.insert(0, node)
        return model.SerializeToString()

    def footprint(self, game: Game) -> Footprint:
        """Positions pass through one at a time, so a batch holds only its observations."""
        observation = 4 * len(game.encoding.planes) * game.encoding.place_count
        return Footprint(super().footprint(game).weights, observation, observation)

    def _checked(self, weights: Arrays, game: Game) -> Arrays:
        """Compiled code does not check its indices, so weights from a file are checked here."""
        wanted = shapes_of(game, self.blocks, self.width)
        if {name: array.shape for name, array in weights.items()} != wanted:
            raise UserError(f"the stored weights are not those of a table network for {game}")
        return weights
