"""Runs that are killed, starved of disk, damaged or suspended."""

import errno
import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.models.checkpoint import checkpoint_file, checkpoints_of, read_checkpoint
from pencilzero.training.bookkeeping import run_folder
from pencilzero.training.bookkeeping.metrics import MetricsLog, read_metrics
from pencilzero.training.clock import Clock
from pencilzero.training.selfplay.games import SelfPlay

SMALL = "env=nim", "model.width=16", "learning.buffer=5000", "cores=2"
posix = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")


def progress(run):
    """Of the state that the run would resume from. Every checkpoint must be sound too."""
    for checkpoint in checkpoints_of(run):
        read_checkpoint(checkpoint)
    saved = run_folder.load_state(run, pytest.fail)
    return saved.description["progress"] if saved else {"steps": 0, "games": 0, "seconds": 0}


def damage(file):
    data = file.read_bytes()
    file.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))


def test_a_damaged_state_gives_way_to_the_one_before_and_never_replaces_it(train, capsys):
    run = train()
    damage(run / "state.safetensors")
    train(**{"budget.steps": 5})
    assert "checksum does not match; using state-previous" in capsys.readouterr().out
    assert progress(run)["steps"] == 5


def test_a_run_with_no_sound_state_is_not_started_over(train):
    run = train()
    for name in run_folder.STATES:
        damage(run / name)
    with pytest.raises(UserError, match="cannot resume; its checkpoints can still play"):
        train()
    assert read_checkpoint(run).progress.steps == 3


def test_resuming_mends_a_damaged_newest_checkpoint(train):
    before = read_checkpoint(run := train())
    damage(checkpoint_file(run))
    with pytest.raises(UserError, match="the checkpoint before it is"):
        pz.agent(str(run))
    np.testing.assert_equal(read_checkpoint(train()).weights, before.weights)


def test_a_loss_that_is_not_finite_leaves_a_good_state(train):
    run = train()
    with pytest.raises(UserError, match="not finite"):
        train(**{"learning.rate": 1e30, "budget.steps": 40})
    assert progress(run)["steps"] == 3
    assert pz.agent(f"{run}@4").choose(pz.make("nim").initial())
    assert progress(train(**{"budget.steps": 5, "learning.rate": 0.01}))["steps"] == 5


def test_a_worker_that_fails_ends_the_run_with_all_saved(train, monkeypatch):
    play, workers = SelfPlay.play, []

    def failing(self, network, rounds):
        workers.append(self)
        if threading.current_thread() is not threading.main_thread() and len(workers) > 200:
            raise RuntimeError("a fault in the rules")
        return play(self, network, rounds)

    run = train()
    before = progress(run)
    with monkeypatch.context() as patch, pytest.raises(UserError, match="a fault in the rules"):
        patch.setattr(SelfPlay, "play", failing)
        train(deterministic=False, cores=4, **{"budget.steps": 10**6})
    assert progress(run)["games"] > before["games"]


def test_a_disk_that_fills_at_any_write_leaves_a_state_to_resume(train, tmp_path, monkeypatch):
    original = train()
    for sound_writes in itertools.count():
        run, writes = shutil.copytree(original, tmp_path / str(sound_writes)), itertools.count()

        def fsync(_, writes=writes, sound_writes=sound_writes):
            if next(writes) >= sound_writes:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            try:
                train(run_dir=run, **{"budget.steps": 5})
                break
            except UserError as error:
                assert "No space left" in str(error)
        assert progress(run)["steps"] in (3, 5)
        assert progress(train(run_dir=run, **{"budget.steps": 6}))["steps"] == 6
    assert sound_writes >= 6


@pytest.mark.slow
@pytest.mark.isolated
def test_a_real_disk_fills(tmp_path, refused, train):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "none", tmp_path], check=True)
    run = train()
    (ballast := tmp_path / "ballast").write_bytes(bytes(shutil.disk_usage(tmp_path).free - 30_000))
    assert "No space left" in refused("train", f"run_dir={run}", "budget.steps=1000")
    assert progress(run)["steps"] == 3
    ballast.unlink()
    assert progress(train(**{"budget.steps": 5}))["steps"] == 5


def test_a_run_is_saved_at_least_every_thirty_seconds(train, monkeypatch):
    ticks, saved, save = itertools.count(), [], run_folder.save_state

    def noting(folder, state, **others):
        saved.append(state.description["progress"]["seconds"])
        save(folder, state, **others)

    monkeypatch.setattr(Clock, "read", lambda _: next(ticks) / 10)
    monkeypatch.setattr(run_folder, "save_state", noting)
    train(**{"budget.steps": 300})
    assert len(saved) > 4
    assert np.diff(saved).max() <= 30


def test_time_asleep_is_not_charged_to_the_budget(monkeypatch):
    now = {"wall": 0.0, "cpu": 0.0}
    monkeypatch.setattr(time, "perf_counter", lambda: now["wall"])
    monkeypatch.setattr(time, "process_time", lambda: now["cpu"])
    clock = Clock(100)
    clock.start()
    for wall, cpu, expected in (5, 0, 105), (3600, 1, 106), (90, 60, 196):
        now.update(wall=now["wall"] + wall, cpu=now["cpu"] + cpu)
        assert clock.read() == expected


def test_logs_forget_what_a_crash_has_lost(tmp_path):
    for resumed_at, logged in (0, (3, 6, 9)), (4, (7,)):
        log = MetricsLog(tmp_path, resumed_at, {})
        for seconds in logged:
            log.write({"seconds": seconds})
        with (tmp_path / "metrics.jsonl").open("a") as file:
            file.write('{"seconds": 1')
    assert [row["seconds"] for row in read_metrics(tmp_path)] == [3, 7]
    events = EventAccumulator(str(tmp_path)).Reload().Scalars("seconds")
    assert [event.value for event in events] == [3, 7]


@posix
@pytest.mark.slow
def test_a_run_survives_being_stopped_at_many_random_moments(start_training, tmp_path):
    rng, run = random.Random(7), tmp_path / "run"
    gentle = [signal.SIGINT], [signal.SIGTERM]
    harsh = [[signal.SIGKILL]] * 3 + [[signal.SIGINT, signal.SIGINT]]
    before = progress(run)
    for turn, signals in enumerate([*harsh, *gentle] * 3):
        with start_training(*SMALL) as training:
            is_starting = turn % 6 == 0
            cue = "Getting ready" if is_starting else "Self-play begins"
            training.wait_until(lambda cue=cue: cue in training.printed)
            time.sleep(rng.uniform(0, 2))
            assert not psutil.Process(training.pid).children()
            for number in signals:
                training.send_signal(number)
                time.sleep(rng.uniform(0.001, 0.03))
            training.wait()
        assert "Traceback" not in training.printed
        after, rows = progress(run), list(read_metrics(run))
        assert all(after[key] >= before[key] for key in after)
        for key in "seconds", "games", "steps", "simulations":
            assert [row[key] for row in rows] == sorted(row[key] for row in rows)
        if signals in gentle:
            assert (training.returncode, after["steps"]) == (130, rows[-1]["steps"])
        before = after
    assert before["steps"] > 100


@pytest.mark.slow
def test_a_run_in_training_can_be_rated_and_exported_but_not_written_to(
    start_training, cli, refused, tmp_path
):
    with start_training(*SMALL) as training:
        run = training.folder
        training.wait_until(lambda: len(checkpoints_of(run)) >= run_folder.MOST_CHECKPOINTS)
        assert "another process is writing" in refused("train", f"run_dir={run}")
        agents = f"agents=[{run}@2,random]"
        printed = cli("evaluate", agents, "checkpoints=true", "games=2", f"out={tmp_path / 'out'}")
        assert "step 0" in printed
        cli("export", f"agent={run}", f"out={tmp_path / 'nim.onnx'}")
        assert training.poll() is None
