"""Run a network in the fastest back end that is accurate."""

from collections.abc import Callable

import torch

from pencilzero.base.errors import UserError
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.models.inference import backends
from pencilzero.models.inference.backends import NAMES, Probe
from pencilzero.models.inference.batching import Batcher, new_lanes
from pencilzero.models.modules import Predictor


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
            error = backends.error_of(network, predictor, probe)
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
            return backends.build(backend, predictor, probe, self._portable)
        network = backends.GpuEvaluator(predictor, self._gpu, in_float16=backend == "float16")
        return Batcher(network, self._lanes)

    def _by_speed(self, predictor: Predictor, probe: Probe) -> list[str]:
        trials = backends.try_backends(predictor, probe)
        trials = [trial for trial in trials if not self._portable or trial.backend != "torch"]
        speeds = (f"{NAMES[t.backend]} {t.positions_a_second:,.0f}" for t in trials)
        self._say(f"Positions a second on one core: {'; '.join(speeds)}.")
        return [trial.backend for trial in trials]


def _take_own_stream() -> None:
    """Give a lane its own CUDA stream, so that its copies overlap with all other work."""
    torch.cuda.set_stream(torch.cuda.Stream())
