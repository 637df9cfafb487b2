import pytest

import pencilzero as pz
from pencilzero.protocols.gtp import GtpEngine


@pytest.fixture
def load(tmp_path):
    """Load a record over a board with one stone, and give the answer, the board and the mover."""

    def run(name, text, number="", encoding="utf-8"):
        (file := tmp_path / "my game.sgf").write_text(text, encoding)
        engine = GtpEngine(pz.make(name, size=5), lambda game, _: pz.agent("random", game))
        queries = "gogui-rules_board", "gogui-rules_side_to_move", "reg_genmove b"
        answers = engine.answers(["play b c3", f"loadsgf {file} {number}", *queries])
        _, answer, board, mover, move = (answer.strip() for answer in answers)
        assert move.startswith("=")
        return answer, " ".join(board[2:].split()), mover[2:]

    return run


@pytest.mark.parametrize(
    ("name", "text", "board", "mover"),
    [
        ("hex", "(;GM[11]SZ[3];B[b1];W[a2]C[a \\] (;B[c3\\])];B[C2])", ".X. O.X ...", "white"),
        ("hex", "(;SZ[3:3];B[ba](;W[ab])(;W[cc]))", ".X. O.. ...", "black"),
        ("hex", "(;SZ[3];B[b1];W[swap-pieces];B[c3];W[resign])", "... O.. ..X", "white"),
        ("hex", "(;SZ[3];B[b1];W[swap-sides];W[c3])", ".X. ... ..O", "black"),
        ("hex", "(;SZ[3];B[b1];W[swap-pieces];W[c3])", ".X. ... ..O", "black"),
        ("hex", "(;SZ[3]SO[www.littlegolem.com];W[ba];B[swap];W[cc])", "... O.. ..X", "white"),
        ("hex", "(;SZ[3];AB[a1][b1]AW[c3]AE[b2]PL[W])", "XX. ... ..O", "white"),
        ("y", "(;GM[11]SZ[3];B[a2];W[swap-pieces];B[c3])", ". O. ..X", "white"),
        ("atari_go", "(;GM[1]SZ[3]AB[aa:ba];W[cc];B[tt];W[];B[ac])", "XX. ... X.O", "white"),
    ],
)
def test_a_record_gives_its_position(load, name, text, board, mover):
    assert load(name, text) == ("=", board, mover)


def test_go_records_have_the_letter_i(load):
    assert load("atari_go", "(;SZ[9];B[ia])")[1].startswith("........X ")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_number_stops_before_that_move(load, encoding):
    text = "(;SZ[3]PB[Gonçalves]AB[a1]\r\n;W[b1];B[c1];W[a2])"
    assert load("hex", text, 1, encoding) == ("=", "X.. ... ...", "white")
    assert load("hex", text, 3, encoding) == ("=", "XOX ... ...", "white")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("b2 c1", "no SGF data"),
        ("(;SZ[3];B[a1]", "unexpected end"),
        ("(;GM[1]SZ[3];B[aa])", "another game: GM[1], not GM[11]"),
        ("(;SZ[3:4])", "not the size of a square board"),
        ("(;SZ[40])", "size"),
        ("(;SZ[3];B[a1];W[a1])", "move 2, white a1, is illegal"),
        ("(;SZ[3];B[dd])", "'dd' is not a point"),
        ("(;SZ[3];B[a1];AE[a1])", "takes the stone at a1 off"),
        ("(;SZ[3])(;SZ[3])", "holds 2 games"),
    ],
)
def test_a_refused_record_leaves_the_board_as_it_was(load, text, problem):
    answer, board, _ = load("hex", text)
    assert answer.startswith("?") and problem in answer
    assert board == "..... ..... ..X.. ..... ....."
