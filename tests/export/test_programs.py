"""ONNX graphs as programs of our own small interpreter, run here without WebAssembly."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.export import interpreter
from pencilzero.export.operators import program_of
from pencilzero.export.programs import Writer
from pencilzero.models.inference.runtime import OnnxEvaluator
from pencilzero.models.inference.tracing import to_onnx
from pencilzero.models.modules import Predictor
from pencilzero.models.residual.family import Residual


def outputs(program, inputs):
    program.cells[program.first_input :][: inputs.size] = inputs.ravel()
    interpreter.run(program)
    return np.hstack([program.cells[program.logits], program.cells[program.values]])


def assert_agrees(graph, shape):
    program = program_of(graph, shape)
    for inputs in np.random.default_rng(0).random((2, 1, *shape), np.float32):
        expected = np.hstack(OnnxEvaluator(graph)(inputs))[0]
        np.testing.assert_allclose(outputs(program, inputs), expected, atol=1e-4)


class Own(nn.Module):
    def __init__(self, *layers):
        super().__init__()
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.LazyLinear(9))
        self(torch.rand(4, 4, 6, 7))

    def forward(self, observations):
        return self.layers(observations).split([7, 2], dim=1)


@pytest.mark.parametrize("name", ["connect4", "domineering", "col", "election", "nim", "pie"])
def test_our_residual_networks_agree(name):
    game = pz.make(name)
    assert_agrees(
        to_onnx(Residual(2, 40).predictor(game), game.encoding.shape), game.encoding.shape
    )


def test_the_usual_layers_of_ones_own_agree():
    convolutions = nn.Conv2d(4, 6, 3, padding=1, groups=2), nn.GELU(), nn.BatchNorm2d(6), nn.Tanh()
    pooling = (
        nn.MaxPool2d(3, 2, padding=1),
        nn.Conv2d(6, 5, (1, 2), stride=2),
        nn.LeakyReLU(),
        nn.SiLU(),
    )
    graph = to_onnx(Predictor(Own(*convolutions, *pooling), 2), (4, 6, 7))
    assert_agrees(graph, (4, 6, 7))


def test_another_layer_is_named():
    with pytest.raises(UserError, match="Softplus layer"):
        program_of(to_onnx(Predictor(Own(nn.Softplus()), 2), (4, 6, 7)), (4, 6, 7))


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=12))
def test_cells_in_any_order_are_subtracted_in_that_order(pairs):
    writer, (left, right), inputs = Writer(), np.array(pairs).T, 2.0 ** np.arange(6)
    x = writer.new(6)
    result = x.view(x.at[left]) - x.view(x.at[right])
    found = outputs(writer.program(x, result, x), inputs)
    assert found.tolist() == [*(inputs[left] - inputs[right]), *inputs]
