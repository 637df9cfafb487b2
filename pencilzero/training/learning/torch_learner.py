"""Learn any PyTorch module: a residual network, or a user's own."""

import copy
import functools
import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext

import torch
from torch import Tensor, nn

from pencilzero.envs.core.game import Game
from pencilzero.mcts.network import NetworkEvaluator
from pencilzero.models.inference.backends import BackendChooser, Probe
from pencilzero.models.modules import Predictor, load_weights, seeded, weights_of
from pencilzero.training.learning.learner import Learner, LearnerState, Losses, Sample
from pencilzero.training.learning.torch_gradient import Replica
from pencilzero.training.learning.torch_optimiser import Optimiser, hidden_matrices
from pencilzero.training.learning.user_learning import Batch, OwnLoss, OwnOptimiser
from pencilzero.training.plan import Plan
from pencilzero.training.targets import Examples

_LEAST_SHARD = 128


class TorchLearner(Learner):
    def __init__(
        self, game: Game, state: LearnerState, plan: Plan, steps: int, say: Callable[[str], None]
    ) -> None:
        super().__init__(plan, steps, _LEAST_SHARD)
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
            self._add_gradient(0, self._game, examples)
            took = time.perf_counter() - began
            quickest[self.precision] = min(quickest[self.precision], took)
        is_quicker = quickest["bfloat16"] < 0.95 * quickest["float32"]
        self.precision = "bfloat16" if is_quicker else "float32"
        self._network.load_state_dict(buffers)
        self._replicas[0].take_gradients()

    def warm_up(self, sample: Sample) -> None:
        """Choose the precision, and let a fault in the user's code show before the first save."""
        if not self._plan.deterministic:  # There, nothing may depend on a timing.
            self._choose_precision(sample())
        if self._learning.optimiser or self._learning.loss:
            twin = copy.copy(self)
            twin._take_up(self._game, self._predictor)
            twin._add_gradient(0, self._game, sample())
            twin._update([0], 0.0, 0)
            twin._optimiser.arrays()

    def evaluator(self, game: Game, sample: Sample) -> NetworkEvaluator:
        examples = sample()
        network = self._chooser.build(self._averaged(game), Probe(*examples[:2]))
        self.backend = self._chooser.backend
        return network

    def move_to(self, game: Game) -> None:
        with self._lock:
            self._take_up(game, self._carried_over(game))
        self._first_step = self.steps  # The new optimiser needs its warm-up.

    def state(self) -> LearnerState:
        with self._lock:
            return {
                "network": weights_of(self._network),
                "average": weights_of(self._average),
                "optimiser": self._optimiser.arrays(),
            }

    def _add_gradient(self, shard: int, game: Game, examples: Examples) -> Losses:
        replica, batch = self._replicas[shard], Batch(game, examples, self._device)
        # A user's dropout follows the seed too. Such code learns on one thread.
        is_own = not self._plan.machine.shares_learning
        with seeded(hash((self._plan.seed, self.steps)), self._device) if is_own else nullcontext():
            parts = replica.losses(game, batch, self.precision == "bfloat16", self._own_loss)
        parts = parts / self._shards_a_batch
        parts.sum().backward()
        return Losses(*parts.tolist())

    @torch.no_grad()
    def _update(self, shards: Sequence[int], rate: float, part: int) -> float:
        with self._lock:
            found = (self._replicas[shard].take_gradients() for shard in shards)
            for weight, *each in zip(self._weights, *found, strict=True):
                # A shard that was under way while the board grew has left none here.
                gradients = [gradient for gradient in each if gradient is not None]
                weight.grad = functools.reduce(Tensor.add_, gradients) if gradients else None
            norm = nn.utils.get_total_norm([w.grad for w in self._weights if w.grad is not None])
            self._optimiser.step(rate)
            self._network.zero_grad()
            torch._foreach_lerp_(self._means, self._latest, self._share_of_average())
            if self._counts:
                torch._foreach_copy_([own for own, _ in self._counts], [c for _, c in self._counts])
        return norm.item() ** 2

    def _carried_over(self, game: Game) -> Predictor:
        """Build the averaged network for another board."""
        network = self._plan.network
        return network.predictor(game, network.carried_over(weights_of(self._average), game))

    def _take_up(self, game: Game, predictor: Predictor) -> None:
        self._game, self._predictor = game, predictor
        self._network = copy.deepcopy(predictor.network).to(self._device).train()
        self._average = copy.deepcopy(self._network)
        self._optimiser = self._new_optimiser()
        self._weights, is_alone = list(self._network.parameters()), self._shards == 1
        self._replicas = [
            Replica(self._network, self._plan.network, game, is_alone) for _ in range(self._shards)
        ]
        # The average's tensors and the network's, as lists that one kernel takes whole.
        states = self._average.state_dict(), self._network.state_dict()
        pairs = list(zip(*(state.values() for state in states), strict=True))
        self._means, self._latest = zip(*(p for p in pairs if p[0].is_floating_point()))
        self._counts = [pair for pair in pairs if not pair[0].is_floating_point()]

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
        with self._lock:
            self._predictor.network.load_state_dict(self._average.state_dict())
        if not all(weight.isfinite().all() for weight in self._predictor.state_dict().values()):
            raise FloatingPointError("the network's weights are not finite")
        return self._predictor if game == self._game else self._carried_over(game)
