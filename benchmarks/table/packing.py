"""From a run to a file of the zoo: a checkpoint at half the size."""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from pencilzero.agents.networks import evaluator_of
from pencilzero.envs.registry import remake
from pencilzero.models import checkpoint as stored
from pencilzero.models.inference.runtime import disagreement
from pencilzero.training.targets import random_examples

_TOLERANCE = 0.01


def packed(run: Path, command: str) -> bytes:
    """The run's agent in float16, with the command that made it."""
    description, graph, weights = exact = stored.read_network(run)
    game = remake(description["game"])
    halved = {k: a.astype(np.float16) if a.dtype == np.float32 else a for k, a in weights.items()}
    if not all(np.isfinite(array).all() for array in halved.values()):
        raise ValueError(f"{run} has weights that are too large for float16")
    network = stored.StoredNetwork(
        description | {"command": command}, graph and _in_float16(graph), halved
    )
    observations, legal, *_ = random_examples(game, 256, np.random.default_rng(0))
    error = disagreement(*(evaluator_of(n, game)(observations) for n in (network, exact)), legal)
    if not max(error) <= _TOLERANCE:
        raise ValueError(f"{run} does not survive float16: {error}")
    return stored.pack_network(network)


def _in_float16(graph: bytes) -> bytes:
    """Only the file shrinks: ONNX Runtime casts the weights back once, when it loads them."""
    model = onnx.load_from_string(graph)
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT:
            name, half = tensor.name, f"{tensor.name}/float16"
            array = numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(array, half))
            cast = onnx.helper.make_node("Cast", [half], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return model.SerializeToString()
