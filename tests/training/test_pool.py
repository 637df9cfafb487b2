import numpy as np
import pytest

import pencilzero as pz
from pencilzero.settings.schema import from_values
from pencilzero.training.boards import Board, Boards
from pencilzero.training.learning.replay import ReplayBuffer
from pencilzero.training.recipes import make_plan
from pencilzero.training.selfplay.games import GameBatch, Games
from pencilzero.training.selfplay.pool import ActorPool, Totals
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import Positions

GAME = pz.make("nim")


def pool_and_buffer(**learning):
    settings = make_plan(from_values("train", TrainSettings, {"learning": learning}), GAME)
    pool = ActorPool(settings, Totals(), np.random.default_rng(0), print)
    pool.publish({}, None, Boards([Board({}, buffer := ReplayBuffer(GAME, 1000))]))
    return pool, buffer


def games(count, moves):
    finals = np.tile(GAME.initial().array, (count, 1))
    ended = Games(Positions.blank(GAME, count * moves), np.full(count, moves), finals)
    return GameBatch(ended, 0, 0, 0, 0)


def test_games_from_stale_weights_or_another_board_are_dropped():
    pool, buffer = pool_and_buffer()
    pool.accept(games(1, moves=5), {})
    pool.accept(games(2, moves=5), {}, is_stale=True)
    pool.accept(games(4, moves=5), {"size": 3})
    assert (len(buffer), pool.totals.games, pool.totals.stale_games) == (5, 1, 2)


@pytest.mark.parametrize("batch_size", [16, 8192])
@pytest.mark.parametrize("replays", [0.01, 0.5, 1, 4])
def test_actors_wait_only_while_the_learner_has_work(replays, batch_size):
    pool, buffer = pool_and_buffer(replays=replays, batch_size=batch_size)
    for _ in range(3):
        while not pool.is_ahead(replays):
            pool.accept(games(1, moves=1000), {})
        while buffer.backlog(replays) >= batch_size:
            buffer.drawn += batch_size
        assert not pool.is_ahead(replays)
