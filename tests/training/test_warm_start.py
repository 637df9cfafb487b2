"""`init=`: a new run begins with another agent's weights."""

import shutil

import numpy as np
import pytest

import pencilzero as pz
from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.models import checkpoint as stored
from pencilzero.training.settings import Model
from pencilzero.training.warm_start import starting_weights

OPEN_SHAPE = {"model.blocks": None, "model.width": None}
STEM = "trunk.stem.0.weight"


def first_weights(run):
    return stored.read_network(stored.checkpoints_of(run)[0]).weights


def test_a_run_begins_with_the_weights_and_the_shape(train, connect4_run):
    run = train("connect4", init=str(connect4_run), seed=5, **OPEN_SHAPE)
    np.testing.assert_equal(first_weights(run), stored.read_network(connect4_run).weights)


def test_resuming_does_not_need_the_source(train, connect4_run, tmp_path):
    source = shutil.copytree(connect4_run, tmp_path / "source")
    train("connect4", init=str(source))
    shutil.rmtree(source)
    run = train("connect4", init=str(source), **{"budget.steps": 5})
    assert stored.read_description(run)["progress"]["steps"] == 5


def test_the_zoo_starts_a_smaller_board_with_swap(train):
    run = train(pz.make("hex", size=4, swap=True), init="zoo", **OPEN_SHAPE)
    ours, theirs = first_weights(run), stored.read_network(zoo.file_of("hex")).weights
    np.testing.assert_equal(ours["patterns"], theirs["patterns"])


def test_a_residual_network_starts_another_size(train, connect4_run):
    run = train(pz.make("connect4", rows=4, cols=5), init=str(connect4_run), **OPEN_SHAPE)
    ours, theirs = first_weights(run), stored.read_network(connect4_run).weights
    np.testing.assert_equal(ours[STEM], theirs[STEM])
    corners = np.ix_([0], range(16), [0, -1], [0, -1])
    assert theirs["trunk.position"][corners].any()
    np.testing.assert_allclose(ours["trunk.position"][corners], theirs["trunk.position"][corners])


def test_a_graph_network_starts_a_graph_of_another_size(train):
    run = train(pz.make("sim", vertices=5))
    model = Model("auto", None, None, None, {})
    with pytest.raises(UserError, match=r"cannot start from .* its game is sim, not col"):
        starting_weights(str(run), pz.make("col"), model)
    weights = starting_weights(str(run), pz.make("sim", vertices=6), model)
    assert weights["trunk.position"].shape == (15, 16)


@pytest.mark.parametrize(
    ("env", "settings", "cause"),
    [
        ({"name": "nim", "heaps": [2, 3]}, {}, "are for another network"),
        ("nim", {"model.width": 32}, "its model's width is 16, not 32"),
        ("nim", {"init": "nowhere"}, "no checkpoint or ONNX file at nowhere"),
    ],
)
def test_weights_that_do_not_fit_are_refused(train, tmp_path, env, settings, cause):
    with pytest.raises(UserError, match=cause):
        train(env, tmp_path / "new", **{"init": str(train())} | settings)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("name", ["col", "welter", "nim", "hackenbush"])
@pytest.mark.parametrize("options", [{}, {"instances": "random"}])
def test_the_zoo_starts_a_game_on_one_instance_or_on_any(train, name, options):
    run = train(game := pz.make(name, **options), init="zoo", **OPEN_SHAPE)
    assert stored.read_description(run)["game"] == game.identity()


def test_the_zoos_tables_start_a_run_that_names_a_back_end(train):
    run = train("connect4", init="zoo", **OPEN_SHAPE, **{"selfplay.backend": "onnx"})
    assert stored.read_description(run)["network"]["shape"]["family"] == "tables"


def test_the_shape_of_an_earlier_zoo_agent_still_starts_and_resumes(train, capsys):
    for steps in (1, 2):
        settings = {"model.blocks": 4, "model.width": 32, "budget.steps": steps}
        run = stored.read_description(train("connect4", init="zoo", **settings))
        assert run["progress"]["steps"] == steps
        assert run["network"] == zoo.description(zoo.file_of("connect4"))["network"]
        assert "own shape replaces" in capsys.readouterr().out
