"""Run an ONNX graph, in float32 or int8, without torch."""

import functools
import logging
import math
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from pencilzero.base.errors import UserError
from pencilzero.mcts.network import Floats, NetworkEvaluator, Outputs

# The variable that our package sets comes too late if the user has imported ONNX Runtime already.
onnxruntime.disable_telemetry_events()

INPUT, OUTPUTS = "observations", ("logits", "values")
FLOAT32_TOLERANCE = 1e-3
"""How far the outputs of an export may be from the network's own."""
_PROVIDERS = ["CPUExecutionProvider"]
_QUANTISED = "Conv", "Add", "Relu", "GlobalAveragePool", "Gemm", "MatMul"
_PLACES_AT_ONCE = 6000
"""A larger batch is run in slices, whose features stay in the processor's cache."""


class OnnxEvaluator(NetworkEvaluator):
    """Runs an ONNX graph on the calling thread."""

    def __init__(self, graph: bytes) -> None:
        self.graph = graph
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would keep a plan for every batch size
        try:
            self._session = onnxruntime.InferenceSession(graph, options, _PROVIDERS)
        except Exception as error:  # its errors share no narrower base
            raise UserError(f"ONNX Runtime cannot load the network: {error}") from None

    def __call__(self, observations: Floats) -> Outputs:
        slices = min(math.ceil(observations[:, 0].size / _PLACES_AT_ONCE), len(observations))
        if slices <= 1:
            return self._run(observations)
        logits, values = zip(*map(self._run, np.array_split(observations, slices)), strict=True)
        return np.concatenate(logits), np.concatenate(values)

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return OnnxEvaluator, (self.graph,)

    def _run(self, observations: Floats) -> Outputs:
        logits, values = self._session.run(OUTPUTS, {INPUT: observations})
        return logits, values


class Disagreement(NamedTuple):
    """How far two networks' outputs are apart, on average over positions."""

    policy: float  # the total variation distance between the priors
    value: float

    @property
    def is_harmless(self) -> bool:
        return all(difference <= 0.05 for difference in self)  # False for one that is NaN.

    def __str__(self) -> str:
        return f"priors differ by {self.policy:.2g} and values by {self.value:.2g}"


def disagreement(first: Outputs, second: Outputs, legal: NDArray[np.bool_]) -> Disagreement:
    def priors(logits: Floats) -> Floats:
        masked = np.where(legal, logits, -np.inf)
        weights = np.exp(masked - masked.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    distance = np.abs(priors(first[0]) - priors(second[0])).sum(axis=1) / 2
    return Disagreement(float(distance.mean()), float(np.abs(first[1] - second[1]).mean()))


@functools.cache
def sums_int8_exactly() -> bool:
    """Test for overflow: without VNNI, x86 adds pairs of int8 products in 16 bits."""
    from onnx import parser

    model = parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]>'
        "dot (uint8[4, 4] a, int8[4, 4] b) => (int32[4, 4] c) { c = MatMulInteger(a, b) }"
    )
    session = onnxruntime.InferenceSession(model.SerializeToString(), None, _PROVIDERS)
    inputs = {"a": np.full((4, 4), 255, np.uint8), "b": np.full((4, 4), 127, np.int8)}
    return bool((session.run(None, inputs)[0] == 4 * 255 * 127).all())


def quantise(graph: bytes, observations: Floats, portable: bool = False) -> bytes:
    """Convert a graph's trunk to int8, scaled to these observations. The heads stay exact.

    Weights give up one bit where this processor needs that, or if the graph must run on any.
    """
    import onnx
    from onnxruntime import quantization

    class Calibration(quantization.CalibrationDataReader):
        batches = iter([{INPUT: observations}])

        def get_next(self) -> dict[str, Floats] | None:
            return next(self.batches, None)

    model = onnx.load_from_string(graph)
    convolutional = any(node.op_type == "Conv" for node in model.graph.node)
    kinds = _QUANTISED if convolutional else ("Gemm", "MatMul")
    trunk = [node for node in model.graph.node if "/trunk/" in node.name] or model.graph.node
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)  # it advises on pre-processing at every call
    try:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "int8.onnx")
            names = [node.name for node in trunk if node.op_type in kinds]
            quantization.quantize_static(
                model,
                file,
                Calibration(),
                nodes_to_quantize=names,
                per_channel=True,
                reduce_range=portable or not sums_int8_exactly(),
                activation_type=quantization.QuantType.QUInt8,
                weight_type=quantization.QuantType.QInt8,
            )
            return file.read_bytes()
    except OSError as error:
        raise UserError(f"cannot write to the temporary folder: {error.strerror}") from None
    except Exception as error:  # a user's own network may hold anything
        cause = " ".join(str(error).split())[:200]
        raise UserError(
            f"int8 fails on this network ({cause}); use selfplay.backend=onnx"
        ) from error
    finally:
        logging.disable(before)
