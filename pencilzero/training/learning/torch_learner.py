"""Learn any PyTorch module: a residual network, or a user's own."""

import copy
import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from pencilzero.envs.core.game import Game
from pencilzero.mcts.batch import Evaluate
from pencilzero.models.building import (
    build_network,
    fitted,
    load_weights,
    stretched_bias,
    weights_of,
)
from pencilzero.models.checkpoint import Arrays
from pencilzero.models.inference.backends import Probe
from pencilzero.models.inference.choosing import BackendChooser
from pencilzero.models.inference.tracing import to_onnx
from pencilzero.models.residual.module import PolicyValueNet, Predictor
from pencilzero.models.shape import BY_PLACE
from pencilzero.training.learning.hidden_matrices import hidden_matrices
from pencilzero.training.learning.learner import Learner, Losses, Sample
from pencilzero.training.learning.torch_optimiser import Optimiser
from pencilzero.training.learning.user_learning import Batch, OwnLoss, OwnOptimiser
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import Examples


def losses(logits: Tensor, wins: Tensor, legal: Tensor, policies: Tensor, values: Tensor) -> Tensor:
    """[policy, value] cross-entropies. Illegal moves take no part."""
    log_priors = logits.masked_fill(~legal, -1e9).log_softmax(dim=1)
    seats = values.shape[1]
    if seats == 1:
        value = functional.binary_cross_entropy_with_logits(wins, (values + 1) / 2)
    else:
        value = functional.cross_entropy(wins, (values * (seats - 1) + 1) / seats)
    return torch.stack([-(policies * log_priors).sum(dim=1).mean(), value])


class TorchLearner(Learner):
    def __init__(
        self,
        game: Game,
        weights: Arrays | None,
        settings: TrainSettings,
        steps: int,
        say: Callable[[str], None],
    ) -> None:
        super().__init__(settings.learning, steps)
        self._model, self._seed = settings.model, settings.seed
        self._device = torch.device(settings.learning_device.kind)
        backend, loss = settings.selfplay.backend, settings.learning.loss
        if settings.deterministic and backend == "auto":  # Nothing may depend on a timing.
            backend = "onnx"
        portable = settings.cluster.address is not None
        gpu = self._device if settings.plays_on_gpu else None
        self._chooser = BackendChooser(backend, say, portable, gpu)
        self._own_loss = OwnLoss(loss) if loss._target_ else None
        self._take_up(game, self._built(game, weights))

    def choose_precision(self, examples: Examples) -> None:
        """Learn in bfloat16 where the processor makes that quicker."""
        if self._device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
            self.precision = "bfloat16"
        has_mkldnn = self._device.type == "cpu" and torch.backends.mkldnn.is_available()
        if not has_mkldnn or not torch.ops.mkldnn._is_mkldnn_bf16_supported():
            return
        buffers = copy.deepcopy(self._network.state_dict())
        quickest = {"float32": math.inf, "bfloat16": math.inf}
        for self.precision in ("float32", "bfloat16") * 3:
            began = time.thread_time()
            self._losses(self._game, examples).sum().backward()
            took = time.thread_time() - began
            quickest[self.precision] = min(quickest[self.precision], took)
        is_quicker = quickest["bfloat16"] < 0.95 * quickest["float32"]
        self.precision = "bfloat16" if is_quicker else "float32"
        self._network.load_state_dict(buffers)

    def warm_up(self, sample: Sample) -> None:
        """A fault in the user's code should show before the run, not at its first save."""
        if any(self._settings.targets().values()):
            twin = copy.copy(self)
            twin._take_up(self._game, self._predictor)
            twin._find_gradient(self._game, sample())
            twin._optimiser.step(0.0)
            twin._optimiser.arrays()

    def network(self, game: Game, sample: Sample) -> Evaluate:
        examples = sample()
        network = self._chooser.build(self._averaged(game), Probe(*examples[:2]))
        self.backend = self._chooser.backend
        return network

    def checkpoint(self, game: Game) -> tuple[bytes, Arrays]:
        predictor = self._averaged(game)
        return to_onnx(predictor, game.encoding.shape), weights_of(predictor.network)

    def move_to(self, game: Game) -> None:
        self._take_up(game, self._built(game, weights_of(self._average), fit=True))
        self._first_step = self.steps  # The new optimiser needs its warm-up.

    def arrays(self) -> dict[str, Arrays]:
        return {
            "network": weights_of(self._network),
            "average": weights_of(self._average),
            "optimiser": self._optimiser.arrays(),
        }

    def restore(self, arrays: dict[str, Arrays]) -> None:
        load_weights(self._network, arrays["network"])
        load_weights(self._average, arrays["average"])
        self._optimiser.restore(arrays.get("optimiser", {}))

    def _find_gradient(self, game: Game, examples: Examples) -> Losses:
        self._network.zero_grad()
        with torch.random.fork_rng(devices=[]):  # A user's dropout follows the seed too.
            torch.default_generator.manual_seed(hash((self._seed, self.steps)))
            parts = self._losses(game, examples)
        parts.sum().backward()
        return Losses(*parts.tolist())

    def _gradient_norm(self) -> float:
        slopes = [weight.grad for weight in self._network.parameters() if weight.grad is not None]
        return nn.utils.get_total_norm(slopes).item()

    @torch.no_grad()
    def _update(self, rate: float, share_of_average: float) -> None:
        self._optimiser.step(rate)
        for mean, latest in self._pairs:
            mean.lerp_(latest, share_of_average) if mean.is_floating_point() else mean.copy_(latest)

    def _built(self, game: Game, weights: Arrays | None, fit: bool = False) -> Predictor:
        predictor = build_network(game, self._model.shape(), self._model._target_, self._seed)
        if weights:
            load_weights(predictor.network, fitted(weights, predictor.network) if fit else weights)
        return predictor

    def _take_up(self, game: Game, predictor: Predictor) -> None:
        self._game, self._predictor = game, predictor
        self._network = copy.deepcopy(predictor.network).to(self._device).train()
        self._average = copy.deepcopy(self._network)
        self._optimiser = self._new_optimiser()
        self._twins: dict[Game, nn.Module] = {}
        states = self._average.state_dict(), self._network.state_dict()
        self._pairs = list(zip(*(state.values() for state in states), strict=True))

    def _new_optimiser(self) -> Optimiser | OwnOptimiser:
        settings = self._settings
        if settings.optimiser._target_:
            own = OwnOptimiser(settings.optimiser, self._network)
            self._peak_rate = own.peak_rate if settings.rate is None else settings.rate
            return own
        blank = torch.zeros(2, *self._game.encoding.shape)
        hidden = hidden_matrices(self._predictor.network, blank)
        return Optimiser(self._network, hidden, settings.weight_decay)

    def _averaged(self, game: Game) -> Predictor:
        """The averaged network as it is now, on the CPU."""
        self._predictor.network.load_state_dict(self._average.state_dict())
        if not all(weight.isfinite().all() for weight in self._predictor.state_dict().values()):
            raise FloatingPointError("the network's weights are not finite")
        if game == self._game:
            return self._predictor
        return self._built(game, weights_of(self._average), fit=True)

    def _on(self, game: Game, observations: Tensor) -> Sequence[Tensor]:
        """On another board, a twin runs with our weights, so that the gradient is ours."""
        if game == self._game:
            return self._network(observations)
        if game not in self._twins:
            self._twins[game] = self._built(game, None).network.to(self._device).train()
        twin, tensors = self._twins[game], self._network.state_dict(keep_vars=True)
        tensors[BY_PLACE] = stretched_bias(tensors[BY_PLACE], twin.get_parameter(BY_PLACE).shape)
        return torch.func.functional_call(twin, tensors, observations)

    def _losses(self, game: Game, examples: Examples) -> Tensor:
        batch = Batch(game, examples, self._device)
        observations = batch.observations
        if observations.ndim == 4 and self._device.type == "cpu" and self._is_ours:
            observations = observations.contiguous(memory_format=torch.channels_last)
        is_reduced = self.precision == "bfloat16"
        with torch.autocast(self._device.type, torch.bfloat16) if is_reduced else nullcontext():
            outputs = self._on(game, observations)
        outputs = [part.float() if part.is_floating_point() else part for part in outputs]
        parts = losses(outputs[0], outputs[1], batch.legal, batch.policies, batch.values)
        if self._own_loss is None:
            return parts
        return torch.cat([parts, self._own_loss(self._network, outputs, batch)[None]])

    @property
    def _is_ours(self) -> bool:
        """A user's module may call `view`, which needs the usual memory layout."""
        return isinstance(self._network, PolicyValueNet)
