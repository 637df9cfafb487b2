"""The agents that come with the package."""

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


def test_other_rules_are_refused_with_the_difference():
    with pytest.raises(UserError, match="its swap is false, not true"):
        pz.agent("zoo", pz.make("hex", swap=True))


@pytest.mark.parametrize(
    ("picture", "names"), [("green", ["best", "zoo"]), ("blue_red", ["best", "minimax"])]
)
def test_the_browser_offers_it_where_it_has_practised(tmp_path, picture, names):
    offer = Players(tmp_path, seconds=1).offer(pz.make("hackenbush", picture=picture))
    assert [agent["name"] for agent in offer["agents"][:2]] == names


def test_it_can_be_exported(cli, tmp_path):
    cli("export", "env=hex", "agent=zoo", f"out={tmp_path / 'hex.onnx'}")
    state = pz.make("hex").initial().play("f6")
    exported, shipped = pz.agent(f"{tmp_path / 'hex.onnx'}@0"), pz.agent("zoo@0", state.game)
    assert exported.analyze(state).priors == pytest.approx(shipped.analyze(state).priors, abs=0.02)
