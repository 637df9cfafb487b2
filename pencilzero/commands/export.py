"""`pencilzero export`."""

import hashlib
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy

from pencilzero import zoo
from pencilzero.agents.networks import evaluator_of
from pencilzero.base.errors import UserError
from pencilzero.base.outputs import Output, Recogniser, json_with, write_outputs
from pencilzero.configs import REQUIRED, group, setting
from pencilzero.envs.core.game import Game
from pencilzero.export import files
from pencilzero.export.es_module import types_text
from pencilzero.mcts.batch import Evaluate
from pencilzero.models.adapt import as_own
from pencilzero.models.checkpoint import StoredNetwork, read_network
from pencilzero.models.inference.runtime import OnnxNetwork
from pencilzero.models.shape import is_tables
from pencilzero.settings.schema import GameSettings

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


def _stored(settings: Settings) -> tuple[Path, StoredNetwork, Game]:
    """The agent's file, its network, and the game that is asked for."""
    named = settings.game() if zoo.is_named(settings.agent) else None
    source = zoo.resolve(settings.agent or "", named, same_planes=settings.keeps_instances)
    stored = read_network(source)
    if not stored.weights:
        raise UserError(f"{source} is an export already; name a run's folder or a checkpoint")
    return source, stored, named or settings.game(stored.description["game"])


def _write_data_set(settings: Settings, out: Output) -> None:
    from pencilzero.training.bookkeeping.dataset import pack_dataset

    source, stored, game = _stored(settings)
    stored.require_made_for(game, source)
    data, count = pack_dataset(game, source)
    write_outputs({out: data})
    print(f"Wrote {out.path}, with {count:,} positions.")


def _contents(settings: Settings, out: Path) -> dict[Path, bytes]:
    kind = out.suffix.lower()
    if settings.agent is None:
        return {out: _reported(*files.rules_file(settings.game()))}
    source, stored, asked = _stored(settings)
    stored, game = as_own(stored, asked, source)
    if kind == ".wasm":
        return {out: _reported(*files.rules_file(game))}
    if kind in _MODULES:
        module = _reported(*files.module_file(asked, game, _evaluator(settings, game, stored)))
        return {out: module} | dict.fromkeys(_type_files(out), types_text().encode())
    found = {out: _onnx_file(settings, game, stored)} if kind == ".onnx" else {}
    if settings.vectors:
        vectors = files.vectors_file(game, OnnxNetwork(found[out]), settings.vectors)
        found[out.with_suffix(_VECTORS)] = vectors
    return found | (_weight_files(game, stored, out) if _has_weights(settings, out) else {})


def _reported(file: bytes, check: str) -> bytes:
    print(check)
    return file


def _evaluator(settings: Settings, game: Game, stored: StoredNetwork) -> Evaluate:
    """A residual network for another size has no graph yet."""
    if stored.graph or is_tables(stored.description["network"]):
        return evaluator_of(stored, game)
    return OnnxNetwork(_onnx_file(settings, game, stored))


def _onnx_file(settings: Settings, game: Game, stored: StoredNetwork) -> bytes:
    from pencilzero.models.inference.backends import Probe
    from pencilzero.models.inference.exporting import describe, export_onnx
    from pencilzero.models.modules import rebuilt
    from pencilzero.training.targets import random_examples

    try:
        predictor = rebuilt(stored, game, settings.model._target_)
    except UserError as error:
        raise UserError(f"cannot export {settings.agent}: {error}") from None
    examples = random_examples(game, _CHECKED_POSITIONS, np.random.default_rng(0))
    probe = Probe(examples.observations, examples.legal)
    description = describe(game, stored.description)
    return _reported(*export_onnx(predictor, description, probe, settings.int8))


def _weight_files(game: Game, stored: StoredNetwork, out: Path) -> dict[Path, bytes]:
    from pencilzero.models.inference.exporting import describe

    weights, text = out.with_suffix(".safetensors"), out.with_suffix(".json")
    shapes = {name: array.shape for name, array in stored.weights.items()}
    data = safetensors.numpy.save(stored.weights)
    listing = {"weights": shapes, "weights_sha256": hashlib.sha256(data).hexdigest()}
    description = describe(game, stored.description) | listing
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
    return "precision" in read_network(file).description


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
