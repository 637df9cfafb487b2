"""The family of table networks, which play and learn in compiled code, without torch."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.mcts.network import Floats
from pencilzero.models.family import TYPICAL_COMPUTE, Arrays, Family, Footprint, Recipe
from pencilzero.models.tables.evaluator import TableEvaluator
from pencilzero.models.tables.rows import LANE
from pencilzero.models.tables.weights import inherit, new_weights, shapes_of
from pencilzero.models.tables.wiring import FIRST_PLANES, Wiring, wiring_of

if TYPE_CHECKING:
    from torch import nn

_LARGER = (0.35, 4, LANE), (1.4, 6, LANE), (5.6, 6, 2 * LANE)
"""From so many core-minutes a cell, a network has these blocks and this width."""
_BLOCKS_FOR_LONG_PATTERNS = 4
"""Those take much of a shallower network's time, and treble the size of its file."""
_FEWEST_PLACES = 40
"""On a smaller board a simulation is hardly cheaper."""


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
    symbols: Sequence[int] = FIRST_PLANES
    """The planes that its patterns read. They stay if the game comes to name others."""
    long_patterns: bool = False
    """Whether it also looks up patterns that run three steps from each cell."""

    @classmethod
    def sized_for(cls, game: Game, compute: float = TYPICAL_COMPUTE, **shape: Any) -> Self:
        if game.encoding.topology != "grid":
            raise UserError(f"model=tables needs a game on a grid, and {game.name} has none")
        planes, named = list(game.encoding.planes), game.encoding.symbols
        symbols = tuple(map(planes.index, named)) if named else FIRST_PLANES
        places = game.encoding.place_count
        blocks, width = 2 if places < 100 else 3, LANE
        for least, *size in _LARGER:
            if compute >= least * max(places, _FEWEST_PLACES):
                blocks, width = size
        shape = {"blocks": blocks, "width": width} | shape
        is_deep = shape["blocks"] >= _BLOCKS_FOR_LONG_PATTERNS
        return cls(**shape, symbols=symbols, long_patterns=is_deep)

    def __post_init__(self) -> None:
        if self.width % LANE:
            raise UserError(f"a table network's width is a multiple of {LANE}, not {self.width}")
        first, second = self.symbols  # JSON gives a list
        object.__setattr__(self, "symbols", (first, second))

    @property
    def shape(self) -> dict[str, Any]:
        return {"blocks": self.blocks, "width": self.width}

    def description(self) -> dict[str, Any]:
        description = super().description()
        if self.symbols != FIRST_PLANES:
            description["shape"]["symbols"] = list(self.symbols)
        if self.long_patterns:
            description["shape"]["long_patterns"] = True
        return description

    def wiring(self, game: Game) -> Wiring:
        return wiring_of(game, self.symbols, self.long_patterns)

    @property
    def cost(self) -> float:
        return (self.blocks + 3) / 6 * (self.width / LANE) ** 1.5

    def module(self, game: Game) -> nn.Module:
        from pencilzero.models.tables.module import TableNet

        return TableNet(game, self)

    def new_weights(self, game: Game, seed: int) -> Arrays:
        return new_weights(game, self.blocks, self.width, seed, self.long_patterns)

    def carried_over(self, weights: Arrays, game: Game) -> Arrays:
        """No shape depends on the board, but the policy's last rows are for moves like `swap`."""
        policy = self.new_weights(game, seed=0)["policy"]
        shared = min(len(policy), len(weights["policy"]))
        policy[:shared] = weights["policy"][:shared]
        return self._checked(weights | {"policy": policy}, game)

    def enlarged(self, weights: Arrays, game: Game, wanted: Self, seed: int) -> tuple[Self, Arrays]:
        blocks, width = max(self.blocks, wanted.blocks), max(self.width, wanted.width)
        long_patterns = self.long_patterns or wanted.long_patterns
        larger = replace(self, blocks=blocks, width=width, long_patterns=long_patterns)
        return larger, inherit(larger.new_weights(game, seed), weights)

    def evaluator(self, game: Game, weights: Arrays, graph: bytes = b"") -> TableEvaluator:
        return TableEvaluator(self.wiring(game), self._checked(weights, game))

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
        wanted = shapes_of(game, self.blocks, self.width, self.long_patterns)
        if {name: array.shape for name, array in weights.items()} != wanted:
            raise UserError(f"the stored weights are not those of a table network for {game}")
        return weights
