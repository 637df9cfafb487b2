import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError
from pencilzero.envs.puzzles._chords import chords_of
from pencilzero.envs.puzzles.pie import PIECES, crossings


@pytest.mark.parametrize(
    ("moves", "pieces"),
    [
        ("1-7 4-10", 4),
        ("1-7 1-5", 3),
        ("1-3 5-9", 3),
        ("1-7 3-9 5-11", 6),  # through the centre
        ("1-7 2-10 4-12", 6),  # through another point
        ("1-7 3-9 5-11 4-10", 8),
        ("6-12 5-11 4-9 3-7", 11),
    ],
)
def test_pieces_are_counted(moves, pieces):
    assert pz.make("pie").initial().play_all(moves).array[PIECES] == pieces


@pytest.mark.parametrize(("points", "regions"), [(5, 16), (6, 30), (8, 88), (12, 456), (18, 2484)])
def test_all_chords_make_the_known_number_of_regions(points, regions):
    """Poonen and Rubinstein's counts for a regular polygon, and the segments outside it."""
    chords = chords_of(points)
    added = (1 + crossings(chords, np.arange(cut), cut) for cut in range(len(chords.ends)))
    assert 1 + sum(added) == regions


@given(st.lists(st.integers(0, 65), min_size=4, max_size=4, unique=True))
def test_the_order_of_cuts_does_not_matter(cuts):
    game = pz.make("pie")
    moves = [game.actions[cut] for cut in cuts]
    (end,) = {game.initial().play_all(order) for order in itertools.permutations(moves)}
    share = end.array[PIECES] / 11
    assert end.returns[0] == pytest.approx(1 if share == 1 else share - 1, abs=1e-3)


@pytest.mark.parametrize("cuts", range(1, 13))
def test_the_default_points_reach_the_maximum(cuts):
    assert pz.solve(pz.make("pie", cuts=cuts).initial(), megabytes=16) == (1,)


def test_six_points_allow_only_six_pieces_with_three_cuts():
    (best,) = pz.solve(pz.make("pie", cuts=3, points=6).initial(), megabytes=16)
    assert best == pytest.approx(6 / 7 - 1, abs=1e-3)


def test_too_few_points_are_refused():
    with pytest.raises(UserError, match="points=3 is too few for 4"):
        pz.make("pie", points=3)
