"""Inferring an encoding: one game, shown in many ways, must reach the network in one."""

import hashlib
import itertools
import json
import random
from dataclasses import dataclass, replace

import numpy as np
import pytest

from pencilzero.base.errors import UserError
from pencilzero.envs.inferring.reading import fill, infer_reading
from pencilzero.envs.inferring.symmetries import infer_symmetries

ROWS, COLS = 5, 4
CELLS = list(itertools.product(range(ROWS), range(COLS)))
STEPS = [(y, x, dy, dx) for y, x in CELLS for dy in (1, -1) for dx in (-1, 0, 1)]
VIEWS = {
    "the mover's planes": lambda board, sign: [board == sign, board == -sign],
    "a fixed side": lambda board, sign: [board == 0, board == -1, board == 1],
    "one signed board": lambda board, sign: board * sign,
    "numbered pieces": lambda board, sign: board % 3,
}


@dataclass(frozen=True)
class Pawns:
    """Pawns step forward, and take whatever enemy is there. The far row ends the game."""

    view: object
    board: tuple = (1,) * 2 * COLS + (0,) * COLS + (-1,) * 2 * COLS
    to_move: int = 0

    @property
    def sign(self):
        return 1 - 2 * self.to_move

    @property
    def grid(self):
        return np.reshape(self.board, (ROWS, COLS))

    def legal_moves(self):
        board, sign = self.board, self.sign
        if -1 in board[:COLS] or 1 in board[-COLS:]:
            return []
        return [
            (y, x, dy, dx)
            for y, x, dy, dx in STEPS
            if dy == sign == board[y * COLS + x] and 0 <= x + dx < COLS
            if board[(y + dy) * COLS + x + dx] != sign
        ]

    def play(self, move):
        (y, x, dy, dx), board = move, list(self.board)
        board[y * COLS + x], board[(y + dy) * COLS + x + dx] = 0, self.sign
        return replace(self, board=tuple(board), to_move=1 - self.to_move)

    def observation(self):
        return self.view(self.grid, self.sign)


@dataclass(frozen=True)
class Drops:
    """Seats drop stones into three columns. A pass changes nothing that is seen."""

    seats: int = 2
    is_flat: bool = False
    columns: tuple = ((), (), ())
    to_move: int = 0

    def legal_moves(self):
        moves = [x for x in range(3) if len(self.columns[x]) < 4]
        return moves and [*moves, "pass"]

    def play(self, move):
        columns = [own + (self.to_move + 1,) * (x == move) for x, own in enumerate(self.columns)]
        return replace(self, columns=tuple(columns), to_move=(self.to_move + 1) % self.seats)

    def observation(self):
        if self.is_flat:
            return [len(own) / 3 for own in self.columns]
        return np.transpose([[*own, 0, 0, 0, 0][:4] for own in self.columns])


DROPS = [0, 1, 2, "pass"]


def planes_of(reading, position, actions, kept_as=np.float32):
    planes = np.zeros(reading.encoding.shape, np.float32)
    legal = np.array([actions.index(move) for move in position.legal_moves()], np.int32)
    seen = np.array(position.observation(), kept_as).astype(np.float32).ravel()
    fill.py_func(reading.tables, seen, position.to_move, legal, planes.reshape(len(planes), -1))
    return planes


def random_game(position, seed=1):
    rng = random.Random(seed)
    while moves := position.legal_moves():
        yield position
        position = position.play(rng.choice(moves))


def digest_of(start, actions, seats):
    reading = infer_reading(start, actions, seats)
    turned = reading.encoding.reflection
    planes = [planes_of(reading, position, actions) for position in random_game(start)]
    found = [reading.encoding.spots, turned and [turned.how, turned.actions], *reading.tables]
    text = json.dumps([*found, np.floor(256 * np.array(planes) + 0.3)], default=np.ndarray.tolist)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_every_view_of_a_game_is_read_from_the_movers_side(view):
    reading = infer_reading(Pawns(view), STEPS, 2)
    for position in random_game(Pawns(view)):
        own, other, begins, ends, *_, second = planes_of(reading, position, STEPS)
        assert (own == (position.grid == position.sign)).all()
        assert (other == (position.grid == -position.sign)).all()
        assert (second == position.to_move).all()
        going_on = [move for move in position.legal_moves() if position.play(move).legal_moves()]
        assert set(zip(*begins.nonzero())) == {(y, x) for y, x, _, _ in going_on}
        assert set(zip(*ends.nonzero())) == {(y + dy, x + dx) for y, x, dy, dx in going_on}

    spots, reflection = reading.encoding.spots, reading.encoding.reflection
    first, shifted, opposite = map(STEPS.index, [(1, 0, 1, 1), (2, 2, 1, 1), (3, 0, -1, 1)])
    assert [cell for _, cell in spots[first]] == [2 * COLS + 1, COLS]
    assert [layer for layer, _ in spots[first]] == [layer for layer, _ in spots[shifted]]
    assert spots[STEPS.index((1, 0, 1, -1))] == []
    assert (reflection.how, reflection.actions[first]) == ("flip", opposite)
    assert sorted(reflection.actions) == list(range(len(STEPS)))


def test_seats_share_their_spots_on_a_board_that_is_turned_to_the_mover():
    encoding = infer_reading(Pawns(lambda board, sign: board[::sign] * sign), STEPS, 2).encoding
    first, opposite = map(STEPS.index, [(1, 0, 1, 1), (3, 0, -1, 1)])
    assert encoding.spots[first] == encoding.spots[opposite] != []
    assert encoding.reflection is None


@pytest.mark.parametrize("seats", [1, 2, 3])
def test_a_drop_is_its_column_and_a_pass_is_nowhere(seats):
    reading = infer_reading(Drops(seats), DROPS, seats)
    columns = [[(0, 3 * y + x) for y in range(4)] for x in range(3)]
    assert (reading.encoding.spots, reading.encoding.reflection) == ([*columns, []], None)
    for position in random_game(Drops(seats)):
        own, other = planes_of(reading, position, DROPS)[:2]
        assert (own == (position.observation() == position.to_move + 1)).all()
        assert (own + other == (position.observation() > 0)).all()


@pytest.mark.parametrize(
    ("start", "actions", "seats", "digest"),
    [
        (Pawns(VIEWS["numbered pieces"]), STEPS, 2, "c74cba9a6fd95592"),
        (Pawns(lambda board, sign: board[::sign] * sign), STEPS, 2, "35c787cb27023099"),
        (Drops(3), DROPS, 3, "974332e97038bef9"),
        (Drops(is_flat=True), DROPS, 2, "81ee808b1fdd4dee"),
    ],
)
def test_what_stored_networks_depend_on_never_changes(start, actions, seats, digest):
    """Users' agents read these planes and spots. A change to them needs a migration."""
    assert digest_of(start, actions, seats) == digest


def test_a_games_own_spots_are_kept():
    spots = [[(0, 0)], [(0, 1)], [(0, 2)], []]
    assert infer_reading(Drops(), DROPS, 2, spots).encoding.spots == spots


def test_a_flat_observation_has_an_entry_for_each_value_and_for_the_mover():
    reading = infer_reading(Drops(is_flat=True), DROPS, 2)
    assert reading.encoding.topology == "flat"
    position = Drops(is_flat=True).play(0).play(0).play(2)
    expected = [0.5, 0, 1, 0, 0, *[0] * 5, 0.25, 1, 0, 0, 0, 1]
    for kept_as in np.float32, np.float16:
        assert planes_of(reading, position, DROPS, kept_as)[0] == pytest.approx(expected, abs=1e-3)


def test_a_board_that_shows_no_marks_has_a_dense_head():
    class Blind(Drops):
        def observation(self):
            return np.full((2, 2), sum(map(len, self.columns)))

    assert infer_reading(Blind(), DROPS, 2).encoding.spots == [[]] * 4


def test_faults_are_named():
    class Growing(Drops):
        def observation(self):
            return [0, *self.columns[0]]

    with pytest.raises(UserError, match=r"has the shape \(1,\), and later \(2,\)"):
        infer_reading(Growing(), DROPS, 2)
    with pytest.raises(UserError, match="'pass', which is not in actions"):
        infer_reading(Drops(), DROPS[:3], 2)
    with pytest.raises(UserError, match="over before any seat has a move"):
        infer_reading(Drops(columns=((1,) * 4,) * 3), DROPS, 2)


@dataclass(frozen=True)
class Cover:
    """Seats take the cells of a square, and whoever takes the last of the `goal` wins."""

    goal: frozenset
    board: tuple = (0,) * 9
    to_move: int = 0

    @property
    def returns(self):
        return (1, -1) if self.to_move else (-1, 1)

    def legal_moves(self):
        free = [cell for cell in range(9) if not self.board[cell]]
        return free if self.goal.intersection(free) else []

    def play(self, cell):
        board = (*self.board[:cell], 1 + self.to_move, *self.board[cell + 1 :])
        return Cover(self.goal, board, 1 - self.to_move)

    def observation(self):
        return np.reshape(self.board, (3, 3))


@pytest.mark.parametrize(
    ("goal", "count"),
    [({0, 2, 6, 8}, 7), ({3, 5}, 3), ({0, 1, 2}, 1), ({0, 4}, 1), ({0, 1}, 0)],
)
def test_only_the_symmetries_of_the_rules_are_found_though_the_board_has_all(goal, count):
    start = Cover(frozenset(goal))
    found = infer_symmetries(start, 9, (3, 3))
    assert len(found) == count
    for images, sources in found:
        assert set(images[list(goal)]) == goal
        position, image = start.play(1).play(5), start.play(images[1]).play(images[5])
        assert position.observation().ravel()[sources].tolist() == list(image.board)
