"""`pencilzero export`."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy

from pencilzero import zoo
from pencilzero.configs import REQUIRED, group, setting
from pencilzero.envs.core.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.models.fitting import as_own
from pencilzero.models.stored import StoredNetwork, read_network
from pencilzero.settings import GameSettings
from pencilzero.storage import require_replaceable, write_atomically

_CHECKED_POSITIONS = 512


@dataclass
class Model:
    _target_: str | None = setting(None, "the torch module, if it is your own")


@dataclass(kw_only=True)
class Settings(GameSettings):
    """The ending of `out` chooses what it holds:
    .onnx         the network, to play or to use in other programs
    .safetensors  the weights, with a .json description beside them
    .npz          the run's self-play positions and targets
    """

    agent: str = setting(REQUIRED, "a run's folder, a checkpoint, or zoo with env=NAME")
    out: str = setting(REQUIRED, "the file to write")
    int8: bool = setting(False, "a smaller, quicker .onnx file, a little less exact")
    weights: bool = setting(True, "with an .onnx file, also write the .safetensors and .json")
    model: Model = group(Model)
    keeps_instances = True


def run(settings: Settings) -> None:
    source, out = Path(settings.agent).expanduser(), Path(settings.out).expanduser()
    kind = out.suffix.lower()
    if kind not in (".onnx", ".safetensors", ".npz"):
        raise UserError(f"out must end in .onnx, .safetensors or .npz, not {out.name!r}")
    if settings.int8 and kind != ".onnx":
        raise UserError("int8 is for an .onnx file")
    with_weights = kind == ".safetensors" or (kind == ".onnx" and settings.weights)
    _require_free(out, with_weights)
    if settings.agent.lower() == zoo.NAME:
        source = zoo.fitting_file(settings.game())
    stored = read_network(source)
    if not stored.weights:
        raise UserError(f"{source} is an export already; name a run's folder or a checkpoint")
    game = settings.game(stored.description["game"])
    if kind == ".npz":
        stored.require_made_for(game, source)
    stored, game = as_own(stored, game, source)

    if kind == ".npz":
        from pencilzero.training.dataset import pack_dataset

        data, count = pack_dataset(game, source)
        write_atomically(out, data)
        print(f"Wrote {out}, with {count:,} positions.")
        return
    files = {out: _onnx_file(settings, game, stored)} if kind == ".onnx" else {}
    if with_weights:
        files |= _weight_files(game, stored, out)
    for path, data in files.items():
        write_atomically(path, data)
        print(f"Wrote {path} ({len(data) / 1024:,.0f} KB).")


def _onnx_file(settings: Settings, game: Game, stored: StoredNetwork) -> bytes:
    from pencilzero.models.backends import Probe
    from pencilzero.models.exporting import describe, export_onnx
    from pencilzero.models.modules import rebuilt
    from pencilzero.training.records import random_examples

    try:
        predictor = rebuilt(stored, game, settings.model._target_)
    except UserError as error:
        raise UserError(f"cannot export {settings.agent}: {error}") from None
    examples = random_examples(game, _CHECKED_POSITIONS, np.random.default_rng(0))
    probe = Probe(examples.observations, examples.legal)
    file, check = export_onnx(predictor, describe(game, stored.description), probe, settings.int8)
    print(check)
    return file


def _weight_files(game: Game, stored: StoredNetwork, out: Path) -> dict[Path, bytes]:
    from pencilzero.models.exporting import describe

    weights, text = out.with_suffix(".safetensors"), out.with_suffix(".json")
    shapes = {name: array.shape for name, array in stored.weights.items()}
    description = describe(game, stored.description) | {"weights": shapes}
    return {
        text: json.dumps(description, indent=1).encode(),
        weights: safetensors.numpy.save(stored.weights),
    }


def _require_free(out: Path, with_weights: bool) -> None:
    """Only an earlier export may be replaced. Every file is checked before any is written."""
    checks = {".onnx": _is_network, ".npz": _is_data_set}
    files = {out: checks[out.suffix.lower()]} if out.suffix.lower() in checks else {}
    if with_weights:
        files[out.with_suffix(".safetensors")] = _is_described_weights
        files[out.with_suffix(".json")] = _is_description
    for path, is_export in files.items():
        require_replaceable(path, "an export", is_export)


def _is_network(file: Path) -> bool:
    return "precision" in read_network(file).description


def _is_data_set(file: Path) -> bool:
    with zipfile.ZipFile(file) as archive:
        return {"format_version.npy", "game.npy", "policies.npy"} <= set(archive.namelist())


def _is_description(file: Path) -> bool:
    return {"made_by", "weights"} <= json.loads(file.read_bytes()).keys()


def _is_described_weights(file: Path) -> bool:
    """The weights carry no mark of ours, so the description beside them must list them."""
    text = file.with_suffix(".json")
    if not (text.is_file() and _is_description(text)):
        return False
    with safetensors.safe_open(file, "numpy") as weights:
        return set(weights.keys()) == json.loads(text.read_bytes())["weights"].keys()
