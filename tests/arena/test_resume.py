import errno
import json
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

import pencilzero as pz
from pencilzero.arena.log import GameLog
from pencilzero.base.errors import UserError
from pencilzero.base.storage import own_folder

SAMPLE = Path(__file__).parent / "samples" / "version1"
EVALUATE = "evaluate", "env=connect4", "env.rows=4", "env.cols=5"
TWO = "agents=[minimax:1,random]"


@pytest.fixture
def sample(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "sample")


def ratings(folder):
    return json.loads((folder / "ratings.json").read_text())


def test_raising_games_adds_what_one_go_would_have_played(cli, tmp_path, logged):
    steps, whole = tmp_path / "steps", tmp_path / "whole"
    cli(*EVALUATE, TWO, "games=5", f"out={steps}")
    before = (steps / "games.jsonl").read_bytes()
    cli("evaluate", "agents=[random,minimax:1]", "games=12", f"out={steps}")
    cli(*EVALUATE, TWO, "games=12", f"out={whole}")
    assert (steps / "games.jsonl").read_bytes().startswith(before)
    assert logged(steps) == logged(whole) and ratings(steps) == ratings(whole)


def test_an_agent_can_join_later(cli, tmp_path, logged):
    cli(*EVALUATE, TWO, "games=4", f"out={tmp_path}")
    cli(*EVALUATE, "agents=[minimax:2,minimax:1,random]", "games=4", f"out={tmp_path}")
    assert len(logged(tmp_path)) == 12 and [r["games"] for r in ratings(tmp_path)] == [8, 8, 8]


@pytest.mark.parametrize(
    "settings",
    [("seed=3", "opening_moves=2", "anchor=b"), ("format=gauntlet", "openings=lines.txt")],
)
def test_a_newcomer_alone_is_named_and_plays_as_if_it_had_always_been_there(
    cli, tmp_path, monkeypatch, logged, save_checkpoint, settings
):
    monkeypatch.chdir(tmp_path)
    save_checkpoint(tmp_path / "run", 1)
    Path("lines.txt").write_text("3 3\n2\n")
    agents = "run@2,b=minimax:1,random,random"
    cli(*EVALUATE, f"agents=[{agents},minimax:2]", "games=4", *settings, "out=whole")
    cli(*EVALUATE, f"agents=[{agents}]", "games=4", *settings, "out=steps")
    shutil.rmtree("run")
    Path("lines.txt").unlink()
    cli("evaluate", "out=steps", "agents=[minimax:2]")
    assert logged(Path("steps")) == logged(Path("whole"))
    cli("evaluate", "out=steps")
    assert ratings(Path("steps")) == ratings(Path("whole"))


def test_a_newcomer_to_a_stored_tournament_plays_as_many_games_as_the_others(cli, sample):
    cli("evaluate", f"out={sample}", "agents=[minimax:2]")
    assert [rating["games"] for rating in ratings(sample)] == [8, 8, 8]


@pytest.mark.parametrize("code", ["py:absent.Agent", "gtp:absent", "a Python object"])
def test_an_agent_that_runs_code_must_be_named_again(refused, sample, logged, code):
    manifest = json.loads((file := sample / "tournament.json").read_text())
    manifest["agents"][0]["alias_of"] = code
    file.write_text(json.dumps(manifest))
    problem = refused("evaluate", f"out={sample}", "agents=[minimax:2]")
    assert "include minimax:1, and code is run only if you name it" in problem
    assert logged(sample) == logged(SAMPLE)


def test_a_folder_cannot_name_a_game_file(cli, sample):
    manifest = json.loads((file := sample / "tournament.json").read_text())
    file.write_text(json.dumps(manifest | {"settings": {"games": 2, "game_file": "absent.py"}}))
    assert "8 games" in cli("evaluate", f"out={sample}", "agents=[minimax:2]")


@pytest.mark.parametrize("cut", [1, 2, 40, -1])
def test_a_torn_last_line_is_played_again(cli, tmp_path, logged, cut):
    cli(*EVALUATE, TWO, "games=6", f"out={tmp_path}")
    whole, log = logged(tmp_path), tmp_path / "games.jsonl"
    lines = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join(lines[:4])[:-cut] if cut > 0 else lines[0] + b"\0" * 99)
    cli(*EVALUATE, TWO, "games=6", f"out={tmp_path}")
    assert logged(tmp_path) == whole


@pytest.mark.parametrize("how", ["kill", pytest.param("interrupt", marks=pytest.mark.slow)])
def test_a_stopped_process_resumes(cli, refused, tmp_path, logged, how):
    if how == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    out, settings = tmp_path / "out", (*EVALUATE, TWO, "workers=2")
    command = [sys.executable, "-m", "pencilzero", *settings, "games=900000", f"out={out}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and len(GameLog(out / "games.jsonl").records) < 10:
                time.sleep(0.01)
            assert "another process is writing" in refused(*settings, f"out={out}")
            if how == "interrupt":
                process.send_signal(signal.SIGINT)
                assert process.communicate(timeout=120)[1] == "interrupted\n"
                assert process.returncode == 130
        finally:
            process.kill()
    games = 2 * max(record["opening"] for record in GameLog(out / "games.jsonl").records) + 10
    cli(*settings, f"games={games}", f"out={out}")
    cli(*settings, f"games={games}", f"out={tmp_path / 'whole'}")
    assert logged(out) == logged(tmp_path / "whole")


def test_a_full_disk_is_named_and_costs_no_logged_game(small_game, tmp_path, monkeypatch, logged):
    settings = {"agents": ["minimax:1", "random"], "env": small_game, "out": tmp_path, "workers": 2}
    pz.tournament(games=4, **settings)
    real_open = Path.open

    def full(path, mode="r", *rest, **options):
        if mode == "ab":
            with real_open(path, mode) as file:
                file.write(b'{"format_ver')
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(path, mode, *rest, **options)

    with monkeypatch.context() as patch, pytest.raises(UserError, match="No space left"):
        patch.setattr(Path, "open", full)
        pz.tournament(games=8, **settings)
    pz.tournament(games=8, **settings)
    assert len(logged(tmp_path)) == 8


def test_a_run_that_trains_on_plays_as_it_was(cli, tmp_path, save_checkpoint, logged):
    run, steps, whole = tmp_path / "run", tmp_path / "steps", tmp_path / "whole"
    first, agents = save_checkpoint(run, 1), f"agents=[{run}@4,random]"
    cli("evaluate", agents, "games=4", f"out={steps}")
    assert "has changed" not in cli("evaluate", agents, "games=12", f"out={whole}", "workers=1")
    save_checkpoint(run, 2)
    first.unlink()
    moved = steps.rename(tmp_path / "moved")
    assert f"{run}@4 has changed" in cli("evaluate", agents, "games=12", f"out={moved}")
    assert logged(moved) == logged(whole)
    cli("evaluate", agents, "games=12", f"out={tmp_path / 'new'}")
    assert logged(tmp_path / "new") != logged(whole)


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ("seed=1", "it has seed=0, not 1"),
        ("opening_moves=2", "it has opening_moves=null, not 2"),
        ("env.cols=6", "its cols is 5, not 6"),
    ],
)
def test_another_tournament_is_not_mixed_in(refused, sample, change, difference):
    assert difference in refused(*EVALUATE, TWO, change, f"out={sample}")
    assert (sample / "games.jsonl").read_bytes() == (SAMPLE / "games.jsonl").read_bytes()


@pytest.mark.parametrize("name", ["notes.txt", "games.jsonl"])
def test_a_folder_that_holds_something_else_is_left_alone(refused, tmp_path, name):
    (tmp_path / name).write_text("mine")
    refused(*EVALUATE, TWO, f"out={tmp_path}")
    assert {path.name: path.read_text() for path in tmp_path.glob("[!.]*")} == {name: "mine"}


def test_a_refit_is_refused_while_the_tournament_is_being_written(refused, sample):
    with own_folder(sample, "games.jsonl", "tournament"):
        assert "another process" in refused("evaluate", f"out={sample}")


def test_a_stored_tournament_still_resumes(cli, sample, logged):
    cli("evaluate", TWO, "games=6", f"out={sample}")
    assert sorted(game["opening"] for game in logged(sample)) == [0, 0, 1, 1, 2, 2]
    assert [game["format_version"] for game in logged(sample)] == [1] * 4 + [3] * 2
    assert json.loads((sample / "tournament.json").read_text())["format_version"] == 3


def openings_by_number(games):
    found = {(game["opening"], *game["moves"][: game["opening_moves"]]) for game in games}
    return Counter(number for number, *_ in found)


def test_new_tournaments_share_their_openings_and_stored_ones_keep_theirs(
    cli, sample, tmp_path, logged
):
    three = "agents=[minimax:1,random,minimax:2]", "games=4"
    cli(*EVALUATE, *three, f"out={tmp_path / 'new'}")
    assert openings_by_number(logged(tmp_path / "new")) == {0: 1, 1: 1}
    for _ in range(2):
        cli("evaluate", *three, f"out={sample}")
        assert openings_by_number(logged(sample)) == {0: 3, 1: 3}
    assert openings_by_number(logged(sample) + logged(SAMPLE)) == {0: 3, 1: 3}


class Edge:
    def __init__(self, side):
        self.side = side

    def choose(self, state):
        return state.legal_moves()[self.side]


def test_an_object_plays_afresh_and_its_earlier_games_are_kept(
    small_game, tmp_path, logged, save_checkpoint
):
    out, network = tmp_path / "out", f"{save_checkpoint(tmp_path / 'run', 1)}@2"

    def play(mine, **settings):
        agents = {"mine": mine, "net": network, "random": "random"}
        return pz.tournament(agents, env=small_game, games=4, **settings)

    first = play(Edge(0), out=out)
    before = logged(out)
    edited = play(Edge(-1), out=out)
    assert edited.ratings == play(Edge(-1)).ratings
    assert [game["moves"] for game in edited.games] != [game["moves"] for game in first.games]
    assert len(logged(out)) == 12 and str(out / "earlier" / "1") in str(edited)
    play(Edge(0), out=out)
    assert logged(out / "earlier" / "1") == before and len(logged(out / "earlier" / "2")) == 12
    assert play(Edge(0), out=out / "earlier" / "1", unchanged=True).games == first.games
    with pytest.raises(UserError, match="its mine is a Python object"):
        play("minimax:1", out=out)


@pytest.mark.parametrize("version", [None, "0.1.9"])
@pytest.mark.parametrize("agent", ["best@1ms", "untrained@2"])
def test_an_upgrade_sets_aside_the_games_of_agents_that_it_may_change(
    cli, tmp_path, logged, agent, version
):
    agents, copy = f"agents=[mine={agent},minimax:1,random]", tmp_path / "earlier" / "1"
    command = *EVALUATE, agents, "unchanged=true", f"out={tmp_path}"
    cli(*command, "games=4")
    assert "afresh" not in cli(*command, "games=4") and not copy.exists()
    before, file = logged(tmp_path), tmp_path / "tournament.json"
    manifest = json.loads(file.read_text())
    assert manifest.pop("version") == pz.__version__
    file.write_text(json.dumps(manifest | ({"version": version} if version else {})))

    assert "mine may have changed, and will play afresh" in cli(*command, "games=2")
    assert {r["agent"]: r["games"] for r in ratings(tmp_path)} == {
        "mine": 4,
        "minimax:1": 6,
        "random": 6,
    }
    assert "afresh" not in cli(*command, "games=2")
    assert logged(copy) == before and "12 games" in cli("evaluate", f"out={copy}")
    assert json.loads((copy / "tournament.json").read_text()).get("version") == version


def test_ratings_are_refitted_from_the_log_alone(cli, sample):
    cli("evaluate", TWO, "games=4", f"out={sample}")
    played = ratings(sample)
    for path in sample.iterdir():
        if path.name != "games.jsonl":
            path.unlink()
    cli("evaluate", f"out={sample}")
    assert ratings(sample) == played
    cli("evaluate", f"out={sample}", "anchor=minimax:1")
    assert [r["elo"] for r in ratings(sample)] == pytest.approx([0, -played[0]["elo"]])


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        (
            "games.jsonl",
            '"format_version": 1',
            '"format_version": 4',
            "line 1 has format version 4",
        ),
        ("games.jsonl", '"seats"', "seats", "line 1 is damaged"),
        ("games.jsonl", '"seats": [', '"seats": ["x", ', "line 1 is not the record of a game"),
        ("games.jsonl", "connect4", "nim", "line 2 is a game of connect4"),
        ("tournament.json", '"format_version": 1', '"format_version": 4', "upgrade pencilzero"),
        ("tournament.json", '"agents"', "agents", "tournament.json is damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(refused, sample, file, old, new, problem):
    (sample / file).write_text((sample / file).read_text().replace(old, new, 1))
    assert problem in refused("evaluate", f"out={sample}")


def test_later_checkpoints_cannot_pass_the_limit_on_agents(
    cli, refused, tmp_path, save_checkpoint, monkeypatch
):
    monkeypatch.setattr("pencilzero.arena.entrants.MOST_AGENTS", 2)
    run, out = tmp_path / "run", f"out={tmp_path / 'out'}"
    command = "evaluate", f"agents=[{run}@2,random]", "checkpoints=true", "games=2", out
    first = save_checkpoint(run, 1)
    cli(*command)
    first.unlink()
    save_checkpoint(run, 2)
    assert "3 are more than a tournament's limit of 2" in refused(*command)
