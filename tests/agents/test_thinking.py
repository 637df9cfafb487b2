"""Agents that think in the background, on several cores, and within a limit of memory."""

import io
import math
import subprocess
import sys
import threading

import pytest

import pencilzero as pz
from pencilzero import kit
from pencilzero.agents import resources, searching
from pencilzero.agents.base import Agent
from pencilzero.envs.core.rules import REGISTERED

PATIENCE = 120


def wait_until(thinking, is_enough):
    """Return the first news that is enough. The search must not end before it."""
    for _ in range(100 * PATIENCE):
        if (news := thinking.latest) and is_enough(news):
            return news
        assert not thinking.wait(0.01)
    raise AssertionError("no news came")


@pytest.fixture
def threads(monkeypatch):
    """List the threads of each search on the clock that is made, on a machine of three cores."""
    counts, team = [], searching.Team
    monkeypatch.setattr(resources, "usable_cores", lambda: 3)
    monkeypatch.setattr(searching, "Team", lambda *given: counts.append(given[-1]) or team(*given))
    return counts


@pytest.mark.parametrize(
    ("description", "options"),
    [("zoo@1ms", {}), ("rollout:1ms", {}), ("best@1ms", {"swap": True})],
)
def test_an_endless_search_shows_its_progress_and_keeps_its_result(description, options):
    state = pz.make("hex", **options).initial().play("a1")
    with pz.agent(description, state.game, cores=2).think(state, math.inf) as thinking:
        first = wait_until(thinking, lambda news: news.simulations > 200)
        later = wait_until(thinking, lambda news: news.simulations > first.simulations)
        found = thinking.stop()
    assert found is thinking.latest and found.simulations >= later.simulations
    assert found.speed > 0 and set(found.visits) == set(state.legal_moves())
    assert len(found.lines) >= 10 and found.line_of(found.line[0]) == found.line
    for move, line in found.lines.items():
        assert line[0] == move and state.play_all(line) != state


def test_minimax_can_be_watched_and_stopped():
    state = pz.make("hex").initial()
    thinking = pz.agent("minimax:1ms", state.game).think(state, math.inf)
    wait_until(thinking, lambda news: len(news.line) > 1)
    assert len(thinking.stop().line) > 1


def test_the_solver_ends_an_endless_search_when_it_has_the_answer():
    state = pz.make("connect4", rows=4, cols=5).initial()
    thinking = pz.agent("best@1s", state.game, cores=2).think(state, math.inf)
    assert thinking.wait(PATIENCE)
    found = thinking.result()
    assert (found.source, found.is_proved, found.value) == ("the solver", True, (0, 0))


def test_an_agent_with_a_count_is_repeatable_on_any_cores():
    state = pz.make("hex").initial()
    alone = pz.agent("zoo@300", state.game).analyze(state)
    agent = pz.agent("zoo@300", state.game, cores=4)
    agent.ponder(state)
    assert agent.analyze(state) == agent.think(state, math.inf).result() == alone


def test_the_next_move_inherits_what_was_pondered():
    state = pz.make("hex").initial()
    agent = pz.agent("zoo@60s", state.game, cores=2)
    agent.ponder(state)
    while agent._search.forest.nodes[0]["visits"] < 500:
        assert not agent._background.wait(0.01)
    agent.seconds = 0.001
    reply = agent.analyze(state).line[0]
    agent.seconds = 1
    with agent.think(state.play(reply)) as thinking:
        found = thinking.stop()
    assert sum(found.visits.values()) > found.simulations
    agent.ponder(state)
    agent.close()
    assert agent._background is None


def test_a_search_outlasts_its_memory():
    state = pz.make("hex").initial().play_all("a1 b2")
    agent = pz.agent("rollout:1s", state.game, cores=2, megabytes=8)
    forest = agent._search.forest
    assert sum(getattr(part, "nbytes", 0) for part in (*forest, *agent._search.cache)) <= 8 * 2**20
    with agent.think(state, math.inf) as thinking:
        wait_until(thinking, lambda news: news.simulations > 2 * len(forest.nodes))
        found = thinking.stop()
    assert sum(found.visits.values()) == found.simulations


def test_an_agents_error_comes_with_the_result():
    state = pz.make("hex").initial()
    with pytest.raises(ValueError, match="moves only"):
        pz.agent("random", state.game).think(state).result()


def test_threads_end_with_their_agent():
    before = set(threading.enumerate())
    agent = pz.agent("rollout:1ms", pz.make("hex"), cores=3)
    agent.choose(agent.game.initial())
    helpers = set(threading.enumerate()) - before
    del agent
    for helper in helpers:
        helper.join(PATIENCE)
    assert len(helpers) == 2 and not any(helper.is_alive() for helper in helpers)


@pytest.mark.slow
def test_a_program_can_end_while_its_agent_ponders():
    program = (
        "import pencilzero as pz; game = pz.make('hex');"
        "pz.agent('best@60s', game, cores=3).ponder(game.initial())"
    )
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=600)
    assert (ended.returncode, ended.stderr) == (0, b"")


@pytest.mark.parametrize(
    "wrong", [{"cores": 0}, {"cores": 1.5}, {"cores": True}, {"megabytes": 1}, {"megabytes": "9"}]
)
def test_wrong_limits_are_refused(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        pz.agent("zoo@5ms", pz.make("hex"), **wrong)


@pytest.mark.parametrize("command", [("play", "seat=1"), ("review", "moves=a1")])
def test_commands_take_all_cores_unless_limited(cli, threads, monkeypatch, command):
    for limit in (), ("cores=2",):
        monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
        cli(*command, "env=hex", "agent=zoo@1ms", *limit)
    assert threads == [3, 2]


def test_tournaments_and_python_take_one_core(threads, tmp_path):
    game = pz.make("hex", size=4)
    pz.agent("rollout:1ms", game)
    pz.tournament(["rollout:1ms", "random"], env=game, games=2, workers=1, out=tmp_path / "t")
    assert len(threads) > 1 and set(threads) == {1}


def test_play_ponders_on_the_persons_time_unless_told_not_to(cli, monkeypatch):
    pondered = []
    monkeypatch.setattr(Agent, "ponder", lambda _, state: pondered.append(state.to_move))
    for ponder in "true", "false":
        monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
        cli("play", "env=hex", "agent=zoo@1ms", "seat=1", f"ponder={ponder}")
    assert pondered == [1]


def test_a_game_in_plain_python_is_searched_on_one_thread(threads):
    class Takeaway(kit.PythonGame, name="takeaway_on_threads"):
        seats, actions = 2, ("1", "2")

        def __init__(self, stones=4):
            self.stones, self.to_move = stones, 0

        def legal_moves(self):
            return [move for move in self.actions if int(move) <= self.stones]

        def play(self, move):
            after = Takeaway(self.stones - int(move))
            after.to_move = 1 - self.to_move
            return after

        @property
        def returns(self):
            return (-1, 1) if self.to_move == 0 else (1, -1)

        def observation(self):
            return [self.stones, 1]

    try:
        game = pz.make("takeaway_on_threads")
    finally:
        del REGISTERED["takeaway_on_threads"]
    assert pz.agent("rollout:60s", game, cores=4).choose(game.initial()) == "1"
    assert threads == [1]
