"""Every formula, against the general solver and against the definition of a Grundy value."""

import functools
from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.envs.heaps._loops import COUNTS
from pencilzero.envs.heaps.rayles import kayles
from pencilzero.solvers.sampling import every_position
from pencilzero.solvers.solve import Solver, formula_of


@st.composite
def bushes(draw):
    """Each edge starts at a node that is already there, so loops and parallel edges turn up."""
    edges, nodes = [], 1
    for _ in range(draw(st.integers(1, 9))):
        start = draw(st.integers(0, nodes - 1))
        end = draw(st.one_of(st.just(nodes), st.integers(0, nodes)))
        edges.append([start, end])
        nodes += end == nodes
    return edges


coins = st.lists(st.integers(1, 10), min_size=1, max_size=5, unique=True).filter(
    lambda squares: max(squares) > len(squares)
)
OPTIONS = {
    "nim": {"heaps": st.lists(st.integers(0, 5), min_size=1, max_size=4).filter(any)},
    "rim": {"dots": st.integers(1, 11)},
    "rayles": {"dots": st.integers(1, 13)},
    "coin_strip": {"coins": coins},
    "welter": {"coins": coins},
    "digital_deletions": {"digits": st.text("00123579", min_size=1, max_size=3)},
    "hackenbush": {"edges": bushes()},
}
MISERE = "nim", "rim", "rayles", "coin_strip", "welter", "digital_deletions"


def draw_game(data, name, misere=False):
    return pz.make(name, misere=misere, **data.draw(st.fixed_dictionaries(OPTIONS[name])))


@pytest.mark.parametrize(
    ("name", "misere"), [(name, False) for name in OPTIONS] + [(name, True) for name in MISERE]
)
@settings(max_examples=20)
@given(data=st.data())
def test_theory_agrees_with_search_in_every_position(name, misere, data):
    game = draw_game(data, name, misere)
    assert formula_of(game) is not None
    formula, search = Solver(game), Solver(game, use_theory=False)
    for state, *_ in every_position(game):
        assert formula.returns(state) == search.returns(state)
    assert search.nodes_searched > 0 == formula.nodes_searched


@pytest.mark.parametrize("name", OPTIONS)
@settings(max_examples=20)
@given(data=st.data())
def test_a_grundy_value_is_the_least_that_no_move_leads_to(name, data):
    game = draw_game(data, name)

    @functools.cache
    def by_definition(state):
        reached = {by_definition(state.play(move)) for move in state.legal_moves()}
        return min(set(range(len(reached) + 1)) - reached)

    assert formula_of(game).grundy(game.initial().array) == by_definition(game.initial())


@pytest.mark.parametrize("dots", [22, pytest.param(42, marks=pytest.mark.slow)])
def test_misere_rayles_agrees_with_search_around_its_exceptions(dots):
    game = pz.make("rayles", dots=dots)
    formula, search = Solver(game), Solver(game, use_theory=False, seconds=600)
    special = [1, 2, 4, 5, 9, 12, 17, 20, 25]
    sums = (sizes for n in range(1, 5) for sizes in combinations_with_replacement(special, n))
    for sizes in (sizes for sizes in sums if sum(sizes) <= dots):
        array = game.initial().array.copy()
        array[COUNTS:] = np.bincount(sizes, minlength=dots + 1)[1:]
        state = pz.State(game, array)
        assert formula.returns(state) == search.returns(state), sizes


def test_the_kayles_sequence():
    assert list(map(kayles, range(13))) == [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6, 4]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("hackenbush", {"misere": True}),
        ("hackenbush", {"edges": [[0, 1], [1, 2, "blue"]]}),
        ("connect4", {}),
    ],
)
def test_no_formula_is_claimed_where_none_holds(name, options):
    assert formula_of(pz.make(name, **options)) is None


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("nim", {"heaps": [255, 200, 131, 77, 64, 9, 1], "misere": True}),
        ("rim", {"dots": 30}),
        ("welter", {"coins": [7, 19, 33, 40, 52, 61, 64]}),
        ("digital_deletions", {}),
        ("hackenbush", {}),
    ],
)
def test_theory_wins_games_that_are_too_large_to_search(name, options):
    game, rng = pz.make(name, **options), np.random.default_rng(0)
    solver, state = Solver(game, nodes=1), game.initial()
    promised = solver.returns(state)
    while not state.is_over:
        is_winning = promised[state.to_move] == 1
        state = state.play(
            solver.best_move(state) if is_winning else rng.choice(state.legal_moves())
        )
    assert state.returns == promised
