import functools
import os
import re
import shlex
import shutil
import signal
import socket
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every process that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)

UNSHARE = "unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"
IS_ISOLATED = "PENCILZERO_TEST_IS_ISOLATED"


def pytest_pyfunc_call(pyfuncitem):
    """Run a test marked `isolated` in namespaces of its own. Its fixtures also run outside."""
    if not pyfuncitem.get_closest_marker("isolated"):
        return None
    if IS_ISOLATED in os.environ:
        bring_up_loopback()
        return None
    if not can_isolate():
        pytest.skip("needs Linux namespaces")
    inner = subprocess.run(
        [*UNSHARE, sys.executable, "-m", "pytest", "-p", "no:cacheprovider", pyfuncitem.nodeid],
        cwd=pyfuncitem.config.rootpath,
        env=os.environ | {IS_ISOLATED: "1"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    if inner.returncode or "1 passed" not in inner.stdout:
        pytest.fail(inner.stdout + inner.stderr, pytrace=False)
    return True


@functools.cache
def can_isolate():
    return shutil.which("unshare") and subprocess.run([*UNSHARE, "true"]).returncode == 0


def bring_up_loopback():
    import fcntl

    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


@pytest.fixture
def cli(capsys):
    """Run a command in this process, and return what it printed."""
    from pencilzero.cli import run_command

    def run(*arguments):
        run_command([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return run


@pytest.fixture
def refused(capsys):
    """Run a command that must fail as a user's mistake, and return its message."""
    from pencilzero.cli import run_command

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            run_command([str(argument) for argument in arguments])
        message = capsys.readouterr().err
        assert stop.value.code == 2
        assert 1 <= len(message.splitlines()) <= 2
        return message

    return run


@pytest.fixture(scope="session")
def spawn():
    """Run Python in a new process, and return the finished process."""

    def run(*arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=1800, **options)

    return run


@pytest.fixture(scope="session")
def quick_training():
    """Settings for a run of a few steps, which takes about a second."""
    return {
        "deterministic": True,
        "budget.steps": 3,
        "model.family": "residual",
        "model.blocks": 2,
        "model.width": 16,
        "search.simulations": 4,
        "selfplay.games": 8,
        "learning.batch_size": 16,
        "rating.share": 0,
    }


@pytest.fixture(scope="session")
def connect4_run(tmp_path_factory, quick_training):
    """A barely trained run. Tests must not change it."""
    import pencilzero as pz

    return pz.train("connect4", run_dir=tmp_path_factory.mktemp("runs") / "c4", **quick_training)


@pytest.fixture
def documented(tmp_path, monkeypatch):
    """Write the files of docs/training.md to the current folder, and find a command there."""
    page = (Path(__file__).parents[1] / "docs/training.md").read_text("utf-8")
    for text, name in re.findall(r"```\w+\n(# ([\w/]+\.\w+).*?)```", page, re.S):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        sys.modules.pop(Path(name).stem, None)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    lines = re.findall(r"^(?:pencilzero |python (?=train\.py))(.*)", page.replace("\\\n", ""), re.M)

    def command(word):
        (line,) = (line for line in lines if word in line)
        return shlex.split(line.replace("train.py", "train"))

    return command


@pytest.fixture(scope="module")
def browser():
    """Chromium, or with PENCILZERO_TEST_BROWSER=firefox the Firefox that is installed."""
    from playwright.sync_api import sync_playwright

    name = os.environ.get("PENCILZERO_TEST_BROWSER", "chromium")
    program = next(filter(None, map(shutil.which, (name, f"{name}-browser", f"{name}-esr"))), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"the browser tests need `{name}` on PATH")
    with sync_playwright() as playwright:
        channel = "moz-firefox" if name == "firefox" else None
        yield playwright[name].launch(executable_path=program, channel=channel)
