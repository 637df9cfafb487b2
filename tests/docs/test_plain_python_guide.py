"""The guide's games in plain Python have the rules that it states, and work in every command."""

import json
import random
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.envs.core.rules import REGISTERED

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "your-own-game.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.M | re.S)


FILES = dict(zip(["marks", "reversi", "box", "wrapped"], blocks("python3"), strict=True))
CHECK, TRAIN, PLAY, SOLVE = (shlex.split(c)[1:] for b in blocks("bash") for c in b.splitlines())

# A game with the interface of alpha-zero-general: fill a row, and win with two adjacent stones.
THEIR_GAME = """
import numpy as np

class OthelloGame:
    def __init__(self, n): self.n = n
    def getInitBoard(self): return np.zeros((1, self.n), int)
    def getActionSize(self): return self.n
    def getValidMoves(self, board, player): return (board[0] == 0).astype(int)
    def getCanonicalForm(self, board, player): return player * board
    def getNextState(self, board, player, action):
        board[0, action] = player
        return board, -player
    def getGameEnded(self, board, player):
        for side in 1, -1:
            if (board[0, 1:] + board[0, :-1] == 2 * side).any():
                return side * player
        return 1e-4 if board.all() else 0
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name, source in FILES.items():
        Path(f"{name}.py").write_text(source)
    yield
    for name in *FILES, "shut_the_box", "plain_connect4":
        REGISTERED.pop(name, None)


def test_the_first_game_and_its_commands_fit_one_screen():
    assert GUIDE[: GUIDE.index("\nEvery other command")].count("\n") <= 50


def test_the_first_game_has_its_rules():
    start = pz.make("marks", game_file="marks.py", size=3).initial()
    assert start.play("0-0").legal_moves() == ["0-2", "1-2", "2-0", "2-1", "2-2"]
    assert start.play("1-1").returns == (1, -1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["marks", "reversi", "box"])
def test_each_game_passes_its_check(cli, name):
    report = cli(CHECK[0], CHECK[1].replace("marks", name), "games=5")
    assert report.endswith("checks passed.\n")
    assert 0 < int(re.search(r"The rules take (\d+)% of a search", report)[1]) <= 100


def test_the_mistake_is_explained_as_the_guide_shows(refused):
    Path("marks.py").write_text(FILES["marks"].replace("self.free.copy()", "self.free"))
    assert blocks("console")[0].splitlines()[1].strip() in refused("solve", "game_file=marks.py")


def test_the_box_is_shut_as_often_as_the_guide_says(cli):
    (value,) = pz.solve(pz.make("shut_the_box", game_file="box.py").initial())
    assert f"shut in {(value + 1) / 2:.4%} of games" in GUIDE
    assert "7.1432%" in cli(*SOLVE)


def test_reversi_has_the_moves_and_passes_of_open_spiels_othello():
    pyspiel = pytest.importorskip("pyspiel")
    game, passes = pz.make("reversi", game_file="reversi.py", size=8), 0
    for seed in range(12):
        ours, theirs = game.initial(), pyspiel.load_game("othello").new_initial_state()
        rng = random.Random(seed)
        while not theirs.is_terminal():
            assert ours.legal_actions.tolist() == theirs.legal_actions()
            action = rng.choice(theirs.legal_actions())
            ours, theirs = ours.play(game.actions[action]), theirs.child(action)
            passes += game.actions[action] == "pass"
        assert np.sign(ours.returns).tolist() == theirs.returns()
        assert ours.returns[0] == (ours.scores[0] - ours.scores[1]) / 64
    assert passes and game.is_graded


def test_the_wrapper_plays_a_game_of_alpha_zero_general():
    Path("othello").mkdir()
    Path("othello/OthelloGame.py").write_text(THEIR_GAME)
    start = pz.make("wrapped", game_file="wrapped.py", size=4).initial()
    assert start.play_all("1 0 2").returns == (1, -1)
    assert start.play_all("0 2 3 1").returns == (-1, 1)
    assert start.play_all("0 1 2 3").returns == (0, 0)


def test_the_example_has_the_rules_of_connect4_in_under_50_lines():
    file = ROOT / "examples" / "connect4.py"
    assert len(file.read_text().splitlines()) < 50
    games, rng = (pz.make("plain_connect4", game_file=file), pz.make("connect4")), random.Random(0)
    for _ in range(50):
        plain, compiled = (game.initial() for game in games)
        while moves := compiled.legal_moves():
            assert plain.legal_moves() == moves
            plain, compiled = plain.play(move := rng.choice(moves)), compiled.play(move)
        assert plain.returns == compiled.returns


@pytest.mark.slow
def test_the_first_game_works_in_every_command(cli, spawn):
    own, run = ("game_file=marks.py", "env.size=5"), "runs/marks"
    steps = [word.replace("minutes=1", "steps=300") for word in TRAIN]
    cli(*steps, "env.size=5", "cores=1", "learning.batch_size=64", "rating.share=0")
    cli("evaluate", *own, f"agents=[{run}@50,random]", "games=40", "opening_moves=0", "out=results")
    games = map(json.loads, Path("results/games.jsonl").read_text().splitlines())
    assert sum(game["returns"][game["seats"].index("random")] == 1 for game in games) <= 8
    assert "wins" in cli("solve", "game_file=marks.py", "env.size=3")
    assert "%" in cli("grade", *own, f"agent={run}@8", "positions=10")
    assert "First" in cli("balance", "game_file=marks.py", "env.size=3", "games=8")
    assert "2-2" in cli("analyze", *own, f"agent={run}@200", "moves=0-0 4-4 0-4 4-0")
    assert "in 3 moves" in cli("review", *own, f"agent={run}@8", "moves=0-0 4-4 0-4")
    cli("export", *own, f"agent={run}", "out=marks.onnx")
    assert Path("marks.onnx").stat().st_size
    played = spawn("-m", "pencilzero", *PLAY, input="0-0\nquit\n")
    assert played.returncode == 0 and "# # ." in played.stdout
