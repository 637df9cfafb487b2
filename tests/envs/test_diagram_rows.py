"""Diagrams as other programs print them, and lines that mean nothing."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pencilzero as pz
from pencilzero.base.errors import UserError


def printed(rows, style):
    """Draw a board of Hex from its rows, of which the first is row 1."""
    letters = "abcdefghijk"[: len(rows)]
    if style == "array":
        return str(np.array([[(0, 1, -1)[".XO".index(c)] for c in row] for row in rows], float))
    lines = []
    for n, row in enumerate(rows):
        indent, cells = " " * n, " ".join(row)
        lines.append(
            {
                "bare": f"{indent}{cells.lower()} ",
                "from one": f"{indent}{n + 1:>2} {cells}",
                "unaligned": f"{indent}{n + 1} {cells} {n + 1}",
                "from zero": f"{indent}{n:>2} {cells}",
                "upright": f"{n + 1:>2} {cells}",
                "benzene": f"{indent}{n + 1:>2}\\{'  '.join(row)}\\{n + 1}",
            }[style]
        )
    if style == "benzene":
        frame = "  " + "  ".join(letters)
        lines = ["= ", "  0f3a9c27d1b84e65", frame, *lines, " " * len(rows) + frame]
        return "\n".join(lines).replace("X", "B").replace("O", "W")
    if style == "from zero":
        lines.insert(0, "   " + " ".join(map(str, range(len(rows)))))
    return "\n".join(lines)


@pytest.mark.parametrize("size", [2, 4, 11])
@pytest.mark.parametrize(
    "style", ["bare", "from one", "unaligned", "from zero", "upright", "benzene", "array"]
)
def test_finished_boards_of_hex_keep_their_winner(size, style):
    game, rng = pz.make("hex", size=size), random.Random(size)
    for _ in range(20):
        state = game.initial()
        while not state.is_over:
            state = state.play(rng.choice(state.legal_moves()))
        again = game.position(printed(state.diagram().split("\n")[::-1], style))
        assert (again.diagram(), again.returns) == (state.diagram(), state.returns)


@pytest.mark.parametrize(
    "text",
    [
        "[[0 0 0 0]\n [0 2 0 0]\n [0 1 1 0]]",
        "array([[ 0,  0,  0,  0],\n       [ 0, -1,  0,  0],\n       [ 0,  1,  1,  0]], dtype=int8)",
        "0,0,0,0\n0,2,0,0\n0,1,1,0",
        "0000/0200/0110",
        "  0 1 2 3\n0 . . . .\n1 . O . .\n2 . X X .",
        "Problem 4: O to play and win\n....\n.O..  # a threat\n.XX.",
        "3 . . . . 3\n2 . O . . 2   WHITE (O) has captured 0 stones\n1 . X X . 1",
        "|a|b|c|d|\n|:-:|:-:|:-:|:-:|\n| | | | |\n| |O| | |\n| |X|X| |",
    ],
)
def test_a_square_board_is_upright_however_it_is_printed(text):
    game = pz.make("connect4", rows=3, cols=4)
    assert game.position(text) == game.initial().play_all("223")


@pytest.mark.parametrize(
    "caption", ["White's turn", "White\xa0 to\xa0 move", "(O to play)", "Turn: white", "to_move=1"]
)
def test_a_caption_says_who_moves(caption):
    assert pz.make("hex", size=2).position(f"{caption}\n .O\nX.").to_move == 1


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("b,b,b,b,o,b,x,b,b", "line 1 .* 'X', and 'B' is black too"),
        ("3 . . X\n 2 . O .\n  1 . . .", "line 1 .* leans against its numbers"),
        ("3 . . X\n5 . O .\n1 . . .", "line 2 .* should be row 2"),
        ("3 . . X 1\n2 . O . 2\n1 . . . 3", "line 1 .* numbered both 3 and 1"),
        ("c b a\n..X\n.O.\n...", "line 1 .* 'C'"),
        ("3 2 1\n..X\n.O.\n...", "line 1 "),
        (". . *\n . o .\n  . . .", r"line 1 .* '\*', which could be a stone"),
        ("1 0 0\n0 2 0\n0 0 -1", "line 3 .* -1, and 2"),
        ("..X\n.O.\n...\nX is white, and O is black.", "line 4 .* not understood"),
        ("..X\n.O.\n...\nPlayer 1 to move", "line 4 .* not understood"),
        ("Black to move\n..X\n.O.\n...\nWhite to move", "line 5 .* remove one"),
        ("\n\n..X\n.O.\n...\nblakc: a1", "line 6 .* black: or white:"),
    ],
)
def test_what_could_be_misread_is_refused_with_its_line(text, problem):
    with pytest.raises(UserError, match=problem):
        pz.make("hex", size=3).position(text)


@pytest.mark.parametrize(
    ("drawing", "problem"),
    [
        ("+-+\n|Q|\n+-+", "line 5 .* 'Q', which is no part of a drawing"),
        ("+-+\n|7|\n+-+", "line 5 .* '7', which is not one of"),
        ("+-+\n|B|\n+-+-+", "line 6 .* has 2 places"),
        ("| |", "line 4 .* has no dots"),
    ],
)
def test_a_bad_drawing_of_dots_and_boxes_is_refused_with_its_line(drawing, problem):
    with pytest.raises(UserError, match=problem):
        pz.make("dots_and_boxes", rows=1, cols=1).position(f"# Mine\nRed to move\n\n{drawing}")


@settings(derandomize=True, max_examples=300)
@given(
    st.sampled_from(
        [
            printed([".X.", "O..", "..X"], "benzene"),
            printed([".X.", "O..", "..X"], "array"),
            "White to move\n3 . . X\n2 . O .\n1 X . .\n  a b c\nX is black, and O is white.",
            ",a,b,c\n3,,,X\n2,,O,\n1,X,,",
            " ┌───┬───┬───┐\n3│   │   │ X │\n ├───┼───┼───┤\n2│   │ O │   │\n1│ X │   │   │",
            "black: a1 c3\nwhite: b2",
        ]
    ),
    st.sampled_from(["@", "%%", " ~ ", "zq zq", " quite wrong ", "§7"]),
    st.integers(0, 999),
    st.booleans(),
)
def test_junk_anywhere_is_refused_with_its_line(text, junk, at, is_a_line):
    game, lines = pz.make("hex", size=3), text.split("\n")
    assert game.position(text).to_move == 1
    if is_a_line:
        lines.insert(line := at % (len(lines) + 1), junk)
    else:
        at %= len(text) + 1
        line, lines = text.count("\n", 0, at), (text[:at] + junk + text[at:]).split("\n")
    with pytest.raises(UserError, match=f"line {line + 1} of the diagram"):
        game.position("\n".join(lines))
