"""EinStein würfelt nicht."""

from typing import NamedTuple

import numpy as np

from pencilzero.envs import kit
from pencilzero.envs.dice._die import FACES, draw_die

TURN, DIE, PLACED, BOARD = kit.fields(4)
"""Whose turn it is, the roll that is to be played, the cubes set up so far, and the cells."""
CUBES = 6
"""A cell holds 0, or `CUBES` x seat + the cube's number."""
GRID = kit.Grid(5, 5)
CELLS = GRID.cells
STEPS = ((1, 0), (0, -1), (1, -1)), ((0, 1), (-1, 0), (-1, 1))
"""Each seat's directions. Seat 1's are seat 0's on the transposed board."""
HOMES = ("a5", "b5", "c5", "a4", "b4", "a3"), ("e1", "e2", "e3", "d1", "d2", "c1")
INKS: tuple[kit.Ink, kit.Ink] = "blue", "red"
PLANES = (
    "own cubes", "the opponent's cubes",
    "odds that an own cube is rolled", "odds that the opponent's is",
    "those odds of an own cube, by its nearness", "those of the opponent's",
    "own progress without this cube", "the opponent's progress without it",
    "own next roll may land here", "the opponent's may",
    "may move now", "may move now, by its nearness", "may be landed on now", "a cube's number",
    "seat 1 is to move",
)  # fmt: skip
ODDS, NEAR_ODDS, WITHOUT, REACH = range(2, 10, 2)
MOVABLE, NEAR_MOVABLE, LANDING, NUMBER, SECOND = range(10, 15)


class Tables(NamedTuple):
    """Where cubes can go, and which action takes them there."""

    ahead: kit.Table  # [seats, cells, directions]: the next cell, or OFF_BOARD
    move: kit.Table  # [seats, cells, directions]: the action of that step
    origin: kit.Table  # [moves]
    landing: kit.Table  # [moves]
    distance: kit.Table  # [seats, cells]: the steps to the far corner
    homes: kit.Table  # [seats x CUBES]: the cell of each outcome of the set-up


@kit.compiled
def cubes_of(state: kit.Ints, seat: int) -> int:
    """Return the numbers of a seat's cubes, as the set of those bits."""
    bits = 0
    for cell in range(CELLS):
        bits |= 1 << state[BOARD + cell]
    return (bits >> (CUBES * seat)) & 0b1111110


@kit.compiled
def choices(cubes: int, die: int) -> int:
    """Return the cubes that a roll lets move: its own, or else the next higher and lower."""
    higher = lower = die
    while higher <= CUBES and not cubes >> higher & 1:
        higher += 1
    while lower > 0 and not cubes >> lower & 1:
        lower -= 1
    return (1 << higher | 1 << lower) & cubes


@kit.compiled
def number_at(state: kit.Ints, cell: int, seat: int) -> int:
    """Return the number of the seat's cube on a cell, or 0."""
    number = state[BOARD + cell] - CUBES * seat
    return number if 1 <= number <= CUBES else 0


@kit.compiled
def legal(state: kit.Ints, t: Tables, mask: kit.Mask) -> None:
    seat, first_face = state[TURN], len(t.origin)
    if state[PLACED] < 2 * CUBES:
        for home in range(CUBES * seat, CUBES * (seat + 1)):
            mask[first_face + CUBES + home] = state[BOARD + t.homes[home]] == 0
    elif state[kit.MOVER] == kit.CHANCE:
        for face in range(CUBES):
            mask[first_face + face] = True
    else:
        movable = choices(cubes_of(state, seat), state[DIE])
        for cell in range(CELLS):
            for way in range(3 if movable >> number_at(state, cell, seat) & 1 else 0):
                if t.ahead[seat, cell, way] != kit.OFF_BOARD:
                    mask[t.move[seat, cell, way]] = True


@kit.compiled
def apply(state: kit.Ints, t: Tables, action: int) -> None:
    seat, outcome = state[TURN], action - len(t.origin)
    if outcome >= CUBES:
        state[PLACED] += 1
        state[BOARD + t.homes[outcome - CUBES]] = state[PLACED]
        state[TURN] = state[PLACED] // CUBES % 2
    elif outcome >= 0:
        state[kit.MOVER], state[DIE] = seat, outcome + 1
    else:
        state[BOARD + t.landing[action]] = state[BOARD + t.origin[action]]
        state[BOARD + t.origin[action]] = state[DIE] = 0
        state[kit.MOVER], state[TURN] = kit.CHANCE, 1 - seat
        if t.distance[seat, t.landing[action]] == 0 or cubes_of(state, 1 - seat) == 0:
            kit.win(state, seat)


@kit.compiled
def distances_of(state: kit.Ints, t: Tables, seat: int) -> int:
    """Return how far each of a seat's cubes has to go, in four bits for each number."""
    packed = 0
    for cell in range(CELLS):
        number = number_at(state, cell, seat)
        if number:
            packed |= t.distance[seat, cell] << 4 * number
    return packed


@kit.compiled
def nearness(distance: int) -> float:
    """Return 1 for a cube beside the far corner, and half as much for each further step."""
    return 2 / (1 << distance)


@kit.compiled
def progress(cubes: int, distances: int) -> float:
    """Return the expected nearness of the best cube that the next roll lets move."""
    total, below, waiting = 0.0, 0.0, 0
    for number in range(1, CUBES + 1):
        if cubes >> number & 1:
            near = nearness(distances >> 4 * number & 15)
            total, below, waiting = total + near + waiting * max(near, below), near, 0
        else:
            waiting += 1
    return (total + waiting * below) / CUBES


@kit.compiled
def encode(state: kit.Ints, t: Tables, planes: kit.Planes) -> None:
    for side in range(2):
        seat = state[TURN] ^ side
        cubes, distances = cubes_of(state, seat), distances_of(state, t, seat)
        movable = 0 if side else choices(cubes, state[DIE])
        now = progress(cubes, distances)
        for cell in range(CELLS):
            number = number_at(state, cell, seat)
            if not number:
                continue
            rolls = 0
            for die in range(1, CUBES + 1):
                rolls += choices(cubes, die) >> number & 1
            odds, near = rolls / CUBES, nearness(t.distance[seat, cell])
            is_movable = movable >> number & 1
            planes[side, cell], planes[NUMBER, cell] = 1.0, (number - 3.5) / 5
            planes[ODDS + side, cell], planes[NEAR_ODDS + side, cell] = 2 * odds, 4 * odds * near
            planes[WITHOUT + side, cell] = 4 * (progress(cubes ^ 1 << number, distances) - now)
            if is_movable:
                planes[MOVABLE, cell], planes[NEAR_MOVABLE, cell] = 1.0, 2 * near
            for way in range(3):
                onto = t.ahead[seat, cell, way]
                if onto != kit.OFF_BOARD:
                    planes[REACH + side, onto] += 2 * odds
                    planes[LANDING, onto] = max(planes[LANDING, onto], is_movable)
    for cell in range(CELLS):
        planes[SECOND, cell] = state[TURN]


@kit.compiled
def heuristic(state: kit.Ints, t: Tables, seat: int) -> float:
    """Compare how near the cube is that each side can expect to roll, with a bonus for the turn."""
    turn = state[TURN]
    own, other = cubes_of(state, turn), cubes_of(state, 1 - turn)
    if state[DIE]:
        own = choices(own, state[DIE])
    ahead = 1.4 * progress(own, distances_of(state, t, turn))
    behind = progress(other, distances_of(state, t, 1 - turn))
    lead = (ahead - behind) / (ahead + behind + 0.01)
    return lead if seat == turn else -lead


class EinStein(kit.Rules, name="einstein"):
    """Bring a cube to the far corner, or take all of your opponent's.

    Each side has cubes numbered 1 to 6, which chance places in its own corner. Roll the die, and
    move the cube with that number. If it is gone, choose the next higher or the next lower that
    remains. A cube steps one cell towards the far corner: across, along or diagonally. It takes
    any cube that it lands on, your own too.
    """

    hooks = kit.Hooks(legal, apply, encode, heuristic)
    title = "EinStein würfelt nicht"
    notation = (
        "A move is from and to, as in `a5-b4`, and a roll is its number. In the set-up, chance "
        "names a cell for each cube: Blue's 1 to 6, and then Red's."
    )
    inventor = "Ingo Althöfer, 2004"
    seat_names = "Blue", "Red"
    click_hint = "Choose a cube that the roll lets move, and then where it goes."

    def steps(self) -> list[tuple[int, int, int, int]]:
        """List each move as its seat, its cell, its direction, and the cell where it lands."""
        return [
            (seat, cell, way, int(onto))
            for seat, steps in enumerate(STEPS)
            for (cell, way), onto in np.ndenumerate(GRID.neighbours(steps))
            if onto != kit.OFF_BOARD
        ]

    def tables(self) -> Tables:
        seat, origin, way, landing = np.array(self.steps()).T
        move = np.zeros((2, CELLS, 3), int)
        move[seat, origin, way] = range(len(seat))
        cols, rows = np.array([GRID.coordinates(cell) for cell in range(CELLS)]).T
        distance = np.array([np.maximum(4 - cols, rows), np.maximum(cols, 4 - rows)])
        homes = np.array([GRID.names().index(name) for name in (*HOMES[0], *HOMES[1])])
        ahead = np.array([GRID.neighbours(steps) for steps in STEPS])
        return Tables(ahead, move, origin, landing, distance, homes)

    def setup(self) -> kit.Ints:
        state = kit.blank(BOARD + CELLS)
        state[kit.MOVER] = kit.CHANCE
        return state

    def actions(self) -> list[str]:
        moves = [f"{GRID.name(cell)}-{GRID.name(onto)}" for _, cell, _, onto in self.steps()]
        return [*moves, *self.outcomes()]

    def outcomes(self) -> list[str]:
        return [*FACES, *HOMES[0], *HOMES[1]]

    def longest(self) -> int:
        """Count the set-up, and a roll and a move for each step that can be made."""
        steps_each = 7 + 2 * 6 + 3 * 5  # along and across, up to a cell beside the far corner
        return 2 * CUBES + 2 * (2 * steps_each + 1)

    def encoding(self) -> kit.Encoding:
        spots = [[(way, cell), (3, onto)] for _, cell, way, onto in self.steps()]
        turned = kit.Reflection(PLANES[SECOND], "transpose", self._images(GRID.transpose()))
        unplaced: list[list[tuple[int, int]]] = [[] for _ in self.outcomes()]
        return kit.Encoding(PLANES, GRID.shape, spots + unplaced, reflection=turned)

    def symmetries(self) -> list[kit.Symmetry]:
        cells = GRID.transpose()[GRID.half_turn()]  # over the diagonal between the two corners
        return [kit.Symmetry(self._images(cells), {BOARD: cells})]

    def why_illegal(self, state: kit.Ints, action: int) -> str:
        if action >= len(steps := self.steps()):
            return "the die is rolled, and a cube must move"
        seat, cell, _, _ = steps[action]
        if not _number(state, cell, state[TURN]):
            return f"you have no cube on {GRID.name(cell)}"
        if seat != state[TURN]:
            return "a cube moves only towards the far corner"
        numbers = " or ".join(str(_number(state, at, seat)) for at in self._movable(state))
        return f"a roll of {state[DIE]} moves cube {numbers}"

    def explain_end(self, state: kit.Ints, winner: int | None) -> kit.Ending | None:
        seat = 1 - state[TURN]
        corner, name = GRID.names().index(HOMES[1 - seat][0]), self.seat_names[seat]
        if _number(state, corner, seat):
            marks = [kit.Patch(GRID.outline(corner), ink=INKS[seat], weight=3)]
            return kit.Ending(f"{name} has reached the far corner.", marks)
        return kit.Ending(f"{name} has taken the last cube of {self.seat_names[1 - seat]}.")

    def draw(self, state: kit.Ints) -> kit.Picture:
        picture = GRID.sheet()
        picture.caption = f"The roll is {state[DIE]}." if state[DIE] else ""
        picture.add(*draw_die(int(state[DIE]), GRID.point(5.4, 2)))
        for cell in np.flatnonzero(state[BOARD:]).tolist():
            seat, number = divmod(int(state[BOARD + cell]) - 1, CUBES)
            centre = GRID.centre(cell)
            picture.add(kit.Patch(kit.box(centre, 0.66, 0.66), fill=INKS[seat]))
            picture.add(kit.Label(centre, str(number + 1), ink="paper"))
        for cell in self._movable(state):
            ring = kit.box(GRID.centre(cell), 0.86, 0.86)
            picture.add(kit.Patch(ring, ink="yellow", weight=2.5, redundant=True))
        picture.clicks = {move: tuple(move.split("-")) for move in self.actions() if "-" in move}
        return picture

    def text(self, state: kit.Ints) -> str:
        marks = [" .", *(f"{name[0]}{face}" for name in self.seat_names for face in FACES)]
        rows = state[BOARD:].reshape(GRID.shape)
        lines = [f"{r + 1}  {' '.join(marks[v] for v in rows[r])}" for r in range(4, -1, -1)]
        return "\n".join([*lines, "    a  b  c  d  e", "Blue heads for e1, and Red for a5."])

    def _movable(self, state: kit.Ints) -> list[int]:
        """List the cells of the cubes that the roll lets move. Nothing is compiled for it."""
        cells = {_number(state, cell, state[TURN]): cell for cell in range(CELLS)}
        cubes = sum(1 << number for number in cells if number)
        chosen = choices.py_func(cubes, int(state[DIE])) if state[DIE] else 0  # type: ignore[attr-defined]
        return [cells[number] for number in sorted(cells) if chosen >> number & 1]

    def _images(self, cells: kit.Table) -> kit.Table:
        """Return where each action goes when the cells go to these."""
        names = {GRID.name(cell): GRID.name(image) for cell, image in enumerate(cells)}
        numbers = {move: action for action, move in enumerate(self.actions())}
        images = ("-".join(names.get(part, part) for part in move.split("-")) for move in numbers)
        return np.array([numbers[image] for image in images])


def _number(state: kit.Ints, cell: int, seat: int) -> int:
    return int(number_at.py_func(state, cell, seat))  # type: ignore[attr-defined]
