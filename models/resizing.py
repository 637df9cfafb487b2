"""A residual network on another size of board, without torch.

This is the twin of `BoardTrunk` and `PlaceHeads`, and is tested against them. The convolutions are
an ONNX graph, and the rest is NumPy.
"""

from typing import Any

import numpy as np
import onnx
from scipy import ndimage

from pencilzero.envs.core.encoding import Encoding
from pencilzero.envs.core.game import Game
from pencilzero.models.checkpoint import Arrays
from pencilzero.models.inference.runtime import Floats, OnnxNetwork, Outputs
from pencilzero.models.shape import BY_PLACE, spot_indices

_REFLECT = {
    "transpose": lambda planes: planes.swapaxes(2, 3),
    "mirror": lambda planes: planes[..., ::-1],
    "flip": lambda planes: planes[:, :, ::-1],
}
_BATCH_NORM = "weight", "bias", "running_mean", "running_var"


def stretched(bias: Floats, places: tuple[int, ...]) -> Floats:
    """A bias for each cell of a grid, on another grid. Corners stay corners."""
    return ndimage.zoom(
        bias, np.divide((*bias.shape[:2], *places), bias.shape), order=1, mode="nearest"
    )


class ResizedNetwork:
    def __init__(self, game: Game, weights: Arrays) -> None:
        self._encoding, self._weights = game.encoding, weights
        self._trunk = OnnxNetwork(_trunk_graph(game.encoding, weights))
        self._spots = np.array(spot_indices(game.encoding))
        self._images = np.arange(len(game.actions))
        if reflection := game.encoding.reflection:
            self._images[: len(reflection.actions)] = reflection.actions

    def __call__(self, observations: Floats) -> Outputs:
        if (reflection := self._encoding.reflection) is None:
            return self._upright(observations)
        turned = self._plane(observations, reflection.plane)[:, :, :1] > 0
        reflected = _REFLECT[reflection.how](observations)
        logits, values = self._upright(np.where(turned[..., None], reflected, observations))
        return np.where(turned[:, 0], logits[:, self._images], logits), values

    def _upright(self, observations: Floats) -> Outputs:
        features, policy_map = (x.reshape(*x.shape[:2], -1) for x in self._trunk(observations))
        pooled = features.mean(axis=2)
        if self._encoding.focus is not None:
            focus = self._plane(observations, self._encoding.focus)
            policy_map = policy_map * focus
            pooled += (features * focus).sum(axis=2) / focus.sum(axis=2).clip(min=1)
        summary = self._linear("summary.0", pooled).clip(min=0)
        scores = [policy_map.reshape(len(summary), -1), summary[:, :1] * 0]
        if "heads.unplaced.weight" in self._weights:
            scores.insert(1, self._linear("unplaced", summary))
        wins = self._linear("value", summary)
        seats, shares = wins.shape[1], np.exp(wins - wins.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        values = np.tanh(wins / 2) if seats == 1 else (seats * shares - 1) / (seats - 1)
        return np.hstack(scores)[:, self._spots].sum(axis=2), values

    def _plane(self, observations: Floats, name: str) -> Floats:
        index = list(self._encoding.planes).index(name)
        return observations[:, index].reshape(len(observations), 1, -1)

    def _linear(self, name: str, x: Floats) -> Floats:
        return x @ self._weights[f"heads.{name}.weight"].T + self._weights[f"heads.{name}.bias"]


def _trunk_graph(encoding: Encoding, weights: Arrays) -> bytes:
    """Its two outputs are the trunk's features and the policy map, under the usual names."""
    planes, (rows, cols) = len(encoding.planes), encoding.places
    tensors = weights | {
        "trunk.stem.0.weight": weights["trunk.stem.0.weight"][:, :planes],  # The rest are blank.
        BY_PLACE: stretched(weights[BY_PLACE], encoding.places),
        "heads.map.weight": weights["heads.map.weight"][..., None, None],
    }
    nodes: list[onnx.NodeProto] = []

    def node(kind: str, *inputs: str, output: str = "", **more: Any) -> str:
        nodes.append(onnx.helper.make_node(kind, inputs, [output or f"x{len(nodes)}"], **more))
        return nodes[-1].output[0]

    def convolution(name: str, x: str) -> str:
        y = node("Conv", x, f"{name}.0.weight", pads=[1] * 4)
        return node("BatchNormalization", y, *(f"{name}.1.{part}" for part in _BATCH_NORM))

    x = node("Relu", node("Add", convolution("trunk.stem", "observations"), BY_PLACE))
    for index in range(sum(name.endswith("first.0.weight") for name in weights)):
        block = f"trunk.blocks.{index}"
        y = node("Relu", convolution(f"{block}.first", x))
        if f"{block}.broadcast.weight" in weights:
            layer = f"{block}.broadcast.weight", f"{block}.broadcast.bias"
            x = node("Add", x, node("Conv", node("GlobalAveragePool", y), *layer))
        x = node("Relu", node("Add", convolution(f"{block}.second", y), x))
    node("Identity", x, output="logits")
    node("Conv", x, "heads.map.weight", "heads.map.bias", output="values")
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]>'
        f"trunk (float[N, {planes}, {rows}, {cols}] observations)"
        "=> (float[N, ?, ?, ?] logits, float[N, ?, ?, ?] values) {}"
    )
    model.graph.node.extend(nodes)
    for name in sorted({name for made in nodes for name in made.input} & tensors.keys()):
        model.graph.initializer.append(onnx.numpy_helper.from_array(tensors[name], name))
    return model.SerializeToString()
