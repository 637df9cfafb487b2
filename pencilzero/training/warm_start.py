"""`init=`: begin a run with the weights of an agent for the same game, on any board they suit."""

from pathlib import Path
from typing import NamedTuple

from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.models.adapt import fits_of
from pencilzero.models.checkpoint import Checkpoint, Progress, read_checkpoint
from pencilzero.models.family import Arrays, Family
from pencilzero.training.settings import Model

_USUAL_CORES = 2
"""Earlier releases did not note a run's cores. The zoo's agents had two."""


class Start(NamedTuple):
    network: Family
    weights: Arrays
    head_start: Progress
    """How long the weights have practised this very game, with the seconds of one core."""


def starting_network(source: str, game: Game, model: Model) -> Start:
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


def _carried_over(checkpoint: Checkpoint, game: Game, model: Model) -> Start:
    if checkpoint.is_export:
        raise UserError("an ONNX file cannot be trained; name a run or a checkpoint")
    if (name := checkpoint.game["name"]) != game.name:
        raise UserError(f"its game is {name}, not {game.name}")
    network = model.agreed(checkpoint.network)
    weights = network.carried_over(checkpoint.weights, game)
    if all(fit.warning for fit in fits_of([checkpoint], game)):
        return Start(network, weights, Progress())
    (seconds, games, steps), notes = checkpoint.progress, checkpoint.notes
    own = seconds * notes.get("cores", _USUAL_CORES), games, steps
    return Start(
        network, weights, Progress(*map(sum, zip(own, notes.get("head_start", Progress()))))
    )
