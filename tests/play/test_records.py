"""Records of other programs, positions on the command line, and reviews."""

import io
import json
import random
import shutil
from pathlib import Path

import pytest

import pencilzero as pz
from pencilzero.commands.starting import StartSettings
from pencilzero.records.formats import save
from pencilzero.records.record import Record

SAMPLES = Path(__file__).parent / "samples/version2"


def read(record, number=None, **env):
    return StartSettings(record=str(record), number=number, env=env).start()


@pytest.mark.parametrize(
    "text",
    [
        "(;AP[HexGui:0.10]FF[4]GM[11]SZ[3];B[b1];W[swap-pieces];B[c3];W[b2];B[resign])",
        "(;FF[4]EV[hex.ch.1]SZ[3]SO[http://www.littlegolem.com];W[ba];B[swap];W[cc];B[bb];W[resign])",
        "(;GM[11]SZ[3]RE[W+Resign];B[b1];W[swap];B[c3](;W[b2])(;W[a1]))",
        "https://hexworld.org/board/#3c1,b1:sc3b2:rb",
        "hexworld.org/board/#3r9nc1,b1:sc3b2:rb",
        "http://www.trmph.com/hex/board#3,b1swapc3b2:rb",
        "1. b1 swap-pieces\n2. c3 b2\n3. resign",
        "b1swap-piecesc3b2 resigns 0-1",
    ],
)
def test_a_game_of_hex_reads_the_same_from_every_program(tmp_path, text):
    (file := tmp_path / "game").write_text(text, "utf-16")
    record = read(file, **({"name": "hex", "size": 3} if text[0] in "1b" else {}))
    assert record.moves == ("b1", "swap-pieces", "c3", "b2")
    assert record.state.diagram() == "..X\nOO.\n..."
    assert record.status() == "Black has resigned."


@pytest.mark.parametrize("word", ["swap-sides", "swap-pieces"])
def test_a_swap_that_white_follows_left_the_stone_alone(word):
    record = read(f"(;GM[11]SZ[3];B[b1];W[{word}];W[c3])")
    assert record.state.diagram() == "..O\n...\n.X.\nswapped: yes"
    assert (record.state.to_move, record.status()) == (1, "Black to move.")


@pytest.mark.parametrize(
    ("text", "env", "game", "moves"),
    [
        (
            "(;GM[4]SZ[15];B[hh];W[ia])",
            {},
            "gomoku(size=15, free_start=false, rule=standard)",
            ("h8", "i15"),
        ),
        (
            "Piskvorky 20x20, 11:11, 0\r\n1,1,0\r\n9,20,15\r\na.zip\r\nb.zip\r\n-1\r\n1,Freestyle",
            {},
            "gomoku(size=20, free_start=true, rule=freestyle)",
            ("a20", "i1"),
        ),
        ("(;GM[1]SZ[5]PB[Ann]PW[Bo];B[aa];W[bb];B[];W[])", {}, "atari_go(size=5)", ("a5", "b4")),
        ("(;GM[11]SZ[3];B[a1];W[c3])", {"name": "y"}, "y(swap=false, size=3)", ("a3", "c1")),
        ("4453", {"name": "connect4"}, "connect4(rows=6, cols=7)", tuple("4453")),
    ],
)
def test_a_record_names_its_game_and_its_board(text, env, game, moves):
    record = read(text, **env)
    assert (repr(record.game), record.moves) == (game, moves)


def test_stones_that_are_set_up_or_out_of_turn_make_the_start():
    record = read("(;GM[11]SZ[3]AB[a1]AW[b1];B[c1];B[a2];W[b2])")
    assert (record.states[0].diagram(), record.moves) == ("...\n...\nXOX", ("a2", "b2"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (["record=(;GM[11]SZ[3];B[a1];W[a1])"], "move 2: 'a1' is illegal: that cell is taken"),
        (["record=(;GM[11]SZ[3];B[a1])", "env.size=5"], "its size is 3, not 5"),
        (["record=(;GM[11]SZ[3];B[a1])", "env=gomoku"], "a game of hex, not gomoku"),
        (["record=(;GM[2]SZ[8];B[aa])"], "a game that we do not have"),
        (["record=(;GM[11];B[a1])(;GM[11];B[b1])"], "holds 2 games"),
        (["record=(;GM[11];B[a1]"], "unexpected end"),
        (["record=https://hexworld.org/board/#11x9c1,a1"], "11x9"),
        (["record=https://example.org/game/12"], "only the links of hexworld and trmph"),
        (["record=lost.sgf"], "cannot read lost.sgf"),
        (["record=a1 b2"], "name their game"),
        (['record={"format_version": 9}'], "upgrade"),
        (['record={"format_version": 1, "moves": 3}'], "damaged"),
        (["env=hex", "to_move=1"], "to_move is for a position"),
        (["env=hex", "position=lost.txt"], "cannot read lost.txt"),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(refused, settings, cause):
    assert cause in refused("analyze", "agent=random", *settings)


@pytest.mark.parametrize("suffix", [".sgf", ".json"])
@pytest.mark.parametrize(
    ("name", "options", "position", "moves"),
    [
        ("hex", {"swap": True}, None, "b1 swap"),
        ("hex", {"swap": True}, None, "b1 swap-pieces"),
        ("y", {"swap": True}, None, "b1"),
        ("gomoku", {}, None, "c3"),
        ("atari_go", {}, "black: a1 c3; white: b2", ""),
    ],
)
def test_a_saved_game_opens_as_it_was(tmp_path, suffix, name, options, position, moves):
    game, rng = pz.make(name, size=5, **options), random.Random(0)
    record = Record.of(game.position(position, 0) if position else game.initial(), moves)
    while not record.state.is_over:
        record = record.play(rng.choice(record.state.legal_moves()))
    save(record, str(file := tmp_path / f"game{suffix}"))
    assert read(file) == record


def test_another_programs_file_is_not_written_over(refused, tmp_path):
    (file := tmp_path / "club.sgf").write_text("(;GM[11]SZ[3]C[My notes];B[a1])")
    assert "exists and is not" in refused("analyze", f"record={file}", f"save={file}")


def test_a_position_is_solved_analysed_and_played(cli, tmp_path, monkeypatch):
    (file := tmp_path / "book.txt").write_text(". X .\n O . O\n  . X .\n")
    start = "env=hex", "env.size=3", f"position={file}"
    assert "seat 1 wins with perfect play; seat 1 is to move" in cli(
        "solve", *start, "to_move=white"
    )
    assert json.loads(cli("analyze", *start, "agent=perfect", "format=json"))["line"] == ["b2"]
    assert "is over, and seat 0 wins" in cli("solve", *start[:2], "position=.X./OXO/.X.")
    monkeypatch.setattr("sys.stdin", io.StringIO("b2\n"))
    assert "Black wins. Black has joined" in cli("play", *start, "agent=random")


def test_a_tournament_starts_from_positions_and_its_games_can_be_read(tmp_path, refused):
    (file := tmp_path / "starts.txt").write_text(".X.\n...\n...\n\nX..\n.O.\n..X\nBlack to move\n")
    settings = {"env": "hex", "env.size": 3, "games": 4, "out": tmp_path / "match"}
    games = pz.tournament(["random", "minimax:1"], position=file, **settings).games
    starts = {(game["position"], game["to_move"]) for game in games}
    assert starts == {(".X.\n...\n...", 1), ("X..\n.O.\n..X", 0)}
    lines = (tmp_path / "match/games.jsonl").read_text().splitlines()
    for number, game in enumerate(map(json.loads, lines), 1):
        record = read(tmp_path / "match/games.jsonl", number)
        assert (list(record.state.returns), list(record.players)) == (
            game["returns"],
            game["seats"],
        )
    arguments = [f"{key}={value}" for key, value in settings.items()]
    other = "agents=[random,minimax:1]", "position=X../.../..."
    assert "other openings" in refused("evaluate", *other, *arguments)


def test_a_review_finds_the_mistake_in_a_resigned_game(cli, tmp_path):
    record = "record=(;GM[11]SZ[3]PB[<i>Ann</i>]PW[Bo];B[a1];W[b2];B[resign])"
    said = cli("review", record, "agent=best@2s", f"out={tmp_path / 'game.html'}")
    assert "Black has resigned" in said
    assert "1. Black played a1; better was" in said
    page = (tmp_path / "game.html").read_text("utf-8")
    assert (page.count("<figure>"), "<i>" in page, "White wins" in page) == (2, False, True)
    cli("review", record, "agent=perfect", f"out={tmp_path / 'game.json'}")
    review = json.loads((tmp_path / "game.json").read_text())
    assert [move["is_mistake"] for move in review["moves"]] == [True, False]
    assert [review["start"]["chances"], review["moves"][0]["after"]["chances"]] == [[1, 0], [0, 1]]


def test_a_review_of_sudoku_blames_the_first_wrong_digit_alone(cli):
    from pencilzero.solvers.solve import is_hopeless

    state, moves = pz.make("sudoku").initial(), []
    while len(moves) < 6:
        wrong = [move for move in state.legal_moves() if is_hopeless(state.play(move))]
        moves.append((wrong or state.legal_moves())[0])
        state = state.play(moves[-1])
    review = json.loads(cli("review", "env=sudoku", f"moves={' '.join(moves)}", "format=json"))
    first = [move["after"]["chances"] for move in review["moves"]].index([0])
    assert [n for n, move in enumerate(review["moves"]) if move["is_mistake"]] == [first]


def test_best_plays_the_swap_rule_with_the_zoos_network():
    game = pz.make("hex", swap=True)
    best = pz.agent("best@200ms", game)
    assert best.choose(game.initial().play("f6")) == "swap"
    assert best.choose(game.initial().play("a1")) != "swap"
    assert best.choose(game.initial()) != "f6"
    assert best.used == "the zoo's network"


@pytest.mark.parametrize("name", ["game.sgf", "game.json"])
def test_a_stored_game_still_opens(name):
    record = read(SAMPLES / name)
    assert (record.states[0].diagram(), record.moves) == (".X.\n...\n...", ("b2", "a2"))


def test_a_stored_tournament_from_a_position_goes_on(cli, tmp_path):
    for name in "games.jsonl", "tournament.json":
        shutil.copy(SAMPLES / name, tmp_path)
    assert read(tmp_path / "games.jsonl", 2).state.is_over
    same = "position=.X./.../...", "agents=[random,minimax:1]", f"out={tmp_path}"
    assert "Going on from the 2 games" in cli("evaluate", *same, "games=4")
    assert "12 games" in cli("evaluate", "agents=[minimax:2]", f"out={tmp_path}")
    assert read(tmp_path / "games.jsonl", 12).states[0].diagram() == ".X.\n...\n..."


def test_a_review_keeps_the_keys_of_the_stored_one(cli):
    stored = json.loads((SAMPLES / "review.json").read_text())
    now = json.loads(
        cli("review", f"record={SAMPLES / 'game.sgf'}", "agent=perfect", "format=json")
    )
    for old, new in (
        (stored, now),
        (stored["start"], now["start"]),
        (stored["moves"][0], now["moves"][0]),
    ):
        assert old.keys() - {"better", "chance_before", "chance_after", "is_proved"} <= new.keys()


def test_a_game_on_a_random_instance_is_read_from_its_log(tmp_path):
    pz.tournament(["random", "random"], env="nim", instances="random", games=2, out=tmp_path)
    assert read(tmp_path / "games.jsonl", 1).state.is_over
