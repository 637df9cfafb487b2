import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.arena.openings import read_openings
from pencilzero.base.errors import UserError
from pencilzero.envs.registry import configure


def numbered(moves, mark):
    turns = (" ".join(moves[at : at + 2]) for at in range(0, len(moves), 2))
    return " ".join(f"{number}{mark}{turn}" for number, turn in enumerate(turns, 1))


@given(st.lists(st.sampled_from(["a1", "a11", "k10", "D4", "e3", "swap"])))
def test_every_way_to_write_moves_gives_the_same(moves):
    rules = configure("hex", {"swap": True})
    written = [" ".join(moves), "".join(moves), json.dumps(moves), repr(moves)]
    for text in written + [numbered(moves, mark) for mark in (". ", ".", ") ")]:
        assert rules.split_moves(text) == moves


@pytest.mark.parametrize(
    ("game", "text"),
    [
        ("infection", "a1c3"),  # It could be the jump a1-c3.
        ("hackenbush", "25"),
        ("hackenbush", "3 4."),
        ("hackenbush", "4. 4. 5"),
        ("hex", "d4c5x"),
        ("hex", '[["a1"],["b1"]]'),
    ],
)
def test_what_could_be_misread_is_left_to_be_refused(game, text):
    rules = configure(game, {})
    assert not set(rules.split_moves(text)) <= set(rules.actions())


def test_swap_pieces_mirrors_the_stone():
    start = pz.make("hex", size=3, swap=True).initial()
    # The stone on c1 becomes White's on a3, so seat 1 has the whole third row.
    assert start.play_all("c1 swap-pieces a1 b3 a2 c3").returns == (-1, 1)
    assert start.play_all("c1swap-piecesa2").diagram() == "O..\nX..\n..."
    assert start.play_all("c1 swap-sides a2") == start.play("c1").play("swap").play("a2")
    assert pz.make("y", size=2, swap=True).initial().play_all("b1 swap-pieces").diagram() == ".\n.O"
    with pytest.raises(UserError, match="'swap-pieces' is not a move"):
        pz.make("hex", size=3).initial().play_all("c1 swap-pieces")


@pytest.fixture
def openings(tmp_path):
    def read(text):
        (file := tmp_path / "book.txt").write_text(text)
        return ["".join(moves) for moves in read_openings(str(file), pz.make("connect4"))]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "44536\n1772\n",
        "44 53 6\n17 72\n",
        '"4,4,5,3,6"\n1,7,7,2,\n',
        "1. 4 4 2. 5 3 3. 6\n1. 1 7 2. 7 2\n",
        '["4", "4", "5", "3", "6"]\n["1", "7", "7", "2"]\n',
        json.dumps([[4, 4, 5, 3, 6], list("1772")]),
        json.dumps(["44536", "1772"], indent=1),
    ],
)
def test_a_file_of_openings_reads_the_same_however_it_is_written(openings, text):
    assert openings(text) == ["44536", "1772"]


def test_an_indented_list_of_moves_is_one_opening(openings):
    assert openings(json.dumps(list("445"), indent=1)) == ["445"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("44536 2\n", "line 1: '2' beside '44536' could be moves, or a column such as a score"),
        ("44\n4453,-12\n", "line 2: '-12' beside '4453'"),
        ("1,44536\n", "line 1: '1' beside '44536'"),
        ("1. 4 4\n2. 5 3\n", "line 2: write each opening on one line"),
        ("44\n#N/A,4,5\n", "book.txt: line 2: '#N/A' is a spreadsheet's error"),
        ('# Not #N/A\n44\n4,"#REF!",5\n', "line 3: '#REF!' is a spreadsheet's error"),
        ("[[4], [8]]", "list 2: move 1: '8' is not a move"),
    ],
)
def test_openings_that_could_be_misread_are_refused(openings, text, problem):
    with pytest.raises(UserError, match=problem):
        openings(text)


def test_a_score_is_refused_on_the_command_line_but_a_program_may_add_a_move(refused):
    assert "such as a score" in refused("solve", "env=connect4", "moves=44536 2")
    start = pz.make("connect4").initial()
    assert start.play_all("44536 2") == start.play_all("445362")
