"""Agents whose search is guided by a stored or a new network."""

from pathlib import Path

from pencilzero.agents.searching import NetworkAgent
from pencilzero.envs.core.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.mcts.batch import Evaluate
from pencilzero.models.runtime import OnnxNetwork
from pencilzero.models.shape import residual_shape
from pencilzero.models.stored import StoredNetwork, read_network
from pencilzero.models.tables.network import TableNetwork
from pencilzero.models.tables.weights import require_fit
from pencilzero.models.tables.wiring import wiring_of


def stored_agent(
    path: Path, game: Game, seed: int, simulations: int | None, seconds: float | None
) -> NetworkAgent:
    stored = read_network(path)
    if difference := game.difference(stored.description["game"]):
        raise UserError(f"the agent {path} does not fit {game}: {difference}")
    return NetworkAgent(game, evaluator_of(stored, game), simulations, seconds)


def untrained_agent(
    game: Game, seed: int, simulations: int | None, seconds: float | None
) -> NetworkAgent:
    from pencilzero.models.tracing import fresh_graph

    graph = fresh_graph(game, residual_shape(game), seed)
    return NetworkAgent(game, OnnxNetwork(graph), simulations, seconds)


def evaluator_of(stored: StoredNetwork, game: Game) -> Evaluate:
    if stored.graph:
        return OnnxNetwork(stored.graph)
    require_fit(game, stored.weights)
    return TableNetwork(wiring_of(game), stored.weights)
