"""The settings of a run, as the user gives them. `plan.py` has them with every choice made."""

import importlib.util
import re
from dataclasses import dataclass
from typing import Any

from pencilzero.base.errors import UserError
from pencilzero.mcts.options import ALGORITHMS, SearchOptions
from pencilzero.models.families import FAMILIES
from pencilzero.models.family import Family
from pencilzero.settings.game import InstanceSettings
from pencilzero.settings.schema import group, seed_setting, setting

LOCAL = "local"
"""The `cluster.address` that starts Ray on this machine."""
_SEARCH = SearchOptions()


@dataclass
class Budget:
    minutes: float | None = setting(
        None, "wall time since self-play began, over all starts, rating included", 0.001
    )
    games: int | None = setting(None, "of self-play", 1)
    steps: int | None = setting(None, "of learning", 1)
    until: str | None = setting(
        None, "double the time until that gains little, within any other limit", choices=("flat",)
    )
    least_gain: float | None = setting(
        None, "for until=flat, what a doubling must gain: 20 Elo, or 1 point of solve rate", 0
    )


@dataclass
class Model:
    family: str = setting(
        "auto", "or just model=tables; auto takes tables on a grid", choices=("auto", *FAMILIES)
    )
    blocks: int | None = setting(None, "the network's depth", 1, 64)
    width: int | None = setting(
        None, "the features of a cell; with tables, a multiple of 32", 4, 1024
    )
    _target_: str | None = setting(None, "a torch module of your own, as package.module.Class")
    args: dict[str, Any] = setting({}, "its keyword arguments")

    def shape(self) -> dict[str, Any]:
        """Return the parts of the network's shape that are given."""
        sizes = {"blocks": self.blocks, "width": self.width}
        return {key: size for key, size in sizes.items() if size is not None} | self.args

    def agreed(self, network: Family) -> Family:
        """Return a stored network, ready to build. Raises UserError if these settings differ."""
        network = network.named(self._target_)
        if self.family not in ("auto", network.name):
            raise UserError(f"its model is {network.name}, not {self.family}")
        for key, value in self.shape().items():
            if value != (own := network.shape.get(key)):
                raise UserError(f"its model's {key} is {own}, not {value}; leave model.{key} out")
        return network


@dataclass
class Search:
    algorithm: str = setting("gumbel", "or just search=puct", choices=ALGORITHMS)
    simulations: int | None = setting(
        None, "for each move: 16 with tables, and otherwise 32", 1, 100_000
    )
    proofs: bool = setting(True, "prove wins, losses and draws in the tree")
    narrows: bool = setting(True, "try only the moves that a game's hook `narrow` leaves")
    cache: bool = setting(True, "remember the network's answers")
    reuse: bool = setting(True, "keep the subtree of the move played")
    leaves: int = setting(1, "leaves of one tree in a batch, kept apart by virtual loss", 1, 256)
    c_puct: float = setting(_SEARCH.c_puct, "PUCT: the prior's weight against the value", 0, 100)
    noise: float = setting(_SEARCH.noise, "PUCT: the share of Dirichlet noise at the root", 0, 0.99)
    considered: int = setting(
        _SEARCH.considered, "Gumbel: the moves that enter sequential halving", 1, 4096
    )
    value_scale: float = setting(
        _SEARCH.value_scale, "Gumbel: the weight of the value against a logit", 0, 100
    )


@dataclass
class SelfPlay:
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
        None, "up to 1024, by the budget; four times that on CUDA", 2, 65_536
    )
    rate: float | None = setting(
        None, "its peak: 0.02 with tables, otherwise 0.015; less from trained weights", 0
    )
    weight_decay: float = setting(0.02, "of the hidden matrices", 0, 1)
    replays: float = setting(
        4.0, "how often a position is learned from, at most, on average", 0.01, 1000
    )
    buffer: int | None = setting(None, "the most positions to keep", 100, 10**9)
    optimiser: OwnCode = group(OwnCode, "a torch optimiser in place of Muon and Adam")
    loss: OwnCode = group(OwnCode, "a function or class of your own, whose result joins the loss")


@dataclass
class Rating:
    share: float = setting(0.09, "of the run's time; 0 turns rating off", 0, 0.1)
    simulations: int = setting(32, "for each move of a rated network", 0, 100_000)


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
        "auto", "auto takes CUDA where there is a card", choices=("auto", "cpu", "cuda", "mps")
    )
    deterministic: bool = setting(
        False, "one thread, and identical weights for the same seed and budget.steps"
    )
    grow: bool = setting(True, "begin on smaller boards, where the game's size is an option")
    vary: dict[str, Any] = setting({}, 'one agent for several sizes, as in "vary.size=[7,9,11]"')
    budget: Budget = group(Budget, "the first limit reached ends the run; with none, 10 minutes")
    model: Model = group(Model, "sizes that you leave open follow the cores and minutes")
    search: Search = group(Search)
    selfplay: SelfPlay = group(SelfPlay)
    learning: Learning = group(Learning)
    rating: Rating = group(Rating)
    cluster: Cluster = group(Cluster, "self-play as Ray actors; needs the extra `cluster`")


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
    if settings.budget.until and (settings.deterministic or not settings.rating.share):
        raise UserError(
            "budget.until=flat needs ratings and time: no deterministic or rating.share=0"
        )
    if settings.budget.least_gain is not None and not settings.budget.until:
        raise UserError("budget.least_gain is for budget.until=flat")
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
