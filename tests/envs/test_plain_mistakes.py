"""The usual mistakes in a `PythonGame` are explained, each with its file and line."""

import re
from pathlib import Path

import pytest

import pencilzero as pz
from pencilzero.envs import registry
from pencilzero.envs.checking.conformance import check_class, check_game
from pencilzero.envs.core.rules import REGISTERED

SOURCE = """import copy
import random

import numpy as np

from pencilzero import kit


class Piles(kit.PythonGame, name="piles"):
    actions = [0, 1, 2]

    def __init__(self):
        self.piles, self.taken, self.to_move = [3, 2, 2], [0, 0], 0

    def legal_moves(self):
        return [pile for pile in self.actions if self.piles[pile] > 0]

    def play(self, move):
        after = copy.copy(self)
        after.piles, after.taken = list(self.piles), list(self.taken)
        after.piles[move] -= 1
        after.taken[self.to_move] += move
        after.to_move = 1 - self.to_move
        return after

    @property
    def returns(self):
        lead = np.sign(self.taken[0] - self.taken[1])
        return lead, -lead

    def observation(self):
        return np.array([*self.piles, *self.taken]) / 3
"""
END = "*self.taken]) / 3\n"
EQUAL = """
    def __eq__(self, other):
        return self.piles == other.piles

    def __hash__(self):
        return hash(tuple(self.piles))
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    REGISTERED.pop("piles", None)


def write(right="", wrong=""):
    assert not right or SOURCE.count(right) == 1
    Path("piles.py").write_text(SOURCE.replace(right, wrong))


def problems():
    registry.load_game_file("piles.py")
    rules = registry.configure("piles", {})
    found = [result.problem for result in check_class(rules, 20, 0) if result.problem]
    return found or [
        result.problem for result in check_game(registry.build(rules)) if result.problem
    ]


def test_the_game_has_no_fault():
    write()
    assert problems() == []


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("list(self.piles)", "self.piles", r"line 21, `after.piles\[move\] -= 1`: this changes"),
        ("list(self.taken)", "self.taken", r"line 22, `after.taken.*`: this changes"),
        ("copy.copy(self)", "self", r"line 21, .* this changes the position"),
        (
            "        return after\n",
            "",
            r"line 18: play\(\) must return the next position, not None",
        ),
        ("+= move", "+= random.randint(0, 2)", r"line 22, .*randint.*: this is random.*\n.*CHANCE"),
        ("+= move", "+= move + (random.random() < 1e-9)", r"line 22, .*: this is random"),
        ("+= move", "+= int(np.random.default_rng().integers(3))", r"line 22, .*: this is random"),
        ("[3, 2, 2]", "[random.randint(1, 999), 2, 2]", r"line 13, .*: this is random"),
        ("+= move", "+= next(globals().setdefault('n', iter(range(10**9))))", "line 18: the same"),
        ("+= move", "+= 6 // (2 - move)", r"(?s)after '.*2'.*line 22, in play.*ZeroDivisionError"),
        ("    @property\n", "", "line 26: returns is read as an attribute, so mark it @property"),
        ("lead, -lead", "lead, lead", "line 26: returns must be two numbers that add up to 0"),
        ("lead, -lead", "2 * lead, -2 * lead", "returns must be from -1 to 1"),
        ("lead, -lead", "lead", "returns must be a tuple with a number for each of 2"),
        ("[pile for", "[str(pile) for", "line 15: legal_moves.. gives '0', which is not among"),
        ("1 - self.to_move", "1 + self.to_move", "to_move must be a seat from 0 to 1"),
        ("    actions = [0, 1, 2]\n", "", "line 9: the class must have `actions`"),
        ("[0, 1, 2]", "[0, 1, 1]", "two moves that are named '1'"),
        ("[0, 1, 2]", "[[0], [1]]", "a move may be a tuple, no list"),
        ("[0, 1, 2]\n", "[0, 1, 2]\n    outcomes = [7]\n", r"must define chances\(\)"),
        ("[0, 1, 2]\n", "[0, 1, 2]\n    seats = 5\n", "seats must be a whole number from 1 to 4"),
        ("def observation", "def observe", r"Piles must define observation\(\)"),
        ("__init__(self)", "__init__(self, size)", "line 12: .* give size a default"),
        (", self.to_move = [3, 2, 2], [0, 0], 0", " = [3, 2, 2], [0, 0]", "no attribute 'to_move'"),
        (END, "*self.taken]) * np.nan\n", "line 31: observation.. gives a number that is not fin"),
        (END, "*[0] * self.piles[0]])\n", r"observation\(\) has the shape"),
        (" if self.piles[pile] > 0", "", "line 15: a game of random moves has not ended.*longest"),
        (END, END + EQUAL, r"line 34: .* are equal.*\n.*they differ in taken"),
    ],
)
def test_every_command_refuses_a_grave_mistake(right, wrong, message):
    write(right, wrong)
    with pytest.raises(ValueError, match=message) as raised:
        pz.make("piles", game_file="piles.py")
    assert "piles.py" in str(raised.value)
    assert "envs" not in str(raised.value).replace(str(Path.cwd()), "")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("*self.piles, *self.taken", "*self.piles", r"line 31: .*same planes.*\n.*differ in taken"),
        (
            "after.piles[move] -= 1",
            "after.piles = [p - (move == 0) for p in self.piles]",
            "for ever",
        ),
        (
            END,
            f"{END}\n    def symmetries(self):\n"
            "        return [(lambda seen: seen[[0, 2, 1, 3, 4]], lambda move: -move % 3)]\n",
            "line 34: symmetry 0 does not hold for observation after",
        ),
        (
            END,
            f"{END}\n    def heuristic(self, seat):\n        return 5\n",
            "line 34: heuristic must",
        ),
    ],
)
def test_check_finds_the_other_mistakes(right, wrong, message):
    write(right, wrong)
    (problem,) = problems()
    assert re.search(rf"(?s)piles\.py.*{message}", problem)


def test_a_cache_in_the_position_is_no_change():
    write("        after = copy", "        self.last_asked = move\n        after = copy")
    assert problems() == []
