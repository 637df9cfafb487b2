import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.solvers.sampling import every_position
from pencilzero.solvers.search import Search
from pencilzero.solvers.solve import Solver, TooLarge
from pencilzero.solvers.stack import TO_THE_END

FIRST, DRAW, SECOND = (1, -1), (0, 0), (-1, 1)


@functools.cache
def brute_force(state):
    if state.is_over:
        return state.returns
    children = [brute_force(state.play(move)) for move in state.legal_moves()]
    return max(children, key=lambda returns: returns[state.to_move])


@pytest.mark.parametrize("megabytes", [0.002, 64])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("connect4", {"rows": 3, "cols": 4}),
        ("dots_and_boxes", {"rows": 1, "cols": 3}),
        ("dots_and_boxes", {"rows": 2, "cols": 2}),
        ("hex", {"size": 3, "swap": True}),
        ("slimetrail", {"size": 4}),
        ("pie", {"cuts": 3, "points": 6}),
    ],
)
def test_values_are_those_of_brute_force(name, options, megabytes):
    """Draws, extra turns, a symmetric pointer and partial credit, also when the table overflows."""
    game, rng = pz.make(name, **options), np.random.default_rng(0)
    solver = Solver(game, megabytes=megabytes)
    for _ in range(20):
        state = game.initial()
        while not state.is_over:
            state = state.play(rng.choice(state.legal_moves()))
            assert solver.returns(state) == pytest.approx(brute_force(state))


@pytest.mark.parametrize(
    ("name", "options", "returns"),
    [
        ("connect4", {"cols": 4, "rows": 4}, DRAW),
        ("connect4", {"cols": 5, "rows": 4}, DRAW),
        ("connect4", {"cols": 5, "rows": 5}, DRAW),
        ("connect4", {"cols": 6, "rows": 4}, SECOND),
        ("bridg_it", {"size": 3}, FIRST),
        ("domineering", {"rows": 4, "cols": 4}, FIRST),
        ("domineering", {"rows": 5, "cols": 5}, SECOND),
        ("dots_and_boxes", {"rows": 2, "cols": 2}, FIRST),
        ("sim", {}, SECOND),
        ("sprouts", {"spots": 1}, SECOND),
        ("sprouts", {"spots": 2}, SECOND),
        ("sprouts", {"spots": 3}, FIRST),
        ("sprouts", {"spots": 1, "misere": True}, FIRST),
        ("sprouts", {"spots": 2, "misere": True}, SECOND),
        ("sprouts", {"spots": 3, "misere": True}, SECOND),
    ],
)
def test_known_results(name, options, returns):
    assert pz.solve(pz.make(name, **options).initial(), seconds=900) == returns


@pytest.mark.parametrize(
    ("name", "size", "winners"),
    [("hex", 4, {"a4", "b3", "c2", "d1"}), ("y", 5, {"b2", "b3", "c2"})],
)
def test_known_winning_openings(name, size, winners):
    game = pz.make(name, size=size)
    values = Solver(game).move_values(game.initial())
    assert {move for move, value in values if value == 1} == winners


@pytest.mark.parametrize(
    ("name", "values"), [("rim", range(13)), ("rayles", [0, 1, 2, 3, 1, 4, 3, 2, 1, 4, 2, 6, 4])]
)
def test_search_finds_the_known_values_of_regions(name, values):
    game = pz.make(name, misere=False)
    solver = Solver(game, use_theory=False)
    for state, *_ in every_position(game):
        total = np.bitwise_xor.reduce([values[n] for n in game.rules.region_sizes(state.array)])
        assert solver.returns(state)[state.to_move] == (1 if total else -1)


@pytest.mark.parametrize("name", ["sudoku", "naval_battle", "houses", "pie"])
def test_the_decks_puzzles_are_solved(name):
    start = pz.make(name).initial()
    assert start.play_all(Solver(start.game, seconds=900).line(start)).returns == (1,)


def test_symmetries_and_the_table_save_work():
    game = pz.make("dots_and_boxes", rows=2, cols=2)
    plain, symmetric = Search(game, 8), Search(game, 8, symmetric=True)
    for search in plain, symmetric:
        search.run(game.initial(), 0, TO_THE_END)
    first = symmetric.nodes
    assert first < plain.nodes / 2
    symmetric.run(game.initial(), 0, TO_THE_END)
    assert symmetric.nodes - first <= 1 + len(game.actions)


def test_a_solver_that_gave_up_is_still_right():
    game = pz.make("connect4", rows=4, cols=4)
    solver = Solver(game, nodes=500)
    with pytest.raises(TooLarge, match="too large to solve in 500 positions"):
        solver.returns(game.initial())
    solver.nodes = 10**9
    assert solver.returns(game.initial().play("1")) == DRAW


def test_what_cannot_be_solved_is_refused():
    with pytest.raises(ValueError, match=r"too large to solve in 0\.01 s"):
        pz.solve(pz.make("connect4").initial(), seconds=0.01)
    with pytest.raises(ValueError, match="3 seats"):
        pz.solve(pz.make("triskelion").initial())
    with pytest.raises(ValueError, match="megabytes must be"):
        pz.solve(pz.make("nim").initial(), megabytes=float("inf"))


def test_a_game_that_outlasts_its_declared_length_is_refused(monkeypatch):
    monkeypatch.setattr(type(pz.make("nim").rules), "longest", lambda _: 2)
    game = pz.make("nim", heaps=[9, 9])
    with pytest.raises(ValueError, match="longest"):
        Solver(game, use_theory=False).returns(game.initial())


def test_threads_may_solve_at_once():
    states = [state for state, *_ in every_position(pz.make("hex", size=3))[:200]]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pz.solve, states)) == list(map(brute_force, states))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("dots_and_boxes", {"rows": 1, "cols": 3}),
        ("nim", {"heaps": [2, 3, 4], "misere": True}),
        ("pie", {"cuts": 3, "points": 6}),
    ],
)
def test_perfect_never_gives_up_value_and_repeats_itself(name, options):
    game = pz.make(name, **options)
    states = [state for state, *_ in every_position(game)]
    seeds = range(len(states))
    moves = pz.agent("perfect", game).choose_many(states, seeds)
    for state, move in zip(states, moves):
        assert brute_force(state.play(move)) == brute_force(state)
    assert pz.agent("perfect", game, seed=1).choose_many(states[::-1], seeds[::-1]) == moves[::-1]


def test_perfect_varies_its_wins_and_explains_itself():
    game = pz.make("welter")
    agent, winners = pz.agent("perfect", game), {"10-2", "14-6", "19-11"}
    assert set(agent.choose_many([game.initial()] * 40)) == winners
    analysis = agent.analyze(game.initial())
    assert {move for move, value in analysis.proved.items() if value == 1} == winners
    assert game.initial().play_all(analysis.line).returns == analysis.value == FIRST
