"""Turn a run into a file of the zoo, which is a checkpoint at half the size."""

import dataclasses
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from pencilzero.envs.registry import remake
from pencilzero.models.adapt import adapt
from pencilzero.models.checkpoint import read_checkpoint
from pencilzero.models.inference.runtime import disagreement
from pencilzero.training.targets import random_examples

_TOLERANCE = 0.01


def packed(run: Path, command: str) -> bytes:
    """Return the file of the run's agent in float16, with the command that made it."""
    exact = read_checkpoint(run)
    game = remake(exact.game)
    halved = {
        name: array.astype(np.float16) if array.dtype == np.float32 else array
        for name, array in exact.weights.items()
    }
    if not all(np.isfinite(array).all() for array in halved.values()):
        raise ValueError(f"{run} has weights that are too large for float16")
    small = dataclasses.replace(
        exact,
        weights=halved,
        graph=exact.graph and _in_float16(exact.graph),
        notes=exact.notes | {"command": command},
    )
    widened = {name: array.astype(exact.weights[name].dtype) for name, array in halved.items()}
    observations, legal, *_ = random_examples(game, 256, np.random.default_rng(0))
    both = dataclasses.replace(small, weights=widened), exact
    error = disagreement(*(adapt(each, game).evaluator()(observations) for each in both), legal)
    if not max(error) <= _TOLERANCE:
        raise ValueError(f"{run} does not survive float16: {error}")
    return small.packed()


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
