import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as pettingzoo_tests

import pencilzero as pz
from pencilzero.envs import registry

PUZZLES = [name for name in registry.built_in() if registry.rules_of(name).seats == 1]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the libraries' advice on style


def small(name):
    return pz.make(name, **registry.rules_of(name).samples[0])


@pytest.mark.parametrize("name", registry.built_in())
def test_pettingzoo_accepts_every_game(name):
    game = small(name)
    difficulty = 0.5 if game.has_random_starts else None
    pettingzoo_tests.api_test(pz.aec_env(game, difficulty=difficulty), num_cycles=game.longest + 5)
    pettingzoo_tests.seed_test(lambda: pz.aec_env(game, difficulty=difficulty), num_cycles=20)


@pytest.mark.parametrize("name", PUZZLES)
def test_gymnasium_accepts_every_puzzle(name):
    game = small(name)
    difficulty = 0.5 if game.has_random_starts else None
    check_env(pz.gym_env(game, difficulty=difficulty, render_mode="ansi"))


def test_each_agent_gets_its_return():
    env = pz.aec_env("hex", size=2, render_mode="ansi")
    env.reset()
    moves, rewards = iter(["a1", "b1", "a2"]), {}
    assert not env.observe("player_1")["action_mask"].any()
    for agent in env.agent_iter():
        _, rewards[agent], is_over, _, _ = env.last()
        env.step(None if is_over else env.game.action(next(moves)))
    assert rewards == {"player_0": 1, "player_1": -1}
    assert "X   O" in env.render()
    env.reset()
    env.step(0)
    for action, reason in (0, "that cell is taken"), (-1, "from 0 to 3"):
        with pytest.raises(ValueError, match=reason):
            env.step(action)


def test_a_puzzle_is_dealt_afresh_solved_and_failed():
    env = pz.gym_env("sudoku", size=4, difficulty=1)
    assert not np.array_equal(env.reset(seed=1)[0], env.reset()[0])
    solver, rewards = pz.agent("perfect", env.game), []
    while not env.position.is_over:
        rewards.append(env.step(env.game.action(solver.choose(env.position)))[1])
    assert rewards[-1] == 1 and not any(rewards[:-1])
    _, info = env.reset()
    _, reward, is_over, _, info = env.step(np.argmin(info["action_mask"]))
    assert (reward, is_over) == (-1, True) and "illegal" in info["illegal"]


def test_mistakes(monkeypatch):
    with pytest.raises(ValueError, match="use aec_env"):
        pz.gym_env("hex")
    with pytest.raises(ValueError, match="options already"):
        pz.aec_env(pz.make("hex"), size=3)
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(ImportError, match=r"pencilzero\[rl\]"):
        pz.aec_env("hex")
