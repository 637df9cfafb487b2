"""Each benchmark runs with tiny settings, and the page of the zoo follows its figures."""

import copy
import dataclasses
import hashlib
import importlib
import json
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import pencilzero as pz
from pencilzero import zoo
from pencilzero.models.checkpoint import read_checkpoint

ROOT = Path(__file__).parents[1]
FIGURES = json.loads((ROOT / "benchmarks/table/figures.json").read_text())
SETS = "L1_R1", "L2_R1", "L3_R1", "L1_R2", "L2_R2", "L1_R3"
TINY_STRENGTH = "--simulations", 8, "--milliseconds", 2
TINY_NIM = (
    "pencilzero train env=nim budget.steps=2 deterministic=true model.width=16 "
    "search.simulations=4 learning.batch_size=16 rating.share=0"
)


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module


@pytest.fixture
def run(load, capsys):
    """Run a script in this process, and return what it printed."""

    def run(script, *arguments):
        load(script).main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return run


@pytest.fixture
def labels(tmp_path):
    """Each set has a win in one move, and a position in which no move is counted as an error."""
    rows = [
        {"set": f"Test_{name}", "moves": moves, "good": good}
        for name in SETS
        for moves, good in (("121213", "1"), ("4", "1234567"))
    ]
    file = tmp_path / "labels.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return file


@pytest.fixture
def small_zoo(load, monkeypatch, tmp_path):
    """Point `every_game.py` at a copy of three agents, and make its measures tiny."""
    script, measures = load("every_game"), load("table.measures")
    names = "connect4", "nim", "nim-fixed"
    for name in names:
        shutil.copy(zoo.FOLDER / f"{name}{zoo.SUFFIX}", tmp_path)
    monkeypatch.setattr(script, "ZOO", tmp_path)
    monkeypatch.setattr(script, "PAGE", tmp_path / "page.md")
    monkeypatch.setattr(script, "FIGURES", tmp_path / "figures.json")
    script.FIGURES.write_text(json.dumps({name: FIGURES[name] for name in names}))
    tiny = {"GAMES": 2, "MILLISECONDS": 1, "GRADED_SIMULATIONS": 4, "INSTANCES": 2}
    for name, value in (tiny | {"DEFAULT_POSITIONS": 20, "UNSEEN_POSITIONS": 20}).items():
        monkeypatch.setattr(measures, name, value)
    return script


def table_of(text):
    """Return the cells of a printed table, with its titles first."""
    return [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("| ")]


def assert_documented(table):
    """The page has a table with these titles, and these rows in this order."""
    page = (ROOT / "docs/performance.md").read_text("utf-8")
    tables = filter(None, map(table_of, page.split("\n\n")))
    (shown,) = (each for each in tables if each[0][: len(table[0])] == table[0])
    assert [row[0] for row in shown[: len(table)]] == [row[0] for row in table]


def number(cell):
    return float(re.search(r"[\d,.]+", cell)[0].replace(",", ""))


def test_errors_are_a_share_of_all_positions(load, labels, tmp_path):
    strength = load("strength")
    rows = strength.read_labels(labels, tmp_path)
    assert strength.error_rates(rows, lambda: lambda games: ["1"] * len(games)) == [0] * 6
    assert strength.error_rates(rows, lambda: lambda games: ["7"] * len(games)) == [50] * 6


@pytest.mark.slow
def test_strength_trains_and_grades_once(run, labels, monkeypatch, tmp_path):
    train, in_steps = pz.train, {"budget": {"steps": 2}}  # A test must not depend on speed.
    monkeypatch.setattr(pz, "train", lambda game, **settings: train(game, **settings | in_steps))
    arguments = "strength", tmp_path / "out", labels, *TINY_STRENGTH, "--without", "pgx"
    table = table_of(run(*arguments))
    assert_documented(table)
    assert [row[-1] for row in table[1:]] == ["**0.00**"] * 4
    shutil.rmtree(trained := tmp_path / "out/defaults-5")
    assert table_of(run(*arguments)) == table
    assert not trained.exists()


def test_compute_is_tabled_and_drawn(run, labels, monkeypatch, tmp_path):
    train = pz.train

    def in_steps(game, budget, **settings):
        return train(game, budget={"steps": 2}, **settings | {"rating.share": 0})

    monkeypatch.setattr(pz, "train", in_steps)
    table = table_of(run("compute", tmp_path, labels, "--minutes", 1, 4))
    assert_documented(table[:1])
    assert number(table[2][0]) == 4 * number(table[1][0])
    assert [row[-1] for row in table[1:]] == ["0.00%"] * 2
    assert "600 simulations" in (tmp_path / "compute.svg").read_text("utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer of CPU time")
def test_ticks_tell_python_from_code_that_releases_the_lock(load):
    def share_in_lock(work):
        with load("serial").sampling_the_lock() as counts:
            while counts.sum() < 50:
                work()
        return counts[1] / counts.sum()

    data = bytes(2**24)
    assert share_in_lock(lambda: sum(range(10**5))) > 0.8
    assert share_in_lock(lambda: hashlib.sha256(data)) < 0.2


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer of CPU time")
def test_the_serial_share_bounds_the_speed_up(run, monkeypatch):
    train, in_steps = pz.train, {"budget": {"steps": 20}}
    monkeypatch.setattr(pz, "train", lambda game, **settings: train(game, **settings | in_steps))
    table = table_of(run("serial"))
    assert_documented(table)
    assert all(number(row[3]) > 0 and 1 <= number(row[4]) < 16 for row in table[1:])


@pytest.mark.slow
def test_plain_python_is_timed_trained_and_graded(run, labels, monkeypatch, tmp_path):
    train, in_steps = pz.train, {"budget": {"steps": 2}}
    monkeypatch.setattr(pz, "train", lambda game, **settings: train(game, **settings | in_steps))
    _, row = table_of(run("plain_python", tmp_path / "out", labels, "--simulations", 16))
    assert number(row[0]) > 0 and number(row[1]) > 0
    assert row[-1] == "0.00%"


@pytest.mark.slow
def test_the_peer_trains_and_is_graded(load, labels, tmp_path):
    for module in "pgx", "mctx", "optax":
        pytest.importorskip(module, reason="needs the extra `bench`")
    strength = load("strength")
    rows = strength.read_labels(labels, tmp_path)
    for entry in strength.peer_entries(tmp_path, 0.02, 32, 30):
        assert strength.error_rates(rows, entry.prepare) == [0] * 6


def test_the_outside_solver_labels_the_sets(load, tmp_path):
    pytest.importorskip("bitbully", reason="needs the extra `bench`")
    for name in SETS:
        (tmp_path / f"Test_{name}").write_text("121212 18\n")
    rows = load("strength").read_labels(tmp_path, tmp_path / "out")
    assert [row["set"] for row in rows] == [f"Test_{name}" for name in SETS]
    assert all("1" in row["good"] and "7" not in row["good"] for row in rows)


def test_throughput_measures_both_of_our_networks(run, tmp_path):
    tiny = "--games", "connect4", "--seconds", 0.05
    table = table_of(run("throughput", tmp_path, *tiny, "--without", "pgx", "openspiel"))
    assert_documented(table)
    assert [number(row[1]) > 0 for row in table[1:]] == [True, True]


@pytest.mark.slow
@pytest.mark.parametrize(("player", "module"), [("pgx", "mctx"), ("open_spiel", "pyspiel")])
def test_a_peer_plays_itself(load, monkeypatch, player, module):
    pytest.importorskip(module, reason="needs the extra `bench`")
    script = load("throughput")
    monkeypatch.setattr(script, "usable_cores", lambda: 1)
    assert script.peer_rate(getattr(script, f"{player}_player"), "connect4", 0.05) > 0


def test_a_missing_peer_is_an_error_unless_it_is_left_out(load, monkeypatch, capsys):
    reporting = load("common.reporting")
    monkeypatch.setitem(sys.modules, "pgx", None)
    with pytest.raises(SystemExit, match="--without pgx"):
        reporting.is_wanted("pgx", [])
    assert not reporting.is_wanted("pgx", ["pgx"])
    assert "Left out: pgx" in capsys.readouterr().err


def test_results_are_kept_and_never_mixed(load, tmp_path):
    results, file = load("common.reporting").Results, tmp_path / "results.json"
    assert results(file, {"seconds": 1}).once("rate", lambda: 5) == 5
    assert results(file, {"seconds": 1}).once("rate", lambda: 6) == 5
    with pytest.raises(SystemExit, match="name a new folder"):
        results(file, {"seconds": 2})


def test_cluster_times_a_worker_and_the_learner(run):
    table = table_of(run("cluster", "--seconds", 0.05, "--without", "ray"))
    assert_documented(table)
    assert [number(figure) > 0 for _, figure in table[1:3]] == [True, True]


@pytest.mark.slow
@pytest.mark.isolated
def test_cluster_times_a_report_through_ray(run):
    figures = dict(table_of(run("cluster", "--seconds", 0.2, "--model", "residual")))
    assert number(figures["the time to receive a report"]) > 0


@pytest.mark.slow
@pytest.mark.parametrize("device", ["cpu", "stand-in"])
def test_gpu_trains_resumes_and_exports(load, run, monkeypatch, request, tmp_path, device):
    interval = sys.getswitchinterval()
    request.addfinalizer(lambda: sys.setswitchinterval(interval))
    monkeypatch.setitem(load("gpu").LEAST_SHARES, device, 0)  # A test must not depend on speed.
    monkeypatch.setattr(load("gpu"), "BATCH_SIZES", [128])
    tiny = "--game", "connect4", "--steps", 2, "--seconds", 0.05
    assert "share of the device" in run("gpu", tmp_path, "--device", device, *tiny)
    assert read_checkpoint(tmp_path / "connect4.onnx").progress.steps == 2


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_an_export_is_compared_with_python(run, tmp_path):
    table = table_of(run("exported", tmp_path, "connect4", "--positions", 3))
    assert_documented(table)
    assert table[1][:3] == ["`connect4`", "tables", "3 of 3"]


def test_the_figures_are_those_of_the_shipped_agents():
    agents = [agent for game in zoo.games() for agent in zoo.agents_of(game)]
    shipped = {a.file.stem: (a.progress.steps, round(a.progress.seconds / 60)) for a in agents}
    assert shipped == {name: (each["steps"], each["minutes"]) for name, each in FIGURES.items()}


def test_the_page_is_what_the_script_writes(load):
    assert load("table.page").page(FIGURES) == (ROOT / "docs/strength.md").read_text("utf-8")


def test_weaknesses_follow_from_the_figures(load):
    page, changed = load("table.page").page, copy.deepcopy(FIGURES)
    changed["nim"]["grades"]["its default"]["trained"]["search"] = [0.25, 0.2, 0.3]
    changed["hex"]["minimax"][0]["score"] = [0.55, 0.45, 0.65]
    before, after = (" ".join(page(figures).split()) for figures in (FIGURES, changed))
    for remark in "`nim` is 25.0% on its default", "`hex` with `size=11`":
        assert remark in after
        assert remark not in before


@pytest.mark.slow
def test_measuring_renews_the_figures_in_their_own_form(small_zoo, run, tmp_path):
    run("every_game", "measure", tmp_path / "out")
    figures = json.loads(small_zoo.FIGURES.read_text())
    for name, each in figures.items():
        assert each.keys() == FIGURES[name].keys()
        assert each["measured_by"] == pz.__version__
        assert list(each.get("grades", {})) == list(FIGURES[name].get("grades", {}))
    for new, old in zip(*(f["connect4"]["minimax"] for f in (figures, FIGURES)), strict=True):
        assert new.keys() == old.keys()
        assert all(new[key] == old[key] for key in ("board", "is_default", "is_practised"))
    assert f"Version {pz.__version__} " in " ".join(small_zoo.PAGE.read_text().split())


def test_a_worse_challenger_changes_only_the_count_of_runs(small_zoo, run, tmp_path):
    shipped = tmp_path / f"nim-fixed{zoo.SUFFIX}"
    before = shipped.read_bytes()
    for _ in range(2):  # The second time finds the verdict, and does not count again.
        run("every_game", "challenge", tmp_path / "out", "nim-fixed", "--command", TINY_NIM)
    assert shipped.read_bytes() == before
    figures = json.loads(small_zoo.FIGURES.read_text())
    assert figures["nim-fixed"] == FIGURES["nim-fixed"] | {"runs": 2}


def test_a_better_challenger_is_shipped_with_its_figures(small_zoo, run, tmp_path):
    shipped, out = tmp_path / f"nim-fixed{zoo.SUFFIX}", tmp_path / "out"
    good = read_checkpoint(shipped)
    weak = read_checkpoint(small_zoo.trained(TINY_NIM, tmp_path / "weak"))
    shipped.write_bytes(weak.packed())
    (out / "nim-fixed").mkdir(parents=True)
    challenger = dataclasses.replace(good, progress=good.progress._replace(steps=7))
    (out / f"nim-fixed/challenger{zoo.SUFFIX}").write_bytes(challenger.packed())
    assert "is now the new agent" in run("every_game", "challenge", out, "nim-fixed")
    assert read_checkpoint(shipped).progress.steps == 7
    assert json.loads(small_zoo.FIGURES.read_text())["nim-fixed"]["steps"] == 7


@pytest.mark.slow
def test_an_agent_does_not_beat_its_own_copy(small_zoo, load, tmp_path):
    old = tmp_path / f"connect4{zoo.SUFFIX}"
    new = Path(shutil.copy(old, tmp_path / f"copy{zoo.SUFFIX}"))
    assert not load("table.measures").is_better(new, old, tmp_path / "out", None)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["col", "hackenbush"])
def test_unseen_instances_are_graded_by_their_kind(small_zoo, load, name):
    grades = load("table.measures").unseen_grades(name, zoo.agents_of(name)[0].file)
    assert grades
    assert grades.keys() <= FIGURES[name]["grades"].keys()


@pytest.mark.slow
def test_a_puzzle_is_measured_on_both_kinds_of_instance(small_zoo, load, tmp_path):
    line = "000000010400000000020000000000050407008000300001090000300400200050100000000806000"
    (sudokus := tmp_path / "sudokus.txt").write_text(f"{line}\n{line}\n")
    figures = load("table.measures").measured(zoo.agents_of("sudoku")[0].file, tmp_path, sudokus)
    counts = {kind: rates["instances"] for kind, rates in figures["puzzles"].items()}
    assert counts == dict.fromkeys(FIGURES["sudoku"]["puzzles"], 2)


def test_the_optimum_of_pig_is_the_published_one(load):
    """Neller and Presser found that the first player wins 53.06% of games to 100."""
    assert load("pig").optimum(100)["roll"][0, 0, 0] == pytest.approx(0.5306, abs=5e-5)


def test_the_zoos_pig_gives_away_far_less_than_random(run):
    rows = re.findall(r"\| (\d+\.\d+) \(", run("pig", "zoo@0", "random", "--games", 10))
    assert float(rows[0]) < 2 < 20 < float(rows[1])


def test_good_play_of_pig_meets_the_limit_on_moves_less_than_once_in_a_million(load):
    goal = 20
    chances, own = load("pig").optimum(goal), np.arange(goal)
    holds, is_going = chances["hold"] > chances["roll"], np.add.outer(own, own)[:, None] < goal
    rolling, choosing = np.zeros((2, goal, goal, goal))  # how likely each position is, by move
    rolling[0, 0, 0] = 1
    for _ in range(pz.make("pig", goal=goal).longest):
        after, rolled = np.where(holds, 0, choosing), np.zeros_like(choosing)
        after[:, :, 0] += rolling.sum(axis=2).T / 6
        for points in range(2, goal):
            after[:, points:, 0] += (choosing * holds)[: goal - points, :, points].T
        for face in range(2, 7):
            rolled[:, :, face:] += rolling[:, :, :-face] / 6
        rolling, choosing = after, rolled * is_going
    assert 0 < rolling.sum() + choosing.sum() < 1e-6


@pytest.mark.slow
def test_threads_are_timed_and_play_each_other(load, run, monkeypatch, tmp_path):
    monkeypatch.setattr(load("threads"), "GAMES", {"hex": {"size": 7}})
    table = run("threads", tmp_path, "--pairs", 2, "--openings", 2, "--milliseconds", 1)
    assert "2 threads against 1" in table and "| hex | 4 |" in table
