"""A run on many threads, which play and learn whichever is due."""

import time

import pytest

import pencilzero as pz
from pencilzero.settings.schema import from_values
from pencilzero.training.bookkeeping import keeper, run_folder
from pencilzero.training.recipes import make_plan
from pencilzero.training.settings import TrainSettings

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
