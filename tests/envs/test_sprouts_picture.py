from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import distance

import pencilzero as pz
from pencilzero.envs.checking.playouts import random_games
from pencilzero.envs.core.picture import Disc, Stroke
from pencilzero.envs.graphs._sprouts.layout import heading, lay_out
from pencilzero.envs.graphs._sprouts.reading import Reading
from pencilzero.envs.graphs._sprouts.sheet import NONE, UNDECIDED
from pencilzero.kit import Rules

PIXEL = 0.05


def positions(spots, games):
    visits = random_games(pz.make("sprouts", spots=spots), games, seed=spots)
    return dict.fromkeys(visit.state for visit in visits)


def curves(picture):
    strokes = [shape for shape in picture.shapes if isinstance(shape, Stroke)]
    return [[complex(*point) for point in stroke.points] for stroke in strokes]


def crossings(lines):
    starts, ends = np.array([pair for line in lines for pair in pairwise(line)]).reshape(-1, 2).T

    def side(points):
        return ((ends - starts).conj()[:, None] * (points - starts[:, None])).imag

    straddles = side(starts) * side(ends) < -1e-14
    return (straddles & straddles.T).sum() // 2


def traced(lines):
    """Points along the lines, less than a pixel apart."""
    pairs = [pair for line in lines for pair in pairwise(line)]
    runs = [np.linspace(a, b, 2 + int(2 * abs(b - a) / PIXEL)) for a, b in pairs]
    return np.concatenate([[], *runs])


def areas(lines, probes):
    """Which white area of the page each probe lies in, by flood fill."""
    points = np.concatenate([probes, traced(lines)])
    x, y = (2 + ((axis - axis.min()) / PIXEL).astype(int) for axis in (points.real, points.imag))
    page = np.ones((x.max() + 3, y.max() + 3), bool)
    page[x[len(probes) :], y[len(probes) :]] = False
    return ndimage.label(page)[0][x, y][: len(probes)].tolist()


def check_drawing(state):
    sheet, picture = Reading(state.array), state.picture()
    lines, layout = curves(picture), lay_out(sheet)
    assert len(lines) == 2 * (len(sheet.spots) - state.game.options["spots"])
    assert crossings(lines) == 0
    for line in lines:
        steps = np.diff(line)
        assert np.abs(np.angle(steps[1:] / steps[:-1], deg=True)).max() < 40

    # The areas that the eye finds are the regions of the rules.
    probes = [
        layout.spots[c // 3] + (0.2 * heading(sheet, layout, c) if sheet.ends(c // 3) else 0)
        for c in sheet.corners
    ]
    regions = [sheet.region[0 if sheet.region[c] == UNDECIDED else c] for c in sheet.corners]
    found = areas(lines, probes)
    assert len(set(zip(regions, found))) == len(set(regions)) == len(set(found) - {0})

    # No disc covers another, or a line that does not end in it.
    discs = [shape for shape in picture.shapes if isinstance(shape, Disc)]
    reach = distance.pdist([[disc.radius] for disc in discs], lambda a, b: a[0] + b[0])
    assert (distance.pdist([disc.centre for disc in discs]) > reach - 1e-9).all()
    for line in lines:
        dots = traced([line])
        for disc in discs:
            centre = complex(*disc.centre)
            assert centre in (line[0], line[-1]) or np.abs(dots - centre).min() > disc.radius


def test_the_crossing_counter_sees_a_crossing():
    assert crossings([[0, 1 + 1j], [1, 1j], [1 + 1j, 2]]) == 1


@pytest.mark.parametrize(("spots", "games"), [(1, 3), (2, 10), (3, 4), (4, 2), (5, 2), (6, 2)])
def test_drawings_are_true_smooth_and_uncrossed(spots, games):
    for state in positions(spots, games):
        if Reading(state.array).start == NONE:
            check_drawing(state)


@pytest.mark.slow
@pytest.mark.parametrize(("spots", "games"), [(6, 10), (8, 3), (12, 1)])
def test_large_drawings_are_true_smooth_and_uncrossed(spots, games):
    test_drawings_are_true_smooth_and_uncrossed(spots, games)


def test_every_decision_is_one_click():
    for state in positions(4, 3):
        targets = {shape.target for shape in state.picture().shapes} - {None}
        assert targets >= set(state.legal_moves())
        for other in targets - set(state.legal_moves()):  # A click there is told why not.
            with pytest.raises(ValueError, match="is illegal") as refusal:
                state.play(other)
            assert Rules.illegal not in str(refusal.value)


def test_the_drawing_holds_still_between_the_two_ends_of_a_curve():
    state = pz.make("sprouts", spots=3).initial().play_all("1a 2a")
    assert curves(state.play("1a").picture()) == curves(state.picture())
