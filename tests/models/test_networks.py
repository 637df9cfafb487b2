import numpy as np
import pytest
import torch

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.models.inference import backends
from pencilzero.models.inference.backends import BackendChooser
from pencilzero.models.residual.family import Residual
from pencilzero.training.learning.torch_gradient import losses
from pencilzero.training.targets import random_examples


def network_and_probe(game):
    examples = random_examples(game, 32, np.random.default_rng(0))
    predictor = Residual(2, 16).predictor(game)
    return predictor, backends.Probe(examples.observations, examples.legal)


@pytest.mark.parametrize("name", ["connect4", "col", "nim"])
def test_every_back_end_follows_torch(name):
    predictor, probe = network_and_probe(pz.make(name))
    errors = {
        backend: max(backends.error_of(backends.build(backend, predictor, probe), predictor, probe))
        for backend in backends.speeds(predictor, probe)
    }
    assert errors["onnx"] < 1e-5 < errors["int8"] < 0.03


def test_a_batch_that_is_run_in_slices_gets_the_same_answers():
    predictor, probe = network_and_probe(pz.make("connect4"))
    network = backends.build("onnx", predictor, probe)
    rows = np.random.default_rng(0).integers(32, size=1001)
    for sliced, whole in zip(network(probe.observations[rows]), network(probe.observations)):
        assert np.allclose(sliced, whole[rows], atol=1e-6)


def test_an_inaccurate_back_end_is_passed_over_aloud(monkeypatch):
    predictor, probe = network_and_probe(pz.make("connect4"))
    said, build = [], backends.build

    def sabotaged(backend, *arguments):
        network = build(backend, *arguments)
        return (lambda x: (network(x)[0], network(x)[1] + 0.5)) if backend == "int8" else network

    monkeypatch.setattr(backends, "speeds", lambda *_: {"int8": 2.0, "onnx": 1.0})
    monkeypatch.setattr(backends, "build", sabotaged)
    (chooser := BackendChooser("auto", said.append)).build(predictor, probe)
    assert chooser.backend == "onnx"
    assert "uses ONNX Runtime float32 on the CPU (with ONNX Runtime int8" in said[-1]
    with pytest.raises(UserError, match="not accurate"):
        BackendChooser("int8", said.append).build(predictor, probe)


@pytest.mark.parametrize(("name", "seats"), [("connect4", 2), ("triskelion", 3)])
def test_values_are_returns_that_sum_to_zero(name, seats):
    predictor, probe = network_and_probe(pz.make(name))
    values = predictor(torch.from_numpy(probe.observations))[1]
    assert values.shape == (32, seats)
    assert values.sum(dim=1).abs().max() < 1e-5


@pytest.mark.parametrize("name", ["hex", "pen_halma", "pen_soccer"])
def test_the_second_seat_is_played_on_the_reflected_board(name):
    game = pz.make(name)
    predictor, probe = network_and_probe(game)
    reflection, network = game.encoding.reflection, predictor.network
    is_second = probe.observations[:, game.encoding.planes.index(reflection.plane), 0, 0] == 1
    seen = probe.observations[is_second]
    cells = getattr(game.rules.grid, reflection.how)()
    upright = torch.from_numpy(seen).flatten(2)[:, :, cells].view(seen.shape)
    with torch.no_grad():
        expected = network.heads(network.trunk(upright), upright)[0][:, reflection.actions]
    logits, _ = backends.build("onnx", predictor, probe)(seen)
    assert is_second.any()
    assert np.allclose(logits[:, : len(reflection.actions)], expected, atol=1e-5)


def test_white_in_hex_is_played_as_black_on_the_transposed_board():
    game = pz.make("hex", size=4)
    predictor, _ = network_and_probe(game)
    white = torch.from_numpy(game.initial().play_all("a2 b4 c1").observation())[None]
    upright = white.transpose(2, 3).contiguous()
    network = predictor.network
    logits = network.heads(network.trunk(upright), upright)[0]
    assert torch.allclose(network(white)[0].view(4, 4), logits.view(4, 4).T, atol=1e-6)


def test_the_network_of_a_map_sees_its_borders():
    game = pz.make("col", map="a: b\nb: c\nc: d\n")
    predictor, _ = network_and_probe(game)
    seen = torch.from_numpy(game.initial().observation())[None]
    links = slice(-game.encoding.link_kinds * game.encoding.place_count, None)
    unlinked = seen.clone()
    unlinked[:, links] = 0  # Every other plane stays as it is.
    assert not torch.allclose(predictor(seen)[0], predictor(unlinked)[0], atol=1e-4)


def test_illegal_moves_take_no_part_in_the_loss():
    logits = torch.tensor([[0.0, 0.0, 80.0]], requires_grad=True)
    legal, policy = torch.tensor([[True, True, False]]), torch.tensor([[0.5, 0.5, 0.0]])
    loss = losses(logits, torch.zeros(1, 2), legal, policy, torch.tensor([[1.0, -1.0]]))
    loss.sum().backward()
    assert loss.tolist() == pytest.approx([np.log(2), np.log(2)])
    assert logits.grad.abs().max() == 0
