"""The compiled twin of a table network does what its PyTorch module does."""

import pickle
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
import torch

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.models.checkpoint import Checkpoint, read_checkpoint
from pencilzero.models.inference.runtime import OnnxEvaluator
from pencilzero.models.inference.tracing import to_onnx
from pencilzero.models.tables import module as tables
from pencilzero.models.tables.evaluator import TableEvaluator
from pencilzero.models.tables.family import Tables
from pencilzero.models.tables.weights import MATRICES, packed, shapes_of
from pencilzero.models.tables.wiring import wiring_of
from pencilzero.settings.schema import from_values
from pencilzero.training.learning.learner import ADAM_BETAS, ADAM_SHARE
from pencilzero.training.learning.table_learner import TableLearner
from pencilzero.training.learning.table_optimiser import TableOptimiser
from pencilzero.training.learning.torch_gradient import losses
from pencilzero.training.learning.torch_optimiser import _orthogonalise
from pencilzero.training.recipes import make_plan
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import random_examples

BLOCKS = 2
SMALL = Tables(BLOCKS)
GAMES = {
    "a focus, and a column of spots": ("connect4", {"rows": 4, "cols": 5}),
    "hexagons, transposed, and a move off the board": ("hex", {"size": 5, "swap": True}),
    "places that are not on the board": ("y", {"size": 5}),
    "many layers, flipped": ("pen_soccer", {"width": 4, "length": 4}),
    "cells that tie for the peak": ("gomoku", {"size": 13}),
    "three seats": ("triskelion", {"size": 3}),
    "a puzzle": ("naval_battle", {}),
}


@pytest.fixture(params=GAMES.values(), ids=list(GAMES))
def game(request):
    name, options = request.param
    return pz.make(name, **options)


@pytest.fixture(params=[(32, False), (64, True)], ids=["small", "wide, with long patterns"])
def network(request, game):
    width, long_patterns = request.param
    return replace(Tables.sized_for(game, blocks=BLOCKS, width=width), long_patterns=long_patterns)


def arbitrary_weights(game, network=SMALL):
    rng = np.random.default_rng(0)
    return {
        name: array + rng.normal(0, 0.05, array.shape).astype(np.float32)
        for name, array in network.new_weights(game, seed=0).items()
    }


def test_the_twin_and_the_graph_answer_as_the_module_does(game, network):
    weights = arbitrary_weights(game, network)
    observations = random_examples(game, 24, np.random.default_rng(0)).observations
    predictor = network.predictor(game, weights)
    expected = [output.detach().numpy() for output in predictor(torch.from_numpy(observations))]
    twin = pickle.loads(pickle.dumps(network.evaluator(game, weights)))
    for evaluator in twin, OnnxEvaluator(to_onnx(predictor, game.encoding.shape)):
        for found, wanted in zip(evaluator(observations), expected, strict=True):
            assert wanted.std() > 0.01
            np.testing.assert_allclose(found, wanted, atol=2e-4, rtol=1e-4)


def is_clear_of_kinks(module, observations):
    """A sum within rounding of zero may take either of the ReLU's slopes."""
    with mock.patch.object(tables, "leaky_relu", wraps=tables.leaky_relu) as relu:
        module(torch.from_numpy(observations))
    sums = torch.cat([call.args[0].flatten(1) for call in relu.call_args_list], dim=1)
    return (sums.abs().amin(dim=1) > 1e-5).numpy()


def test_the_twin_finds_the_gradient_that_autograd_does(game, network):
    weights, rng = arbitrary_weights(game, network), np.random.default_rng(0)
    module, examples = network.predictor(game, weights).network, random_examples(game, 96, rng)
    rows = np.flatnonzero(is_clear_of_kinks(module, examples.observations))[:24]
    examples = examples._make(column[rows] for column in examples)
    examples.policies[:] = examples.legal * rng.random(examples.legal.shape)
    examples.policies[:] /= examples.policies.sum(axis=1, keepdims=True)
    shares = rng.dirichlet(np.ones(max(game.seats, 2)), 24)
    examples.values[:] = ((shares.shape[1] * shares - 1) / (shares.shape[1] - 1))[:, : game.seats]

    observations, *targets = map(torch.from_numpy, examples[:4])
    expected = losses(*module(observations), *targets)
    expected.sum().backward()
    # Two shards, whose gradients add up to the batch's.
    plan = make_plan(
        from_values("train", TrainSettings, {"learning.batch_size": 24}), game, network
    )
    learner, parts = TableLearner(game, {"network": weights, "average": weights}, plan), []
    for half in np.s_[:10], np.s_[10:]:
        parts.append(learner._add_gradient(0, game, examples._make(c[half] for c in examples))[:2])
    assert np.sum(parts, axis=0) == pytest.approx(expected.tolist(), rel=1e-4)
    for name, parameter in module.named_parameters():
        wanted = parameter.grad.numpy()
        assert wanted.any()
        found = getattr(learner._named_gradients[0], name)
        np.testing.assert_allclose(found, wanted, atol=2e-3 * np.abs(wanted).max(), err_msg=name)


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("parts", [1, 3])
def test_a_step_is_muon_and_adam_on_the_summed_shards_and_leaves_unmet_rows_alone(parts, width):
    game, rng, rate = pz.make("connect4"), np.random.default_rng(0), 0.01
    before = arbitrary_weights(game, Tables(BLOCKS, width))
    (rows, weights), (average, _) = packed(before), packed(before)
    optimiser = TableOptimiser(shapes_of(game, BLOCKS, width), rows, average, 0.0)
    adam_taps = torch.tensor(before["taps"], requires_grad=True)
    adam = torch.optim.Adam([adam_taps], rate * ADAM_SHARE, ADAM_BETAS)
    for step in range(3):
        gradients = {
            name: rng.normal(size=a.shape).astype(np.float32) for name, a in before.items()
        }
        gradients["patterns"][step::3] = 0
        unmet = weights.patterns[step::3].copy()
        summed, members = packed(gradients)[0], np.array([2, 0])
        shards = np.stack([0.25 * summed, np.ones_like(summed), 0.75 * summed])
        squares = [optimiser.step(shards, members, rate, 1.0, (p, parts)) for p in range(parts)]
        assert sum(squares) == pytest.approx(np.square(summed, dtype=float).sum(), rel=1e-3)
        assert not shards[members].any() and shards[1].all()
        assert np.array_equal(optimiser.transposed.mixing, weights.mixing.mT)
        assert np.array_equal(weights.patterns[step::3], unmet)
        adam_taps.grad = torch.tensor(gradients["taps"])
        adam.step()
        for name in MATRICES if step == 0 else ():
            wanted = before[name] - rate * _orthogonalise(torch.tensor(gradients[name])).numpy()
            np.testing.assert_allclose(getattr(weights, name), wanted, atol=1e-5)
    np.testing.assert_allclose(weights.taps, adam_taps.detach(), atol=1e-5)
    np.testing.assert_allclose(average, rows, atol=1e-6)


def test_the_weights_have_the_same_shapes_on_every_board():
    assert shapes_of(pz.make("hex", size=3), BLOCKS, 32) == shapes_of(
        pz.make("hex", size=26), BLOCKS, 32
    )


def test_a_convolution_takes_just_the_neighbours_on_the_board():
    triangle, square = wiring_of(pz.make("y", size=3)), wiring_of(pz.make("gomoku", size=5))
    assert sorted(triangle.neighbours[1]) == [0, 1, 2, 3, 4, 6, 6]
    assert sorted(square.neighbours[0]) == [0, 1, 5, 6, *[25] * 5]


def test_white_in_hex_is_played_as_black_on_the_transposed_board():
    game = pz.make("hex", size=4)
    wiring, weights = wiring_of(game), arbitrary_weights(game)
    white = game.initial().play_all("a2 b4 c1").observation()[None]
    upright = TableEvaluator(wiring._replace(reflecting_plane=-1), weights)(white.mT)[0]
    found = TableEvaluator(wiring, weights)(white)[0]
    np.testing.assert_allclose(found.reshape(4, 4), upright.reshape(4, 4).T, atol=1e-5)


def test_patterns_read_the_planes_that_the_game_names():
    game = pz.make("pen_soccer", width=4, length=4)
    network, weights = Tables.sized_for(game, blocks=BLOCKS), arbitrary_weights(game)
    weights["planes"][:] = 0  # so that only the patterns see the planes
    evaluator = network.evaluator(game, weights)
    planes = game.initial().observation()[None]

    def is_read(plane):
        changed, index = planes.copy(), game.encoding.planes.index(plane)
        changed[0, index] = 1 - planes[0, index]
        return not np.array_equal(evaluator(changed)[1], evaluator(planes)[1])

    assert all(map(is_read, game.encoding.symbols))
    assert not any(map(is_read, game.encoding.planes[:2]))


@pytest.mark.parametrize(("long_patterns", "reach"), [(False, 2), (True, 3)])
def test_a_stone_is_seen_as_far_as_the_patterns_reach_and_never_round_an_edge(long_patterns, reach):
    game, network = pz.make("gomoku", size=7), Tables(0, long_patterns=long_patterns)
    weights = network.new_weights(game, seed=0)
    weights["patterns"][:] = np.random.default_rng(0).normal(size=weights["patterns"].shape)
    weights["broadcast"][:] = 0
    planes = np.zeros((50, len(game.encoding.planes), 49), np.float32)
    planes[range(49), 0, range(49)] = 1
    logits, _ = network.evaluator(game, weights)(planes)
    cells = np.array(list(np.ndindex(7, 7)))
    for cell, is_changed in zip(cells, logits[:49] != logits[49], strict=True):
        assert np.abs(cells[is_changed] - cell).max() == reach


def test_a_stored_network_keeps_the_patterns_that_it_learned_with(tmp_path):
    game = pz.make("pen_soccer")
    for network in Tables(4), Tables.sized_for(game, blocks=4):
        stored = Checkpoint(game.identity(), network, network.new_weights(game, seed=0))
        (tmp_path / "agent.safetensors").write_bytes(stored.packed())
        assert read_checkpoint(tmp_path / "agent.safetensors").network == network
    assert network.long_patterns
    assert network.symbols != Tables(4).symbols


def test_weights_of_the_wrong_shape_are_refused_before_compiled_code_reads_them(tmp_path):
    game = pz.make("connect4")
    weights = arbitrary_weights(game)
    weights["patterns"] = weights["patterns"][:10]
    network = Checkpoint(game.identity(), Tables(BLOCKS), weights)
    (tmp_path / "short.safetensors").write_bytes(network.packed())
    with pytest.raises(UserError, match="not those of a table network"):
        pz.agent(tmp_path / "short.safetensors")
