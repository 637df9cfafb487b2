import numpy as np
import pytest
import torch

import pencilzero as pz
from pencilzero.envs.registry import built_in, rules_of
from pencilzero.models.adapt import adapt
from pencilzero.models.checkpoint import checkpoints_of, read_checkpoint
from pencilzero.models.inference.runtime import OnnxEvaluator
from pencilzero.training.targets import random_examples


def small(name):
    return pz.make(name, **rules_of(name).samples[0])


CASES = [(name, "residual") for name in built_in()]
CASES += [(name, "tables") for name in built_in() if small(name).encoding.topology == "grid"]


@pytest.mark.parametrize(("name", "family"), CASES)
def test_game_trains_exports_and_plays(name, family, tmp_path, quick_training, cli):
    game, model = small(name), {"model.family": family, "learning.weight_decay": 0}
    model |= {"model.width": None} if family == "tables" else {}
    run = pz.train(game, run_dir=tmp_path / "run", **quick_training | model)
    first, *_, last = map(read_checkpoint, checkpoints_of(run))
    assert last.progress.steps == 3

    cli("export", f"agent={run}", f"out={tmp_path / 'agent.onnx'}")
    predictor = last.network.predictor(game, last.weights)
    # Only a gradient moves these: there is no decay, and BatchNorm's statistics are left out.
    learned = [key for key, _ in predictor.network.named_parameters()]
    moved = [not np.array_equal(first.weights[key], last.weights[key]) for key in learned]
    assert np.mean(moved) > 0.8
    observations = random_examples(game, 7, np.random.default_rng(1)).observations
    exported = OnnxEvaluator((tmp_path / "agent.onnx").read_bytes())(observations)
    for outputs in exported, adapt(last, game).evaluator()(observations):
        for found, expected in zip(outputs, predictor(torch.from_numpy(observations)), strict=True):
            np.testing.assert_allclose(found, expected.detach().numpy(), atol=1e-4)

    agent = pz.agent(f"{tmp_path / 'agent.onnx'}@8")
    start = game.initial().after_chance(np.random.default_rng(0))
    assert agent.choose(start) in start.legal_moves()
