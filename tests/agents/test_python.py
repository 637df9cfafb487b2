"""The agent `py:module.Class`."""

import json
import sys

import pytest

import pencilzero as pz

SOURCE = """
class Leftmost:
    def choose(self, state):
        return state.legal_moves()[0]

class Seeded:
    def __init__(self, game, seed):
        self.move = game.actions[seed]

    def choose(self, state):
        return self.move

class Cheat:
    def choose(self, state):
        return "9"

class Reader:
    def choose(self, state):
        with open("move.txt") as file:
            return file.read() or state.legal_moves()[0]

class Mute:
    pass
"""


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    (tmp_path / "my_agents.py").write_text(SOURCE)
    (tmp_path / "my_broken.py").write_text("import not_installed")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield
    sys.modules.pop("my_agents", None)


def test_it_enters_a_tournament_and_an_illegal_move_forfeits(cli, tmp_path):
    agents = "agents=[py:my_agents.Leftmost,cheat=py:my_agents.Cheat]"
    cli("evaluate", "env=connect4", agents, "games=4", "opening_moves=0", "out=match")
    games = map(json.loads, (tmp_path / "match" / "games.jsonl").read_text().splitlines())
    assert [
        (each["seats"][each["forfeit"]["seat"]], {*each["moves"]} - {"1"}) for each in games
    ] == [("cheat", set())] * 4


def test_a_repeated_command_rates_the_agent_as_it_is_now(cli, tmp_path):
    command = "evaluate", "env=connect4", "agents=[py:my_agents.Reader,random,minimax:1]", "games=2"
    (tmp_path / "move.txt").write_text("9")
    assert "Reader forfeited 4 games" in cli(*command)
    assert "Going on from the 6 games" in cli(*command, "unchanged=true")
    (tmp_path / "move.txt").write_text("")
    printed = cli(*command)
    assert "forfeited" not in printed and "Going on from the 2 games" in printed
    (earlier,) = tmp_path.glob("results/*/earlier/*")
    assert "Reader forfeited 4 games" in cli("evaluate", f"out={earlier}")


def test_rating_a_stored_tournament_imports_nothing(cli):
    cli("evaluate", "env=connect4", "agents=[py:my_agents.Leftmost,random]", "games=2", "out=match")
    del sys.modules["my_agents"]
    assert "py:my_agents.Leftmost" in cli("evaluate", "out=match")
    assert "my_agents" not in sys.modules


def test_it_is_given_the_game_and_the_seed_if_it_asks():
    game = pz.make("connect4")
    assert pz.agent("py:my_agents.Seeded", game, seed=2).choose(game.initial()) == "3"


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ("py:my_agents.Mute", "has no method choose"),
        ("py:my_agents.Absent", "has no attribute 'Absent'"),
        ("py:my_broken.Any", "No module named 'not_installed'"),
        ("py:Leftmost", "write py:module.Class"),
        ("py:my_agents.Leftmost@50ms", "write py:module.Class"),
    ],
)
def test_a_class_that_cannot_play_is_refused_with_the_cause(refused, agent, cause):
    assert cause in refused("evaluate", "env=connect4", f"agents=[{agent},random]")
