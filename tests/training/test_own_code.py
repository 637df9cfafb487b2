"""A user's network, optimiser and loss."""

import sys
import types

import numpy as np
import pytest
import torch
from torch import nn

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.models.checkpoint import read_checkpoint
from pencilzero.models.residual.family import Residual
from pencilzero.training.bookkeeping import run_folder
from pencilzero.training.bookkeeping.metrics import read_metrics
from pencilzero.training.learning.torch_optimiser import hidden_matrices

UNSHAPED = {"model.blocks": None, "model.width": None}


@pytest.fixture
def quick(arguments):
    return [*(given for given in arguments if not given.startswith("model.")), "run_dir=run"]


@pytest.fixture
def own(monkeypatch):
    """Makes an object importable, and gives its name."""
    monkeypatch.setitem(sys.modules, "own", module := types.ModuleType("own"))

    def name(code):
        setattr(module, code.__name__, code)
        return f"own.{code.__name__}"

    return name


def test_a_module_trains_and_is_loaded_only_when_named(documented, quick, refused, cli):
    cli(*documented("mine.Mine"), *quick)
    cli("export", "agent=run", "out=mine.onnx", "model._target_=mine.Mine")

    del sys.modules["mine"]
    assert pz.agent("run@4").choose(pz.make("connect4").initial())
    assert "only when you name it" in refused("train", "run_dir=run")
    assert "only when you name it" in refused("export", "agent=run", "out=mine.onnx")
    assert "mine" not in sys.modules


def test_the_documented_loss_and_optimiser_learn_and_resume(
    documented, quick, cli, refused, tmp_path
):
    command, run = [*documented("ownership.loss"), *quick], tmp_path / "run"
    cli(*command)
    first = read_checkpoint(run).weights["heads.2.weight"]
    cli(*command, "budget.steps=40")
    assert run_folder.load_state(run, print).arrays["optimiser"]["tensor/0/step"] == 40
    assert not np.allclose(read_checkpoint(run).weights["heads.2.weight"], first, atol=1e-3)
    *_, row = read_metrics(run)
    assert row["loss"]["extra"] > 0
    assert row["learning_rate"] == pytest.approx(0.003 * 0.03)
    cli("export", "agent=run", "out=mine.onnx", "model._target_=ownership.Network")
    module = pz.load_module(run, target="ownership.Network")
    assert len(pz.search([pz.make("connect4").initial()], module).actions) == 1

    del sys.modules["ownership"]
    assert "_target_=torch.optim.AdamW; give that again" in refused("train", "run_dir=run")
    assert "name it with" in refused("train", "-cn", run / "config.yaml")
    assert "ownership" not in sys.modules


def test_a_loss_sees_the_end_of_each_rows_own_game(train, own):
    batches = []

    class Watching:
        def __call__(self, network, outputs, batch):
            batches.append(batch)
            return outputs[1].sum() * 0

    train("connect4", **{"learning.loss._target_": own(Watching)})
    assert len(batches) > 3
    for batch in batches:
        assert all(state.is_over for state in batch.final_states)
        same_side = (batch.final_to_move == batch.to_move)[:, None, None]
        final = batch.final_observations
        own_at_the_end = torch.where(same_side, final[:, 0], final[:, 1])
        assert (own_at_the_end >= batch.observations[:, 0]).all()


def gives_a_float(network, outputs, batch):
    return 1.0


def takes_too_little(outputs):
    return outputs[0].sum()


class HasWeights(nn.Linear):
    def __init__(self):
        super().__init__(1, 1)


class KeepsAList(torch.optim.SGD):
    def step(self):
        self.state[self.param_groups[0]["params"][0]]["history"] = []


@pytest.mark.parametrize(
    ("key", "code", "problem"),
    [
        ("loss", gives_a_float, "must return a tensor"),
        ("loss", takes_too_little, "takes 1 positional argument"),
        ("loss", HasWeights, "would never learn"),
        ("optimiser", list, "must make a torch.optim.Optimizer"),
        ("optimiser", KeepsAList, "'history' must be a tensor or a number"),
    ],
)
def test_faulty_code_is_named_and_can_be_replaced(train, own, key, code, problem):
    with pytest.raises(UserError, match=f"learning.{key}._target_=own.*{problem}"):
        train(**{f"learning.{key}._target_": own(code)})
    train()


class Unusual(nn.Module):
    """No name here says what a weight is for."""

    def __init__(self, observation_shape, actions, seats):
        super().__init__()
        self.first = nn.Parameter(torch.randn(int(np.prod(observation_shape)), 32) / 10)
        self.offset_weight = nn.Parameter(torch.zeros(16, 32))
        self.table = nn.Embedding(16, 32)
        self.heads = nn.ModuleDict({"policy": nn.Linear(32, 32)})
        self.last, self.dropout, self.seats = nn.Linear(32, actions + seats), nn.Dropout(), seats

    def forward(self, observations):
        x = observations.flatten(1) @ self.first
        x = x + (self.offset_weight + self.table(torch.arange(16))).mean(dim=0)
        x = self.last(self.dropout(self.heads["policy"](x.relu()).relu()))
        return x[:, self.seats :], x[:, : self.seats]


def with_muon(network, shape):
    hidden = hidden_matrices(network, torch.zeros(2, *shape))
    return {name for (name, _), is_hidden in zip(network.named_parameters(), hidden) if is_hidden}


def test_muon_goes_by_what_a_weight_does():
    assert with_muon(Unusual((4, 5), 20, 2), (4, 5)) == {"first", "heads.policy.weight"}


@pytest.mark.parametrize("name", ["hex", "col", "nim"])
def test_muon_takes_our_own_trunks_matrices(name):
    game = pz.make(name)
    network = Residual(2, 32).predictor(game).network
    layers = {
        f"{path}.weight"
        for path, layer in network.named_modules()
        if isinstance(layer, nn.Linear | nn.Conv2d) and min(layer.weight.shape[:2]) >= 16
    }
    assert with_muon(network, game.encoding.shape) == layers - {"heads.policy.weight"}


def test_the_seed_fixes_a_users_dropout(train, own, tmp_path):
    runs = [
        train(run_dir=tmp_path / n, **UNSHAPED, **{"model._target_": own(Unusual)}) for n in "ab"
    ]
    np.testing.assert_equal(*(read_checkpoint(run).weights for run in runs))
