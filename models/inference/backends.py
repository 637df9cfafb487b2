"""The ways to run a network in self-play, and the choice between them."""

import copy
import time
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from pencilzero.mcts.network import Floats, NetworkEvaluator, Outputs
from pencilzero.models.inference.runtime import Disagreement, OnnxEvaluator, disagreement, quantise
from pencilzero.models.inference.tracing import to_onnx
from pencilzero.models.modules import Predictor

BACKENDS = "torch", "onnx", "int8"
"""The back ends that run on the CPU."""
NAMES = {
    "torch": "torch",
    "float16": "torch in float16",
    "onnx": "ONNX Runtime float32",
    "int8": "ONNX Runtime int8",
}
_TIMINGS = 5
_GPU_ROWS = 128
"""A GPU's batches are padded to a multiple of this, as cuDNN makes a plan for each new size."""


class Probe(NamedTuple):
    """Real positions to scale, check and time a back end on."""

    observations: Floats
    legal: NDArray[np.bool_]


class Trial(NamedTuple):
    backend: str
    positions_a_second: float
    error: Disagreement


class TorchEvaluator(NetworkEvaluator):
    """Runs a copy of a module as it is now, on the CPU."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor = copy.deepcopy(predictor).eval()

    def __call__(self, observations: Floats) -> Outputs:
        with torch.inference_mode():
            logits, values = self._predictor(torch.from_numpy(observations))
        return logits.contiguous().numpy(), values.contiguous().numpy()


class GpuEvaluator(NetworkEvaluator):
    """Runs a copy of a module on a GPU, in the calling thread's stream."""

    def __init__(self, predictor: Predictor, device: torch.device, in_float16: bool) -> None:
        self._predictor = copy.deepcopy(predictor).to(device).eval()
        self._device, self._in_float16 = device, in_float16

    @torch.inference_mode()
    def __call__(self, observations: Floats) -> Outputs:
        rows, device = len(observations), self._device
        shape = rows + -rows % _GPU_ROWS, *observations.shape[1:]
        staged = torch.empty(shape, pin_memory=device.type == "cuda")
        staged.numpy()[:rows], staged.numpy()[rows:] = observations, observations[0]
        with torch.autocast(device.type, torch.float16, enabled=self._in_float16):
            logits, values = self._predictor(staged.to(device, non_blocking=True))
        return logits[:rows].float().cpu().numpy(), values[:rows].float().cpu().numpy()


def build(
    backend: str, predictor: Predictor, probe: Probe, portable: bool = False
) -> NetworkEvaluator:
    """Copy `predictor` as it is now into one back end, on the CPU."""
    if backend == "torch":
        return TorchEvaluator(predictor)
    graph = to_onnx(predictor, probe.observations.shape[1:])
    if backend == "int8":
        graph = quantise(graph, probe.observations, portable)
    return OnnxEvaluator(graph)


def error_of(network: NetworkEvaluator, predictor: Predictor, probe: Probe) -> Disagreement:
    """Measure how far a back end's outputs are from those of float32 torch on the CPU."""
    with torch.inference_mode():
        logits, values = predictor.eval()(torch.from_numpy(probe.observations))
    return disagreement(network(probe.observations), (logits.numpy(), values.numpy()), probe.legal)


def try_backends(predictor: Predictor, probe: Probe) -> list[Trial]:
    """Measure every back end's speed and error, fastest first."""
    networks = {backend: build(backend, predictor, probe) for backend in BACKENDS}
    quickest = dict.fromkeys(networks, np.inf)
    for _ in range(_TIMINGS):  # in turn, so that a busy moment does not fall on one alone
        for backend, network in networks.items():
            began = time.perf_counter()
            network(probe.observations)
            quickest[backend] = min(quickest[backend], time.perf_counter() - began)
    trials = [
        Trial(backend, len(probe.legal) / quickest[backend], error_of(network, predictor, probe))
        for backend, network in networks.items()
    ]
    return sorted(trials, key=lambda trial: -trial.positions_a_second)
