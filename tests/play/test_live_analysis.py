"""Analysis as it changes: in the terminal, and from the server."""

import json
import re

import pytest
from starlette.testclient import TestClient

import pencilzero as pz
from pencilzero.agents.thinking import Thinking
from pencilzero.play import watching
from pencilzero.play.web import live
from pencilzero.play.web.app import create_app
from pencilzero.play.web.questions import Question

HEX = {"game": "hex", "options": {"size": "11"}, "agent": "zoo", "strength": 3}
LONG = "analyze", "env=hex", "env.size=11", "agent=zoo@3600s", "cores=1", "megabytes=16", "top=3"


@pytest.fixture
def ctrl_c(monkeypatch):
    """Press Ctrl-C once the search has been shown, and has visited some moves."""
    wait, shown = Thinking.wait, []

    def wait_or_interrupt(self, timeout=None):
        if timeout == watching._FRAME_SECONDS and self.latest and self.latest.simulations > 50:
            shown.append(self.latest)
            if len(shown) == 2:
                raise KeyboardInterrupt
        return wait(self, timeout)

    monkeypatch.setattr(Thinking, "wait", wait_or_interrupt)


def test_ctrl_c_keeps_the_result_and_a_pipe_gets_nothing_else(ctrl_c, capsys):
    from pencilzero.cli import run_command

    run_command([*LONG, "format=json"])
    printed = capsys.readouterr()
    report = json.loads(printed.out)
    assert report["simulations"] > 50 and report["top"][0]["visits"] > 0 and printed.err == ""
    assert [line[0] for line in report["lines"].values()] == [row["move"] for row in report["top"]]


def test_a_terminal_shows_the_search_as_it_runs(ctrl_c, capsys, monkeypatch):
    from pencilzero.cli import run_command

    monkeypatch.setattr(watching.Console, "is_terminal", property(lambda self: self.stderr))
    monkeypatch.setenv("TERM", "xterm")
    run_command(list(LONG))
    printed = capsys.readouterr()
    assert "Ctrl-C stops" in printed.err and "Ctrl-C" not in printed.out
    for text in printed:
        assert re.search(r"Visits +Prior +Value +Chance +Then", text)
        assert re.search(r"simulations in [\d.]+ s, [\d,]+ a second", text)


def test_where_dice_are_next_the_outcomes_have_their_odds_and_values(cli, plain_games):
    position = "analyze", plain_games, "env=wager", "moves=Try, for <3>", "agent=perfect"
    report = json.loads(cli(*position, "format=json"))
    assert (report["to_move"], report["value"]) == (pz.CHANCE, [-0.5625, 0.5625])
    assert report["proved"] and not report["top"]
    assert report["outcomes"] == [
        {"move": "hit", "odds": 0.25, "value": [0.75, -0.75], "proved": True},
        {"move": "miss", "odds": 0.75, "value": [-1, 1], "proved": True},
    ]
    rows = [line.split() for line in cli(*position).splitlines()]
    assert ["hit", "25.0%", "+0.750", "-0.750", "proved"] in rows


def test_ctrl_c_keeps_the_last_pass_over_a_rolls_outcomes(monkeypatch):
    game, times = pz.make("pig", goal=10), []

    def rolls_of(agent, state):
        times.append(agent.seconds)
        if len(times) == 3:
            raise KeyboardInterrupt
        return [len(times)]

    monkeypatch.setattr(watching, "rolls_of", rolls_of)
    agent = pz.agent("rollout:100s", game, megabytes=8)
    assert watching.watch_rolls(agent, game.initial().play_all("4 roll"), str) == [2]
    assert times == pytest.approx([1, 9, 90])


def test_the_server_tells_of_a_search_until_nobody_listens():
    question, told = Question(json.dumps(HEX | {"is_further": True}).encode()), []

    def tell(news):
        told.extend([news] if news else [])
        return len(told) < 2 or told[0]["simulations"] == told[-1]["simulations"]

    live.follow(pz.agent("zoo@1ms", question.game, megabytes=16), question, 3600, False, tell)
    assert told[0]["simulations"] < told[-1]["simulations"] and told[-1]["speed"] > 0
    assert all(news["may_go_on"] and not news["is_final"] for news in told)


@pytest.mark.parametrize(("strength", "may_go_on"), [(2, False), (3, True)])
def test_only_a_search_on_the_clock_may_go_on(tmp_path, strength, may_go_on):
    with TestClient(create_app(tmp_path, 0.2, shared=True)) as client:
        response = client.post("/api/live", json=HEX | {"strength": strength})
    last = json.loads(response.text.splitlines()[-1])
    assert (last["is_final"], last["may_go_on"], last["is_shared"]) == (True, may_go_on, True)


@pytest.mark.parametrize("wrong", [{"agent": "random"}, {"is_further": 1}, {"moves": ["z99"]}])
def test_a_bad_request_for_live_analysis_is_an_ordinary_refusal(tmp_path, wrong):
    with TestClient(create_app(tmp_path, 0.2), base_url="http://localhost") as client:
        response = client.post("/api/live", json=HEX | wrong)
    assert response.status_code == 400 and response.json()["error"]
