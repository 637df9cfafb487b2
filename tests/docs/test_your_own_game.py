"""The tutorial's code and commands work, and `check` explains what readers may get wrong."""

import doctest
import json
import linecache
import re
import shlex
import subprocess
import sys
import types
from pathlib import Path
from unittest import mock

import pytest

import pencilzero as pz
from pencilzero import kit
from pencilzero.cli import run_command
from pencilzero.envs.checking.screening import screen
from pencilzero.envs.core.rules import REGISTERED
from pencilzero.solvers.solve import Solver

TUTORIAL = (Path(__file__).parents[2] / "docs" / "your-own-game.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.M | re.S)


SOURCE = "\n".join(blocks("python"))
WITHOUT_THEORY = SOURCE[: SOURCE.index("    def theory(")]  # for edits that the theory would belie
(CROSSING,) = blocks("py")
COMMANDS = [shlex.split(line) for block in blocks("sh") for line in block.splitlines()]


@pytest.fixture(autouse=True)
def game_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("obstruction.py").write_text(SOURCE)
    Path("crossing.py").write_text(CROSSING)
    yield
    for name in "obstruction", "crossing":
        REGISTERED.pop(name, None)


def mistype(right, wrong, source=SOURCE):
    assert source.count(right) == 1
    Path("obstruction.py").write_text(source.replace(right, wrong))


@pytest.fixture
def failed_check(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            run_command(["check", "game_file=obstruction.py", "env.size=4", *arguments])
        assert stop.value.code == 1
        return capsys.readouterr().out

    return run


def test_the_game_passes_its_check(cli):
    report = cli(*COMMANDS[0][1:])
    assert re.findall(r"^obstruction with (.*)", report, re.M) == [
        "size=4",
        "size=5 misere=true",
        "its defaults",
    ]
    assert report.endswith("checks passed.\n")


def test_the_python_session_is_true():
    session = doctest.DocTestParser().get_doctest(*blocks("pycon"), {}, "tutorial", None, 0)
    assert doctest.DocTestRunner().run(session) == (0, 4)


def test_its_theory_agrees_with_the_search():
    game = obstruction(size=7)
    state = game.initial().play("d4")
    by_parts, search = (Solver(game, megabytes=8, use_theory=use) for use in (True, False))
    assert isinstance(game.theory, kit.Parts)
    assert dict(by_parts.move_values(state)) == dict(search.move_values(state))


@pytest.mark.slow
def test_the_commands_end_with_a_trained_agent(spawn):
    for program, *arguments in COMMANDS[1:]:
        finished = spawn("-m", program, *arguments)
        assert finished.returncode == 0, finished.stderr
    games = map(json.loads, Path("results/obstruction/games.jsonl").read_text().splitlines())
    results = [dict(zip(game["seats"], game["returns"])) for game in games]
    against_alone = [
        each["random"] for each in results if each.keys() == {"random", "runs/obstruction@0"}
    ]
    assert len(against_alone) == 100
    assert against_alone.count(1) < 25


def test_the_second_game_passes_its_check(cli):
    assert cli("check", "game_file=crossing.py", "games=5").endswith("checks passed.\n")


def test_the_second_game_has_the_rules_that_it_states():
    start = pz.make("crossing", game_file="crossing.py", size=4, limit=8).initial()
    assert start.legal_moves() == ["a2-b3", "b2-c3", "b2-a3", "c2-d3", "c2-b3", "d2-c3"]
    assert start.play_all("a2-b3 d3-c2 b3-c4").returns == (1, -1)
    assert start.play_all("a2-b3 d3-c2 b2-a2 c2-b1").returns == (-1, 1)
    assert start.play_all("a2-b3 c4-b3 b2-a2 b4-c4 a2-b2 c4-b4 b2-a2 b4-c4").returns == (0, 0)


def test_check_finds_the_cycle_in_the_second_game_without_its_counter(capsys):
    Path("crossing.py").write_text(CROSSING.replace("    tie_counter = PLAYED\n", ""))
    with pytest.raises(SystemExit):
        run_command(["check", "game_file=crossing.py", "env.limit=1000"])
    assert re.search(r"lead back to the same position\n +Remedy.*tie_c", capsys.readouterr().out)


@pytest.mark.slow
def test_the_second_game_trains_and_plays(quick_training, cli):
    game = pz.make("crossing", game_file="crossing.py", size=4, limit=8)
    pz.train(game, run_dir="run", **quick_training)
    cli("evaluate", "game_file=crossing.py", "agents=[run@8,random]", "games=20", "out=results")
    played = map(json.loads, Path("results/games.jsonl").read_text().splitlines())
    assert max(len(record["moves"]) for record in played) <= 8


def test_the_tutorial_lists_the_whole_kit():
    table = TUTORIAL.rpartition("| For | Names |")[2]
    assert sorted(re.findall(r"`(\w+)`", table)) == sorted(kit.__all__)
    assert set(re.findall(r"\bkit\.(\w+)", TUTORIAL)) <= set(kit.__all__) <= vars(kit).keys()


def test_an_index_out_of_range_is_explained_as_the_tutorial_shows(failed_check):
    mistype("planes[1], 1.0", "planes[2], 1.0")
    report = failed_check()
    for line in blocks("text")[0].splitlines():
        assert line.strip() in report


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("def longest(", "def length(", "class Obstruction: it must define longest()"),
        ("    hooks = kit.Hooks(legal, apply, encode)", "", "must set hooks = Hooks("),
        ("(legal, apply, encode)", "(legal, apply)", "argument: 'encode'"),
        ("@kit.compiled\ndef apply", "def apply", "apply hook must be a function marked @compiled"),
        ("legal(state, tables, mask)", "legal(state, mask)", "take (state, tables, mask)"),
        ("    notation =", "    notation: str =", "declare notation with option()"),
        ('name="obstruction"', 'name="My game"', "use a-z"),
        ('name="obstruction"', 'name="hex"', "a built-in game's name"),
        (', name="obstruction"', "", "defines no game"),
        ("BLOCKED = 3", "BLOCKED = = 3", "line 6: SyntaxError"),
    ],
)
def test_a_file_that_cannot_load_is_explained(refused, right, wrong, message):
    mistype(right, wrong)
    assert message in refused("check", "game_file=obstruction.py")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("tables.around[", "tables.round[", "round.cell.:`: Numba cannot .*attribute 'round'"),
        ("near] = BLOCKED", "near] = BLOKED", "BLOKED`: Numba cannot .*'BLOKED' is not defined"),
        ("grid.names()", "grid.nmes()", r"nmes\(\)`: AttributeError"),
        ("Tables(self.grid.neighbours(kit.KING))", "[1]", "tables hold .* not list"),
    ],
)
def test_every_command_explains_a_game_that_cannot_be_built(refused, right, wrong, message):
    mistype(right, wrong)
    assert re.search(message, refused("solve", "game_file=obstruction.py", "env.size=2"))


HELPER = "def helper(cell):\n    if cell > 0:\n        return cell\n"


@pytest.mark.parametrize(
    ("above", "line", "remedy"),
    [
        (HELPER, "mask[0] = helper(1)", "mark helper with @kit.compiled"),
        ("", "mask[0] = any(entry == 0 for entry in state)", "as a plain loop"),
        ("WAYS = {0: 1}", "mask[0] = WAYS[0]", "cannot read WAYS"),
        ("WAYS = [0, 1]", "mask[0] = WAYS[0]", "cannot read WAYS"),
        ("WAYS = 1, (2, 3)", "mask[0] = WAYS[state[0]]", "entries of one kind"),
        ("@kit.compiled\n" + HELPER, "mask[helper(state[0])] = 1", "may give None"),
        ("@kit.compiled\n" + HELPER, "mask[0] = helper(state[0]) + 1", "may give None"),
        ("", "mask[state[0] / 2] = 1", "divide with //"),
        ("", "mask[0] = (1, 2) if state[0] else 1", "same kind of value"),
        ("", "tables.around[0, 0] = 1", "keep what changes in the state"),
        ("", "global BLOCKED; BLOCKED = 1", "cannot set a global"),
        ("", "import math", "top of the file"),
        ("", "cells = []", "use an array"),
        ("import numpy as np", "np.pad(state, 1)", "as a plain loop"),
        ("import numpy as np", "np.random.default_rng()", "must be deterministic"),
    ],
)
def test_a_refusal_of_numbas_has_its_line_and_a_remedy(refused, above, line, remedy):
    hook = "@kit.compiled\ndef legal(state, tables, mask):\n"
    mistype(hook, f"{above}\n{hook}    {line}\n")
    number = Path("obstruction.py").read_text().splitlines().index(f"    {line}") + 1
    where, advice = refused("solve", "game_file=obstruction.py", "env.size=2").splitlines()
    assert f"obstruction.py, line {number}, `{line}`" in where
    assert remedy in advice


def test_a_heuristic_without_a_result_is_located(refused):
    heuristic = "@kit.compiled\ndef heuristic(state, tables, seat):\n    pass\n"
    source = SOURCE.replace("class Tables", f"{heuristic}class Tables")
    Path("obstruction.py").write_text(source.replace("encode)", "encode, heuristic)"))
    assert "`def heuristic(state, tables, seat):`: the heuristic must return a number" in refused(
        "solve", "game_file=obstruction.py"
    )


def test_a_refusal_in_a_file_of_helpers_is_located(refused, monkeypatch, tmp_path):
    Path("beside.py").write_text(
        "from pencilzero import kit\n@kit.compiled\ndef pass_on(state):\n    state[0.5] = 1\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    source = SOURCE.replace("kit.end_turn(", "beside.pass_on(")
    Path("obstruction.py").write_text(f"import beside\n{source}")
    assert "beside.py, line 4, `state[0.5] = 1`" in refused("solve", "game_file=obstruction.py")


def test_chance_is_refused_with_its_line_however_seldom_it_matters(refused, failed_check):
    line = "state[kit.MOVER] ^= np.random.random() < 1e-9"
    source = SOURCE.replace("    kit.end_turn(state)", f"    kit.end_turn(state)\n    {line}")
    Path("obstruction.py").write_text(f"import numpy as np\n{source}")
    report = failed_check()
    assert report.count("FAIL") == 1
    for said in report, refused("solve", "game_file=obstruction.py", "env.size=4"):
        assert f"`{line}`: this draws a random number, but rules must be deterministic" in said


def test_an_index_out_of_range_stops_training_before_it_starts(refused):
    mistype("planes[1], 1.0", "planes[2], 1.0")
    said = refused("train", "game_file=obstruction.py", "env.size=4", "run_dir=run")
    assert blocks("text")[0].splitlines()[1].strip() in said
    assert not Path("run").exists()


@pytest.mark.slow
def test_a_game_file_is_screened_once_for_each_version_and_size(monkeypatch):
    def processes_for(size):
        screen.cache_clear()  # as in a new process
        with mock.patch("subprocess.run", wraps=subprocess.run) as run:
            pz.make("obstruction", game_file="obstruction.py", size=size)
        return run.call_count

    monkeypatch.setenv("PENCILZERO_CACHE", str(Path("cache").resolve()))
    assert [processes_for(size) for size in (2, 2, 3)] == [1, 0, 1]
    mistype("BLOCKED = 3", "BLOCKED = 4")
    assert processes_for(2) == 1


def test_screening_survives_a_game_that_ends_its_process(refused):
    ends = "import os; 'NUMBA_BOUNDSCHECK' in os.environ and os._exit(7); return self.grid.names()"
    mistype("return self.grid.names()", ends)
    assert "with status 7" in refused("solve", "game_file=obstruction.py", "env.size=2")


def test_check_reports_a_typing_error(failed_check):
    mistype("tables.around[", "tables.round[")
    assert re.search(r"FAIL.*compile.\n +obstruction.py, line \d+, .*'round'", failed_check())


def test_check_survives_a_game_that_ends_its_process(failed_check):
    mistype("return self.grid.names()", "import os; os._exit(7)")
    assert "ended the process with status 7" in failed_check()


def test_check_gives_up_on_an_endless_loop(failed_check):
    mistype("return self.grid.names()", "import time; time.sleep(600)")
    assert "a loop that never ends" in failed_check("seconds=1")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "name a game"), (["env=hex", "env.size=99"], "size must be"), (["games=0"], "games")],
)
def test_check_refuses_bad_settings(refused, arguments, message):
    assert message in refused("check", *arguments)


def test_games_lists_a_game_of_ones_own(cli):
    assert re.search(r"your own:\n +obstruction", cli("games", "game_file=obstruction.py"))


def test_a_position_of_it_is_set_up_from_a_diagram():
    game = pz.make("obstruction", game_file="obstruction.py", size=4)
    played = game.initial().play_all("a1 d4")
    assert game.position("...O/..../..../X...") == game.position(played.diagram()) == played


@pytest.mark.slow
def test_a_forgotten_test_for_the_edge_is_refused_with_its_line(refused, failed_check):
    mistype("if near != kit.OFF_BOARD:", "if near != cell:")
    for said in failed_check(), refused("solve", "game_file=obstruction.py", "env.size=4"):
        assert "line 23, `board[near] = BLOCKED`: an index here is OFF_BOARD" in said


def run_as_a_cell(source):
    """Run code as a notebook does: in a module without a file, with its lines in `linecache`."""
    linecache.cache["<cell>"] = len(source), None, source.splitlines(keepends=True), "<cell>"
    module = sys.modules.setdefault("notebook", types.ModuleType("notebook"))
    exec(compile(source, "<cell>", "exec"), vars(module))


def test_a_game_in_a_notebook_is_screened():
    run_as_a_cell(SOURCE.replace("planes[1], 1.0", "planes[2], 1.0"))
    with pytest.raises(kit.UserError, match=r"line 30, `kit.fill\(planes\[2\], 1.0\)`: IndexError"):
        pz.make("obstruction", size=3)


@pytest.mark.slow
def test_an_edited_cell_is_compiled_again():
    run_as_a_cell(SOURCE)
    assert len(pz.make("obstruction", size=3).initial().play("c3").legal_moves()) == 5
    run_as_a_cell(WITHOUT_THEORY.replace("if near != kit.OFF_BOARD:", "if near > cell:"))
    assert len(pz.make("obstruction", size=3).initial().play("c3").legal_moves()) == 8


def obstruction(**options):
    return pz.make("obstruction", game_file="obstruction.py", **options)


def test_the_digest_of_its_rules_never_changes():
    assert obstruction(size=3).identity()["rules_digest"] == "d9396c63991dd1da"


@pytest.mark.slow
def test_a_new_comment_or_drawing_leaves_it_the_same_game():
    before = obstruction(size=3).identity()
    mistype('fill="faint"))', 'fill="red"))  # easier to see')
    assert obstruction(size=3).identity() == before


OTHER_RULES = (
    "    def longest(",
    "    def when_stuck(self): return kit.Stuck.WINS\n    def longest(",
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "edit",
    [
        ("if near != kit.OFF_BOARD:", "if near > cell:"),
        ("planes[1], 1.0", "planes[1], 0.5"),
        OTHER_RULES,
    ],
)
def test_an_edit_to_its_moves_planes_or_results_makes_it_another_game(edit):
    Path("obstruction.py").write_text(WITHOUT_THEORY)
    before = obstruction(size=3).identity()
    mistype(*edit, WITHOUT_THEORY)
    for size in 3, 4:
        assert "have changed" in obstruction(size=size).difference(before)
    del before["rules_digest"]  # as in a file from before there were digests
    assert obstruction(size=3).difference(before) is None


@pytest.mark.slow
def test_edited_rules_keep_only_the_weights_of_a_run(quick_training, cli, refused):
    pz.train(obstruction(size=4), run_dir="run", **quick_training)
    match = "evaluate", "game_file=obstruction.py", "env=obstruction", "games=2"
    randoms = *match, "env.size=4", "agents=[random,minimax]", "out=results"
    cli(*randoms)
    cli(*match, "env.size=5", "agents=[run@0,random]")
    mistype(*OTHER_RULES)
    assert "have changed" in refused(*randoms)
    for size in 4, 5:
        assert "have changed" in refused(*match, f"env.size={size}", "agents=[run@0,random]")
    with pytest.raises(kit.UserError, match=r"cannot resume.*have changed.*init=run"):
        pz.train(obstruction(size=4), run_dir="run", **quick_training)
    pz.train(obstruction(size=4), run_dir="next", init="run", **quick_training)
    cli(*match, "agents=[next@0,random]")
