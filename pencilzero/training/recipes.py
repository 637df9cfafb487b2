"""Choose the settings that a user left open, from the game, the budget and the machine."""

import dataclasses
import math
from typing import Any

import yaml

from pencilzero.base.errors import UserError
from pencilzero.base.machine import available_memory, usable_cores
from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import resized
from pencilzero.mcts.options import SearchOptions
from pencilzero.models.checkpoint import Progress
from pencilzero.models.families import FAMILIES, default_family
from pencilzero.models.family import TYPICAL_COMPUTE, Family
from pencilzero.models.inference.devices import Device, choose_device
from pencilzero.models.residual.family import Residual
from pencilzero.models.user_module import UserModule
from pencilzero.settings.files import CONFIGS
from pencilzero.training.boards import varied_sizes
from pencilzero.training.plan import (
    BudgetPlan,
    LearningPlan,
    MachinePlan,
    Plan,
    RatingPlan,
    SelfPlayPlan,
    UserCode,
    Window,
)
from pencilzero.training.settings import LOCAL, Learning, TrainSettings
from pencilzero.training.targets import bytes_per_position

DEFAULT_MINUTES = 10.0
_GPU_CORES = 60
"""The cores that a card is taken to be worth. It is a guess."""
_PRESET_COMPUTE = 240
"""With more core-minutes, a run takes a network of the usual size, and not a preset's."""
_STEPS = 16_000
"""With fewer steps, smaller batches learn more from the same games. With more, larger ones do."""
_MEASURED_BATCH = 256
"""That rule was measured up to this size. Larger batches grow only by the root of the work."""
_LONG_GAME, _FEW_SIMULATIONS = 100, 8
_FILLING_SHARE = 0.15
"""A start from trained weights plays this share of its positions before it learns."""
_NO_HEAD_START = Progress()
_LEAST_BUFFER_BYTES, _LEAST_BUFFER = 200 * 2**20, 1_000_000
_BUFFERS_SHARE = 1 / 8
"""Of the free memory, at most. Saving the buffer takes two more copies."""


def make_plan(
    settings: TrainSettings,
    game: Game,
    network: Family | None = None,
    head_start: Progress = _NO_HEAD_START,
) -> Plan:
    """Plan a run. `network` and `head_start` are given where a checkpoint has decided them."""
    family = type(network) if network else _family(settings, game)
    if not family.trains_in_torch and (needs := _needing_torch(settings)):
        raise UserError(f"model={family.name} takes no {needs[0]}; that is for model=residual")
    if settings.vary and not family.takes_any_size:
        raise UserError("vary needs one of our networks; a module of your own has one size")
    machine = _machine(settings, family, game)
    limits = {
        name: limit for name in vars(BudgetPlan()) if (limit := getattr(settings.budget, name))
    }
    budget = BudgetPlan(**limits or {"minutes": DEFAULT_MINUTES})
    if network is None and settings.model._target_:
        network = UserModule(settings.model._target_, settings.model.shape(), is_named=True)
    elif network is None:
        network = network_for(settings, game, family, machine, budget.minutes)
    selfplay = _selfplay(settings, game, network, machine)
    positions = _expected_positions(game, network, budget, machine, selfplay)
    before = budget.share_used(head_start._replace(seconds=head_start.seconds / machine.cores))
    is_long = budget.minutes > DEFAULT_MINUTES and not settings.deterministic
    learning = _learning(settings, game, network, machine, positions, 1 / (1 + before), is_long)
    return Plan(
        game,
        varied_sizes(game, settings.vary),
        network,
        settings.seed,
        settings.deterministic,
        settings.grow and network.takes_any_size and not learning.loss,
        budget,
        machine,
        selfplay,
        learning,
        RatingPlan(**vars(settings.rating)),
        head_start,
    )


def network_for(
    settings: TrainSettings, game: Game, family: type[Family], machine: MachinePlan, minutes: float
) -> Family:
    """Size a network for so many minutes on a machine, as far as the user has left that open."""
    if minutes == math.inf:  # A budget of games or steps is as large on any machine.
        compute = TYPICAL_COMPUTE * (_GPU_CORES / 2 if machine.plays_on_gpu else 1)
    else:
        compute = minutes * (_GPU_CORES if machine.plays_on_gpu else machine.cores)
    shape = _preset(game, family.name) if compute <= _PRESET_COMPUTE else {}
    boards = (resized(game, size) for size in varied_sizes(game, settings.vary))
    largest = max(boards, key=lambda board: board.encoding.place_count)
    return family.sized_for(largest, compute, **shape | settings.model.shape())


def for_next_doubling(settings: TrainSettings, seconds: float) -> TrainSettings:
    """Return the settings for the next stretch of `budget.until=flat`, after so many seconds.

    The stretches end after 1, 2, 4, 8... minutes, and each is a budget of its own.
    """
    # A stretch ends a little early, by as much of its last rating's time as that does not need.
    minutes = 2.0 ** max(math.ceil(math.log2(max(seconds, 1) / 60 / 0.9)), 0)
    budget = dataclasses.replace(
        settings.budget, minutes=min(minutes, settings.budget.minutes or math.inf)
    )
    return dataclasses.replace(settings, budget=budget)


def config_of(settings: TrainSettings, plan: Plan) -> dict[str, Any]:
    """Return the settings as a run's folder keeps them, with the plan's choices filled in."""
    config, shape = dataclasses.asdict(settings), plan.network.shape
    del config["run_dir"], config["game_file"]  # The folder may move, and must not name code.
    config |= {"env": {"name": plan.game.name, **plan.game.options}, "cores": plan.machine.cores}
    config["grow"] = plan.grow
    if not settings.budget.until:
        config["budget"] |= {k: limit for k, limit in vars(plan.budget).items() if limit < math.inf}
    sizes = {name: shape.pop(name, None) for name in ("blocks", "width")}
    config["model"] |= {"family": plan.network.name, **sizes, "args": shape}
    config["search"]["simulations"] = plan.selfplay.simulations
    config["selfplay"] = {name: getattr(plan.selfplay, name) for name in config["selfplay"]}
    config["learning"] |= {"batch_size": plan.learning.batch_size, "buffer": plan.learning.buffer}
    config["learning"]["rate"] = None if plan.learning.takes_optimisers_rate else plan.learning.rate
    return config


def _family(settings: TrainSettings, game: Game) -> type[Family]:
    model = settings.model
    if model.family != "auto" and not FAMILIES[model.family].trains_in_torch:
        return FAMILIES[model.family]
    if model._target_:
        return UserModule
    if model.family != "auto":
        return FAMILIES[model.family]
    return Residual if _needing_torch(settings) else default_family(game)


def _needing_torch(settings: TrainSettings) -> list[str]:
    """List the given settings that only a network in PyTorch can follow."""
    is_given = {
        "model._target_": settings.model._target_,
        "learning.optimiser._target_": settings.learning.optimiser._target_,
        "learning.loss._target_": settings.learning.loss._target_,
        "selfplay.backend": settings.selfplay.backend != "auto",
        "device": settings.device not in ("auto", "cpu"),
    }
    return [key for key in is_given if is_given[key]]


def _machine(settings: TrainSettings, family: type[Family], game: Game) -> MachinePlan:
    cores, cluster = settings.cores or usable_cores(), settings.cluster
    if not family.trains_in_torch:
        device = Device("cpu", f"{family.name} are compiled for it; model=residual can use a GPU")
    elif settings.deterministic:
        device = Device("cpu", "deterministic=true keeps to it")
    else:
        device = choose_device(settings.device)
    cores = 1 if settings.deterministic else cores
    # Self-play never runs on MPS, which aborts when several threads call it.
    is_local_torch = not cluster.address and settings.selfplay.backend in ("auto", "torch")
    # Rules in Python are slower than any network, and play in processes.
    plays_on_gpu = is_local_torch and device.kind == "cuda" and game.rules.is_compiled
    playing_cores = cores // 2 if device.kind == "cpu" and game.rules.is_compiled else cores - 1
    learning_cores = cores - playing_cores if cluster.address in (None, LOCAL) else cores
    # A user's code may not be safe on several threads.
    is_ours = not (family is UserModule or settings.learning.loss._target_)
    shares_learning = is_ours and device.kind == "cpu"
    if shares_learning:
        threads = learning_cores if cluster.address else cores
    else:  # With a GPU a core has two threads, so that one searches while the other waits.
        threads = 1 if cluster.address else 1 + playing_cores * (2 if plays_on_gpu else 1)
    return MachinePlan(
        cores,
        device,
        plays_on_gpu,
        threads,
        shares_learning,
        learning_cores,
        cluster=cluster.address or "",
        most_workers=cluster.workers or math.inf,
        staleness=cluster.staleness,
    )


def _selfplay(
    settings: TrainSettings, game: Game, network: Family, machine: MachinePlan
) -> SelfPlayPlan:
    # Long games with dice need many results to learn from, and slow rules give few.
    is_starved = game.has_chance and not game.rules.is_compiled and game.usual_longest > _LONG_GAME
    simulations = _FEW_SIMULATIONS if is_starved else network.recipe.simulations
    usual = {"simulations": simulations} | _preset(game, "search")
    search = _filled(settings.search, **usual)
    options = {name: search.pop(name) for name in SearchOptions._fields if name in search}
    # The learner sees a game only when it ends, so long games are played fewer at a time.
    work = game.usual_longest * game.encoding.place_count
    fewer = 8 - min(max(int(math.log2(500_000 / work)), 5), 8)
    defaults = {
        "games": network.recipe.most_games >> fewer,
        "opening_moves": 0 if game.has_difficulty else min(game.usual_longest // 4, 8),
    }
    learners = _GPU_CORES if machine.device.kind == "cuda" else machine.learning_cores
    a_worker = settings.learning.replays * network.recipe.simulations_a_draw / learners
    return SelfPlayPlan(
        SearchOptions(gumbel=search.pop("algorithm") == "gumbel", noisy=True, **options),
        **search,
        **_filled(settings.selfplay, **defaults | _preset(game, "selfplay")),
        simulations_a_worker=0.0 if settings.search.simulations else a_worker,
    )


def _expected_positions(
    game: Game, network: Family, budget: BudgetPlan, machine: MachinePlan, selfplay: SelfPlayPlan
) -> float:
    """Estimate how many positions a run plays. Its steps give only the least that they need."""
    seconds = selfplay.simulations * network.simulation_seconds(game)
    return min(
        60 * budget.minutes * machine.cores / seconds,
        budget.games * game.usual_longest / 3,
        budget.steps * network.recipe.batch_sizes[0] / Learning.replays,
    )


def _batch_size(network: Family, draws: float) -> int:
    """Choose the power of two with which so many draws make about `_STEPS` steps."""
    least, most = network.recipe.batch_sizes
    wanted = min(draws / _STEPS, math.sqrt(draws / _STEPS * _MEASURED_BATCH))
    return 2 ** round(math.log2(min(max(wanted, least), most)))


def _buffer_size(last_window: float, position_bytes: int, is_long: bool) -> int:
    """Size the buffer. A long run's holds its last window, if memory allows, in a power of two."""
    least = min(_LEAST_BUFFER_BYTES // position_bytes, _LEAST_BUFFER)
    room = _BUFFERS_SHARE * available_memory() / position_bytes if is_long else 0
    return max(least, 2 ** int(math.log2(max(min(2 * last_window, room), 1))))


def _learning(
    settings: TrainSettings,
    game: Game,
    network: Family,
    machine: MachinePlan,
    positions: float,
    new_share: float,
    is_long: bool,
) -> LearningPlan:
    """Plan the learning. `new_share` is this run's share of all that its weights will have had.

    A start from trained weights learns as the last part of one long run would: at the rate, with
    the batch and from the window that such a run would have reached.
    """
    given, recipe = settings.learning, network.recipe
    optimiser, loss = (UserCode(c._target_ or "", c.args) for c in (given.optimiser, given.loss))
    batch_size = _batch_size(network, given.replays * positions / new_share)
    values = _filled(
        given,
        batch_size=4 * batch_size if machine.device.kind == "cuda" else batch_size,
        rate=float(f"{recipe.rate * new_share:.2g}"),
        buffer=_buffer_size(
            recipe.window_share * positions / new_share,
            bytes_per_position(game, with_final=bool(loss)),
            is_long,
        ),
    )
    inherited = int(recipe.window_share * positions * (1 / new_share - 1))
    values["window"] = Window(recipe.window_share, max(recipe.least_window, inherited))
    values["first_positions"] = min(
        inherited, int(_FILLING_SHARE * positions), values["buffer"] // 2
    )
    values.update(optimiser=optimiser, loss=loss)
    return LearningPlan(**values, takes_optimisers_rate=bool(optimiser) and given.rate is None)


def _filled(group: Any, **defaults: Any) -> dict[str, Any]:
    """Return a group's settings by name, with a default for each that is left open."""
    return {name: defaults[name] if value is None else value for name, value in vars(group).items()}


def _preset(game: Game, group: str) -> dict[str, Any]:
    """Read the defaults that replace the general rule in one game."""
    file = CONFIGS / "presets" / f"{game.name}.yaml"
    return yaml.safe_load(file.read_bytes()).get(group, {}) if file.is_file() else {}
