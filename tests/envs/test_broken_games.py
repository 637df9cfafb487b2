"""Every conformance check can fail: one small game, broken in one way at a time."""

from typing import NamedTuple

import numpy as np
import pytest

from pencilzero import Game, kit
from pencilzero.envs.checking.conformance import CHECKS, check_game, grave_fault

(BOARD,) = kit.fields(1)
GRID = kit.Grid(2, 3)
(
    SOUND, NO_END, NO_TURNS, EXTRA_SEAT, NO_SUCH_WINNER, LEGAL_WRITES, ENCODE_WRITES,
    HEURISTIC_WRITES, BLIND, INFINITE_PLANE, CERTAIN, COUNTS, NOISY_PLANE,
) = range(13)  # fmt: skip


class Tables(NamedTuple):
    fault: int


@kit.compiled
def legal(state, t, mask):
    kit.mark_empty(state[BOARD:-1], mask)
    state[-1] += t.fault == LEGAL_WRITES


@kit.compiled
def apply(state, t, cell):
    board = state[BOARD:-1]
    board[cell] = kit.stone_of(state[kit.MOVER] % 2) * (t.fault != NO_END)
    if board[0] == board[2] != kit.EMPTY:
        kit.win(state, 3 if t.fault == NO_SUCH_WINNER else board[0] - kit.BLACK)
    state[-1] += t.fault == COUNTS
    if t.fault != NO_TURNS:
        kit.end_turn(state, 3 if t.fault == EXTRA_SEAT else 2)


@kit.compiled
def encode(state, t, planes):
    if t.fault != BLIND:
        kit.encode_stones(state[BOARD:-1], kit.stone_of(state[kit.MOVER] % 2), planes)
    if t.fault == INFINITE_PLANE:
        planes[0, 0] = np.inf
    if t.fault == NOISY_PLANE:
        planes[0, 0] = np.random.random()
    state[-1] += t.fault == ENCODE_WRITES


@kit.compiled
def heuristic(state, t, seat):
    state[-1] += t.fault == HEURISTIC_WRITES
    return 1.0 if t.fault == CERTAIN else 0.0


class Corners(kit.Rules):
    """Take both bottom corners."""

    name = "corners"
    hooks = kit.Hooks(legal, apply, encode, heuristic)
    fault = SOUND

    def tables(self):
        return Tables(self.fault)

    def setup(self):
        return kit.blank(BOARD + GRID.cells + 1)

    def actions(self):
        return GRID.names()

    def longest(self):
        return GRID.cells

    def when_stuck(self):
        return kit.Stuck.DRAWS

    def encoding(self):
        return encoded()

    def symmetries(self):
        return [kit.Symmetry(GRID.mirror(), {BOARD: GRID.mirror()})]

    def draw(self, state):
        return GRID.sheet()


def encoded(**changes):
    return kit.Encoding(["own", "other"], GRID.shape, **{"spots": kit.one_per_place(6)} | changes)


def gives(value):
    return lambda *_: value


def reflected(how, actions):
    return gives(encoded(reflection=kit.Reflection("own", how, np.array(actions))))


def clicked(**clicks):
    return gives(kit.Picture(GRID.sheet().shapes, clicks))


def unseeded(rules, rng, difficulty, calls=iter(range(10**6))):  # noqa: B008
    state = rules.setup()
    state[-1] = next(calls)
    return state


def shuffled(rules):
    return unseeded(Corners(), None, 0)


def drawn_only_at_the_start(rules, state):
    return kit.Picture() if state.any() else GRID.sheet()


@kit.compiled
def narrow(state, t, mask):
    if t.fault == BLIND:
        mask[:] = 1
    elif mask[3:].any():
        mask[0] = mask[2] = 0


NARROWING = Corners.hooks._replace(narrow=narrow)
FAULTS = [
    ({"fault": NO_END}, "Random games", "lead back to the same position"),
    ({"longest": gives(5)}, "Random games", "longest() says 5 moves"),
    ({"fault": COUNTS, "tie_counter": BOARD + GRID.cells}, "Games also", "tie_counter is wrong"),
    ({"when_stuck": gives(kit.Stuck.NEVER)}, "Random games", "no move is legal"),
    ({"fault": NO_TURNS}, "The seats", "call end_turn()"),
    ({"fault": EXTRA_SEAT}, "The mover", "there is no seat 2"),
    ({"fault": NO_SUCH_WINNER}, "The seats", "call win() with a seat"),
    ({"seats": 5}, "The mover", "seats must be from 1 to 4"),
    ({"seats": 3, "when_stuck": gives(kit.Stuck.LOSES)}, "The seats", "for games with 2"),
    ({"seat_names": ["Only"]}, "The seats", "name every seat"),
    ({"actions": gives(list("abcdeA"))}, "Move names", "two actions are named"),
    ({"actions": gives([*"abcde", "f g"])}, "Move names", "has a space"),
    ({"split_moves": gives([])}, "Move names", "split_moves reads"),
    ({"generate": unseeded}, "Only `apply`", "only its rng"),
    ({"setup": shuffled}, "Only `apply`", "setup() varies"),
    ({"fault": NOISY_PLANE}, "Only `apply`", "gives two results"),
    ({"fault": LEGAL_WRITES}, "Only `apply`", "legal changes the state"),
    ({"fault": ENCODE_WRITES}, "Only `apply`", "encode changes the state"),
    ({"fault": HEURISTIC_WRITES}, "Only `apply`", "heuristic changes the state"),
    ({"fault": BLIND}, "Positions", "add a plane"),
    ({"fault": INFINITE_PLANE}, "Positions", "not finite"),
    ({"encoding": gives(encoded(focus="ball"))}, "The encoding", "not a plane"),
    ({"encoding": reflected("transpose", range(6))}, "The encoding", "square grid"),
    ({"encoding": reflected("turn", range(6))}, "The encoding", "mirror or flip"),
    ({"encoding": reflected("flip", [0] * 6)}, "The encoding", "one to one"),
    ({"encoding": gives(encoded(spots=[[(0, 0)]]))}, "The encoding", "one entry for each"),
    ({"encoding": gives(encoded(spots=[[(0, 6)]] * 6))}, "The encoding", "off the board"),
    ({"encoding": gives(encoded(spots=[[(0, 0)]] * 6))}, "The encoding", "share their spots"),
    ({"symmetries": gives([kit.Symmetry(np.zeros(6), {})])}, "The mover", "not one to one"),
    ({"symmetries": gives([kit.Symmetry(GRID.mirror(), {})])}, "Symmetries", "symmetry 0"),
    (
        {"symmetries": gives([kit.Symmetry(GRID.flip(), {BOARD: GRID.flip()})])},
        "Symmetries",
        "symmetry 0 does not commute",
    ),
    ({"fault": CERTAIN}, "The heuristic", "squash()"),
    ({"hooks": NARROWING, "fault": SOUND}, "The hook narrow", "drops every win"),
    ({"hooks": NARROWING, "fault": BLIND}, "The hook narrow", "marks an illegal move"),
    ({"draw": drawn_only_at_the_start}, "Every position", "is empty"),
    ({"draw": clicked(a1=("z9",))}, "Every position", "no shape has the target 'z9'"),
    ({"draw": clicked(a1=("b1", "c1"))}, "Every position", "begins two moves"),
    ({"theory": gives("nim")}, "The theory", "theory() must return"),
    ({"theory": gives(kit.PuzzleMethod(gives([])))}, "The theory", "games with 1 seat"),
    ({"theory": gives(kit.Formula("none", gives(1)))}, "The theory", "mend theory()"),
    ({"text": gives(7)}, "Every position", "text() must give"),
    ({"draw": lambda *_: 1 / 0}, "Every position", "test_broken_games.py, line"),
]


def test_the_sound_game_passes():
    assert [result.problem for result in check_game(Game(Corners()))] == [None] * (len(CHECKS) + 3)


@pytest.mark.parametrize(("changes", "claim", "advice"), FAULTS, ids=[f[2] for f in FAULTS])
def test_a_fault_is_found_and_explained(changes, claim, advice):
    results = check_game(Game(type("Broken", (Corners,), changes)()))
    assert advice in str(next(r.problem for r in results if r.claim.startswith(claim)))


@kit.compiled
def apply_by_lot(state, t, cell):
    if t.fault == SOUND:
        np.random.seed(cell)
    apply(state, t, cell)
    state[-1] = np.random.randint(1000)


def test_a_hook_that_seeds_its_generator_is_judged_by_its_results():
    seeded = type("Seeded", (Corners,), {"hooks": Corners.hooks._replace(apply=apply_by_lot)})
    assert grave_fault(Game(seeded())) is None
    careless = type("Careless", (seeded,), {"fault": CERTAIN})
    assert "apply or legal gives two results" in grave_fault(Game(careless()))


def test_every_check_has_a_fault_here():
    claims = tuple(claim for _, claim, _ in FAULTS)
    assert all(check.__doc__.startswith(claims) for check in CHECKS)


class Handicap(Corners):
    given: int = kit.option(3, "a cell that Black has at the start", changes="instance")

    def setup(self):
        state = super().setup()
        state[BOARD + self.given] = kit.BLACK
        return state


def test_a_stored_game_is_compared_with_todays_rules_on_its_own_instance():
    stored = Game(Handicap(given=4)).identity()
    assert stored["rules_digest"] != Game(Handicap()).identity()["rules_digest"]
    assert Game(Handicap()).difference(stored) is None
    assert Game(Handicap()).difference(stored, instance=True) == "its given is 4, not 3"
    other_heuristic = type("Edited", (Handicap,), {"fault": CERTAIN})
    assert Game(other_heuristic()).difference(stored) is None
    other_planes = type("Edited", (Handicap,), {"fault": BLIND})
    assert "have changed" in Game(other_planes()).difference(stored)
    assert "no longer work" in Game(Handicap()).difference(stored | {"options": {"given": 99}})
