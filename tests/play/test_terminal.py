import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest

import pencilzero as pz
from pencilzero.arena.dice import Dice
from pencilzero.envs import registry
from pencilzero.records.record import Record
from pencilzero.records.sheet import MOST_DIAGRAMS, to_sheet
from pencilzero.reports.board_text import board_text

SVG = "{http://www.w3.org/2000/svg}"
HEX = "env=hex", "env.size=3"


@pytest.fixture
def play(cli, monkeypatch):
    def run(typed, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return cli("play", "seed=0", *arguments)

    return run


def small(name):
    return pz.make(name, **registry.rules_of(name).samples[0])


def random_record(game, seed=0):
    rng, record = np.random.default_rng(seed), Record.of(game.initial())
    while not (state := record.state).is_over:
        if state.to_move == pz.CHANCE:
            record = record.roll(Dice(seed))
        else:
            record = record.play(str(rng.choice(state.legal_moves())))
    return record


def moves_in(file):
    return ElementTree.parse(file).find(f"{SVG}desc").text.split()


def test_a_whole_game_over_a_pipe(spawn, tmp_path):
    every_cell = "\r\n".join(pz.make("hex", size=3).actions).upper()
    arguments = "-m", "pencilzero", "play", *HEX, "seat=white", f"save={tmp_path / 'game.svg'}"
    done = spawn(*arguments, input=every_cell, encoding="utf-8")
    assert (done.returncode, len(done.stderr.splitlines())) == (0, 1)
    assert "best@500ms" in done.stdout and "not on size=3" in done.stderr
    assert "Black wins." in done.stdout
    assert "\x1b" not in done.stdout
    assert (
        pz.make("hex", size=3).initial().play_all(moves_in(tmp_path / "game.svg")).returns[0] == 1
    )


@pytest.mark.parametrize("name", registry.built_in())
def test_every_game_is_played_to_its_end_and_every_move_shows(name, play):
    game = small(name)
    record = random_record(game)
    sample = game.rules.samples[0].items()
    options = [f"env.{key}={json.dumps(v) if not isinstance(v, str) else v}" for key, v in sample]
    typed = [move for move, at in zip(record.moves, record.states) if at.to_move != pz.CHANCE]
    output = play("\n".join(typed).upper(), f"env={name}", *options, "seat=all")
    assert record.status() in output and "illegal" not in output
    shown = {state for state in record.states if state.to_move != pz.CHANCE}
    assert len({(board_text(state).plain, state.to_move) for state in shown}) == len(shown)
    assert ElementTree.fromstring(record.state._repr_svg_()).tag == f"{SVG}svg"


def test_a_picture_in_characters():
    state = pz.make("connect4", rows=4, cols=4).initial().play_all("1 1 4")
    assert board_text(state).plain.splitlines()[5:10] == [
        "│ O │   │   │   │",
        "├───┼───┼───┼───┤",
        "│ X │   │   │ X │",
        "└───┴───┴───┴───┘",
        "  1   2   3   4",
    ]


@pytest.mark.parametrize("game", ["hex", "connect4"])
def test_a_terminal_gets_colour(game, play, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    output = play("", f"env={game}", f"moves={pz.make(game).actions[0]}", "seat=all")
    assert "\x1b[1;36mX" in output


def test_mistakes_are_explained_and_cost_nothing(play):
    output = play("b2\nB2\n[red]z9\nundo\nundo\na1 a1\nsave x.txt\nhistory\n", *HEX, "seat=all")
    assert "'B2' is illegal: that cell is taken" in output
    assert "'[red]z9' is not a move in hex" in output
    assert "no move of yours to undo" in output
    assert "must end in .svg" in output
    assert "No move yet." in output


def test_undo_takes_back_the_reply_too(play):
    output = play("a1 a2\nb2\nundo\nhistory\nmoves\nquit\nb2\n", *HEX, "agent=random")
    assert "your turn would end before 'a2'" in output
    assert output.count("White plays") == 1
    assert "No move yet." in output and "a1 b1 c1 a2 b2 c2 a3 b3 c3" in output


def test_a_hint_wins_even_against_random(play):
    output = play("/hint\nrules\nhelp\n", *HEX, "agent=random", "moves=a1 b1 a2 b2")
    assert "Hint: a3" in output and "Take turns" in output and "save FILE" in output


def test_after_a_swap_the_seats_go_by_their_new_colours(play):
    output = play("a1 swap\nb1 a2 b2 a3\n", *HEX, "env.swap=true", "seat=all")
    assert "White> b1" in output and "Black wins." in output


def test_three_seats_and_watching(play):
    options = [f"env.{key}={value}" for key, value in small("triskelion").rules.samples[0].items()]
    output = play("", "env=triskelion", *options, "seat=blue", "agent=random")
    assert output.index("Red plays") < output.index("Green plays") < output.index("Blue> ")
    assert " wins." in play("", *HEX, "seat=none", "agent=random")


def test_a_fresh_puzzle_is_solved_by_what_its_caption_asks_for(play):
    state, digits = pz.make("sudoku", size=4).generate(0, 0.5), []
    solver = pz.agent("perfect", state.game)
    while not state.is_over:
        state = state.play(move := solver.choose(state))
        digits.append(move[-1])
    assert "Solved." in play("\n".join(digits), "env=sudoku", "env.size=4", "difficulty=0.5")


def test_a_run_names_its_game(play, cli, connect4_run):
    assert "White plays" in play("4\n", f"agent={connect4_run}@8")
    report = json.loads(cli("analyze", f"agent={connect4_run}@50", "format=json"))
    assert report["game"]["name"] == "connect4"
    assert sum(row["prior"] for row in report["top"]) == pytest.approx(1, abs=1e-3)
    assert report["top"][0]["visits"] == max(row["visits"] for row in report["top"]) > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["play"], "name a game"),
        (["play", *HEX, "seat=2"], "unknown seat '2'"),
        (["play", *HEX, "difficulty=1"], "difficulty is for puzzles"),
        (["play", *HEX, "save=game.png"], "must end in .svg"),
        (["analyze", *HEX, "moves=a1 a1"], "move 2: 'a1' is illegal"),
        (["analyze", *HEX, "format=xml"], "unknown format"),
        (["analyze", *HEX, "top=0"], "top must be"),
        (["analyze", *HEX, "agent=random"], "no opinion"),
    ],
)
def test_bad_settings(refused, arguments, message):
    assert message in refused(*arguments)


def test_analyze_finds_the_win(cli):
    position = *HEX, "moves=a1 b1 a2 b2", "top=2", "agent=minimax:3"
    report = json.loads(cli("analyze", *position, "format=json"))
    assert (report["to_move"], report["value"], len(report["top"])) == (0, [1, -1], 2)
    assert report["top"][0] | {"prior": 0} == {
        "move": "a3", "visits": 0, "prior": 0, "value": 1, "proved": True,
    }  # fmt: skip
    rows = [line.split() for line in cli("analyze", *position).splitlines()]
    assert ["a3", "0", "20.0%", "+1.000", "proved"] in rows


def test_a_list_of_moves_becomes_a_record(cli, tmp_path):
    file = tmp_path / "a game.svg"
    assert "Black wins." in cli("analyze", *HEX, "moves=A1 b1 a2 b2 a3", f"save={file}")
    assert moves_in(file) == ["a1", "b1", "a2", "b2", "a3"]
    assert len(ElementTree.parse(file).findall(f"{SVG}svg")) == 5


def test_a_record_replaces_an_earlier_one_but_no_other_drawing(cli, refused, tmp_path):
    file = tmp_path / "game.svg"
    for moves in "a1", "b2":
        cli("analyze", *HEX, f"moves={moves}", f"save={file}")
    assert moves_in(file) == ["b2"]
    file.write_text("<svg><desc>mine</desc></svg>")
    assert "is not a game's record" in refused("play", *HEX, f"save={file}")
    assert "mine" in file.read_text()


def test_a_long_record_has_few_diagrams_and_every_move():
    record = random_record(pz.make("hex", size=7))
    sheet = ElementTree.fromstring(to_sheet(record))
    assert len(sheet.findall(f"{SVG}svg")) <= MOST_DIAGRAMS < len(record.moves)
    captions = " ".join(text.text for text in sheet.findall(f"{SVG}text")[1:])
    assert captions.split()[1::2] == list(record.moves)
