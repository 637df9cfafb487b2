"""A run on many threads, which play and learn whichever is due."""

import time

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.settings.schema import from_values
from pencilzero.training import recipes
from pencilzero.training.bookkeeping import keeper, run_folder
from pencilzero.training.learning.learners import new_learner
from pencilzero.training.recipes import make_plan
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import bytes_per_position, random_examples

QUIET = {"rating.share": 0, "selfplay.games": 8, "search.simulations": 4}


@pytest.mark.parametrize("cores", [1, 2, 16])
def test_each_position_is_learned_from_four_times_on_any_number_of_cores(cores, tmp_path):
    settings = {"cores": cores, "budget.steps": 400, "learning.batch_size": 512}
    run = pz.train(pz.make("hex", size=4), run_dir=tmp_path, **settings, **QUIET)
    state = run_folder.load_state(run, print)
    assert state.description["progress"]["steps"] == state.arrays["optimiser"]["steps"].max() == 400
    assert 3.5 < 400 * 512 / state.description["positions"] <= 4


@pytest.mark.parametrize("model", [{"family": "tables"}, {"family": "residual", "width": 8}])
def test_learning_goes_on_while_the_run_is_saved_or_rated(model, tmp_path, monkeypatch):
    steps_meanwhile = []

    def dawdle(books, share):
        before, deadline = books._run.progress().steps, time.monotonic() + 120
        while not steps_meanwhile:
            time.sleep(0.01)
            if (steps := books._run.progress().steps - before) >= 5 or time.monotonic() > deadline:
                steps_meanwhile.append(steps)

    monkeypatch.setattr(keeper.Bookkeeper, "on_progress", dawdle)
    settings = {"cores": 2, "budget.steps": 50, "learning.batch_size": 16}
    pz.train(pz.make("hex", size=4), run_dir=tmp_path, model=model, **settings, **QUIET)
    assert steps_meanwhile[0] >= 5


@pytest.mark.parametrize(
    ("name", "minutes", "cores", "batch_size"),
    [("hex", 2, 1, 64), ("connect4", 5, 1, 256), ("connect4", 1, 5, 256), ("hex", 600, 16, 1024)],
)
def test_the_batch_follows_cores_times_minutes(name, minutes, cores, batch_size):
    settings = from_values("train", TrainSettings, {"cores": cores, "budget.minutes": minutes})
    assert make_plan(settings, pz.make(name)).learning.batch_size == batch_size


def test_a_residual_networks_shards_sum_to_the_gradient_of_the_whole_batch():
    game, states = pz.make("nim"), []
    examples = random_examples(game, 256, np.random.default_rng(0))
    examples.policies[:] = examples.legal / examples.legal.sum(axis=1, keepdims=True)
    for cores in 1, 8:
        settings = {"cores": cores, "device": "cpu", "learning.batch_size": 256, "model.width": 16}
        plan = make_plan(from_values("train", TrainSettings, settings), game)
        learner, rows = new_learner(plan, game, {}, 0, print), []

        def draw(count, rows=rows):
            rows.append(count)
            return game, examples._make(c[sum(rows[:-1]) : sum(rows)] for c in examples)

        while not learner.steps:
            learner.learn(draw, 0.0)
        assert rows == ([256] if cores == 1 else [128, 128])
        states.append((learner.reports[0], learner.state()["optimiser"]["muon/0"]))
    (alone, momentum), (shared, summed) = states
    assert shared.losses == pytest.approx(alone.losses, rel=1e-4)
    np.testing.assert_allclose(summed, momentum, atol=1e-3 * np.abs(momentum).max())


def test_a_residual_network_learns_on_many_threads_while_its_board_grows(tmp_path):
    model = {"family": "residual", "blocks": 1, "width": 8}
    settings = {"cores": 6, "device": "cpu", "budget.steps": 60, "learning.batch_size": 16}
    run = pz.train(pz.make("hex", size=8), run_dir=tmp_path, model=model, **settings, **QUIET)
    description = run_folder.load_state(run, print).description
    assert (description["progress"]["steps"], description["size"]) == (60, {})


@pytest.mark.parametrize(
    ("workers", "given", "simulations"),
    [(4, None, 16), (16, None, 16), (17, None, 32), (50, None, 64), (500, None, 512), (500, 8, 8)],
)
def test_more_workers_search_deeper_unless_the_user_says(workers, given, simulations):
    settings = {"cores": 16, "cluster.address": "head:6379", "search.simulations": given}
    plan = make_plan(from_values("train", TrainSettings, settings), pz.make("connect4"))
    assert (plan.machine.threads, plan.selfplay.simulations_with(workers)) == (16, simulations)


@pytest.mark.parametrize(
    ("minutes", "free_gb", "least_mb", "most_mb"),
    [(10, 64, 0, 200), (600, 1, 100, 200), (600, 16, 1024, 2048), (11, 1024, 400, 1024)],
)
def test_a_long_runs_buffer_follows_its_window_and_the_memory(
    monkeypatch, minutes, free_gb, least_mb, most_mb
):
    monkeypatch.setattr(recipes, "available_memory", lambda: free_gb * 2**30)
    game, settings = pz.make("hex"), {"cores": 16, "budget.minutes": minutes}
    plan = make_plan(from_values("train", TrainSettings, settings), game)
    assert least_mb < plan.learning.buffer * bytes_per_position(game) / 2**20 <= most_mb


@pytest.mark.slow
@pytest.mark.parametrize(("name", "is_fewer"), [("backgammon", True), ("tic_tac_toe", False)])
def test_only_long_python_games_with_dice_get_fewer_simulations(name, is_fewer):
    settings = from_values("train", TrainSettings, {"device": "cpu"})
    plan = make_plan(settings, pz.make("openspiel", game=name))
    assert plan.selfplay.simulations == (8 if is_fewer else plan.network.recipe.simulations)
