"""A run keeps what its user set, until the user sets it again."""

import shutil
from pathlib import Path

import pytest
import yaml

import pencilzero as pz
from pencilzero.settings.arguments import from_arguments
from pencilzero.training.resuming import with_kept_settings
from pencilzero.training.settings import TrainSettings

SAMPLES = Path(__file__).parent / "samples"
CHOSEN = "learning.rate=0.001", "search=puct", "seed=7", "learning.buffer=5000", "env.rows=4"
QUICK = "deterministic=true", "rating.share=0", "selfplay.games=4", "learning.batch_size=8"


def config_of(run):
    return yaml.safe_load((run / "config.yaml").read_text())


def resumed(config, *arguments):
    return with_kept_settings(from_arguments("train", TrainSettings, list(arguments)), config)


@pytest.fixture
def run(cli, tmp_path):
    cli("train", "env=connect4", f"run_dir={tmp_path}", "budget.steps=2", *CHOSEN, *QUICK)
    return tmp_path


@pytest.mark.parametrize("game", [(), ("env=connect4",)])
def test_a_larger_budget_changes_nothing_else_and_says_so(cli, run, game):
    before = config_of(run)
    printed = cli("train", f"run_dir={run}", "budget.steps=4", *game)
    assert config_of(run) == before | {"budget": before["budget"] | {"steps": 4}}
    assert "This start changes budget.steps from 2 to 4. All other" in printed


def test_a_setting_that_is_set_again_wins_even_with_its_default(cli, run):
    printed = cli("train", f"run_dir={run}", "search=gumbel", "seed=0", "learning.rate=null")
    pz.train(run_dir=run, budget={"games": 50})
    config = config_of(run)
    assert (config["search"]["algorithm"], config["seed"]) == ("gumbel", 0)
    assert (config["learning"]["rate"], config["learning"]["buffer"]) == (0.02, 5000)
    assert config["budget"] == dict.fromkeys(config["budget"]) | {"games": 50}
    assert "learning.rate" not in config["given"]
    assert "learning.rate from 0.001 to 0.02" in printed


def test_what_was_left_open_stays_open(run):
    settings = resumed(config_of(run), "deterministic=false")
    assert (settings.cores, settings.search.simulations) == (None, None)


def test_code_and_hosts_are_named_again_and_arguments_are_kept(run):
    config = config_of(run)
    config["learning"]["loss"] = {"_target_": "mine.loss", "args": {"weight": 2}}
    config["cluster"]["address"] = "localhost:1"
    config["given"] += ["learning.loss._target_", "learning.loss.args.weight", "cluster.address"]
    bare, named = resumed(config), resumed(config, "learning.loss._target_=mine.loss")
    assert (bare.learning.loss._target_, bare.cluster.address) == (None, None)
    assert (bare.learning.loss.args, named.learning.loss.args) == ({}, {"weight": 2})


def test_new_sizes_replace_the_old(run):
    config = config_of(run) | {"vary": {"rows": [4, 5]}, "given": ["vary.rows"]}
    assert resumed(config).vary == {"rows": [4, 5]}
    assert resumed(config, "vary.cols=[6,7]").vary == {"cols": [6, 7]}
    assert resumed(config, "vary={}").vary == {}


@pytest.mark.parametrize(
    ("sample", "sizes"),
    [("version1/hex", ["model.blocks", "model.width"]), ("version2/tables", ["model.blocks"])],
)
def test_a_stored_run_keeps_what_differs_from_its_defaults(cli, tmp_path, sample, sizes):
    run = shutil.copytree(SAMPLES / sample / "run", tmp_path / "run")
    cli("train", f"run_dir={run}", "budget.steps=6")
    config = config_of(run)
    assert (config["learning"]["rate"], config["search"]["simulations"]) == (1, 4)
    assert config["given"] == [
        "budget.steps",
        "deterministic",
        "learning.batch_size",
        "learning.rate",
        *sizes,
        "rating.share",
        "search.simulations",
        "selfplay.games",
    ]


def test_a_config_of_version_1_still_starts_its_kind_of_run():
    config = str(SAMPLES / "version1/hex/run/config.yaml")
    settings = from_arguments("train", TrainSettings, [], config)
    assert (settings.model.family, settings.selfplay.td_lambda) == ("residual", 0.9)
