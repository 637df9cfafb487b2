"""Show a network an oblong board as it saw square ones, or the other way round.

In Domineering, a square board is transposed for one seat, so that the network only ever plays in
one direction. An oblong board has no such reflection.
"""

import dataclasses
from collections.abc import Callable

import numpy as np

from pencilzero.envs.core.game import Game
from pencilzero.envs.sizes import resized, sides_of
from pencilzero.mcts.network import Floats, FunctionEvaluator, NetworkEvaluator, Outputs


def turned_like(
    own: Game, game: Game, network_for: Callable[[Game], NetworkEvaluator]
) -> NetworkEvaluator:
    """Evaluate `game` with the reflection that the network's `own` board has, or lacks."""
    if (reflection := own.encoding.reflection) is None:
        upright = Game(game.rules)
        upright.encoding = dataclasses.replace(game.encoding, reflection=None)
        return network_for(upright)
    sides = sides_of(game)
    other = resized(game, dict(zip(sides, reversed(sides.values()))))
    plane, images = list(game.encoding.planes).index(reflection.plane), _images(own, game, other)
    as_it_is, transposed = network_for(game), network_for(other)

    def evaluate(observations: Floats) -> Outputs:
        logits = np.empty((len(observations), len(images)), np.float32)
        values = np.empty((len(observations), game.seats), np.float32)
        turned = observations[:, plane, 0, 0] > 0
        if not turned.all():
            logits[~turned], values[~turned] = as_it_is(observations[~turned])
        if turned.any():
            theirs, values[turned] = transposed(observations[turned].swapaxes(2, 3).copy())
            logits[turned] = theirs[:, images]
        return logits, values

    return FunctionEvaluator(evaluate)


def _images(own: Game, game: Game, other: Game) -> list[int]:
    """Map each action to the transposed board. The square one shows which layers swap."""
    assert own.encoding.reflection and own.encoding.spots and game.encoding.spots
    spots, (rows, cols) = own.encoding.spots, game.encoding.places
    images = own.encoding.reflection.actions
    layers = {a[0]: b[0] for old, new in zip(spots, images) for a, b in zip(old, spots[new])}
    numbers = {frozenset(found): action for action, found in enumerate(other.encoding.spots or ())}
    return [
        numbers[frozenset((layers[layer], at % cols * rows + at // cols) for layer, at in found)]
        for found in game.encoding.spots
    ]
