"""A search tries only the moves that a game's hook `narrow` leaves, and passes over lone ones."""

import numpy as np

import pencilzero as pz
from pencilzero.envs.core.game import State
from pencilzero.models.tables.family import Tables
from pencilzero.settings.schema import from_values
from pencilzero.training.recipes import make_plan
from pencilzero.training.selfplay.games import SelfPlay
from pencilzero.training.settings import TrainSettings

GOMOKU = pz.make("gomoku", size=8, free_start=True)
FOURS_WIN = "a1 h8 b1 a4 c1 h6 e2 a8 e3 h2 b4 c8 c4 f8 d4 a6"


def test_one_simulation_proves_a_win_by_fours_and_shows_its_whole_line():
    state = GOMOKU.initial().play_all(FOURS_WIN)
    analysis = pz.agent("untrained@1", GOMOKU).analyze(state)
    assert (analysis.is_proved, analysis.value) == (True, (1, -1))
    assert state.play_all(analysis.line).winner == 0
    assert set(analysis.priors) == set(analysis.visits) == set(state.legal_moves())


def test_the_network_alone_gets_no_help():
    priors = pz.agent("untrained@0", GOMOKU).analyze(GOMOKU.initial().play_all(FOURS_WIN)).priors
    assert 0 < min(priors.values()) < max(priors.values()) < 0.1


def test_self_play_still_records_every_choice_with_the_kept_moves_as_its_target():
    game = pz.make("connect4")
    plan = make_plan(from_values("train", TrainSettings, {"selfplay.games": 8}), game)
    evaluator = Tables(1).evaluator(game, Tables(1).new_weights(game, 0))
    games = SelfPlay(game, plan.selfplay, np.random.default_rng(0)).play(evaluator, 100).games
    states = [State(game, array) for array in games.positions.states]
    assert sum(len(state.narrowed_actions()) == 1 for state in states) > len(games.lengths) > 10
    for state, policy in zip(states, games.positions.policies, strict=True):
        assert set(np.flatnonzero(policy)) <= set(state.narrowed_actions())
    ends = set(np.cumsum(games.lengths).tolist())
    for index, after in enumerate(states[1:], 1):
        before = states[index - 1]
        if index not in ends and len(before.legal_actions) > 2:
            assert after in [before.play(move) for move in before.legal_moves()]
