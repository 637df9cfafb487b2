"""A sweep's runs as agents, and its settings compared by their games."""

import csv
import itertools
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from scipy import stats
from scipy.special import expit

import pencilzero as pz
from pencilzero.arena.pooling import pooled_standings
from pencilzero.arena.ratings import ELO
from pencilzero.models.checkpoint import read_checkpoint
from pencilzero.reports.intervals import difference_of_means

RUNS = {"a": ["a1", "a2", "a3"], "b": ["b1", "b2", "b3"]}


@pytest.fixture
def write_run(tmp_path, monkeypatch, save_checkpoint):
    """Write a run into the folder `sweep`, with no rating in its log."""
    monkeypatch.chdir(tmp_path)

    def write(label, seed):
        folder = Path("sweep", f"label={label},seed={seed}")
        checkpoint = save_checkpoint(folder, seed)
        config = {"format_version": 2, "env": {"label": label}, "seed": seed, "model": {}}
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        (folder / "metrics.jsonl").write_text('{"seconds": 1, "games": 5}\n')
        return checkpoint

    return write


def test_a_sweeps_folder_enters_each_run(cli, write_run, logged):
    for seed in 1, 2:
        write_run("a", seed)
    cli("evaluate", "agents=[sweep@2,random]", "format=gauntlet", "games=2", "out=out")
    pairings = {tuple(sorted(game["seats"])) for game in logged(Path("out"))}
    assert pairings == {("random", f"sweep@2 label=a,seed={seed}") for seed in (1, 2)}
    assert not Path("out/learning-curve.svg").exists()


def test_runs_without_ratings_are_compared_and_other_boards_are_named(cli, write_run):
    for label, seed in itertools.product(["a", "<b>"], [1, 2]):
        write_run(label, seed)
    write_run("single", 1)
    write_run("unstarted", 1).unlink()
    file, wider = write_run("wide", 1), pz.make("connect4", rows=4, cols=6)
    file.write_bytes(replace(read_checkpoint(file), game=wider.identity()).packed())
    printed = cli("compare", "runs=sweep", "games=16", "simulations=2", "out=out")
    assert "5 runs played 40 games at 2 simulations" in printed and "one seed" in printed
    assert f"wide played no games: no other setting has an agent for {wider}" in printed
    assert "unstarted,seed=1 played no games" in printed and "not shown to be stronger" in printed
    rows = csv.DictReader(Path("out/standings.csv").read_text().splitlines())
    runs = {row["setting"]: row["runs"] for row in rows}
    assert runs == {"env.label=a": "2", "env.label=<b>": "2", "env.label=single": "1"}
    assert "env.label=<b>" in ElementTree.parse("out/standings.svg").getroot().itertext()
    assert "<b>" not in Path("out/report.html").read_text("utf-8")

    cli("compare", "runs=sweep", "games=0", "metric=games", "out=out")
    names = {file.name for file in Path("out").glob("[!.]*")}
    assert names == {"curves.csv", "curves.svg", "report.html"}


def round_robin(rng, record, elos, openings):
    return [
        record(seats, int(luck > expit((elos[seats[0]] - elos[seats[1]]) / ELO)), opening)
        for seats in itertools.permutations(elos, 2)
        for opening, luck in enumerate(rng.random(openings))
    ]


def test_a_lucky_seed_settles_nothing_and_seeds_that_agree_do(record):
    def runner_up(*elos):
        elos = dict(zip(RUNS["a"] + RUNS["b"], elos))
        games = round_robin(np.random.default_rng(0), record, elos, 60)
        return pooled_standings(games, RUNS)[1]

    lucky, steady = runner_up(0, 0, 0, 450, 0, 0), runner_up(0, 0, 0, 150, 150, 150)
    assert lucky.setting == steady.setting == "a"
    assert lucky.over_games.high < 0 < lucky.over_seeds.high
    assert steady.over_seeds.low < -150 < steady.over_seeds.high < 0


@pytest.mark.slow
def test_intervals_over_seeds_cover_the_true_gap(record):
    rng, covered = np.random.default_rng(1), []
    for _ in range(400):
        elos = {run: rng.normal(50 * (run[0] == "a"), 60) for own in RUNS.values() for run in own}
        second = pooled_standings(round_robin(rng, record, elos, 20), RUNS)[1]
        gap = 50 if second.setting == "a" else -50
        covered.append([e.low <= gap <= e.high for e in (second.over_seeds, second.over_games)])
    over_seeds, over_games = np.mean(covered, axis=0)
    print(f"over seeds {over_seeds:.1%}, over games {over_games:.1%}")
    assert 0.93 <= over_seeds <= 0.99 and over_games < 0.7


def test_runs_that_solve_the_same_share_still_leave_an_interval(record):
    solved = {run: 20 if run in RUNS["a"] else 19 for own in RUNS.values() for run in own}
    games = [record([run], 0 if n < solved[run] else None, n) for run in solved for n in range(20)]
    gap, low, high = pooled_standings(games, RUNS)[1].over_seeds
    assert gap == pytest.approx(-0.05) and low < gap < 0 < high


def test_welchs_interval_is_scipys():
    first, second = [1.0, 5.0, 6.0], [0.0, 1.0, 1.5, 3.0]
    expected = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert difference_of_means(first, second)[1:] == pytest.approx(tuple(expected))
