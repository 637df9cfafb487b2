"""Refuse a run that cannot fit in memory, and name the setting most to blame."""

from pencilzero.base.machine import require_memory
from pencilzero.training.plan import Plan
from pencilzero.training.selfplay.games import bytes_per_game
from pencilzero.training.targets import bytes_per_position


def require_room(plan: Plan) -> None:
    game, selfplay, learning = plan.game, plan.selfplay, plan.learning
    games = len(plan.sizes) * plan.machine.threads * selfplay.games
    (tree, record), network = bytes_per_game(game, selfplay), plan.network.footprint(game)
    position = bytes_per_position(game, with_final=learning.needs_finals)
    require_memory(
        {
            "search.simulations or selfplay.games": games * tree,
            "selfplay.games": games
            * (record + selfplay.search.leaves * network.evaluated_position),
            "learning.buffer": 3 * learning.buffer * position,
            "learning.batch_size or model.width": learning.batch_size * network.learned_position,
            "model.width or model.blocks": network.weights,
        }
    )
