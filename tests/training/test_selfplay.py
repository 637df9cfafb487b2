import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.mcts.network import FunctionEvaluator
from pencilzero.mcts.options import SearchOptions
from pencilzero.mcts.results import SearchResults, moves_to_play
from pencilzero.mcts.search import seed_thread
from pencilzero.settings.schema import from_values
from pencilzero.training.learning.replay import ReplayBuffer
from pencilzero.training.recipes import make_plan
from pencilzero.training.selfplay.games import SelfPlay
from pencilzero.training.selfplay.openings import add_game, draw_position, new_archive
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import POLICY_UNIT, Positions, examples_of, to_td_targets


def self_play(game, **values):
    settings = make_plan(from_values("train", TrainSettings, {"selfplay.games": 8, **values}), game)
    return SelfPlay(game, settings.selfplay, np.random.default_rng(0))


def played(game, rounds=300, **values):
    rows = []

    def uniform(observations):
        rows.append(len(observations))
        return tuple(np.zeros((rows[-1], n), np.float32) for n in (len(game.actions), game.seats))

    result = self_play(game, **values).play(FunctionEvaluator(uniform), rounds)
    assert result.evaluations == sum(rows)
    assert len(result.games.lengths)
    positions, lengths, _ = result.games
    rows = np.split(np.arange(lengths.sum()), lengths.cumsum()[:-1])
    return result._replace(games=[positions.take(own) for own in rows])


def after(state, move):
    """The next position with a choice, or the end."""
    state = state.play(move)
    return after(state, state.legal_moves()[0]) if len(state.legal_actions) == 1 else state


@pytest.mark.parametrize(
    "switch",
    [
        {},
        {"algorithm": "puct"},
        {"proofs": False},
        {"cache": False},
        {"reuse": False},
        {"leaves": 4},
    ],
    ids=str,
)
def test_targets_are_sound_under_every_switch(switch):
    game = pz.make("dots_and_boxes", rows=2, cols=2)
    for positions in played(game, search=switch).games:
        states = [pz.State(game, array) for array in positions.states]
        for state, following in itertools.pairwise(states):
            assert following in map(state.play, state.legal_moves())
        for state, policy in zip(states, positions.policies / POLICY_UNIT):
            assert policy[state.legal_mask()].sum() == pytest.approx(1, abs=1e-3)
            assert not policy[~state.legal_mask()].any()
        ends = [after(states[-1], move) for move in states[-1].legal_moves()]
        values = tuple(positions.values[-1])
        assert any(end.is_over and values == pytest.approx(end.returns) for end in ends)


def test_a_noisy_puct_samples_its_moves_by_their_visits_unless_they_are_proved():
    policies = np.tile(np.float32([0.2, 0, 0.8]), (2000, 1))
    states, values = np.zeros((2000, 1), np.int16), np.zeros((2000, 2), np.float32)
    results = SearchResults(states, np.full(2000, 2), policies, values, np.arange(2000) >= 1000)
    seed_thread(0)
    moves = moves_to_play(SearchOptions(noisy=True), results)
    assert np.bincount(moves[:1000]) == pytest.approx([200, 0, 800], rel=0.2)
    assert set(moves[1000:]) == {2}


def test_forced_moves_are_played_and_not_learned_from():
    game = pz.make("houses")
    for positions in played(game, 600).games:
        states = [pz.State(game, array) for array in positions.states]
        for state, following in itertools.pairwise(states):
            assert following in [after(state, move) for move in state.legal_moves()]


def test_the_archive_prefers_what_is_new_and_counts_a_position_once():
    archive = new_archive(state_size=1, capacity=4)
    seed_thread(0)

    def draws_after(*numbers):
        add_game(archive, np.array(numbers, np.int16)[:, None])
        return Counter(draw_position(archive).item() for _ in range(600))

    assert draws_after(1, 2).keys() == {1, 2}
    assert draws_after(1, 3).keys() == {3}
    for _ in range(5):
        draws = draws_after(1)
    assert draws == pytest.approx({1: 200, 2: 200, 3: 200}, abs=40)
    assert draws_after(4, 5).keys() == {4, 5}
    assert draws_after(2).keys() == {2, 3, 4, 5}


def test_inherited_visits_are_not_counted_as_simulations():
    result = played(pz.make("hex", size=5), 800, search={"cache": False, "proofs": False})
    assert 0.85 * result.evaluations < result.simulations < 1.3 * result.evaluations


def test_puzzles_train_on_fresh_instances():
    game = pz.make("sudoku", size=4)
    starts = [pz.State(game, positions.states[0]) for positions in played(game, 100).games]
    assert game.initial() not in starts
    assert len(set(starts)) > 0.9 * len(starts)


def test_a_mirrored_example_is_the_mirrored_game_seen_by_its_mover():
    game = pz.make("connect4")
    state, mirrored = game.initial().play_all("1111112"), game.initial().play_all("7777776")
    policy = np.zeros((1, 7), np.uint16)
    policy[0, 2] = POLICY_UNIT
    positions = Positions(
        state.array[None].copy(), policy, np.array([[0.5, -0.5]], np.float32), None
    )
    positions = positions._replace(finals=state.play_all("32323424").array[None].copy())
    examples = examples_of(game, positions, np.array([1]))
    assert np.array_equal(examples.observations[0], mirrored.observation())
    assert np.array_equal(examples.legal[0], mirrored.legal_mask())
    assert examples.policies[0].tolist() == [0, 0, 0, 0, 1, 0, 0]
    assert examples.values[0].tolist() == [-0.5, 0.5]
    assert pz.State(game, examples.final_states[0]) == mirrored.play_all("56565464")


@given(st.lists(st.integers(1, 25), min_size=1, max_size=8), st.integers(1, 30))
def test_the_buffer_keeps_the_latest_in_order_across_a_restore(sizes, capacity):
    game = pz.make("connect4")
    buffer, restored, total = ReplayBuffer(game, 10), ReplayBuffer(game, capacity), 0
    for size in sizes:
        numbers = np.arange(total, total := total + size)[:, None]
        widths = game.state_size, len(game.actions), game.seats, 0
        buffer.add(Positions(*(numbers.repeat(width, axis=1) for width in widths)))
    restored.restore(buffer.contents())
    assert buffer.contents().positions.values[:, 0].tolist() == list(range(total))[-10:]
    assert (
        restored.contents().positions.values[:, 0].tolist()
        == list(range(total))[-min(10, capacity) :]
    )
    assert restored.total == total


def test_simulations_are_counted_while_their_search_goes_on():
    actor = self_play(pz.make("hex", size=7), **{"selfplay.games": 4, "search.cache": False})

    @FunctionEvaluator
    def uniform(rows):
        return tuple(np.zeros((len(rows), n), np.float32) for n in (49, 2))

    # The first round only evaluates the roots.
    assert [actor.play(uniform, 5).simulations for _ in range(3)] == [16, 20, 20]


@pytest.mark.parametrize(
    ("td_lambda", "is_proved", "targets"),
    [
        (0.0, [False, False, False], [0.2, -0.4, 0.6]),
        (1.0, [False, False, False], [-1.0, -1.0, -1.0]),
        (0.5, [False, False, False], [-0.05, -0.3, -0.2]),
        (0.5, [False, True, False], [-0.1, -0.4, -0.2]),
    ],
)
def test_value_targets_are_td_lambda_and_stop_at_a_proof(td_lambda, is_proved, targets):
    values = np.array([[0.2, -0.2], [-0.4, 0.4], [0.6, -0.6]], np.float32)
    to_td_targets(
        values, np.array(is_proved), np.zeros_like(values), np.array([-1.0, 1.0]), td_lambda
    )
    assert values[:, 0] == pytest.approx(targets)
    assert values[:, 1] == pytest.approx(-values[:, 0])


@given(st.lists(st.floats(-1, 1, width=32), min_size=1, max_size=30), st.floats(0, 1))
def test_a_value_target_is_the_weighted_mean_of_all_that_follows(found, td_lambda):
    values = np.array(found, np.float32)[:, None].copy()
    to_td_targets(
        values, np.zeros(len(found), np.bool_), np.zeros_like(values), np.ones(1), td_lambda
    )
    weights = [(1 - td_lambda) * td_lambda**n for n in range(len(found))]
    assert values[0, 0] == pytest.approx(np.dot(weights, found) + td_lambda ** len(found), abs=1e-5)
