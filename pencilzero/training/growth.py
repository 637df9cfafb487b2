"""Grow the board: most of a game is learned far more cheaply on smaller boards.

Each step in the size of Hex costs about seven times the compute (Jones 2021, arXiv 2104.03113).
"""

from typing import NamedTuple

from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import Size, places_at, resized, sides_of
from pencilzero.models.checkpoint import Progress
from pencilzero.training.plan import Plan

_STEP = 0.79
"""The ratio of a board's sides to those of the next larger one."""
_FEWEST_PLACES = 25
_SMALLEST_TO_GROW = 50
"""A board with fewer places than this is cheap enough as it is."""
_GAMES_A_PLACE_SQUARED = 8
"""A board has taught what it can after this many games times the square of its places."""
_LAST_WEIGHT = 2
"""The run's own board gets at least so many times the budget of any other."""
_GAMES_TO_JUDGE = 200


class Stage(NamedTuple):
    size: Size
    game: Game
    until: float
    """The share of the budget at which it ends."""


def schedule(plan: Plan) -> list[Stage]:
    """List a run's boards. A smaller one gets the games it needs, or an even share of the rest."""
    game = plan.game
    least = min(resized(game, size).encoding.place_count for size in plan.sizes)
    sizes = [s for s in smaller_sizes(game) if places_at(game, s) < least] if plan.grow else []
    stages, used = [], 0.0
    for index, size in enumerate(sizes):
        small = resized(game, size)
        needed = _GAMES_A_PLACE_SQUARED * small.encoding.place_count**2
        even_share = (1 - used) / (len(sizes) - index + _LAST_WEIGHT)
        used += min(_share_for(needed, small, plan), even_share)
        stages.append(Stage(size, small, used))
    return [*stages, Stage({}, game, float("inf"))]


def is_drawish(games: int, draws: int) -> bool:
    """Whether a board is too small for anybody to win on, and so teaches nothing."""
    return games >= _GAMES_TO_JUDGE and draws > games / 2


def smaller_sizes(game: Game) -> list[Size]:
    """List the boards on the way to this one, smallest first. Puzzles have easy instances."""
    places = game.encoding.place_count
    if game.has_random_starts or game.encoding.topology == "flat" or places < _SMALLEST_TO_GROW:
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
    """Scale each side as nearly as the rules allow, which may want it odd or even."""
    size = {}
    for name, value in sides.items():
        nearest = sorted(range(1, value + 1), key=lambda side: abs(side - scale * value))
        size[name] = next(side for side in nearest if places_at(game, {name: side}))
    return size


def _share_for(games: float, game: Game, plan: Plan) -> float:
    """Estimate the share of the budget that so many games take. A timing would not resume."""
    positions = games * game.usual_longest / 3
    simulation = plan.network.simulation_seconds(game)
    seconds = positions * plan.selfplay.simulations * simulation / plan.machine.cores
    steps = positions * plan.learning.replays / plan.learning.batch_size
    return plan.budget.share_used(Progress(seconds, round(games), round(steps)))
