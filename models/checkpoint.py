"""Networks on disk: checkpoints and ONNX files. Reading one runs no code and needs no torch.

A checkpoint is a safetensors file with the weights, and the same network as an ONNX graph. So
even a user's own module can play without its code. A table network plays from its weights alone.
"""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from pencilzero.base.errors import UserError
from pencilzero.base.formats import check_format
from pencilzero.envs.core.game import Game

FORMAT_VERSION = 2
"""Of runs and checkpoints. Version 2 has table networks, and boards that grow."""
EXPORT_VERSION = 1
"""Of ONNX files, exported weights and data sets."""
CHECKPOINTS = "checkpoints"
_GRAPH, _WEIGHTS = "onnx", "weights/"

Arrays = dict[str, np.ndarray]


class Damaged(UserError):
    """A file that is cut short, altered, or not ours."""


class StoredNetwork(NamedTuple):
    description: dict[str, Any]
    """`game` (its identity), `network` (its shape) and `progress` (how long it trained)."""
    graph: bytes
    """Empty for the checkpoint of a table network."""
    weights: Arrays
    """Empty for an ONNX file."""

    def require_made_for(self, game: Game, source: Path) -> None:
        if difference := game.difference(self.description["game"]):
            raise UserError(f"the agent {source} does not fit {game}: {difference}")


def pack(arrays: Arrays, description: dict[str, Any]) -> bytes:
    """A safetensors file with a JSON description and a checksum."""
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    text = json.dumps({**description, "format_version": FORMAT_VERSION})
    return safetensors.numpy.save(arrays, {"pencilzero": text, "sha256": _checksum(arrays, text)})


def unpack(path: Path) -> tuple[Arrays, dict[str, Any]]:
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


def pack_network(network: StoredNetwork) -> bytes:
    arrays = {_WEIGHTS + name: array for name, array in network.weights.items()}
    return pack({**arrays, _GRAPH: np.frombuffer(network.graph, np.uint8)}, network.description)


def checkpoint_path(run_dir: Path, step: int) -> Path:
    return run_dir / CHECKPOINTS / f"step-{step:09d}.safetensors"


def checkpoints_of(run_dir: Path) -> list[Path]:
    """A run's checkpoints, oldest first."""
    return sorted((run_dir / CHECKPOINTS).glob("step-*.safetensors"))


def network_file(path: Path) -> Path:
    """The file that a path stands for: itself, or a run's newest checkpoint."""
    path = path.expanduser()
    if path.is_file():
        return path
    if checkpoints := checkpoints_of(path):
        return checkpoints[-1]
    raise UserError(f"there is no checkpoint or ONNX file at {path}")


def read_network(path: Path) -> StoredNetwork:
    """Read a run's newest checkpoint, a checkpoint, or an exported ONNX file."""
    file = network_file(path)
    if file.suffix.lower() == ".onnx":
        return _read_onnx(file)
    try:
        arrays, description = unpack(file)
    except Damaged as damage:
        if earlier := checkpoints_of(path)[:-1]:
            raise Damaged(f"{damage}; the checkpoint before it is {earlier[-1]}") from None
        raise
    if _GRAPH not in arrays:
        raise UserError(f"{file} holds no playable network; name the run's folder")
    graph = arrays.pop(_GRAPH).tobytes()
    weights = {name.removeprefix(_WEIGHTS): _widened(array) for name, array in arrays.items()}
    return StoredNetwork(description, graph, weights)


def read_description(path: Path) -> dict[str, Any]:
    return read_network(path).description


def require_target(network: dict[str, Any], named: str | None) -> None:
    """Refuse to rebuild a stored network from any module but the one that the user names."""
    if network["target"] != named:
        raise UserError(
            f"its model._target_ is {network['target']}, not {named}; "
            "code is loaded only when you name it"
        )


def _widened(array: np.ndarray) -> np.ndarray:
    """The zoo keeps its weights in float16."""
    return array.astype(np.float32) if array.dtype == np.float16 else array


def _read_onnx(file: Path) -> StoredNetwork:
    import onnx
    from google.protobuf.message import DecodeError

    try:
        graph = file.read_bytes()
        entries = onnx.load_from_string(graph).metadata_props
        description = {entry.key: _json_or_text(entry.value) for entry in entries}
    except (OSError, DecodeError):
        raise Damaged(f"{file} is damaged, or is not an ONNX file") from None
    check_format(description.get("format_version"), EXPORT_VERSION, file)
    if not isinstance(description.get("game"), dict):
        raise Damaged(f"{file} does not name its game; it was not made by `pencilzero export`")
    return StoredNetwork(description, graph, {})


def _json_or_text(value: str) -> Any:
    """Other tools add entries of their own to an ONNX file, which need not be JSON."""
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
