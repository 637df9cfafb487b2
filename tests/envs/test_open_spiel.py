"""Move-by-move agreement with OpenSpiel, on random games of those that it shares with us."""

import random
import re
from string import ascii_lowercase

import numpy as np
import pyspiel
import pytest

import pencilzero as pz

GAMES = 40


def numbers(text):
    return [int(number) for number in re.findall(r"\d+", text)]


def cell(col, row):
    return f"{ascii_lowercase[col]}{row + 1}"


def column(text, played):
    return str(numbers(text)[0] + 1)


def heap_and_count(text, played):
    return "{}:{}".format(*numbers(text))


def point(text, played):
    row, col = numbers(text)
    return cell(col, row)


def line(text, played):
    _, row, col = numbers(text)
    end = cell(col + 1, row) if "h" in text else cell(col, row + 1)
    return f"{cell(col, row)}-{end}"


def hexagon(text, played):
    """OpenSpiel's swap transposes the board and keeps the colours; ours does the reverse."""
    if "swap" not in played:
        return text
    return cell(int(text[1:]) - 1, ascii_lowercase.index(text[0]))


def play_alike(ours, theirs, translate, rng, opening=()):
    """Play at random until their game ends. Returns our last state and the moves."""
    played, forced = [], list(opening)
    while not theirs.is_terminal():
        actions = {translate(theirs.action_to_string(a), played): a for a in theirs.legal_actions()}
        assert ours.to_move == theirs.current_player(), played
        if not forced:
            assert sorted(ours.legal_moves()) == sorted(actions), played
        move = forced.pop(0) if forced else rng.choice(sorted(actions))
        theirs.apply_action(actions[move])
        ours = ours.play(move)
        played.append(move)
    return ours, played


@pytest.mark.parametrize(
    ("name", "options", "reference", "translate"),
    [
        ("connect4", {}, "connect_four", column),
        ("connect4", {"rows": 4, "cols": 5}, "connect_four(rows=4,columns=5)", column),
        ("hex", {}, "hex(board_size=11)", hexagon),
        ("hex", {"size": 4}, "hex(board_size=4)", hexagon),
        ("hex", {"size": 3, "swap": True}, "hex(board_size=3,swap=True)", hexagon),
        ("y", {}, "y(board_size=11)", hexagon),
        ("y", {"size": 4}, "y(board_size=4)", hexagon),
        ("nim", {}, "nim(pile_sizes=3;5;7;9,is_misere=False)", heap_and_count),
        ("nim", {"misere": True}, "nim(pile_sizes=3;5;7;9,is_misere=True)", heap_and_count),
        ("dots_and_boxes", {}, "dots_and_boxes(num_rows=5,num_cols=5)", line),
        ("dots_and_boxes", {"rows": 2, "cols": 3}, "dots_and_boxes(num_rows=2,num_cols=3)", line),
    ],
)
def test_random_games_agree(name, options, reference, translate):
    game, reference, rng = pz.make(name, **options), pyspiel.load_game(reference), random.Random(0)
    results, moves = set(), set()
    for _ in range(GAMES):
        theirs = reference.new_initial_state()
        ours, played = play_alike(game.initial(), theirs, translate, rng)
        assert list(ours.returns) == theirs.returns(), played
        results.add(ours.returns)
        moves.update(played)
    assert {(1, -1), (-1, 1)} <= results
    assert ("swap" in moves) == options.get("swap", False)


def runs_through_last_stone(played, size):
    board = np.full((size, size), ".")
    for number, move in enumerate(played):
        row, col = int(move[1:]) - 1, ascii_lowercase.index(move[0])
        board[row, col] = "xo"[number % 2]
    diagonals = board.diagonal(col - row), board[::-1].diagonal(col - (size - 1 - row))
    lines = board[row], board[:, col], *diagonals
    return {len(run) for line in lines for run in re.findall(f"{board[row, col]}+", "".join(line))}


def test_gomoku_agrees_but_for_the_centre_opening_and_longer_lines():
    game, reference, rng = pz.make("gomoku"), pyspiel.load_game("gomoku(size=9)"), random.Random(0)
    overlines = 0
    for _ in range(2 * GAMES):
        theirs = reference.new_initial_state()
        ours, played = play_alike(game.initial(), theirs, point, rng, opening=["e5"])
        runs = runs_through_last_stone(played, 9)
        if max(runs) > 5 and 5 not in runs:
            overlines += 1
            assert ours.returns == (0, 0) if len(played) == 81 else not ours.is_over, played
        else:
            assert list(ours.returns) == theirs.returns(), played
    assert 0 < overlines < GAMES


def test_freestyle_gomoku_agrees_on_every_result():
    game, rng = pz.make("gomoku", rule="freestyle", free_start=True), random.Random(0)
    reference, overlines = pyspiel.load_game("gomoku(size=9)"), 0
    for _ in range(2 * GAMES):
        theirs = reference.new_initial_state()
        ours, played = play_alike(game.initial(), theirs, point, rng)
        assert list(ours.returns) == theirs.returns(), played
        overlines += 5 not in runs_through_last_stone(played, 9) and ours.returns != (0, 0)
    assert overlines
