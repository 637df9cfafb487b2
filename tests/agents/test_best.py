"""The agent `best`. Its times are far from any edge, so that no test depends on the clock."""

import io

import numpy as np
import pytest

import pencilzero as pz
from pencilzero import zoo
from pencilzero.agents.best import strongest
from pencilzero.agents.loading import parse_agent
from pencilzero.agents.swapping import without_swap
from pencilzero.base.errors import UserError
from pencilzero.envs.core.options import declared_options
from pencilzero.envs.registry import built_in, rules_of
from pencilzero.envs.sizes import places_at, resized, sides_of
from pencilzero.models.checkpoint import Checkpoint, Progress
from pencilzero.solvers.solve import Solver


@pytest.mark.parametrize(
    ("name", "options", "effort", "source"),
    [
        ("nim", {"heaps": [10, 12, 15]}, "1ms", "theory (the nim-sum of the heaps)"),
        ("hex", {"size": 3}, "60s", "the solver"),
        ("hex", {}, "20ms", "the zoo's network"),
        ("hex", {"size": 13}, "20ms", "the zoo's network"),
        ("triskelion", {}, "20ms", "the zoo's network"),
        ("hex", {"swap": True}, "20ms", "the zoo's network"),
        ("gomoku", {"free_start": True}, "20ms", "the zoo's network"),
        ("gomoku", {"rule": "freestyle"}, "20ms", "the zoo's network"),
        ("domineering", {"misere": True}, "20ms", "minimax"),
    ],
)
def test_it_says_what_it_used(name, options, effort, source):
    state = pz.make(name, **options).initial()
    agent = pz.agent(f"best@{effort}", state.game)
    assert agent.choose(state) in state.legal_moves()
    assert agent.used == agent.analyze(state).source == source


@pytest.mark.parametrize("misere", [False, True])
@pytest.mark.parametrize("name", ["nim", "rim", "rayles", "coin_strip", "welter"])
def test_no_move_loses_value_from_random_starts(name, misere):
    game, rng = pz.make(name, misere=misere, instances="random"), np.random.default_rng(0)
    agent, search = pz.agent("best@1ms", game), Solver(game, use_theory=False)
    for _ in range(10):
        state = game.generate(rng)
        while not state.is_over:
            assert search.returns(state.play(agent.choose(state))) == search.returns(state)
            state = state.play(rng.choice(state.legal_moves()))


def test_a_run_is_taken_only_where_it_has_proved_itself():
    def run(size, least_elo, seconds):
        game, known = pz.make("hex", size=size).identity(), {"least_elo": least_elo}
        shipped, name = zoo.agents_of("hex")[0], f"{size}:{least_elo}"
        network, weights = shipped.network, shipped.weights
        return Checkpoint(game, network, weights, progress=Progress(seconds), name=name, **known)

    def taken(size, *runs):
        return strongest(pz.make("hex", size=size), runs).checkpoint.name

    assert taken(6, run(6, 100, 60), run(6, 300, 60), run(9, 900, 60)) == "6:300"
    assert taken(6, run(6, -50, 60), run(6, None, 0)) == "the zoo's network"
    assert taken(11, run(11, 300, 60)) == "the zoo's network"
    assert taken(11, run(11, 300, 10**5)) == "11:300"


def test_it_is_the_default_and_takes_only_a_time(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("hint\nquit\n"))
    assert "Hint: 1:1, by theory" in cli("play", "env=nim", "env.heaps=[13,12]")
    assert "Proved by theory" in cli("analyze", "env=nim", "env.heaps=[10,12,15]")
    assert parse_agent("Best").effort.seconds == 1
    with pytest.raises(UserError, match="best takes a time"):
        parse_agent("best@200")


OTHER_VALUES = {
    "first": "horizontal",
    "free_start": True,
    "map": "a: b\nb: c\n",
    "picture": "blue_red",
    "edges": [[0, 1], [1, 2]],
    "start": "c3",
    "number": 1,
    "cuts": 3,
    "rule": "freestyle",
}
"""A value for each option that is neither a size nor a switch."""


@pytest.mark.parametrize("name", built_in())
def test_it_takes_the_zoo_unless_an_option_makes_another_game(name):
    default = pz.make(name)
    assert strongest(default, ()).checkpoint.name == zoo.TITLE
    for key, option in declared_options(rules_of(name)).items():
        if isinstance(option.default, bool) or key in OTHER_VALUES:
            game = pz.make(name, **{key: OTHER_VALUES.get(key, not option.default)})
            is_same_game = option.changes == "instance" or key == "swap" or game == default
            assert bool(strongest(without_swap(game), ())) == is_same_game, key
    for key, side in sides_of(default).items() if default.encoding.topology == "grid" else ():
        for size in ({key: side + step} for step in (-2, -1, 1, 2)):
            assert not places_at(default, size) or strongest(resized(default, size), ()), size
