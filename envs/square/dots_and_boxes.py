"""Dots and Boxes."""

import numpy as np

from pencilzero.base.caching import cached_property
from pencilzero.envs import kit
from pencilzero.envs.square._box_drawings import rows_of_drawing
from pencilzero.envs.square._chain_planes import PLANES, encode
from pencilzero.envs.square._chains import BOXES, BOXES_LEFT, LEAD, TAKEN, Tables, boxes_on_offer

INKS: tuple[kit.Ink, kit.Ink] = "blue", "red"


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    for line in range(len(mask)):
        mask[line] = not state[t.first_line + line]


@kit.compiled
def apply(state: kit.Ints, t: Tables, line: int) -> None:
    boxes, scored = state[BOXES:], 0
    state[t.first_line + line] = 1
    for square in t.beside[line]:
        if square != kit.OFF_BOARD:
            boxes[square] += 1
            if boxes[square] == TAKEN:
                boxes[square] += state[kit.MOVER]
                scored += 1
    state[LEAD] += scored if state[kit.MOVER] == 0 else -scored
    state[BOXES_LEFT] -= scored
    if state[BOXES_LEFT] == 0:
        kit.win_by_margin(state, state[LEAD])
    elif not scored:
        kit.end_turn(state)


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """The lead, once the mover has taken every box on offer."""
    on_offer = boxes_on_offer(state, t)
    lead = state[LEAD] + (on_offer if state[kit.MOVER] == 0 else -on_offer)
    own = lead if seat == 0 else -lead
    return own / (t.full_margin + 1) if t.full_margin else kit.squash(own / 4)


class DotsAndBoxes(kit.MostPointsWin, name="dots_and_boxes"):
    """Complete more boxes than your opponent.

    Take turns to join two adjacent dots, across or up. A line that completes one or two boxes
    scores them, and you must then move again; you need not take a box that is on offer. When
    every line is drawn, more boxes win, and equal numbers are a draw.
    """

    rows: int = kit.option(5, "rows of boxes", within=(1, 16))
    cols: int = kit.option(5, "columns of boxes", within=(1, 16))

    other_names = "Squares", "Pigs in a Pen"
    hooks = kit.Hooks(legal, apply, encode, heuristic)
    samples = ({"rows": 2, "cols": 2}, {"rows": 2, "cols": 3}, {"rows": 1, "cols": 1})
    title = "Dots and Boxes"
    notation = "Dots are named like cells. A line is `a1-b1` or `a1-a2`, left or lower dot first."
    inventor = "Édouard Lucas"
    seat_names = "Blue", "Red"
    click_hint = "Choose the gap between two dots. If that completes a box, you move again."
    illegal = "that line is already drawn"

    @property
    def dots(self) -> kit.Grid:
        return kit.Grid(self.rows + 1, self.cols + 1)

    @property
    def boxes(self) -> kit.Grid:
        return kit.Grid(self.rows, self.cols)

    @cached_property
    def segments(self) -> kit.Segments:
        return kit.Segments(self.dots)

    @property
    def first_line(self) -> int:
        return BOXES + self.boxes.cells

    def tables(self) -> Tables:
        lines, up = self.segments, self.dots.cols
        dots = [self.dots.cell(*self.boxes.coordinates(b)) for b in range(self.boxes.cells)]
        outline = (0, 1), (up, up + 1), (0, up), (1, up + 1)
        sides = np.array([[lines.between(dot + a, dot + b) for a, b in outline] for dot in dots])
        beside = np.full((len(lines), 2), kit.OFF_BOARD)
        for side in range(len(outline)):
            beside[sides[:, side], side % 2] = range(self.boxes.cells)
        places = lines.direction, lines.first, np.array(dots)
        return Tables(self.first_line, beside, sides, *places, self.full_margin())

    def setup(self) -> kit.Ints:
        state = kit.blank(self.first_line + len(self.segments))
        state[BOXES_LEFT] = self.boxes.cells
        return state

    def actions(self) -> list[str]:
        return self.segments.names()

    def longest(self) -> int:
        return len(self.segments)

    def widest_margin(self) -> int:
        return self.boxes.cells

    def scores(self, state: kit.Ints) -> list[int]:
        return [int((state[BOXES : self.first_line] == TAKEN + seat).sum()) for seat in range(2)]

    def encoding(self) -> kit.Encoding:
        return kit.Encoding(PLANES, self.dots.shape, self.segments.spots())

    def symmetries(self) -> list[kit.Symmetry]:
        images = zip(map(self.segments.images, self.dots.symmetries()), self.boxes.symmetries())
        return [
            kit.Symmetry(lines, {BOXES: boxes, self.first_line: lines}) for lines, boxes in images
        ]

    def draw(self, state: kit.Ints) -> kit.Picture:
        owners = (state[BOXES : self.first_line] - TAKEN).tolist()
        score = [f"{name} {count}" for name, count in zip(self.seat_names, self.scores(state))]
        picture = kit.Picture([*self.dots.labels(0.55)], caption=", ".join(score))
        for square, seat in enumerate(owners):
            if seat >= 0:
                centre = self._middle_of(square)
                picture.add(kit.Patch(kit.box(centre, 0.76, 0.76), ink=None, fill=INKS[seat]))
                picture.add(kit.Label(centre, self.seat_names[seat][0], ink="paper"))
        for line, move in enumerate(self.actions()):
            if state[self.first_line + line]:
                picture.add(kit.Stroke(self.segments.points(line), weight=2.2))
            picture.add(kit.Patch(self.segments.band(line), ink=None, target=move))
        for dot in self.dots.members():
            picture.add(kit.Disc(self.dots.centre(dot), 0.07, fill="black"))
        return picture

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending:
        blue, red = self.scores(state)
        return kit.Ending(f"Every line is drawn. The boxes are {blue} for Blue, and {red} for Red.")

    def board_plan(self) -> kit.BoardPlan:
        """A box is named like its lower left dot. An open one may have up to three sides."""
        lines, grid = self.segments, self.dots
        owners = [kit.Mark(TAKEN + seat, ink, ink[0].upper(), ink) for seat, ink in enumerate(INKS)]
        empty, *open_boxes = (kit.Mark(sides, "empty", ".") for sides in range(TAKEN))
        marks = [empty, *owners, *open_boxes]
        places, picture = [], np.full((2 * self.rows + 1, 2 * self.cols + 1), "+", object)
        for line, name in enumerate(self.actions()):
            drawn = empty, kit.Mark(1, "drawn", "-|"[lines.direction[line]], "pencil")
            stroke = kit.Stroke(lines.points(line))
            places.append(kit.Place(name, self.first_line + line, drawn, stroke))
            picture[tuple(round(2 * at) for at in lines.middle(line)[::-1])] = name
        for square in range(self.boxes.cells):
            name, centre = grid.name(self.tables().box_dot[square]), self._middle_of(square)
            patch = kit.Patch(kit.box(centre, 0.6, 0.6))
            places.append(kit.Place(name, BOXES + square, marks, patch))
            picture[round(2 * centre[1]), round(2 * centre[0])] = name
        return kit.BoardPlan(places, picture.tolist(), tidy=rows_of_drawing)

    def settle_position(self, state: kit.Ints) -> None:
        t, boxes = self.tables(), state[BOXES : self.first_line]
        for square, sides in enumerate(state[self.first_line :][t.sides].sum(axis=1)):
            name = self.dots.name(t.box_dot[square])
            if (sides == TAKEN) != (boxes[square] >= TAKEN):
                problem = "is complete, and needs its owner" if sides == TAKEN else "lacks a side"
                raise kit.UserError(f"the box to the upper right of {name} {problem}")
            boxes[square] = boxes[square] if sides == TAKEN else sides
        blue, red = self.scores(state)
        state[LEAD], state[BOXES_LEFT] = blue - red, self.boxes.cells - blue - red
        if state[BOXES_LEFT] == 0:
            kit.end_by_margin(state, blue - red)

    def _middle_of(self, square: int) -> kit.Point:
        col, row = self.boxes.coordinates(square)
        return self.dots.point(col + 0.5, row + 0.5)
