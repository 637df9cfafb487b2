"""A user's game brings its own theory: the solver uses a right one, and a wrong one is refused."""

from typing import NamedTuple

import pytest

import pencilzero as pz
from pencilzero import kit
from pencilzero.envs.checking.conformance import grave_fault
from pencilzero.solvers.solve import Solver

(HEAP,) = kit.fields(1)


class Tables(NamedTuple):
    is_puzzle: int


@kit.compiled
def legal(state, t, mask):
    for action in range(min(state[HEAP], len(mask))):
        mask[action] = not (t.is_puzzle and action == 0)


@kit.compiled
def apply(state, t, action):
    state[HEAP] -= action + 1
    if not t.is_puzzle:
        kit.end_turn(state)
    elif state[HEAP] == 0:
        kit.win(state, 0)


@kit.compiled
def encode(state, t, planes):
    planes[0, 0] = state[HEAP]


class Takeaway(kit.LastMoveWins):
    """Take one to three counters."""

    heap: int = kit.option(13, "counters")

    name = "takeaway"
    hooks = kit.Hooks(legal, apply, encode)

    def tables(self):
        return Tables(self.seats == 1)

    def setup(self):
        state = kit.blank(HEAP + 1)
        state[HEAP] = self.heap
        return state

    def actions(self):
        return ["1", "2", "3"]

    def longest(self):
        return self.heap

    def encoding(self):
        return kit.Encoding(["counters"], (1,))

    def draw(self, state):
        return kit.Picture([kit.Label((0, 0), str(state[HEAP]))])

    def theory(self):
        return kit.Formula("the heap modulo 4", modulo_four, lambda state: state[HEAP] % 4 != 1)


class Exactly(Takeaway):
    """Take two or three counters at a time, and leave none."""

    seats = 1

    def when_stuck(self):
        return kit.Stuck.FAILS

    def theory(self):
        return kit.PuzzleMethod(three_then_twos)


def modulo_four(state):
    return state[HEAP] % 4


def three_then_twos(state):
    heap = int(state[HEAP])
    return [2] * (heap % 2) + [1] * (heap // 2 - heap % 2)


def with_theory(base, theory, **options):
    return pz.Game(type("Edited", (base,), {"theory": lambda _: theory})(**options))


@pytest.mark.parametrize("misere", [False, True])
def test_a_formula_answers_as_the_search_does_without_one(misere):
    for heap in range(1, 10):
        game = pz.Game(Takeaway(heap=heap, misere=misere))
        formula, search = Solver(game), Solver(game, use_theory=False, megabytes=1)
        assert grave_fault(game) is None
        assert formula.returns(game.initial()) == search.returns(game.initial())
        assert formula.nodes_searched == 0


def test_the_best_agent_names_the_formula():
    game = pz.Game(Takeaway(heap=30_002))
    agent = pz.agent("best@1ms", game)
    assert (agent.choose(game.initial()), agent.used) == ("2", "theory (the heap modulo 4)")


def test_a_formula_for_normal_play_is_not_used_in_misere_play():
    game = with_theory(Takeaway, kit.Formula("normal", modulo_four), misere=True)
    assert game.theory is None
    assert pz.solve(game.initial(), megabytes=1) == (-1, 1)


def test_a_puzzle_is_solved_in_the_order_of_its_method():
    game = pz.Game(Exactly(heap=9))
    solver = Solver(game)
    assert grave_fault(game) is None
    assert list(solver.line(game.initial())) == ["3", "2", "2", "2"]
    assert solver.nodes_searched == 0


@pytest.mark.parametrize(
    ("base", "theory", "options", "fault"),
    [
        (Takeaway, kit.Formula("odd", lambda state: state[HEAP] % 3), {}, "the Grundy value is"),
        (Takeaway, kit.Formula("same", modulo_four, modulo_four), {"misere": True}, "wins_misere"),
        (Takeaway, kit.Placements([[], [], []], lambda _: ([0, 1, 2], 0)), {}, "other positions"),
        (Exactly, kit.PuzzleMethod(lambda _: [1]), {}, "does not solve it"),
        (Exactly, kit.PuzzleMethod(lambda _: []), {}, "but there is one"),
    ],
)
def test_a_wrong_theory_is_a_grave_fault(base, theory, options, fault):
    assert fault in grave_fault(with_theory(base, theory, **options))
