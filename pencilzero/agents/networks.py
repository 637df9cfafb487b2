"""Agents whose search is guided by a stored network, a new one, or the user's module."""

import logging
import os
import sys
from typing import TYPE_CHECKING, Any, TypeGuard

from pencilzero import zoo
from pencilzero.agents.base import Agent
from pencilzero.agents.embedded import EmbeddedAgent
from pencilzero.agents.resources import ONE_CORE, Resources
from pencilzero.agents.searching import NetworkAgent
from pencilzero.base.errors import wrong_type
from pencilzero.envs.core.game import Game, require_game
from pencilzero.envs.registry import remake
from pencilzero.mcts.network import FunctionEvaluator, NetworkEvaluator
from pencilzero.models.adapt import Fit, adapt
from pencilzero.models.families import default_family

if TYPE_CHECKING:
    from torch.nn import Module

log = logging.getLogger(__name__)


def trained_agent(
    fit: Fit, simulations: int | None, seconds: float | None = None, resources: Resources = ONE_CORE
) -> Agent:
    """Make an agent of a trained network, and log a warning if it has not practised this board."""
    if fit.warning:
        name = zoo.TITLE if fit.checkpoint.name == zoo.TITLE else "a trained agent"
        log.warning(f"{name.capitalize()} {fit.warning}.")
    agent = NetworkAgent(fit.game, fit.evaluator(), simulations, seconds, resources)
    return agent if fit.game == fit.asked else EmbeddedAgent(fit.asked, agent)


def untrained_agent(
    game: Game, seed: int, simulations: int | None, seconds: float | None, resources: Resources
) -> NetworkAgent:
    """Make an agent of the network that a default run would begin with."""
    network = default_family(game).sized_for(game)
    evaluator = network.evaluator(game, network.new_weights(game, seed))
    return NetworkAgent(game, evaluator, simulations, seconds, resources)


def module_agent(module: "Module", game: Game, simulations: int) -> NetworkAgent:
    return NetworkAgent(game, evaluator_of_network(module, game), simulations)


def is_module(value: object) -> "TypeGuard[Module]":
    """Tell whether a value is a torch module, without importing torch."""
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def evaluator_of_network(network: Any, game: Game) -> NetworkEvaluator:
    """Wrap a user's torch module, or function over arrays, for the search."""
    if not is_module(network):
        return FunctionEvaluator(network)
    from pencilzero.models.modules import evaluator_of_module

    return evaluator_of_module(network, game)


def load_module(
    source: str | os.PathLike[str], game: Game | None = None, *, target: str | None = None
) -> "Module":
    """Load a trained network as a PyTorch module, on the CPU.

    `source` is a run's folder, a checkpoint, or "zoo", which needs a `game`. For a network of your
    own, `target` names its class, as `model._target_` did. Raises ValueError if the network does
    not fit the game.
    """
    if not isinstance(source, str | os.PathLike):
        raise wrong_type("source", "a run's folder, a checkpoint or 'zoo'", source)
    if game is not None:
        require_game(game)
    checkpoint = zoo.resolve(source, game)
    checkpoint, game = adapt(checkpoint, game or remake(checkpoint.game)).standalone()
    return checkpoint.network.named(target).predictor(game, checkpoint.weights).network
