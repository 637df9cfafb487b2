"""The package installs from a wheel and from git, and works away from the checkout."""

import os
import re
import shutil
import subprocess
import sysconfig
import urllib.request
import venv
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest
from packaging.version import Version

ROOT = Path(__file__).parents[1]
FOLDERS = "pencilzero", "envs", "models", "mcts", "configs"

pytestmark = pytest.mark.slow


class Environment:
    """A new virtual environment, used from a folder that holds a decoy `models.py`."""

    def __init__(self, folder):
        builder = venv.EnvBuilder(with_pip=True)
        builder.create(folder / "env")
        self._scripts = Path(builder.ensure_directories(folder / "env").bin_path)
        self._work = folder / "my work"
        self._work.mkdir()
        (self._work / "models.py").write_text("raise SystemExit('the wrong models.py')")
        where = "import sysconfig; print(sysconfig.get_path('purelib'))"
        self.packages = Path(self.run("python", "-c", where))

    def start(self, program, *arguments):
        variables = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        return subprocess.Popen(
            [self._scripts / program, *arguments],
            cwd=self._work,
            env=variables | {"PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *command):
        with self.start(*command) as process:
            printed, _ = process.communicate()
        assert process.returncode == 0, printed
        return printed.strip()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository with what git would keep of the working tree."""
    source = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder)
    for file in "pyproject.toml", "README.md", "LICENSE", ".gitignore":
        shutil.copy(ROOT / file, source)
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]:
        subprocess.run(["git", *author, *step], cwd=source, check=True, capture_output=True)
    return source


@pytest.fixture(scope="module")
def wheel(source, spawn):
    result = spawn("-m", "build", "--wheel", source)
    assert result.returncode == 0, result.stderr
    return next((source / "dist").iterdir())


def test_every_file_is_in_the_wheel_and_inside_the_package(wheel):
    files = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.*"))
    relative = (path.relative_to(ROOT).as_posix() for path in files if path.suffix != ".pyc")
    expected = {"pencilzero/" + name.removeprefix("pencilzero/") for name in relative}
    assert {
        name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name
    } == expected


def test_the_wheel_installs_all_that_it_needs(wheel, tmp_path, quick_training):
    environment = Environment(tmp_path)
    tested_torch = f"torch=={Version(version('torch')).public}"  # The constraints leave it out.
    environment.run("pip", "install", "-c", ROOT / "constraints.txt", wheel, tested_torch)
    use_read_only(environment, quick_training)


def test_it_installs_from_git(source, tmp_path, quick_training):
    environment = Environment(tmp_path)
    environment.run("pip", "install", "--no-deps", f"git+{source.as_uri()}")
    # The dependencies are borrowed. A .pth file's folder is searched without running the hooks
    # in it, so the editable install there stays out of sight.
    (environment.packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    use_read_only(environment, quick_training)


def use_read_only(environment, quick_training):
    package, run = environment.packages / "pencilzero", environment.run
    assert run("python", "-c", "import pencilzero.models as m; print(m.__path__[0])") == str(
        package / "models"
    )
    for path in package, *package.rglob("*"):
        path.chmod(0o555)
    before = {path: path.stat().st_mtime_ns for path in package.rglob("*")}

    settings = (f"{key}={value}" for key, value in quick_training.items())
    run("python", "-m", "pencilzero", "train", "env=nim", "run_dir=run", *settings)
    run("pencilzero", "export", "agent=run", "out=nim.onnx")
    assert "nim.onnx@4" in run("pencilzero", "evaluate", "agents=[nim.onnx@4,random]", "games=2")
    with environment.start("pencilzero", "serve", "port=0") as server:
        try:
            found = (re.search(r"http://[\w.]+:\d+", line) for line in server.stdout)
            address = next(filter(None, found))[0]
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            script = re.search(r'src="/?(.+?\.js)"', browser.open(address).read().decode())[1]
            assert b"import" in browser.open(f"{address}/{script}").read()
        finally:
            server.kill()
    # The administrator may write anywhere, so look as well.
    assert {path: path.stat().st_mtime_ns for path in package.rglob("*")} == before
