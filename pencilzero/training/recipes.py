"""Fill in the settings that a user left open, from the game, the budget and the machine."""

import copy
import logging
import math
from typing import NamedTuple

from pencilzero.base.errors import UserError
from pencilzero.base.machine import usable_cores
from pencilzero.configs import preset
from pencilzero.envs.core.game import Game
from pencilzero.envs.core.instances import AnyInstance
from pencilzero.models.shape import (
    GPU_MINUTE,
    RESIDUAL,
    TABLES,
    TYPICAL_MINUTES,
    default_family,
    residual_shape,
    table_blocks,
    trunk_kind,
)
from pencilzero.training.learning.replay import Window
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import bytes_per_position

DEFAULT_MINUTES = 10.0
_BUFFER_BYTES = 200 * 2**20
log = logging.getLogger(__name__)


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
    on_cuda = settings.learning_device.kind == "cuda"
    if model.family == TABLES:
        model.blocks = model.blocks or table_blocks(game)
    elif model._target_ is None:
        minutes = (budget.minutes or TYPICAL_MINUTES) * (GPU_MINUTE if settings.plays_on_gpu else 1)
        shape = residual_shape(game, minutes) | model.shape()
        model.blocks, model.width = shape["blocks"], shape["width"]
    recipe = RECIPES[model.family]
    settings.search.simulations = settings.search.simulations or recipe.simulations
    learning.batch_size = learning.batch_size or recipe.batch_size * (4 if on_cuda else 1)
    if learning.rate is None and not learning.optimiser._target_:  # That has a rate of its own.
        learning.rate = recipe.rate
    settings.grow &= model._target_ is None and learning.loss._target_ is None
    if selfplay.games is None:
        # The learner sees a game only when it ends, so long games are played fewer at a time.
        work = game.longest * game.encoding.place_count
        games = 2 ** min(max(int(math.log2(500_000 / work)), 5), 8)
        selfplay.games = games // 4 if model.family == TABLES else games  # They need no batch.
    if selfplay.opening_moves is None:
        usual = (
            0
            if game.has_generator and not isinstance(game.rules, AnyInstance)
            else min(game.longest // 4, 8)
        )
        selfplay.opening_moves = preset(game.name, "selfplay").get("opening_moves", usual)
    if learning.buffer is None:
        row = bytes_per_position(game, with_final=learning.needs_finals)
        learning.buffer = min(_BUFFER_BYTES // row, 1_000_000)
    return settings


def _family(settings: TrainSettings, game: Game) -> str:
    """Settings that only a residual network can follow make that the choice."""
    model = settings.model
    for_residual = {
        "model._target_": model._target_ is not None,
        "model.width": model.width is not None,
        "learning.optimiser._target_": settings.learning.optimiser._target_ is not None,
        "learning.loss._target_": settings.learning.loss._target_ is not None,
        "selfplay.backend": settings.selfplay.backend != "auto",
        "device": settings.device not in ("auto", "cpu"),
    }
    given = [key for key, is_given in for_residual.items() if is_given]
    if model.family == "auto":
        return RESIDUAL if given or model.blocks else default_family(game)
    if model.family == TABLES and trunk_kind(game.encoding) != "board":
        raise UserError(f"model=tables needs a game on a grid, and {game.name} has none")
    if model.family == TABLES and settings.init and set(given) <= {"selfplay.backend", "device"}:
        # The user did not choose the family here, and these two only say where it runs.
        if given:
            log.info(f"{settings.init} has a table network, which leaves {given[0]} unused.")
        settings.selfplay.backend, settings.device = "auto", "auto"
    elif model.family == TABLES and given:
        raise UserError(f"a table network takes no {given[0]}; that is for model=residual")
    return model.family
