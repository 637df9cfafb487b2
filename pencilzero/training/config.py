"""The settings of a run. `configs/train.yaml` has their defaults and meanings."""

import copy
import importlib.util
import math
import re
from dataclasses import dataclass
from typing import Any

from pencilzero.configs.presets import preset
from pencilzero.envs.core.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.machine import usable_cores
from pencilzero.mcts.options import SearchOptions
from pencilzero.models.shape import TYPICAL_MINUTES, default_shape
from pencilzero.models.stored import require_target
from pencilzero.settings import LARGEST_SEED, GameSettings, one_of, require_within

DEFAULT_MINUTES = 10.0
LOCAL = "local"
"""The `cluster.address` that starts Ray on this machine."""
_BUFFER_BYTES = 200 * 2**20


@dataclass
class Budget:
    minutes: float | None
    games: int | None
    steps: int | None

    def share_used(self, seconds: float, games: int, steps: int) -> float:
        limits = (seconds / 60, self.minutes), (games, self.games), (steps, self.steps)
        return max(used / limit for used, limit in limits if limit)


@dataclass
class Model:
    blocks: int | None
    width: int | None
    _target_: str | None
    args: dict[str, Any]

    def shape(self) -> dict[str, Any]:
        """The network's keyword arguments."""
        sizes = {"blocks": self.blocks, "width": self.width}
        return {key: size for key, size in sizes.items() if size is not None} | self.args

    def take_shape_of(self, network: dict[str, Any]) -> None:
        """Fill what is left open from a stored network's description, and refuse what differs."""
        require_target(network, self._target_)
        for key, value in self.shape().items():
            if (theirs := network["shape"].get(key)) != value:
                raise UserError(f"its model's {key} is {theirs}, not {value}")
        self.args = dict(network["shape"])
        self.blocks, self.width = self.args.pop("blocks", None), self.args.pop("width", None)


@dataclass
class Search:
    algorithm: str
    simulations: int
    proofs: bool
    cache: bool
    reuse: bool
    leaves: int
    c_puct: float
    noise: float
    considered: int
    value_scale: float

    def options(self) -> SearchOptions:
        return SearchOptions(
            gumbel=self.algorithm == "gumbel",
            proofs=self.proofs,
            leaves=self.leaves,
            noisy=True,
            c_puct=self.c_puct,
            noise_share=self.noise,
            considered=self.considered,
            value_scale=self.value_scale,
        )


@dataclass
class SelfPlay:
    backend: str
    games: int | None
    opening_moves: int | None
    restarts: float
    lookahead: float


@dataclass
class Learning:
    batch_size: int
    rate: float
    weight_decay: float
    replays: float
    buffer: int | None


@dataclass
class Rating:
    share: float
    simulations: int


@dataclass
class Cluster:
    address: str | None
    workers: int | None
    staleness: int


@dataclass(kw_only=True)
class TrainSettings(GameSettings):
    run_dir: str | None
    init: str | None
    seed: int
    cores: int | None
    device: str
    deterministic: bool
    budget: Budget
    model: Model
    search: Search
    selfplay: SelfPlay
    learning: Learning
    rating: Rating
    cluster: Cluster

    @property
    def playing_cores(self) -> int:
        """This machine's cores that only play. The others learn."""
        return (self.cores or 1) // 2 if self.cluster.address in (None, LOCAL) else 0


_LIMITS = {
    "seed": (0, LARGEST_SEED),
    "cores": (1, 1024),
    "budget.minutes": (0.001, math.inf),
    "budget.games": (1, math.inf),
    "budget.steps": (1, math.inf),
    "model.blocks": (1, 64),
    "model.width": (4, 1024),
    "search.simulations": (1, 100_000),
    "search.leaves": (1, 256),
    "search.c_puct": (0, 100),
    "search.noise": (0, 0.99),
    "search.considered": (1, 4096),
    "search.value_scale": (0, 100),
    "selfplay.games": (1, 65_536),
    "selfplay.opening_moves": (0, 10_000),
    "selfplay.restarts": (0, 0.99),
    "selfplay.lookahead": (0, 1),
    "learning.batch_size": (2, 65_536),
    "learning.rate": (0, math.inf),
    "learning.weight_decay": (0, 1),
    "learning.replays": (0.01, 1000),
    "learning.buffer": (100, 10**9),
    "rating.share": (0, 0.1),
    "rating.simulations": (0, 100_000),
    "cluster.workers": (1, 4096),
    "cluster.staleness": (0, 10_000),
}


def validate(settings: TrainSettings) -> None:
    for key, (low, high) in _LIMITS.items():
        value: Any = settings
        for part in key.split("."):
            value = getattr(value, part)
        require_within(key, value, low, high)
    settings.device = one_of("device", settings.device, ("auto", "cpu", "cuda", "mps"))
    settings.search.algorithm = one_of(
        "search.algorithm", settings.search.algorithm, ("gumbel", "puct")
    )
    settings.selfplay.backend = one_of(
        "selfplay.backend", settings.selfplay.backend, ("auto", "torch", "onnx", "int8")
    )
    if settings.model.args and not settings.model._target_:
        raise UserError("model.args are for a module of your own; name it with model._target_")
    if settings.deterministic and settings.budget.minutes is not None:
        raise UserError("deterministic=true needs budget.steps or budget.games, not budget.minutes")
    if settings.deterministic and not (settings.budget.steps or settings.budget.games):
        raise UserError("deterministic=true needs budget.steps or budget.games")
    if settings.cluster.address is not None:
        _validate_cluster(settings)


def _validate_cluster(settings: TrainSettings) -> None:
    address = settings.cluster.address or ""
    if not re.fullmatch(rf"{LOCAL}|[^/\s]+:\d{{1,5}}", address):
        raise UserError(f"cluster.address must be {LOCAL} or HOST:PORT, not {address!r}")
    if settings.deterministic:
        raise UserError("deterministic=true cannot use a cluster, whose games arrive in any order")
    if settings.selfplay.backend == "torch":
        raise UserError("a cluster's workers run ONNX graphs; use selfplay.backend=onnx or int8")
    if not importlib.util.find_spec("ray"):
        raise UserError('cluster.address needs Ray: run pip install ".[cluster]" in the checkout')


def resolve(given: TrainSettings, game: Game) -> TrainSettings:
    """A copy in which nothing is left open."""
    settings = copy.deepcopy(given)
    budget, model, selfplay = settings.budget, settings.model, settings.selfplay
    settings.env = {"name": game.name, **game.options}
    settings.cores = 1 if settings.deterministic else settings.cores or usable_cores()
    if not (budget.minutes or budget.games or budget.steps):
        budget.minutes = DEFAULT_MINUTES
    if model._target_ is None:
        shape = default_shape(game, budget.minutes or TYPICAL_MINUTES) | model.shape()
        model.blocks, model.width = shape["blocks"], shape["width"]
    if selfplay.games is None:
        # The learner sees a game only when it ends, so long games are played fewer at a time.
        work = game.longest * game.encoding.place_count
        selfplay.games = 2 ** min(max(int(math.log2(500_000 / work)), 5), 8)
    if selfplay.opening_moves is None:
        usual = 0 if game.has_generator else min(game.longest // 4, 8)
        selfplay.opening_moves = preset(game.name).opening_moves or usual
    if settings.learning.buffer is None:
        settings.learning.buffer = min(_BUFFER_BYTES // bytes_per_position(game), 1_000_000)
    return settings


def bytes_per_position(game: Game) -> int:
    """A state, its policy target and its value target, as the buffer keeps them."""
    return 2 * game.state_size + 2 * len(game.actions) + 4 * game.seats
