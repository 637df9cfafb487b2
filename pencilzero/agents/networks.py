"""Agents whose search is guided by a stored network, a new one, or the user's module."""

import functools
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING

from pencilzero import zoo
from pencilzero.agents.base import Agent
from pencilzero.agents.embedded import EmbeddedAgent
from pencilzero.agents.searching import NetworkAgent
from pencilzero.base.errors import UserError, wrong_type
from pencilzero.envs.core.game import Game, require_game
from pencilzero.envs.registry import remake
from pencilzero.mcts.batch import Evaluate
from pencilzero.models.adapt import as_own, require_fit
from pencilzero.models.checkpoint import StoredNetwork, read_network
from pencilzero.models.inference.runtime import OnnxNetwork
from pencilzero.models.shape import residual_shape
from pencilzero.models.tables.evaluator import checked_network
from pencilzero.models.turning import turned_like

if TYPE_CHECKING:
    from torch.nn import Module

log = logging.getLogger(__name__)


def stored_agent(
    path: Path, game: Game, seed: int, simulations: int | None, seconds: float | None
) -> Agent:
    """On the network's own game, another size of it, or one of its instances."""
    stored = read_network(path)
    fit = require_fit(stored.description, game, path)
    if fit.warning:
        name = "The zoo's agent" if path.parent == zoo.FOLDER else "A trained agent"
        log.warning(f"{name} {fit.warning}.")
    own = fit.larger or game
    evaluator = functools.partial(evaluator_of, stored, is_resized=fit.is_resized)
    evaluate = turned_like(fit.turns_like, own, evaluator) if fit.turns_like else evaluator(own)
    agent = NetworkAgent(own, evaluate, simulations, seconds)
    return EmbeddedAgent(game, agent) if fit.larger else agent


def untrained_agent(
    game: Game, seed: int, simulations: int | None, seconds: float | None
) -> NetworkAgent:
    from pencilzero.models.inference.tracing import fresh_graph

    graph = fresh_graph(game, residual_shape(game), seed)
    return NetworkAgent(game, OnnxNetwork(graph), simulations, seconds)


def module_agent(module: "Module", game: Game, simulations: int) -> NetworkAgent:
    from pencilzero.models.modules import evaluator_of_module

    return NetworkAgent(game, evaluator_of_module(module, game), simulations)


def load_module(
    source: str | os.PathLike[str], game: Game | None = None, *, target: str | None = None
) -> "Module":
    """The network of a run, a checkpoint, or the `zoo` for `game`, on the CPU.

    `target` names the class of a user's own network, as its `model._target_` did.
    """
    from pencilzero.models.modules import rebuilt

    if not isinstance(source, str | os.PathLike):
        raise wrong_type("source", "a run's folder, a checkpoint or 'zoo'", source)
    if game is not None:
        require_game(game)
    path = zoo.resolve(source, game, same_planes=True)
    stored = read_network(path)
    if not stored.weights:
        raise UserError(f"{source} is an export; name a run's folder or a checkpoint")
    game = game or remake(stored.description["game"])
    return rebuilt(*as_own(stored, game, path), target).network


def evaluator_of(stored: StoredNetwork, game: Game, is_resized: bool = False) -> Evaluate:
    if not stored.graph:
        return checked_network(game, stored.weights)
    if not is_resized:
        return OnnxNetwork(stored.graph)
    from pencilzero.models.resizing import ResizedNetwork

    return ResizedNetwork(game, stored.weights)
