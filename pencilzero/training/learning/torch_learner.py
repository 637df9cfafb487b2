"""Learn any PyTorch module: a residual network, or a user's own."""

import copy
import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from pencilzero.envs.core.game import Game
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.models.inference.backends import BackendChooser, Probe
from pencilzero.models.modules import Predictor, load_weights, seeded, weights_of
from pencilzero.models.residual.module import PLACE_BIAS, ResidualNet, stretched
from pencilzero.training.learning.learner import Draw, Learner, LearnerState, Losses, Sample
from pencilzero.training.learning.torch_optimiser import Optimiser, hidden_matrices
from pencilzero.training.learning.user_learning import Batch, OwnLoss, OwnOptimiser
from pencilzero.training.plan import Plan
from pencilzero.training.targets import Examples


def losses(logits: Tensor, wins: Tensor, legal: Tensor, policies: Tensor, values: Tensor) -> Tensor:
    """Return the cross-entropies of the policy and of the value. Illegal moves take no part."""
    log_priors = logits.masked_fill(~legal, -1e9).log_softmax(dim=1)
    seats = values.shape[1]
    if seats == 1:
        value = functional.binary_cross_entropy_with_logits(wins, (values + 1) / 2)
    else:
        value = functional.cross_entropy(wins, (values * (seats - 1) + 1) / seats)
    return torch.stack([-(policies * log_priors).sum(dim=1).mean(), value])


class TorchLearner(Learner):
    def __init__(
        self, game: Game, state: LearnerState, plan: Plan, steps: int, say: Callable[[str], None]
    ) -> None:
        super().__init__(plan, steps)
        self._learning, self._lock = plan.learning, threading.Lock()
        machine, backend = plan.machine, plan.selfplay.backend
        self._device = torch.device(machine.device.kind)
        if plan.deterministic and backend == "auto":  # Nothing may depend on a timing.
            backend = "onnx"
        gpu = self._device if machine.plays_on_gpu else None
        self._chooser = BackendChooser(backend, say, plan.plays_in_processes, gpu)
        self._own_loss = OwnLoss(plan.learning.loss) if plan.learning.loss else None
        self._take_up(game, plan.network.predictor(game, state["network"]))
        load_weights(self._average, state["average"])
        if "optimiser" in state:
            self._optimiser.restore(state["optimiser"])

    def learn(self, draw: Draw, share_of_budget: float) -> bool:
        if (drawn := draw(self._learning.batch_size)) is None:
            return False
        with self._lock:
            self._require_finite(losses := self._find_gradient(*drawn))
            self._count_step(losses, self._update(self.rate(share_of_budget)))
        return True

    def _choose_precision(self, examples: Examples) -> None:
        """Learn in bfloat16 where the processor makes that quicker."""
        if self._device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
            self.precision = "bfloat16"
        has_mkldnn = self._device.type == "cpu" and torch.backends.mkldnn.is_available()
        if not has_mkldnn or not torch.ops.mkldnn._is_mkldnn_bf16_supported():
            return
        buffers = copy.deepcopy(self._network.state_dict())
        quickest = {"float32": math.inf, "bfloat16": math.inf}
        for self.precision in ("float32", "bfloat16") * 3:
            began = time.perf_counter()
            self._losses(self._game, examples).sum().backward()
            took = time.perf_counter() - began
            quickest[self.precision] = min(quickest[self.precision], took)
        is_quicker = quickest["bfloat16"] < 0.95 * quickest["float32"]
        self.precision = "bfloat16" if is_quicker else "float32"
        self._network.load_state_dict(buffers)

    def warm_up(self, sample: Sample) -> None:
        """Choose the precision, and let a fault in the user's code show before the first save."""
        if not self._plan.deterministic:  # There, nothing may depend on a timing.
            self._choose_precision(sample())
        if self._learning.optimiser or self._learning.loss:
            twin = copy.copy(self)
            twin._take_up(self._game, self._predictor)
            twin._find_gradient(self._game, sample())
            twin._optimiser.step(0.0)
            twin._optimiser.arrays()

    def evaluator(self, game: Game, sample: Sample) -> NetworkEvaluator:
        examples = sample()
        network = self._chooser.build(self._averaged(game), Probe(*examples[:2]))
        self.backend = self._chooser.backend
        return network

    def move_to(self, game: Game) -> None:
        self._take_up(game, self._carried_over(game))
        self._first_step = self.steps  # The new optimiser needs its warm-up.

    def state(self) -> LearnerState:
        with self._lock:
            return {
                "network": weights_of(self._network),
                "average": weights_of(self._average),
                "optimiser": self._optimiser.arrays(),
            }

    def _find_gradient(self, game: Game, examples: Examples) -> Losses:
        self._network.zero_grad()
        with seeded(hash((self._plan.seed, self.steps))):  # A user's dropout follows the seed too.
            parts = self._losses(game, examples)
        parts.sum().backward()
        return Losses(*parts.tolist())

    @torch.no_grad()
    def _update(self, rate: float) -> float:
        """Step along the gradient, move the average after, and return the gradient's norm."""
        share_of_average = self._share_of_average()
        gradients = [w.grad for w in self._network.parameters() if w.grad is not None]
        norm = nn.utils.get_total_norm(gradients)
        self._optimiser.step(rate)
        for mean, latest in self._pairs:
            mean.lerp_(latest, share_of_average) if mean.is_floating_point() else mean.copy_(latest)
        return norm.item()

    def _carried_over(self, game: Game) -> Predictor:
        """Build the averaged network for another board."""
        network = self._plan.network
        return network.predictor(game, network.carried_over(weights_of(self._average), game))

    def _take_up(self, game: Game, predictor: Predictor) -> None:
        self._game, self._predictor = game, predictor
        self._network = copy.deepcopy(predictor.network).to(self._device).train()
        self._average = copy.deepcopy(self._network)
        self._optimiser = self._new_optimiser()
        self._twins: dict[Game, nn.Module] = {}
        states = self._average.state_dict(), self._network.state_dict()
        self._pairs = list(zip(*(state.values() for state in states), strict=True))

    def _new_optimiser(self) -> Optimiser | OwnOptimiser:
        plan = self._learning
        if plan.optimiser:
            own = OwnOptimiser(plan.optimiser, self._network)
            self._peak_rate = own.peak_rate if plan.takes_optimisers_rate else plan.rate
            return own
        blank = torch.zeros(2, *self._game.encoding.shape)
        hidden = hidden_matrices(self._predictor.network, blank)
        return Optimiser(self._network, hidden, plan.weight_decay)

    def _averaged(self, game: Game) -> Predictor:
        """Return the averaged network as it is now, on the CPU."""
        self._predictor.network.load_state_dict(self._average.state_dict())
        if not all(weight.isfinite().all() for weight in self._predictor.state_dict().values()):
            raise FloatingPointError("the network's weights are not finite")
        return self._predictor if game == self._game else self._carried_over(game)

    def _on(self, game: Game, observations: Tensor) -> Sequence[Tensor]:
        """Run the network. On another board a twin runs with our weights, for their gradient."""
        if game == self._game:
            return self._network(observations)
        if game not in self._twins:
            self._twins[game] = self._plan.network.predictor(game).network.to(self._device).train()
        twin, tensors = self._twins[game], self._network.state_dict(keep_vars=True)
        tensors[PLACE_BIAS] = stretched(tensors[PLACE_BIAS], twin.get_parameter(PLACE_BIAS).shape)
        return torch.func.functional_call(twin, tensors, observations)

    def _losses(self, game: Game, examples: Examples) -> Tensor:
        batch = Batch(game, examples, self._device)
        observations = batch.observations
        # Only our own module gets the quicker memory layout, as a user's may call `view`.
        is_ours = isinstance(self._network, ResidualNet)
        if observations.ndim == 4 and self._device.type == "cpu" and is_ours:
            observations = observations.contiguous(memory_format=torch.channels_last)
        is_reduced = self.precision == "bfloat16"
        with torch.autocast(self._device.type, torch.bfloat16) if is_reduced else nullcontext():
            outputs = self._on(game, observations)
        outputs = [part.float() if part.is_floating_point() else part for part in outputs]
        parts = losses(outputs[0], outputs[1], batch.legal, batch.policies, batch.values)
        if self._own_loss is None:
            return parts
        return torch.cat([parts, self._own_loss(self._network, outputs, batch)[None]])
