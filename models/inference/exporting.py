"""An ONNX file that describes itself, checked against PyTorch."""

import json
from typing import Any

import numpy as np
import onnx

from pencilzero.base.errors import UserError
from pencilzero.envs.core.game import Game
from pencilzero.models.checkpoint import EXPORT_VERSION, Checkpoint
from pencilzero.models.inference.backends import Probe
from pencilzero.models.inference.runtime import FLOAT32_TOLERANCE, OnnxEvaluator, disagreement
from pencilzero.models.inference.tracing import to_onnx
from pencilzero.models.modules import Predictor

_USAGE = (
    "Input `observations`: float32 [batch, planes, *places], as the seat to move sees the game; "
    "a grid's first row is the bottom one. Output `logits`: [batch, actions], with illegal moves "
    "not masked. Output `values`: [batch, seats], the expected returns, the mover's first. "
    "Each metadata value is JSON."
)


def describe(checkpoint: Checkpoint, game: Game) -> dict[str, Any]:
    """Describe a checkpoint with all that another program needs to use its network."""
    names = {"planes": list(game.encoding.planes), "actions": game.actions}
    return checkpoint.description() | names | {"format_version": EXPORT_VERSION}


def export_onnx(checkpoint: Checkpoint, game: Game, probe: Probe, int8: bool) -> tuple[bytes, str]:
    """Return the file, and how closely it follows PyTorch. Raises if that is not close enough."""
    predictor = checkpoint.network.predictor(game, checkpoint.weights)
    graph = to_onnx(predictor, game.encoding.shape)
    if int8:  # It is scaled on one half of the positions, and checked on the other.
        graph = checkpoint.network.quantised(graph, probe.observations[::2].copy())
        probe = Probe(probe.observations[1::2].copy(), probe.legal[1::2])
    model = onnx.load_from_string(graph)
    model.doc_string = _USAGE
    entries = describe(checkpoint, game) | {"precision": "int8" if int8 else "float32"}
    onnx.helper.set_model_props(model, {key: json.dumps(value) for key, value in entries.items()})
    file = model.SerializeToString()
    return file, _check(OnnxEvaluator(file), predictor, probe, int8)


def _check(network: OnnxEvaluator, predictor: Predictor, probe: Probe, int8: bool) -> str:
    expected = predictor.predict(probe.observations)
    # One position alone, then the rest: the batch size must be free.
    parts = network(probe.observations[:1]), network(probe.observations[1:])
    logits, values = (np.concatenate(output) for output in zip(*parts, strict=True))
    if int8:
        error = disagreement((logits, values), expected, probe.legal)
        agrees, gap = error.is_harmless, f"{error} on average"
    else:
        largest = np.abs(np.hstack([logits - expected[0], values - expected[1]])).max()
        agrees, gap = largest <= FLOAT32_TOLERANCE, f"outputs differ by at most {largest:.1g}"
    if not agrees:
        advice = "; leave int8 out" if int8 else ""
        raise UserError(f"the export does not match PyTorch ({gap}), so it was not written{advice}")
    return f"Checked against PyTorch on {len(probe.legal)} positions: {gap}."
