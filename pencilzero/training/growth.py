"""Grow the board: most of a game is learned far more cheaply on smaller boards.

Each step in the size of Hex costs about seven times the compute (Jones 2021, arXiv 2104.03113).
"""

from typing import NamedTuple

from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import Size, places_at, resized, sides_of
from pencilzero.models.shape import TABLES, trunk_kind
from pencilzero.training.boards import varied_sizes
from pencilzero.training.settings import TrainSettings

_STEP = 0.79
"""Of a side, from one board to the next smaller."""
_FEWEST_PLACES = 25
_SMALLEST_TO_GROW = 50
"""In places. A smaller board is cheap enough as it is."""
_GAMES_A_PLACE_SQUARED = 8
"""Times the square of a board's places, the games after which more teach little."""
_LAST_WEIGHT = 2
"""The run's own board gets at least so many times the budget of any other."""
_GAMES_TO_JUDGE = 200
_SECONDS_A_PLACE = {True: 0.4e-6, False: 4e-6}
"""A simulation's rough cost on one core, with tables and without. A timing would not resume."""


class Stage(NamedTuple):
    size: Size
    game: Game
    until: float
    """The share of the budget at which it ends."""


def schedule(game: Game, settings: TrainSettings) -> list[Stage]:
    """A smaller board gets the games that it needs, or else an even share of what is left."""
    least = min(resized(game, size).encoding.place_count for size in varied_sizes(game, settings))
    sizes = [s for s in smaller_sizes(game) if places_at(game, s) < least] if settings.grow else []
    stages, used = [], 0.0
    for index, size in enumerate(sizes):
        small = resized(game, size)
        needed = _GAMES_A_PLACE_SQUARED * small.encoding.place_count**2
        even_share = (1 - used) / (len(sizes) - index + _LAST_WEIGHT)
        used += min(_share_for(needed, small, settings), even_share)
        stages.append(Stage(size, small, used))
    return [*stages, Stage({}, game, float("inf"))]


def is_drawish(games: int, draws: int) -> bool:
    """A board that is too small for anybody to win on teaches nothing, and is left at once."""
    return games >= _GAMES_TO_JUDGE and draws > games / 2


def smaller_sizes(game: Game) -> list[Size]:
    """The boards on the way to this one, smallest first. A puzzle has easy instances instead."""
    places = game.encoding.place_count
    if game.has_generator or trunk_kind(game.encoding) == "dense" or places < _SMALLEST_TO_GROW:
        return []
    sides = sides_of(game)
    sizes: list[Size] = []
    scale = _STEP
    while scale * max(sides.values(), default=0) > 1:
        size = _scaled(game, sides, scale)
        if _FEWEST_PLACES <= places_at(game, size) < places:
            sizes.insert(0, size)
            places = places_at(game, size)
        scale *= _STEP
    return sizes


def _scaled(game: Game, sides: Size, scale: float) -> Size:
    """Each side as near to its share as the rules allow, which may want it odd or even."""
    size = {}
    for name, value in sides.items():
        nearest = sorted(range(1, value + 1), key=lambda side: abs(side - scale * value))
        size[name] = next(side for side in nearest if places_at(game, {name: side}))
    return size


def _share_for(games: float, game: Game, settings: TrainSettings) -> float:
    """Roughly how much of the budget so many games take."""
    positions, learning = games * game.longest / 3, settings.learning
    simulation = _SECONDS_A_PLACE[settings.model.family == TABLES] * game.encoding.place_count
    seconds = positions * (settings.search.simulations or 0) * simulation / (settings.cores or 1)
    steps = positions * learning.replays / (learning.batch_size or 1)
    return settings.budget.share_used(seconds, round(games), round(steps))
