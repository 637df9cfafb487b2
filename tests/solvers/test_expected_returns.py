"""`solve`, `grade` and `perfect` in the built-in games with dice or margins."""

import functools
import itertools
import json
import re

import pytest

import pencilzero as pz
from pencilzero import kit
from pencilzero.envs.core.game import Game

BOXES = "env=dots_and_boxes", "env.rows=2", "env.cols=2", "env.payoff=margin"


@functools.cache
def best_margin(state):
    """Seat 0's margin in boxes under perfect play, from the scores alone."""
    if state.is_over:
        return state.scores[0] - state.scores[1]
    best = max if state.to_move == 0 else min
    return best(best_margin(state.play(move)) for move in state.legal_moves())


@pytest.fixture(scope="module")
def boxes():
    return pz.make("dots_and_boxes", rows=2, cols=2, payoff="margin")


def rows_of(output):
    table = output.split("--\n")[1].split("\n\n")[0]
    return {name: cells for name, *cells in map(str.split, table.splitlines())}


def pigs_chance(goal):
    """The first seat's chance to win Pig without a limit on moves, by value iteration."""
    scores = list(itertools.product(range(goal), repeat=2))
    rolling = {(own, other, turn): 0.5 for own, other in scores for turn in range(goal - own)}

    def choosing(own, other, turn):
        if own + turn >= goal:
            return 1.0
        return max(rolling[own, other, turn], 1 - rolling[other, own + turn, 0])

    for _, (own, other, turn) in itertools.product(range(60), rolling):
        kept = sum(choosing(own, other, turn + die) for die in range(2, 7))
        rolling[own, other, turn] = (1 - rolling[other, own, 0] + kept) / 6
    return rolling[0, 0, 0]


def test_solve_gives_the_margin_after_every_move(cli, boxes):
    output, start = cli("solve", *BOXES), boxes.initial()
    assert "seat 0 wins by 2 with perfect play" in output
    assert pz.solve(start) == (0.5, -0.5)
    margins = {move: best_margin(start.play(move)) for move in start.legal_moves()}
    expected = {move: [n / 4, (2 - n) / 4, n] for move, n in margins.items()}
    assert {move: [*map(float, cells)] for move, cells in rows_of(output).items()} == expected
    assert len(set(margins.values())) > 1


def test_a_theory_of_who_wins_is_not_asked_for_the_margin(boxes):
    class Believer(type(boxes.rules)):
        def theory(self):
            return kit.Formula("the mover always loses", lambda state: 0)

    assert pz.solve(Game(Believer(rows=2, cols=2)).initial()) == (-1, 1)
    assert pz.solve(Game(Believer(rows=2, cols=2, payoff="margin")).initial()) == (0.5, -0.5)


def test_solve_gives_the_chances_of_a_small_game_of_pig(cli):
    output, chance = cli("solve", "env=pig", "env.goal=7", "seconds=600"), pigs_chance(7)
    assert f"seat 0 scores {chance:.4%} (a draw counts half)" in output
    assert "over, and seat 0 wins" in cli("solve", "env=pig", "env.goal=7", "moves=4 roll 3")
    rolls = rows_of(output)
    assert list(rolls) == list("123456")
    assert float(rolls["1"][0]) == pytest.approx(1 - 2 * chance, abs=1e-6)


SHUT_THE_BOX = """
import itertools
from pencilzero import kit

TILES = range(1, 10)
SETS = [s for n in range(1, 5) for s in itertools.combinations(TILES, n) if sum(s) <= 12]

class Box(kit.PythonGame, name="box"):
    seats, outcomes = 1, range(2, 13)
    actions = ["+".join(map(str, tiles)) for tiles in SETS]

    def __init__(self):
        self.tiles, self.roll, self.to_move = frozenset(TILES), 0, kit.CHANCE

    def legal_moves(self):
        if self.to_move == kit.CHANCE:
            return self.outcomes if self.tiles else []
        named = zip(self.actions, SETS)
        return [name for name, s in named if sum(s) == self.roll and self.tiles.issuperset(s)]

    def chances(self):
        return {total: (6 - abs(total - 7)) / 36 for total in self.outcomes}

    def play(self, move):
        after = Box()
        if self.to_move == kit.CHANCE:
            after.tiles, after.roll, after.to_move = self.tiles, move, 0
        else:
            after.tiles = self.tiles - set(map(int, move.split("+")))
        return after

    @property
    def returns(self):
        return (-1 if self.tiles else 1,)

    def observation(self):
        return [tile in self.tiles for tile in TILES] + [self.roll / 12]

    def __eq__(self, other):
        return vars(self) == vars(other)

    def __hash__(self):
        return hash((self.tiles, self.roll))
"""


def test_solve_gives_the_chance_to_shut_the_box_in_plain_python(cli, tmp_path):
    (file := tmp_path / "box.py").write_text(SHUT_THE_BOX)
    output = cli("solve", f"game_file={file}")
    assert "it is solved with a chance of 7.1432% with perfect play; dice are next" in output
    assert rows_of(output)["7"][1] == "16.67%"


@pytest.mark.parametrize("command", [["solve"], ["grade", "agent=random"]])
def test_a_large_game_that_repeats_is_refused_with_that_cause(refused, command):
    assert "can repeat a position" in refused(*command, "env=pig", "seconds=1")


def test_grade_reports_what_each_mistake_loses(cli, boxes, tmp_path):
    output = cli("grade", *BOXES, "agent=minimax:1", "positions=200", f"out={tmp_path / 'g.json'}")
    (graded,) = json.loads((tmp_path / "g.json").read_text())["agents"]
    points = []
    for mistake in graded["mistakes"]:
        state = boxes.initial().play_all(mistake["moves"])
        points.append(abs(best_margin(state) - best_margin(state.play(mistake["played"]))))
        assert mistake["lost"] == points[-1] / 4 > 0
    assert len(set(points)) > 1
    assert graded["lost"] == pytest.approx(sum(points) / 4 / 200)
    row = rf"minimax:1 +{graded['lost']:.4f} .* {max(points) / 4:.4f} +{sum(points) / 200:.3f}"
    assert re.search(row, output)


@pytest.mark.parametrize(
    "game",
    [BOXES, pytest.param(("env=pig", "env.goal=7", "seconds=600"), marks=pytest.mark.slow)],
    ids=["boxes", "pig"],
)
def test_perfect_loses_nothing_and_random_does(cli, game):
    assert re.search(r"perfect +0\.0000", cli("grade", *game, "agent=perfect", "positions=30"))
    output = cli("grade", *game, "agent=random", "positions=30")
    assert float(re.search(r"random +(0\.\d{4})", output)[1]) > 0.01


def test_grade_of_a_game_to_win_speaks_only_of_mistakes(cli):
    assert "lost" not in cli("grade", *BOXES[:-1], "agent=random", "positions=20")
