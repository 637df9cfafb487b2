"""Pen Soccer."""

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.envs import kit
from pencilzero.envs.square import _pitch
from pencilzero.envs.square._pitch import BALL, DRAWN, ENDED, FLIPPED, KICKS, NO_GOAL, Tables
from pencilzero.envs.square._pitch_planes import BOUNCY, HERE, PASSES, PLANES, SOUTH, encode

INKS: tuple[kit.Ink, kit.Ink] = "blue", "red"


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for kick in range(len(mask)):
        mask[kick] = _pitch.is_open(state, t, state[BALL], kick)


@kit.compiled
def apply(state: kit.Ints, t: Tables, kick: int) -> None:
    landing = t.ahead[state[BALL], kick]
    if t.scorer[landing] != NO_GOAL:
        kit.win(state, t.scorer[landing])
    elif not _pitch.bounces(state, t, landing):
        kit.end_turn(state)
    state[DRAWN + t.segment[state[BALL], kick]] = 1
    state[BALL] = landing


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """How far up the pitch the mover can end this turn, a goal or a dead end aside."""
    mover, best = state[kit.MOVER], -20.0
    for point, found in enumerate(_pitch.reach(state, t)):
        if found == ENDED and t.scorer[point] == mover:
            best = 20.0
        elif found == ENDED and t.scorer[point] == NO_GOAL:
            best = max(best, t.northing[point] if mover == 0 else -t.northing[point])
    return kit.squash(best if seat == mover else -best)


class PenSoccer(kit.Rules, name="pen_soccer"):
    """Get the ball into the far goal: Blue attacks north, and Red south.

    The ball starts on the centre point. Kick it to one of the eight neighbouring points, and
    draw its path. A kick may not leave the pitch, run along its boundary (the goals' side walls
    included) or repeat a segment already drawn; it may cross one. If the ball lands on the
    boundary (the posts included, the middle of a goal mouth not) or on a point that the path
    already touches, it bounces: you kick again. A player who must kick and cannot loses.
    """

    width: int = kit.option(8, "squares across the pitch; even", within=(2, 30))
    length: int = kit.option(10, "squares from goal line to goal line; even", within=(2, 40))

    other_names = "Paper Soccer", "Paper Football"
    hooks = kit.Hooks(legal, apply, encode, heuristic, narrow=_pitch.narrow)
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
                raise kit.UserError(
                    f"{name} must be even, so that there is a centre, not {squares}"
                )

    @property
    def grid(self) -> kit.Grid:
        """The points, with a row behind each goal line."""
        return kit.Grid(self.length + 3, self.width + 1)

    @cached_property
    def segments(self) -> kit.Segments:
        return kit.Segments(self.grid, kit.KING[:4])

    @property
    def centre(self) -> kit.Point:
        return self.grid.centre(self.grid.cells // 2)

    def is_inside(self, at: kit.Point) -> bool:
        """Whether a place in the picture is within the pitch or a goal, and on no boundary."""
        across, along = abs(at[0] - self.centre[0]), abs(at[1] - self.centre[1])
        on_pitch = across < self.width / 2 and along < self.length / 2
        return on_pitch or (across < 1 and along < self.length / 2 + 1)

    @cached_property
    def pitch(self) -> Tables:
        grid, segments = self.grid, self.segments
        ahead = grid.neighbours(kit.KING)
        segment = np.full_like(ahead, kit.OFF_BOARD)
        for number, (first, second) in enumerate(segments.ends):
            if self.is_inside(segments.middle(number)):
                kick = segments.direction[number]
                segment[first, kick] = segment[second, kick + len(KICKS) // 2] = number
        in_play = (segment != kit.OFF_BOARD).any(axis=1)
        inside = np.array([self.is_inside(grid.centre(point)) for point in range(grid.cells)])
        northing = np.repeat(np.linspace(-1, 1, grid.rows), grid.cols)
        scorer = np.select([in_play & (northing == 1), in_play & (northing == -1)], [0, 1], NO_GOAL)
        return Tables(ahead, segment, in_play & ~inside, scorer, northing)

    def tables(self) -> Tables:
        return self.pitch

    def setup(self) -> kit.Ints:
        state = kit.blank(DRAWN + len(self.segments))
        state[BALL] = self.grid.cells // 2
        return state

    def actions(self) -> tuple[str, ...]:
        return KICKS

    def longest(self) -> int:
        return int(np.count_nonzero(self.pitch.segment != kit.OFF_BOARD)) // 2

    def when_stuck(self) -> kit.Stuck:
        return kit.Stuck.LOSES

    def encoding(self) -> kit.Encoding:
        spots = [[(kick, point) for point in range(self.grid.cells)] for kick in range(len(KICKS))]
        return kit.Encoding(
            PLANES,
            self.grid.shape,
            spots,
            focus=PLANES[HERE],
            reflection=kit.Reflection(PLANES[SOUTH], "flip", np.array(FLIPPED)),
            symbols=(PLANES[BOUNCY], PLANES[PASSES]),
        )

    def symmetries(self) -> list[kit.Symmetry]:
        points = self.grid.mirror()
        kicks = np.array([kit.KING.index((-across, up)) for across, up in kit.KING])
        return [kit.Symmetry(kicks, {DRAWN: self.segments.images(points)}, {BALL: points})]

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        if self.pitch.segment[state[BALL], action] == kit.OFF_BOARD:
            return "a kick may not leave the pitch or run along its boundary"
        return "that segment is already drawn"

    def draw(self, state: kit.Ints) -> kit.Picture:
        grid, ball = self.grid, int(state[BALL])
        picture = self._empty_pitch()
        for segment in np.flatnonzero(state[DRAWN:]).tolist():
            picture.add(kit.Stroke(self.segments.points(segment), ink="black", weight=1.8))
        for kick, landing in zip(KICKS, self.pitch.ahead[ball].tolist()):
            if landing != kit.OFF_BOARD:
                picture.add(kit.Disc(grid.centre(landing), 0.45, ink=None, target=kick))
        picture.add(kit.Disc(grid.centre(ball), 0.2, fill="white", weight=1.8))
        return picture

    def click_help(self, state: kit.Ints) -> str:
        segments = self.pitch.segment[state[BALL]]
        touches = state[DRAWN + segments[segments != kit.OFF_BOARD]].sum()
        if touches > 1 or (touches and self.pitch.on_boundary[state[BALL]]):
            return "The ball has bounced, so kick again: choose a marked point."
        return "Choose a marked point to kick to. On the path or the boundary, you kick again."

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        ball = [kit.Disc(self.grid.centre(int(state[BALL])), 0.42, ink="red", weight=2.5)]
        if self.pitch.scorer[state[BALL]] == NO_GOAL:
            return kit.Ending(f"{self.seat_names[state[kit.MOVER]]} has no kick left.", ball)
        scorer = self.seat_names[winner or 0]
        return kit.Ending(f"The ball is in the goal that {scorer} attacks.", ball)

    def board_plan(self) -> kit.BoardPlan:
        """Points are named like cells, from `a1` at the lower left, behind the goal line."""
        segments, marks = self.segments, (kit.Mark(0, "empty"), kit.Mark(1, "drawn", ink="black"))
        names, in_play = segments.names(), np.unique(self.pitch.segment)[1:].tolist()
        places = [
            kit.Place(names[n], DRAWN + n, marks, kit.Stroke(segments.points(n))) for n in in_play
        ]
        points = np.flatnonzero((self.pitch.segment != kit.OFF_BOARD).any(axis=1)).tolist()
        ball = kit.Place("ball", BALL, [kit.Mark(point, self.grid.name(point)) for point in points])
        return kit.BoardPlan(places, notes=[ball])

    def settle_position(self, state: kit.Ints) -> None:
        scorer = self.pitch.scorer[state[BALL]]
        kit.end_if_won(state, [] if scorer == NO_GOAL else [scorer], "scored")

    def _empty_pitch(self) -> kit.Picture:
        (x, y), side, end = self.centre, self.width / 2, self.length / 2
        picture = kit.Picture(caption="Blue attacks the top goal, and Red the bottom one.")
        for number in np.unique(self.pitch.segment[:, ::2]).tolist():
            if number != kit.OFF_BOARD:
                picture.add(kit.Stroke(self.segments.points(number), ink="faint", weight=0.5))
        picture.add(kit.Disc(self.centre, min(side, end) / 3, ink="faint"))
        picture.add(kit.Stroke([(x - side, y), (x + side, y)], ink="faint"))
        half = [(-side, end), (-1, end), (-1, end + 1), (1, end + 1), (1, end), (side, end)]
        outline = [(x + turn * dx, y + turn * dy) for turn in (1, -1) for dx, dy in half]
        picture.add(kit.Patch(outline, weight=2.6))
        for down, ink, name in zip((-1, 1), INKS, self.seat_names):
            net = kit.box((x, y + down * (end + 1.12)), 2, 0.16)
            picture.add(kit.Patch(net, ink=None, fill=ink))
            picture.add(kit.Label((x, y + down * (end + 1.55)), f"{name} scores", 0.34, ink=ink))
        return picture
