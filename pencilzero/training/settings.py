"""The settings of a run, as the user gives them."""

import importlib.util
import re
from dataclasses import dataclass
from typing import Any

from pencilzero.base.errors import UserError
from pencilzero.configs import group, seed_setting, setting
from pencilzero.mcts.options import SearchSettings
from pencilzero.models.checkpoint import require_target
from pencilzero.models.inference.devices import Device, choose_device
from pencilzero.models.shape import (
    FAMILIES,
    RESIDUAL,
    TABLES,
    is_tables,
)
from pencilzero.settings.schema import InstanceSettings

LOCAL = "local"
"""The `cluster.address` that starts Ray on this machine."""
LONGEST_RATING = 20.0
"""In seconds."""


@dataclass
class Budget:
    minutes: float | None = setting(
        None, "wall time since self-play began, over all starts, rating included", 0.001
    )
    games: int | None = setting(None, "of self-play", 1)
    steps: int | None = setting(None, "of learning", 1)

    def share_used(self, seconds: float, games: int, steps: int) -> float:
        limits = (seconds / 60, self.minutes), (games, self.games), (steps, self.steps)
        return max(used / limit for used, limit in limits if limit)


@dataclass
class Model:
    family: str = setting(
        "auto", "or just model=tables; auto takes tables on a grid", choices=FAMILIES
    )
    blocks: int | None = setting(None, "the network's depth", 1, 64)
    width: int | None = setting(None, "of a residual network", 4, 1024)
    _target_: str | None = setting(None, "a torch module of your own, as package.module.Class")
    args: dict[str, Any] = setting({}, "its keyword arguments")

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
class SelfPlaySettings:
    backend: str = setting(
        "auto", "auto takes the fastest that is accurate", choices=("auto", "torch", "onnx", "int8")
    )
    games: int | None = setting(None, "games at once, on each thread that plays", 1, 65_536)
    opening_moves: int | None = setting(
        None, "a game begins with up to this many random moves", 0, 10_000
    )
    restarts: float = setting(0.5, "the share of games that branch off an earlier one", 0, 0.99)
    td_lambda: float = setting(0.9, "the value target: 0 is the search's value, 1 the result", 0, 1)


@dataclass
class OwnCode:
    _target_: str | None = setting(None, "as package.module.Name")
    args: dict[str, Any] = setting({}, "its keyword arguments")


@dataclass
class Learning:
    batch_size: int | None = setting(
        None, "64 with tables, 1024 on CUDA, and otherwise 256", 2, 65_536
    )
    rate: float | None = setting(None, "its peak: 0.02 with tables, and otherwise 0.015", 0)
    weight_decay: float = setting(0.02, "of the hidden matrices", 0, 1)
    replays: float = setting(
        4.0, "how often a position is learned from, at most, on average", 0.01, 1000
    )
    buffer: int | None = setting(None, "the most positions to keep", 100, 10**9)
    optimiser: OwnCode = group(OwnCode, "a torch optimiser in place of Muon and Adam")
    loss: OwnCode = group(OwnCode, "a function or class of your own, whose result joins the loss")

    @property
    def needs_finals(self) -> bool:
        """Only a user's loss is shown how each game ended."""
        return self.loss._target_ is not None

    def targets(self) -> dict[str, str | None]:
        return {"optimiser": self.optimiser._target_, "loss": self.loss._target_}


@dataclass
class Rating:
    share: float = setting(0.06, "of the run's time; 0 turns rating off", 0, 0.1)
    simulations: int = setting(32, "for each move of a rated network", 0, 100_000)

    def last_seconds(self, total: float) -> float:
        """The time for the last rating of a run that takes so long."""
        return min(self.share / 2 * total, LONGEST_RATING)


@dataclass
class Cluster:
    address: str | None = setting(
        None, "HOST:PORT of a Ray cluster's head, or local to start Ray on this machine"
    )
    workers: int | None = setting(None, "at most this many: one for each CPU that Ray has", 1, 4096)
    staleness: int = setting(
        8, "drop the games of a worker whose weights are more versions behind", 0, 10_000
    )


@dataclass(kw_only=True)
class TrainSettings(InstanceSettings):
    """`null` means that the value follows from the game, the model, the budget or the machine."""

    run_dir: str | None = setting(None, "the same folder again resumes the run: a new one in runs/")
    init: str | None = setting(
        None, "zoo, a run or a checkpoint: a new run begins with its weights"
    )
    seed: int = seed_setting()
    cores: int | None = setting(None, "all that the process may use", 1, 1024)
    device: str = setting(
        "auto", "auto takes a GPU where there is one", choices=("auto", "cpu", "cuda", "mps")
    )
    deterministic: bool = setting(
        False, "one thread, and identical weights for the same seed and budget.steps"
    )
    grow: bool = setting(True, "begin on smaller boards, where the game's size is an option")
    vary: dict[str, Any] = setting({}, "one agent for several sizes, as in 'vary.size=[7,9,11]'")
    budget: Budget = group(Budget, "the first limit reached ends the run; with none, 10 minutes")
    model: Model = group(Model, "fixed at a run's first start")
    search: SearchSettings = group(SearchSettings)
    selfplay: SelfPlaySettings = group(SelfPlaySettings)
    learning: Learning = group(Learning)
    rating: Rating = group(Rating)
    cluster: Cluster = group(Cluster, "self-play as Ray actors; needs the extra `cluster`")

    @property
    def learning_device(self) -> Device:
        """It needs the model's family to be resolved."""
        if self.model.family == TABLES:
            return Device("cpu", "tables are compiled for it; model=residual can use a GPU")
        if self.deterministic:
            return Device("cpu", "deterministic=true keeps to it")
        return choose_device(self.device)

    @property
    def plays_on_gpu(self) -> bool:
        """Never on MPS, which aborts when several threads call it."""
        is_local_torch = self.cluster.address is None and self.selfplay.backend in ("auto", "torch")
        return is_local_torch and self.learning_device.kind == "cuda"

    @property
    def playing_cores(self) -> int:
        """This machine's cores that only play. The others learn, and one is enough for a GPU."""
        if self.cluster.address not in (None, LOCAL):
            return 0
        return (
            (self.cores or 1) // 2 if self.learning_device.kind == "cpu" else (self.cores or 1) - 1
        )

    @property
    def actors(self) -> int:
        """With a GPU a core has two, so that one searches while the other waits."""
        return self.playing_cores * (2 if self.plays_on_gpu else 1)


def validate(settings: TrainSettings) -> None:
    """Refuse settings that do not go together."""
    learning = settings.learning
    own_code: dict[str, Model | OwnCode] = {
        "model": settings.model,
        "learning.optimiser": learning.optimiser,
        "learning.loss": learning.loss,
    }
    for key, code in own_code.items():
        if code.args and not code._target_:
            raise UserError(f"{key}.args are for code of your own; name it with {key}._target_")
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
