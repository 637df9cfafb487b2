"""From a torch module to an ONNX graph."""

import io
import warnings

import onnx
import torch

from pencilzero.base.errors import UserError
from pencilzero.models.inference.runtime import INPUT, OUTPUTS
from pencilzero.models.modules import TORCH_STATE, Predictor

OPSET = 17


def to_onnx(predictor: Predictor, observation_shape: tuple[int, ...]) -> bytes:
    """Trace a module on the CPU into an ONNX graph with a free batch size."""
    file = io.BytesIO()
    with TORCH_STATE, warnings.catch_warnings():
        # The tracing exporter is deprecated, but it takes a tenth of a second where its
        # successor takes several, and training exports every few seconds.
        warnings.simplefilter("ignore")
        try:
            torch.onnx.export(
                predictor.eval(),
                (torch.zeros(2, *observation_shape),),
                file,  # type: ignore[arg-type]
                dynamo=False,
                input_names=[INPUT],
                output_names=list(OUTPUTS),
                dynamic_axes={name: {0: "batch"} for name in (INPUT, *OUTPUTS)},
                opset_version=OPSET,
            )
        except torch.onnx.OnnxExporterError as error:
            raise UserError(
                f"the network cannot be traced: {str(error).splitlines()[0]}"
            ) from error
    model = onnx.load_from_string(file.getvalue())
    _unshare_weights(model.graph)
    return model.SerializeToString()


def _unshare_weights(graph: onnx.GraphProto) -> None:
    """Copy the equal tensors that the exporter merged, as the quantiser cannot follow them."""
    weights = {tensor.name: tensor for tensor in graph.initializer}
    for node in list(graph.node):
        if node.op_type == "Identity" and node.input[0] in weights:
            twin = graph.initializer.add()
            twin.CopyFrom(weights[node.input[0]])
            twin.name = node.output[0]
            graph.node.remove(node)
