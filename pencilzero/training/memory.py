"""Refuse a run that cannot fit in memory, and name the setting most to blame."""

from pencilzero.base.machine import require_memory
from pencilzero.envs.core.game import Game
from pencilzero.models.shape import TABLES
from pencilzero.training.boards import varied_sizes
from pencilzero.training.selfplay.games import bytes_per_game
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import bytes_per_position


def require_room(game: Game, settings: TrainSettings) -> None:
    games = (
        len(varied_sizes(game, settings)) * (1 + settings.actors) * (settings.selfplay.games or 0)
    )
    tree, record = bytes_per_game(game, settings.search)
    blocks, width = settings.model.blocks or 1, settings.model.width or 32
    # Each block keeps about eight float32 tensors for the backward pass. Tables keep no batch.
    per_place = (
        4 * len(game.encoding.planes) if settings.model.family == TABLES else 32 * blocks * width
    )
    activations = per_place * game.encoding.place_count
    position = bytes_per_position(game, with_final=settings.learning.needs_finals)
    # Weights, gradients, momentum, the average and their copies for self-play and saving.
    weights = 8 * 4 * blocks * 18 * width**2
    require_memory(
        {
            "search.simulations or selfplay.games": games * tree,
            "selfplay.games": games
            * (record + settings.search.leaves * activations // (2 * blocks)),
            "learning.buffer": 3 * (settings.learning.buffer or 0) * position,
            "learning.batch_size or model.width": (settings.learning.batch_size or 0) * activations,
            "model.width or model.blocks": weights,
        }
    )
