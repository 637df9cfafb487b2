"""What a release stored still opens, and means the same.

Never remake a sample to mend a test: write a migration. For a new format version, run this file
with Python, which adds that version's samples.
"""

import json
import shutil
from pathlib import Path

import pytest

import pencilzero as pz
from pencilzero.cli import run_command
from pencilzero.models.checkpoint import (
    FORMAT_VERSION,
    checkpoint_file,
    checkpoints_of,
    read_checkpoint,
)
from pencilzero.training.bookkeeping.metrics import read_metrics
from pencilzero.training.bookkeeping.run_folder import CONFIG_VERSION, load_state

SAMPLES = Path(__file__).parent / "samples"
RESIDUAL = {"family": "residual", "blocks": 2, "width": 4}
# One for each residual trunk, and a table network.
KINDS = {
    "hex": (("hex", {"size": 3}), RESIDUAL),
    "col": (("col", {}), RESIDUAL),
    "nim": (("nim", {}), RESIDUAL),
    "tables": (("connect4", {}), {"family": "tables", "blocks": 1}),
}
TINY = {
    "deterministic": True,
    "search.simulations": 4,
    "selfplay.games": 2,
    "learning.batch_size": 8,
    "learning.rate": 1,  # so that the weights move far from their start
    "rating.share": 0,
}
STEPS = 4


def answers(agent):
    """The network's outputs, one move into its game."""
    player = pz.agent(f"{agent}@0")
    start = player.game.initial()
    analysis = player.analyze(start.play(start.legal_moves()[1]))
    return analysis.priors | {"value": analysis.value[0]}


def make_samples():
    for kind, ((name, options), model) in KINDS.items():
        if CONFIG_VERSION > FORMAT_VERSION and kind != "nim":
            continue  # The networks are stored as before, so one run shows all that is new.
        folder = SAMPLES / f"version{CONFIG_VERSION}" / kind
        folder.mkdir(parents=True)
        game, budget = pz.make(name, **options), {"steps": STEPS}
        run = pz.train(game, run_dir=folder / "run", model=model, budget=budget, **TINY)
        run_command(["export", f"agent={run}", f"out={folder / 'export.onnx'}", "weights=false"])
        (folder / "answers.json").write_text(json.dumps(answers(run)))
        spare = *run.glob("events.*"), *run.glob("*previous*"), *run.glob(".*")
        for path in *spare, *checkpoints_of(run)[:-1]:
            path.unlink()


@pytest.fixture(params=sorted(SAMPLES.glob("*/*")), ids=lambda p: f"{p.parent.name}-{p.name}")
def sample(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "sample")


def test_the_current_version_has_a_sample_for_each_kind_of_network():
    networks = [
        read_checkpoint(folder / "run")
        for folder in (SAMPLES / f"version{FORMAT_VERSION}").iterdir()
    ]
    assert (SAMPLES / f"version{CONFIG_VERSION}").is_dir()
    assert len({frozenset(network.weights) for network in networks}) == len(KINDS)


def test_run_checkpoint_and_export_answer_as_they_did(sample, cli):
    expected = json.loads((sample / "answers.json").read_text())
    # A new export goes through today's torch modules, and not through the stored graph.
    cli("export", f"agent={sample / 'run'}", f"out={sample / 'new.onnx'}")
    checkpoint = checkpoint_file(sample / "run")
    for agent in sample / "run", checkpoint, sample / "export.onnx", sample / "new.onnx":
        assert answers(agent) == pytest.approx(expected, abs=1e-4)


def test_a_stored_run_trains_on_with_its_buffer_and_log(sample, cli):
    run = sample / "run"
    rows, before = list(read_metrics(run)), load_state(run, print)
    cli("train", "--config-name", run / "config.yaml", f"run_dir={run}", "budget.steps=6")
    after, old = load_state(run, print), before.arrays["buffer"]["states"]
    assert after.description["progress"]["steps"] == 6
    assert (after.arrays["buffer"]["states"][: len(old)] == old).all()
    assert list(read_metrics(run))[: len(rows)] == rows


@pytest.mark.parametrize("file", ["config.yaml", "state.safetensors", "checkpoints/*"])
def test_a_file_from_a_newer_release_is_refused_and_kept(file, tmp_path, refused):
    run = shutil.copytree(SAMPLES / "version1/hex/run", tmp_path / "run")
    (path,) = run.glob(file)
    newer = path.read_bytes().replace(b"format_version: 1", b"format_version: 9")
    newer = newer.replace(rb"format_version\": 1", rb"format_version\": 9")
    path.write_bytes(newer)
    command = ("analyze", f"agent={run}") if "checkpoints" in file else ("train", f"run_dir={run}")
    assert "upgrade pencilzero" in refused(*command)
    assert path.read_bytes() == newer


if __name__ == "__main__":
    make_samples()
