"""Pie: the lazy caterer's problem."""

import math
from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.puzzles._chords import Chords, chords_of, concurrent
from pencilzero.envs.puzzles._puzzle import Puzzle

MADE, PIECES, IS_CUT = kit.fields(3)
RADIUS = 4.0
PLANES = (
    "cuts made",
    "share of the cuts made that this one would cross, at points of their own",
    "share of the cuts still to make",
    "no piece has been missed so far",
)
CUTS, CROSSINGS, CUTS_LEFT, ON_COURSE = range(len(PLANES))


class Tables(NamedTuple):
    cuts: int
    chords: Chords


@kit.compiled
def most_pieces(cuts: int) -> int:
    return 1 + cuts * (cuts + 1) // 2


@kit.compiled
def cuts_made(state: kit.Ints) -> kit.Table:
    made, found = np.empty(state[MADE], np.int64), 0
    for chord in range(len(state) - IS_CUT):
        if state[IS_CUT + chord]:
            made[found] = chord
            found += 1
    return made


@kit.compiled
def crossings(chords: Chords, made: kit.Table, chord: int) -> int:
    """At how many different points a new cut crosses those made. It adds one piece more."""
    points = 0
    for index, cut in enumerate(made):
        is_new = chords.crosses[chord, cut] != 0
        for earlier in made[:index]:
            if is_new and chords.crosses[chord, earlier] and chords.crosses[cut, earlier]:
                is_new = not concurrent(chords, chord, cut, earlier)
        points += is_new
    return points


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for chord in range(len(mask)):
        mask[chord] = state[MADE] < t.cuts and not state[IS_CUT + chord]


@kit.compiled
def apply(state: kit.Ints, t: Tables, chord: int) -> None:
    state[PIECES] += 1 + crossings(t.chords, cuts_made(state), chord)
    state[IS_CUT + chord] = 1
    state[MADE] += 1
    if state[PIECES] == most_pieces(t.cuts):
        kit.win(state, 0)


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    made = cuts_made(state)
    for chord in range(planes.shape[1]):
        if state[IS_CUT + chord]:
            planes[CUTS, chord] = 1.0
        else:
            planes[CROSSINGS, chord] = crossings(t.chords, made, chord) / max(len(made), 1)
        planes[CUTS_LEFT, chord] = 1 - len(made) / t.cuts
        planes[ON_COURSE, chord] = state[PIECES] == most_pieces(len(made))


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """The share of the most pieces. Until the end, ties go to cuts that are easy to cross."""
    chords, crossing_all = len(t.chords.ends), 0
    if state[MADE] < t.cuts:
        made = cuts_made(state)
        for chord in range(chords):
            crossed = 0
            for cut in made:
                crossed += t.chords.crosses[cut, chord]
            crossing_all += crossed == len(made)
    return (state[PIECES] + crossing_all / (chords + 1)) / most_pieces(t.cuts)


class Pie(Puzzle, name="pie"):
    """Cut the pie into as many pieces as can be: 11 with four cuts, 1 + n(n+1)/2 with n.

    A cut is a straight line between two of the points on the rim. Three cuts through one point,
    or two that meet on the rim, make fewer pieces.
    """

    cuts: int = kit.option(4, "cuts to make", changes="rules", within=(1, 12))
    points: int = kit.option(
        None, "points on the rim; by default three for each cut", within=(3, 36)
    )

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = ({"cuts": 2}, {"cuts": 4, "points": 8})
    notation = "`2-7` cuts from point 2 to point 7, the smaller first. Points count clockwise."
    house_rules = "A cut joins two of some evenly spaced points on the rim."
    click_hint = "Choose two points on the rim to cut between."
    illegal = "that cut has been made"

    def __post_init__(self) -> None:
        self.settle("points", 3 * self.cuts)
        if math.comb(self.points, 2) < self.cuts:
            raise kit.UserError(f"points={self.points} is too few for {self.cuts} different cuts")

    @property
    def ends(self) -> list[list[int]]:
        return chords_of(self.points).ends.tolist()

    def tables(self) -> Tables:
        return Tables(self.cuts, chords_of(self.points))

    def setup(self) -> kit.Ints:
        state = kit.blank(IS_CUT + len(self.ends))
        state[PIECES] = 1
        return state

    def actions(self) -> list[str]:
        return [f"{low + 1}-{high + 1}" for low, high in self.ends]

    def longest(self) -> int:
        return self.cuts

    def encoding(self) -> kit.Encoding:
        return kit.Encoding(PLANES, (len(self.ends),))

    def symmetries(self) -> list[kit.Symmetry]:
        low, high = chords_of(self.points).ends.T
        number = np.zeros((self.points, self.points), int)
        number[low, high] = number[high, low] = np.arange(len(low))
        rim = np.arange(self.points)
        turns = [np.roll(order, by) for order in (rim, rim[::-1]) for by in rim]
        images = [number[turn[low], turn[high]] for turn in turns[1:]]
        return [kit.Symmetry(chords, {IS_CUT: chords}) for chords in images]

    def position(self, point: int, radius: float = RADIUS) -> kit.Point:
        angle = math.tau * point / self.points
        return radius * math.sin(angle), -radius * math.cos(angle)

    def caption(self, state: kit.Ints) -> str:
        most = sum(range(self.cuts + 1)) + 1
        return f"Pieces: {state[PIECES]} of {most}. Cuts left: {self.cuts - state[MADE]}."

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        verdict = "though more are possible" if winner is None else "which is the most"
        return kit.Ending(f"The cuts have made {state[PIECES]} pieces, {verdict}.")

    def board_plan(self) -> kit.BoardPlan:
        marks = kit.Mark(0, "empty"), kit.Mark(1, "cut", ink="pencil")
        places = [
            kit.Place(name, IS_CUT + n, marks, kit.Stroke([self.position(point) for point in ends]))
            for n, (name, ends) in enumerate(zip(self.actions(), self.ends))
        ]
        return kit.BoardPlan(places, instead="give the moves that lead to it")

    def text(self, state: kit.Ints) -> str:
        made = [move for move, is_cut in zip(self.actions(), state[IS_CUT:]) if is_cut]
        return f"Points 1 to {self.points}. Cuts: {' '.join(made) or 'none'}\n{self.caption(state)}"

    def draw(self, state: kit.Ints) -> kit.Picture:
        pie = kit.Disc((0, 0), RADIUS, fill="yellow")
        picture = kit.Picture([pie], caption=self.caption(state))
        for move, ends, is_cut in zip(self.actions(), self.ends, state[IS_CUT:]):
            picture.clicks[move] = tuple(move.split("-"))
            if is_cut:
                picture.add(kit.Stroke([self.position(point) for point in ends], weight=1.6))
        for point in range(self.points):
            picture.add(kit.Disc(self.position(point), 0.22, fill="paper", target=str(point + 1)))
            picture.add(kit.Label(self.position(point, RADIUS + 0.6), str(point + 1), ink="faint"))
        return picture
