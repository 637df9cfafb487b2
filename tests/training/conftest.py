import subprocess
import sys
import time

import pytest

import pencilzero as pz
from pencilzero.training.bookkeeping.ladder import Ladder
from pencilzero.training.bookkeeping.metrics import read_metrics
from pencilzero.training.plan import RatingPlan

# Saves and reports come so often that a signal is likely to land in one.
HASTY = """
from pencilzero.cli import main
from pencilzero.training.bookkeeping import keeper
keeper._SAVE_SECONDS, keeper._SAVINGS_SHARE, keeper._REPORT_SECONDS = 0.3, 100, 0.1
main()
"""


@pytest.fixture
def train(tmp_path, quick_training):
    def start(env="nim", run_dir=tmp_path / "run", **settings):
        return pz.train(env, run_dir=run_dir, **quick_training | settings)

    return start


@pytest.fixture
def arguments(quick_training):
    return [f"{key}={value}" for key, value in quick_training.items()]


@pytest.fixture
def only_duels(monkeypatch):
    """Rate only at the end, by 60 openings of each duel, however slow the machine is."""
    monkeypatch.setattr(RatingPlan, "last_seconds", lambda *_: 1e6)
    monkeypatch.setattr(RatingPlan, "seconds_after", lambda *_: 0)
    monkeypatch.setattr(Ladder, "climb", lambda *_: None)
    monkeypatch.setattr("pencilzero.training.run.Run.share_used", _by_steps)
    monkeypatch.setattr("pencilzero.training.bookkeeping.duels._MOST_OPENINGS", 60)


def _by_steps(run):
    return run.learner.steps / run.plan.budget.steps


class Training(subprocess.Popen):
    """A real run in a process of its own."""

    def __init__(self, folder, *arguments):
        self.folder, self._output = folder, folder.with_suffix(".log")
        command = sys.executable, "-u", "-c", HASTY, "train", f"run_dir={folder}", *arguments
        with self._output.open("w") as file:
            super().__init__(command, stdout=file, stderr=file)

    def __exit__(self, *_):
        self.kill()
        self.wait()

    @property
    def printed(self):
        return self._output.read_text()

    def wait_until(self, condition):
        deadline = time.monotonic() + 600
        while not (result := condition()):
            assert self.poll() is None and time.monotonic() < deadline, self.printed
            time.sleep(0.1)
        return result

    def wait_for_row(self, condition):
        """Until the newest line of the log meets the condition."""

        def newest():
            rows = list(read_metrics(self.folder))
            return rows and condition(rows[-1]) and rows[-1]

        return self.wait_until(newest)


@pytest.fixture
def start_training(tmp_path):
    return lambda *arguments: Training(tmp_path / "run", *arguments)
