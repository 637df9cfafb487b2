"""The agents that come with the package."""

from statistics import fmean

import numpy as np
import pytest

import pencilzero as pz
from pencilzero import zoo
from pencilzero.arena.entrants import Listing
from pencilzero.arena.manifest import Manifest
from pencilzero.arena.matches import play_match
from pencilzero.arena.records import points
from pencilzero.base.errors import UserError
from pencilzero.envs.registry import built_in
from pencilzero.models.adapt import adapt
from pencilzero.play.web.players import Players


def test_the_zoo_has_every_game_and_is_small():
    assert sorted(zoo.games()) == sorted(built_in())
    assert 0 < sum(file.stat().st_size for file in zoo.FOLDER.glob("*.*")) < 30e6


@pytest.mark.parametrize("name", zoo.games())
def test_every_agent_fits_its_game_and_has_its_recipe(name):
    for agent in zoo.agents_of(name):
        assert not adapt(agent, pz.make(name)).warning
        minutes, notes = round(agent.progress.seconds / 60), agent.notes
        assert notes["command"].startswith(f"pencilzero train env={name} ")
        assert notes["command"].endswith(f" budget.minutes={minutes} seed={notes['seed']}")
        assert notes["made_by"].startswith("pencilzero ")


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
    ("heaps", "names"), [([2, 9, 4], ["best", "zoo"]), ([10, 12, 15], ["best", "minimax"])]
)
def test_the_browser_offers_it_where_it_has_practised(tmp_path, heaps, names):
    offer = Players(tmp_path, seconds=1).offer(pz.make("nim", heaps=heaps))
    assert [agent["name"] for agent in offer["agents"][:2]] == names


@pytest.mark.parametrize("name", zoo.games())
def test_a_module_takes_the_planes_and_actions_of_the_default_game(name):
    state = (game := pz.make(name)).initial().after_chance(np.random.default_rng(0))
    found = pz.search([state], pz.load_module("zoo", game), simulations=2)
    assert found.policies.shape == (1, len(game.actions))


def test_the_agent_that_practised_an_instance_plays_it_and_no_other():
    fixed, other = zoo.agents_for(pz.make("nim"))[0].file, pz.make("nim", heaps=[1, 2, 3])
    assert fixed != zoo.agents_of("nim")[0].file == zoo.agents_for(other)[0].file
    assert (
        zoo.agents_for(pz.make("nim", instances="random"))[0].file == zoo.agents_of("nim")[0].file
    )
    assert pz.agent("zoo@0", other).choose(other.initial().play("3:3")) == "2:1"


@pytest.mark.parametrize("name", ["welter", "nim"])
def test_an_export_is_for_the_game_that_was_named(cli, tmp_path, name):
    cli("export", f"env={name}", "agent=zoo", f"out={tmp_path / 'agent.onnx'}")
    state = pz.make(name).initial()
    exported, shipped = pz.agent(f"{tmp_path / 'agent.onnx'}@0"), pz.agent("zoo@0", state.game)
    assert exported.game == state.game
    assert exported.analyze(state).priors == pytest.approx(shipped.analyze(state).priors, abs=0.02)


def test_a_tournament_keeps_its_copy_when_the_zoo_changes(tmp_path, monkeypatch):
    def played(games):
        return pz.tournament(["zoo@0", "random"], env="nim", games=games, out=tmp_path)

    played(2)
    monkeypatch.setattr(zoo, "agents_for", lambda game: zoo.agents_of("nim"))
    assert "zoo@0 has changed since" in str(played(4))
    assert len(list((tmp_path / "networks").iterdir())) == 1


def test_a_tournament_without_a_copy_sets_the_earlier_zoos_games_aside(tmp_path):
    pz.tournament(["zoo@0", "random"], env="nim", games=2, out=tmp_path)
    manifest = Manifest.read(tmp_path)
    manifest.agents[0] = Listing("zoo@0", "zoo@0")
    manifest.version = None
    manifest.write(tmp_path)
    results = pz.tournament(["zoo@0", "random"], env="nim", games=4, out=tmp_path)
    assert len(results.games) == 4
    assert "The earlier games of zoo@0 do not count" in str(results)


def test_it_can_be_exported(cli, tmp_path):
    cli("export", "env=hex", "agent=zoo", f"out={tmp_path / 'hex.onnx'}")
    state = pz.make("hex").initial().play("f6")
    exported, shipped = pz.agent(f"{tmp_path / 'hex.onnx'}@0"), pz.agent("zoo@0", state.game)
    assert exported.analyze(state).priors == pytest.approx(shipped.analyze(state).priors, abs=0.02)
