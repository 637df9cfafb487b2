"""The agents that come with the package."""

import io
from statistics import fmean

import pytest

import pencilzero as pz
from pencilzero import zoo
from pencilzero.arena.matches import play_match
from pencilzero.arena.records import points
from pencilzero.envs.core.errors import UserError
from pencilzero.envs.registry import built_in
from pencilzero.models.stored import read_description
from pencilzero.play.web.players import Players


def test_the_zoo_has_every_game_and_is_small():
    assert sorted(zoo.games()) == sorted(built_in())
    assert 0 < sum(zoo.file_of(name).stat().st_size for name in zoo.games()) < 15e6


@pytest.mark.parametrize("name", zoo.games())
def test_an_agent_fits_its_rules_and_says_how_it_was_made(name):
    description, game = read_description(zoo.file_of(name)), pz.make(name)
    assert description["game"]["rules_version"] == game.rules.version
    assert zoo.has_practised(game)
    minutes = round(description["progress"]["seconds"] / 60)
    made = f"env={name} budget.minutes={minutes} seed={description['seed']}"
    assert description["command"] == f"pencilzero train {made}"
    assert description["made_by"].startswith("pencilzero ")


@pytest.mark.parametrize("name", zoo.games())
def test_an_agent_beats_random(name):
    game = pz.make(name)
    agents = {"zoo": pz.agent("zoo@8", game), "random": pz.agent("random", game)}
    records = play_match(game, agents, openings=12)
    if game.seats == 1:
        score = {a: fmean(r["returns"][0] for r in records if r["seats"] == [a]) for a in agents}
        assert score["zoo"] > score["random"]
    else:
        assert fmean(points(record, "zoo") for record in records) > 0.65


def test_another_size_is_refused_with_the_difference():
    with pytest.raises(UserError, match="its size is 11, not 5"):
        pz.agent("zoo", pz.make("hex", size=5))


@pytest.mark.parametrize(
    ("settings", "opponent"),
    [
        (["env=hex"], "White: zoo@500ms."),
        (["env=hex", "env.size=5"], "White: minimax:500ms, which is not a trained agent"),
        (["env=hackenbush"], "Red: zoo@500ms."),
        (["env=hackenbush", "env.picture=blue_red"], "Red: minimax:500ms, which is not"),
    ],
)
def test_it_is_the_default_opponent_where_it_has_practised(cli, monkeypatch, settings, opponent):
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    assert opponent in cli("play", *settings)


@pytest.mark.parametrize(("picture", "first"), [("green", "zoo"), ("blue_red", "minimax")])
def test_the_browser_offers_it_first_where_it_has_practised(tmp_path, picture, first):
    offer = Players(tmp_path, seconds=1).offer(pz.make("hackenbush", picture=picture))
    assert offer["agents"][0]["name"] == first


def test_it_can_be_exported(cli, tmp_path):
    cli("export", "env=hex", "agent=zoo", f"out={tmp_path / 'hex.onnx'}")
    state = pz.make("hex").initial().play("f6")
    exported, shipped = pz.agent(f"{tmp_path / 'hex.onnx'}@0"), pz.agent("zoo@0", state.game)
    assert exported.analyze(state).priors == pytest.approx(shipped.analyze(state).priors, abs=0.02)
