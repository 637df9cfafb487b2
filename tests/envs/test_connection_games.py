import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.connection import BOARD
from pencilzero.envs.geometry.groups import NO_GROUP, label_groups
from pencilzero.envs.geometry.hexagons import HEX_STEPS, Hexagon, HexGrid, Triangle
from pencilzero.envs.geometry.sides import FAR, distances

TOUCHING = [[0, 1, 1], [1, 1, 1], [1, 1, 0]]


def after(name, moves, **options):
    return pz.make(name, **options).initial().play_all(moves)


def marked(state, plane):
    values = state.observation()[state.game.encoding.planes.index(plane)]
    return {state.game.rules.grid.name(cell) for cell in np.flatnonzero(values)}


@given(st.lists(st.integers(0, 2), min_size=25, max_size=25))
def test_groups_agree_with_scipy(stones):
    board = np.array(stones, np.int16)
    labels, sizes = label_groups(board, HexGrid(5, 5).neighbours(HEX_STEPS))
    assert board.tolist() == stones
    assert ((labels == NO_GROUP) == (board == 0)).all()
    for stone in 1, 2:
        expected, count = ndimage.label(board.reshape(5, 5) == stone, TOUCHING)
        for group in range(1, count + 1):
            cells = np.flatnonzero(expected == group)
            assert set(labels[cells]) == {cells[0]}
            assert sizes[cells[0]] == len(cells)


@pytest.mark.parametrize(
    ("grid", "cells", "symmetries"),
    [(HexGrid(4, 4), 16, 3), (Triangle(4, 4), 10, 5), (Hexagon.of_side(5), 61, 11)],
)
def test_boards_have_their_cells_and_symmetries(grid, cells, symmetries):
    assert (len(grid.members()), len(grid.symmetries())) == (cells, symmetries)


def test_two_distance_takes_the_second_best_neighbour():
    tables = pz.make("hex", size=4).rules.tables()
    board = np.zeros(16, np.int16)

    def from_the_first_row(ways):
        found = distances(board, tables.region, tables.goals[0], 1, ways)
        return found[0].reshape(4, 4).tolist()

    assert from_the_first_row(1) == [[1] * 4, [2] * 4, [3] * 4, [4] * 4]
    assert from_the_first_row(2)[:3] == [[1, 1, 1, 1], [2, 2, 2, 3], [3, 3, 4, 5]]
    board[[4, 5, 6]] = 2  # a wall with one gap
    assert from_the_first_row(1)[2] == [5, 4, 3, 3]
    assert from_the_first_row(2)[2] == [FAR] * 4


@pytest.mark.parametrize(
    ("name", "size", "moves", "returns"),
    [
        ("hex", 3, "c1 a1 b2 a2 a3", (1, -1)),
        ("hex", 3, "a1 a2 b1 b2 c1 c2", (-1, 1)),
        ("y", 3, "a1 b2 b1 a2 c1", (1, -1)),
        ("bridg_it", 2, "b2 d2 b4", (1, -1)),
        ("bridg_it", 2, "b4 b2 c3 d2", (-1, 1)),
    ],
)
def test_a_connection_wins(name, size, moves, returns):
    assert after(name, moves, size=size).returns == returns


def test_the_long_diagonal_of_hex_is_no_chain():
    assert not after("hex", "a1 a2 b2 a3 c3", size=3).is_over


@pytest.mark.parametrize(
    ("name", "size", "winning"),
    [("hex", 4, {"a4", "b3", "c2", "d1"}), ("y", 5, {"b2", "b3", "c2"})],
)
def test_published_winning_openings(name, size, winning):
    start = pz.make(name, size=size).initial()
    assert {m for m in start.legal_moves() if pz.solve(start.play(m))[0] == 1} == winning


def test_the_first_seat_wins_bridg_it():
    assert pz.solve(pz.make("bridg_it", size=3).initial()) == (1, -1)


def test_swap_keeps_the_board_and_trades_colours():
    before = after("hex", "b1", size=3, swap=True)
    swapped = before.play("swap")
    assert (swapped.array[BOARD:] == before.array[BOARD:]).all()
    assert (swapped.to_move, marked(swapped, "opponent's stones")) == (0, {"b1"})
    assert swapped.play_all("a1 b2 a2 b3").returns == (-1, 1)


@pytest.mark.parametrize(
    ("name", "moves", "offered"), [("y", "a1 b1 c1 a2", 1), ("bridg_it", "b2 d2 f2 c3", 3)]
)
def test_swap_is_offered_once(name, moves, offered):
    for count in range(5):
        state = after(name, moves.split()[:count], size=4, swap=True)
        assert ("swap" in state.legal_moves()) == (count == offered)
    with pytest.raises(UserError, match=f"only as move {offered + 1}"):
        state.play("swap")


def test_planes_show_what_is_joined_to_each_side():
    state = after("hex", "b1 a3 b2 b3 d4 d1", size=4)
    assert marked(state, "own: stones joined to side 1") == {"b1", "b2"}
    assert marked(state, "own: stones joined to side 2") == {"d4"}
    assert marked(state, "opponent: stones joined to side 1") == {"a3", "b3"}
    assert marked(state, "opponent: stones joined to side 2") == {"d1"}


@pytest.mark.parametrize("name", ["hex", "bridg_it"])
def test_transposed_white_sees_what_black_sees(name):
    game = pz.make(name, size=4)
    plane, images = game.encoding.reflection.plane, game.encoding.reflection.actions
    first, second, third = 1, 6, 8
    white = game.initial().play_all(game.actions[action] for action in (first, second, third))
    array = white.array.copy()
    array[0], array[BOARD:] = 0, (3 - white.array[BOARD:][game.rules.grid.transpose()]) % 3
    black = pz.State(game, array)
    differ = (white.observation().transpose(0, 2, 1) != black.observation()).any(axis=(1, 2))
    assert [name for name, differs in zip(game.encoding.planes, differ) if differs] == [plane]
    assert sorted(images[white.legal_actions]) == list(black.legal_actions)


@pytest.mark.parametrize(("name", "centre", "corner"), [("hex", "d4", "a1"), ("y", "c3", "a1")])
def test_the_heuristic_prefers_the_centre(name, centre, corner):
    good, bad = after(name, centre, size=7), after(name, corner, size=7)
    assert good.heuristic(0) > bad.heuristic(0)
    assert good.heuristic(0) == -good.heuristic(1) > 0


@pytest.mark.parametrize(
    ("moves", "winner"),
    [
        ("a3 c1 b3 e1 c3 a5 d3 c5 e3", 2),  # Blue joins its own sides, and Green's too
        ("c1 a3 c2 a4 c3 e1 c4 e2 c5", 2),  # Blue joins its own sides, and Red's too
        ("e1 a3 d2 a4 c3 c1 b4 e3 a5", 0),  # Blue joins both others' sides; Red moves next
        ("d1 a3 c2 a4 c3 e1 c4 e2 b5", 0),  # Blue joins only Red's sides
        ("d1 a3 c2 c1 c3 e1 b4 c5 a4 e2 d3 a5 d4", 0),  # Red makes a fork
    ],
)
def test_who_wins_triskelion(moves, winner):
    returns = after("triskelion", moves, size=3).returns
    assert returns == tuple(1 if seat == winner else -0.5 for seat in range(3))


@pytest.mark.parametrize("name", ["hex", "y", "bridg_it", "triskelion", "product"])
@pytest.mark.parametrize("size", [1, 27])
def test_a_size_out_of_range_is_refused(name, size):
    with pytest.raises(UserError, match="size must be from 2 to"):
        pz.make(name, size=size)
