"""Training on never makes a run's agent worse, and a run says whether to go on."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import pencilzero as pz
from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.models.checkpoint import Progress, checkpoints_of, read_checkpoint
from pencilzero.reports.intervals import Estimate
from pencilzero.settings.schema import from_values
from pencilzero.training import trainer
from pencilzero.training.bookkeeping import keeper, run_folder
from pencilzero.training.bookkeeping.duels import Duel
from pencilzero.training.bookkeeping.ladder import Ladder
from pencilzero.training.bookkeeping.metrics import read_metrics
from pencilzero.training.bookkeeping.standing import Standing
from pencilzero.training.bookkeeping.verdict import Doubling
from pencilzero.training.recipes import for_next_doubling, make_plan
from pencilzero.training.settings import Model, TrainSettings
from pencilzero.training.warm_start import starting_network

QUICK = {"deterministic": True, "search.simulations": 4, "selfplay.games": 8}


def settings(**values):
    return from_values("train", TrainSettings, values)


def duel(gain, margin=30, superiority=0.5):
    return Duel(Estimate(gain, gain - margin, gain + margin), superiority, False)


def test_a_start_from_the_zoo_learns_gently_after_filling_its_buffer():
    game = pz.make("connect4")
    network, _, head_start = starting_network("zoo", game, Model())
    short, long, fresh = (
        make_plan(settings(cores=2, budget={"minutes": minutes}), game, network, start).learning
        for minutes, start in ((1, head_start), (600, head_start), (1, Progress()))
    )
    assert short.rate < 0.2 * fresh.rate < 0.9 * fresh.rate < long.rate
    assert short.first_positions > 10_000 > fresh.first_positions
    assert short.window.least > short.first_positions


def test_weights_that_have_not_practised_the_board_get_the_whole_rate():
    assert starting_network("zoo", pz.make("hex", size=5), Model()).head_start == Progress()


def test_a_start_that_gets_worse_stays_the_agent_that_it_began_as(tmp_path, only_duels, capsys):
    harmful = {"budget.steps": 40, "learning.rate": 3, "learning.batch_size": 8}
    run = pz.train("connect4", init="zoo", run_dir=tmp_path, **harmful, **QUICK)
    np.testing.assert_equal(read_checkpoint(run).weights, zoo.agents_of("connect4")[0].weights)
    assert "stands for step 0, as no later" in capsys.readouterr().out
    assert read_checkpoint(checkpoints_of(run)[-1]).progress.steps == 40


def test_a_longer_budget_takes_over_by_winning_and_every_end_is_kept(
    tmp_path, only_duels, monkeypatch
):
    monkeypatch.setattr(run_folder, "MOST_CHECKPOINTS", 4)
    pz.train("connect4", run_dir=tmp_path, budget={"steps": 2}, **QUICK)
    pz.train(run_dir=tmp_path, budget={"steps": 1500})
    assert read_checkpoint(tmp_path).progress.steps == 1500
    monkeypatch.setattr(keeper, "_SAVE_SECONDS", 0)
    monkeypatch.setattr(keeper, "_SAVINGS_SHARE", float("inf"))
    pz.train(run_dir=tmp_path, budget={"steps": 1540}, learning={"rate": 300})
    assert read_checkpoint(tmp_path).progress.steps == 1500
    steps = {read_checkpoint(file).progress.steps for file in checkpoints_of(tmp_path)}
    assert steps >= {0, 2, 1500, 1540}


def test_a_stored_run_that_is_extended_and_stopped_is_still_its_former_end(tmp_path, monkeypatch):
    run = shutil.copytree(Path(__file__).parent / "samples/version2/tables/run", tmp_path / "run")
    train = trainer.loop.train

    def stopped(started, books, stop):
        books.on_step = lambda _: stop.set()
        train(started, books, stop)

    monkeypatch.setattr(trainer.loop, "train", stopped)
    with pytest.raises(KeyboardInterrupt):
        pz.train(run_dir=run, budget={"steps": 1000}, rating={"share": 0.05})
    assert read_checkpoint(run).progress.steps == 4 < list(read_metrics(run))[-1]["steps"]


def test_a_fresh_run_falls_back_only_on_a_checkpoint_that_is_surely_stronger():
    (standing := Standing()).judge(9, {5: duel(-20, superiority=0.1)})
    assert standing.step is None
    standing.judge(9, {5: duel(-80, superiority=0.001)})
    assert standing.step == 5


@pytest.mark.parametrize(
    ("text", "problem"), [("[", "is damaged"), (json.dumps({"format_version": 2}), "upgrade")]
)
def test_a_standing_that_cannot_be_read_is_refused(connect4_run, tmp_path, text, problem):
    (shutil.copytree(connect4_run, tmp_path / "run") / "agent.json").write_text(text)
    with pytest.raises(UserError, match=problem):
        pz.agent(tmp_path / "run")


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (duel(85), "from 1:00 to 2:00, gained +85 Elo (+55 to +115), so training on is likely"),
        (duel(5), "gained +5 Elo (-25 to +35), so training on may gain little."),
        (duel(40, margin=150), "too few games to say"),
        (duel(900, 500)._replace(is_shutout=True), "gained at least +400 Elo, so"),
    ],
)
def test_the_last_sentence_has_an_interval_and_advice(result, words):
    assert words in Doubling(60, 120, result).in_words(is_puzzle=False)


def test_a_puzzle_is_judged_by_its_solve_rate(train, monkeypatch):
    monkeypatch.setattr("pencilzero.training.bookkeeping.duels._MOST_OPENINGS", 20)
    run = train(game := pz.make("sudoku", size=4))
    gain = Ladder(game, run, 0, {}).duel(3, 0, seconds=1e6, threads=2).gain
    assert -100 <= gain.low <= gain.value <= gain.high <= 100


@pytest.mark.parametrize(
    ("seconds", "limit", "minutes"), [(0, None, 1), (59, None, 2), (130, 3, 3)]
)
def test_until_flat_doubles_the_time_within_its_limit(seconds, limit, minutes):
    flat = settings(budget={"until": "flat", "minutes": limit})
    assert for_next_doubling(flat, seconds).budget.minutes == minutes


def test_until_flat_stops_at_the_first_doubling_that_gains_too_little(tmp_path, monkeypatch):
    gains, budgets = iter([90, 35, 25, 90]), []

    def measured(run, books, *_):
        budgets.append(run.plan.budget.minutes)
        run.learner.steps, run.clock._seconds = 1, 60 * run.plan.budget.minutes
        books.doubling = Doubling(0, 0, duel(next(gains)))
        books.save()

    monkeypatch.setattr(trainer, "_train", measured)
    pz.train("connect4", run_dir=tmp_path, budget={"until": "flat", "least_gain": 30})
    assert budgets == [1, 2, 4]


def test_a_run_whose_agent_was_deleted_goes_on_from_its_state(train):
    (train() / "agent.json").write_text(json.dumps({"format_version": 1, "step": 2}))
    assert read_checkpoint(train(**{"rating.share": 0.01})).progress.steps == 3
