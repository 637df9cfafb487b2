"""Run a network in the fastest back end that is accurate."""

from collections.abc import Callable

import torch

from pencilzero.envs.core.errors import UserError
from pencilzero.models import backends
from pencilzero.models.backends import NAMES, Network, Probe
from pencilzero.models.network import Predictor


class BackendChooser:
    """With `portable`, every network is an ONNX graph that any processor can run."""

    def __init__(
        self, wanted: str, device: torch.device, say: Callable[[str], None], portable: bool = False
    ) -> None:
        self._device, self._say, self._portable = device, say, portable
        self._ranking = [] if wanted == "auto" else [wanted]
        self.backend = ""

    def build(self, predictor: Predictor, probe: Probe) -> Network:
        """Check every time: int8 may suit a new network and fail the same one, trained."""
        self._ranking = self._ranking or self._by_speed(predictor, probe)
        passed_over = []
        for backend in self._ranking:
            network = backends.build(backend, predictor, probe, self._device, self._portable)
            error = backends.error_of(network, predictor, probe)
            if error.is_harmless:
                break
            passed_over.append(f"with {NAMES[backend]}, {error}")
        else:
            raise UserError(
                f"self-play is not accurate: {passed_over[0]}; try another selfplay.backend"
            )
        if backend != self.backend:
            reasons = f" ({'; '.join(passed_over)})" if passed_over else ""
            self._say(f"Self-play uses {NAMES[backend]}{reasons}.")
        self.backend = backend
        return network

    def _by_speed(self, predictor: Predictor, probe: Probe) -> list[str]:
        trials = backends.try_backends(predictor, probe, self._device)
        trials = [trial for trial in trials if not self._portable or trial.backend != "torch"]
        speeds = (f"{NAMES[t.backend]} {t.positions_a_second:,.0f}" for t in trials)
        self._say(f"Positions a second on one core: {'; '.join(speeds)}.")
        return [trial.backend for trial in trials]
