"""The settings of a run. `configs/train.yaml` has their defaults and meanings."""

import copy
import importlib.util
import math
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from pencilzero.configs.presets import preset
from pencilzero.envs.core.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.machine import usable_cores
from pencilzero.mcts.options import ALGORITHMS, SearchOptions
from pencilzero.models.shape import (
    RESIDUAL,
    TABLES,
    TYPICAL_MINUTES,
    default_family,
    is_tables,
    residual_shape,
    table_blocks,
    trunk_kind,
)
from pencilzero.models.stored import require_target
from pencilzero.settings import LARGEST_SEED, GameSettings, one_of, require_within
from pencilzero.training.records import bytes_per_position
from pencilzero.training.replay import Window

DEFAULT_MINUTES = 10.0
LOCAL = "local"
"""The `cluster.address` that starts Ray on this machine."""
LONGEST_RATING = 20.0
"""In seconds."""
_BUFFER_BYTES = 200 * 2**20


class Recipe(NamedTuple):
    """The defaults that differ between the families of networks."""

    simulations: int
    batch_size: int
    rate: float
    window: Window


RECIPES = {
    # Tables play so many games that a position is soon outdated, and is best forgotten.
    TABLES: Recipe(16, 64, 0.02, Window(share=0.12, least=3000)),
    RESIDUAL: Recipe(32, 256, 0.015, Window(share=0.4, least=10_000)),
}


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
    family: str
    blocks: int | None
    width: int | None
    _target_: str | None
    args: dict[str, Any]

    def shape(self) -> dict[str, Any]:
        """The network's keyword arguments."""
        sizes = {"blocks": self.blocks, "width": self.width}
        if self.family == TABLES:
            return {"family": TABLES, "blocks": self.blocks}
        return {key: size for key, size in sizes.items() if size is not None} | self.args

    def take_shape_of(self, network: dict[str, Any]) -> None:
        """Fill what is left open from a stored network's description, and refuse what differs."""
        require_target(network, self._target_)
        family = TABLES if is_tables(network) else RESIDUAL
        if self.family not in ("auto", family):
            raise UserError(f"its model is {family}, not {self.family}")
        for key, value in self.shape().items():
            if value not in (None, theirs := network["shape"].get(key)):
                raise UserError(f"its model's {key} is {theirs}, not {value}")
        self.family, self.args = family, dict(network["shape"])
        if family == TABLES:
            del self.args["family"]
        self.blocks, self.width = self.args.pop("blocks", None), self.args.pop("width", None)


@dataclass
class SearchSettings:
    algorithm: str
    simulations: int | None
    proofs: bool
    cache: bool
    reuse: bool
    leaves: int
    c_puct: float
    noise: float
    considered: int
    value_scale: float

    def options(self) -> SearchOptions:
        own = {key: value for key, value in vars(self).items() if key in SearchOptions._fields}
        return SearchOptions(gumbel=self.algorithm == "gumbel", noisy=True, **own)


@dataclass
class SelfPlaySettings:
    backend: str
    games: int | None
    opening_moves: int | None
    restarts: float
    td_lambda: float


@dataclass
class Learning:
    batch_size: int | None
    rate: float | None
    weight_decay: float
    replays: float
    buffer: int | None


@dataclass
class Rating:
    share: float
    simulations: int

    def last_seconds(self, total: float) -> float:
        """The time for the last rating of a run that takes so long."""
        return min(self.share / 2 * total, LONGEST_RATING)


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
    grow: bool
    budget: Budget
    model: Model
    search: SearchSettings
    selfplay: SelfPlaySettings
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
    "selfplay.td_lambda": (0, 1),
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
    settings.search.algorithm = one_of("search.algorithm", settings.search.algorithm, ALGORITHMS)
    settings.selfplay.backend = one_of(
        "selfplay.backend", settings.selfplay.backend, ("auto", "torch", "onnx", "int8")
    )
    settings.model.family = one_of("model", settings.model.family, ("auto", TABLES, RESIDUAL))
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
    learning = settings.learning
    settings.env = {"name": game.name, **game.options}
    settings.cores = 1 if settings.deterministic else settings.cores or usable_cores()
    if not (budget.minutes or budget.games or budget.steps):
        budget.minutes = DEFAULT_MINUTES
    model.family = _family(settings, game)
    if model.family == TABLES:
        model.blocks = model.blocks or table_blocks(game)
    elif model._target_ is None:
        shape = residual_shape(game, budget.minutes or TYPICAL_MINUTES) | model.shape()
        model.blocks, model.width = shape["blocks"], shape["width"]
    recipe = RECIPES[model.family]
    settings.search.simulations = settings.search.simulations or recipe.simulations
    learning.batch_size = learning.batch_size or recipe.batch_size
    learning.rate = recipe.rate if learning.rate is None else learning.rate
    settings.grow &= model._target_ is None
    if selfplay.games is None:
        # The learner sees a game only when it ends, so long games are played fewer at a time.
        work = game.longest * game.encoding.place_count
        games = 2 ** min(max(int(math.log2(500_000 / work)), 5), 8)
        selfplay.games = games // 4 if model.family == TABLES else games  # They need no batch.
    if selfplay.opening_moves is None:
        usual = 0 if game.has_generator else min(game.longest // 4, 8)
        selfplay.opening_moves = preset(game.name).opening_moves or usual
    if learning.buffer is None:
        learning.buffer = min(_BUFFER_BYTES // bytes_per_position(game), 1_000_000)
    return settings


def _family(settings: TrainSettings, game: Game) -> str:
    """Settings that only a residual network can follow make that the choice."""
    model = settings.model
    for_residual = {
        "model._target_": model._target_ is not None,
        "model.width": model.width is not None,
        "selfplay.backend": settings.selfplay.backend != "auto",
        "device": settings.device not in ("auto", "cpu"),
    }
    given = [key for key, is_given in for_residual.items() if is_given]
    if model.family == "auto":
        return RESIDUAL if given or model.blocks else default_family(game)
    if model.family == TABLES and trunk_kind(game.encoding) != "board":
        raise UserError(f"model=tables needs a game on a grid, and {game.name} has none")
    if model.family == TABLES and given:
        raise UserError(f"a table network takes no {given[0]}; that is for model=residual")
    return model.family
