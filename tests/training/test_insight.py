"""The figures that say why a run does well, and sweeps that are compared by them."""

import csv
import json
import math
import runpy
from pathlib import Path

import numpy as np
import pytest
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata

import pencilzero as pz
from pencilzero.training.bookkeeping.metrics import read_metrics
from pencilzero.training.selfplay.fresh_games import FreshGames
from pencilzero.training.selfplay.games import Games
from pencilzero.training.targets import POLICY_UNIT, Positions


def test_the_figures_of_known_games():
    game = pz.make("connect4")

    def hopeful(observations):
        return np.zeros((len(observations), 7)), np.tile([0.5, -0.5], (len(observations), 1))

    fresh = FreshGames(game, hopeful)
    assert fresh.figures() == {}
    for moves in "1212121", "1212121", "31212141":
        positions = Positions.blank(game, 3)
        positions.states[:] = [game.initial().play_all(moves[:n]).array for n in range(3)]
        positions.policies[:, 0] = POLICY_UNIT
        fresh.add(Games(positions, np.array([3]), game.initial().play_all(moves).array[None]))
    figures = fresh.figures()
    assert figures.pop("wins") == pytest.approx({"seat_0": 2 / 3, "seat_1": 1 / 3})
    assert figures == pytest.approx(
        {
            "game_length": 3,
            "distinct_share": 5 / 9,
            "policy_entropy": math.log(7),
            "search_divergence": math.log(7),
            "value_error": (5 * 0.5**2 + 4 * 1.5**2) / 9,
        }
    )


@pytest.mark.parametrize("model", [{}, {"family": "tables", "width": None}])
def test_a_run_logs_them_and_its_settings(train, model):
    run = train("connect4", model=model)
    rows, events = list(read_metrics(run)), EventAccumulator(str(run)).Reload()
    for key in "gradient_norm", "policy_entropy", "search_divergence", "value_error", "game_length":
        values = [row[key] for row in rows if key in row]
        assert min(values) > 0
        assert [event.value for event in events.Scalars(key)] == pytest.approx(values)
    (content,) = events.PluginTagToContent("hparams").values()
    hparams = metadata.parse_session_start_info_plugin_data(content).hparams
    assert hparams["search.simulations"].number_value == 4
    assert hparams["env.name"].string_value == "connect4"


def write_run(folder, seed, name, points):
    folder.mkdir(parents=True)
    env, model = {"name": "hex", "label": name}, {"follows": len(name)}
    config = {"format_version": 2, "env": env, "seed": seed, "model": model}
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    rows = [{"seconds": seconds, "elo": {"value": elo}} for seconds, elo in points]
    (folder / "metrics.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_seeds_are_pooled_over_the_range_that_all_have_reached(cli, refused, tmp_path):
    sweep, out = tmp_path / "sweep", tmp_path / "out"
    write_run(sweep / "a", 1, "<b>", [(10, 0), (30, 200)])
    write_run(sweep / "b", 2, "<b>", [(5, 50), (25, 250), (45, 250)])
    write_run(sweep / "deeper/c", 1, "alone", [(10, 7)])
    write_run(sweep / "d", 1, "unrated", [])
    printed = cli("compare", f"runs={sweep}", f"out={out}")
    assert f"{sweep / 'd'} is left out" in printed
    rows = list(csv.DictReader((out / "curves.csv").read_text().splitlines()))
    assert [(r["setting"], r["runs"], float(r["at"]), float(r["mean"])) for r in rows] == [
        ("env.label=<b>", "2", 10, 50),
        ("env.label=<b>", "2", 30, 225),
        ("env.label=alone", "1", 10, 7),
    ]
    assert float(rows[0]["high"]) == pytest.approx(50 + 12.706 * 50, abs=0.1)
    assert rows[2]["low"] == ""
    page = (out / "report.html").read_text()
    assert page.count("<polyline") == 2 and "<b>" not in page

    assert "did you mean 'elo'" in refused("compare", f"runs={sweep}", "metric=eloo")
    assert "something other than a comparison" in refused(
        "compare", f"runs={sweep}", f"out={sweep}"
    )
    assert "there is no run in" in refused("compare", f"runs={out}")
    write_run(sweep / "e", 3, "<b>", [(2, 0)])
    assert "env.label=<b> has no curve" in cli("compare", f"runs={sweep}", f"out={out}")
    assert "nothing to compare" in refused("compare", f"runs={sweep / 'd'}", f"out={out}")


def test_the_documented_sweep_gives_a_curve_for_each_setting(documented, cli):
    quick = "budget.minutes=null", "budget.steps=2", "deterministic=true", "rating.share=0"
    assert "compare runs=runs/sweep" in cli(*documented("--multirun"), *quick)
    printed = cli(*documented("compare"), "metric=loss.value", "x=steps", "games=0")
    assert [line.split()[:2] for line in printed.splitlines() if line.startswith("search.")] == [
        ["search.simulations=4", "3"],
        ["search.simulations=16", "3"],
    ]
    printed = cli(*documented("compare"), "games=10", "simulations=2")
    assert "6 runs played 30 games" in printed and "No run has logged elo" in printed


@pytest.mark.slow
def test_the_optuna_example_tries_its_settings(tmp_path):
    pytest.importorskip("optuna")
    tune = runpy.run_path(str(Path(__file__).parents[2] / "examples/tune.py"))["tune"]
    for trial in tune(tmp_path, trials=2, seconds=3).trials:
        config = yaml.safe_load((tmp_path / f"trial-{trial.number}/config.yaml").read_text())
        assert config["learning"]["rate"] == trial.params["rate"]
        assert 0 <= trial.value <= 1
