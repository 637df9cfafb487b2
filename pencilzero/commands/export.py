"""`pencilzero export` writes a game or an agent in a form that other programs can use."""

import hashlib
import json
import zipfile
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import safetensors.numpy

from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.base.outputs import Output, Recogniser, json_with, write_outputs
from pencilzero.envs.core.game import Game
from pencilzero.export import files
from pencilzero.export.building import require_compiled
from pencilzero.export.es_module import types_text
from pencilzero.models.adapt import Fit, adapt
from pencilzero.models.checkpoint import Checkpoint, read_checkpoint
from pencilzero.models.inference.runtime import OnnxEvaluator
from pencilzero.settings.game import GameSettings
from pencilzero.settings.schema import REQUIRED, group, setting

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
    def path(self) -> Path:
        return Path(self.out).expanduser()

    @property
    def kind(self) -> "Kind":
        if kind := KINDS.get(self.path.suffix.lower()):
            return kind
        *others, last = KINDS
        raise UserError(f"out must end in {', '.join(others)} or {last}, not {self.path.name!r}")

    @property
    def keeps_instances(self) -> bool:  # type: ignore[override]
        return self.kind.keeps_instances


@dataclass(frozen=True)
class Kind:
    """A kind of export. Each has an entry in `KINDS`.

    Attributes:
        make: Returns the contents of its files, by their endings.
        files: The ending of each file that it writes, and how to recognise an earlier export there.
        options: The settings that it takes, each with the further files that it turns on.
        keeps_instances: Whether an agent for any map or start is exported in that general form.
    """

    make: Callable[[Settings], dict[str, bytes]]
    files: dict[str, Recogniser]
    options: dict[str, dict[str, Recogniser]] = field(default_factory=dict)
    keeps_instances: bool = True


def run(settings: Settings) -> None:
    kind, out = settings.kind, settings.path
    for name in "int8", "vectors":
        if getattr(settings, name) and name not in kind.options:
            raise UserError(f"{name} is for an .onnx file")
    wanted = [kind.files, *(more for name, more in kind.options.items() if getattr(settings, name))]
    outputs = {
        end: Output(out if end == out.suffix.lower() else out.with_suffix(end), "an export", ours)
        for end, ours in ChainMap(*reversed(wanted)).items()
    }
    contents = kind.make(settings)
    write_outputs({output: contents[end] for end, output in outputs.items()})
    for end, output in outputs.items():
        print(f"Wrote {output.path} ({len(contents[end]) / 1024:,.0f} KB).")


def _fit(settings: Settings) -> Fit:
    if settings.agent is None:
        raise UserError("export needs agent=...; see --help")
    named = settings.game() if zoo.is_named(settings.agent) else None
    checkpoint = zoo.resolve(settings.agent, named)
    return adapt(checkpoint, named or settings.game(checkpoint.game))


def _reported(file: bytes, check: str) -> bytes:
    print(check)
    return file


def _module(settings: Settings) -> dict[str, bytes]:
    fit = _fit(settings)
    require_compiled(fit.asked)
    module = _reported(*files.module_file(fit.asked, fit.standalone()[1], fit.evaluator()))
    types = types_text().encode()
    return {".js": module, ".mjs": module, ".d.ts": types, ".d.mts": types}


def _rules(settings: Settings) -> dict[str, bytes]:
    game = settings.game() if settings.agent is None else _fit(settings).standalone()[1]
    return {".wasm": _reported(*files.rules_file(require_compiled(game)))}


def _network(settings: Settings) -> dict[str, bytes]:
    from pencilzero.models.inference.backends import Probe
    from pencilzero.models.inference.exporting import export_onnx
    from pencilzero.training.targets import random_examples

    checkpoint, game = _fit(settings).standalone()
    try:
        named = replace(checkpoint, network=checkpoint.network.named(settings.model._target_))
    except UserError as error:
        raise UserError(f"cannot export {settings.agent}: {error}") from None
    examples = random_examples(game, _CHECKED_POSITIONS, np.random.default_rng(0))
    probe = Probe(examples.observations, examples.legal)
    graph = _reported(*export_onnx(named, game, probe, settings.int8))
    vectors = files.vectors_file(game, OnnxEvaluator(graph), settings.vectors)
    return {".onnx": graph, ".vectors.json": vectors} | _weights(checkpoint, game)


def _weights(checkpoint: Checkpoint, game: Game) -> dict[str, bytes]:
    from pencilzero.models.inference.exporting import describe

    shapes = {name: array.shape for name, array in checkpoint.weights.items()}
    data = safetensors.numpy.save(checkpoint.weights)
    listing = {"weights": shapes, "weights_sha256": hashlib.sha256(data).hexdigest()}
    description = describe(checkpoint, game) | listing
    return {".safetensors": data, ".json": json.dumps(description, indent=1).encode()}


def _data_set(settings: Settings) -> dict[str, bytes]:
    from pencilzero.training.bookkeeping.dataset import pack_dataset

    data, count = pack_dataset(_fit(settings).asked, Path(str(settings.agent)).expanduser())
    return {".npz": _reported(data, f"The data set has {count:,} positions.")}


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


_WEIGHTS = {".safetensors": _is_described_weights, ".json": _is_description}
KINDS = {
    ".js": Kind(_module, dict.fromkeys([".js", ".d.ts"], files.is_module), keeps_instances=False),
    # TypeScript looks for the types of a .mjs file in .d.mts, and other tools look in .d.ts.
    ".mjs": Kind(
        _module, dict.fromkeys([".mjs", ".d.ts", ".d.mts"], files.is_module), keeps_instances=False
    ),
    ".wasm": Kind(_rules, {".wasm": files.is_rules}),
    ".onnx": Kind(
        _network,
        {".onnx": _is_network},
        {"int8": {}, "vectors": {".vectors.json": _is_vectors}, "weights": _WEIGHTS},
    ),
    ".safetensors": Kind(lambda settings: _weights(*_fit(settings).standalone()), _WEIGHTS),
    ".npz": Kind(_data_set, {".npz": _is_data_set}),
}
"""Each kind of export, by the ending of `out`."""
