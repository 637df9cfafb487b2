"""`init=`: begin a run with the weights of an agent for the same game, on any board they suit."""

from pathlib import Path

from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.models.checkpoint import Checkpoint, read_checkpoint
from pencilzero.models.family import Arrays, Family
from pencilzero.training.settings import Model


def starting_network(source: str, game: Game, model: Model) -> tuple[Family, Arrays]:
    """Return the network that `source` names, with its weights carried over to the game.

    Of the zoo's agents, it is the one that fits best among those whose weights carry over.
    """
    candidates = zoo.agents_for(game) if zoo.is_named(source) else [read_checkpoint(Path(source))]
    refusals = []
    for checkpoint in candidates:
        try:
            return _carried_over(checkpoint, game, model)
        except UserError as error:
            refusals.append(error)
    raise UserError(f"cannot start from {source}: {refusals[0]}")


def _carried_over(checkpoint: Checkpoint, game: Game, model: Model) -> tuple[Family, Arrays]:
    if checkpoint.is_export:
        raise UserError("an ONNX file cannot be trained; name a run or a checkpoint")
    if (name := checkpoint.game["name"]) != game.name:
        raise UserError(f"its game is {name}, not {game.name}")
    network = model.agreed(checkpoint.network)
    return network, network.carried_over(checkpoint.weights, game)
