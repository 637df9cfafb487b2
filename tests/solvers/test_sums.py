"""Splitting into parts, against the plain search and against known values."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.envs.theory.sums import Sums
from pencilzero.envs.theory.values import Values
from pencilzero.solvers.solve import Solver, TooLarge


def random_map(rng):
    return "".join(
        f"r{a}: {', '.join(f'r{b}' for b in range(a) if rng.random() < 0.2)}\n" for a in range(12)
    )


def random_edges(rng, colours):
    edges, nodes = [], 1
    for _ in range(13):
        end = nodes if rng.random() < 0.7 else int(rng.integers(nodes))
        edges.append([int(rng.integers(nodes)), end, str(rng.choice(colours))])
        nodes += end == nodes
    return edges


GAMES = {
    "domineering": lambda rng: {"rows": 4, "cols": 6},
    "stop_gate": lambda rng: {"rows": 5, "cols": 4},
    "cats_and_dogs": lambda rng: {"size": 4},
    "col": lambda rng: {"map": random_map(rng)},
    "hackenbush": lambda rng: {
        "edges": [*random_edges(rng, ["blue", "red", "green"]), [0, 0, "red"]]
    },
}


@pytest.mark.parametrize("name", GAMES)
@given(seed=st.integers(0, 10**6))
def test_sums_agree_with_the_search_through_a_game(name, seed):
    rng = np.random.default_rng(seed)
    game = pz.make(name, **GAMES[name](rng))
    sums, both, search = Sums(game.theory, 64), Solver(game), Solver(game, use_theory=False)
    state, answers = game.initial(), 0
    while not state.is_over:
        value = search.returns(state)[state.to_move]
        if (wins := sums.mover_wins(state.array, 10**9, math.inf)) is not None:
            assert wins == (value == 1)
            answers += 1
        assert search.returns(state.play(both.best_move(state)))[state.to_move] == value
        state = state.play(rng.choice(state.legal_moves()))
    assert answers > 0


def stalk(colours, base=0):
    nodes = [0, *range(base + 1, base + len(colours) + 1)]
    names = {"b": "blue", "r": "red"}
    return [[a, b, names[colour]] for a, b, colour in zip(nodes, nodes[1:], colours)]


@pytest.mark.parametrize(
    ("colours", "value"),
    [("bbb", 3), ("br", "1/2"), ("brb", "3/4"), ("rrbb", "-5/4"), ("b" + "r" * 127, f"1/{2**127}")],
)
def test_a_blue_red_stalk_is_its_binary_number(colours, value):
    game = pz.make("hackenbush", edges=stalk(colours))
    assert Solver(game).number(game.initial()) == Fraction(value)


def test_a_forest_too_large_to_search_is_solved_by_its_number(cli):
    edges = [edge for n in range(8) for edge in stalk("brrbrb" if n else "rrrbbr", base=6 * n)]
    game = pz.make("hackenbush", edges=edges)
    with pytest.raises(TooLarge):
        Solver(game, nodes=100_000, use_theory=False).returns(game.initial())
    assert Solver(game, nodes=100_000).returns(game.initial()) == (1, -1)
    assert "Value for Blue: 1/32" in cli("solve", "env=hackenbush", f"env.edges={edges}")


def test_equal_games_are_one_object():
    values = Values(lambda: None)
    zero, one = values.zero, values.number(1)
    star = values.make([zero], [zero])
    up, down = values.make([zero], [star]), values.make([star], [zero])
    assert values.add(star, star) is values.add(up, down) is values.make([star], [star]) is zero
    assert values.make([values.number(-3)], [values.number(5)]) is zero
    assert values.make([zero], [one]) is values.number(Fraction(1, 2))
    assert values.add(values.add(up, up), star) is values.make([zero], [up])


def test_misere_play_is_not_split():
    assert pz.make("domineering", misere=True).theory is None
