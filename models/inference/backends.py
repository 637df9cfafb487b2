"""The ways to run a network in self-play, and the choice of the fastest that is accurate."""

import copy
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from pencilzero.base.errors import UserError
from pencilzero.mcts.network import Floats, FunctionEvaluator, NetworkEvaluator, Outputs
from pencilzero.models.inference.batching import Batcher, new_lanes
from pencilzero.models.inference.runtime import Disagreement, OnnxEvaluator, disagreement, quantise
from pencilzero.models.inference.tracing import to_onnx
from pencilzero.models.modules import Predictor
from pencilzero.models.residual.module import ResidualNet
from pencilzero.models.residual.trunks import BoardTrunk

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


class GpuEvaluator(NetworkEvaluator):
    """Runs a copy of a module on a GPU, in the calling thread's stream."""

    def __init__(self, predictor: Predictor, device: torch.device, in_float16: bool) -> None:
        self._predictor, self._device = copy.deepcopy(predictor).eval(), device
        self._dtype, self._layout, self._autocasts = torch.float32, torch.preserve_format, False
        if isinstance(network := self._predictor.network, ResidualNet):
            network.fold_norms()
            self._dtype = torch.float16 if in_float16 else torch.float32
            if isinstance(network.trunk, BoardTrunk):
                self._layout = torch.channels_last
            self._predictor.to(dtype=self._dtype, memory_format=self._layout)  # type: ignore[call-overload]
        else:  # A user's module may make tensors of float32 on its way.
            self._autocasts = in_float16
        self._predictor.to(device)
        if device.type == "cuda":  # The lanes' streams do not wait for this thread's copies.
            torch.cuda.current_stream().synchronize()

    @torch.inference_mode()
    def __call__(self, observations: Floats) -> Outputs:
        rows, device = len(observations), self._device
        shape = rows + -rows % _GPU_ROWS, *observations.shape[1:]
        staged = torch.empty(shape, pin_memory=device.type == "cuda")
        staged.numpy()[:rows], staged.numpy()[rows:] = observations, observations[0]
        inputs = staged.to(device, non_blocking=True).to(self._dtype, memory_format=self._layout)
        # Some versions of torch share the cache of cast weights between threads, with no lock.
        with torch.autocast(device.type, torch.float16, self._autocasts, cache_enabled=False):
            logits, values = self._predictor(inputs)
        return logits[:rows].float().cpu().numpy(), values[:rows].float().cpu().numpy()


def build(
    backend: str, predictor: Predictor, probe: Probe, portable: bool = False
) -> NetworkEvaluator:
    """Copy `predictor` as it is now into one back end, on the CPU."""
    if backend == "torch":
        return FunctionEvaluator(copy.deepcopy(predictor).eval().predict)
    graph = to_onnx(predictor, probe.observations.shape[1:])
    if backend == "int8":
        graph = quantise(graph, probe.observations, portable)
    return OnnxEvaluator(graph)


def error_of(network: NetworkEvaluator, predictor: Predictor, probe: Probe) -> Disagreement:
    """Measure how far a back end's outputs are from those of float32 torch on the CPU."""
    expected = predictor.eval().predict(probe.observations)
    return disagreement(network(probe.observations), expected, probe.legal)


def speeds(predictor: Predictor, probe: Probe) -> dict[str, float]:
    """Measure each back end's positions a second, fastest first."""
    networks = {backend: build(backend, predictor, probe) for backend in BACKENDS}
    best = dict.fromkeys(networks, 0.0)
    for _ in range(_TIMINGS):  # in turn, so that a busy moment does not fall on one alone
        for backend, network in networks.items():
            began = time.perf_counter()
            network(probe.observations)
            best[backend] = max(best[backend], len(probe.legal) / (time.perf_counter() - began))
    return dict(sorted(best.items(), key=lambda pair: -pair[1]))


class BackendChooser:
    """Builds the evaluator for self-play, from each new version of the weights.

    With `portable`, every network is an ONNX graph that any processor can run.
    With a `gpu`, every network runs there in torch, behind a `Batcher`.
    """

    def __init__(
        self,
        wanted: str,
        say: Callable[[str], None],
        portable: bool = False,
        gpu: torch.device | None = None,
    ) -> None:
        self._gpu, self._say, self._portable = gpu, say, portable
        self._ranking = [] if wanted == "auto" else [wanted]
        if gpu is not None:
            self._ranking = self._ranking or ["float16", "torch"]
            self._lanes = new_lanes(_take_own_stream if gpu.type == "cuda" else None)
        self.backend = ""

    def build(self, predictor: Predictor, probe: Probe) -> NetworkEvaluator:
        """Take the first back end that is accurate: int8 may stop being so as a network learns."""
        self._ranking = self._ranking or self._by_speed(predictor, probe)
        passed_over = []
        for backend in self._ranking:
            network = self._built(backend, predictor, probe)
            error = error_of(network, predictor, probe)
            if error.is_harmless:
                break
            passed_over.append(f"with {NAMES[backend]}, {error}")
        else:
            raise UserError(
                f"self-play is not accurate: {passed_over[0]}; try another selfplay.backend"
            )
        if backend != self.backend:
            where = "the CPU" if self._gpu is None else f"{self._gpu}, in shared batches"
            reasons = f" ({'; '.join(passed_over)})" if passed_over else ""
            self._say(f"Self-play uses {NAMES[backend]} on {where}{reasons}.")
        self.backend = backend
        return network

    def _built(self, backend: str, predictor: Predictor, probe: Probe) -> NetworkEvaluator:
        if self._gpu is None:
            return build(backend, predictor, probe, self._portable)
        network = GpuEvaluator(predictor, self._gpu, in_float16=backend == "float16")
        return Batcher(network, self._lanes)

    def _by_speed(self, predictor: Predictor, probe: Probe) -> list[str]:
        found = speeds(predictor, probe)
        ranking = [backend for backend in found if not self._portable or backend != "torch"]
        listed = "; ".join(f"{NAMES[backend]} {found[backend]:,.0f}" for backend in ranking)
        self._say(f"Positions a second on one core: {listed}.")
        return ranking


def _take_own_stream() -> None:
    """Give a lane its own CUDA stream, so that its copies overlap with all other work."""
    torch.cuda.set_stream(torch.cuda.Stream())
