"""Games in plain Python train and play in processes, which stop cleanly whatever happens."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from pencilzero.envs.core.rules import REGISTERED
from pencilzero.models.checkpoint import read_checkpoint

GAME = """import copy, functools, os
import numpy as np
from pencilzero import kit

@functools.cache
def cells(size):
    return list(range(size))

class Row(kit.PythonGame, name="row"):
    def __init__(self):
        self.actions, self.board, self.to_move = cells(6), np.zeros((2, 1, 6)), 0

    def legal_moves(self):
        return [cell for cell in self.actions if not self.board[:, 0, cell].any()]

    def play(self, move):
        open(f"pid-{os.getpid()}", "w").close() if move == 5 and not self.board.any() else None
        after = copy.copy(self)
        after.board, after.to_move = self.board[::-1].copy(), 1 - self.to_move
        after.board[1, 0, move] = 1
        return after

    @functools.cached_property
    def lead(self):
        runs = (self.board[:, 0, 1:] * self.board[:, 0, :-1]).sum(axis=1)
        return np.sign(runs[0] - runs[1])

    @property
    def returns(self):
        return self.lead, -self.lead

    def observation(self):
        if os.path.exists("fail"):
            raise LookupError("no such move")
        return self.board
"""
SCRIPT = """
import pencilzero as pz
open("started", "a").write("once")
game = pz.make("row")
pz.train(game, run_dir="run", cores=2, budget={"steps": 5}, rating={"share": 0})
"""
TRAIN = "train", "game_file=row.py", "env=row", "run_dir=run", "rating.share=0"


@pytest.fixture(autouse=True)
def game_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("row.py").write_text(GAME)
    yield
    REGISTERED.pop("row", None)


def processes_that_played():
    return {int(file.name[4:]) for file in Path().glob("pid-*")}


def wait_until(holds):
    for _ in range(6000):
        if holds():
            return
        time.sleep(0.05)
    pytest.fail("it did not happen in five minutes")


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def long_run():
    """A run on two cores, which has begun to learn."""
    command = [sys.executable, "-m", "pencilzero", *TRAIN, "cores=2", "budget.minutes=30"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        log = Path("run/metrics.jsonl")
        try:
            wait_until(
                lambda: run.poll() is not None or (log.exists() and "loss" in log.read_text())
            )
            assert run.poll() is None, run.stderr.read()
            yield run
        finally:
            run.kill()


def test_a_run_resumes_from_its_folder(cli):
    cli(*TRAIN, "cores=1", "budget.steps=3", "learning.batch_size=16")
    before = read_checkpoint(Path("run")).progress
    assert "Resuming" in cli(*TRAIN, "cores=1", "budget.steps=6")
    after = read_checkpoint(Path("run")).progress
    assert (before.steps, after.steps) == (3, 6) and after.games >= before.games


@pytest.mark.slow
def test_a_scripts_class_plays_in_processes_without_the_script_running_again(spawn):
    Path("script.py").write_text(GAME + SCRIPT)
    finished = spawn("script.py")
    assert finished.returncode == 0, finished.stderr
    assert Path("started").read_text() == "once"
    assert len(processes_that_played()) == 3
    assert all(map(is_gone, processes_that_played()))


@pytest.mark.slow
def test_ctrl_c_saves_the_run_and_ends_its_workers(long_run):
    long_run.send_signal(signal.SIGINT)
    output, _ = long_run.communicate(timeout=300)
    assert long_run.returncode == 130 and "Saved." in output
    assert read_checkpoint(Path("run")).progress.steps > 0
    assert all(map(is_gone, processes_that_played()))


@pytest.mark.slow
def test_no_worker_outlives_a_run_that_is_killed(long_run):
    assert len(processes_that_played()) == 3
    long_run.kill()
    wait_until(lambda: all(map(is_gone, processes_that_played())))


@pytest.mark.slow
def test_an_exception_in_a_worker_is_shown_and_the_run_is_saved(long_run):
    Path("fail").touch()
    output, error = long_run.communicate(timeout=300)
    assert long_run.returncode == 2 and "Saved." in output
    assert error.count("File ") == 1 and 'row.py", line ' in error
    assert error.endswith("LookupError: no such move\n")
    assert read_checkpoint(Path("run")).progress.steps > 0


@pytest.mark.slow
def test_a_tournament_has_the_same_games_in_processes(cli):
    def games(workers):
        agents = "agents=[rollout:2000,minimax:2,random]"
        cli(
            "evaluate",
            "game_file=row.py",
            agents,
            "games=32",
            f"workers={workers}",
            f"out={workers}",
        )
        records = map(json.loads, Path(f"{workers}/games.jsonl").read_text().splitlines())
        return sorted((record["seats"], record["opening"], record["moves"]) for record in records)

    assert games(1) == games(2)
    assert len(processes_that_played() - {os.getpid()}) == 1
