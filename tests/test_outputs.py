"""Each command replaces its own earlier output, and no other file."""

import shutil
from pathlib import Path

import pytest

from pencilzero.base.errors import UserError
from pencilzero.base.outputs import Output, json_with, write_outputs

TESTS = Path(__file__).parent
SAMPLES = TESTS / "samples/outputs"
RUN = TESTS / "training/samples/version2/tables/run"
LOG = TESTS / "arena/samples/version1/games.jsonl"
NIM = "env=nim", "env.heaps=[2,3]"
SAVE = "analyze", "env=hex", "env.size=3", "moves=a1", "agent=minimax:1", "save={file}"
REVIEW = "review", *NIM, "moves=1:1", "agent=perfect", "out={file}"
COMPARE = "compare", f"runs={RUN}", "metric=games", "out={folder}"
EVALUATE = "evaluate", *NIM, "agents=[random,perfect]", "games=2", "out={folder}"
WRITERS = {
    "grade.json": ("grade", *NIM, "agent=perfect", "out={file}"),
    "balance.json": ("balance", *NIM, "agents=[random]", "games=2", "out={file}"),
    "game.json": SAVE,
    "game.sgf": SAVE,
    "game.svg": SAVE,
    "review.json": REVIEW,
    "review.html": REVIEW,
    "comparison/curves.csv": COMPARE,
    "comparison/report.html": COMPARE,
    "tournament/ratings.json": EVALUATE,
    "tournament/ratings.csv": EVALUATE,
    "tournament/summary.json": EVALUATE,
    "tournament/report.html": EVALUATE,
    "tournament/games.pgn": EVALUATE,
    "tournament/ratings.svg": EVALUATE,
}
"""The command that writes each sample."""
LOOK_ALIKES = [
    b"my notes",
    b'{"judge": "Ann", "options": {"a": 1}, "results": [{"first_moves": 1}], "format_version": 1}',
    b'{"format_version": 1, "game": "hex", "options": {}, "moves": [], "notes": "mine"}',
    b"<p>Made with pencilzero review</p>",
    b"(;GM[11]SZ[3]C[from AP[pencilzero:0.1.0\\]];B[a1])",
    b"(;AP[pencilzero:0.1.0]GM[11]SZ[3];B[a1]C[My notes])",
    b"(;AP[pencilzero:0.1.0]GM[11]SZ[3](;B[a1])(;B[b2]))",
    b"setting,runs\n1,2\n",
    b'[Event "Club"]\n[Site "?"]\n',
    b"[" * 5000,
    LOG.read_bytes(),
    LOG.with_name("tournament.json").read_bytes(),
    (RUN / "state.safetensors").read_bytes(),
]


def command_for(name, file):
    return [part.format(file=file, folder=file.parent) for part in WRITERS[name]]


@pytest.mark.parametrize("name", WRITERS)
def test_a_stored_output_is_replaced_and_so_is_a_new_one(cli, tmp_path, name):
    file = shutil.copytree(SAMPLES, tmp_path / "copy") / name
    (file.parent / LOG.name).touch()
    for _ in range(2):
        (earlier := tmp_path / "earlier").unlink(missing_ok=True)
        earlier.hardlink_to(file)
        cli(*command_for(name, file))
        assert not file.samefile(earlier)


@pytest.mark.parametrize("name", WRITERS)
def test_any_other_file_is_refused_before_anything_is_done(refused, tmp_path, name):
    file = tmp_path / Path(name).name
    for data in LOOK_ALIKES + [(SAMPLES / other).read_bytes() for other in WRITERS.keys() - {name}]:
        file.write_bytes(data)
        assert f"{file} exists and is not" in refused(*command_for(name, file))
        assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == data


@pytest.mark.parametrize("out", ["notes.txt", "notes.txt/grade.json", "."])
def test_a_bad_place_is_refused_before_the_work(refused, tmp_path, monkeypatch, out):
    monkeypatch.setattr("pencilzero.commands.grade.set_exam", lambda *_: pytest.fail("too late"))
    (tmp_path / "notes.txt").write_text("mine")
    assert str(tmp_path / out) in refused(*command_for("grade.json", tmp_path / out))


def test_a_file_that_appears_during_the_work_stops_every_write(tmp_path):
    first, second = (Output(tmp_path / name, "a report", json_with("ours")) for name in "ab")
    second.path.write_text("mine")
    with pytest.raises(UserError, match="b exists and is not a report"):
        write_outputs({first: "new", second: "new"})
    assert not first.path.exists() and second.path.read_text() == "mine"
