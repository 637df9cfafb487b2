"""Agents under copy, pickle, process pools and threads."""

import copy
import multiprocessing
import pickle
import shutil
import threading
from concurrent.futures import ProcessPoolExecutor

import pytest

import pencilzero as pz

KINDS = "random", "minimax:3", "rollout:30", "perfect", "zoo@16", "untrained@4"


def pickled(agent):
    return pickle.loads(pickle.dumps(agent))


class Wrapper(pz.Agent):
    """A user's own agent, which remembers something and leans on one of ours."""

    def __init__(self, game):
        super().__init__(game)
        self._inner, self._asked = pz.agent("minimax:3", game), 0

    def _choose(self, states, seeds):
        self._asked += len(states)
        return [self.game.action(move) for move in self._inner.choose_many(states, seeds)]

    def _analyze(self, state):
        return self._inner.analyze(state)


@pytest.fixture(scope="module")
def states():
    """The positions of one game of Nim."""
    game = pz.make("nim")
    lines = "", "1:1", "1:3", "1:3 2:5", "1:3 2:5 3:7", "1:3 2:4 3:6", "2:2 3:1"
    return [game.initial().play_all(line) for line in lines]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickled])
@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_plays_on_as_the_original_would(states, kind, duplicate):
    agent = pz.agent(kind, states[0].game, seed=5)
    agent.name = "mine"
    agent.choose_many(states)
    twin = duplicate(duplicate(agent))
    assert twin.choose_many(states) == agent.choose_many(states)
    assert (type(twin), twin.name) == (type(agent), "mine")


@pytest.mark.parametrize("kind", ["minimax:2ms", "rollout:2ms", "zoo@2ms"])
def test_a_copy_of_a_timed_agent_is_timed_and_plays_legal_moves(states, kind):
    twin = pickled(pz.agent(kind, states[0].game))
    assert twin.timed and all(twin.choose(state) in state.legal_moves() for state in states)


def test_a_copy_outlives_the_run_that_its_network_came_from(connect4_run, tmp_path):
    agent = pz.agent(f"{shutil.copytree(connect4_run, tmp_path / 'run')}@8")
    shutil.rmtree(tmp_path / "run")
    start = agent.game.initial()
    assert pickled(agent).analyze(start) == agent.analyze(start)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, pickled])
def test_a_users_own_agent_is_copied_with_what_it_remembers(states, duplicate):
    agent = Wrapper(states[0].game)
    agent.choose(states[0])
    twin = duplicate(agent)
    assert twin.choose_many(states) == agent.choose_many(states)
    assert twin._asked == 1 + len(states)


def test_agents_play_the_same_in_a_new_process(states):
    seeds = range(len(states))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for kind in "minimax:3", "zoo@16":
            agent = pz.agent(kind, states[0].game)
            there = pool.submit(agent.choose_many, states, seeds).result()
            assert there == agent.choose_many(states, seeds)


def test_a_second_thread_is_refused_only_while_the_first_is_thinking(states):
    agent = pz.agent("minimax:3", states[0].game)
    thinking, may_finish, choose = threading.Event(), threading.Event(), agent._choose

    def slowly(*arguments):
        thinking.set()
        may_finish.wait()
        return choose(*arguments)

    agent._choose = slowly
    (first := threading.Thread(target=agent.choose, args=[states[0]])).start()
    try:
        thinking.wait()
        for ask in agent.choose, agent.analyze:
            with pytest.raises(ValueError, match="another thread"):
                ask(states[1])
        assert copy.copy(agent).choose(states[1]) in states[1].legal_moves()
    finally:
        may_finish.set()
        first.join()
    assert agent.choose(states[1]) in states[1].legal_moves()


def test_states_and_seeds_may_come_from_generators(states):
    agent, seeds = pz.agent("random", states[0].game), range(len(states))
    assert agent.choose_many(iter(states), iter(seeds)) == agent.choose_many(states, seeds) != []
