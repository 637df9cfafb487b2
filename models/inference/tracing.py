"""From a torch module to an ONNX graph."""

import io
import threading
import warnings

import onnx
import torch

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.models.building import build_network
from pencilzero.models.inference.runtime import INPUT, OUTPUTS
from pencilzero.models.residual.module import Predictor

OPSET = 17
# The exporter and the seeding of new weights both use state that the process shares.
_one_at_a_time = threading.RLock()


def to_onnx(predictor: Predictor, observation_shape: tuple[int, ...]) -> bytes:
    """The graph of a module on the CPU, with a free batch size."""
    file = io.BytesIO()
    with _one_at_a_time, warnings.catch_warnings():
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


def fresh_graph(game: Game, shape: dict[str, int], seed: int) -> bytes:
    """The graph of an untrained network."""
    with _one_at_a_time:
        return to_onnx(build_network(game, shape, None, seed), game.encoding.shape)


def _unshare_weights(graph: onnx.GraphProto) -> None:
    """The exporter merges equal tensors, such as fresh biases, and the quantiser cannot follow."""
    weights = {tensor.name: tensor for tensor in graph.initializer}
    for node in list(graph.node):
        if node.op_type == "Identity" and node.input[0] in weights:
            twin = graph.initializer.add()
            twin.CopyFrom(weights[node.input[0]])
            twin.name = node.output[0]
            graph.node.remove(node)
