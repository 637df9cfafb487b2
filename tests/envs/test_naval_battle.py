import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.puzzles._fleets import SHIP
from pencilzero.solvers.solve import Solver

COUNTS = "rows: 2 0 1 2 1\ncolumns: 2 1 1 1 1\n"
SMALL = f"{COUNTS}fleet: 1 2 1 2\n"


def ships_of(state):
    size = state.game.rules.size
    return (state.array[-size * size :] == SHIP).reshape(size, size)[::-1]


def solved_boards(state):
    if state.is_over:
        return [ships_of(state).tobytes()] * (state.returns == (1,))
    return [board for move in state.legal_moves() for board in solved_boards(state.play(move))]


def test_the_solver_places_the_decks_fleet():
    start = pz.make("naval_battle").initial()
    ships = ships_of(start.play_all(list(Solver(start.game, megabytes=16).line(start))))
    assert ships.sum(1).tolist() == [1, 2, 1, 3, 2, 2, 3, 1, 5, 0]
    assert ships.sum(0).tolist() == [3, 2, 2, 4, 2, 1, 1, 2, 3, 0]
    groups, _ = ndimage.label(ships, np.ones((3, 3)))
    outlines = sorted(sorted(groups[where].shape) for where in ndimage.find_objects(groups))
    assert outlines == [[1, length] for length in (1, 1, 1, 1, 2, 2, 2, 3, 3, 4)]


@given(st.integers(0, 2**32))
def test_the_fixed_order_reaches_every_solution_once(seed):
    ordered, free = (
        solved_boards(
            pz.make("naval_battle", size=5, fleet=[2, 2, 1, 1], any_order=free).generate(seed)
        )
        for free in (False, True)
    )
    assert ordered
    assert sorted(ordered) == sorted(set(free))


def test_difficulty_is_the_number_of_ships_not_given():
    game = pz.make("naval_battle")
    for difficulty, ships_given in (0, 6), (0.5, 3), (1, 0):
        for seed in range(10):
            start = game.generate(seed, difficulty)
            assert ndimage.label(ships_of(start))[1] == ships_given
            assert pz.solve(start, megabytes=16) == (1,)


@pytest.mark.parametrize("size", range(4, 17))
def test_every_size_has_a_fleet_that_fits(size):
    assert not pz.make("naval_battle", size=size).initial().is_over


@pytest.mark.parametrize(
    ("moves", "reason"),
    [
        ("a10-d10", "exceed a count"),
        ("b2-e2 a5-a3", "touch"),
        ("b2-e2 a10-a7", "no ship of 4"),
        ("a10", "longest first"),
        ("b2-e2 a10-a8 i4-i2 h7-h6 c7-d7", "reading order"),
    ],
)
def test_illegal_moves_are_explained(moves, reason):
    with pytest.raises(UserError, match=reason):
        pz.make("naval_battle").initial().play_all(moves)


def shapes_of(board):
    """The symbol that a published puzzle would show in each cell of a solved board."""
    ships = np.pad(np.frombuffer(board, bool).reshape(6, 6), 1)
    sides = ships[1:-1, 2:] + 2 * ships[1:-1, :-2] + 4 * ships[2:, 1:-1] + 8 * ships[:-2, 1:-1]
    return np.where(ships[1:-1, 1:-1], np.array(list("o<>M^???v???M"))[sides], "~")


@given(st.integers(0, 2**32), st.booleans())
def test_given_cells_leave_just_the_solutions_that_show_them(seed, any_order):
    rng, options = np.random.default_rng(seed), {"size": 6, "fleet": [3, 2, 1, 1]}
    boards = solved_boards(pz.make("naval_battle", **options).generate(seed))
    shapes = shapes_of(boards[rng.integers(len(boards))])
    is_ship = shapes != "~"
    shown = rng.random((6, 6)) < np.where(is_ship, 0.25, 0.03)
    vague = is_ship & (rng.random((6, 6)) < 0.3)
    grid = "\n".join(map("".join, np.where(shown, np.where(vague, "*", shapes), ".")))
    text = f"rows: {is_ship.sum(1)}\ncolumns: {is_ship.sum(0)}\ngiven:\n{grid}"
    game = pz.make("naval_battle", puzzle=text, any_order=any_order, **options)
    agreeing = {
        board
        for board in boards
        if np.where(vague, shapes_of(board) != "~", shapes_of(board) == shapes)[shown].all()
    }
    assert set(solved_boards(game.initial())) == agreeing


def test_given_cells_are_part_of_the_position_and_are_explained():
    game = pz.make("naval_battle", puzzle=f"{SMALL}given:\n..*..\n" + ".....\n" * 4)
    plain = pz.make("naval_battle", puzzle=SMALL)
    assert game.difference(plain.identity()) is None
    assert np.array_equal(game.generate(1).array, plain.generate(1).array)
    assert game.initial().observation()[0].sum() == 1
    counts = [
        [shape.text for shape in each.initial().picture().shapes if hasattr(shape, "text")]
        for each in (game, plain)
    ]
    assert counts[0] == counts[1]
    with pytest.raises(UserError, match="does not agree with a given cell"):
        pz.make(
            "naval_battle",
            puzzle=f"{SMALL}given:\n" + ".....\n" * 3 + "*....\n.....",
            any_order=True,
        ).initial().play("b2")


@pytest.mark.parametrize("fleet", ["[2:2,1:2]", "2x2, 2x1", "{1: 2, 2: 2}"])
def test_a_fleet_may_be_pairs_of_a_length_and_a_number(fleet):
    assert pz.make("naval_battle", puzzle=f"{COUNTS}fleet: {fleet}").rules.fleet == (2, 2, 1, 1)


def test_a_stored_fleet_settles_what_its_numbers_mean():
    game = pz.make("naval_battle", puzzle=f"{COUNTS}fleet: 3:1,1:1", fleet=[3, 1, 1, 1])
    assert game.rules.fleet == (3, 1, 1, 1)


def test_a_file_sets_the_size_and_the_fleet():
    game = pz.make("naval_battle", puzzle=SMALL)
    assert (game.options["size"], game.options["fleet"]) == (5, [2, 2, 1, 1])
    assert game.difference(pz.make("naval_battle", size=5, fleet=[1, 1, 2, 2]).identity()) is None
    saved = pz.make("naval_battle", puzzle="Cols,2,1,1,1,1\nROWS=[2,0,1,2,1]\nfleet;2;2;1;1;")
    assert np.array_equal(saved.initial().array, game.initial().array)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 3}, "size must be from 4 to 16"),
        ({"fleet": []}, "fleet must list"),
        ({"size": 4, "fleet": [5]}, "none longer than size=4"),
        ({"size": 4, "fleet": [4, 4, 4]}, "no room"),
        ({"puzzle": SMALL, "size": 6}, "line 1: this puzzle needs size=5, not 6"),
        ({"puzzle": SMALL.replace("2 1 1 1", "2 2 1 1")}, "line 2: .*no solution.* add up to 7"),
        ({"puzzle": SMALL.replace("2 0 1 2 1", "6 0 0 0 0")}, "line 1: .*cannot fit"),
        ({"puzzle": SMALL.replace("2 0", "2 -1")}, "line 1: '-1' is not a count"),
        ({"puzzle": SMALL.replace("2 0", "2")}, "line 2: the grid must be square"),
        ({"puzzle": SMALL.replace("fleet: 1", "fleet: 9")}, "line 3: fleet must be from 1 to 8"),
        ({"puzzle": SMALL + "rows: 1"}, "line 4: rows: is already on line 1"),
        ({"puzzle": "rows: 1 1 1 1\n"}, "begins with columns:"),
        ({"puzzle": f"{COUNTS}fleet: 1x2 4x1"}, "line 3: cannot tell the lengths"),
        ({"puzzle": f"{SMALL}given:\n.....\n..#.."}, "line 6: this row has 2 cells"),
        ({"puzzle": f"{SMALL}given:\n..x.."}, "line 5: 'x' is not a given cell"),
        ({"puzzle": f"{SMALL}given:\n....."}, "line 5: .* has 1 rows, not 5"),
        ({"puzzle": f"{SMALL}given:\n0000.\n" + "00000\n" * 4}, "could be water"),
        ({"puzzle": f"{SMALL}given:\n....<\n" + ".....\n" * 4}, "line 5: .*no solution.* rim"),
        ({"puzzle": f"{SMALL}given:\n^....\n" + ".....\n" * 4}, "exceed the count of row 2"),
        ({"puzzle": "rows:\ncolumns:"}, "line 1: size must be from 4"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(UserError, match=message):
        pz.make("naval_battle", **options)


def test_a_hidden_contradiction_is_left_to_the_solver():
    start = pz.make("naval_battle", puzzle="rows: 2 2 0 0\ncolumns: 2 2 0 0").initial()
    assert pz.solve(start, megabytes=16) == (-0.5,)
