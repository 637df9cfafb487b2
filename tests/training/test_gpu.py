"""The GPU path, as far as a CPU can stand in for the card."""

import dataclasses
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.mcts.network import FunctionEvaluator
from pencilzero.models.inference import devices
from pencilzero.models.inference.backends import BackendChooser, GpuEvaluator, Probe
from pencilzero.models.inference.batching import Batcher, new_lanes
from pencilzero.models.residual.family import Residual
from pencilzero.settings.schema import from_values
from pencilzero.training import recipes
from pencilzero.training.bookkeeping.metrics import read_metrics
from pencilzero.training.learning.torch_learner import TorchLearner
from pencilzero.training.recipes import make_plan
from pencilzero.training.selfplay.games import SelfPlay, warm_up
from pencilzero.training.settings import TrainSettings
from pencilzero.training.targets import random_examples

GAME = pz.make("connect4")


def resolved(**values):
    return make_plan(from_values("train", TrainSettings, values), GAME)


class StandIn:
    """One device with a fixed delay. It stays busy if a call is waiting when another ends."""

    def __init__(self):
        self._device, self._calls, self.followed, self.rows = threading.Lock(), [], [], []

    def __call__(self, observations):
        self._calls.append(None)
        with self._device:
            time.sleep(0.05)
            self._calls.pop()
            self.followed.append(bool(self._calls))
            self.rows.append(len(observations))
        return blank(observations)


def blank(observations):
    return np.zeros((len(observations), 7)), np.zeros((len(observations), 2))


@pytest.mark.parametrize("actors", [1, 6])
def test_with_enough_games_in_flight_the_device_stays_busy(actors):
    plan = resolved(selfplay={"games": 8}, search={"cache": False})
    warm_up(GAME, plan.selfplay, FunctionEvaluator(blank))
    batcher = Batcher(device := StandIn(), new_lanes())

    def play(seed):
        player = SelfPlay(GAME, plan.selfplay, np.random.default_rng(seed))
        while len(device.rows) < 10 * actors:
            player.play(batcher, 1)

    with ThreadPoolExecutor(actors) as threads:
        list(threads.map(play, range(actors)))
    assert (np.mean(device.followed) >= 0.9) == (actors > 1)
    assert (np.mean(device.rows) > 8) == (actors > 1)


def test_each_thread_gets_its_own_rows_or_the_error():
    def network(rows):
        time.sleep(0.001)
        return rows, -rows

    batcher = Batcher(network, new_lanes())
    asked = [np.full((1 + number % 5, 1), number) for number in range(200)]
    with ThreadPoolExecutor(8) as threads:
        for rows, answer in zip(asked, threads.map(batcher, asked)):
            np.testing.assert_equal(answer, (rows, -rows))
        failing = Batcher(lambda rows: 1 / 0, new_lanes())
        for call in [threads.submit(failing, rows) for rows in asked]:
            assert isinstance(call.exception(), ZeroDivisionError)


@pytest.mark.parametrize(("scale", "backend"), [(1, "float16"), (1e6, "torch")])
def test_half_precision_is_used_unless_it_overflows(scale, backend):
    predictor = Residual(1, 16).predictor(GAME)
    predictor.network.trunk.position.data += scale
    probe = Probe(*random_examples(GAME, 5, np.random.default_rng(0))[:2])
    chooser = BackendChooser("auto", print, gpu=torch.device("cpu"))
    _, values = chooser.build(predictor, probe)(probe.observations)
    assert chooser.backend == backend
    assert np.allclose(values, predictor.eval().predict(probe.observations)[1], atol=0.01)


@pytest.mark.parametrize("name", ["connect4", "col", "nim"])
def test_the_cards_copy_is_folded_and_halved_once(name):
    game = pz.make(name)
    predictor, probe = (
        Residual(2, 16).predictor(game),
        random_examples(game, 9, np.random.default_rng(0)),
    )
    predictor.train()(torch.from_numpy(probe.observations))  # This moves the norms' statistics.
    network = GpuEvaluator(predictor, torch.device("cpu"), in_float16=True)
    assert not any(isinstance(m, torch.nn.BatchNorm2d) for m in network._predictor.modules())
    assert {weight.dtype for weight in network._predictor.parameters()} == {torch.float16}
    expected = predictor.eval().predict(probe.observations)
    for found, wanted in zip(network(probe.observations), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=0.02)


def test_the_thread_that_feeds_the_card_never_checks_new_weights(train, monkeypatch):
    machine, threads = recipes._machine, {"evaluator": set(), "_update": set()}
    alone = {"threads": 2, "shares_learning": False}
    monkeypatch.setattr(recipes, "_machine", lambda *a: dataclasses.replace(machine(*a), **alone))
    for name, seen in threads.items():
        method = getattr(TorchLearner, name)

        def noted(*given, seen=seen, method=method):
            seen.add(threading.get_ident())
            return method(*given)

        monkeypatch.setattr(TorchLearner, name, noted)
    train(deterministic=False, cores=2, device="cpu", **{"budget.steps": 30})
    assert all(threads.values()) and not threads["evaluator"] & threads["_update"]


def test_a_whole_run_plays_through_the_batcher(train, monkeypatch, capsys):
    machine = recipes._machine
    on_gpu = {"plays_on_gpu": True, "threads": 3, "shares_learning": False}
    monkeypatch.setattr(recipes, "_machine", lambda *a: dataclasses.replace(machine(*a), **on_gpu))
    *_, row = read_metrics(train(deterministic=False, cores=2, device="cpu"))
    assert (row["backend"], row["workers"], row["steps"]) == ("float16", 2, 3)
    assert "Learning is on the CPU: as asked." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("is_listed", "reason"), [(False, "finds no"), (True, "cannot use the cuda device: no kernel")]
)
def test_a_card_that_is_missing_or_fails_is_explained(monkeypatch, is_listed, reason):
    def fail(*_, **__):
        raise RuntimeError("no kernel image is available\nand much advice")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: is_listed)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    choose = devices.choose_device.__wrapped__
    assert choose("auto").kind == "cpu" and reason in choose("auto").reason
    with pytest.raises(UserError, match=f"device=cuda, but .*{reason}[^\n]*$"):
        choose("cuda")


def test_a_sound_device_passes_the_trial():
    assert devices._trial("cpu") is None


@pytest.mark.parametrize(
    ("found", "given", "expected"),
    [
        ("cpu", {}, ("cpu", False, 7, 256, 32)),
        ("cuda", {}, ("cuda", True, 14, 1024, 64)),
        ("mps", {}, ("mps", False, 7, 256, 32)),
        ("cuda", {"selfplay.backend": "int8"}, ("cuda", False, 7, 1024, 32)),
        ("cuda", {"deterministic": True}, ("cpu", False, 0, 256, 32)),
        ("cuda", {"model": "auto"}, ("cpu", False, 7, 1024, 32)),
    ],
)
def test_the_run_suits_its_device(monkeypatch, found, given, expected):
    monkeypatch.setattr(recipes, "choose_device", lambda _: devices.Device(found, ""))
    chosen = resolved(**{"model": "residual", "cores": 8} | given)
    sizes = (
        chosen.machine.threads - 1,
        chosen.learning.batch_size,
        chosen.network.shape.get("width"),
    )
    assert (chosen.machine.device.kind, chosen.machine.plays_on_gpu, *sizes) == expected
