"""An ONNX file that describes itself, checked against PyTorch."""

import json
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.helper import make_node

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.models.checkpoint import EXPORT_VERSION
from pencilzero.models.inference.backends import Probe, TorchNetwork
from pencilzero.models.inference.runtime import (
    FLOAT32_TOLERANCE,
    OnnxNetwork,
    disagreement,
    quantise,
)
from pencilzero.models.inference.tracing import to_onnx
from pencilzero.models.residual.module import Predictor
from pencilzero.models.shape import is_tables

_USAGE = (
    "Input `observations`: float32 [batch, planes, *places], as the seat to move sees the game; "
    "a grid's first row is the bottom one. Output `logits`: [batch, actions], with illegal moves "
    "not masked. Output `values`: [batch, seats], the expected returns, the mover's first. "
    "Each metadata value is JSON."
)


def describe(game: Game, description: dict[str, Any]) -> dict[str, Any]:
    """A checkpoint's description, with all that a program needs to use the network."""
    names = {"planes": list(game.encoding.planes), "actions": game.actions}
    return description | names | {"format_version": EXPORT_VERSION}


def export_onnx(
    predictor: Predictor, description: dict[str, Any], probe: Probe, int8: bool
) -> tuple[bytes, str]:
    """The file, and how closely it follows PyTorch. Raises if that is not close enough."""
    graph = to_onnx(predictor, probe.observations.shape[1:])
    if int8 and is_tables(description["network"]):
        graph = _with_int8_tables(graph)
    elif int8:  # scaled on one half of the positions, and checked on the other
        graph = quantise(graph, probe.observations[::2].copy(), portable=True)
        probe = Probe(probe.observations[1::2].copy(), probe.legal[1::2])
    model = onnx.load_from_string(graph)
    model.doc_string = _USAGE
    entries = description | {"precision": "int8" if int8 else "float32"}
    onnx.helper.set_model_props(model, {key: json.dumps(value) for key, value in entries.items()})
    file = model.SerializeToString()
    return file, _check(OnnxNetwork(file), predictor, probe, int8)


def _with_int8_tables(graph: bytes) -> bytes:
    """The look-up tables are nearly all of such a file. A runtime expands them as it loads it."""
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
            model.graph.node.insert(0, make_node("Mul", [wide, scale], [name]))
            model.graph.node.insert(
                0, make_node("Cast", [small], [wide], to=onnx.TensorProto.FLOAT)
            )
    return model.SerializeToString()


def _check(network: OnnxNetwork, predictor: Predictor, probe: Probe, int8: bool) -> str:
    expected = TorchNetwork(predictor)(probe.observations)
    # One position alone, then the rest: the batch size must be free.
    parts = network(probe.observations[:1]), network(probe.observations[1:])
    logits, values = (np.concatenate(output) for output in zip(*parts, strict=True))
    if int8:
        error = disagreement((logits, values), expected, probe.legal)
        agrees, gap = error.is_harmless, f"{error} on average"
    else:
        largest = np.abs(np.hstack([logits - expected[0], values - expected[1]])).max()
        agrees, gap = largest <= FLOAT32_TOLERANCE, f"outputs differ by at most {largest:.1g}"
    if not agrees:
        advice = "; leave int8 out" if int8 else ""
        raise UserError(f"the export does not match PyTorch ({gap}), so it was not written{advice}")
    return f"Checked against PyTorch on {len(probe.legal)} positions: {gap}."
