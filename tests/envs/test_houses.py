import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.puzzles._routes import _routes_greedily, fresh_houses
from pencilzero.solvers.solve import Solver


def board_of(state):
    grid = state.game.rules.grid
    return state.array[-grid.cells :].reshape(grid.shape)


def can_join(pairs, free):
    """Try every path, with none of the rules' pruning."""
    if not pairs:
        return True
    ((row, col), goal), *others = pairs
    beside = {(row + 1, col), (row - 1, col), (row, col + 1), (row, col - 1)}
    return (goal in beside and can_join(others, free)) or any(
        can_join([(cell, goal), *others], free - {cell}) for cell in beside & free
    )


def test_the_solver_joins_the_decks_houses():
    start = pz.make("houses").initial()
    end = start.play_all(list(Solver(start.game, megabytes=16).line(start)))
    houses = board_of(start) > 0
    assert end.returns == (1,)
    assert np.array_equal(board_of(end)[houses], board_of(start)[houses])
    assert [ndimage.label(board_of(end) == pair)[1] for pair in (1, 2, 3, 4)] == [1] * 4


def test_pruning_changes_no_verdict():
    rng, cells, verdicts = np.random.default_rng(0), list(np.ndindex(4, 5)), []
    for _ in range(120):
        places = [cells[index] for index in rng.permutation(len(cells))[:6]]
        grid = np.full((4, 5), ".")
        grid[tuple(zip(*places))] = list("AABBCC")
        verdicts.append(can_join(list(zip(places[::2], places[1::2])), set(cells) - set(places)))
        try:
            start = pz.make("houses", puzzle="\n".join(map("".join, grid))).initial()
        except UserError as error:
            assert "no solution" in str(error) and not verdicts[-1]
        else:
            assert (pz.solve(start, megabytes=1) == (1,)) == verdicts[-1]
    assert 20 < sum(verdicts) < 100


@given(st.integers(0, 2**32), st.floats(0, 1))
def test_generated_instances_can_be_solved(seed, difficulty):
    start = pz.make("houses", rows=5, cols=7, pairs=4).generate(seed, difficulty)
    assert pz.solve(start, megabytes=16) == (1,)


def test_shortest_routes_fail_in_every_order_at_full_difficulty_only():
    sides = pz.make("houses").rules.sides

    def is_tangled(seed, difficulty):
        houses = fresh_houses(sides, 4, difficulty, np.random.default_rng(seed))
        orders = map(np.array, itertools.permutations(range(4)))
        return not any(_routes_greedily(sides, houses, order) for order in orders)

    assert all(is_tangled(seed, 1.0) for seed in range(50))
    assert sum(is_tangled(seed, 0.0) for seed in range(50)) < 5


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("a1", "goes on from f7"),
        ("f6 f7", "taken"),
        ("f6 e6 e7", "beside itself"),
        ("f6 f5 f4 f3 f2 f1", "cut a pair"),
    ],
)
def test_illegal_moves_are_explained(moves, reason):
    with pytest.raises(UserError, match=reason):
        pz.make("houses").initial().play_all(moves)


@pytest.mark.parametrize(
    "text",
    [
        "a . b\n. . .\nA . B",
        "A,,B\n,,\nA,,B",
        "102\n000\n102",
        "3 3\nA.B\n...\nA.B",
        "3\nA.B\n...\nA.B",
        "A.a\n...\nA.a",
        "A\t\tB\n\t\t\nA\t\tB",
        "A.B,\n...,\nA.B,",
        "10 . 12\n. . .\n10 . 12",
        "01 00 02\n00 00 00\n01 00 02",
        "1.0,0.0,2.0\n0.0,0.0,0.0\n1.0,0.0,2.0",
        ",0,1,2\n0,A,,B\n1,,,\n2,A,,B",
        "  a b c\n3 X . Y\n2 . . .\n1 X . Y",
        "sep=;\nA;.;B;\n;;;\n.;.;.;\nA;.;B;",
    ],
)
def test_a_file_sets_the_shape(text):
    game = pz.make("houses", puzzle=text)
    assert game.difference(pz.make("houses", rows=3, cols=3, pairs=2).identity()) is None
    assert game.initial().play_all("a2 a1 c2 c1").returns == (1,)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rows": 2, "cols": 2, "pairs": 3}, "pairs: found no room"),
        ({"puzzle": "deck", "rows": 6}, "needs rows=7, not 6"),
        ({"puzzle": "A.A\n"}, "line 1: rows must be from 2"),
        ({"puzzle": "A..\n.A"}, "line 2: this row has 2 cells"),
        ({"puzzle": "A.A\n.B."}, "line 2: the house B has no partner"),
        ({"puzzle": "A.A\n.A."}, "line 2: this is a third house A"),
        ({"puzzle": "A.A\n.<."}, "line 2: '<' is neither"),
        ({"puzzle": "5 5\nA.B\n...\nA.B"}, "line 1: this size is not the grid's"),
        ({"puzzle": "A,,B,\n,,,\nA,,B,"}, "line 1: .* could be padding"),
        ({"puzzle": "...\n..."}, "no houses"),
        ({"puzzle": "AB.\nB..\n..A"}, "line 3: the puzzle has no solution: .* pair A"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(UserError, match=message):
        pz.make("houses", **options)


def test_a_given_size_settles_that_empty_fields_are_cells():
    saved = pz.make("houses", puzzle="A,,A\n,,", rows=2, cols=3)
    assert np.array_equal(
        saved.initial().array, pz.make("houses", puzzle="A.A\n...").initial().array
    )


def test_houses_numbered_past_9_are_drawn_with_their_numbers():
    row = " ".join(map(str, range(1, 13)))
    start = pz.make("houses", puzzle=f"12 2\n{row}\n{row}").initial()
    labels = [getattr(shape, "text", "") for shape in start.picture().shapes]
    assert (start.game.options["pairs"], labels.count("12")) == (12, 2)
