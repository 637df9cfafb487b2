"""Runs as a user meets them: started, resumed, moved and refused."""

import os
import shutil
from dataclasses import FrozenInstanceError, is_dataclass, replace

import numpy as np
import pytest
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.base.storage import own_folder
from pencilzero.models.checkpoint import Progress, checkpoints_of, read_checkpoint
from pencilzero.settings.schema import from_values
from pencilzero.training.bookkeeping import run_folder
from pencilzero.training.bookkeeping.metrics import read_metrics
from pencilzero.training.recipes import make_plan
from pencilzero.training.settings import TrainSettings


def steps(run):
    return read_checkpoint(run).progress.steps


def test_a_run_holds_its_settings_metrics_and_events(connect4_run):
    config = yaml.safe_load((connect4_run / "config.yaml").read_text())
    assert config["env"] == {"name": "connect4", "rows": 6, "cols": 7}
    assert config["learning"]["buffer"] > 0
    *_, row = read_metrics(connect4_run)
    assert all(row[key] > 0 for key in ("seconds", "games", "simulations", "evaluations", "rss_mb"))
    assert EventAccumulator(str(connect4_run)).Reload().Scalars("games")[-1].value == row["games"]


def test_a_larger_budget_resumes_with_buffer_and_optimiser(train, capsys):
    before = run_folder.load_state(run := train(), print)
    train()
    assert "has used its budget" in capsys.readouterr().out
    again = run_folder.load_state(run, print)
    for group in "network", "average", "optimiser", "buffer":
        np.testing.assert_equal(again.arrays[group], before.arrays[group])

    train(None, **{"budget.steps": 40, "model.blocks": None, "model.width": None})
    after = run_folder.load_state(run, print)
    assert after.arrays["optimiser"]["adam/0/step"] == steps(run) == 40
    assert after.description["network"] == before.description["network"]
    old = before.arrays["buffer"]["states"]
    assert np.array_equal(after.arrays["buffer"]["states"][: len(old)], old)
    games = [row["games"] for row in read_metrics(run)]
    assert games == sorted(games)
    assert games[0] <= before.description["progress"]["games"] < games[-1]


def test_the_same_seed_gives_the_same_weights(train, tmp_path):
    first, same, other = (
        read_checkpoint(train(run_dir=tmp_path / name, seed=seed, **{"budget.steps": 60})).weights
        for name, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    np.testing.assert_equal(first, same)
    assert not np.array_equal(first["heads.value.weight"], other["heads.value.weight"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"env": "connect4"}, "its game is nim, not connect4"),
        ({"env.misere": True}, "its misere is false, not true"),
        ({"model.width": 32}, "width is 16, not 32"),
    ],
)
def test_another_game_or_network_does_not_resume(train, change, message):
    config = (train() / "config.yaml").read_text()
    with pytest.raises(UserError, match=message):
        train(**change)
    assert (train() / "config.yaml").read_text() == config


@pytest.mark.parametrize(
    ("name", "option", "first", "second"),
    [
        ("col", "map", "a: b\nb: c\nc: d\n", "a: b c d\n"),
        ("hackenbush", "picture", "green", "blue_red"),
    ],
)
def test_another_instance_does_not_resume_and_init_is_offered(train, name, option, first, second):
    file = train({"name": name, option: first}) / "state.safetensors"
    before = file.read_bytes()
    with pytest.raises(UserError, match=f"its {option} is .*init="):
        train({"name": name, option: second}, **{"budget.steps": 9})
    assert file.read_bytes() == before


def test_a_buffer_that_breaks_todays_rules_does_not_resume(train):
    saved = run_folder.load_state(run := train(), print)
    saved.arrays["buffer"]["policies"][:] = 1  # As if an edit to the game had forbidden moves.
    run_folder.save_state(run, saved)
    with pytest.raises(UserError, match=r"played under other rules.*init="):
        train(**{"budget.steps": 9})


def test_a_run_with_no_learning_step_says_that_it_is_untrained(capsys, train, tmp_path):
    with pytest.raises(UserError, match=r"is untrained: .* needs 5,000"):
        train(**{"budget.games": 2, "learning.batch_size": 5000})
    assert "pencilzero play" not in capsys.readouterr().out
    assert steps(train()) == 3


@pytest.mark.parametrize(
    ("name", "settings", "family"),
    [
        ("connect4", {}, "tables"),
        ("connect4", {"model": "residual"}, "residual"),
        ("connect4", {"model": {"blocks": 2}}, "tables"),
        ("connect4", {"selfplay": {"backend": "int8"}}, "residual"),
        ("col", {}, "residual"),
        ("nim", {}, "residual"),
    ],
)
def test_the_family_follows_from_the_game_and_the_settings(name, settings, family):
    assert (
        make_plan(from_values("train", TrainSettings, settings), pz.make(name)).network.name
        == family
    )


def test_a_width_alone_does_not_choose_the_family(refused):
    assert "a multiple of 32" in refused("train", "env=connect4", "model.width=48")


@pytest.mark.parametrize("name", ["connect4", "sudoku"])
def test_a_plan_is_frozen_and_leaves_nothing_open(name):
    plan = make_plan(TrainSettings(), pz.make(name))
    for part in plan, *filter(is_dataclass, vars(plan).values()):
        assert None not in vars(part).values()
        with pytest.raises(FrozenInstanceError):
            setattr(part, next(iter(vars(part))), 0)


def test_tables_train_and_play_without_torch(spawn, tmp_path):
    code = (
        "import sys, pencilzero as pz; "
        "run = pz.train('connect4', run_dir=sys.argv[1], budget={'steps': 2}); "
        "agent = pz.agent(run); agent.choose(agent.game.initial()); print('torch' in sys.modules)"
    )
    assert spawn("-c", code, tmp_path / "run").stdout.endswith("False\n")


@pytest.mark.parametrize("file", ["notes.txt", "config.yaml"])
def test_a_folder_with_other_things_is_left_alone(train, tmp_path, file):
    (tmp_path / file).write_text("mine: 1")
    with pytest.raises(UserError, match="name a new"):
        train(run_dir=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine: 1"]


def test_a_run_has_one_writer(train, tmp_path):
    with own_folder(tmp_path, "config.yaml", "run"), pytest.raises(UserError, match="another"):
        train(run_dir=tmp_path)


def test_a_moved_or_copied_run_goes_on_as_it_would_have(train, tmp_path):
    run = train()
    assert not any(os.fsencode(tmp_path) in file.read_bytes() for file in run.glob("**/*.*"))
    copy = shutil.copytree(run, tmp_path / "cópia [1], a=b")
    moved = run.rename(tmp_path / "moved")
    first, second = (
        read_checkpoint(train(None, folder, **{"budget.steps": 9})) for folder in (moved, copy)
    )
    assert first.progress.steps == 9
    np.testing.assert_equal(first.weights, second.weights)


def test_every_command_takes_an_awkward_path(cli, arguments, tmp_path):
    run, out = tmp_path / "my runs/é, [a]=1", tmp_path / "out, (ü) [b]=2"
    cli("train", "env=connect4", f"run_dir={run}", *arguments)
    cli("export", f"agent={run}", f"out={out}.onnx")
    cli("evaluate", f'agents=["{run}@2",random]', "games=2", f"out={out}")
    run_together, apart = (
        cli("analyze", f"agent={out}.onnx@2", f"moves={moves}", "format=json")
        for moves in ("4453", "4 4 5 3")
    )
    assert run_together == apart
    assert (out / "ratings.json").exists()


def test_old_checkpoints_are_thinned_evenly(connect4_run, tmp_path):
    network = read_checkpoint(connect4_run)
    for step in range(100):
        run_folder.save_checkpoint(tmp_path, replace(network, progress=Progress(steps=step)))
    kept = [steps(path) for path in checkpoints_of(tmp_path)]
    assert len(kept) == run_folder.MOST_CHECKPOINTS
    assert (kept[0], *kept[-2:]) == (0, 98, 99)
    assert np.diff(kept).max() <= 8


def test_without_a_folder_one_is_made_and_the_next_steps_are_printed(
    cli, arguments, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    printed = cli("train", "env=nim", *arguments)
    (run,) = (tmp_path / "runs").iterdir()
    for command in "evaluate 'agents=[", "export agent=", "play agent=":
        assert f"pencilzero {command}runs/{run.name}" in printed


def test_multirun_gives_each_job_a_subfolder(cli, arguments, tmp_path):
    cli(
        "train", "--multirun", "env=nim", "env.heaps=[1,2],[2,3]", f"run_dir={tmp_path}", *arguments
    )
    heaps = [read_checkpoint(run).game["options"]["heaps"] for run in tmp_path.iterdir()]
    assert sorted(heaps) == [[1, 2], [2, 3]]


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("budget.minuts=1", "did you mean 'budget.minutes'"),
        ("env=conect4", "did you mean 'connect4'"),
        ("env.size=7", "unknown nim option 'size'"),
        ("budget.minutes=soon", "budget.minutes must be a number"),
        ("budget.minutes=-1", "budget.minutes must be at least"),
        ("search.algorithm=uct", "did you mean 'puct'"),
        ("learning.buffer=1000000000", "lower learning.buffer"),
        ("model=tables", "needs a game on a grid"),
        ("model=table", "did you mean 'tables'"),
        ("selfplay.td_lambda=2", "selfplay.td_lambda must be from 0 to 1"),
        ("model._target_=no.Such", "model._target_=no.Such"),
    ],
)
def test_a_mistake_is_refused_and_leaves_no_run(refused, tmp_path, argument, message):
    assert message in refused("train", "env=nim", f"run_dir={tmp_path / 'run'}", argument)
    assert not list(tmp_path.rglob("config.yaml"))
