"""Networks on disk: checkpoints and ONNX files. Reading one runs no code and needs no torch.

A checkpoint is a safetensors file with the weights, and the same network as an ONNX graph, so that
even a user's own module can play without its code. A table network plays from its weights alone.
"""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from pencilzero.base.errors import UserError
from pencilzero.base.storage import check_format
from pencilzero.envs.sizes import Size
from pencilzero.models import families
from pencilzero.models.family import Arrays, Family

FORMAT_VERSION = 2
"""The version of checkpoints and of runs' states. Version 2 has tables, and boards that grow."""
EXPORT_VERSION = 1
"""The version of ONNX files, exported weights and data sets."""
CHECKPOINTS = "checkpoints"
STANDING, STANDING_VERSION = "agent.json", 1
"""The file in which a run names the checkpoint that its folder stands for."""
_GRAPH, _WEIGHTS = "onnx", "weights/"


class Damaged(UserError):
    """A file that is cut short, altered, or not ours."""


class Progress(NamedTuple):
    """How long a network has trained."""

    seconds: float = 0.0
    games: int = 0
    steps: int = 0


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A trained network, with what is known about it."""

    game: dict[str, Any]
    """The identity of the game that it was made for."""
    network: Family
    weights: Arrays = field(default_factory=dict)
    """An exported ONNX file has none."""
    graph: bytes = b""
    progress: Progress = Progress()
    sizes: list[Size] = field(default_factory=lambda: [{}])
    """The options in which each board that it practised differs from `game`."""
    least_elo: float | None = None
    """The low end of the interval of its run's latest rating."""
    notes: dict[str, Any] = field(default_factory=dict)
    """The rest of its description, such as its seed and the version that made it."""
    file: Path = Path()
    name: str = "the agent"
    """What messages call it."""

    @property
    def is_export(self) -> bool:
        return not self.weights

    def description(self) -> dict[str, Any]:
        """Describe the checkpoint as the JSON that is stored beside its weights."""
        return {
            "game": self.game,
            "network": self.network.description(),
            "progress": self.progress._asdict(),
            "sizes": self.sizes,
            "least_elo": self.least_elo,
            **self.notes,
        }

    def packed(self) -> bytes:
        """Return the contents of the checkpoint's file."""
        arrays = {_WEIGHTS + name: array for name, array in self.weights.items()}
        return pack({**arrays, _GRAPH: np.frombuffer(self.graph, np.uint8)}, self.description())


def read_checkpoint(path: Path) -> Checkpoint:
    """Read a run's agent, a checkpoint's own file, or an exported ONNX file."""
    file = checkpoint_file(path)
    if file.suffix.lower() == ".onnx":
        return _read_onnx(file)
    try:
        arrays, description = unpack(file)
    except Damaged as damage:
        if earlier := [other for other in checkpoints_of(path) if other < file]:
            raise Damaged(f"{damage}; the checkpoint before it is {earlier[-1]}") from None
        raise
    if _GRAPH not in arrays:
        raise UserError(f"{file} holds no playable network; name the run's folder")
    graph = arrays.pop(_GRAPH).tobytes()
    weights = {name.removeprefix(_WEIGHTS): _widened(array) for name, array in arrays.items()}
    return _described(description, file, weights, graph)


def checkpoint_path(run_dir: Path, step: int) -> Path:
    return run_dir / CHECKPOINTS / f"step-{step:09d}.safetensors"


def checkpoints_of(run_dir: Path) -> list[Path]:
    """List a run's checkpoints, oldest first."""
    return sorted((run_dir / CHECKPOINTS).glob("step-*.safetensors"))


def checkpoint_file(path: Path) -> Path:
    """Return the file that a path stands for: itself, or the checkpoint of a run's agent."""
    path = path.expanduser()
    if path.is_file():
        return path
    if (step := read_standing(path).get("step")) is not None:
        return checkpoint_path(path, step)
    if checkpoints := checkpoints_of(path):
        return checkpoints[-1]
    raise UserError(f"there is no checkpoint or ONNX file at {path}")


def read_standing(run_dir: Path) -> dict[str, Any]:
    """Read a run's `STANDING`. A run of an earlier release has none."""
    if not (path := run_dir / STANDING).is_file():
        return {}
    try:
        entries = json.loads(path.read_bytes())
        check_format(entries.pop("format_version"), STANDING_VERSION, path)
    except (json.JSONDecodeError, UnicodeError, AttributeError, KeyError, TypeError):
        raise Damaged(f"{path} is damaged; without it, the newest checkpoint plays") from None
    return entries


def pack(arrays: Arrays, description: dict[str, Any]) -> bytes:
    """Make a safetensors file with a JSON description and a checksum."""
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    text = json.dumps({**description, "format_version": FORMAT_VERSION})
    return safetensors.numpy.save(arrays, {"pencilzero": text, "sha256": _checksum(arrays, text)})


def unpack(path: Path) -> tuple[Arrays, dict[str, Any]]:
    """Read what `pack` made. Raises `Damaged` unless it is whole."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = file.metadata()
            description = json.loads(header["pencilzero"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError):
        raise Damaged(f"{path} is damaged, or is not a pencilzero checkpoint") from None
    check_format(description.get("format_version"), FORMAT_VERSION, path)
    if header.get("sha256") != _checksum(arrays, header["pencilzero"]):
        raise Damaged(f"{path} is damaged: its checksum does not match")
    return arrays, description


def _described(entries: dict[str, Any], file: Path, weights: Arrays, graph: bytes) -> Checkpoint:
    try:
        return Checkpoint(
            game=dict(entries.pop("game")),
            network=families.described(entries.pop("network")),
            weights=weights,
            graph=graph,
            progress=Progress(**entries.pop("progress")),
            sizes=entries.pop("sizes", [{}]),
            least_elo=entries.pop("least_elo", None),
            notes=entries,
            file=file,
            name=f"the agent {file}",
        )
    except (KeyError, TypeError, ValueError):
        raise Damaged(
            f"{file} does not name its game and network; it was not made by pencilzero"
        ) from None


def _widened(array: np.ndarray) -> np.ndarray:
    """Undo the float16 in which the zoo keeps its weights."""
    return array.astype(np.float32) if array.dtype == np.float16 else array


def _read_onnx(file: Path) -> Checkpoint:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        graph = file.read_bytes()
        entries = onnx.load_from_string(graph).metadata_props
        description = {entry.key: _json_or_text(entry.value) for entry in entries}
    except (OSError, DecodeError):
        raise Damaged(f"{file} is damaged, or is not an ONNX file") from None
    check_format(description.get("format_version"), EXPORT_VERSION, file)
    return _described(description, file, {}, graph)


def _json_or_text(value: str) -> Any:
    """Read a metadata value, which need not be JSON if another tool added it."""
    try:
        return json.loads(value)
    except ValueError:
        return value


def _checksum(arrays: Arrays, description: str) -> str:
    digest = hashlib.sha256(description.encode())
    for name in sorted(arrays):
        digest.update(f"{name}{arrays[name].dtype}{arrays[name].shape}".encode())
        digest.update(arrays[name].reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
