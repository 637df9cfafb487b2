"""`pencilzero export`."""

import hashlib
import json
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import safetensors.numpy

from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.base.outputs import Output, Recogniser, json_with, write_outputs
from pencilzero.envs.core.game import Game
from pencilzero.export import files
from pencilzero.export.es_module import types_text
from pencilzero.models.adapt import Fit, adapt
from pencilzero.models.checkpoint import Checkpoint, read_checkpoint
from pencilzero.models.inference.runtime import OnnxEvaluator
from pencilzero.settings.game import GameSettings
from pencilzero.settings.schema import REQUIRED, group, setting

_MODULES = ".js", ".mjs"
_KINDS = *_MODULES, ".wasm", ".onnx", ".safetensors", ".npz"
_VECTORS = ".vectors.json"
_CHECKED_POSITIONS = 512
_is_description = json_with("format_version", "made_by", "game", "actions", "weights")
_is_vectors = json_with("format_version", "made_by", "game", "actions", "vectors")


@dataclass
class Model:
    _target_: str | None = setting(None, "the torch module, if it is your own")


@dataclass(kw_only=True)
class Settings(GameSettings):
    """The ending of `out` chooses what it holds:
    .js           the game and its agent, for a web page, with types beside it
    .mjs          the same, under the name that Node expects
    .wasm         the rules and planes alone, for other languages
    .onnx         the network, to play or to use in other programs
    .safetensors  the weights, with a .json description beside them
    .npz          the run's self-play positions and targets
    """

    agent: str | None = setting(
        None, "a run's folder, a checkpoint, or zoo with env=NAME; a .wasm file needs none"
    )
    out: str = setting(REQUIRED, "the file to write")
    int8: bool = setting(False, "a smaller .onnx file, a little less exact")
    weights: bool = setting(True, "with an .onnx file, also write the .safetensors and .json")
    vectors: int = setting(
        0, "with an .onnx file, also write so many test positions to .vectors.json", 0, 1000
    )
    model: Model = group(Model)

    @property
    def keeps_instances(self) -> bool:  # type: ignore[override]
        """A page plays one map or start, with its own names for the moves."""
        return not self.out.lower().endswith(_MODULES)


def run(settings: Settings) -> None:
    out = Path(settings.out).expanduser()
    kind = out.suffix.lower()
    if kind not in _KINDS:
        raise UserError(f"out must end in {', '.join(_KINDS[:-1])} or .npz, not {out.name!r}")
    for name in "int8", "vectors":
        if getattr(settings, name) and kind != ".onnx":
            raise UserError(f"{name} is for an .onnx file")
    if settings.agent is None and kind != ".wasm":
        raise UserError("export needs agent=...; see --help")
    outputs = _outputs(settings, out)
    if kind == ".npz":
        _write_data_set(settings, outputs[out])
        return
    contents = _contents(settings, out)
    write_outputs({outputs[path]: data for path, data in contents.items()})
    for path, data in contents.items():
        print(f"Wrote {path} ({len(data) / 1024:,.0f} KB).")


def _fit(settings: Settings) -> Fit:
    named = settings.game() if zoo.is_named(settings.agent) else None
    checkpoint = zoo.resolve(settings.agent or "", named)
    return adapt(checkpoint, named or settings.game(checkpoint.game))


def _write_data_set(settings: Settings, out: Output) -> None:
    from pencilzero.training.bookkeeping.dataset import pack_dataset

    data, count = pack_dataset(_fit(settings).asked, Path(str(settings.agent)).expanduser())
    write_outputs({out: data})
    print(f"Wrote {out.path}, with {count:,} positions.")


def _contents(settings: Settings, out: Path) -> dict[Path, bytes]:
    kind = out.suffix.lower()
    if settings.agent is None:
        return {out: _reported(*files.rules_file(settings.game()))}
    fit = _fit(settings)
    checkpoint, game = fit.standalone()
    if kind == ".wasm":
        return {out: _reported(*files.rules_file(game))}
    if kind in _MODULES:
        module = _reported(*files.module_file(fit.asked, game, fit.evaluator()))
        return {out: module} | dict.fromkeys(_type_files(out), types_text().encode())
    found = {out: _onnx_file(settings, game, checkpoint)} if kind == ".onnx" else {}
    if settings.vectors:
        vectors = files.vectors_file(game, OnnxEvaluator(found[out]), settings.vectors)
        found[out.with_suffix(_VECTORS)] = vectors
    return found | (_weight_files(game, checkpoint, out) if _has_weights(settings, out) else {})


def _reported(file: bytes, check: str) -> bytes:
    print(check)
    return file


def _onnx_file(settings: Settings, game: Game, checkpoint: Checkpoint) -> bytes:
    from pencilzero.models.inference.backends import Probe
    from pencilzero.models.inference.exporting import export_onnx
    from pencilzero.training.targets import random_examples

    try:
        network = checkpoint.network.named(settings.model._target_)
    except UserError as error:
        raise UserError(f"cannot export {settings.agent}: {error}") from None
    examples = random_examples(game, _CHECKED_POSITIONS, np.random.default_rng(0))
    probe = Probe(examples.observations, examples.legal)
    return _reported(*export_onnx(replace(checkpoint, network=network), game, probe, settings.int8))


def _weight_files(game: Game, checkpoint: Checkpoint, out: Path) -> dict[Path, bytes]:
    from pencilzero.models.inference.exporting import describe

    weights, text = out.with_suffix(".safetensors"), out.with_suffix(".json")
    shapes = {name: array.shape for name, array in checkpoint.weights.items()}
    data = safetensors.numpy.save(checkpoint.weights)
    listing = {"weights": shapes, "weights_sha256": hashlib.sha256(data).hexdigest()}
    description = describe(checkpoint, game) | listing
    return {text: json.dumps(description, indent=1).encode(), weights: data}


def _has_weights(settings: Settings, out: Path) -> bool:
    kind = out.suffix.lower()
    return kind == ".safetensors" or (kind == ".onnx" and settings.weights)


def _type_files(out: Path) -> list[Path]:
    """TypeScript looks for the types of a .mjs file in .d.mts, and other tools in .d.ts."""
    endings = [".d.ts", ".d.mts"] if out.suffix.lower() == ".mjs" else [".d.ts"]
    return list(map(out.with_suffix, endings))


def _outputs(settings: Settings, out: Path) -> dict[Path, Output]:
    """Every file that this export will write."""
    kind = out.suffix.lower()
    checks: dict[str, Recogniser] = {
        ".wasm": files.is_rules,
        ".onnx": _is_network,
        ".npz": _is_data_set,
    }
    wanted = {out: checks[kind]} if kind in checks else {}
    if kind in _MODULES:
        wanted |= dict.fromkeys([out, *_type_files(out)], files.is_module)
    if settings.vectors:
        wanted[out.with_suffix(_VECTORS)] = _is_vectors
    if _has_weights(settings, out):
        wanted[out.with_suffix(".safetensors")] = _is_described_weights
        wanted[out.with_suffix(".json")] = _is_description
    return {path: Output(path, "an export", is_ours) for path, is_ours in wanted.items()}


def _is_network(file: Path) -> bool:
    return "precision" in read_checkpoint(file).notes


def _is_data_set(file: Path) -> bool:
    with zipfile.ZipFile(file) as archive:
        return {"format_version.npy", "game.npy", "policies.npy"} <= set(archive.namelist())


def _is_described_weights(file: Path) -> bool:
    """The weights carry no mark of ours, so the description beside them must vouch for them."""
    text = file.with_suffix(".json")
    if not (text.is_file() and _is_description(text)):
        return False
    description = json.loads(text.read_bytes())
    if "weights_sha256" in description:
        return description["weights_sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    with safetensors.safe_open(file, "numpy") as weights:  # Earlier exports only list the names.
        return set(weights.keys()) == description["weights"].keys()
