"""`init=`: a new run begins with another agent's weights."""

import shutil
from itertools import pairwise

import numpy as np
import pytest

import pencilzero as pz
from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.models.checkpoint import checkpoints_of, read_checkpoint
from pencilzero.training.settings import Model
from pencilzero.training.warm_start import starting_network

OPEN_SHAPE = {"model.family": "auto", "model.blocks": None, "model.width": None}
STEM = "trunk.stem.0.weight"


def first_weights(run):
    return read_checkpoint(checkpoints_of(run)[0]).weights


def test_a_run_begins_with_the_weights_and_the_shape(train, connect4_run):
    run = train("connect4", init=str(connect4_run), seed=5, **OPEN_SHAPE)
    np.testing.assert_equal(first_weights(run), read_checkpoint(connect4_run).weights)


def test_resuming_does_not_need_the_source(train, connect4_run, tmp_path):
    source = shutil.copytree(connect4_run, tmp_path / "source")
    train("connect4", init=str(source))
    shutil.rmtree(source)
    run = train("connect4", init=str(source), **{"budget.steps": 5})
    assert read_checkpoint(run).progress.steps == 5


def test_the_zoo_starts_a_smaller_board_with_swap(train):
    run = train(pz.make("hex", size=4, swap=True), init="zoo", **OPEN_SHAPE)
    ours, theirs = first_weights(run), read_checkpoint(zoo.agents_of("hex")[0].file).weights
    np.testing.assert_equal(ours["patterns"], theirs["patterns"])


def test_a_residual_network_starts_another_size(train, connect4_run):
    run = train(pz.make("connect4", rows=4, cols=5), init=str(connect4_run), **OPEN_SHAPE)
    ours, theirs = first_weights(run), read_checkpoint(connect4_run).weights
    np.testing.assert_equal(ours[STEM], theirs[STEM])
    corners = np.ix_([0], range(16), [0, -1], [0, -1])
    assert theirs["trunk.position"][corners].any()
    np.testing.assert_allclose(ours["trunk.position"][corners], theirs["trunk.position"][corners])


def test_a_graph_network_starts_a_graph_of_another_size(train):
    run = train(pz.make("sim", vertices=5))
    model = Model("auto", None, None, None, {})
    with pytest.raises(UserError, match=r"cannot start from .* its game is sim, not col"):
        starting_network(str(run), pz.make("col"), model)
    _, weights, _ = starting_network(str(run), pz.make("sim", vertices=6), model)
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
    assert read_checkpoint(run).game == game.identity()


def test_the_zoos_agent_for_one_map_starts_a_run_on_another(train):
    path = "".join(f"{a}: {b}\n" for a, b in pairwise(pz.make("col").actions))
    run = train(pz.make("col", map=path), init="zoo", **OPEN_SHAPE)
    assert read_checkpoint(run).network == zoo.agents_of("col")[1].network


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"selfplay.backend": "onnx"}, "model=tables takes no selfplay.backend"),
        ({"model.blocks": 9}, "not 9; leave model.blocks out"),
    ],
)
def test_a_setting_that_the_start_cannot_follow_is_refused(train, settings, cause):
    with pytest.raises(UserError, match=cause):
        train("connect4", init="zoo", **OPEN_SHAPE | settings)
