"""A run that begins on smaller boards."""

import itertools

import pytest

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.registry import built_in
from pencilzero.models.checkpoint import checkpoints_of
from pencilzero.settings.schema import from_values
from pencilzero.training import growth, loop
from pencilzero.training.bookkeeping import keeper, run_folder
from pencilzero.training.bookkeeping.metrics import read_metrics
from pencilzero.training.growth import schedule, smaller_sizes
from pencilzero.training.recipes import make_plan
from pencilzero.training.settings import TrainSettings

HEX = {"name": "hex", "size": 9}
FAMILIES = {"tables": {"model.family": "tables", "model.width": None}, "residual": {}}


def stages(game, **values):
    return schedule(make_plan(from_values("train", TrainSettings, values), game))


@pytest.fixture(params=FAMILIES.values(), ids=list(FAMILIES))
def family(request, monkeypatch):
    monkeypatch.setattr(keeper, "_REPORT_SECONDS", 0)
    return request.param | {"budget.steps": 12}


def boards(run):
    return [places for places, _ in itertools.groupby(row["places"] for row in read_metrics(run))]


def interrupt_after(steps, monkeypatch):
    train = loop.train

    def interrupted(run, books, stop):
        books.on_step = lambda _: run.learner.steps >= steps and stop.set()
        train(run, books, stop)

    monkeypatch.setattr(loop, "train", interrupted)


@pytest.mark.parametrize(
    ("name", "options", "sizes"),
    [
        ("hex", {"swap": True}, [{"size": 5}, {"size": 7}, {"size": 9}]),
        ("gomoku", {}, [{"size": 5}, {"size": 7}]),
        ("domineering", {}, [{"rows": 5, "cols": 5}, {"rows": 6, "cols": 6}]),
        ("connect4", {}, []),
        ("nim", {"heaps": [99] * 5}, []),
        ("houses", {}, []),
    ],
)
def test_the_boards_follow_from_the_options(name, options, sizes):
    assert smaller_sizes(pz.make(name, **options)) == sizes


@pytest.mark.parametrize("name", built_in())
def test_every_schedule_rises_to_the_board_asked_for_and_leaves_it_the_most(name):
    plan = stages(game := pz.make(name), cores=2)
    places = [stage.game.encoding.place_count for stage in plan]
    assert places == sorted(set(places))
    assert plan[-1].game == game
    ends = [0, *(stage.until for stage in plan[:-1]), 1]
    shares = [after - before for before, after in itertools.pairwise(ends)]
    assert 0 < min(shares) <= max(shares) == shares[-1]


def test_a_longer_run_gives_less_of_itself_to_small_boards():
    short, long = (stages(pz.make("hex"), cores=2, budget={"minutes": m}) for m in (1, 600))
    assert long[-2].until < 0.1 < 0.5 < short[-2].until


def test_a_run_grows_and_all_its_checkpoints_are_for_the_board_asked_for(train, family):
    run = train(HEX, **family)
    assert boards(run) == [36, 49, 81]
    for checkpoint in checkpoints_of(run):
        assert pz.agent(f"{checkpoint}@2").choose(pz.make("hex", size=9).initial())


def test_growing_can_be_switched_off(train, family):
    assert boards(train(HEX, grow=False, **family)) == [81]


def test_a_run_resumes_on_its_board_and_never_shrinks(train, family, monkeypatch, refused):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_after(5, patch)
        train(HEX, **family)
    run = train(HEX, **family | {"budget.steps": 5})
    assert run_folder.load_state(run, print).description["size"] == {"size": 7}
    assert "smaller board" in refused("export", f"agent={run}", f"out={run / 'data.npz'}")
    train(HEX, **family | {"budget.steps": 40})
    assert boards(run) == [36, 49, 81]


def test_a_run_from_trained_weights_stays_on_its_own_board(train, family, tmp_path):
    small = train({"name": "hex", "size": 4, "swap": True}, tmp_path / "small", **family)
    assert boards(train(HEX, init=str(small), **family)) == [81]
    other = "residual" if "model.family" in family else "tables"
    with pytest.raises(UserError, match=f"not {other}"):
        train(HEX, tmp_path / "other", init=str(small), **{"model.family": other})


def test_a_board_of_draws_is_left_long_before_its_share_of_the_budget(train, monkeypatch):
    monkeypatch.setattr(keeper, "_REPORT_SECONDS", 0)
    monkeypatch.setattr(growth, "_GAMES_TO_JUDGE", 3)
    # So deep a search blocks most lines on 5x5, whose share of the budget is 50 steps.
    settings = {"budget.steps": 200, "search.simulations": 64}
    run = train({"name": "gomoku"}, **FAMILIES["tables"], **settings)
    first = [row for row in read_metrics(run) if row["places"] == 25]
    assert first[-1]["steps"] < 25
