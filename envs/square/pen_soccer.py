"""Pen Soccer."""

from functools import cached_property

import numpy as np

from pencilzero.envs.core import (
    MOVER,
    BoardPlan,
    Disc,
    Encoding,
    Ending,
    Hooks,
    Ink,
    Ints,
    Label,
    Mark,
    Mask,
    Patch,
    Picture,
    Place,
    Point,
    Reflection,
    Rules,
    Stroke,
    Stuck,
    Symmetry,
    UserError,
    blank,
    box,
    compiled,
    end_if_won,
    end_turn,
    option,
    squash,
    win,
)
from pencilzero.envs.geometry.grid import KING, OFF_BOARD, Grid
from pencilzero.envs.square._pitch import (
    BALL,
    DRAWN,
    ENDED,
    FLIPPED,
    KICKS,
    NO_GOAL,
    Tables,
    bounces,
    is_open,
    reach,
)
from pencilzero.envs.square._pitch_planes import HERE, PLANES, SOUTH, encode
from pencilzero.envs.square._segments import Segments

INKS: tuple[Ink, Ink] = "blue", "red"


@compiled
def legal(state: Ints, t: Tables, mask: Mask) -> None:
    for kick in range(len(mask)):
        mask[kick] = is_open(state, t, state[BALL], kick)


@compiled
def apply(state: Ints, t: Tables, kick: int) -> None:
    landing = t.ahead[state[BALL], kick]
    if t.scorer[landing] != NO_GOAL:
        win(state, t.scorer[landing])
    elif not bounces(state, t, landing):
        end_turn(state)
    state[DRAWN + t.segment[state[BALL], kick]] = 1
    state[BALL] = landing


@compiled
def heuristic(state: Ints, t: Tables, seat: int) -> float:
    """How far up the pitch the mover can end this turn, a goal or a dead end aside."""
    mover, best = state[MOVER], -20.0
    for point, found in enumerate(reach(state, t)):
        if found == ENDED and t.scorer[point] == mover:
            best = 20.0
        elif found == ENDED and t.scorer[point] == NO_GOAL:
            best = max(best, t.northing[point] if mover == 0 else -t.northing[point])
    return squash(best if seat == mover else -best)


class PenSoccer(Rules, name="pen_soccer"):
    """Get the ball into the far goal: Blue attacks north, and Red south.

    The ball starts on the centre point. Kick it to one of the eight neighbouring points, and
    draw its path. A kick may not leave the pitch, run along its boundary (the goals' side walls
    included) or repeat a segment already drawn; it may cross one. If the ball lands on the
    boundary (the posts included, the middle of a goal mouth not) or on a point that the path
    already touches, it bounces: you kick again. A player who must kick and cannot loses.
    """

    width: int = option(8, "squares across the pitch; even", within=(2, 30))
    length: int = option(10, "squares from goal line to goal line; even", within=(2, 40))

    hooks = Hooks(legal, apply, encode, heuristic)
    samples = ({"width": 4, "length": 4}, {"width": 2, "length": 6})
    notation = "A move is one kick: `n`, `ne`, `e`, `se`, `s`, `sw`, `w` or `nw`."
    house_rules = (
        "A ball in the north goal wins for Blue and in the south one for Red, whoever kicked it."
    )
    inventor = "traditional"
    seat_names = "Blue", "Red"

    def __post_init__(self) -> None:
        for name, squares in ("width", self.width), ("length", self.length):
            if squares % 2:
                raise UserError(f"{name} must be even, so that there is a centre, not {squares}")

    @property
    def grid(self) -> Grid:
        """The points, with a row behind each goal line."""
        return Grid(self.length + 3, self.width + 1)

    @cached_property
    def segments(self) -> Segments:
        return Segments(self.grid, KING[:4])

    @property
    def centre(self) -> Point:
        return self.grid.centre(self.grid.cells // 2)

    def is_inside(self, at: Point) -> bool:
        """Whether a place in the picture is within the pitch or a goal, and on no boundary."""
        across, along = abs(at[0] - self.centre[0]), abs(at[1] - self.centre[1])
        on_pitch = across < self.width / 2 and along < self.length / 2
        return on_pitch or (across < 1 and along < self.length / 2 + 1)

    @cached_property
    def pitch(self) -> Tables:
        grid, segments = self.grid, self.segments
        ahead = grid.neighbours(KING)
        segment = np.full_like(ahead, OFF_BOARD)
        for number, (first, second) in enumerate(segments.ends):
            if self.is_inside(segments.middle(number)):
                kick = segments.direction[number]
                segment[first, kick] = segment[second, kick + len(KICKS) // 2] = number
        in_play = (segment != OFF_BOARD).any(axis=1)
        inside = np.array([self.is_inside(grid.centre(point)) for point in range(grid.cells)])
        northing = np.repeat(np.linspace(-1, 1, grid.rows), grid.cols)
        scorer = np.select([in_play & (northing == 1), in_play & (northing == -1)], [0, 1], NO_GOAL)
        return Tables(ahead, segment, in_play & ~inside, scorer, northing)

    def tables(self) -> Tables:
        return self.pitch

    def setup(self) -> Ints:
        state = blank(DRAWN + len(self.segments))
        state[BALL] = self.grid.cells // 2
        return state

    def actions(self) -> tuple[str, ...]:
        return KICKS

    def longest(self) -> int:
        return int(np.count_nonzero(self.pitch.segment != OFF_BOARD)) // 2

    def when_stuck(self) -> Stuck:
        return Stuck.LOSES

    def encoding(self) -> Encoding:
        spots = [[(kick, point) for point in range(self.grid.cells)] for kick in range(len(KICKS))]
        reflection = Reflection(PLANES[SOUTH], "flip", np.array(FLIPPED))
        return Encoding(PLANES, self.grid.shape, spots, PLANES[HERE], reflection=reflection)

    def symmetries(self) -> list[Symmetry]:
        points = self.grid.mirror()
        kicks = np.array([KING.index((-across, up)) for across, up in KING])
        return [Symmetry(kicks, {DRAWN: self.segments.images(points)}, {BALL: points})]

    def why_illegal(self, state: Ints, action: int) -> str:
        if self.pitch.segment[state[BALL], action] == OFF_BOARD:
            return "a kick may not leave the pitch or run along its boundary"
        return "that segment is already drawn"

    def draw(self, state: Ints) -> Picture:
        grid, ball = self.grid, int(state[BALL])
        picture = self._empty_pitch()
        for segment in np.flatnonzero(state[DRAWN:]).tolist():
            picture.add(Stroke(self.segments.points(segment), ink="black", weight=1.8))
        for kick, landing in zip(KICKS, self.pitch.ahead[ball].tolist()):
            if landing != OFF_BOARD:
                picture.add(Disc(grid.centre(landing), 0.45, ink=None, target=kick))
        picture.add(Disc(grid.centre(ball), 0.2, fill="white", weight=1.8))
        return picture

    def click_help(self, state: Ints) -> str:
        segments = self.pitch.segment[state[BALL]]
        touches = state[DRAWN + segments[segments != OFF_BOARD]].sum()
        if touches > 1 or (touches and self.pitch.on_boundary[state[BALL]]):
            return "The ball has bounced, so kick again: choose a marked point."
        return "Choose a marked point to kick to. On the path or the boundary, you kick again."

    def explain_end(self, state: Ints, winner: int | None) -> Ending:
        ball = [Disc(self.grid.centre(int(state[BALL])), 0.42, ink="red", weight=2.5)]
        if self.pitch.scorer[state[BALL]] == NO_GOAL:
            return Ending(f"{self.seat_names[state[MOVER]]} has no kick left.", ball)
        return Ending(f"The ball is in the goal that {self.seat_names[winner or 0]} attacks.", ball)

    def board_plan(self) -> BoardPlan:
        """Points are named like cells, from `a1` at the lower left, behind the goal line."""
        segments, marks = self.segments, (Mark(0, "empty"), Mark(1, "drawn", ink="black"))
        names, in_play = segments.names(), np.unique(self.pitch.segment)[1:].tolist()
        places = [Place(names[n], DRAWN + n, marks, Stroke(segments.points(n))) for n in in_play]
        points = np.flatnonzero((self.pitch.segment != OFF_BOARD).any(axis=1)).tolist()
        ball = Place("ball", BALL, [Mark(point, self.grid.name(point)) for point in points])
        return BoardPlan(places, notes=[ball])

    def settle_position(self, state: Ints) -> None:
        scorer = self.pitch.scorer[state[BALL]]
        end_if_won(state, [] if scorer == NO_GOAL else [scorer], "scored")

    def _empty_pitch(self) -> Picture:
        (x, y), side, end = self.centre, self.width / 2, self.length / 2
        picture = Picture(caption="Blue attacks the top goal, and Red the bottom one.")
        for number in np.unique(self.pitch.segment[:, ::2]).tolist():
            if number != OFF_BOARD:
                picture.add(Stroke(self.segments.points(number), ink="faint", weight=0.5))
        picture.add(Disc(self.centre, min(side, end) / 3, ink="faint"))
        picture.add(Stroke([(x - side, y), (x + side, y)], ink="faint"))
        half = [(-side, end), (-1, end), (-1, end + 1), (1, end + 1), (1, end), (side, end)]
        outline = [(x + turn * dx, y + turn * dy) for turn in (1, -1) for dx, dy in half]
        picture.add(Patch(outline, weight=2.6))
        for down, ink, name in zip((-1, 1), INKS, self.seat_names):
            picture.add(Patch(box((x, y + down * (end + 1.12)), 2, 0.16), ink=None, fill=ink))
            picture.add(Label((x, y + down * (end + 1.55)), f"{name} scores", 0.34, ink=ink))
        return picture
