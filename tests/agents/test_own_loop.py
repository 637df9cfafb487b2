"""The parts for a training loop of the user's own."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

import pencilzero as pz
from pencilzero.models.modules import evaluator_of_module

ROOT = Path(__file__).parents[2]
EXAMPLE = runpy.run_path(str(ROOT / "examples" / "alphazero.py"))
CONNECT4 = pz.make("connect4")
START = CONNECT4.initial()


class Uniform:
    rows = 0

    def __call__(self, observations):
        self.rows += len(observations)
        return np.zeros((len(observations), 7)), np.zeros((len(observations), 2))


@pytest.fixture(scope="module")
def tables_run(tmp_path_factory):
    settings = {"deterministic": True, "budget.steps": 30, "rating.share": 0}
    return pz.train("connect4", run_dir=tmp_path_factory.mktemp("tables") / "run", **settings)


@pytest.mark.parametrize("algorithm", ["gumbel", "puct"])
def test_either_seat_finds_its_win_and_values_are_counted_from_the_mover(algorithm):
    states = [START.play_all("1 2 1 2 1 2"), START.play_all("1 2 1 2 1 2 7")]
    found = pz.search(states, Uniform(), 64, algorithm=algorithm, seed=0)
    assert found.actions.tolist() == [0, 1]
    assert found.policies.tolist() == np.eye(7)[:2].tolist()
    assert found.values.tolist() == [[1, -1], [1, -1]]


@pytest.mark.parametrize("algorithm", ["gumbel", "puct"])
def test_noise_follows_the_seed_and_can_be_switched_off(algorithm):
    def actions(seed, **more):
        found = pz.search([START] * 32, Uniform(), 8, algorithm=algorithm, seed=seed, **more)
        return found.actions.tolist()

    assert actions(1) == actions(1) != actions(2)
    assert len({*actions(1, explore=False), *actions(2, explore=False)}) == 1


def test_answers_are_kept_only_while_the_weights_version_stays():
    envs, network = pz.vector_env(CONNECT4, 1), Uniform()

    def roots_asked(version):
        seen = []
        network.see = seen.extend
        pz.search(envs, watch, 8, weights_version=version)
        return sum(np.array_equal(each, START.observation()) for each in seen)

    def watch(observations):
        network.see(observations.copy())
        return network(observations)

    assert [roots_asked(version) for version in (None, None, 0, 0, 1, None)] == [1, 1, 1, 0, 1, 1]


def test_kept_trees_give_legal_moves_through_many_games():
    envs, network, ended = pz.vector_env(CONNECT4, 8), Uniform(), 0
    for move in range(150):
        found = pz.search(envs, network, 16, seed=move, weights_version=0)
        assert np.allclose((found.policies * envs.observe().legal).sum(axis=1), 1)
        ended += envs.step(found.actions).done.sum()
    assert ended > 16


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (lambda x: (np.zeros((len(x), 3)), np.zeros((len(x), 2))), r"need \(1, 7\) and \(1, 2\)"),
        (lambda x: (np.zeros((len(x), 7)), np.zeros(len(x))), r"values of shape \(1,\)"),
        (lambda x: (np.zeros((99, 7)), np.zeros((99, 2))), r"logits of shape \(99, 7\)"),
        (lambda x: None, "two arrays"),
        (torch.nn.Flatten(), "two tensors"),
        ("zoo", "a torch module or a function"),
    ],
)
def test_answers_of_the_wrong_shape_are_refused(network, cause):
    with pytest.raises(ValueError, match=cause):
        pz.search([START], network)


@pytest.mark.parametrize(
    ("states", "settings", "cause"),
    [
        ([], {}, "one or more states"),
        (START, {}, "one or more states"),
        ([START, pz.make("nim").initial()], {}, "state 1 is of nim"),
        ([START.play_all("1 2 1 2 1 2 1")], {}, "state 0 is over"),
        ([START], {"simulations": 0}, "simulations must be from 1"),
        ([START] * 10_000, {"simulations": 10**7}, "memory"),
        ([START], {"algorithm": "uct"}, "did you mean 'puct'"),
        ([START], {"seed": -1}, "seed"),
    ],
)
def test_bad_arguments_are_refused(states, settings, cause):
    with pytest.raises(ValueError, match=cause):
        pz.search(states, Uniform(), **settings)


def test_a_search_leaves_a_learning_module_as_it_was(connect4_run):
    module = pz.load_module(connect4_run).train()
    before = {name: tensor.clone() for name, tensor in module.state_dict().items()}
    assert any("running_mean" in name for name in before)
    pz.search([START] * 2, module, 4)
    assert all(part.training for part in module.modules())
    assert all(torch.equal(before[name], now) for name, now in module.state_dict().items())


@pytest.mark.parametrize("run", ["connect4_run", "tables_run"])
def test_a_loaded_module_plays_as_its_run_did_even_if_it_then_changes(run, request):
    module, state = pz.load_module(folder := request.getfixturevalue(run)), START.play("4")
    agent, stored = pz.agent(module, CONNECT4, simulations=0), pz.agent(f"{folder}@0")
    before = pz.search([state], module, 4, explore=False)
    with torch.no_grad():
        for weights in module.parameters():
            weights += 0.05
    found, wanted = agent.analyze(state), stored.analyze(state)
    assert found.priors == pytest.approx(wanted.priors, abs=1e-4)
    assert found.value == pytest.approx(wanted.value, abs=1e-4)
    assert not np.allclose(pz.search([state], module, 4, explore=False).policies, before.policies)


def test_a_table_module_and_its_compiled_twin_answer_alike(tables_run):
    module, observations = pz.load_module(tables_run), START.play("2").observation()[None]
    twin, in_torch = (
        evaluator_of_module(each, CONNECT4)(observations)
        for each in (module, torch.nn.Sequential(module))
    )
    assert np.allclose(np.hstack(twin), np.hstack(in_torch), atol=1e-4)


def test_tables_export_in_int8(tables_run, tmp_path, cli):
    cli("export", f"agent={tables_run}", f"out={tmp_path}/small.onnx", "int8=true")
    exact, small = (
        pz.agent(f"{f}@0").analyze(START) for f in (tables_run, tmp_path / "small.onnx")
    )
    assert small.priors == pytest.approx(exact.priors, abs=0.05)
    with pytest.raises(ValueError, match="is an export"):
        pz.load_module(tmp_path / "small.onnx")


def test_a_module_is_loaded_only_for_its_game_and_from_the_code_that_it_had(connect4_run):
    with pytest.raises(ValueError, match="does not fit nim"):
        pz.load_module(connect4_run, pz.make("nim"))
    with pytest.raises(ValueError, match="code is loaded only when you name it"):
        pz.load_module(connect4_run, target="mine.Mine")
    with pytest.raises(ValueError, match="game must be a Game"):
        pz.load_module("zoo")


def test_the_docs_example_runs():
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    names = {}
    exec(re.search(r"## A loop of your own.*?```python\n(.*?)```", page, re.S)[1], names)
    assert names["found"].policies.shape == (64, 7)
    assert names["agent"].choose(START.play_all("1 2 1 2 1 2")) == "1"


def test_the_example_trainer_learns():
    game = pz.make("hex", size=4)
    networks = {"trained": EXAMPLE["train"](game, moves=80), "new": EXAMPLE["train"](game, moves=0)}
    agents = {name: pz.agent(network, game, simulations=0) for name, network in networks.items()}
    games = pz.tournament(agents, games=100).games
    assert sum(each["returns"][each["seats"].index("trained")] > 0 for each in games) >= 70
