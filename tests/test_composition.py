"""Hydra's groups, defaults lists and flags, as its users know them."""

import dataclasses
import importlib
import time

import pytest
import yaml

from pencilzero.base.errors import UserError
from pencilzero.cli import COMMANDS
from pencilzero.settings.arguments import from_arguments
from pencilzero.settings.schema import from_values
from pencilzero.settings.text import help_text
from pencilzero.training.settings import TrainSettings

FILES = {
    "base.yml": "seed: 5\nenv: {name: digital_deletions, digits: 007}",
    "main.yaml": "defaults: [base, model: tables, _self_]\nseed: 6",
    "self_first.yaml": "defaults: [_self_, base]\nseed: 6",
    "no_self.yaml": "defaults: [base, optional local: none]\nseed: 6",
    "on_ours.yaml": "defaults: [train, override search: puct]",
    "plain.yaml": "# @ada wrote this\nmodel: {family: residual}",
    "chosen.yaml": "defaults: [experiment: long]",
    "experiment/long.yaml": "# @package _global_\ndefaults: [/model: residual]\nseed: 9",
    "env/big hex.yaml": "name: hex\nsize: 13",
    "model/007.yaml": "_target_: mine.Mine",
    "loop.yaml": "defaults: [loop, _self_]",
    "typo.yaml": "defaults: [model: table]",
    "mapping.yaml": "defaults: {model: tables}",
    "odd.yaml": "defaults: [[base]]",
    "open.yaml": "defaults:\n- experiment: ???",
    "stored.yaml": "format_version: 1",
    "stored_list.yaml": "format_version: 1\ndefaults: [model: '007']",
    "dated.yaml": "run_dir: runs/${now:%Y}-${oc.env:WHO}",
}


@pytest.fixture
def compose(tmp_path):
    folder = tmp_path / "my cönfigs"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "utf-16")

    def read(file, *arguments):
        return from_arguments("train", TrainSettings, list(arguments), str(folder / f"{file}.yaml"))

    return read


@pytest.mark.parametrize(
    ("file", "arguments", "expected"),
    [
        ("main", [], (6, "tables", "gumbel")),
        ("main", ["model=Residual", "+search=puct"], (6, "residual", "puct")),
        ("main", ["~model", "~seed"], (0, "auto", "gumbel")),
        ("self_first", [], (5, "auto", "gumbel")),
        ("no_self", [], (6, "auto", "gumbel")),
        ("on_ours", [], (0, "auto", "puct")),
        ("plain", ["model=tables"], (0, "tables", "gumbel")),
        ("plain", ["model=tables", "experiment=long"], (9, "tables", "gumbel")),
        ("chosen", ["seed=1"], (1, "residual", "gumbel")),
        ("chosen", ["~experiment"], (0, "auto", "gumbel")),
        ("open", ["experiment=long"], (9, "residual", "gumbel")),
        ("main", ["search.leaves=3", "seed=${search.leaves}"], (3, "tables", "gumbel")),
    ],
)
def test_files_groups_and_arguments_win_in_hydras_order(compose, file, arguments, expected):
    read = compose(file, *arguments)
    assert (read.seed, read.model.family, read.search.algorithm) == expected


def test_included_files_keep_their_text_and_env_may_be_a_group(compose):
    assert compose("main").env["digits"] == "007"
    assert compose("plain", "model=007").model._target_ == "mine.Mine"
    assert compose("plain", "env=big hex").game().options["size"] == 13
    assert compose("plain", "env=nim").game().name == "nim"


def test_the_time_and_the_environment_can_be_used(compose, monkeypatch):
    monkeypatch.setenv("WHO", "ada")
    assert compose("dated").run_dir == f"runs/{time.strftime('%Y')}-ada"


@pytest.mark.parametrize(
    ("file", "arguments", "problem"),
    [
        ("loop", [], "includes its own file"),
        ("typo", [], "Could not find 'model/table'.* residual tables"),
        ("mapping", [], "defaults must be a list"),
        ("odd", [], "Unsupported type in defaults"),
        ("open", [], "must specify 'experiment'"),
        ("main", ["experiment=lnog"], "did you mean 'long'"),
        ("main", ["~env.size"], "none sets env.size"),
        ("stored", ["model=007"], "unknown model '007'"),
        ("stored_list", [], "unknown setting 'defaults'"),
    ],
)
def test_a_mistake_in_a_composition_gets_one_line(compose, file, arguments, problem):
    with pytest.raises(UserError, match=problem) as caught:
        compose(file, *arguments)
    assert "\n" not in str(caught.value)


def test_the_documented_config_prints_a_file_that_gives_itself_again(documented, cli, tmp_path):
    printed = cli(*documented("--cfg"), "init=a ${b}")
    config = yaml.safe_load(printed)
    assert config["run_dir"] == "runs/hex5-gumbel"
    assert (config["search"]["simulations"], config["selfplay"]["restarts"]) == (64, 0.5)
    (tmp_path / "printed.yaml").write_text(printed)
    assert cli("train", "-cn", "printed", "--cfg", "job") == printed
    assert not (tmp_path / "runs").exists()


def test_groups_are_swept_and_the_current_folder_has_none_unless_named(documented, cli, refused):
    printed = cli("train", "-m", "-cd", ".", "search=puct,deep", "--cfg", "job")
    assert [job["search"]["simulations"] for job in yaml.safe_load_all(printed)] == [None, 64]
    assert "unknown search 'deep'" in refused("train", "search=deep")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_help_is_a_config_file_of_the_defaults(command):
    schema = importlib.import_module(f"pencilzero.commands.{command}").Settings
    listed = yaml.safe_load(help_text(schema).partition("group.key=value):")[2])
    assert listed == dataclasses.asdict(schema())
    given = {key: "x" for key, value in listed.items() if value == "???"}
    assert from_values(command, schema, listed | given) == schema(**given)
