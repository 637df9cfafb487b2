"""Trained agents on sizes and instances other than their own."""

import dataclasses
import json
import pickle
import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import pencilzero as pz
from pencilzero import zoo
from pencilzero.base.errors import UserError
from pencilzero.envs.square.stop_gate import DIRECTION, FIRST_DIRECTION
from pencilzero.models.adapt import adapt
from pencilzero.models.checkpoint import read_checkpoint
from pencilzero.models.modules import evaluator_of_module
from pencilzero.training.bookkeeping import run_folder
from pencilzero.training.targets import random_examples


def test_a_residual_network_plays_another_size_as_its_module_does(connect4_run):
    game = pz.make("connect4", rows=7, cols=8)
    seen = random_examples(game, 16, np.random.default_rng(0)).observations
    playing = adapt(read_checkpoint(connect4_run), game).evaluator()
    module = evaluator_of_module(pz.load_module(connect4_run, game), game)
    for ours, theirs in zip(playing(seen), module(seen), strict=True):
        assert np.ptp(theirs) > 0.001
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-4)


def test_an_oblong_board_is_turned_as_the_square_ones_were(refused, tmp_path):
    only_square = dataclasses.replace(zoo.agents_of("domineering")[0], sizes=[{}])
    (square := tmp_path / "square.safetensors").write_bytes(only_square.packed())

    def priors(first, rows, cols):
        game = pz.make("domineering", rows=rows, cols=cols)
        array = game.initial().array.copy()
        array[DIRECTION] = FIRST_DIRECTION[first]
        return pz.agent(f"{square}@0", game).analyze(pz.State(game, array)).priors

    upright, across = priors("vertical", 5, 7), priors("horizontal", 7, 5)
    images = {m: re.sub(r"(\w)(\d)", transposed, m) for m in upright}
    assert sum(abs(upright[move] - across[images[move]]) for move in upright) < 0.5
    out = f"out={tmp_path / 'x.onnx'}"
    assert "its shape" in refused("export", f"agent={square}", "env.rows=5", out)


def transposed(cell):
    return f"{'abcdefg'[int(cell[2]) - 1]}{'abcdefg'.index(cell[1]) + 1}"


def test_another_size_needs_no_torch_and_is_mentioned(spawn):
    done = spawn(
        *("-X", "importtime", "-m", "pencilzero", "analyze"),
        *("agent=zoo@20", "env=connect4", "env.cols=9", "moves=1 2 1 2 1 2"),
    )
    assert "Best line: 1" in done.stdout
    assert "rows=7 cols=8, and not on rows=6 cols=9" in done.stderr
    assert "torch" not in done.stderr.split()


def test_an_export_fixes_the_size_that_it_is_given(cli, tmp_path):
    cli("export", "agent=zoo", "env=hex", "env.size=6", f"out={tmp_path / 'six.onnx'}")
    state = pz.make("hex", size=6).initial().play("c3")
    exported, shipped = pz.agent(f"{tmp_path / 'six.onnx'}@0"), pz.agent("zoo@0", state.game)
    assert exported.analyze(state).priors == pytest.approx(shipped.analyze(state).priors, abs=1e-3)
    with pytest.raises(UserError, match="an export plays only its own size, size=6"):
        pz.agent(tmp_path / "six.onnx", pz.make("hex", size=7))


@pytest.mark.parametrize("model", [{}, {"family": "tables", "width": None}])
def test_one_run_learns_several_sizes_and_resumes(tmp_path, quick_training, model, caplog):
    def train(steps, **more):
        settings = quick_training | {"budget.steps": steps, "model": model} | more
        run = pz.train(run_dir=tmp_path / "run", **settings)
        return run_folder.load_state(run, print).description

    first = train(120, env="hex", vary={"size": [3, 5, 4]})
    assert (first["game"]["options"]["size"], first["sizes"]) == (4, [{}, {"size": 3}, {"size": 5}])
    later = train(300)
    for group in "buffer at size=3", "buffer at size=5":
        assert all(0 < before < after for before, after in zip(first[group], later[group]))
    for size in 3, 5, 6:
        game = pz.make("hex", size=size)
        assert pz.agent(f"{tmp_path / 'run'}@4", game).choose(game.initial())
    assert caplog.messages == [
        "A trained agent practised on size=4, size=3, size=5, and not on size=6."
    ]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["env=hex", "vary.swap=[true,false]"], "sets the size of a grid; it has size"),
        (["env=rim", "vary.dots=[5,7]"], "rim has none"),
        (["env=hex", "vary.size=[99,5]"], "size must be from"),
        (["env=hex", "vary.size=[]"], "at least one value"),
        (["env=hex", "vary.size=[5,7]", "model._target_=a.B"], "has one size"),
    ],
)
def test_what_cannot_vary_is_refused(refused, tmp_path, arguments, problem):
    assert problem in refused("train", f"run_dir={tmp_path / 'run'}", *arguments)
    assert not (tmp_path / "run").exists()


@pytest.fixture(scope="module")
def col_run(tmp_path_factory, quick_training):
    run = tmp_path_factory.mktemp("runs") / "col"
    pz.train("col", instances="random", run_dir=run, **quick_training)
    return pz.train(run_dir=run, **quick_training | {"budget.steps": 6})


@pytest.mark.parametrize("command", ["analyze", "play", "grade", "evaluate", "export"])
def test_an_agent_for_one_map_is_refused_on_another(command, refused, tmp_path):
    agent = Path(__file__).parents[1] / "training/samples/version2/col/run"
    regions = pz.make("col").actions
    (tmp_path / "path.txt").write_text("".join(f"{a}: {b}\n" for a, b in pairwise(regions)))
    own = {
        "evaluate": [f"agents=[{agent},random]", f"out={tmp_path / 'results'}"],
        "export": [f"agent={agent}", f"out={tmp_path / 'agent.onnx'}"],
    }
    arguments = own.get(command, [f"agent={agent}"])
    message = refused(command, "env=col", f"env.map={tmp_path / 'path.txt'}", *arguments)
    assert re.search("another map.*init=.*instances=random", message)


def test_an_agent_for_any_map_plays_one_by_its_names(col_run, cli, tmp_path):
    game = pz.make("col", map="hub: north, east, west\n")
    cli("export", f"agent={col_run}", f"out={tmp_path / 'col.onnx'}")
    for source in col_run, tmp_path / "col.onnx":
        agent = pickle.loads(pickle.dumps(pz.agent(f"{source}@100", game)))
        found = agent.analyze(game.initial())
        assert found.is_proved and found.value == pz.solve(game.initial())
        assert set(found.priors) == set(game.actions)
        assert game.initial().play_all(found.line).is_over
    assert "lisboa" in cli("analyze", f"agent={col_run}@2", "top=20").lower()


def test_what_it_cannot_take_is_refused(col_run, refused):
    path = "".join(f"r{n}: r{n + 1}\n" for n in range(24))
    with pytest.raises(UserError, match="it takes maps of up to 24 regions"):
        pz.agent(col_run, pz.make("col", map=path))
    assert "its misere is false" in refused("analyze", f"agent={col_run}", "env.misere=true")
    assert "its instances is" in refused(
        "grade", f"agent={zoo.agents_for(pz.make('col'))[0].file}", "instances=random"
    )
    assert "its instances is" in refused("train", "instances=fixed", f"run_dir={col_run}")


def test_both_agents_meet_the_same_fresh_instances(col_run):
    games = pz.tournament([f"{col_run}@2", "minimax:1"], games=8).games
    seeds = [game["instance"][0] for game in games]
    assert seeds[::2] == seeds[1::2] and len(set(seeds)) == 4
    large = pz.make("col", instances="random")
    for game in games:
        assert (
            list(large.generate(*game["instance"]).play_all(game["moves"]).returns)
            == game["returns"]
        )


def test_grading_draws_the_same_fresh_instances_for_every_agent(cli, tmp_path):
    def mistakes(agent):
        out = tmp_path / "out.json"
        cli("grade", "env=nim", "instances=random", f"agent={agent}", "positions=30", f"out={out}")
        return json.loads(out.read_text())["agents"][0]["mistakes"]

    assert mistakes("perfect") == []
    assert len({mistake["instance"] for mistake in mistakes("random")}) > 10
