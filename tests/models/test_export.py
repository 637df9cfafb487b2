import json
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
import safetensors.numpy

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.models.checkpoint import checkpoints_of, read_checkpoint
from pencilzero.models.inference import exporting

TESTS = Path(__file__).parents[1]


@pytest.fixture
def exported(connect4_run, tmp_path, cli):
    assert "Checked against PyTorch" in cli(
        "export", f"agent={connect4_run}", f"out={tmp_path}/connect4.onnx"
    )
    return tmp_path / "connect4.onnx"


def with_metadata(file, **changes):
    model = onnx.load(file)
    entries = {entry.key: entry.value for entry in model.metadata_props}
    onnx.helper.set_model_props(model, entries | {k: json.dumps(v) for k, v in changes.items()})
    onnx.save(model, file)
    return file


def test_the_file_names_its_game_planes_and_actions(exported):
    game = pz.make("connect4")
    metadata = {entry.key: json.loads(entry.value) for entry in onnx.load(exported).metadata_props}
    assert metadata["game"] == game.identity()
    assert (metadata["planes"], metadata["actions"]) == (list(game.encoding.planes), game.actions)


def test_weights_come_with_a_description(exported, connect4_run):
    weights = safetensors.numpy.load_file(exported.with_suffix(".safetensors"))
    np.testing.assert_equal(weights, read_checkpoint(connect4_run).weights)
    shapes = json.loads(exported.with_suffix(".json").read_text())["weights"]
    assert shapes == {name: list(array.shape) for name, array in weights.items()}


def test_an_export_plays_as_its_run_does_without_torch(exported, connect4_run, spawn):
    code = (
        "import sys, pencilzero as pz; a = pz.agent(sys.argv[1]); "
        "print(a.analyze(a.game.initial()).visits, 'torch' in sys.modules)"
    )
    visits = pz.agent(connect4_run).analyze(pz.make("connect4").initial()).visits
    assert spawn("-c", code, exported).stdout == f"{visits} False\n"


def test_int8_is_quantised_and_close(exported, connect4_run, tmp_path, cli):
    cli(
        "export",
        f"agent={connect4_run}",
        f"out={tmp_path}/small.onnx",
        "int8=true",
        "weights=false",
    )
    assert not (tmp_path / "small.json").exists()
    assert onnx.TensorProto.INT8 in {
        t.data_type for t in onnx.load(tmp_path / "small.onnx").graph.initializer
    }
    state = pz.make("connect4").initial()
    exact, small = (pz.agent(f"{f}@0").analyze(state) for f in (exported, tmp_path / "small.onnx"))
    assert small.priors == pytest.approx(exact.priors, abs=0.02)


def test_int8_shrinks_a_table_network(tmp_path, cli):
    files = {int8: tmp_path / f"{int8}.onnx" for int8 in ("false", "true")}
    for int8, file in files.items():
        cli("export", "agent=zoo", "env=connect4", f"out={file}", f"int8={int8}")
    assert files["true"].stat().st_size < 0.4 * files["false"].stat().st_size
    state = pz.make("connect4").initial().play_all("4453")
    exact, small = (pz.agent(f"{file}@0").analyze(state) for file in files.values())
    assert small.priors == pytest.approx(exact.priors, abs=0.02)


def test_a_graph_that_differs_from_torch_is_not_written(
    connect4_run, tmp_path, refused, monkeypatch
):
    first = read_checkpoint(checkpoints_of(connect4_run)[0])
    monkeypatch.setattr(exporting, "to_onnx", lambda *_: first.graph)
    assert "does not match" in refused("export", f"agent={connect4_run}", f"out={tmp_path}/a.onnx")
    assert not list(tmp_path.iterdir())


def test_a_users_file_beside_the_export_is_not_overwritten(connect4_run, tmp_path, refused):
    (tmp_path / "a.json").write_text("{}")
    assert "a.json exists" in refused("export", f"agent={connect4_run}", f"out={tmp_path}/a.onnx")
    assert (tmp_path / "a.json").read_text() == "{}"


def foreign(path):
    """A sound file of the kind that its name says, from another program."""
    if path.suffix == ".onnx":
        onnx.save(onnx.helper.make_model(onnx.helper.make_graph([], "mine", [], [])), path)
    elif path.suffix == ".npz":
        np.savez(path, policies=np.ones(3))
    else:
        safetensors.numpy.save_file({"mine": np.ones(3)}, path)


@pytest.mark.parametrize("name", ["y.onnx", "y.npz", "y.safetensors"])
@pytest.mark.parametrize("write", [foreign, lambda path: path.write_text("notes")])
def test_only_an_earlier_export_is_replaced(connect4_run, tmp_path, cli, refused, name, write):
    command = "export", f"agent={connect4_run}", f"out={tmp_path / name}"
    cli(*command)
    assert "Wrote" in cli(*command)
    write(tmp_path / name)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert f"{name} exists and is not an export" in refused(*command)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_exported_weights_that_were_trained_on_are_kept(connect4_run, tmp_path, cli, refused):
    command = "export", f"agent={connect4_run}", f"out={(file := tmp_path / 'y.safetensors')}"
    cli(*command)
    exported = file.read_bytes()
    tuned = {name: array + 1 for name, array in safetensors.numpy.load(exported).items()}
    safetensors.numpy.save_file({name: np.asarray(array) for name, array in tuned.items()}, file)
    assert "y.safetensors exists and is not an export" in refused(*command)

    file.write_bytes(exported)
    description = json.loads(file.with_suffix(".json").read_text())
    del description["weights_sha256"]  # as it was first written
    file.with_suffix(".json").write_text(json.dumps(description))
    assert "Wrote" in cli(*command)


def test_the_example_in_the_docs_picks_the_networks_move(exported, monkeypatch, capsys, cli):
    (code,) = re.findall(
        r"```python\n(.*?)```", (TESTS.parent / "docs/export.md").read_text(), re.S
    )
    assert "pencilzero" not in code
    monkeypatch.chdir(exported.parent)
    Path("example.py").write_text(code)
    cli("export", "env=connect4", "out=connect4.wasm")
    example, start = runpy.run_path("example.py"), pz.make("connect4").initial()
    assert capsys.readouterr().out.strip() == pz.agent(f"{exported}@0").choose(
        start.play_all("4453")
    )
    assert np.array_equal(example["planes"], start.play_all("4453").observation().ravel())


def test_the_data_set_holds_positions_and_targets(connect4_run, tmp_path, cli):
    cli("export", f"agent={connect4_run}", f"out={tmp_path}/data.npz")
    data = np.load(tmp_path / "data.npz", allow_pickle=False)
    stones = data["observations"][:, :2].sum(axis=(1, 2, 3))
    assert np.array_equal(data["to_move"], stones % 2)
    assert np.allclose((data["policies"] * data["legal"]).sum(axis=1), 1, atol=1e-3)
    assert np.allclose(data["values"].sum(axis=1), 0, atol=1e-5)
    assert json.loads(data["game"].item())["name"] == "connect4"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("hex", {}, "its game is connect4, not hex"),
    ],
)
def test_an_agent_that_does_not_fit_is_refused(connect4_run, name, options, message):
    with pytest.raises(UserError, match=message):
        pz.agent(connect4_run, pz.make(name, **options))


def test_other_versions_are_refused(exported):
    with pytest.raises(UserError, match="its rules version is 0, not 1"):
        pz.agent(
            with_metadata(exported, game=pz.make("connect4").identity() | {"rules_version": 0})
        )
    with pytest.raises(UserError, match="format version 2"):
        pz.agent(with_metadata(exported, format_version=2))


@pytest.mark.parametrize("name", ["a.onnx", "a.safetensors", "a.pt"])
@pytest.mark.parametrize("contents", [b"", b"\x80\x04not a model"])
def test_a_file_that_is_no_model_is_refused(tmp_path, name, contents):
    (tmp_path / name).write_bytes(contents)
    with pytest.raises(UserError, match=name):
        pz.agent(tmp_path / name)


def test_a_damaged_checkpoint_names_the_one_before(connect4_run, tmp_path):
    *_, good, newest = checkpoints_of(shutil.copytree(connect4_run, tmp_path / "run"))
    newest.write_bytes(newest.read_bytes()[:-100])
    with pytest.raises(UserError, match=f"damaged.*{good.name}"):
        pz.agent(tmp_path / "run")
