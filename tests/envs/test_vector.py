import copy
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pencilzero as pz

GAMES = [("connect4", {}), ("nim", {}), ("dots_and_boxes", {"rows": 2, "cols": 2})]


def random_actions(legal, rng):
    return (legal * rng.uniform(1, 2, legal.shape)).argmax(axis=1)


@pytest.mark.parametrize(("name", "options"), [*GAMES, ("triskelion", {})])
@settings(max_examples=5)
@given(seed=st.integers(0, 2**32), count=st.integers(1, 4))
def test_each_game_goes_as_a_single_state_does_and_then_begins_again(name, options, seed, count):
    game, rng = pz.make(name, **options), np.random.default_rng(seed)
    envs, states, ended = pz.vector_env(game, count), [game.initial()] * count, 0
    while ended < 2 * count:
        observations, legal, to_move = envs.observe()
        assert envs.states() == states
        assert np.array_equal(observations, [state.observation() for state in states])
        assert np.array_equal(legal, [state.legal_mask() for state in states])
        assert to_move.tolist() == [state.to_move for state in states]
        returns, done = envs.step(actions := random_actions(legal, rng))
        states = [state.play(game.actions[action]) for state, action in zip(states, actions)]
        assert done.tolist() == [state.is_over for state in states]
        assert np.allclose(returns, [s.returns if s.is_over else [0] * game.seats for s in states])
        states = [game.initial() if state.is_over else state for state in states]
        ended += done.sum()


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([1, 0], "action 0 is illegal in game 1"),
        ([1, 7], "action 7 is illegal in game 1"),
        ([-1, 1], "action -1 is illegal in game 0"),
        ([1], "2 whole numbers"),
        ([1.0, 1.0], "2 whole numbers"),
        (["1", "1"], "2 whole numbers"),
    ],
)
def test_a_bad_action_is_refused_and_no_game_moves(actions, cause):
    envs = pz.vector_env(pz.make("connect4"), 2)
    for _ in range(6):
        envs.step([0, 0])
    before = envs.states()
    envs.observe().legal[:] = True
    with pytest.raises(ValueError, match=cause):
        envs.step(actions)
    assert envs.states() == before


@pytest.mark.parametrize(("count", "cause"), [(0, "from 1"), (2.0, "from 1"), (10**15, "memory")])
def test_a_bad_count_is_refused(count, cause):
    with pytest.raises(ValueError, match=cause):
        pz.vector_env(pz.make("connect4"), count)


def test_a_puzzle_gets_fresh_instances_by_its_seed():
    game = pz.make("houses")
    first, same, other = (pz.vector_env(game, 3, seed, difficulty=0.5) for seed in (1, 1, 2))
    starts = first.states()
    assert starts == same.states()
    assert len({*starts, *other.states()}) == 6
    while not first.step(first.observe().legal.argmax(axis=1)).done[0]:
        pass
    assert first.states()[0] not in starts
    assert pz.vector_env(game, 2).states() == [game.initial()] * 2


@pytest.mark.parametrize("copied", [copy.copy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_plays_on_by_itself(copied):
    game = pz.make("connect4")
    twin = copied(envs := pz.vector_env(game, 1))
    twin.step([3])
    assert (envs.states(), twin.states()) == ([game.initial()], [game.initial().play("4")])
