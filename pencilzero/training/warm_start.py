"""`init=`: begin a run with the weights of an agent for the same game, on any board they suit."""

from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.models.building import build_network, fitted, load_weights, weights_of
from pencilzero.models.checkpoint import Arrays, read_network
from pencilzero.training.settings import Model


def starting_weights(source: str, game: Game, model: Model) -> Arrays:
    """The weights that `source` names, fitted to the game. `model` takes their network's shape."""
    stored = read_network(zoo.resolve(source, game, same_planes=True))
    try:
        if not stored.weights:
            raise UserError("an ONNX file cannot be trained; name a run or a checkpoint")
        if (name := stored.description["game"]["name"]) != game.name:
            raise UserError(f"its game is {name}, not {game.name}")
        model.take_shape_of(stored.description["network"])
        network = build_network(game, model.shape(), model._target_, seed=0).network
        load_weights(network, fitted(stored.weights, network))
    except UserError as error:
        raise UserError(f"cannot start from {source}: {error}") from None
    return weights_of(network)
