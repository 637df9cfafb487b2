"""More compute buys a larger network, which takes over a run only by winning."""

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.models.checkpoint import checkpoints_of, read_checkpoint
from pencilzero.models.residual.family import Residual
from pencilzero.models.tables.family import Tables
from pencilzero.settings.schema import from_values
from pencilzero.training.bookkeeping import ladder
from pencilzero.training.recipes import make_plan
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import random_examples

QUICK = {"cores": 1, "search.simulations": 4, "selfplay.games": 8, "learning.batch_size": 8}
OVERNIGHT = 600


def network_of(name, cores, minutes, **more):
    values = {"cores": cores, "budget.minutes": minutes, "device": "cpu", **more}
    return make_plan(from_values("train", TrainSettings, values), pz.make(name)).network


@pytest.mark.parametrize("name", ["connect4", "hex", "col"])
def test_the_network_follows_cores_times_minutes(name):
    assert network_of(name, 2, 80) == network_of(name, 16, 10)
    costs = [network_of(name, 16, 2.0**doublings).cost for doublings in range(-3, 11)]
    assert costs == sorted(costs)
    assert costs[-1] > 1.5 * costs[0]


def test_a_network_is_sized_for_the_largest_board_in_play():
    varied = network_of("gomoku", 2, 20, **{"vary.size": [9, 15]})
    assert varied == Tables.sized_for(pz.make("gomoku", size=15), compute=40)
    assert varied != network_of("gomoku", 2, 20)


@pytest.mark.parametrize(
    ("name", "small", "large"),
    [
        ("connect4", Tables(2), Tables(5)),
        ("hex", Tables(2), Tables(4, long_patterns=True)),
        ("pen_soccer", Tables(1, symbols=(9, 10)), Tables(3, 96, symbols=(9, 10))),
        ("connect4", Residual(1, 16), Residual(3, 16)),
        ("col", Residual(1, 16), Residual(2, 16)),
        ("nim", Residual(1, 16), Residual(2, 16)),
    ],
    ids=["deeper tables", "long patterns", "wider tables", "a grid", "a graph", "dense layers"],
)
def test_an_enlarged_network_answers_as_before(name, small, large):
    game, rng = pz.make(name), np.random.default_rng(0)
    weights = {
        key: array + rng.normal(0, 0.05, array.shape).astype(array.dtype)
        for key, array in small.new_weights(game, seed=0).items()
    }
    network, inherited = small.enlarged(weights, game, large, seed=1)
    assert network == large
    observations = random_examples(game, 16, rng).observations
    before, after = small.evaluator(game, weights), large.evaluator(game, inherited)
    for found, wanted in zip(after(observations), before(observations), strict=True):
        assert wanted.std() > 0.001
        np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_a_run_that_is_given_the_night_tries_a_larger_network(tmp_path, only_duels, monkeypatch):
    pz.train("connect4", run_dir=tmp_path, budget={"steps": 300}, **QUICK)
    small, simulations, new_agent = read_checkpoint(tmp_path), {}, ladder.trained_agent

    def noted(fit, count):
        simulations[fit.checkpoint.network] = count
        return new_agent(fit, count)

    monkeypatch.setattr(ladder, "trained_agent", noted)
    ruinous = {"learning.rate": 300}
    pz.train(run_dir=tmp_path, budget={"minutes": OVERNIGHT, "steps": 340}, **ruinous)
    large = read_checkpoint(checkpoints_of(tmp_path)[-1])
    assert large.network.cost > 2 * small.network.cost
    assert large.weights["taps"][-1].any()
    assert simulations[small.network] > 2 * simulations[large.network]
    np.testing.assert_equal(read_checkpoint(tmp_path).weights, small.weights)


def test_a_larger_network_takes_over_by_winning_and_resumes(tmp_path, only_duels):
    pz.train("connect4", run_dir=tmp_path, budget={"steps": 2}, **QUICK)
    pz.train(run_dir=tmp_path, budget={"minutes": 30, "steps": 1500})
    large = read_checkpoint(tmp_path).network
    assert large.blocks > read_checkpoint(checkpoints_of(tmp_path)[0]).network.blocks
    pz.train(run_dir=tmp_path, budget={"steps": 1502})
    assert read_checkpoint(checkpoints_of(tmp_path)[-1]).network == large


@pytest.mark.parametrize("given", [{"model.blocks": 2, "model.width": 32}, {"rating.share": 0}])
def test_a_network_stays_if_its_size_was_given_or_no_match_could_judge(tmp_path, only_duels, given):
    pz.train("connect4", run_dir=tmp_path, budget={"steps": 2}, **QUICK, **given)
    pz.train(run_dir=tmp_path, budget={"minutes": OVERNIGHT, "steps": 4})
    assert read_checkpoint(checkpoints_of(tmp_path)[-1]).network == Tables(2, 32)
